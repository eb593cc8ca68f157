"""Tables as CSV that is safe to open in a spreadsheet."""

import json
from collections.abc import Iterable
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

_FORMULA = r"^(\s*[=+\-@]|[\t\r\n])"
_NUMBER = r"^ *[+\-](\d+([.,]\d*)*|[.,]\d+)([eE][+\-]?\d+)?$"


def write_table_csv(tables: pa.Table | Iterable[pa.Table], file: IO[bytes], header: bool = True) -> None:
    """Write a table, or the slices of one in turn.

    Text that a spreadsheet would run as a formula gets an apostrophe in front, in the header too.
    """
    for position, table in enumerate([tables] if isinstance(tables, pa.Table) else tables):
        names = _inert(pa.array(table.column_names, pa.string())).to_pylist()
        options = pyarrow.csv.WriteOptions(include_header=header and position == 0)
        inert = pa.table(list(map(_inert, table.columns)), names)
        # For a chunk without rows, Arrow writes whatever its buffer held before.
        filled = pa.Table.from_batches([batch for batch in inert.to_batches() if len(batch)], inert.schema)
        pyarrow.csv.write_csv(filled, file, options)


def _inert(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    kind = column.type
    if pa.types.is_primitive(kind) or pa.types.is_decimal(kind):
        return column
    text = as_text(column)
    if not _may_run(text):
        return text
    runs = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBER))
    return pc.if_else(runs, pc.utf8_replace_slice(text, 0, 0, "'"), text)


def _may_run(text: pa.Array | pa.ChunkedArray) -> bool:
    """The cells' first bytes mostly tell, in a quarter of the time that the patterns take."""
    firsts = pc.unique(pc.binary_slice(text.cast(pa.large_binary()), 0, 1)).to_pylist()
    return any(first and (first <= b" " or first in b"=+-@") for first in firsts)


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Lists and records become JSON, and bytes that are no text become hexadecimal."""
    try:
        return column.cast(pa.large_string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.array(map(_cell, column.to_pylist()), pa.large_string())


def _cell(value: object) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_cell)
    if isinstance(value, bytes):
        return value.hex()
    return None if value is None else str(value)
