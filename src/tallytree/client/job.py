"""One job: waiting for it, its questions and its downloads."""

import io
import json
import math
import os
import time
from collections.abc import Mapping
from functools import partial
from numbers import Real
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, Generic, Self
from urllib.parse import quote

import httpx
from pydantic import BaseModel

from tallytree.arguments import check_type, wrong_type
from tallytree.client.replies import (
    Pending,
    Report,
    ServiceError,
    State,
    parsed,
    unless_missing,
)
from tallytree.elections import questions as election_questions
from tallytree.errors import InputError, quoted
from tallytree.graphs import questions as tree_questions

if TYPE_CHECKING:
    from tallytree.client.jobs import Jobs

File = str | os.PathLike[str] | IO[bytes]

_ANSWERS: dict[str, type[BaseModel]] = {
    question.name: question.answer for question in (*election_questions.QUESTIONS, *tree_questions.QUESTIONS)
}
_COLUMNS = {
    "columns",
    "count",
    "voter",
    "repeats",
    "label",
    "source",
    "target",
    "weight",
    "required",
    "coordinates",
}
# For each option, those that mean nothing under another value of it.
_DEPENDENTS = {
    "layout": _COLUMNS | {"format", "metric", "separator"},
    "header": _COLUMNS | {"header_line"},
    "header_line": _COLUMNS,
    "sheet": _COLUMNS | {"layout", "header", "header_line", "skip_lines"},
    "question": {"columns", "layout", "best", "marks", "separator"},
    "question_column": {"question"},
    "voter": {"repeats"},
}


class Job(Generic[Report]):
    """A job as it stood when the service was last asked."""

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
        self.result = None if state.result is None else parsed(self._jobs._report, state.result)
        self.error = state.error.error() if state.error else None
        self._path = self._jobs._route(state.links["self"])

    def refresh(self) -> Self:
        """Ask how the job stands, without waiting."""
        self._take(self._connection.send("GET", self._path))
        return self

    def wait(self, timeout: float | None = None) -> Report:
        """The result, or the job's error raised. After a `TimeoutError` the job goes on."""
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
        """A new job on the same upload, which reads the file as this one did.

        It keeps the reading options, such as `count` and `sheet`; None unsets one. It keeps no rule, such as
        `seats`. Choosing another sheet, header, layout or question unsets what was chosen under the old one.
        """
        kept = {
            name: value for name, value in self.options.items() if name in self._jobs._reading.model_fields
        }
        for option, dependents in _DEPENDENTS.items():
            if option in kept and str(options.get(option, kept[option])) != str(kept[option]):
                kept = {name: value for name, value in kept.items() if name not in dependents}
        return self._jobs._start({**kept, **options, "from_job": self.id}, {})

    def ask(self, question: str, /, **parameters: object) -> Any:
        """The answer at one of `links`: its model where it has one, else its JSON as a dict."""
        answer = io.BytesIO()
        self._fetch(question, parameters, answer)
        if question in _ANSWERS:
            return parsed(_ANSWERS[question], answer.getvalue())
        try:
            return json.loads(answer.getvalue())
        except ValueError:
            raise InputError(f"{quoted(question)} is not JSON; save it with download") from None

    def download(self, name: str, file: File, /, **parameters: object) -> None:
        """Save one of `links` to a path or a binary file, which is touched only once all has arrived."""
        if not (isinstance(file, str | os.PathLike) or hasattr(file, "write")) or isinstance(
            file, io.TextIOBase
        ):
            raise wrong_type(file, "file", 'a path, or a file that is open with mode "wb"')
        with TemporaryFile() as draft:
            self._fetch(name, parameters, draft)
            draft.seek(0)
            if not isinstance(file, str | os.PathLike):
                return copyfileobj(draft, file)
            try:
                with Path(file).open("wb") as output:
                    return copyfileobj(draft, output)
            except OSError as failure:
                raise InputError(f"cannot write {quoted(file)}: {failure.strerror}") from None

    def delete(self) -> None:
        """Cancel the job, and delete all that it stored. One that is already gone is no error."""
        with unless_missing():
            self._connection.send("DELETE", self._path)

    def __repr__(self) -> str:
        return f"<Job {self.id}: {self.status}>"

    def _fetch(self, name: str, parameters: Mapping[str, object], into: IO[bytes]) -> None:
        check_type(name, str, "name", "one of the job's links")
        self.wait()
        # Where the job lacks the link, the service says why.
        link = self.links.get(name, f"{self._path}/{quote(name, safe='')}")
        ask = partial(self._connection.send, "GET", self._jobs._route(link), parameters, into=into)
        try:
            while (reply := ask({"Prefer": f"wait={self._connection.poll_seconds}"})).status_code == 202:
                progress = parsed(Pending, reply.content).progress
                self._connection.report_progress(progress.stage, progress.fraction)
        except ServiceError as failure:
            if failure.status == 404 and name not in self.links:
                raise InputError(str(failure).removesuffix(" (HTTP 404)")) from None
            raise
