"""The part of a table that holds the data: the rows below its title and its header."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from tallytree.errors import InputError, listed, quoted
from tallytree.io.reading import Findings
from tallytree.io.table import Batch, Result, Row, Shortcut, Table, unread_column


@dataclass(frozen=True)
class Body:
    """Its rows count from 0, as the edges or ballots that are read from them do."""

    table: Table
    header: Row | None
    start: int  # the first row of `table.top` that belongs to the body
    header_rows: int = 1  # how many of the rows above that are no titles

    @cached_property
    def top(self) -> list[Row]:
        return self.table.top[self.start :]

    @cached_property
    def width(self) -> int:
        """The header's width or, without one, that of the longest row at the top."""
        return len(self.header.cells) if self.header else max((len(row.cells) for row in self.top), default=0)

    def name(self, column: int) -> str:
        """A column's header or, without one, its position from 1."""
        return (self.header.cell(column) if self.header else "") or str(column + 1)

    @property
    def names(self) -> list[str]:
        return [self.name(column) for column in range(self.width)]

    def sample(self, column: int) -> list[str]:
        """The filled cells at the top of a column."""
        return [cell for row in self.top if (cell := row.cell(column))]

    def find(self, name: str, option: str) -> int:
        """The column that an option names, by its header or by its position from 1."""
        found = self._columns.get(name) or self._columns.get(f"\0{folded(name)}") or []
        if not found and name.isdecimal() and len(name) < 10 and 0 < int(name) <= self.width:
            found = [int(name) - 1]
        if len(found) > 1:
            cause = f"several columns are named {quoted(name)}; set {option} to a position, counting from 1"
            raise InputError(cause, option=option)
        if not found:
            cause = f"there is no column {quoted(name)}; set {option} to one of: {listed(self.names)}"
            raise InputError(cause, option=option, choices=self.names)
        self.refuse_unread(found)
        return found[0]

    def refuse_unread(self, used: Iterable[int | None]) -> None:
        for column in used:
            if column is not None and column in self.table.unread:
                raise unread_column(self.name(column))

    @cached_property
    def _columns(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, name in enumerate(self.header.cells if self.header else []):
            for key in (name, f"\0{folded(name)}"):
                columns.setdefault(key, []).append(column)
        return columns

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
            return [work(batch)] if len(batch) else [], batch.commented_rows

        def quick(piece: bytes, num_lines: int) -> tuple[list[Result], int] | None:
            result = shortcut(piece, num_lines) if shortcut else None
            return None if result is None else ([result], 0)

        commented = -bool(self.header and not self.start and self.table.comments[-1][1:2].isalnum())
        for results, count in self.table.map(checked, quick):
            commented += count
            yield from results
        if findings:
            titles = self.table.top[: max(self.start - self.header_rows, 0)]
            findings.repairs["rows above the table left out"] = len(titles)
            if any(len(row.filled) >= self.width for row in titles):
                findings.warnings.append(
                    f"the table was read from line {above + 1}; full rows above were left out"
                )
            if commented > 0:
                findings.warnings.append(
                    f"{commented:,} of the comment lines look like rows; "
                    "if they are, put quotes around their first cells"
                )

    def line(self, row: int) -> int:
        """The line of the file on which a row starts."""
        for lines in self.map(lambda batch: batch.lines, ragged=True):
            if row < len(lines):
                return int(lines[row])
            row -= len(lines)
        raise IndexError(row)

    def rows(self, positions: ArrayLike) -> pa.Table:
        """The rows at these ascending positions, with all their columns, read from the file again."""
        wanted, first = np.asarray(positions, np.int64), 0
        columns: list[list[pa.Array]] = [[] for _ in range(self.width)]
        for batch in self.map(lambda batch: batch, ragged=True):
            low, high = np.searchsorted(wanted, [first, first + len(batch)])
            for column, chunks in enumerate(columns):
                chunks.append(batch.column(column).take(wanted[low:high] - first))
            first += len(batch)
        names = self.header.cells if self.header else self.names
        return pa.table([pa.chunked_array(chunks, pa.string()) for chunks in columns], names=names)


def folded(text: str) -> str:
    """Text as it is compared: in one case and one Unicode form, with single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def words_of(header: str) -> str:
    """A header's words in lower case: "FromNodeId" and "from_node_id" both give "from node id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", header)
    return " ".join(re.findall(r"[^\W_]+|#", folded(spaced)))
