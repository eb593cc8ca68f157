"""The rounds of a count in a terminal: a chart, what happened in each round, and the table."""

import shutil
from collections.abc import Iterator
from itertools import accumulate, cycle

from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from tallytree.elections.report import ElectionReport
from tallytree.elections.wording import Explanation, Flagged
from tallytree.words import plain
from tallytree_app.cli.terminal import table_of

_BAR_WIDTH = 40
_WIDEST_NAME = 26


def rounds_of(report: ElectionReport, explanation: Explanation) -> Iterator[RenderableType]:
    from tallytree.elections.count.rounds import parts_of

    width = shutil.get_terminal_size((120, 0)).columns
    yield from _chart(report, explanation, min(_BAR_WIDTH, width // 4))
    if explanation.story:
        story = Table.grid(Column(justify="right", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
        for number, text in enumerate(explanation.story, 1):
            story.add_row(f"Round {number}", Text(plain(text)))
        yield from ("", story)
    names = min(max(len(str(row[0])) for row in explanation.rows), _WIDEST_NAME)
    for part in parts_of(explanation, width - names - 4, flags_beside=True):
        rows = []
        for row in part.rows:
            gains = [cell.change if isinstance(cell, Flagged) else "" for cell in row]
            rows += [row, *[gains] * any(gains)]
        yield table_of(part.headings, rows, part.numbers)


def _chart(report: ElectionReport, explanation: Explanation, width: int) -> Iterator[RenderableType]:
    from tallytree.elections.exports.round_bars import round_bars

    chart = round_bars(report, explanation)
    first, later = ("█", "▒░") if Console().encoding.startswith("utf") else ("#", "=-")
    grid = Table.grid(Column(overflow="fold"), Column(no_wrap=True), Column(), padding=(0, 2))
    for bar in chart.bars:
        line, shades = "", cycle(later)
        for piece, end in zip(bar.pieces, accumulate(piece.width for piece in bar.pieces), strict=True):
            if (length := round(end * width / 100)) > len(line):
                line = line.ljust(length, first if piece is bar.pieces[0] else next(shades))
        if chart.quota_at is not None:
            at = round(chart.quota_at * width / 100)
            line = f"{line[:at]:<{at}}|{line[at:]}"
        grid.add_row(Text(plain(bar.name)), line, Text(f"{bar.votes}{', ' * bool(bar.fate)}{bar.fate}"))
    yield from ("", grid, Text(chart.caption, style="dim"))
