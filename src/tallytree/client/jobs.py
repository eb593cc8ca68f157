"""The jobs of one kind: submitting, finding and listing them."""

import os
import secrets
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Generic
from urllib.parse import quote

from tallytree.arguments import check_type
from tallytree.client.connection import PIECE_BYTES, Connection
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

_CHECKED_BYTES = 8 * 1024 * 1024


class Jobs(Generic[Report]):
    """The elections, or the spanning trees, of one key."""

    def __init__(
        self,
        connection: Connection,
        path: str,
        report: type[Report],
        pack: Packer,
        reading: type[FileOptions] = FileOptions,
    ) -> None:
        self._reading = reading
        self._connection = connection
        self._path = path
        self._report = report
        self._pack = pack

    def submit(self, file: object, **options: object) -> "Job[Report]":
        """Upload a path, a binary file, a data frame, or the library's object for this kind of job.

        The job goes on whether or not anyone waits for it.
        """
        if isinstance(file, str | os.PathLike) and not options.get("filename"):
            options["filename"] = Path(file).name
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

            return self._start(options, {"Content-Length": str(size)}, pieces)

    def get(self, id: str) -> "Job[Report]":
        check_type(id, str, "id", "a job's id, as text")
        return Job(self, self._connection.send("GET", f"{self._path}/{quote(id, safe='')}"))

    def list(self) -> Iterator[JobSummary]:
        """Newest first. Pages are fetched as they are needed."""
        link: str | None = self._path
        while link:
            page = parsed(Page, self._connection.send("GET", self._route(link)).content)
            yield from page.jobs
            link = page.links.get("next")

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
