"""Nearest points in other components, from all distances: n × dimensions terms for each point searched."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel
from tallytree.kernels.points.neighbours import Neighbours
from tallytree.kernels.points.rounds import Indices, Keys, insert, sum_limit
from tallytree.kernels.threads import in_parallel
from tallytree.kernels.tiles import TILE_ROWS, empty_strips, fold_differences, fold_squares

_LANES = 8  # float64 values in a strip
# A block of this many queries by this many others stays in the caches.
_BLOCK = 64


class DistanceTiles:
    # A search costs the same however many it lists, and long lists spare most later searches.
    listed = 12

    def __init__(self, points: NDArray[np.float64], squared: bool, maximum: bool) -> None:
        self.ids = np.arange(len(points), dtype=np.int32)
        self._points, self._squared, self._sign = points, squared, -1.0 if maximum else 1.0
        self._strips = _packed(points)

    def find(self, queries: Indices, component: Indices, bounds: Keys, found: Neighbours) -> None:
        askers = _packed(self._points[queries])
        blocks, steps = -(-len(queries) // _BLOCK), _BLOCK * self._points.size
        in_parallel(
            _search,
            blocks,
            steps,
            queries,
            askers,
            self._strips,
            self.ids,
            component,
            self._squared,
            self._sign,
            *found,
        )


def _packed(points: NDArray[np.float64]) -> NDArray[Any]:
    padded = np.pad(points, ((0, -len(points) % _BLOCK), (0, 0)))
    strips = empty_strips(len(padded), points.shape[1], padded.dtype)
    strips[:] = padded.reshape(-1, _LANES, points.shape[1]).swapaxes(1, 2)
    return strips


@kernel
def _search(
    start: int,
    stop: int,
    queries: Indices,
    askers: Keys,
    strips: Keys,
    ids: Indices,
    component: Indices,
    squared: bool,
    sign: float,
    found: Indices,
    found_keys: Keys,
    floors: Keys,
) -> None:
    dimensions, listed = strips.shape[1], found.shape[1]
    sums, unused_weights = np.empty((_BLOCK, _BLOCK)), np.empty(dimensions)
    for top in range(start * _BLOCK, stop * _BLOCK, _BLOCK):
        block, left = queries[top : top + _BLOCK], askers[top // _LANES :]
        sizes, limits = np.zeros(_BLOCK, np.int64), np.full(_BLOCK, np.inf)
        for first in range(0, len(component), _BLOCK):
            right = strips[first // _LANES :]
            sums.fill(0.0)
            for strip in range(_BLOCK // _LANES):
                for row in range(0, len(block), TILE_ROWS):
                    if squared:
                        fold_squares(sums, row, strip, left, right, unused_weights, 0, dimensions)
                    else:
                        fold_differences(sums, row, strip, left, right, unused_weights, 0, dimensions)
            for row, query in enumerate(block):
                for column in range(min(_BLOCK, len(component) - first)):
                    total = sums[row, column]
                    if sign * total <= limits[row] and component[first + column] != component[query]:
                        key = sign * (np.sqrt(total) if squared else total)
                        sizes[row] = insert(
                            found[query], found_keys[query], ids, sizes[row], first + column, key
                        )
                        if sizes[row] == listed:
                            limits[row] = sum_limit(found_keys[query, listed - 1], squared)
        for row, query in enumerate(block):
            found[query, sizes[row] :] = -1
            floors[query] = found_keys[query, sizes[row] - 1]
