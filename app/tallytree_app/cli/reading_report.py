"""Prints a result with the account of how its file was read."""

import sys
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer
from rich.cells import cell_len, set_cell_size
from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from tallytree.errors import listed, quoted
from tallytree.io.reading import Reading
from tallytree.words import plain
from tallytree_app.cli.shell import as_flags

if TYPE_CHECKING:
    from tallytree.elections.meetings.report import MeetingReport
    from tallytree.elections.report import ElectionReport
    from tallytree.graphs.report import TreeReport

Fact = tuple[str, str]  # a label and its text

# A pipe has no width, and whoever reads from it wants each row on one line.
_PIPE_WIDTH = 10_000
_LABEL_WIDTH = 11
_NARROWEST_TEXT = 20
_OTHERS_SHOWN = 3


def print_report(
    report: "ElectionReport | MeetingReport | TreeReport",
    headline: str,
    table: Table,
    facts: list[Fact],
    *steps: RenderableType,
) -> None:
    """The answer, its table, and then how it came about.

    A terminal shows the assumptions and the examples first. A pipe starts with the answer, for the
    program that reads it, and has them among the facts.
    """
    console, reading = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH), report.reading
    print_assumptions(reading)
    facts = [*facts, *(_how_read(reading) if reading else [])]
    if reading and sys.stdout.isatty():
        _print_above(list(_examples(reading, console.width - _LABEL_WIDTH)))
    elif reading:
        facts += [*_assumptions(reading), *_examples(reading, _PIPE_WIDTH)]
    took = ", ".join(f"{stage} {seconds:.3f} s" for stage, seconds in report.timings.items())
    facts += [("Ran on", f"{report.backend} ({report.backend_reason})"), ("Took", took)]
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for label, fact in facts:
        grid.add_row(label, Text(plain(fact)))
    for warning in report.warnings:
        grid.add_row("Warning", Text(plain(warning)), style="yellow")
    with console.capture() as captured:
        console.print(Text(plain(headline), style="bold"))
        console.print(table if table.row_count else "")
        console.print(Group(*steps, grid))
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


def print_assumptions(reading: Reading | None) -> None:
    """Where the result goes to a pipe or a file, they go to standard error, so that they are still seen."""
    facts = list(_assumptions(reading)) if reading else []
    if sys.stdout.isatty():
        _print_above(facts)
    else:
        for label, text in facts:
            typer.echo(f"{label.lower()}: {plain(text)}", err=True)


def _print_above(facts: list[Fact]) -> None:
    """Only sentences are wrapped: a line end among flags would spoil them for pasting."""
    console = Console(soft_wrap=True)
    width = max(console.width - _LABEL_WIDTH, _NARROWEST_TEXT)
    for label, fact in facts:
        lines = textwrap.wrap(plain(fact), width) if label == "Assumed" else [plain(fact)]
        text = ("\n" + " " * _LABEL_WIDTH).join(lines)
        console.print(Text.assemble((label.ljust(_LABEL_WIDTH), "dim"), text))
    if facts:
        console.print()


def _assumptions(reading: Reading) -> Iterator[Fact]:
    for assumed in reading.assumptions:
        yield "Assumed", assumed.text
        others = [choice for choice in assumed.choices if choice != str(assumed.value)][:_OTHERS_SHOWN]
        if others and isinstance(assumed.value, str):
            yield "Otherwise", "  or  ".join(as_flags({assumed.option: other}) for other in others)


def _examples(reading: Reading, width: int) -> Iterator[Fact]:
    """The cells stand under their columns' names where that fits the width."""
    if not reading.examples:
        return
    rows = [reading.example_columns, *(example.cells for example in reading.examples)]
    cells = [[plain(cell) for cell in row] for row in rows]
    sizes = [max(map(cell_len, column)) for column in zip(*cells, strict=False)]
    lines = ["  ".join(map(set_cell_size, row, sizes)) for row in cells]
    meanings = ["", *(f"  means  {example.meaning}" for example in reading.examples)]
    if cell_len(lines[0]) + max(map(cell_len, meanings)) > width:
        lines = [" | ".join(row) for row in cells]
    yield "Cells of", lines[0].rstrip()
    for line, meaning in zip(lines[1:], meanings[1:], strict=True):
        yield "Example", line + meaning


def _how_read(reading: Reading) -> Iterator[Fact]:
    delimiter = reading.delimiter and f"split at {quoted(reading.delimiter)}"
    ways = dict.fromkeys([reading.format, reading.layout, reading.encoding, delimiter])
    yield "Read as", ", ".join(filter(None, ways))
    for label, titles in zip(("Columns", "Left out"), reading.used_and_left_out(), strict=True):
        if titles:
            yield label, listed(titles)
    for repair in reading.repairs:
        yield "Repaired", f"{repair.what} ({repair.count:,})"
    for note in reading.notes:
        yield "Note", note
