from contextlib import suppress

import pytest
from redis import RedisError

from tallytree.jobs.context import Depot
from tallytree.jobs.settings import Settings
from tallytree_workers.serve.store import find_server, start_store
from tests.workers.running import until


@pytest.fixture
def depot(tmp_path):
    """A real store with no workers."""

    def answers():
        with suppress(RedisError):
            return depot.redis.ping()

    depot = Depot(Settings(data_dir=tmp_path, redis_url=None, files_url=None))
    with start_store(find_server(), depot.settings).process as store:
        try:
            until(answers)
            yield depot
        finally:
            store.kill()
