"""The jobs of one kind: submitting, finding and listing them."""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Generic
from urllib.parse import quote

from tallytree.arguments import check_type
from tallytree.client.connection import PIECE_BYTES, Connection, fits_an_address, json_of
from tallytree.client.job import Job
from tallytree.client.replies import (
    JobSummary,
    Page,
    Report,
    parsed,
    problem_in,
    unless_missing,
)
from tallytree.client.uploads import Packer, rewindable
from tallytree.errors import InputError
from tallytree.options import FileOptions
from tallytree.queries import Query

_CHECKED_BYTES = 8 * 1024 * 1024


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
        reading: type[FileOptions] = FileOptions,
    ) -> None:
        self._reading = reading
        self._connection = connection
        self._path = path
        self._report = report
        self._answers = {query.name: query.answer for query in queries}
        self._pack = pack

    def submit(self, file: object, **options: object) -> "Job[Report]":
        """Upload a file and start a job, without waiting for it. It runs whether or not anyone waits.

        Args:
            file: A path, a binary file, or a pandas, Polars or Arrow table. Or `Ballots` or `Pairwise` for
                an election, and `Graph` or `Points` for a tree.
            **options: Those of `read_ballots` and `rank`, or of `read_graph` and `spanning_tree`.

        >>> client = tt.Client("http://localhost:8000")
        >>> job = client.elections.submit("examples/annual_meeting.csv", question="Board", seats=2)
        >>> job.wait().elected
        ['Lindqvist', 'Haddad']
        """
        if isinstance(file, str | os.PathLike) and not options.get("filename"):
            options["filename"] = Path(file).name
        options = _rereadable(options)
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

            if fits_an_address(options):
                return self._start(options, {"Content-Length": str(size)}, pieces)
            # The body is taken by the file, so long options go with a second job.
            carrier = self._start({}, {"Content-Length": str(size)}, pieces)
            try:
                return self._run_again(carrier.id, options)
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

    def _run_again(self, id: str, options: Mapping[str, object]) -> "Job[Report]":
        options = _rereadable(options)
        if fits_an_address(options):
            return self._start({**options, "from_job": id}, {})
        body = json_of(options)
        return self._start({"from_job": id}, {"Content-Type": "application/json"}, lambda: iter([body]))

    def _start(
        self,
        options: Mapping[str, object],
        headers: dict[str, str],
        body: Callable[[], Iterator[bytes]] | None = None,
    ) -> "Job[Report]":
        headers = headers | {"Idempotency-Key": secrets.token_hex(16), "Prefer": "respond-async"}
        reply = self._connection.send("POST", self._path, options, headers, body)
        failed = problem_in(reply)  # a retry can find that the first try's job has already ended
        return self.get(failed.job) if failed and failed.job else Job(self, reply)

    def _route(self, link: str) -> str:
        """A link as a path below the client's address, whatever prefix a proxy adds or strips."""
        return self._path + link.rpartition(self._path)[2]


def _rereadable(options: Mapping[str, object]) -> dict[str, object]:
    return {name: list(value) if isinstance(value, Iterator) else value for name, value in options.items()}
