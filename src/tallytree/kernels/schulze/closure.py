"""Links in, strongest paths out, in place: blocked Floyd–Warshall, n³ cells.

Each round closes the pivots' own tile, extends the pivots' rows through it, and then extends every other
row through those. The pivots' columns need no phase of their own, as they are part of the other rows.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel
from tallytree.kernels.schulze.matrix import Advance
from tallytree.kernels.threads import in_parallel
from tallytree.kernels.tiles import TILE_ROWS, empty_strips, fold_paths


def close(cells: NDArray[Any], tile_size: int, advance: Advance) -> None:
    """The side of `cells` is a multiple of 64, and `tile_size` one of 32."""
    size = len(cells)
    left, right = (empty_strips(size, tile_size, cells.dtype) for _ in range(2))
    strips, _, lanes = right.shape
    for first in range(0, size, tile_size):
        last = min(first + tile_size, size)
        own = cells[first:last, first:last].copy()
        close_small(own)
        cells[first:last, first:last] = own
        steps = size * (last - first)
        for begin, end, among_pivots in ((first // lanes, last // lanes, True), (0, strips, False)):
            right[:, : last - first] = cells[first:last].reshape(-1, strips, lanes).swapaxes(0, 1)
            in_parallel(_extend, end - begin, steps, begin, among_pivots, cells, left, right, first, last)
        advance(last / size)
    np.fill_diagonal(cells, 0)


@kernel
def close_small(cells: NDArray[Any]) -> None:
    """Floyd–Warshall on a matrix that fits the cache."""
    size = len(cells)
    onward = np.empty(size, cells.dtype)
    for pivot in range(size):
        for j in range(size):
            onward[j] = cells[pivot, j]
        for i in range(size):
            row, to_pivot = cells[i], cells[i, pivot]
            for j in range(size):
                row[j] = max(row[j], min(to_pivot, onward[j]))


@kernel
def _extend(
    start: int,
    stop: int,
    offset: int,
    among_pivots: bool,
    cells: NDArray[Any],
    left: NDArray[Any],
    right: NDArray[Any],
    first: int,
    last: int,
) -> None:
    """Extend the paths from some strips of rows through the pivots from `first` up to `last`."""
    strips, _, lanes = right.shape
    unused_weights = cells[0]
    for own in range(offset + start, offset + stop):
        top = own * lanes
        if (first <= top < last) != among_pivots:
            continue
        for lane in range(lanes):
            for step in range(last - first):
                left[own, step, lane] = cells[top + lane, first + step]
        for strip in range(strips):
            for row in range(top, top + lanes, TILE_ROWS):
                fold_paths(cells, row, strip, left, right, unused_weights, 0, last - first)
