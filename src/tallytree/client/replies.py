"""What the service answers, as models and as errors."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from tallytree.errors import InputError
from tallytree.io.reading import OfferedReading, Reading

Report = TypeVar("Report", bound=BaseModel)


class ServiceError(OSError):
    """The service was not reached, refused the request, or failed the job.

    Args:
        cause: What went wrong.
        status: The HTTP status, if there was one. It is also an attribute.

    >>> try:
    ...     tt.Client("http://localhost:8000").elections.get("0" * 32)
    ... except tt.ServiceError as error:
    ...     print(error.status)
    404
    """

    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.status = status


class JobSummary(BaseModel):
    """A job in a list: its `id`, its `status`, when it was `created`, and its upload's `filename`.

    >>> client = tt.Client("http://localhost:8000")
    >>> job = client.elections.submit("examples/lunch.txt")
    >>> next(client.elections.list()).filename
    'lunch.txt'
    """

    id: str
    status: str
    created: datetime
    filename: str | None


class _Progress(BaseModel):
    stage: str
    fraction: float


class Pending(BaseModel):
    status: str
    progress: _Progress


class Problem(BaseModel):
    status: int
    detail: str
    line: int | None = None
    option: str | None = None
    choices: list[str] | None = None
    remedy: str | None = None
    reading: Reading | None = None
    readings: list[OfferedReading] | None = None
    job: str | None = None

    def error(self) -> Exception:
        if self.status not in (413, 422):
            return ServiceError(f"{self.detail} (HTTP {self.status})", self.status)
        cause = self.detail.removeprefix(f"line {self.line}: ")
        refusal = InputError(cause, self.line, self.option, self.choices or ())
        refusal.reading, refusal.readings = self.reading, self.readings or []
        refusal.remedy = self.remedy or ""
        return refusal


class State(Pending):
    id: str
    links: dict[str, str]
    options: dict[str, Any] = {}
    error: Problem | None = None
    result: dict[str, Any] | None = None


class SharedLink(BaseModel):
    url: str


class Page(BaseModel):
    jobs: list[JobSummary]
    links: dict[str, str]


def problem_in(reply: httpx.Response) -> Problem | None:
    with suppress(ValidationError):
        return None if reply.is_success else Problem.model_validate_json(reply.content)
    return None


def parsed(model: type[Report], content: bytes | dict[str, Any]) -> Report:
    """Fields that a newer service adds are left out, among the options too."""
    try:
        if isinstance(content, bytes):
            return model.model_validate_json(content, extra="ignore")
        return model.model_validate(content, extra="ignore")
    except ValidationError as invalid:
        first = invalid.errors()[0]
    cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
    raise ServiceError(f"the answer is not understood ({cause}); check the address, or upgrade tallytree")


@contextmanager
def unless_missing() -> Iterator[None]:
    try:
        yield
    except ServiceError as failure:
        if failure.status != 404:
            raise
