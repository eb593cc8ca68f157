"""A job on a server, for `--server`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import typer

import tallytree
from tallytree.elections.finished import PAIRWISE
from tallytree.elections.meetings.report import MeetingReport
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

    def run(self, options: dict[str, Any]) -> "Job[Any]":
        before = self._last
        job = self._last = before.recount(**options) if before else self._jobs.submit(self._file, **options)
        with cancelling(job):
            if before:
                before.delete()
            job.wait()
        return job


class RemoteJob:
    def __init__(self, upload: Upload, options: Options, wanted: Iterable[Download]) -> None:
        self._given = options.model_dump(include={"filename", "matrices"})
        self._sent = options.model_dump(exclude_unset=True)
        if any(download.needs == PAIRWISE for download in wanted):
            self._sent["matrices"] = True
        try:
            self.job = upload.run(self._sent)
        except InputError as refusal:  # --all-questions changes what the other flags mean
            refusal.readings = [each for each in refusal.readings if "all_questions" not in each.options]
            raise
        self.ask = self.job.ask

    def report(self) -> Any:
        return self._as_given(self.job.wait())

    def _as_given(self, report: Any) -> Any:
        return report.model_copy(update={"options": report.options.model_copy(update=self._given)})

    def save(self, download: Download, path: Path, options: Options | None = None) -> None:
        parameters = download.parameters.part_of(options or Options())
        self.job.download(download.name, path, **parameters.model_dump(exclude_defaults=True))

    def time_again(self) -> float:
        again = self.job.recount(**self._sent)
        try:
            return float(again.wait().timings["tree"])
        finally:
            again.delete()


class RemoteMeeting(RemoteJob):
    def report(self, limit: int | None = None) -> MeetingReport:
        """As `LocalMeeting.report`."""
        meeting: MeetingReport = super().report()
        contests = islice(self.job.contests(), limit if meeting.reading else None)
        return meeting.model_copy(update={"contests": list(map(self._as_given, contests))})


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
