"""Workers recover the jobs of workers that died. Each step is safe to repeat, in any worker."""

import logging
from contextlib import suppress
from time import monotonic

from redis import RedisError

from tallytree.jobs.context import Context
from tallytree.jobs.queues import QUEUE_NAMES, choose_queue
from tallytree.stored_format import LaterFormat

_PAUSE_SECONDS = 0.2
# While the store is away no lease can be renewed, so after such a gap the workers are given time to.
_GAP_SECONDS = 1
_REROUTE_BATCH = 100

log = logging.getLogger("tallytree.worker")


class Recovery:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._last_run = self._in_touch_since = monotonic()

    def run(self) -> None:
        """Does nothing if the last run was a moment ago."""
        if monotonic() - self._last_run < _PAUSE_SECONDS:
            return
        try:
            self._reroute_stranded()
            unleased = self._context.queues.unleased()  # first, so that a gap in the search is noticed too
            if monotonic() - self._last_run > _GAP_SECONDS:
                self._in_touch_since = monotonic()
            if monotonic() - self._in_touch_since > _GAP_SECONDS:
                for job_id in self._context.queues.recover(unleased):
                    log.warning("lost its worker, and queued again", extra={"job": job_id})
        except RedisError:
            self._in_touch_since = monotonic()
        self._last_run = monotonic()

    def _reroute_stranded(self) -> None:
        """Move jobs off queues that have no worker."""
        live_queues = self._context.worker_registry.live_queues()
        for queue in set(QUEUE_NAMES) - live_queues:
            for job_id in self._context.queues[queue].get_job_ids(0, _REROUTE_BATCH):
                with suppress(LaterFormat):  # a later version's record
                    record = self._context.jobs.get(job_id)
                    if (
                        record
                        and (better := choose_queue(record.spec, live_queues, long=True)) in live_queues
                    ):
                        self._context.queues.reroute(job_id, queue, to=better)
