"""How a query about a finished job, or a download of it, is declared and asked.

The routes, `links`, the OpenAPI document, the web page, the client and the workers all follow from these
declarations. The API and the client read them, so a module that holds one must load no kernel: it imports
the engine inside its function.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from pkgutil import resolve_name
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from pydantic import BaseModel

from tallytree.errors import InputError, quoted
from tallytree.options import Options


class Finished(Protocol):
    """What a query is answered from. Each kind of job adds its own parts."""

    noun: ClassVar[str]

    @property
    def traits(self) -> Collection[str]:
        """The names of the requirements that it meets."""


Subject = TypeVar("Subject", bound=Finished)
Parameters = TypeVar("Parameters", bound=Options)
Answer = TypeVar("Answer", bound=BaseModel)


class Requirement(NamedTuple):
    """Something that not every job has. A job without it has no link to whatever needs it."""

    name: str  # as the job's record stores it, among its kept parts or its traits
    lacking: str  # why a job may be without it
    unless: str = ""  # a trait that takes it away

    def met_by(self, traits: Collection[str]) -> bool:
        return self.name in traits and self.unless not in traits

    def refusal(self, noun: str, wanted: str) -> str:
        return f"this {noun} has no {wanted}: {self.lacking}"


class FileType(NamedTuple):
    label: str
    media_type: str


CSV = FileType("CSV", "text/csv")
JSON = FileType("JSON", "application/json")


@dataclass(frozen=True)
class Query(Generic[Subject, Parameters, Answer]):
    """Something that is asked of a finished job, and answered with a model."""

    name: str  # the last step of its path, and its name in `links`
    summary: str
    parameters: type[Parameters]
    answer: type[Answer]
    function: Callable[[Subject, Parameters], Answer]
    _: KW_ONLY
    description: str = ""
    needs: Requirement | None = None
    light: bool = False  # whether it goes to the quick worker, however large the job's upload

    media_type: ClassVar[str] = JSON.media_type

    def ask(self, finished: Subject, parameters: Mapping[str, object]) -> Answer:
        """Every answer comes from here, in the library and on a worker."""
        if self.needs and not self.needs.met_by(finished.traits):
            raise InputError(self.needs.refusal(finished.noun, self.name))
        return self.function(finished, self.parameters.parse(parameters))


@dataclass(frozen=True)
class Download:
    """A file that the library, the command line and the service can all write."""

    name: str  # the file's name, which is also the last step of its path and its name in `links`
    title: str  # the web page shows the downloads that share a title in one row
    file_type: FileType
    function: Callable[..., Any]  # each table of downloads says what it is given
    _: KW_ONLY
    parameters: type[Options] = Options
    description: str = ""
    needs: Requirement | None = None
    light: bool = False  # as for a query
    with_input_rows: bool = False  # whether it shows the input's own columns, so the upload is read again

    @property
    def summary(self) -> str:
        return f"Download: {self.title} ({self.file_type.label})"

    @property
    def media_type(self) -> str:
        return self.file_type.media_type


Askable = Query[Any, Any, Any] | Download
Row = TypeVar("Row", bound=Askable)


def named(name: str, table: Iterable[Row]) -> Row:
    rows = {row.name: row for row in table}
    if not isinstance(name, str) or name not in rows:
        raise InputError(f"there is no query {quoted(name)}; choose from {', '.join(rows)}")
    return rows[name]


@contextmanager
def writing(path: str | PathLike[str]) -> Iterator[None]:
    """Makes a failure to write a download to `path` an `InputError`."""
    try:
        yield
    except OSError as failure:
        raise InputError(f"cannot write {quoted(path)}: {failure.strerror}") from None


def deferred(name: str) -> Callable[..., Any]:
    """The function `package.module:function`, which is imported only when it is called."""
    return lambda *arguments, **keywords: resolve_name(name)(*arguments, **keywords)
