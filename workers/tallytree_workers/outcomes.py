"""What becomes of a job once a worker has tried it: it ends, or it is queued again."""

import logging
from contextlib import suppress
from http import HTTPStatus

from tallytree.jobs.context import Depot
from tallytree.jobs.counters import counts_of
from tallytree.jobs.problem import Problem
from tallytree.jobs.queues import choose_queue
from tallytree.jobs.record import Order
from tallytree.jobs.worker_registry import QueueName
from tallytree_workers.engine import Died, Done, Failed, Outcome, TooLong

log = logging.getLogger("tallytree.worker")


def record_outcome(
    depot: Depot, queue: QueueName, order: Order, outcome: Outcome | None, tries: int, seconds: float
) -> None:
    """No outcome means that the job was deleted, or that the worker must stop. This is safe to repeat."""
    about = {"job": order.id, "kind": order.kind, "queue": queue, "seconds": round(seconds, 4)}
    if isinstance(outcome, Died) and tries >= (last_try := depot.settings.max_tries):
        detail = (
            f"the job was stopped with {outcome.how} on try {last_try} of {last_try}; "
            "it may need more memory than the worker has"
        )
        outcome = Failed(Problem.of(HTTPStatus.INTERNAL_SERVER_ERROR, detail))
    stored = False
    match outcome:
        case Done(result, kept, traits, backend, fell_back):
            counts = counts_of(order, "done", backend, seconds, fell_back)
            if stored := depot.jobs.finish(order.id, result, kept, traits, counts):
                log.info("done", extra=about | {"backend": backend, "fell_back": fell_back})
        case Failed(problem):  # its detail may quote the upload, so it is not logged
            if stored := depot.jobs.fail(order.id, problem, counts_of(order, "failed", seconds=seconds)):
                log.info("failed", extra=about | {"status": problem.status})
        case _ if depot.jobs.exists(order.id):
            return _put_back(depot, queue, order, outcome)
    if not stored and not depot.jobs.exists(order.id):  # the engine may have written since the deletion
        with suppress(*depot.files.errors):
            depot.delete(order.id)
    return depot.queues.settle(order.id, queue)


def _put_back(depot: Depot, queue: QueueName, order: Order, outcome: Outcome | None) -> None:
    to = choose_queue(order, depot.roster.attended(), long=True) if isinstance(outcome, TooLong) else queue
    depot.jobs.put_back(order.id, counts_as_try=isinstance(outcome, Died))
    depot.queues.requeue(order.id, queue, to)
    if isinstance(outcome, Died):
        log.warning("stopped with %s, and queued again", outcome.how, extra={"job": order.id})
    else:
        log.info("queued again", extra={"job": order.id, "queue": to})
