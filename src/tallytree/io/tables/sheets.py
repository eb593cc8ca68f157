"""A sheet of a workbook (xlsx, xls, ods) as a table. A row's number stands for its line."""

import datetime
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from tallytree.errors import InputError, quoted, unclear
from tallytree.io.source import ZIP_ERRORS
from tallytree.io.tables.formulas import UNSAVED
from tallytree.io.tables.table import CELLS_PER_BATCH, Batch, Result, Shortcut, Table
from tallytree.io.tables.workbook_size import DAMAGED, unpacked_workbook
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
                raise InputError(DAMAGED) from None
            raise
        filled = [title for title, sheet in sheets.items() if sheet.start is not None]
        if not filled:
            raise InputError("the workbook is empty")
        if name not in filled and (name is not None or len(filled) > 1):
            cause = "several sheets hold cells" if name is None else f"no sheet {quoted(name)} holds cells"
            raise unclear(cause, "sheet", filled)
        self._sheet = sheets[name or filled[0]]

    def map(
        self, work: Callable[[Batch], Result], shortcut: Shortcut[Result] | None = None
    ) -> Iterable[Result]:
        return (work(self._kept(batch)) for batch in self._read(self._wanted))

    def _batches(self) -> Iterator[Batch]:
        return self._read(used=frozenset())

    def _read(self, used: frozenset[int | None] | None) -> Iterator[Batch]:
        """A cell without a value is refused in the `used` columns: as empty, it would drop a mark or an edge.

        Elsewhere it is empty, unless many in its column are like it. Then the column's role cannot be told.
        """
        from python_calamine import CellError

        rows: Iterator[Sequence[object]] = self._sheet.iter_rows(preserve_errors=True)
        first = 1
        while some := list(islice(rows, CELLS_PER_BATCH // max(self._sheet.width, 1) + 1)):
            faults = [
                (line, column, cell)
                for line, row in enumerate(some, first)
                if line not in self.skipped and (CellError in map(type, row) or UNSAVED in row)
                for column, cell in enumerate(row)
                if isinstance(cell, CellError) or cell == UNSAVED
            ]
            texts = [list(map(_text, row)) for row in some]
            for line, column, _ in faults:
                texts[line - first][column] = ""
            values = {column: sum(bool(row[column]) for row in texts) for column in {c for _, c, _ in faults}}
            lacking = Counter(column for _, column, _ in faults)
            for line, column, cell in faults:
                if used is None or column in used or values[column] <= lacking[column] + 1:
                    raise self._no_value(line, column, cell)
            lines = np.arange(first, first := first + len(some))
            yield Batch.of_lists(pa.array(texts, pa.list_(pa.string())), lines).trimmed().without_empty_rows()

    def _no_value(self, line: int, column: int, cell: Any) -> InputError:
        _, first_column = self._sheet.start or (0, 0)
        where = f"the cell {_letters(first_column + column)}{line}"
        if cell == UNSAVED:
            remedy = "recalculate the workbook in a spreadsheet, and save it"
            return InputError(f"{where} holds a formula with no saved value; {remedy}", line)
        return InputError(f"{where} holds the error {quoted(cell.value)}; correct or clear it", line)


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
