"""Ranks and pairwise counts that come as a pandas, Polars or Arrow table, put in order by their labels.

Unless names are given, candidates go by their positions, as they do for an array, and a warning says so.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.candidates import checked_candidates
from tallytree.errors import InputError, quoted
from tallytree.labels import are_positions, column_labels, reordering, row_index, rows_aligned

Names = Iterable[object] | None

_BY_POSITION = "the candidates are named by their positions, from 0, and not by the frame's columns"


def aligned_ranks(ranks: Any, candidates: Names) -> tuple[Any, Names, list[str]]:
    """The ranks with a column for each of `candidates`, those names, and warnings."""
    columns = column_labels(ranks)
    if not columns or are_positions(columns):
        return ranks, candidates, []
    if candidates is None:
        return ranks, None, [f"{_BY_POSITION}; read_ballots(frame) keeps their names"]
    names = checked_candidates(candidates, len(columns))
    return _columns_aligned(ranks, list(names)), names, []


def aligned_cells(cells: Any, model: Any) -> Any:
    """A table in the order of another's rows and columns."""
    return _columns_aligned(rows_aligned(cells, model), column_labels(model) or [])


def aligned_matrix(frame: Any, candidates: Names) -> tuple[NDArray[Any], Names, list[str]]:
    """The matrix with its rows and columns in one order, the names in that order, and warnings."""
    columns, index = column_labels(frame) or [], row_index(frame)
    matrix, rows = np.asarray(frame), [] if index is None else list(map(str, index))
    if matrix.shape != (len(columns),) * 2:
        cause = f"a pairwise matrix must be square, and this frame has shape {matrix.shape}"
        raise InputError(f'{cause}; if a column holds the names, use read_ballots(frame, layout="pairwise")')
    order = _row_order(matrix, rows, columns)
    if order:
        matrix = matrix[order]
    if candidates is None:
        if order:  # a position could mean a row or a column, so only a label names a candidate
            return matrix, columns, []
        return matrix, None, [] if are_positions(columns) else [f"{_BY_POSITION}; pass those as candidates"]
    names = checked_candidates(candidates, len(columns))
    labels = rows if are_positions(columns) and not order else columns
    if (order or not are_positions(labels)) and (chosen := reordering(labels, names)):
        return matrix[np.ix_(chosen, chosen)], names, []
    renamed = order and list(names) != columns
    return (
        matrix,
        names,
        ["the names were taken to be in the order of the frame's columns"] if renamed else [],
    )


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
