"""Whole columns as numbers or as marks. `line_of` gives the line of a cell, for a refusal."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import OtherColumns
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.reading import Findings
from tallytree.io.sniff.columns import Column, is_whole
from tallytree.io.source import Source
from tallytree.io.tables.numbers import (
    durations,
    may_be_grouped,
    plain_ids,
    plain_numbers,
    refuse_first,
    refuse_grouped,
    written_numbers,
)
from tallytree.io.tables.table import Table
from tallytree.io.tables.table_body import Body
from tallytree.limits import check_limit

LineOf = Callable[[int], int | None]

_SAMPLE_CELLS = 1000
_YES = ["yes", "y", "true", "1", "1.0", "x"]
_NO = ["no", "n", "false", "0", "0.0", ""]


def no_edges(source: Source, table: Table) -> InputError:
    if table.delimiter and re.search(r"(?m)^[#%]\w", source.head):
        cause = "there are no edges: # and % start a comment; if these lines are edges, set comment to none"
        return InputError(cause, option="comment", choices=["none"])
    return InputError("there are no edges")


def has_decimal_points(options: GraphOptions, delimiter: str | None) -> bool:
    return options.decimal == "point" or (options.decimal is None and delimiter != ";")


def other_columns(body: Body, columns: Iterable[int]) -> OtherColumns | None:
    places = {body.key(at): at for at in columns}

    def read(name: str) -> pa.ChunkedArray:
        body.refuse_unread([places[name]])
        return cells_of(body.only([places[name]]), places[name])

    return OtherColumns(list(places), read) if places else None


def cells_of(body: Body, column: int) -> pa.ChunkedArray:
    """One column, in a pass of its own."""
    return pa.chunked_array(body.map(lambda batch: pa.concat_arrays([batch.column(column)])), pa.string())


def numbers_rows(body: Body, column: Column) -> bool:
    """Whether it counts the rows. A long table may have been sorted by another column since."""
    if (
        column.counts_rows
        or body.table.is_short
        or not (column.distinct and all(map(is_whole, column.cells)))
    ):
        return column.counts_rows
    runs = list(body.map(lambda batch: plain_ids(batch.column(column.at)), ragged=True))
    ids = [run for run in runs if run is not None]
    return len(ids) == len(runs) and bool((np.diff(np.sort(np.concatenate(ids))) == 1).all())


def numbers_in(
    cells: pa.ChunkedArray, what: str, options: GraphOptions, findings: Findings, line_of: LineOf
) -> NDArray[Any]:
    """The cells as numbers. What a comma or a point means may depend on all of them."""
    points = has_decimal_points(options, findings.delimiter)
    runs = [plain_numbers(chunk, points) for chunk in cells.chunks if len(chunk)]

    def refuse(row: int, cause: str, about_mark: bool) -> NoReturn:
        if about_mark:
            remedy = "set decimal to point or comma"
            raise InputError(f"{what} {cause}", line_of(row), "decimal", ["point", "comma"], remedy)
        raise InputError(f"{what} {cause}", line_of(row))

    if options.decimal is None and may_be_grouped(cells[:_SAMPLE_CELLS].to_pylist(), findings.delimiter):
        refuse_grouped(cells, refuse)
    if len(plain := [run for run in runs if run is not None]) == len(runs):
        numbers = np.concatenate([np.zeros(0, np.int64), *plain])
    elif (times := durations(cells, refuse)) is not None:
        findings.notes.append(
            "A duration counts in the unit of its last part: 1:30:00 is 5,400, and 1:30 is 90."
        )
        return times
    else:
        numbers, commas = written_numbers(cells, options.decimal, findings.delimiter, refuse)
        findings.repairs["decimal commas"] += commas
    if may_be_rounded(numbers):
        whole = np.asarray(pc.match_substring_regex(cells, r"^[-+]?\d{16,19}$"))
        for row, text in zip(np.flatnonzero(whole).tolist(), cells.filter(whole).to_pylist(), strict=True):
            if int(text) != float(text):
                refuse(row, f"{quoted(text)} is too large to be exact beside decimals or inf", False)
        spelt_out = np.asarray(pc.match_substring(cells, "inf", ignore_case=True))
        refuse_first(refuse, cells, np.isinf(numbers) & ~spelt_out, "does not fit float64")
    return numbers


def may_be_rounded(numbers: NDArray[Any]) -> bool:
    """Whether they are floats, and some are past the range in which those hold every whole number."""
    return numbers.dtype.kind == "f" and bool(max(numbers.max(initial=0), -numbers.min(initial=0)) >= 2**53)


def marks_in(cells: pa.ChunkedArray, line_of: LineOf) -> NDArray[np.bool_]:
    """Which edges are required, or which places are joined already."""
    lower = pc.ascii_lower(cells)
    yes, no = (np.asarray(pc.is_in(lower, pa.array(words))) for words in (_YES, _NO))
    for row in np.flatnonzero(~(yes | no))[:1].tolist():
        cause = f"{quoted(cells[row].as_py())} does not say whether this is built already"
        raise InputError(f"{cause}; write yes or no, true or false, 1 or 0, x or nothing", line_of(row))
    return yes


def check_lengths(names: pa.Array) -> None:
    check_limit("max_name_length", pc.max(pc.utf8_length(names)).as_py() or 0, "characters in a name")


def checked_name(text: str | None, what: str, line: int | None) -> str:
    name = unicodedata.normalize("NFC", (text or "").strip())
    if not name:
        raise InputError(f"{what} is {'missing' if text is None else 'empty'}", line)
    check_limit("max_name_length", len(name), "characters in a name", line)
    return name
