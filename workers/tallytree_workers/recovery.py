"""The chores that idle workers share. Each is safe to do twice, or by two workers at once."""

import logging
from contextlib import suppress
from time import monotonic

from redis import RedisError

from tallytree.jobs.context import Depot
from tallytree.jobs.problem import Refusal
from tallytree.jobs.queues import QUEUE_NAMES, choose_queue
from tallytree.jobs.worker_registry import QueueName

_PAUSE_SECONDS = 0.9
_REROUTE_BATCH = 100

log = logging.getLogger("tallytree.worker")


class Upkeep:
    def __init__(self, depot: Depot) -> None:
        self._depot = depot
        self._suspects: set[tuple[str, QueueName]] = set()
        self._next_run = monotonic()

    def run(self) -> None:
        """Does nothing where it has just been done."""
        if monotonic() < self._next_run:
            return
        self._next_run = monotonic() + _PAUSE_SECONDS
        try:
            self._depot.roster.drop_dead()
            self._requeue_abandoned()
            self._reroute_stranded()
        except RedisError:  # no lease could be renewed meanwhile
            self._suspects.clear()

    def _requeue_abandoned(self) -> None:
        """A ticket must lack its lease twice running, since a worker takes the lease after the ticket."""
        abandoned = self._depot.queues.abandoned()
        for job_id, queue in abandoned & self._suspects:
            log.warning("lost its worker, and queued again", extra={"job": job_id})
            self._depot.jobs.put_back(job_id, counts_as_try=True)
            self._depot.queues.requeue(job_id, queue, to=queue)
        self._suspects = abandoned - self._suspects

    def _reroute_stranded(self) -> None:
        """Move jobs off queues that have no worker."""
        attended = self._depot.roster.attended()
        for queue in set(QUEUE_NAMES) - attended:
            for job_id in self._depot.queues[queue].get_job_ids(0, _REROUTE_BATCH):
                with suppress(Refusal):  # a later version's record
                    record = self._depot.jobs.get(job_id)
                    if record and (better := choose_queue(record.order, attended, long=True)) in attended:
                        self._depot.queues.reroute(job_id, queue, to=better)
