"""Where a table starts: below a title, a header, or neither. Every kind of table is asked here."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile

from tallytree.io.sniff.decision import Proposal, evident, in_doubt
from tallytree.io.sniff.rows import lines_are
from tallytree.io.tables.delimited import SPACES
from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table import MOST_COLUMNS_JUDGED, Row, Table
from tallytree.io.tables.table_body import body_of, folded
from tallytree.options import FileOptions

MOST_TITLE_ROWS = 12
_SAMPLE_ROWS = 100
_MISSING = {"nan", "na", "n/a", "null", "none", "-"}

# Takes a row and the rows below it. True is a header, False is data, and None is no answer.
Judge = Callable[[Row, list[Row]], bool | None]


@dataclass(frozen=True)
class Signs:
    """What one kind of table adds to the signs that hold for all."""

    evident: Judge
    is_value: Callable[[str], bool] = is_number
    square: bool = False  # the header may be narrower than the rows, and their words need not recur
    is_title: Callable[[Row], bool] = lambda _: False  # of a lone cell above wider rows


def header_of(table: Table, plan: FileOptions, signs: Signs) -> list[Proposal]:
    """Proposes `header`, `header_line`, and the titles of a table that has no header."""
    rows = table.top
    if table.headed:
        return []
    if plan.header_line or plan.header is False:
        return evident(header=bool(plan.header_line))
    top = _Top(rows, signs)
    above_data = takewhile(lambda at: top.verdict(at) is not False, range(min(len(rows), MOST_TITLE_ROWS)))
    if headers := [at for at in above_data if top.verdict(at)]:
        # A title is narrower than the header, or stands above an empty line. Units stand right below it.
        at = max(
            headers, key=lambda at: (len(rows[at].filled), at > 0 and rows[at].is_apart_from(rows[at - 1]))
        )
        body = body_of(table, plan.model_copy(update=_headed_by(rows[at]).options))
        narrow = 2 * sum(len(row.cells) > body.width for row in body.top) > len(body.top)
        if narrow and not (signs.square or plan.header or signs.evident(rows[at], body.top)):
            doubt = "this row has fewer cells than those below, so it is a title or lacks a column's name"
            return in_doubt(
                doubt, _titles(rows[: headers[-1] + 1], plan), _headed_by(rows[at]), line=rows[at].line
            )
        rivals = [row for row in rows[:at] if len(row.filled) >= len(rows[at].filled) > 1]
        proposals = list(map(_headed_by, [rows[at], *rivals]))
        return in_doubt("several rows may be the header", *proposals) if rivals else proposals
    first = 0
    if any(len(row.cells) > 1 for row in rows):
        first = next(at for at, row in enumerate(rows) if len(row.cells) > 1 or top.verdict(at) is False)
    row, comment = rows[first], table.commented_header
    if plan.header:
        return [_headed_by(row)]
    if comment and len(comment.cells) >= len(row.cells) > 1 and _heads(comment, row, table, signs):
        return [_headed_by(comment)]
    is_data = top.verdict(first) is False or any(map(is_number, row.cells)) or signs.square
    headless = Proposal({"header": False}, "The first row is data.", private=True)
    if first and not all(map(signs.is_title, rows[:first])):
        return in_doubt(
            "this row may be a title or data", _titles(rows[:first], plan), headless, line=rows[0].line
        )
    if first:
        headless = replace(headless, options={**headless.options, **_titles(rows[:first], plan).options})
    if is_data and not top.may_head_its_own_words(first):
        return [headless]
    doubt = "this row may be a header or data, as its words are on no other"
    return in_doubt(doubt, _headed_by(row), headless, line=row.line)


def _headed_by(row: Row) -> Proposal:
    return Proposal({"header": True, "header_line": row.line}, f"Line {row.line} names the columns.")


def _titles(rows: list[Row], plan: FileOptions) -> Proposal:
    lines = [row.line for row in rows]
    return Proposal({"skip_lines": [*plan.skip_lines, *lines]}, f"{lines_are(lines)} left out, as a title.")


def _heads(comment: Row, first: Row, table: Table, signs: Signs) -> bool:
    """Between spaces any comment splits into cells, so only known words make it a header.

    Elsewhere it may be wider than the first row, whose last cells may be empty.
    """
    is_as_wide = len(comment.cells) == len(first.cells)
    if table.delimiter == SPACES:
        return is_as_wide and bool(signs.evident(comment, table.top))
    if not _Top([comment, *table.top], signs).verdict(0):
        return False
    return (
        is_as_wide or signs.evident(comment, table.top) or len(comment.cells) <= next(table.batches()).width
    )


class _Top:
    def __init__(self, rows: list[Row], signs: Signs) -> None:
        self._rows, self._signs = rows, signs
        rows = self._starts = [Row(row.line, row.cells[:MOST_COLUMNS_JUDGED]) for row in rows]
        texts = {cell for row in rows for cell in row.filled}
        self._values = set(filter(signs.is_value, texts))
        names = {text: folded(text) for text in texts if not is_number(text)}
        self._names = {text: name for text, name in names.items() if name not in _MISSING}
        self._uses = Counter(name for row in rows for name in set(map(self._names.get, row.cells)))
        self._verdicts: dict[int, bool | None] = {}

    def verdict(self, at: int) -> bool | None:
        if at not in self._verdicts:
            verdict = self._signs.evident(self._rows[at], self._rows[at + 1 :])
            self._verdicts[at] = self._by_structure(at) if verdict is None else verdict
        return self._verdicts[at]

    def may_head_its_own_words(self, at: int) -> bool:
        """Whether a row of words has one that no other has, in a long table in which all others recur."""
        cells, lone = self._starts[at].cells, [name for name, uses in self._uses.items() if uses == 1]
        own = set(map(self._names.get, cells))
        return (
            len(self._rows) > MOST_TITLE_ROWS
            and bool(lone)
            and own >= set(lone)
            and not any(map(is_number, cells))
        )

    def _by_structure(self, at: int) -> bool | None:
        """A header has words where the rows below have numbers, and data shares its words with other rows."""
        row, below = self._starts[at], self._starts[at + 1 : at + 1 + _SAMPLE_ROWS]
        copies = sum(other.cells == self._rows[at].cells for other in self._rows)
        uses = {c: self._uses[self._names[cell]] for c, cell in enumerate(row.cells) if cell in self._names}
        words = [column for column in uses if row.cells[column] not in self._values]
        width = max((len(other.cells) for other in below), default=0)
        shares = [self._share_of_values(below, column) for column in range(max(width, len(row.cells)))]
        above_values = sum(shares[column] >= (0.9 if uses[column] > copies else 0.5) for column in words)
        recurs = any(count > copies for count in uses.values())
        values = sum(cell in self._values for cell in row.cells)
        enough = above_values > values and 2 * above_values >= sum(s >= 0.5 for s in shares[: len(row.cells)])
        if enough and (above_values > 1 or not recurs) and (len(row.cells) > 1 or width == 1):
            return True
        return False if recurs or (uses and copies > 1) or 2 * values > len(row.filled) > 1 else None

    def _share_of_values(self, rows: list[Row], column: int) -> float:
        cells = [cell for row in rows if (cell := row.cell(column)) in self._names or cell in self._values]
        return sum(cell in self._values for cell in cells) / max(len(cells), 1)
