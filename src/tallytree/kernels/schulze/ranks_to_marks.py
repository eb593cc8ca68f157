"""Ranks of any numeric type in, marks out.

Whole ranks that span less than the number of candidates become places by subtraction, in linear time.
Any other ballot is sorted.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel, kernel_unless_small, one_pass
from tallytree.kernels.schulze.marks import NO_OPINION, Marks
from tallytree.kernels.threads import in_parallel

# Rows are widened to float64 this many cells at a time, so that one compiled kernel serves every type.
_CELLS_PER_PIECE = 1 << 17
_LARGEST_EXACT_FLOAT = 2**53


def marks_from_ranks(
    ranks: NDArray[Any], no_opinion: NDArray[np.bool_] | None, counts: NDArray[np.int64]
) -> Marks:
    rows, width = ranks.shape
    if ranks.size and ranks.itemsize >= 8 and ranks.dtype != np.float64 and _too_wide_for_floats(ranks):
        ranks = np.where(
            ranks == ranks, np.unique(ranks, return_inverse=True)[1].reshape(ranks.shape), np.nan
        )
    offsets = np.zeros(rows + 1, np.int64)

    def count_marks(start: int, stop: int) -> None:
        marked = ranks[start:stop] == ranks[start:stop]
        if no_opinion is not None:
            marked |= no_opinion[start:stop]
        offsets[start + 1 : stop + 1] = np.count_nonzero(marked, axis=1)

    if ranks.dtype.kind == "f":
        in_parallel(count_marks, rows, width)
    else:
        offsets[1:] = width
    np.cumsum(offsets, out=offsets)
    choices, places = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.int32)

    def write_marks(start: int, stop: int) -> None:
        step = max(1, _CELLS_PER_PIECE // width)
        for first in range(start, stop, step):
            piece = slice(first, min(first + step, stop))
            cells = np.array(ranks[piece], np.float64, order="C")
            silent = np.zeros(cells.shape, np.bool_) if no_opinion is None else no_opinion[piece].copy()
            _write(cells, silent, offsets[first], choices, places)

    in_parallel(write_marks, rows, width)
    return Marks(offsets, choices, places, counts)


def marks_among(marks: Marks, kept: NDArray[np.int64], num_candidates: int) -> Marks:
    """The marks for the `kept` candidates, numbered by their position in `kept`."""
    renumbered = np.full(num_candidates, -1, np.int32)
    renumbered[kept] = np.arange(len(kept))
    choices = renumbered[marks.choices]
    stays = choices >= 0
    offsets = np.concatenate(([0], np.cumsum(stays)))[marks.offsets]
    places = marks.places[stays]
    in_parallel(close_gaps, len(marks.counts), len(kept), offsets, places, len(kept))
    return Marks(offsets, choices[stays], places, marks.counts)


def _too_wide_for_floats(ranks: NDArray[Any]) -> bool:
    if ranks.dtype.kind == "f":
        return True
    sizes = in_parallel(
        lambda a, b: max(int(ranks[a:b].max()), -int(ranks[a:b].min())), len(ranks), ranks.shape[1]
    )
    return max(sizes) > _LARGEST_EXACT_FLOAT


@kernel_unless_small(one_pass)
def _write(
    ranks: NDArray[np.float64],
    silent: NDArray[np.bool_],
    mark: int,
    choices: NDArray[np.int32],
    places: NDArray[np.int32],
) -> None:
    rows, width = ranks.shape
    values = np.empty(width, np.float64)
    for row in range(rows):
        size, low, high, whole = 0, np.inf, -np.inf, True
        for candidate in range(width):
            rank = ranks[row, candidate]
            if rank == rank and not silent[row, candidate]:
                choices[mark + size], values[size] = candidate, rank
                size += 1
                low, high, whole = min(low, rank), max(high, rank), whole and rank == np.floor(rank)
        if whole and high - low < width:
            for k in range(size):
                places[mark + k] = values[k] - low
        else:
            _place_by_sorting(values[:size], places[mark : mark + size])
        mark += size
        for candidate in range(width):
            if silent[row, candidate]:
                choices[mark], places[mark] = candidate, NO_OPINION
                mark += 1


@kernel_unless_small(one_pass)
def close_gaps(
    start: int, stop: int, offsets: NDArray[np.int64], places: NDArray[np.int32], limit: int
) -> None:
    """Number the places anew on each ballot that has one from `limit` up."""
    for ballot in range(start, stop):
        own = places[offsets[ballot] : offsets[ballot + 1]]
        if len(own) and own.max() >= limit:
            values = own.astype(np.float64)
            _place_by_sorting(values, own)
            silent = values.min() == NO_OPINION  # those take place 0, and all move up by one
            for k in range(len(own) if silent else 0):
                own[k] -= 1


@kernel
def _place_by_sorting(values: NDArray[np.float64], places: NDArray[np.int32]) -> None:
    order = np.argsort(values, kind="mergesort")
    place = 0
    for k in range(len(order)):
        if k > 0 and values[order[k]] != values[order[k - 1]]:
            place += 1
        places[order[k]] = place
