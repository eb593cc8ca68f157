"""A table of text cells, read a batch of rows at a time.

A kind of file only has to yield its rows as batches. Nothing is kept between passes, so a table can be
read again later to give a user's own rows back.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.io.pieces import Piece
from tallytree.limits import check_memory

Result = TypeVar("Result")
# Rows as their file holds them: whole lines of text, or columns that have types.
Unparsed: TypeAlias = Piece | pa.RecordBatch
# From such rows to a result, or to None where they must become a batch of text cells first.
Shortcut = Callable[[Unparsed], Result | None]

CELLS_PER_BATCH = 1 << 18
MOST_COLUMNS_JUDGED = 256  # enough to tell a header or a row of units from data
# The top of a table has at least the fewest rows, however wide they are, and at most the most.
_FEWEST_TOP_ROWS = 12
_MOST_TOP_ROWS = 1000
_MOST_TOP_CELLS = 20_000
BYTES_PER_PARSED_CELL = 64
_MOST_PADDING = 8
_PADDING = "".join(map(chr, [0, *range(9, 14), 32, 0xA0, *range(0x2000, 0x200C), 0x202F, 0x3000, 0xFEFF]))


class Row(NamedTuple):
    """A row's cells, up to the last one that is filled."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def is_apart_from(self, above: "Row") -> bool:
        """Whether a line stands between the two rows."""
        return self.line > above.line + 1 + "".join(above.cells).count("\n")


@dataclass(frozen=True)
class Batch:
    """Consecutive rows. The cells are trimmed, never null, and lie column after column in one array."""

    cells: pa.StringArray
    lines: NDArray[np.int64]  # where each row starts in the file
    sizes: NDArray[Any]  # how many cells each row had before it was padded
    commented_row: int = 0  # the line of a comment, below the top, that has the shape of a row

    @classmethod
    def of_lists(cls, rows: pa.ListArray, lines: NDArray[np.int64]) -> "Batch":
        """Rows of any lengths, padded to the longest."""
        offsets = rows.offsets.to_numpy()
        sizes = np.diff(offsets)
        width = int(sizes.max(initial=0))
        check_memory(len(rows) * width * BYTES_PER_PARSED_CELL, "rows of such different lengths")
        columns = np.arange(width)[:, None]
        positions = np.where(columns < sizes, offsets[:-1] + columns, len(rows.values))
        return cls(pa.concat_arrays([rows.values, pa.array([""])]).take(positions.ravel()), lines, sizes)

    @classmethod
    def several_of_lists(cls, rows: pa.ListArray, lines: NDArray[np.int64]) -> list["Batch"]:
        """The same, in as many batches as keep one long row from padding very many short ones."""
        sizes = np.diff(rows.offsets.to_numpy())
        if len(rows) * int(sizes.max(initial=0)) <= _MOST_PADDING * int(sizes.sum()) + CELLS_PER_BATCH:
            return [cls.of_lists(rows, lines)]
        halves = slice(len(rows) // 2), slice(len(rows) // 2, None)
        return [
            b for half in halves for b in cls.several_of_lists(pa.concat_arrays([rows[half]]), lines[half])
        ]

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.cells) // max(len(self), 1)

    @cached_property
    def filled(self) -> NDArray[np.bool_]:
        """Columns × rows: whether the cell holds anything."""
        offsets = offsets_of(self.cells)
        return np.reshape(offsets[1:] != offsets[:-1], (self.width, len(self)))

    def column(self, column: int) -> pa.StringArray:
        if column >= self.width:
            return pa.repeat("", len(self))
        return self.cells.slice(column * len(self), len(self))

    def where(self, kept: NDArray[np.bool_]) -> "Batch":
        if kept.all():
            return self
        cells = self.cells.filter(np.tile(kept, self.width))
        return replace(self, cells=cells, lines=self.lines[kept], sizes=self.sizes[kept])

    def trimmed(self) -> "Batch":
        return replace(self, cells=trimmed(self.cells))

    def without_empty_rows(self) -> "Batch":
        return self.where(np.asarray(self.filled.any(axis=0)))

    def first_rows(self, count: int) -> list[Row]:
        count = min(count, len(self))
        cells = self.cells.take((np.arange(count)[:, None] + np.arange(self.width) * len(self)).ravel())
        rows = np.reshape(cells.to_numpy(zero_copy_only=False), (count, self.width)).tolist()
        widths = (self.filled[:, :count] * np.arange(1, self.width + 1)[:, None]).max(axis=0, initial=1)
        return [
            Row(int(line), row[:width]) for line, row, width in zip(self.lines, rows, widths, strict=False)
        ]

    def row(self, row: int) -> Row:
        width = self.width - int(self.filled[::-1, row].argmax())
        return Row(int(self.lines[row]), self.cells.take(np.arange(width) * len(self) + row).to_pylist())


