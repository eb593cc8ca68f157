"""The errors that tallytree raises on purpose."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from tallytree.io.reading import OfferedReading, Reading

# Enough to recognise a value by, and short enough that a stray megabyte stays out of a message.
_LONGEST_QUOTE = 80
_LONGEST_LIST = 20


@dataclass(frozen=True)
class Setting:
    """A value of an option, as a message names it."""

    option: str
    value: str

    def __str__(self) -> str:
        return f"{self.option}={self.value}"


class Message(str):
    """A text that names settings. It keeps its `parts`, so that a report can put them in its own words."""

    parts: list[str | Setting]

    def __new__(cls, *parts: str | Setting) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = list(parts)
        return message


class InputError(ValueError):
    """Input that cannot be used: what is wrong, where, and what to do.

    Args:
        cause: What is wrong, in words that need no option's name.
        line: The file's line that is at fault, from 1, if there is one.
        option: The option that would settle an ambiguity, if there is one.
        choices: That option's possible values.
        remedy: Which options to set, by their names. It is added to the cause.

    Each is also an attribute. `reading` says how much of a file was understood before it was refused.
    `readings` are up to six ways to read it, likeliest first. Each has a `text`, `examples`, and the
    `options` to add.

    >>> try:
    ...     tt.read_ballots("examples/annual_meeting.csv")
    ... except tt.InputError as error:
    ...     print(error.option, error.choices)
    question ('Chair', 'Board')
    """

    reading: "Reading | None" = None
    readings: "Sequence[OfferedReading]" = ()

    def __init__(
        self,
        cause: str,
        line: int | None = None,
        option: str | None = None,
        choices: Sequence[str] = (),
        remedy: str = "",
    ) -> None:
        self.cause = f"{cause}; {remedy}" if remedy else cause
        super().__init__(self.cause)
        self.remedy = remedy
        self.line = line
        self.option = option
        self.choices = tuple(choices)

    def __str__(self) -> str:
        return self.cause if self.line is None else f"line {self.line}: {self.cause}"


class LimitError(InputError):
    """Input that is past a limit, or that the machine has no room for."""


class BackendError(RuntimeError):
    """CUDA was required, and the GPU is missing, too small or failing.

    `backend="auto"` uses the CPU in those cases, and the result's `backend_reason` says why.

    >>> graph = tt.read_graph("examples/cables.csv")
    >>> try:
    ...     tree = tt.spanning_tree(graph, backend="cuda")
    ... except tt.BackendError:
    ...     tree = tt.spanning_tree(graph, backend="cpu")
    >>> tree.total_weight
    545
    """


def quoted(text: object) -> str:
    """A user's text as a message shows it: in quotes, on one line, and cut if it is long."""
    whole = str(text)
    shown = whole if len(whole) <= _LONGEST_QUOTE else whole[:_LONGEST_QUOTE] + "…"
    return json.dumps(shown.encode(errors="replace").decode(), ensure_ascii=False)


def listed(texts: Iterable[object]) -> str:
    """Several texts as a message shows them."""
    shown = [quoted(text) for text in islice(texts, _LONGEST_LIST + 1)]
    return ", ".join(shown if len(shown) <= _LONGEST_LIST else [*shown[:_LONGEST_LIST], "…"])


def unclear(cause: str, option: str, choices: Iterable[str], line: int | None = None) -> InputError:
    """The refusal of a file that leaves a doubt, which one option settles."""
    values = list(choices)
    return InputError(cause, line, option, values, f"set {option} to one of: {listed(values)}")
