"""What the engine does with a job's spec: a task for a job, or an answer for a query."""

import logging
from http import HTTPStatus
from types import ModuleType

from tallytree.elections.exports import MEETING
from tallytree.errors import BackendError
from tallytree.jobs.context import Context
from tallytree.jobs.files import ANSWER
from tallytree.jobs.problem import Problem
from tallytree.jobs.record import JobSpec
from tallytree.progress import stage
from tallytree_workers.engine import Done, Failed
from tallytree_workers.tasks import election_task, meeting_task, other_contests, tree_task
from tallytree_workers.tasks.job import FinishedJob, Job

_TASKS = {"election": election_task, "spanning_tree": tree_task}

log = logging.getLogger("tallytree.engine")


def perform(spec: JobSpec, context: Context, quick: bool) -> Done | Failed:
    if spec.about and spec.question:
        return _answer(spec, spec.about, spec.question, context, quick)
    result = _task_of(spec).perform(Job(spec, context, quick))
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
    for task in (election_task, tree_task, meeting_task):
        task.warm_up("cpu")
        if gpu:
            try:
                task.warm_up("cuda")
            except BackendError as failure:  # jobs fall back or fail with the cause, each by its own choice
                log.warning("the GPU failed to warm up: %s", failure)


def _task_of(spec: JobSpec) -> ModuleType:
    """The module that can `perform` this job, and `answer` a query about it."""
    return meeting_task if spec.options.get("all_questions") else _TASKS[spec.kind]


def _answer(spec: JobSpec, about: str, query: str, context: Context, quick: bool) -> Done | Failed:
    record = context.jobs.get(about)
    if record is None or record.result is None:
        return Failed(Problem.of(HTTPStatus.NOT_FOUND, "the job was deleted or has expired"))
    job = FinishedJob(record.spec, context, quick, record.result, record.kept, record.traits)
    if (task := _task_of(record.spec)) is election_task and query == MEETING.name:
        task = other_contests
    with stage("answer", {}), context.files.writing(spec.id, ANSWER) as file:
        task.answer(job, query, spec.options, file)
        num_bytes = file.tell()
    return Done(b"%d" % num_bytes, backend="none")
