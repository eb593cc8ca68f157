"""Parquet and Feather files as tables. The names of the columns are line 1, and the rows follow."""

import warnings
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate, chain, starmap
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.cores import in_order
from tallytree.errors import InputError
from tallytree.io.frames import without_views
from tallytree.io.tables.table import CELLS_PER_BATCH, Batch, Result, Shortcut, Table, unread_column
from tallytree.limits import MIB, check_limit, check_memory
from tallytree.progress import advance

if TYPE_CHECKING:
    from pyarrow.parquet import FileMetaData

PARQUET_MAGIC = b"PAR1\x15"
FEATHER_MAGIC = (b"ARROW1\0\0", b"FEA1")
_ROWS_OF_TOP = 1000  # the first batch is small, since a sniffer reads no more
_PACKED_MAGIC = (0xFD2FB528, 0x184D2204)  # Zstandard and LZ4
_MORE_THAN_ANY_MEMORY = 1 << 46
_MOST_DECODED_AHEAD = 64 * MIB  # of a row group


class Records(Table):
    """Columns that have names and types."""

    headed = True
    _kind: str
    _first_line = 2
    _names: list[str]
    _num_rows: int
    schema: pa.Schema
    _unread: tuple[int, ...] = ()

    @abstractmethod
    def _records(self, as_text: bool) -> Iterable[pa.RecordBatch]: ...

    @cached_property
    def unread(self) -> Sequence[int]:
        return list(self._unread) if self.top else []  # reading the top finds them

    def whole(self) -> pa.Table:
        with _damage_refused(self._kind):
            batches = list(self._records(as_text=False))
            table = pa.Table.from_batches(batches, None if batches else self.schema)
            table.validate(full=True)
        return table

    def measure(self, check: Callable[[int], None]) -> None:
        """Tell `check` how large `whole` would be so far, before each cell has its own copy of a value."""
        with _damage_refused(self._kind):
            for size in accumulate(
                sum(map(_text_bytes, each.columns)) for each in self._records(as_text=True)
            ):
                check(size)

    def typed_rows(self, positions: NDArray[np.int64]) -> pa.Table:
        skipped = (
            np.array(sorted(line for line in self.skipped if line >= self._first_line)) - self._first_line
        )
        wanted = positions + np.searchsorted(skipped - np.arange(len(skipped)), positions, "right")
        first, taken = 0, []
        for records in self._records(as_text=False):
            low, high = np.searchsorted(wanted, [first, first + len(records)])
            taken.append(records.take(wanted[low:high] - first))
            first += len(records)
        return pa.Table.from_batches(taken).replace_schema_metadata()  # pandas describes the whole file there

    def map(
        self, work: Callable[[Batch], Result], shortcut: Shortcut[Result] | None = None
    ) -> Iterator[Result]:
        def result_of(numbered: tuple[int, pa.RecordBatch]) -> Result:
            line, records = numbered
            with _damage_refused(self._kind):
                result = (
                    shortcut(records) if shortcut and line > self._first_line and not self.skipped else None
                )
                return work(self._kept(self._batch_of(line, records))) if result is None else result

        yield work(self._kept(self._header()))
        yield from in_order(result_of, self._numbered(advance))

    def _batches(self) -> Iterator[Batch]:
        yield self._header()
        with _damage_refused(self._kind):
            yield from starmap(self._batch_of, self._numbered(lambda _: None))

    def _header(self) -> Batch:
        if not self._names:
            raise InputError("the table has no columns")
        return Batch.of_lists(
            pa.array([self._names], pa.list_(pa.string())), np.array([self._first_line - 1])
        ).trimmed()

    def _numbered(self, tell: Callable[[float], None]) -> Iterator[tuple[int, pa.RecordBatch]]:
        """The records, each with its first line. Columns that are not wanted are emptied."""
        names, line, size = self._names, self._first_line, 0
        with _damage_refused(self._kind):
            for records in filter(len, _with_small_first(self._records(as_text=True))):
                columns = records.columns
                if line == self._first_line:
                    self._unread = tuple(at for at, column in enumerate(columns) if _is_opaque(column))
                if self._unread and len(names) - len(self._unread) < 2:
                    raise unread_column(names[self._unread[0]])
                for at in range(len(columns)):
                    if at in self._unread or (self._wanted is not None and at not in self._wanted):
                        columns[at] = pa.nulls(len(records))
                own = sum(map(_text_bytes, columns))
                check_limit("max_parsed_bytes", own, f"bytes in {len(records):,} rows")
                check_limit("max_unpacked_bytes", size := size + own, "bytes")
                yield line, pa.RecordBatch.from_arrays(columns, names)
                line += len(records)
                tell(min((line - self._first_line) / max(self._num_rows, 1), 1))

    def _batch_of(self, line: int, records: pa.RecordBatch) -> Batch:
        cells = pa.concat_arrays([column.cast(pa.string()).fill_null("") for column in records.columns])
        cells.validate(full=True)
        lines = np.arange(line, line + len(records))
        return Batch(cells, lines, np.broadcast_to(len(self._names), len(lines))).trimmed()

    @property
    def _rows_per_batch(self) -> int:
        return CELLS_PER_BATCH // max(len(self._names), 1) + 1


