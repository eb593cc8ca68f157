"""The estimator's `X` as a table, and its rows that cannot be clustered.

The refusals hold the phrases of scikit-learn's own, which its checks and its users' code look for.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.devices import on_host
from tallytree.errors import InputError
from tallytree.kernels.mst.condensed import NOISE
from tallytree.kernels.threads import in_parallel
from tallytree.limits import check_memory

USABLE, INFINITE, MISSING = 0, -2, -3


class NotNumbers(InputError, TypeError):
    """scikit-learn raises a `ValueError` for some cells and a `TypeError` for others."""


def is_sparse(values: object) -> bool:
    return hasattr(values, "tocsr")


def table_of(values: Any, *, takes_text: bool = False, gap: float = 0) -> NDArray[Any]:
    """float32 stays, as do integers and text where `takes_text`. `gap` fills a sparse matrix."""
    if is_sparse(values) and values.ndim == 2:
        check_memory(8 * values.shape[0] * values.shape[1], "this sparse matrix as a dense one")
        entries = values.tocsr().tocoo()
        values = np.full(entries.shape, gap, np.result_type(entries.dtype, "f4"))
        values[entries.row, entries.col] = entries.data
    try:
        table = np.asarray(on_host(values))
        if table.dtype == object and table.ndim == 1:  # a column of embeddings
            table = np.array(table.tolist())
        elif table.dtype == object and hasattr(values, "isna"):  # pandas' NA
            table = np.where(values.isna(), np.nan, table)
        if takes_text and table.dtype == object and any(isinstance(cell, str) for cell in table.flat):
            table = table.astype(str)
        if table.dtype != np.float32 and table.dtype.kind not in ("cbiuSU" if takes_text else "c"):
            table = table.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise NotNumbers(f"X must be numbers in rows of one length: {error}") from None
    if table.dtype.kind == "c":
        raise InputError("Complex data not supported: give the real and imaginary parts as columns")
    if table.ndim != 2:
        raise InputError(
            f"X must have a point in each row, and its shape is {table.shape}. Reshape your data, by "
            "X.reshape(-1, 1) for one feature or X.reshape(1, -1) for one point"
        )
    if not table.size:
        lacking = "feature" if len(table) else "sample"
        raise InputError(f"X has 0 {lacking}(s) (shape={table.shape}) while a minimum of 1 is required.")
    return table


def marks_of(table: NDArray[Any], metric: object) -> NDArray[np.int64]:
    """By row: `USABLE`, or the label of one that is left out."""
    marks = np.full(len(table), USABLE)

    def mark(start: int, stop: int) -> None:
        rows, own = table[start:stop], marks[start:stop]
        if metric == "cosine":  # zeros have no angle
            own[~rows.any(axis=1)] = NOISE
        if not np.isfinite([rows.min(), rows.max()]).all():
            own[np.isinf(rows).any(axis=1)] = INFINITE
            own[np.isnan(rows).any(axis=1)] = MISSING

    if table.dtype.kind == "f" and metric != "precomputed":
        in_parallel(mark, len(table), table.shape[1])
    return marks


def usable_rows(table: NDArray[Any], marks: NDArray[np.int64], copies: bool = False) -> NDArray[Any]:
    if marks.any():
        return table.compress(marks == USABLE, axis=0)
    if not copies:
        return table
    rows = np.empty(table.shape, table.dtype)
    in_parallel(lambda start, stop: np.copyto(rows[start:stop], table[start:stop]), len(rows), rows.shape[1])
    return rows


def labels_by_row(labels: NDArray[np.int64], marks: NDArray[np.int64]) -> NDArray[np.int64]:
    """The labels of the usable rows, among the marks of the others."""
    if not marks.any():
        return labels
    spread = marks.copy()
    spread[marks == USABLE] = labels
    return spread


def scores_by_row(
    scores: NDArray[np.float64], marks: NDArray[np.int64], fill: float = 0
) -> NDArray[np.float64]:
    """A row with a missing value gets NaN, and another that was left out gets `fill`."""
    if not marks.any():
        return scores
    spread = np.full((len(marks), *scores.shape[1:]), float(fill))
    spread[marks == USABLE], spread[marks == MISSING] = scores, np.nan
    return spread
