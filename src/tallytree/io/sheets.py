"""A sheet of a workbook (xlsx, xls, ods) as a table. A row's number stands for its line."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa

from tallytree.errors import InputError, listed, quoted
from tallytree.io.source import ZIP_ERRORS
from tallytree.io.table import CELLS_PER_BATCH, Batch, Table
from tallytree.io.workbook_size import checked_xls, unpacked_workbook

XLS_MAGIC = b"\xd0\xcf\x11\xe0"  # also of any workbook that has a password


class Sheet(Table):
    """One sheet of a workbook. It is parsed in memory."""

    def __init__(self, data: memoryview, name: str | None) -> None:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

        checked = checked_xls if data[:4] == XLS_MAGIC else unpacked_workbook
        try:
            book = CalamineWorkbook.from_filelike(checked(data))
            # Microsoft Forms keeps its own notes on a hidden sheet.
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            titles = [title for title in book.sheet_names if title in shown or title == name]
            sheets = {title: book.get_sheet_by_name(title) for title in titles}
        except InputError:
            raise
        except BaseException as failure:
            # Some damage makes calamine panic, and Rust's panic is no Exception.
            if (
                isinstance(failure, (CalamineError, *ZIP_ERRORS))
                or type(failure).__name__ == "PanicException"
            ):
                raise InputError("the file is damaged, has a password or is no workbook") from None
            raise
        filled = [title for title, sheet in sheets.items() if sheet.start is not None]
        if not filled:
            raise InputError("the workbook is empty")
        if name not in filled and (name is not None or len(filled) > 1):
            cause = "several sheets hold cells" if name is None else f"no sheet {quoted(name)} holds cells"
            raise InputError(
                f"{cause}; set sheet to one of: {listed(filled)}", option="sheet", choices=filled
            )
        self._sheet = sheets[name or filled[0]]

    def _batches(self) -> Iterator[Batch]:
        rows, line = self._sheet.iter_rows(), 1
        while some := list(islice(rows, CELLS_PER_BATCH // max(self._sheet.width, 1) + 1)):
            texts = pa.array([list(map(_text, row)) for row in some], pa.list_(pa.string()))
            yield (
                Batch.of_lists(texts, np.arange(line, line := line + len(some)))
                .trimmed()
                .without_empty_rows()
            )


def _text(cell: object) -> str:
    """Spreadsheets keep 7 as 7.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**63 else cell)
