"""Ranks and pairwise counts that come as a pandas, Polars or Arrow table, named and ordered by its labels."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.candidates import checked_candidates
from tallytree.errors import InputError, quoted
from tallytree.labels import are_positions, column_labels, reordering, row_index, rows_aligned

Names = Iterable[object] | None


def aligned_ranks(ranks: Any, candidates: Names) -> tuple[Any, Names]:
    """The ranks with a column for each candidate, and those candidates' names."""
    columns = column_labels(ranks)
    if not columns or are_positions(columns):
        return ranks, candidates
    names = checked_candidates(columns if candidates is None else candidates, len(columns))
    return _columns_aligned(ranks, list(names)), names


def aligned_cells(cells: Any, model: Any) -> Any:
    """A table in the order of another's rows and columns."""
    return _columns_aligned(rows_aligned(cells, model), column_labels(model) or [])


def aligned_matrix(frame: Any, candidates: Names) -> tuple[NDArray[Any], Names]:
    """The matrix with its rows and columns in one order, and the names in that order."""
    columns, index = column_labels(frame) or [], row_index(frame)
    matrix, rows = np.asarray(frame), [] if index is None else list(map(str, index))
    if matrix.shape != (len(columns),) * 2:
        cause = f"a pairwise matrix must be square, and this frame has shape {matrix.shape}"
        raise InputError(f'{cause}; if a column holds the names, use read_ballots(frame, layout="pairwise")')
    order = _row_order(matrix, rows, columns)
    if order:
        matrix = matrix[order]
    labels = rows if rows and are_positions(columns) and not order else columns
    if candidates is None:
        return matrix, labels
    names = checked_candidates(candidates, len(columns))
    if (order or not are_positions(labels)) and (chosen := reordering(labels, names)):
        return matrix[np.ix_(chosen, chosen)], names
    return matrix, names


def _row_order(matrix: NDArray[Any], rows: list[str], columns: list[str]) -> list[int] | None:
    """Each column's row, where that is not the one at its position."""
    order = reordering(rows, columns)
    if are_positions(rows) or are_positions(columns):
        # pandas may have made those labels up. Nobody is preferred to themselves, so the zeros tell.
        return order if order and (matrix.diagonal() != 0).any() else None
    if order is None:
        known = set(columns)
        for row, column in zip(rows, columns, strict=True):
            if row != column and row in known and not row.isdecimal():
                cause = (
                    f"the frame's rows and columns have different labels, and {quoted(row)} is out of place"
                )
                raise InputError(f"{cause}; give each candidate one row and one column")
    return order


def _columns_aligned(table: Any, wanted: list[str]) -> Any:
    if (order := reordering(column_labels(table) or [], wanted)) is None:
        return table
    if hasattr(table, "iloc"):
        return table.iloc[:, order]
    return table.select(order if hasattr(table, "column_names") else wanted)
