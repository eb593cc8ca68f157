"""A sheet of a workbook (xlsx, xls, ods) as a table. A row's number stands for its line."""

import datetime
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa

from tallytree.errors import InputError, quoted, unclear
from tallytree.io.source import ZIP_ERRORS
from tallytree.io.tables.formulas import UNSAVED
from tallytree.io.tables.table import CELLS_PER_BATCH, Batch, Table
from tallytree.io.tables.workbook_size import unpacked_workbook
from tallytree.io.tables.xls_size import checked_xls

XLS_MAGIC = b"\xd0\xcf\x11\xe0"  # also of any workbook that has a password
_ISO_DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d\d)M(\d\d(?:\.\d+)?)S")  # an ods cell of a day or more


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
            sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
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
            raise unclear(cause, "sheet", filled)
        self._sheet = sheets[name or filled[0]]

    def _batches(self) -> Iterator[Batch]:
        rows, line = self._rows(), 1
        while some := list(islice(rows, CELLS_PER_BATCH // max(self._sheet.width, 1) + 1)):
            texts = pa.array(some, pa.list_(pa.string()))
            yield (
                Batch.of_lists(texts, np.arange(line, line := line + len(some)))
                .trimmed()
                .without_empty_rows()
            )

    def _rows(self) -> Iterator[list[str]]:
        """A cell without a value is refused: read as empty, it would drop a mark or an edge."""
        from python_calamine import CellError

        _, first_column = self._sheet.start or (0, 0)
        rows: Iterator[Sequence[object]] = self._sheet.iter_rows(preserve_errors=True)
        for line, row in enumerate(rows, 1):
            if line not in self.skipped and (CellError in map(type, row) or UNSAVED in row):
                for column, cell in enumerate(row, first_column):
                    where = f"the cell {_letters(column)}{line}"
                    if isinstance(cell, CellError):
                        raise InputError(
                            f"{where} holds the error {quoted(cell.value)}; correct or clear it", line
                        )
                    if cell == UNSAVED:
                        cause = f"{where} holds a formula with no saved value"
                        raise InputError(
                            f"{cause}; recalculate the workbook in a spreadsheet, and save it", line
                        )
            yield list(map(_text, row))


def _letters(column: int) -> str:
    """A column's name: 0 is A, and 26 is AA."""
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


def _text(cell: object) -> str:
    """Spreadsheets keep 7 as 7.0. A duration is hours, minutes and seconds, also past a day."""
    if isinstance(cell, str):
        found = cell.startswith(("PT", "-PT")) and _ISO_DURATION.fullmatch(cell)
        return found.expand(r"\1\2:\3:\4") if found else cell
    if isinstance(cell, datetime.timedelta):
        hours, rest = divmod(abs(cell), datetime.timedelta(hours=1))
        return f"{'-' * (cell.days < 0)}{hours}{str(rest).removeprefix('0')}"
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**63 else cell)
