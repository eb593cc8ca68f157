"""All the cells of a table that is about as long as it is wide, and the labels around them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.numbers import is_number
from tallytree.io.table import Batch, Row, Table
from tallytree.limits import check_memory

BLANKS = ["NA", "N/A", "n/a", "-", "--", "–", "—", "x", "X", "*", "."]
_MOST_ROWS_ABOVE = 12
_BYTES_PER_CELL = 64


@dataclass(frozen=True)
class Grid:
    across: list[str]  # the labels above the columns, or none
    down: list[str]  # the labels beside the rows, or none
    filled: NDArray[np.bool_]  # rows × columns, without the labels
    cells: pa.ChunkedArray  # the filled ones, row by row
    lines: NDArray[np.int64]
    short_last_row: bool


def grid_of(table: Table, options: GraphOptions) -> Grid | None:
    """None where the table is too long to be a matrix."""
    if _too_long(len(table.top), max(len(row.cells) for row in table.top)):
        return None
    margin = _margin(table.top)
    top = [Row(row.line, row.cells[margin:] or [""]) for row in table.top]
    batches: list[Batch] = []
    height = width = 0
    for batch in table.map(lambda batch: batch):
        height, width = height + len(batch), max(width, batch.width)
        if _too_long(height, width):
            return None
        check_memory(height * width * _BYTES_PER_CELL, f"a matrix of {width:,} columns")
        batches += [batch] if len(batch) else []

    start, header = _header(top, height, table.headed or options.header)
    if start >= len(top):
        return None
    batches = [rest for batch in batches if len(rest := batch.where(batch.lines >= top[start].line))]
    down, last = (
        [cell for batch in batches for cell in batch.column(at).to_pylist()] for at in (margin, width - 1)
    )
    behind = _mostly_words(last) and set(last) == set(header[: width - 1])  # as Parquet keeps an index
    labelled = behind or _are_labels(down, header, top[start:])
    skip, filled, cells = margin + (labelled and not behind), [], []
    if behind:
        down, header = last, ["", *header[: width - 1]]
    for batch in batches:
        mask = np.zeros((len(batch), width), np.bool_)
        mask[:, skip : batch.width] = batch.filled[skip:].T
        mask[:, -1] &= not behind
        rows, columns = mask.nonzero()
        cells.append(batch.cells.take(columns * len(batch) + rows))
        filled.append(mask[:, skip:])
    whole = np.concatenate(filled)
    whole = whole[:, : int(np.flatnonzero(whole.any(axis=0)).max(initial=-1)) + 1]
    corner = header and labelled and (not header[0] or len(header) > max(whole.shape))
    sizes = np.concatenate([batch.sizes for batch in batches])
    return Grid(
        header[1:] if corner else header,
        down if labelled else [],
        whole,
        pa.chunked_array(cells, pa.string()),
        np.concatenate([batch.lines for batch in batches]),
        len(sizes) > 1 and sizes[-1] < sizes[-2],
    )


def blanks_in(cells: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(pc.is_in(cells, pa.array(BLANKS)))


def is_value(cell: str) -> bool:
    return is_number(cell) or cell in BLANKS or cell.lower() == "nan"


def _too_long(height: int, width: int) -> bool:
    return height > width + _MOST_ROWS_ABOVE + 2


def _mostly_words(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell and cell not in BLANKS]
    return 2 * sum(not is_value(cell) for cell in filled) > len(filled)


def _margin(top: list[Row]) -> int:
    """The empty columns to the left of the labels, in a spreadsheet."""
    rows = [row for row in top if len(row.filled) > 1]
    margin = min((row.cells.index(row.filled[0]) for row in rows), default=0)
    return margin if _mostly_words([row.cell(margin) for row in rows]) else 0


def _counts_up(cells: list[str]) -> bool:
    return len(cells) > 1 and any(cells == list(map(str, range(n, n + len(cells)))) for n in (0, 1))


def _header(top: list[Row], height: int, stated: bool | None) -> tuple[int, list[str]]:
    """The first row of values, and the cells of the header above it."""
    start, header = 0, list[str]()
    for at, row in enumerate(top[:_MOST_ROWS_ABOVE]):
        if stated is not False and _mostly_words(row.cells[1:]) and len(row.cells) >= len(header):
            start, header = at + 1, row.cells
        elif len(row.filled) > 1 or is_value(row.cells[-1]):
            # A lone word is a title, unless it labels the empty first row of a triangle.
            if not header and at:
                triangle = len(row.cells) == 2 and not is_value(row.cells[0]) and row.cells[1].strip("0.,")
                start = at - bool(triangle)
            break
    if stated is False or len(top) < start + 2:
        return start, header
    first, *below = top[start:]
    if header and (stated or len(header) >= len(first.cells) - 1):
        return start, header

    # A header of numbers shows by the labels that repeat it, or by being one row too many.
    down, cells = [row.cells[0] for row in below], first.cells
    zeros = any(row.cell(at + 1) for at, row in enumerate(below))  # else it may be an empty diagonal
    if cells[1 : len(down) + 1] == down and not is_value(cells[0]):
        found = all(map(str.isdecimal, down)) and (zeros or _counts_up(down) or bool(cells[0]))
    else:
        extra = height - start == len(cells) + 1 and len(set(cells)) == len(cells) > 1
        found = extra and (cells[: len(down)] == down or _counts_up(cells))
    return (start + 1, cells) if found or stated else (start, [])


def _are_labels(down: list[str], header: list[str], rows: list[Row]) -> bool:
    if _mostly_words(down):
        return True
    width = max(len(row.cells) for row in rows)
    if header and all(down) and (header[-len(down) :] == down or not header[0]):
        return len(header) > len(down) or width > len(down)
    return width == len(down) + 1 and all(down) and (bool(header) or _counts_up(down))
