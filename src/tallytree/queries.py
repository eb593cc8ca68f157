"""How a question about a finished job, or a download of it, is declared.

The routes, `links`, the OpenAPI document, the web page, the client and the workers all follow from these
declarations. The API and the client read them, so a module that holds one must load no kernel.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pkgutil import resolve_name
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from pydantic import BaseModel

from tallytree.options import Options

Parameters = TypeVar("Parameters", bound=Options)
Answer = TypeVar("Answer", bound=BaseModel)


class Requirement(NamedTuple):
    """Something that not every job has. A job without it has no link to whatever needs it."""

    name: str  # as the job's record stores it, among its kept parts or its traits
    lacking: str  # why a job may be without it


class FileType(NamedTuple):
    label: str
    media_type: str


CSV = FileType("CSV", "text/csv")
JSON = FileType("JSON", "application/json")


@dataclass(frozen=True)
class Question(Generic[Parameters, Answer]):
    """A question that a worker answers with JSON."""

    name: str  # the last step of its path, and its name in `links`
    summary: str
    parameters: type[Parameters]
    answer: type[Answer]
    _: KW_ONLY
    description: str = ""
    needs: Requirement | None = None
    light: bool = False  # whether it goes to the quick worker, however large the job's upload

    media_type: ClassVar[str] = JSON.media_type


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
    light: bool = False  # as for a question
    with_input_rows: bool = False  # whether it shows the input's own columns, so the upload is read again

    @property
    def summary(self) -> str:
        return f"Download: {self.title} ({self.file_type.label})"

    @property
    def media_type(self) -> str:
        return self.file_type.media_type


Askable = Question[Any, Any] | Download


def deferred(name: str) -> Callable[..., Any]:
    """The function `package.module:function`, which is imported only when it is called."""
    return lambda *arguments, **keywords: resolve_name(name)(*arguments, **keywords)