class Table(ABC):
    delimiter: str | None = None
    headed = False  # whether the first row is known to name the columns
    skipped: frozenset[int] = frozenset()  # the lines on which the rows start that are passed over
    _wanted: frozenset[int | None] | None = None  # all columns

    @abstractmethod
    def _batches(self) -> Iterator[Batch]:
        """All rows in order, without comments and empty lines."""

    def batches(self) -> Iterator[Batch]:
        return map(self._kept, self._batches())

    def without(self, lines: Iterable[object]) -> Self:
        """The table with these lines passed over, and no others."""
        skipped = frozenset(line for line in lines if isinstance(line, int))
        if skipped == self.skipped:
            return self
        table = copy(self)
        table.skipped = skipped
        vars(table).pop("_top", None)
        return table

    def only(self, columns: Iterable[int | None]) -> Self:
        """The table, in which other columns may be empty where that saves work."""
        _ = self.top  # which keeps all its columns
        table = copy(self)
        table._wanted = frozenset(columns)
        return table

    def floats(self, column: int) -> NDArray[np.float64] | None:
        """A column that is stored as floats and has no gap, which then need not go through text."""
        return None

    def typed_rows(self, positions: NDArray[np.int64]) -> pa.Table | None:
        """The rows at these ascending positions below the header, where the columns have types."""
        return None

    def _kept(self, batch: Batch) -> Batch:
        return batch.where(~np.isin(batch.lines, list(self.skipped))) if self.skipped else batch

    def map(
        self, work: Callable[[Batch], Result], shortcut: Shortcut[Result] | None = None
    ) -> Iterable[Result]:
        """The result of `work` for each batch, in order. It may run on several threads.

        A large table first offers `shortcut` its rows below the top, unparsed.
        """
        return map(work, self.batches())

    @cached_property
    def unread(self) -> Sequence[int]:
        """The columns whose values are not text or numbers. Their cells are empty."""
        return []

    @cached_property
    def comments(self) -> Sequence[str]:
        """The comment lines above the first row."""
        return []

    @cached_property
    def commented_header(self) -> Row | None:
        """The last of those comments, split as a row is."""
        return None

    @property
    def top(self) -> list[Row]:
        """The first rows, to tell the table's layout by."""
        return self._top[0]

    @property
    def is_short(self) -> bool:
        """Whether the top is all of it."""
        return self._top[1]

    @cached_property
    def _top(self) -> tuple[list[Row], bool]:
        rows: list[Row] = []
        for batch in self.batches():
            wanted = max(min(_MOST_TOP_ROWS, _MOST_TOP_CELLS // max(batch.width, 1)), _FEWEST_TOP_ROWS)
            rows += batch.first_rows(wanted)
            if len(rows) >= wanted:
                return rows, False
        return rows, True


def unread_column(name: str) -> InputError:
    return InputError(
        f"the column {quoted(name)} holds lists, records or bytes; save its values as text or numbers, "
        "one to a cell"
    )


def trimmed(cells: pa.StringArray) -> pa.StringArray:
    return pc.utf8_trim(cells, _PADDING)


def strings_of(offsets: NDArray[Any], characters: NDArray[np.uint8]) -> pa.LargeStringArray:
    """The texts that lie end to end in `characters`, given 64-bit offsets."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(characters)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def offsets_of(cells: pa.StringArray) -> NDArray[np.int32]:
    """Where each cell starts in `characters_of(cells)`, and where the last one ends."""
    if len(cells) == 0:
        return np.zeros(1, np.int32)
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)


def characters_of(cells: pa.StringArray) -> NDArray[np.uint8]:
    """The buffer that holds the cells' bytes, and perhaps those of other cells."""
    return np.frombuffer(cells.buffers()[2] or b"", np.uint8)
