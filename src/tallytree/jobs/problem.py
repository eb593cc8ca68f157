"""An error as the service reports it (RFC 9457)."""

from http import HTTPStatus
from typing import Self

from pydantic import BaseModel, Field
from redis import ConnectionError as StoreDown
from redis import OutOfMemoryError, RedisError
from redis import TimeoutError as StoreSilent

from tallytree.errors import InputError
from tallytree.io.reading import OfferedReading, Reading
from tallytree.stored_format import LaterFormat


class Problem(BaseModel):
    """What went wrong. Members that do not apply are left out."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause, and what to do about it.")
    line: int | None = Field(default=None, description="The line of the file that is at fault.")
    option: str | None = Field(default=None, description="The option that is at fault, or would settle it.")
    choices: list[str] | None = Field(default=None, description="The values that this option can take.")
    remedy: str | None = Field(default=None, description="The end of `detail` that names options.")
    reading: Reading | None = Field(default=None, description="What had been made of a refused file.")
    readings: list[OfferedReading] | None = Field(
        default=None,
        description="Up to six ways to read a refused file, likeliest first. To follow one, ask again with "
        "its options in place of any of the same name.",
    )
    job: str | None = Field(default=None, description="The job that failed. `from_job` runs it again.")

    @classmethod
    def of(cls, status: int, detail: str) -> Self:
        # A file's name can hold lone surrogates, which JSON cannot.
        text = detail.encode(errors="replace").decode()
        return cls(title=HTTPStatus(status).phrase, status=status, detail=text)

    @classmethod
    def of_input(cls, error: InputError) -> Self:
        where = {"line": error.line, "option": error.option, "choices": list(error.choices) or None}
        problem = cls.of(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))
        return problem.model_copy(
            update={
                **where,
                "remedy": error.remedy or None,
                "reading": error.reading,
                "readings": list(error.readings),
            }
        )

    @classmethod
    def of_later_format(cls, error: LaterFormat) -> Self:
        return cls.of(HTTPStatus.NOT_IMPLEMENTED, str(error))


class Refusal(Exception):
    """The service will not do this, or not now."""

    def __init__(self, status: int, detail: str, retry_seconds: int | None = None) -> None:
        super().__init__(detail)
        self.problem = Problem.of(status, detail)
        self.retry_seconds = retry_seconds


def storage_fault(error: Exception) -> str:
    """Why the store or the file store failed. The error's own text may quote a command, or name a host."""
    match error:
        case OutOfMemoryError():
            return "the job store is full"
        case StoreDown() | StoreSilent():
            return "the job store is down"
        case RedisError() if is_disk_fault(error):
            return "the job store cannot write to its disk"
        case RedisError():
            return "the job store refused a command; the server's log and `tallytree doctor` say why"
    return f"the file store failed: {getattr(error, 'strerror', None) or type(error).__name__}"


def logged_fault(error: Exception) -> str:
    """For the log: with the store's own words, less any command that they quote, which may hold ballots."""
    if not isinstance(error, RedisError):
        return storage_fault(error)
    words = str(error).rpartition("of pipeline caused error: ")[2].partition(", with args")[0]
    return f"{storage_fault(error).partition(';')[0]} ({words})"


def is_disk_fault(error: Exception | None) -> bool:
    return "MISCONF" in str(error)
