"""What the options of both jobs share. A field is a keyword, a query parameter and a flag."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from inspect import cleandoc
from textwrap import fill
from typing import Any, ClassVar, Literal, Self, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, field_validator

from tallytree.errors import InputError, quoted

BackendChoice = Literal["auto", "cuda", "cpu"]
DecimalMark = Literal["point", "comma"]
Function = TypeVar("Function", bound=Callable[..., Any])

_HELP_WIDTH = 100
_MUST_BE = {
    "int": "it must be a whole number",
    "float": "it must be a number",
    "bool": "it must be true or false",
}


def value_labels(**words: str) -> dict[str, Any]:
    """A field's `json_schema_extra`: the words for its values on the page and in the report."""
    return {"x-labels": words}


def layout_roles(roles: Mapping[str, Mapping[str, str]]) -> dict[str, Any]:
    """A field's `json_schema_extra`: each layout's roles, as pairs, since a schema's keys are sorted."""
    return {"x-roles": {layout: list(map(list, own.items())) for layout, own in roles.items()}}


def table_dependents(columns: Sequence[str], of_the_layout: str) -> dict[str, Sequence[str]]:
    """The `dependents` that every table has, given the options about its columns."""
    return {
        "layout": [*columns, "format", of_the_layout],
        "header": [*columns, "header_line"],
        "header_line": columns,
        "sheet": [*columns, "layout", "header", "header_line", "skip_lines"],
    }


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    # For an option, those that are chosen under its value. They go stale when it changes.
    dependents: ClassVar[Mapping[str, Sequence[str]]] = {}

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        """Check options that a user gave."""
        try:
            return cls.model_validate(values)
        except ValidationError as invalid:
            first = invalid.errors()[0]
        if isinstance(refusal := first.get("ctx", {}).get("error"), InputError):
            raise refusal
        name = str(first["loc"][0]) if first["loc"] else None
        message = first["msg"].removeprefix("Value error, ").replace("Input should be", "it must be")
        message = _MUST_BE.get(first["type"].partition("_")[0], message)
        if name is None:
            raise InputError(message)
        if first["type"] == "missing":
            raise InputError(f"option {name} is required", option=name)
        if first["type"] == "extra_forbidden":
            near = get_close_matches(name, cls.model_fields, n=1)
            hint = f"did you mean {near[0]}?" if near else f"the options are {', '.join(cls.model_fields)}"
            raise InputError(f"there is no option {quoted(name)}; {hint}")
        cause = f"{quoted(first['input'])} cannot be used: {message[0].lower()}{message[1:]}"
        raise InputError(cause, option=name, remedy=f"give {name} another value")

    @classmethod
    def part_of(cls, whole: "Options") -> Self:
        """The fields of `whole` that this model has."""
        return cls.model_validate(whole.model_dump(include=set(cls.model_fields), exclude_unset=True))


class FileOptions(Options):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # a column may be given by its position

    format: str | None = Field(
        None, title="File format", description="The file's format, where its content alone is ambiguous."
    )
    filename: str | None = Field(None, description="The file's name. Its suffix hints at the format.")
    encoding: str | None = Field(
        None, title="Text encoding", description="The text encoding, such as cp1252. Detected by default."
    )
    strict: bool = Field(
        False,
        title="Refuse the file rather than assume anything",
        description="Refuse a file that cannot be read without an assumption.",
    )
    header: bool | None = Field(
        None,
        title="The first row",
        description="Whether a table's first row names its columns.",
        json_schema_extra=value_labels(true="Names the columns", false="Holds data"),
    )
    header_line: int | None = Field(
        None,
        ge=1,
        title="Line of the header",
        description="The line, or a sheet's row, that names the columns. Those above are left out.",
    )
    skip_lines: list[PositiveInt | Literal["none"]] = Field(
        [],
        title="Lines to leave out",
        description="Lines, or a sheet's rows, to pass over, counting from 1. "
        "With none among them, all other rows are data.",
    )
    comment: Literal["#", "%", "#%", "none"] | None = Field(
        None,
        title="Comment lines start with",
        description="What starts a comment line in a table. Detected by default.",
        json_schema_extra=value_labels(none="Nothing: all are data", **{"#%": "# or %"}),
    )
    delimiter: Literal["comma", "semicolon", "tab", "pipe", "space"] | None = Field(
        None,
        title="Cells are split at",
        description="What separates a table's cells. Detected by default.",
        json_schema_extra=value_labels(pipe="Bar"),
    )
    sheet: str | None = Field(None, description="The sheet to read, where a workbook has several.")
    decimal: DecimalMark | None = Field(
        None,
        title="Decimal mark",
        description="The decimal mark of a table's numbers, where 1,234 could be read either way.",
        json_schema_extra=value_labels(point="Point, as in 1.5", comma="Comma, as in 1,5"),
    )

    def refuse_any(self, options: Sequence[str], reason: str) -> None:
        """Refuse the first of these options that is set, since the file has no use for it."""
        for option in options:
            if getattr(self, option):
                raise InputError(f"{reason}, so leave {option} unset", option=option)

    @field_validator(
        "skip_lines",
        "columns",
        "marks",
        "no_mark",
        "coordinates",
        "missing",
        "layer",
        "sites",
        "lower_is_better",
        mode="before",
        check_fields=False,
    )
    @classmethod
    def _one_item_is_a_list(cls, given: object) -> object:
        return [given] if isinstance(given, str | int) else given


class BackendOptions(Options):
    backend: BackendChoice = Field(
        "auto", description="Where to compute. Only auto falls back from the GPU to the CPU."
    )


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
    """The words that an option takes, where it takes only a few."""
    return [word for part in types_in(annotation) if get_origin(part) is Literal for word in get_args(part)]


def types_in(annotation: Any) -> Iterator[Any]:
    """A type, and all the types within it."""
    yield annotation
    if get_origin(annotation) is not Literal:
        for argument in get_args(annotation):
            yield from types_in(argument)
