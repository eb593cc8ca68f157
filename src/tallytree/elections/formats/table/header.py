"""Where a ballot table starts: below a title, a header, or neither."""

from collections import Counter

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.table import vocabulary
from tallytree.elections.formats.table.surveys import survey_header
from tallytree.errors import InputError
from tallytree.io.body import Body, folded
from tallytree.io.numbers import is_number
from tallytree.io.table import Row, Table

_MOST_TITLE_ROWS = 12
_SAMPLE_ROWS = 50


def body_of(table: Table, options: BallotOptions) -> Body:
    rows = table.top
    if not rows:
        raise InputError("there are no ballots")
    if table.headed:
        return Body(table, rows[0], 1)
    if options.header is False:
        return Body(table, None, 0)
    if survey := survey_header(rows):
        return Body(table, survey[0], survey[1], header_rows=min(survey[1], 3))
    top = _Top(rows)
    headers = []
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if top.is_header(at, options):
            headers.append(at)
        elif top.recurs(at) or (2 * sum(map(vocabulary.is_rank, row.filled)) > len(row.filled) > 1):
            break
    if table.delimiter == ";" and top.heads_one_column(options):
        return Body(table, None, 1)
    if headers:
        at = max(headers, key=lambda at: len(rows[at].filled))
        return Body(table, rows[at], at + 1)
    at = next((at for at, row in enumerate(rows) if len(row.cells) > 1 or top.recurs(at)), 0)
    if all(len(row.cells) == 1 for row in rows):
        at = 0
    first = rows[at]
    if options.header:
        return Body(table, first, at + 1)
    data = any(is_number(cell) or vocabulary.is_time_or_address(cell) for cell in first.cells)
    if not (data or top.recurs(at)) and any(map(vocabulary.is_mark, first.cells)):
        if len(rows) == at + 1:
            raise _doubt("there are no ballots, unless this row is one and not a header", first)
        if len(first.cells) == 1 and not vocabulary.speaks_of_voting(first.cells[0]):
            raise _doubt("this row may be a header or a ballot, as its name is on no other", first)
        return Body(table, first, at + 1)
    if at:
        raise _doubt("this row may be a ballot or a title, which should start with #", rows[0])
    comment = table.commented_header
    if comment and len(comment.cells) == len(first.cells) and table.delimiter != " ":
        above = _Top([comment, *rows])
        if len(comment.cells) > 1 and above.is_header(0, options) and not above.recurs(0):
            return Body(table, comment, 0)
    return Body(table, None, 0)


class _Top:
    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows
        texts = {cell for row in rows for cell in row.cells}
        self._ranks = set(filter(vocabulary.is_rank, texts))
        self._marks = set(filter(vocabulary.is_mark, texts))
        names = {text: folded(text) for text in self._marks if not is_number(text)}
        self._names = [[names[cell] for cell in row.cells if cell in names] for row in rows]
        self._uses = Counter(name for names in self._names for name in set(names))

    def recurs(self, at: int) -> bool:
        """Whether a name in the row is also in another."""
        return any(self._uses[name] > 1 for name in self._names[at])

    def heads_one_column(self, options: BallotOptions) -> bool:
        """Whether the table is a header above cells such as `A;B;C;`, split at their semicolons."""
        first, *below = self._rows
        split = len(first.cells) == 1 and below and self.recurs(1) and not self.recurs(0)
        lists = split and len(below[0].cells) > 1 and not self.is_header(1, options)
        return bool(lists and (options.header or vocabulary.speaks_of_voting(first.cells[0])))

    def is_header(self, at: int, options: BallotOptions) -> bool:
        """Whether the row evidently names the columns below it."""
        row, below = self._rows[at], self._rows[at + 1 : at + 1 + _SAMPLE_ROWS]
        words = [cell for cell in row.filled if not vocabulary.is_rank(cell) and vocabulary.is_mark(cell)]
        shares = [self._share_of_ranks(below, column) for column in range(len(row.cells))]
        ranks, worded = [share >= 0.5 for share in shares], set(words)
        others = {folded(cell) for other in below if other.cells != row.cells for cell in other.cells}
        fresh = {word for word in words if folded(word) not in others}
        above_ranks = sum(
            cell in worded and share >= (0.5 if cell in fresh else 0.9)
            for cell, share in zip(row.cells, shares, strict=True)
        )
        if above_ranks and 2 * above_ranks >= sum(ranks) and (above_ranks > 1 or not self.recurs(at)):
            return True
        if all(map(vocabulary.is_rank, row.filled)):  # "1, 2, 3" or "1st, 2nd, 3rd" above names
            numbered = any(cell and holds for cell, holds in zip(row.cells, ranks, strict=True))
            return len(row.filled) > 1 and bool(below) and not numbered and all(self._names[at + 1 : at + 2])
        if 2 * sum(word not in fresh for word in words) >= len(words) > 0:
            return False
        given = {folded(name) for name in (*options.columns, options.count) if name}
        telling = [
            cell
            for cell in row.filled
            if folded(cell) not in others
            and not is_number(cell)
            and (
                folded(cell) in given
                or vocabulary.place_of(cell)
                or vocabulary.names_an_identifier(cell)
                or vocabulary.is_personal(cell)
            )
        ]
        return bool(telling) and (len(row.cells) > 1 or all(len(other.cells) == 1 for other in below))

    def _share_of_ranks(self, rows: list[Row], column: int) -> float:
        cells = [cell for row in rows if (cell := row.cell(column)) in self._marks]
        return sum(cell in self._ranks for cell in cells) / max(len(cells), 1)


def _doubt(cause: str, row: Row) -> InputError:
    return InputError(f"{cause}; set header to true or false", row.line, "header", ["true", "false"])
