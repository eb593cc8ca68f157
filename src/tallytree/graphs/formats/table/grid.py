"""All the cells of a table that is about as long as it is wide, and the labels around them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table import Batch, Row
from tallytree.io.tables.table_body import Body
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
    others: Sequence[int] = ()  # the table's columns that say something else of each vertex


def grid_of(body: Body) -> Grid | None:
    """None where the table is too long to be a matrix."""
    if not body.top:
        return None
    margin = margin_of(body.table.top)
    top = [Row(row.line, row.cells[margin:] or [""]) for row in body.top]
    header = body.header.cells[margin:] if body.header else []
    batches: list[Batch] = []
    height = width = 0
    for batch in body.map(lambda batch: batch, ragged=True):
        height, width = height + len(batch), max(width, batch.width)
        if is_too_long(height, max(width, len(header))):
            return None
        check_memory(height * width * _BYTES_PER_CELL, f"a matrix of {width:,} columns")
        batches.append(batch)

    def column(at: int) -> list[str]:
        return [cell for batch in batches for cell in batch.column(at).to_pylist()]

    down, last, others = column(margin), column(width - 1), []
    is_all_headed = not any(batch.filled[len(body.headings) :].any() for batch in batches)
    if beside := is_all_headed and _among_other_columns(body.headings, column, margin):
        label, own = beside
        down, others = column(label), [at for at in range(body.width) if at not in own and at != label]
        header, labelled = ["", *down], True
    elif mostly_words(last) and set(last) == set(header[: width - 1]):  # as Parquet keeps an index
        down, header, labelled, own = last, ["", *header[: width - 1]], True, range(margin, width - 1)
    else:
        labelled = _are_labels(down, header, top)
        own = range(margin + labelled, width)
    filled, cells = [], []
    for batch in batches:
        mask = np.zeros((len(batch), width), np.bool_)
        mask[:, : batch.width] = batch.filled.T
        filled.append(mask[:, own.start : own.stop])
        rows, columns = filled[-1].nonzero()
        cells.append(batch.cells.take((own.start + columns) * len(batch) + rows))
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
        others,
    )


def _among_other_columns(
    header: list[str], column: Callable[[int], list[str]], margin: int
) -> tuple[int, range] | None:
    """The column of labels and the columns that these head, where others such as a ward stand beside them.

    The first on each side must be text or be marked with #, since a matrix that lacks rows looks the same.
    """
    header = [cell.casefold() for cell in header]
    for label in range(margin, -1, -1):
        labels = [cell.casefold() for cell in column(label)]
        if labels[0] in header[label + 1 :]:
            start = header.index(labels[0], label + 1)
            own = range(start, start + len(labels))
            sides = range(label + 1, start), range(own.stop, len(header))
            used = ([at for at in side if header[at] or any(column(at))] for side in sides)
            firsts = [side[0] for side in used if side]
            are_others = all(header[at].startswith("#") or mostly_words(column(at)) for at in firsts)
            if header[start : own.stop] == labels and firsts and are_others:
                return label, own
    return None


def blanks_in(cells: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(pc.is_in(cells, pa.array(BLANKS)))


def is_value(cell: str) -> bool:
    return is_number(cell) or cell in BLANKS or cell.lower() == "nan"


def is_too_long(height: int, width: int) -> bool:
    return height > width + _MOST_ROWS_ABOVE + 2


def mostly_words(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell and cell not in BLANKS]
    return 2 * sum(not is_value(cell) for cell in filled) > len(filled)


def margin_of(top: list[Row]) -> int:
    """The columns to the left of the labels: empty ones, the rows' numbers, or other labels."""
    rows = [row for row in top if len(row.filled) > 1]
    margin = empty = min((row.cells.index(row.filled[0]) for row in rows), default=0)
    margin += counts_up([row.cell(margin) for row in rows[1:]])
    second = [row.cell(margin + 1) for row in rows[1:]]
    is_wide = max((len(row.cells) for row in rows), default=0) > margin + 4
    margin += (
        is_wide
        and len(set(second)) == len(second) > 1
        and all(cell and not is_value(cell) for cell in second)
    )
    if mostly_words([row.cell(margin) for row in rows]):
        return margin
    return empty if rows and mostly_words(rows[0].cells) else 0


def counts_up(cells: list[str]) -> bool:
    return len(cells) > 1 and any(cells == list(map(str, range(n, n + len(cells)))) for n in (0, 1))


def _are_labels(down: list[str], header: list[str], rows: list[Row]) -> bool:
    if mostly_words(down):
        return True
    width = max(len(row.cells) for row in rows)
    if header and all(down) and (header[-len(down) :] == down or not header[0]):
        return len(header) > len(down) or width > len(down)
    return width == len(down) + 1 and all(down) and (bool(header) or counts_up(down))
