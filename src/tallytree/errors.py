"""The errors that tallytree raises on purpose."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tallytree.io.reading import Reading

# Enough to recognise a value by, and short enough that a stray megabyte stays out of a message.
_LONGEST_QUOTE = 80
_LONGEST_LIST = 20


class InputError(ValueError):
    """Input that cannot be used: what is wrong, where, and what to do.

    Where an option would settle an ambiguity, `option` names it and `choices` lists its values.
    `reading` is what had been made of a file by the time that it was refused.
    """

    reading: "Reading | None" = None

    def __init__(
        self, cause: str, line: int | None = None, option: str | None = None, choices: Sequence[str] = ()
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
        self.option = option
        self.choices = tuple(choices)

    def __str__(self) -> str:
        return self.cause if self.line is None else f"line {self.line}: {self.cause}"


class LimitError(InputError):
    """Input that is past a limit, or that the machine has no room for."""


class BackendError(RuntimeError):
    """CUDA was needed, and is missing, too small or failing."""


def quoted(text: object) -> str:
    """A user's text as a message shows it: in quotes, on one line, and cut if it is long."""
    whole = str(text)
    shown = whole if len(whole) <= _LONGEST_QUOTE else whole[:_LONGEST_QUOTE] + "…"
    return json.dumps(shown.encode(errors="replace").decode(), ensure_ascii=False)


def listed(texts: Iterable[object]) -> str:
    """Several texts as a message shows them."""
    shown = [quoted(text) for text in islice(texts, _LONGEST_LIST + 1)]
    return ", ".join(shown if len(shown) <= _LONGEST_LIST else [*shown[:_LONGEST_LIST], "…"])
