"""What becomes of a job once a worker has tried it: it ends, or it is queued again."""

import json
import logging
from contextlib import suppress
from http import HTTPStatus

from tallytree.jobs.context import Context
from tallytree.jobs.counters import counts_of
from tallytree.jobs.problem import Problem
from tallytree.jobs.queues import choose_queue
from tallytree.jobs.record import JobSpec
from tallytree.jobs.worker_registry import QueueName
from tallytree_workers.engine import Died, Done, Failed, Outcome, TooLong

log = logging.getLogger("tallytree.worker")


def record_outcome(
    context: Context,
    queue: QueueName,
    worker: str,
    spec: JobSpec,
    outcome: Outcome | None,
    tries: int,
    seconds: float,
) -> None:
    """No outcome means that the job is not wanted here, or that the worker must stop.

    This is safe to repeat.
    """
    about = {"job": spec.id, "kind": spec.kind, "queue": queue, "seconds": round(seconds, 4)}
    if isinstance(outcome, Died) and tries >= (last_try := context.settings.max_tries):
        detail = (
            f"the job was stopped with {outcome.how} on try {last_try} of {last_try}; "
            "it may need more memory than the worker has"
        )
        outcome = Failed(Problem.of(HTTPStatus.INTERNAL_SERVER_ERROR, detail))
    match outcome:
        case Done(result, kept, traits, backend, fell_back):
            fields = {"kept": json.dumps(kept), "traits": json.dumps(traits), "outcome": outcome.headline}
            counts = counts_of(spec, "done", backend, seconds, fell_back)
            ending = context.jobs.done(spec.id, result, {**fields, **outcome.small_parts}, counts)
            status, about = "done", about | {"backend": backend, "fell_back": fell_back}
        case Failed(problem):  # its detail may quote the upload, so it is not logged
            ending = context.jobs.failed(spec.id, problem, counts_of(spec, "failed", seconds=seconds))
            status, about = "failed", about | {"status": problem.status}
        case _:
            return _put_back(context, queue, worker, spec, outcome)
    if context.queues.end(spec.id, queue, worker, ending):
        return log.info(status, extra=about)
    return _clear_if_deleted(context, spec.id)  # or it was given to another worker


def _clear_if_deleted(context: Context, job_id: str) -> None:
    """The engine may have written since the deletion."""
    if not context.jobs.exists(job_id):
        with suppress(*context.files.errors):
            context.delete(job_id)


def _put_back(
    context: Context, queue: QueueName, worker: str, spec: JobSpec, outcome: Outcome | None
) -> None:
    to = (
        choose_queue(spec, context.worker_registry.live_queues(), long=True)
        if isinstance(outcome, TooLong)
        else queue
    )
    requeued = context.queues.requeue(spec.id, queue, worker, to, lost_try=isinstance(outcome, Died))
    _clear_if_deleted(context, spec.id)
    if requeued and isinstance(outcome, Died):
        log.warning("stopped with %s, and queued again", outcome.how, extra={"job": spec.id})
    elif requeued:
        log.info("queued again", extra={"job": spec.id, "queue": to})
