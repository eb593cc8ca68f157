"""The readings that a refusal offers: a numbered question on a terminal, and flags elsewhere."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

import typer

from tallytree.errors import InputError
from tallytree.io.reading import MOST_READINGS, Example, OfferedReading, Reading
from tallytree.options import Options
from tallytree.words import plain
from tallytree_app.cli.flags import flag_of
from tallytree_app.cli.shell import as_flags
from tallytree_app.cli.terminal import ProgressBar

Given = TypeVar("Given", bound=Options)
Result = TypeVar("Result")
Fits = Callable[[OfferedReading, InputError], bool]  # whether a reading agrees with the other flags

_EXAMPLES_SHOWN = 2
_LONGEST_ROW = 100
# These may have more values than there are readings, so the message's own list stays.
_LISTED_IN_FULL = ("question", "sheet")


def answering(
    attempt: Callable[[dict[str, Any]], Result], file: str, bar: ProgressBar | None, fits: Fits | None = None
) -> Result:
    """What `attempt` gives, once it is passed the options of the readings that the user has chosen.

    Only a file that can be read twice is asked about. Where one reading alone `fits`, it is taken unasked.
    """
    chosen: dict[str, Any] = {}
    implied: dict[str, Any] = {}
    hidden = bar.hidden if bar else nullcontext
    try:
        while True:
            try:
                return attempt(implied | chosen)
            except InputError as refusal:
                if not (refusal.readings and file != "-" and Path(file).is_file()):
                    raise
                are_all_listed = len(refusal.readings) < MOST_READINGS
                fitting = [each for each in refusal.readings if not fits or fits(each, refusal)]
                is_implied = are_all_listed and len(fitting) == 1 < len(refusal.readings)
                if is_implied and implied | fitting[0].options != implied:  # or it was tried in vain
                    implied |= fitting[0].options
                    continue
                refusal.readings = fitting or refusal.readings
                if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
                    raise
                with hidden():
                    offered = _ask(refusal)
                if offered is None:
                    refusal.readings = []
                    raise
                chosen |= offered.options
    finally:
        if chosen:
            with hidden():
                _say(f"To read it this way without being asked, use: {as_flags(chosen)}", "")


def with_chosen(options: Given, chosen: dict[str, Any]) -> Given:
    return options.parse(options.model_dump(exclude_unset=True) | chosen)


def ways_on(refusal: InputError) -> Iterator[str]:
    """The lines below an error: its readings with their flags, or else the file as far as it was read."""
    if refusal.readings:
        yield "Run it again with the flags of one reading, in place of any of the same name:"
        yield from _numbered(refusal.readings, with_flags=True)
    elif refusal.reading and refusal.reading.columns and refusal.reading.examples:
        yield from _first_rows(refusal.reading)


def _ask(refusal: InputError) -> OfferedReading | None:
    cause = str(refusal)
    if refusal.option not in _LISTED_IN_FULL:
        cause = cause.removesuffix(f"; {refusal.remedy}")
    _say(f"How should the file be read? {cause[:1].upper()}{cause[1:].removesuffix('.')}.")
    _say(*_numbered(refusal.readings, with_flags=False), "  0. None of these")
    by_number = {str(number): each for number, each in enumerate([None, *refusal.readings])}
    while True:
        typer.echo(f"Choose a number, 0 to {len(refusal.readings)}: ", nl=False, err=True)
        typed = sys.stdin.buffer.readline().decode(errors="replace")
        if not typed or typed.strip() in by_number:  # Ctrl-D gives nothing
            _say("")
            return by_number.get(typed.strip())


def _numbered(readings: Sequence[OfferedReading], with_flags: bool) -> Iterator[str]:
    for number, offered in enumerate(readings, 1):
        yield f"  {number}. {offered.text}"
        for example in offered.examples[:_EXAMPLES_SHOWN]:
            yield f"       {_row(example)}" + f"  means  {example.meaning}" * bool(example.meaning)
        if with_flags:
            yield f"     {as_flags(offered.options)}"


def _first_rows(reading: Reading) -> Iterator[str]:
    yield "Some of the file's rows:"
    for example in (Example(cells=reading.example_columns, meaning=""), *reading.examples):
        yield f"  {_row(example)}"
    flags = dict.fromkeys(map(flag_of, ("layout", *reading.roles.values())))
    yield f"Say what the columns are with {', '.join(flags)}, and what to pass over with --skip-lines."


def _row(example: Example) -> str:
    row = " | ".join(example.cells)
    return row if len(row) <= _LONGEST_ROW else row[:_LONGEST_ROW] + "…"


def _say(*lines: str) -> None:
    typer.echo("\n".join(map(plain, lines)), err=True)
