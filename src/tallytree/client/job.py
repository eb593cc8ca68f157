"""A job on the service, and the jobs of one kind."""

import io
import json
import math
import os
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from numbers import Real
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any, Generic, Literal, Self, overload
from urllib.parse import quote

import httpx

from tallytree.arguments import check_type, wrong_type
from tallytree.client.connection import PIECE_BYTES, Connection, Texts, fits_an_address, texts_of
from tallytree.client.meetings import of_the_same_meeting, with_written_rules
from tallytree.client.replies import (
    JobSummary,
    Page,
    Pending,
    Report,
    ServiceError,
    SharedLink,
    State,
    parsed,
    problem_in,
    unless_missing,
)
from tallytree.client.uploads import Packer, rewindable
from tallytree.elections.meetings.report import MeetingReport
from tallytree.elections.report import ElectionReport
from tallytree.errors import InputError, quoted
from tallytree.options import FileOptions
from tallytree.queries import Query, writing

File = str | os.PathLike[str] | IO[bytes]

_CHECKED_BYTES = 8 * 1024 * 1024
_CONTESTS_PER_PAGE = 500


class Job(Generic[Report]):
    """A job on the service, as it stood when the service was last asked. `submit` and `get` return one.

    Attributes:
        id: What `get` finds it by.
        status: `queued`, `running`, `done`, `failed` or `cancelled`.
        stage: The stage that it is in.
        fraction: How much of that stage is done, from 0 to 1.
        options: The options as they were given.
        result: Once it is done, the model that a local result's `report()` gives. Otherwise None.
        error: Where it failed, the exception that `wait` raises. Otherwise None.
        links: The paths of its queries and downloads, by name.

    >>> job = tt.Client("http://localhost:8000").elections.submit("examples/lunch.txt")
    >>> job.wait().winners, job.status, "report.html" in job.links
    (['Curry'], 'done', True)
    """

    def __init__(self, jobs: "Jobs[Report]", reply: httpx.Response) -> None:
        self._jobs = jobs
        self._connection = jobs._connection
        self._take(reply)

    def _take(self, reply: httpx.Response) -> None:
        state = parsed(State, reply.content)
        self.id = state.id
        self.status = state.status
        self.stage, self.fraction = state.progress.stage, state.progress.fraction
        self.links = state.links
        self.options = state.options  # as they were given
        model: Any = MeetingReport if state.options.get("all_questions") else self._jobs._report
        self.result: Report | None = None if state.result is None else parsed(model, state.result)
        self.error = state.error.error() if state.error else None
        self._path = self._jobs._route(state.links["self"])

    def refresh(self) -> Self:
        """Update the job's attributes without waiting, and return the job.

        >>> job = tt.Client("http://localhost:8000").elections.submit("examples/lunch.txt")
        >>> job.refresh().status in ("queued", "running", "done")
        True
        """
        self._take(self._connection.send("GET", self._path))
        return self

    def wait(self, timeout: float | None = None) -> Report:
        """Wait for the job to end, and return its result.

        Args:
            timeout: The most seconds to wait. By default there is no limit.

        Raises:
            InputError: The file or an option cannot be used.
            ServiceError: The job failed or was cancelled, or the service cannot be reached.
            TimeoutError: The time ran out. The job goes on.

        >>> job = tt.Client("http://localhost:8000").elections.submit("examples/lunch.txt")
        >>> job.wait(timeout=60).winners
        ['Curry']
        """
        check_type(timeout, Real | None, "timeout", "a number of seconds")
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while self.status in ("queued", "running"):
            self._connection.report_progress(self.stage, self.fraction)
            seconds = max(min(self._connection.poll_seconds, deadline - time.monotonic()), 0)
            self._take(self._connection.send("GET", self._path, headers={"Prefer": f"wait={seconds:.3f}"}))
            if self.status in ("queued", "running") and time.monotonic() >= deadline:
                raise TimeoutError(f"job {self.id} is still {self.status} after {timeout} s")
        if self.result is None:
            raise self.error or ServiceError(f"job {self.id} was {self.status}")
        return self.result

    def recount(self, **options: object) -> "Job[Report]":
        """Start a new job on the same upload, even if this one failed.

        To follow one of a refusal's `readings`, pass its `options`.

        Args:
            **options: As for `submit`. The options for reading the file, such as `count` and `sheet`, are
                kept from this job; None unsets one. Rules, such as `seats`, are not kept. Choosing another
                sheet, header, layout or question unsets what was chosen under the old one. A meeting
                stays one, unless a `question` is given.

        >>> job = tt.Client("http://localhost:8000").elections.submit("examples/lunch.txt")
        >>> job.recount(exclude=["Curry"]).wait().num_candidates
        3
        """
        kept = {
            name: value for name, value in self.options.items() if name in self._jobs._reading.model_fields
        }
        for option, dependents in self._jobs._reading.dependents.items():
            if option in kept and str(options.get(option, kept[option])) != str(kept[option]):
                kept = {name: value for name, value in kept.items() if name not in dependents}
        return self._jobs._run_again(self.id, texts_of(kept | of_the_same_meeting(self.options, options)))

    def ask(self, query: str, /, **parameters: object) -> Any:
        """Wait for the job, and ask a query about its result.

        Args:
            query: A name in `links`, such as `why`, `analysis`, `clusters`, `bottleneck` or `uniqueness`.
            **parameters: The query's own, such as `a` and `b` for `why`, or `threshold` for `clusters`.
                Where the job counted all questions, `question` names the contest.

        Returns:
            A query's model, as from a local result's `ask`. A dict for any other JSON, such as `edges`.

        >>> job = tt.Client("http://localhost:8000").elections.submit("examples/lunch.txt")
        >>> job.ask("why", a="Curry", b="Soup").winner
        'Curry'
        """
        answer = io.BytesIO()
        self._fetch(query, parameters, answer)
        if query in self._jobs._answers:
            return parsed(self._jobs._answers[query], answer.getvalue())
        try:
            return json.loads(answer.getvalue())
        except ValueError:
            raise InputError(f"{quoted(query)} is not JSON; save it with download") from None

    def contests(self) -> Iterator[ElectionReport]:
        """Wait for a job that counts all questions, and yield each contest's result, in the file's order.

        Pages are fetched as they are needed.

        >>> client = tt.Client("http://localhost:8000")
        >>> job = client.elections.submit("examples/annual_meeting.csv", all_questions=True)
        >>> [contest.question for contest in job.contests()]
        ['Chair', 'Board']
        """
        if not isinstance(meeting := self.wait(), MeetingReport):
            raise InputError("this job has no contests, since it was not given all_questions=True")
        yield from meeting.contests
        for offset in range(len(meeting.contests), meeting.num_contests, _CONTESTS_PER_PAGE):
            yield from self.ask("contests", offset=offset, limit=_CONTESTS_PER_PAGE).contests

    def download(self, name: str, file: File, /, **parameters: object) -> None:
        """Wait for the job, and save one of its downloads.

        Args:
            name: A name in `links`, such as `report.html` or `tree.csv`.
            file: A path or a binary file. Nothing is written to it until the whole download has arrived.
            **parameters: The download's own, such as `threshold` for `clusters.csv`.

        >>> job = tt.Client("http://localhost:8000").elections.submit("examples/lunch.txt")
        >>> job.download("report.html", "lunch.html")
        """
        if not (isinstance(file, str | os.PathLike) or hasattr(file, "write")) or isinstance(
            file, io.TextIOBase
        ):
            raise wrong_type(file, "file", 'a path, or a file that is open with mode "wb"')
        with TemporaryFile() as draft:
            self._fetch(name, parameters, draft)
            draft.seek(0)
            if not isinstance(file, str | os.PathLike):
                return copyfileobj(draft, file)
            with writing(file), Path(file).open("wb") as output:
                return copyfileobj(draft, output)

    def share(self) -> str:
        """Wait for the job, and return a read-only link to its result, which needs no key.

        Its holder sees the result, the report and the queries about it, and nothing of the upload. Each call
        makes another link, and the earlier ones go on working.

        >>> job = tt.Client("http://localhost:8000").elections.submit("examples/lunch.txt")
        >>> job.id in job.share()
        False
        """
        self.wait()
        return parsed(SharedLink, self._connection.send("POST", f"{self._path}/share").content).url

    def unshare(self) -> None:
        """Withdraw all the links that `share` has made for this job.

        >>> job = tt.Client("http://localhost:8000").elections.submit("examples/lunch.txt")
        >>> link = job.share()
        >>> job.unshare()
        """
        self._connection.send("DELETE", f"{self._path}/share")

    def delete(self) -> None:
        """Cancel the job, and delete all that it stored. A job that is already gone is no error.

        >>> job = tt.Client("http://localhost:8000").elections.submit("examples/lunch.txt")
        >>> job.delete()
        """
        with unless_missing():
            self._connection.send("DELETE", self._path)

    def __repr__(self) -> str:
        return f"<Job {self.id}: {self.status}>"

    def _fetch(self, name: str, parameters: Mapping[str, object], into: IO[bytes]) -> None:
        check_type(name, str, "name", "one of the job's links")
        self.wait()
        # Where the job lacks the link, the service says why.
        link = self.links.get(name, f"{self._path}/{quote(name, safe='')}")
        ask = partial(self._connection.send, "GET", self._jobs._route(link), texts_of(parameters), into=into)
        try:
            while (reply := ask({"Prefer": f"wait={self._connection.poll_seconds}"})).status_code == 202:
                progress = parsed(Pending, reply.content).progress
                self._connection.report_progress(progress.stage, progress.fraction)
        except ServiceError as failure:
            if failure.status == 404 and name not in self.links:
                raise InputError(str(failure).removesuffix(" (HTTP 404)")) from None
            raise


