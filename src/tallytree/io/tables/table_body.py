"""The part of a table that holds the data: the rows below its title and its header."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from tallytree.errors import InputError, listed, quoted, unclear
from tallytree.io.reading import LEFT_OUT, Column, Findings
from tallytree.io.tables.delimited import SPACES
from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table import Batch, Result, Row, Shortcut, Table, Unparsed, unread_column
from tallytree.options import FileOptions

_LINES_OFFERED = 12
COMMENT_OR_ROW = "this line starts as a comment does, and has the shape of a row"


@dataclass(frozen=True)
class Body:
    """Its rows count from 0, as the edges or ballots that are read from them do."""

    table: Table
    header: Row | None
    start: int  # the first row of `table.top` that belongs to the body
    header_rows: int = 1  # how many of the rows above that are no titles
    hidden: frozenset[int] = frozenset()  # columns whose headers may name voters, and are never shown

    @cached_property
    def top(self) -> list[Row]:
        return self.table.top[self.start :]

    @cached_property
    def width(self) -> int:
        """The header's width or, without one, that of the longest row at the top."""
        return len(self.header.cells) if self.header else max((len(row.cells) for row in self.top), default=0)

    @property
    def headings(self) -> list[str]:
        return self.header.cells if self.header else []

    def heading(self, column: int) -> str:
        return self.header.cells[column] if self.header and column < self.width else ""

    def shown_heading(self, column: int) -> str:
        return "" if column in self.hidden else self.heading(column)

    def name(self, column: int) -> str:
        """A column's header or, without one, its position from 1."""
        return self.shown_heading(column) or str(column + 1)

    def key(self, column: int) -> str:
        """What an option calls a column: its header, unless that is blank, shared or the word none."""
        heading = self.shown_heading(column)
        if heading and len(self._columns[heading]) == 1 and not _is_none(heading):
            return heading
        return f"#{column + 1}" if str(column + 1) in self._folded_columns else str(column + 1)

    def keys(self, columns: Iterable[int] | None = None) -> list[str]:
        return list(map(self.key, range(self.width) if columns is None else columns))

    def columns(self, roles: Mapping[int, str]) -> list[Column]:
        """Every column with its role. Those that have none are left out."""
        return [
            Column(self.key(at), self.shown_heading(at), roles.get(at, LEFT_OUT)) for at in range(self.width)
        ]

    def only(self, columns: Iterable[int | None]) -> "Body":
        """The same rows, in which other columns may be empty."""
        return replace(self, table=self.table.only(columns))

    @property
    def names(self) -> list[str]:
        return [self.name(column) for column in range(self.width)]

    def sample(self, column: int) -> list[str]:
        """The filled cells at the top of a column."""
        return [cell for row in self.top if (cell := row.cell(column))]

    def find(self, name: str, option: str) -> int:
        """The column that an option names, by its header or by its position from 1."""
        found = self._columns.get(name) or self._folded_columns.get(folded(name), [])
        if (
            not found
            and (position := re.fullmatch("#?([0-9]{1,9})", name))
            and 0 < int(position[1]) <= self.width
        ):
            found = [int(position[1]) - 1]
        if len(found) > 1:
            remedy = f"set {option} to a position, counting from 1"
            raise InputError(
                f"several columns are named {quoted(name)}", None, option, self.keys(found), remedy
            )
        if not found:
            remedy = f"set {option} to one of: {listed(self.names)}"
            raise InputError(f"there is no column {quoted(name)}", None, option, self.keys(), remedy)
        self.refuse_unread(found)
        return found[0]

    def find_optional(self, name: str | None, option: str) -> int | None:
        """The same, where `none` means no column."""
        return None if not name or _is_none(name) else self.find(name, option)

    def refuse_unread(self, used: Iterable[int | None]) -> None:
        for column in used:
            if column is not None and column in self._unread:
                raise unread_column(self.name(column))

    @cached_property
    def _unread(self) -> set[int]:
        return set(self.table.unread)

    @cached_property
    def _columns(self) -> dict[str, list[int]]:
        return _by_name(self.headings)

    @cached_property
    def _folded_columns(self) -> dict[str, list[int]]:
        return _by_name(map(folded, self.headings))

    def map(
        self,
        work: Callable[[Batch], Result],
        findings: Findings | None = None,
        ragged: bool = False,
        shortcut: Shortcut[Result] | None = None,
    ) -> Iterator[Result]:
        """The result of `work` for each batch. Unless `ragged`, a cell past the last column is refused."""
        above = self.table.top[self.start - 1].line if self.start else 0

        def checked(batch: Batch) -> tuple[list[Result], int]:
            if len(batch) and batch.lines[0] <= above:
                batch = batch.where(batch.lines > above)
            if not ragged and (extra := batch.filled[self.width :].any(axis=0)).any():
                row = batch.row(int(extra.argmax()))
                raise InputError(
                    f"this row has {len(row.cells)} cells, and the table has {self.width} columns; "
                    "name every column, and put quotes around a cell that holds the separator",
                    row.line,
                )
            return [work(batch)] if len(batch) else [], batch.commented_row

        def quick(rows: Unparsed) -> tuple[list[Result], int] | None:
            result = shortcut(rows) if shortcut else None
            return None if result is None else ([result], 0)

        for results, commented in self.table.map(checked, quick):
            if commented and findings and "comment" not in findings.given:
                raise unclear(COMMENT_OR_ROW, "comment", ["none", str(findings.plan["comment"])], commented)
            yield from results
        if findings:
            findings.repairs["rows above the table left out"] = max(self.start - self.header_rows, 0)

    def line(self, row: int) -> int:
        """The line of the file on which a row starts."""
        return self.lines([row])[0]

    def lines(self, rows: Sequence[int]) -> list[int]:
        """The same for several rows, in ascending order."""
        found: list[int] = []
        first = 0
        for lines in self.only([]).map(lambda batch: batch.lines, ragged=True):
            found += [int(lines[row - first]) for row in rows[len(found) :] if row < first + len(lines)]
            if len(found) == len(rows):
                break
            first += len(lines)
        return found

    def rows(self, positions: ArrayLike) -> pa.Table:
        """The rows at these ascending positions, with all their columns, read from the file again."""
        wanted, first = np.asarray(positions, np.int64), 0
        if (typed := self.table.typed_rows(wanted)) is not None:
            return typed
        columns: list[list[pa.Array]] = [[] for _ in range(self.width)]
        for batch in self.only([]).map(lambda batch: batch, ragged=True):
            low, high = np.searchsorted(wanted, [first, first + len(batch)])
            for column, chunks in enumerate(columns):
                chunks.append(batch.column(column).take(wanted[low:high] - first))
            first += len(batch)
        names = self.header.cells if self.header else self.names
        return pa.table([pa.chunked_array(chunks, pa.string()) for chunks in columns], names=names)


