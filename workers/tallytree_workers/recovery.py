"""Idle workers recover the jobs of workers that died. Each step is safe to repeat, in any worker."""

import logging
from contextlib import suppress
from time import monotonic

from redis import RedisError

from tallytree.jobs.context import Context
from tallytree.jobs.problem import Refusal
from tallytree.jobs.queues import QUEUE_NAMES, choose_queue
from tallytree.jobs.worker_registry import QueueName

_PAUSE_SECONDS = 0.9
_REROUTE_BATCH = 100

log = logging.getLogger("tallytree.worker")


class Recovery:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._seen_without_lease: set[tuple[str, QueueName]] = set()
        self._next_run = monotonic()

    def run(self) -> None:
        """Does nothing if the last run was a moment ago."""
        if monotonic() < self._next_run:
            return
        self._next_run = monotonic() + _PAUSE_SECONDS
        try:
            self._context.worker_registry.remove_dead()
            self._requeue_abandoned()
            self._reroute_stranded()
        except RedisError:  # while the store is down, live workers cannot renew their leases either
            self._seen_without_lease.clear()

    def _requeue_abandoned(self) -> None:
        """Requeue only after two checks find no lease, because dequeuing and leasing are not atomic."""
        abandoned = self._context.queues.abandoned()
        for job_id, queue in abandoned & self._seen_without_lease:
            log.warning("lost its worker, and queued again", extra={"job": job_id})
            self._context.jobs.put_back(job_id, counts_as_try=True)
            self._context.queues.requeue(job_id, queue, to=queue)
        self._seen_without_lease = abandoned - self._seen_without_lease

    def _reroute_stranded(self) -> None:
        """Move jobs off queues that have no worker."""
        live_queues = self._context.worker_registry.live_queues()
        for queue in set(QUEUE_NAMES) - live_queues:
            for job_id in self._context.queues[queue].get_job_ids(0, _REROUTE_BATCH):
                with suppress(Refusal):  # a later version's record
                    record = self._context.jobs.get(job_id)
                    if (
                        record
                        and (better := choose_queue(record.spec, live_queues, long=True)) in live_queues
                    ):
                        self._context.queues.reroute(job_id, queue, to=better)
