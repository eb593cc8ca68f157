"""A job on a server, for `--server`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import typer

import tallytree
from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.exports import MEETING
from tallytree.elections.finished import PAIRWISE
from tallytree.elections.meeting_options import (
    OF_ONE_CONTEST,
    MeetingRules,
    parse_per_question,
    written_per_question,
)
from tallytree.elections.meetings.report import MeetingReport
from tallytree.elections.report import ElectionReport
from tallytree.errors import InputError
from tallytree.options import Options
from tallytree.progress import Listener
from tallytree.queries import Download
from tallytree.words import plain

if TYPE_CHECKING:
    from tallytree.client import Client, Job, Jobs


class Upload:
    """A file that is sent once. Each later job on it takes the place of the one before."""

    def __init__(self, jobs: "Jobs[Any]", file: str | IO[bytes]) -> None:
        self._jobs, self._file = jobs, file
        self._last: Job[Any] | None = None

    def start(self, options: dict[str, Any]) -> "Job[Any]":
        before = self._last
        self._last = before.recount(**options) if before else self._jobs.submit(self._file, **options)
        if before:
            before.delete()
        return self._last

    def run(self, options: dict[str, Any]) -> "Job[Any]":
        with cancelling(job := self.start(options)):
            job.wait()
        return job

    def delete(self) -> None:
        if self._last:
            self._last.delete()


class RemoteJob:
    def __init__(self, upload: Upload, options: Options, wanted: Iterable[Download]) -> None:
        self._as_given = options.model_dump(include={"filename", "matrices"})
        self._sent = options.model_dump(exclude_unset=True)
        if any(download.needs == PAIRWISE for download in wanted):
            self._sent["matrices"] = True
        self.job = upload.run(self._sent)
        self.ask = self.job.ask

    def report(self) -> Any:
        report = self.job.wait()
        return report.model_copy(update={"options": report.options.model_copy(update=self._as_given)})

    def save(self, download: Download, path: Path, options: Options | None = None) -> None:
        parameters = download.parameters.part_of(options or Options())
        self.job.download(download.name, path, **parameters.model_dump(exclude_defaults=True))

    def time_again(self) -> float:
        again = self.job.recount(**self._sent)
        try:
            return float(again.wait().timings["tree"])
        finally:
            again.delete()


def remote_meeting(
    upload: Upload, rules: MeetingRules, saves: dict[Path, Download], limit: int | None
) -> MeetingReport:
    """Each contest is a job of its own. Where one is refused, none is kept."""
    from tallytree.elections.meetings.agenda import in_question, named_question

    if any(download.name != MEETING.name for download in saves.values()):
        raise InputError("a server saves only the report of all questions; count them without --server")
    options, per_question = rules.shared(), parse_per_question(rules.per_question)
    first = upload.start({n: v for n, v in options.items() if n in BallotOptions.model_fields})
    started: list[Job[ElectionReport]] = []

    try:
        questions = list(filter(None, [first.wait().question]))
    except InputError as refusal:
        if refusal.option != "question" or not refusal.choices:
            raise
        questions = list(refusal.choices)
    if not questions:
        raise InputError("the file names no questions, so it holds one election; count it as such")
    given = {question: {**options, "title": None, "question": question} for question in questions}
    for name, settings in per_question.items():
        given[named_question(name, questions)] |= settings
    try:
        for question, settings in given.items():
            with in_question(question, per_question):
                started.append(job := first.recount(**{n: v for n, v in settings.items() if v is not None}))
                with cancelling(job):
                    job.wait()
    except InputError:
        for job in started:
            job.delete()
        raise
    jobs = dict(zip(questions, started, strict=True))
    title = rules.title or first.options.get("filename")
    for report in saves:
        # The job that is asked passes some of its options on, so each contest states its own value of them.
        asked = min(jobs.values(), key=lambda job: "no_mark" in job.options)  # which cannot be unset
        unset = dict.fromkeys(asked.options.keys() - OF_ONE_CONTEST - {"no_mark"})
        own = {question: unset | job.options for question, job in jobs.items()}
        asked.download(MEETING.name, report, title=title, per_question=written_per_question(own))
    contests = [job.wait() for job in started]
    ran = contests[0].model_dump(include={"backend", "backend_reason", "fell_back", "timings"})
    whole = {"title": title, "num_contests": len(contests), "options": rules, "reading": None}
    return MeetingReport.model_validate({"contests": contests, "warnings": [], **whole, **ran})


@contextmanager
def connected(server: str, key: str | None, progress: Listener | None) -> Iterator["Client"]:
    try:
        with tallytree.Client(server, key, progress=progress) as client:
            yield client
    except tallytree.ServiceError as refusal:
        if refusal.status != 401:
            raise
        cause = "the server does not know this key" if key else "the server needs a key"
        raise InputError(f"{cause}; set TALLYTREE_API_KEY", option="key") from None


@contextmanager
def cancelling(job: "Job[Any]") -> Iterator[None]:
    """Ctrl-C within the block deletes the job. Otherwise the server keeps it, like any other."""
    try:
        yield
    except tallytree.ServiceError as failure:  # with its id, the job can be fetched later
        if job.id in str(failure):
            raise
        raise tallytree.ServiceError(f"job {job.id}: {failure}", failure.status) from None
    except KeyboardInterrupt:
        try:
            job.delete()
        except tallytree.ServiceError as failure:
            typer.echo(plain(f"error: job {job.id} was not cancelled: {failure}"), err=True)
        raise
