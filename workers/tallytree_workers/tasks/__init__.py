"""What the engine does with a job's spec: a task for a job, or an answer for a query."""

import logging
from http import HTTPStatus

from tallytree.errors import BackendError
from tallytree.jobs.context import Context
from tallytree.jobs.files import ANSWER
from tallytree.jobs.problem import Problem
from tallytree.jobs.record import JobSpec
from tallytree.progress import stage
from tallytree_workers.engine import Done, Failed
from tallytree_workers.tasks import election_task, tree_task
from tallytree_workers.tasks.job import FinishedJob, Job

_TASKS = {"election": election_task.perform, "spanning_tree": tree_task.perform}
_ANSWERS = {"election": election_task.answer, "spanning_tree": tree_task.answer}

log = logging.getLogger("tallytree.engine")


def perform(spec: JobSpec, context: Context, quick: bool) -> Done | Failed:
    if spec.about and spec.question:
        return _answer(spec, spec.about, spec.question, context, quick)
    result = _TASKS[spec.kind](Job(spec, context, quick))
    report = result.report
    if spec.backend == "auto" and quick:  # this engine sees no GPU, even where there is one
        report = report.model_copy(update={"backend_reason": "short jobs run on the CPU"})
    stored = report.model_dump_json().encode()
    return Done(
        stored,
        result.kept,
        result.traits,
        report.backend,
        report.fell_back,
        needs_restart=report.fell_back,
        headline=report.headline(),
        small_parts=result.small_parts,
    )


def warm_up(*, gpu: bool) -> None:
    """Compile the kernels and load the readers, so that the first job is as fast as the rest."""
    for task in (election_task, tree_task):
        task.warm_up("cpu")
        if gpu:
            try:
                task.warm_up("cuda")
            except BackendError as failure:  # jobs fall back or fail with the cause, each by its own choice
                log.warning("the GPU failed to warm up: %s", failure)


def _answer(spec: JobSpec, about: str, query: str, context: Context, quick: bool) -> Done | Failed:
    record = context.jobs.get(about)
    if record is None or record.result is None:
        return Failed(Problem.of(HTTPStatus.NOT_FOUND, "the job was deleted or has expired"))
    job = FinishedJob(record.spec, context, quick, record.result, record.kept, record.traits)
    with stage("answer", {}), context.files.writing(spec.id, ANSWER) as file:
        _ANSWERS[spec.kind](job, query, spec.options, file)
        num_bytes = file.tell()
    return Done(b"%d" % num_bytes, backend="none")
