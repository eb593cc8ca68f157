"""Nearest points in many dimensions: float32 tiles rule out nearly all pairs, and float64 settles the rest.

The points are centred, scaled and rounded to float32. Rounding moves a point x by at most `_ROUNDING` × |x|,
and so changes a length by no more than both its ends have moved. A pair that matters is at most T long, so
its far end has a norm of at most |query| + T, and the whole margin follows from the query alone. Each step of
a sum loses at most `_ROUNDING` of the sum of its terms' sizes.

A Euclidean tile holds half of the other point's square, less the product. A Manhattan tile holds the length.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import num_threads
from tallytree.kernels.jit import inline, kernel
from tallytree.kernels.points.neighbours import Indices, Keys, Neighbours, replace_worst, sort_heap, term
from tallytree.kernels.points.point_set import Norm, PointSet
from tallytree.kernels.threads import in_parallel
from tallytree.kernels.tiles import TILE_ROWS, empty_strips, fold_differences, fold_products

# A block of this many queries by this many others stays in the caches.
BLOCK = 64
_LANES = 16  # float32 values in a strip
_TERMS_PER_BATCH = 3e10  # on one core
_ROUNDING = 1.01 * 2.0**-24
# What underflow may take: from a length in float64, and from a length or a square in float32.
_UNDERFLOW, _SCALED_UNDERFLOW = 1e-150, 1e-30

Floats = NDArray[np.float32]


class FloatFilter:
    # A search costs about the same however many it lists, and long lists spare most later searches.
    listed, listed_again = 12, 8

    def __init__(self, points: PointSet, maximum: bool) -> None:
        self.ids, self.batch = np.arange(points.count, dtype=np.int32), batch_of(points, _TERMS_PER_BATCH)
        squared, (centre, scale) = points.norm == Norm.EUCLIDEAN, points.centre_and_scale()
        padded = -(-points.count // BLOCK) * BLOCK
        strips, norms = empty_strips(padded, points.dimensions, np.dtype(np.float32)), np.zeros(padded)

        def pack(rows: slice) -> None:
            rounded = ((points.exact(rows) - centre) * scale).astype(np.float32)
            norms[rows][: len(rounded)] = np.linalg.norm(rounded.astype(np.float64), 1 + squared, axis=1)
            fill_strips(strips, rows.start, rounded)

        list(points.by_blocks(pack, BLOCK))
        starts = (norms**2 / 2 * squared).astype(np.float32)
        exact = points.values.view()
        exact.flags.writeable = False  # as a caller's may be; this keeps the kernel to one compiled form
        divisors = np.empty((0, 2)) if points.divisors is None else points.divisors
        self._points = exact, divisors, strips, starts, norms, scale, squared, -1.0 if maximum else 1.0

    def nearest(
        self, queries: Indices, component: Indices, cores: Keys, bounds: Keys, wanted: int
    ) -> Neighbours:
        found, steps = Neighbours.empty(len(queries), wanted), BLOCK * self._points[0].size // 8
        in_parallel(
            _search,
            -(-len(queries) // BLOCK),
            steps,
            queries,
            *self._points,
            component,
            cores,
            *found,
        )
        return found


def batch_of(points: PointSet, terms_on_one_core: float) -> int:
    return (int(terms_on_one_core / points.values.size / BLOCK) + 4) * BLOCK * num_threads()


def fill_strips(strips: NDArray[Any], first: int, rows: NDArray[Any]) -> None:
    """`first` is a multiple of `BLOCK`, and the rows are padded to one with zeros."""
    _, dimensions, lanes = strips.shape
    padded = np.pad(rows, ((0, -len(rows) % BLOCK), (0, 0))).reshape(-1, lanes, dimensions)
    strips[first // lanes :][: len(padded)] = padded.swapaxes(1, 2)


@inline
def gather(strips: NDArray[Any], queries: Indices, own: NDArray[Any]) -> None:
    """Copy some points into strips of their own."""
    lanes = strips.shape[2]
    for row, query in enumerate(queries):
        for k in range(strips.shape[1]):
            own[row // lanes, k, row % lanes] = strips[query // lanes, k, query % lanes]


@inline
def _limit(
    key: float, norm: float, largest: float, scale: float, dimensions: int, squared: bool, sign: float
) -> float:
    """A pair's key is above `key` where its tile's value, times `sign`, is above this."""
    length = max(sign * key + sign * _UNDERFLOW, 0.0) * scale
    far = (norm + length if sign > 0 else largest) * (1 + 4 * _ROUNDING) + _SCALED_UNDERFLOW
    reach = max(length + sign * (_ROUNDING * (norm + far + length) + _SCALED_UNDERFLOW), 0.0)
    lost = 2 * _ROUNDING * (dimensions + 8)
    if squared:
        return sign * (reach * reach - norm * norm) / 2 + 1.5 * lost * far * far + _SCALED_UNDERFLOW
    return sign * reach + lost * reach


@kernel
def _search(
    start: int,
    stop: int,
    queries: Indices,
    exact: NDArray[Any],
    divisors: Keys,
    strips: Floats,
    starts: Floats,
    norms: Keys,
    scale: float,
    squared: bool,
    sign: float,
    component: Indices,
    cores: Keys,
    found: Indices,
    keys: Keys,
    floors: Keys,
) -> None:
    (count, dimensions), wanted, largest = exact.shape, found.shape[1], norms.max()
    sums, unused_weights = np.empty((BLOCK, BLOCK), np.float32), np.empty(dimensions, np.float32)
    own, own_exact = (
        np.zeros((BLOCK // _LANES, dimensions, _LANES), np.float32),
        np.empty((BLOCK + 1, dimensions)),
    )
    for top in range(start * BLOCK, stop * BLOCK, BLOCK):
        block = queries[top : top + BLOCK]
        gather(strips, block, own)
        for row, query in enumerate(block):
            _write_exact(exact, divisors, query, own_exact, row)
        limits, end = np.full(BLOCK, np.inf), top + len(block)
        found[top:end], keys[top:end], floors[top:end] = -1, np.inf, np.inf
        for first in range(0, count, BLOCK):
            others, width = strips[first // _LANES :], np.uint64(min(BLOCK, count - first))
            theirs, first_sums = component[first:], starts[first:]
            for row in range(BLOCK):
                for column in range(BLOCK):
                    sums[row, column] = first_sums[column]
            for strip in range(BLOCK // _LANES):
                for row in range(0, len(block), TILE_ROWS):
                    if squared:
                        fold_products(sums, row, strip, own, others, unused_weights, 0, dimensions)
                    else:
                        fold_differences(sums, row, strip, own, others, unused_weights, 0, dimensions)
            for row, query in enumerate(block):
                at, mine, limit, any_matters = top + row, component[query], limits[row], False
                for column in range(width):
                    any_matters |= (sign * sums[row, column] <= limit) & (theirs[column] != mine)
                for column in range(width if any_matters else np.uint64(0)):
                    other = first + np.int64(column)
                    key = max(cores[query], cores[other])
                    # A later point loses a tie.
                    if sign * sums[row, column] > limits[row] or theirs[column] == mine or key >= floors[at]:
                        continue
                    _write_exact(exact, divisors, other, own_exact, BLOCK)
                    total = 0.0
                    for k in range(dimensions):
                        total += term(own_exact[row, k] - own_exact[BLOCK, k], squared)
                    key = max(key, sign * (np.sqrt(total) if squared else total))
                    if key < floors[at]:
                        replace_worst(found[at], keys[at], wanted, other, key)
                    if keys[at, 0] < floors[at]:
                        floors[at] = keys[at, 0]
                        limits[row] = _limit(
                            floors[at], norms[query], largest, scale, dimensions, squared, sign
                        )
        for at in range(top, end):
            sort_heap(found[at], keys[at])


@inline
def _write_exact(exact: NDArray[Any], divisors: Keys, point: Any, rows: Keys, row: int) -> None:
    for k in range(exact.shape[1]):
        rows[row, k] = exact[point, k]
    for k in range(exact.shape[1] if len(divisors) else 0):
        rows[row, k] = rows[row, k] / divisors[point, 0] / divisors[point, 1]
