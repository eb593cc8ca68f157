"""Spreadsheets (xlsx, ods) and Parquet files as tables. A row's number stands for its line."""

import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tallytree.errors import InputError, listed, quoted
from tallytree.io.table import Batch, Table, unread_column
from tallytree.io.workbook_size import unpacked_workbook
from tallytree.limits import check_limit, check_memory

if TYPE_CHECKING:
    from pyarrow.parquet import FileMetaData

_CELLS_PER_BATCH = 1 << 18
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)


class Sheet(Table):
    """One sheet of a workbook. It is parsed in memory."""

    def __init__(self, data: memoryview, name: str | None) -> None:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

        try:
            book = CalamineWorkbook.from_filelike(unpacked_workbook(data))
            # Microsoft Forms keeps its own notes on a hidden sheet.
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            titles = [title for title in book.sheet_names if title in shown or title == name]
            sheets = {title: book.get_sheet_by_name(title) for title in titles}
        except InputError:
            raise
        except (CalamineError, *_ZIP_ERRORS):
            raise InputError(
                "the file is damaged, or is a zip archive and not a workbook; unzip it"
            ) from None
        filled = [title for title, sheet in sheets.items() if sheet.start is not None]
        if not filled:
            raise InputError("the workbook is empty")
        if name not in filled and (name is not None or len(filled) > 1):
            cause = "several sheets hold cells" if name is None else f"no sheet {quoted(name)} holds cells"
            raise InputError(
                f"{cause}; set sheet to one of: {listed(filled)}", option="sheet", choices=filled
            )
        self._sheet = sheets[name or filled[0]]

    def batches(self) -> Iterator[Batch]:
        rows, line = self._sheet.iter_rows(), 1
        while some := list(islice(rows, _CELLS_PER_BATCH // max(self._sheet.width, 1) + 1)):
            texts = pa.array([list(map(_text, row)) for row in some], pa.list_(pa.string()))
            yield (
                Batch.of_lists(texts, np.arange(line, line := line + len(some)))
                .trimmed()
                .without_empty_rows()
            )


class Parquet(Table):
    """The names of the columns are the first row."""

    headed = True

    def __init__(self, data: memoryview) -> None:
        self._data = data
        self._unread: list[int] = []

    @property
    def unread(self) -> list[int]:
        return self._unread if self.top else []  # reading the top finds them

    def batches(self) -> Iterator[Batch]:
        import pyarrow.parquet

        try:
            metadata = pyarrow.parquet.read_metadata(pa.BufferReader(self._data))
            _check_declared_size(metadata)
            file = pyarrow.parquet.ParquetFile(
                pa.BufferReader(self._data), metadata=metadata, read_dictionary=range(metadata.num_columns)
            )
            names, line, size = file.schema_arrow.names, 2, 0
            yield Batch.of_lists(pa.array([names], pa.list_(pa.string())), np.array([1])).trimmed()
            for records in file.iter_batches(_CELLS_PER_BATCH // max(len(names), 1) + 1):
                if line == 2:
                    self._unread = [at for at, column in enumerate(records.columns) if _is_opaque(column)]
                if self._unread and len(names) - len(self._unread) < 2:
                    raise unread_column(names[self._unread[0]])
                columns = records.columns
                for at in self._unread:
                    columns[at] = pa.nulls(len(records))
                unpacked = sum(map(_text_bytes, columns))
                check_limit("max_parsed_bytes", unpacked, f"bytes in {len(records):,} rows")
                cells = pa.concat_arrays([column.cast(pa.string()).fill_null("") for column in columns])
                cells.validate(full=True)
                check_limit("max_unpacked_bytes", size := size + cells.nbytes, "bytes")
                lines = np.arange(line, line := line + len(records))
                yield Batch(cells, lines, np.broadcast_to(len(names), len(lines))).trimmed()
        except (pa.ArrowException, OSError, UnicodeError):
            raise InputError(
                "the Parquet file is damaged or cut short, or has bytes that are not text"
            ) from None


def _check_declared_size(metadata: "FileMetaData") -> None:
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    sizes = [max(group.total_byte_size, group.num_rows * group.num_columns) for group in groups]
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
        lengths = pc.binary_length(column.dictionary.cast(pa.string()))
        return int(pc.sum(lengths.take(column.indices)).as_py() or 0)
    return int(column.nbytes)


def _text(cell: object) -> str:
    """Spreadsheets keep 7 as 7.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**63 else cell)
