"""A job on a server, for `--server`. It answers as the jobs in `local` do."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

import typer

import tallytree
from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.contests import OF_ONE_CONTEST, PerQuestion, count_each, written_per_question
from tallytree.elections.exports import MEETING
from tallytree.elections.options import ElectionOptions
from tallytree.elections.questions import PAIRWISE
from tallytree.elections.report import ElectionReport, MeetingReport, Why
from tallytree.errors import InputError
from tallytree.graphs.options import TreeOptions
from tallytree.graphs.questions import BottleneckReport, CutOptions, CutReport
from tallytree.graphs.report import TreeReport, Uniqueness
from tallytree.progress import Listener
from tallytree.questions import Download
from tallytree_app.cli.terminal import plain

if TYPE_CHECKING:
    from tallytree.client import Client, Job


class RemoteElection:
    def __init__(
        self, client: "Client", file: str | IO[bytes], options: ElectionOptions, wanted: Iterable[Download]
    ) -> None:
        self._options = options
        sent = options.model_dump(exclude_unset=True)
        if any(download.needs == PAIRWISE for download in wanted):
            sent["matrices"] = True
        self.job = client.elections.submit(file, **sent)

    def report(self) -> ElectionReport:
        report = self.job.wait()
        as_given = self._options.model_dump(include={"filename", "matrices"})
        return report.model_copy(update={"options": report.options.model_copy(update=as_given)})

    def why(self, a: str, b: str) -> Why:
        return cast(Why, self.job.ask("why", a=a, b=b))

    def save(self, name: str, path: Path) -> None:
        self.job.download(name, path)


def remote_meeting(
    client: "Client",
    file: str | IO[bytes],
    options: dict[str, Any],
    per_question: PerQuestion,
    report: Path | None,
) -> MeetingReport:
    """The file is sent once, and each contest is a job of its own."""
    first = client.elections.submit(
        file, **{n: v for n, v in options.items() if n in BallotOptions.model_fields}
    )

    def count(own: dict[str, Any]) -> "Job[ElectionReport]":
        with cancelling(job := first.recount(**own)):
            job.wait()
        return job

    try:
        jobs = count_each(count, lambda: list(filter(None, [first.wait().question])), options, per_question)
    finally:
        first.delete()
    title = options.get("title") or first.options.get("filename")
    if report:
        # The job that is asked passes some of its options on, so each contest states its own value of them.
        asked = next(iter(jobs.values()))
        unset = dict.fromkeys(asked.options.keys() - OF_ONE_CONTEST - {"no_mark"})
        own = {question: unset | job.options for question, job in jobs.items()}
        asked.download(MEETING.name, report, title=title, per_question=written_per_question(own))
    return MeetingReport(title=title, contests=[job.wait() for job in jobs.values()])


class RemoteTree:
    def __init__(self, client: "Client", file: str | IO[bytes], options: TreeOptions) -> None:
        self._sent = options.model_dump(exclude_unset=True)
        self.job = client.spanning_trees.submit(file, **self._sent)

    def report(self) -> TreeReport:
        report = self.job.wait()
        as_given = {"filename": self._sent.get("filename")}
        return report.model_copy(update={"options": report.options.model_copy(update=as_given)})

    def uniqueness(self) -> Uniqueness:
        return cast(Uniqueness, self.job.ask("uniqueness"))

    def clusters(self, cutting: CutOptions) -> CutReport:
        return cast(CutReport, self.job.ask("clusters", **cutting.model_dump()))

    def bottleneck(self, source: str, target: str) -> BottleneckReport:
        return cast(BottleneckReport, self.job.ask("bottleneck", source=source, target=target))

    def save(self, download: Download, path: Path, cutting: CutOptions) -> None:
        self.job.download(
            download.name, path, **download.parameters.part_of(cutting).model_dump(exclude_defaults=True)
        )

    def time_again(self) -> float:
        again = self.job.recount(**self._sent)
        try:
            return again.wait().timings["tree"]
        finally:
            again.delete()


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
