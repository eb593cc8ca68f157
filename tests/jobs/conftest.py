import pytest

from tallytree.jobs.context import Context
from tallytree.jobs.settings import Settings
from tallytree.jobs.store_check import ping_fault
from tallytree_workers.serve.store import find_server, start_store
from tests.workers.running import until


@pytest.fixture
def context(tmp_path):
    """A real store with no workers."""
    context = Context(Settings(data_dir=tmp_path, redis_url=None, files_url=None, lease_seconds=300))
    with start_store(find_server(), context.settings).process as store:
        try:
            until(lambda: not ping_fault(context.redis))
            yield context
        finally:
            store.kill()