class Parquet(Records):
    _kind = "Parquet"

    def __init__(self, data: memoryview) -> None:
        import pyarrow.parquet

        self._data = data
        with _damage_refused(self._kind):
            self._metadata = pyarrow.parquet.read_metadata(pa.BufferReader(data))
            _check_declared_size(self._metadata)
            self.schema = self._metadata.schema.to_arrow_schema()
            self._names, self._num_rows = self.schema.names, self._metadata.num_rows

    def _records(self, as_text: bool) -> Iterable[pa.RecordBatch]:
        from pyarrow.parquet import ParquetFile

        # As dictionaries, texts that repeat can be measured before each cell has its own copy.
        coded = range(self._metadata.num_columns) if as_text else None

        # Until columns are chosen, a sniffer is reading, which wants only the top of the first group.
        def batches(group: int) -> Iterable[pa.RecordBatch]:
            file = ParquetFile(pa.BufferReader(self._data), metadata=self._metadata, read_dictionary=coded)
            found = map(without_views, file.iter_batches(self._rows_per_batch, [group]))
            return (
                list(found)
                if (group or self._wanted) and _size_of(self._metadata, group) <= _MOST_DECODED_AHEAD
                else found
            )

        return chain.from_iterable(
            in_order(batches, range(self._metadata.num_row_groups), alone=self._wanted is None)
        )


class LoadedRecords(Records):
    """Records that are all in memory."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table
        self.schema, self._names, self._num_rows = table.schema, table.column_names, len(table)

    def _records(self, as_text: bool) -> Iterable[pa.RecordBatch]:
        yield from self._table.to_batches(self._rows_per_batch)


class Feather(LoadedRecords):
    _kind = "Feather"

    def __init__(self, data: memoryview) -> None:
        size = _unpacked_bytes(data)
        check_limit("max_unpacked_bytes", size, "bytes in an unpacked Feather file")
        check_memory(size, "this Feather file")
        with _damage_refused(self._kind):
            table = _feather_table(data)
            table.validate(full=True)
            super().__init__(without_views(table))

    def floats(self, column: int) -> NDArray[np.float64] | None:
        values = self._table.column(column)
        if self.skipped or not pa.types.is_floating(values.type):
            return None
        if values.type == pa.float32():  # by its shortest digits, as from Parquet or CSV: 0.1 stays 0.1
            values = values.cast(pa.string()).cast(pa.float64())
        numbers = np.asarray(values, np.float64)
        return None if np.isnan(numbers).any() else numbers


@contextmanager
def _damage_refused(kind: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError(f"the {kind} file is damaged or cut short, or has bytes that are not text") from None


def _feather_table(data: memoryview) -> pa.Table:
    if data[: len(FEATHER_MAGIC[0])] == FEATHER_MAGIC[0]:
        return pa.ipc.open_file(pa.BufferReader(data)).read_all()
    from pyarrow.feather import read_table

    with warnings.catch_warnings(action="ignore"):  # deprecated, and the only reader of version 1
        return read_table(pa.BufferReader(data))


def _with_small_first(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for number, records in enumerate(batches):
        yield from [records] if number else [records[:_ROWS_OF_TOP], records[_ROWS_OF_TOP:]]


def _unpacked_bytes(feather: memoryview) -> int:
    """A packed buffer starts at a multiple of 8 bytes, with its full size and then its codec's magic."""
    words = np.frombuffer(feather, np.uint64, len(feather) // 8)
    starts = words[1:].view(np.uint32)[::2]
    sizes = words[:-1][(starts == _PACKED_MAGIC[0]) | (starts == _PACKED_MAGIC[1])]
    return sum(sizes[sizes < _MORE_THAN_ANY_MEMORY].tolist())


def _size_of(metadata: "FileMetaData", number: int) -> int:
    group = metadata.row_group(number)
    return int(max(group.total_byte_size, group.num_rows * group.num_columns))


def _check_declared_size(metadata: "FileMetaData") -> None:
    sizes = [_size_of(metadata, group) for group in range(metadata.num_row_groups)]
    check_limit("max_unpacked_bytes", sum(sizes), "bytes in an unpacked Parquet file")
    check_memory(max(sizes, default=0), "a row group of this Parquet file")


def _is_opaque(column: pa.Array) -> bool:
    """Whether it holds lists, records or bytes that are no text, such as GeoParquet's shapes."""
    values = column.dictionary if pa.types.is_dictionary(column.type) else column
    if pa.types.is_primitive(values.type) or values.type in (pa.string(), pa.large_string()):
        return False
    try:
        return bool(pc.any(pc.match_substring_regex(values.cast(pa.string()), r"[\x00-\x08]")).as_py())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return True


def _text_bytes(column: pa.Array) -> int:
    """The bytes of a column once each cell has its own copy of the text."""
    if pa.types.is_dictionary(column.type):
        values = column.dictionary
        lengths = pc.binary_length(values if values.type == pa.binary() else values.cast(pa.string()))
        return int(pc.sum(lengths.take(column.indices)).as_py() or 0)
    return int(column.nbytes)