def body_of(table: Table, plan: FileOptions) -> Body:
    """The rows that the plan takes for data, and the header that it names."""
    table = table.without(plan.skip_lines)
    if table.headed:
        return Body(table, table.top[0], 1)
    if not plan.header:
        return Body(table, None, 0)
    start = sum(row.line <= (plan.header_line or 0) for row in table.top)
    header = table.top[start - 1] if start else table.commented_header
    if not header or header.line != plan.header_line:
        lines = [str(row.line) for row in table.top[:_LINES_OFFERED]]
        cause = f"no row at the top of the table starts on line {plan.header_line}"
        raise InputError(
            cause, option="header_line", choices=lines, remedy="set header_line to one that does"
        )
    if table.delimiter in (SPACES, "\t") and _lacks_its_corner(header, table.top[start:]):
        header = Row(header.line, ["", *header.cells])
    return Body(table, header, start)


def _by_name(names: Iterable[str]) -> dict[str, list[int]]:
    columns: dict[str, list[int]] = {}
    for column, name in enumerate(names):
        columns.setdefault(name, []).append(column)
    return columns


def _lacks_its_corner(header: Row, below: list[Row]) -> bool:
    """R's write.table puts no header above the row names that it adds."""
    names = [row.cells[0] for row in below]
    if {len(row.cells) for row in below} != {len(header.cells) + 1} or not 1 < len(set(names)) == len(names):
        return False
    numbered = all(map(str.isdecimal, names)) and names == sorted(names, key=lambda name: (len(name), name))
    named = not any(map(is_number, names)) and all(is_number(row.cells[1]) for row in below)
    # Two names above three columns may only lack that of the last.
    return (numbered or named) and (len(header.cells) > 2 or any("." in row.cells[1] for row in below))


def folded(text: str) -> str:
    """Text as it is compared: in one case and one Unicode form, with single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _is_none(name: str) -> bool:
    """ASCII needs no folding, which would be slow over all the headers of a wide table."""
    return (name.strip().lower() if name.isascii() else folded(name)) == "none"


def words_of(header: str) -> str:
    """A header's words in lower case: "FromNodeId" and "from_node_id" both give "from node id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", header)
    return " ".join(re.findall(r"[^\W_]+|#", folded(spaced)))
