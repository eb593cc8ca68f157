"""Options as keywords that editors and `help()` can see.

The option models do the checking. `tests/test_public_names.py` holds each `TypedDict` equal to its model.
"""

from collections.abc import Callable, Sequence
from inspect import cleandoc
from textwrap import fill
from typing import Any, Literal, TypedDict, TypeVar, get_args, get_origin

from tallytree.options import DecimalMark, Options

Function = TypeVar("Function", bound=Callable[..., Any])
Column = str | int  # its header, or its position from 1

_HELP_WIDTH = 100


class FileKeywords(TypedDict, total=False):
    format: str | None
    filename: str | None
    encoding: str | None
    strict: bool
    header: bool | None
    header_line: int | None
    skip_lines: Sequence[int | str] | int | str
    comment: Literal["#", "%", "#%", "none"] | None
    delimiter: Literal["comma", "semicolon", "tab", "pipe", "space"] | None
    sheet: str | None
    decimal: DecimalMark | None


def lists_options(model: type[Options]) -> Callable[[Function], Function]:
    """End a function's docstring with the model's options, in the words that `--help` and the API use."""

    def extend(function: Function) -> Function:
        lines = [cleandoc(function.__doc__ or ""), "", "Keyword Args:"]
        for name, field in model.model_fields.items():
            values = f" ({', '.join(map(repr, words))})" if (words := choices(field.annotation)) else ""
            entry = f"{name}{values}: {field.description}"
            lines.append(fill(entry, _HELP_WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8))
        function.__doc__ = "\n".join(lines)
        return function

    return extend


def choices(annotation: object) -> list[str]:
    """The values of an option that takes one of a few words."""
    parts = (annotation, *get_args(annotation))
    return [value for part in parts if get_origin(part) is Literal for value in get_args(part)]