class Jobs(Generic[Report]):
    """`client.elections` or `client.spanning_trees`: the jobs of that kind that belong to the client's key.

    >>> client = tt.Client("http://localhost:8000")
    >>> client.spanning_trees.submit("examples/cables.csv").wait().total_weight
    545
    """

    def __init__(
        self,
        connection: Connection,
        path: str,
        report: type[Report],
        queries: Iterable[Query[Any, Any, Any]],
        pack: Packer,
        reading: type[FileOptions],
    ) -> None:
        self._reading = reading
        self._connection = connection
        self._path = path
        self._report = report
        self._answers = {query.name: query.answer for query in queries}
        self._pack = pack

    @overload
    def submit(
        self, file: object, *, all_questions: Literal[True], **options: object
    ) -> "Job[MeetingReport]": ...

    @overload
    def submit(self, file: object, **options: object) -> "Job[Report]": ...

    def submit(self, file: object, **options: object) -> "Job[Any]":
        """Upload a file and start a job, without waiting for it. It runs whether or not anyone waits.

        Args:
            file: A path, a binary file, or a pandas, Polars or Arrow table. Or `Ballots` or `Pairwise` for
                an election, and `Graph` or `Points` for a tree.
            **options: Those of `read_ballots` and `rank`, or of `read_graph` and `spanning_tree`. With
                `all_questions=True`, those of `rank_questions`: one job then counts every contest.

        >>> client = tt.Client("http://localhost:8000")
        >>> job = client.elections.submit("examples/annual_meeting.csv", question="Board", seats=2)
        >>> job.wait().elected
        ['Lindqvist', 'Haddad']
        """
        if isinstance(file, str | os.PathLike) and not options.get("filename"):
            options["filename"] = Path(file).name
        texts = texts_of(with_written_rules(options))
        with rewindable(file, self._pack) as stream:
            start = stream.tell()
            size = max(stream.seek(0, os.SEEK_END) - start, 0)
            if not size:
                raise InputError("the file is empty")
            if size > _CHECKED_BYTES:  # a refusal is read only after the upload, so try the key first
                with unless_missing():
                    self.get("none")

            def pieces() -> Iterator[bytes]:
                stream.seek(start)
                sent = 0
                while sent < size:
                    if not (piece := stream.read(min(PIECE_BYTES, size - sent))):
                        raise InputError("the file became shorter while it was sent")
                    yield piece
                    sent += len(piece)
                    self._connection.report_progress("upload", sent / size)

            if fits_an_address(texts):
                return self._start(texts, {"Content-Length": str(size)}, pieces)
            # The body is taken by the file, so long options go with a second job.
            carrier = self._start({}, {"Content-Length": str(size)}, pieces)
            try:
                return self._run_again(carrier.id, texts)
            finally:
                carrier.delete()

    def get(self, id: str) -> "Job[Report]":
        """Find an earlier job.

        Args:
            id: The job's `id`.

        >>> client = tt.Client("http://localhost:8000")
        >>> job_id = client.elections.submit("examples/lunch.txt").id
        >>> client.elections.get(job_id).wait().winners
        ['Curry']
        """
        check_type(id, str, "id", "a job's id, as text")
        return Job(self, self._connection.send("GET", f"{self._path}/{quote(id, safe='')}"))

    def list(self) -> Iterator[JobSummary]:
        """Yield a `JobSummary` of each job, newest first. Pages are fetched as they are needed.

        >>> client = tt.Client("http://localhost:8000")
        >>> job = client.elections.submit("examples/lunch.txt")
        >>> job.id in (summary.id for summary in client.elections.list())
        True
        """
        link: str | None = self._path
        while link:
            page = parsed(Page, self._connection.send("GET", self._route(link)).content)
            yield from page.jobs
            link = page.links.get("next")

    def _run_again(self, id: str, options: Texts) -> "Job[Report]":
        if fits_an_address(options):
            return self._start({**options, "from_job": id}, {})
        body = json.dumps(options).encode()
        return self._start({"from_job": id}, {"Content-Type": "application/json"}, lambda: iter([body]))

    def _start(
        self, options: Texts, headers: dict[str, str], body: Callable[[], Iterator[bytes]] | None = None
    ) -> "Job[Report]":
        headers = headers | {"Idempotency-Key": secrets.token_hex(16), "Prefer": "respond-async"}
        reply = self._connection.send("POST", self._path, options, headers, body)
        failed = problem_in(reply)  # a retry can find that the first try's job has already ended
        return self.get(failed.job) if failed and failed.job else Job(self, reply)

    def _route(self, link: str) -> str:
        """A link as a path below the client's address, whatever prefix a proxy adds or strips."""
        return self._path + link.rpartition(self._path)[2]
