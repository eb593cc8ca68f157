"""Nearest profiles, from all counts of the columns that differ: n × columns steps for each one searched."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel
from tallytree.kernels.points.neighbours import BLOCK, Indices, Keys, Neighbours, batch_of, insert
from tallytree.kernels.points.point_set import PointSet
from tallytree.kernels.threads import in_parallel
from tallytree.kernels.tiles import TILE_ROWS, empty_strips, fold_mismatches

_CELLS_PER_BATCH = 1e10  # on one core


class Mismatches:
    listed, listed_again, fewest_scouted = 24, 24, 1024

    def __init__(self, points: PointSet, maximum: bool) -> None:
        self.ids, self.batch = np.arange(points.count, dtype=np.int32), batch_of(points, _CELLS_PER_BATCH)
        # A tile counts in the codes' own type.
        dtype = np.promote_types(points.values.dtype, np.min_scalar_type(points.dimensions))
        self._strips = empty_strips(-(-points.count // BLOCK) * BLOCK, points.dimensions, dtype)
        list(
            points.by_blocks(lambda rows: _fill_strips(self._strips, rows.start, points.values[rows]), BLOCK)
        )
        self._sign = -1.0 if maximum else 1.0

    def nearest(
        self, queries: Indices, component: Indices, cores: Keys, bounds: Keys, wanted: int
    ) -> Neighbours:
        found, steps = Neighbours.empty(len(queries), wanted), BLOCK * self._strips.size // 8
        points = self._strips, self._sign, self.ids, component, cores
        in_parallel(_search, -(-len(queries) // BLOCK), steps, queries, *points, *found)
        return found


def _fill_strips(strips: NDArray[Any], first: int, rows: NDArray[Any]) -> None:
    """`first` is a multiple of `BLOCK`, and the rows are padded to one with zeros."""
    _, dimensions, lanes = strips.shape
    padded = np.pad(rows, ((0, -len(rows) % BLOCK), (0, 0))).reshape(-1, lanes, dimensions)
    strips[first // lanes :][: len(padded)] = padded.swapaxes(1, 2)


@kernel
def _search(
    start: int,
    stop: int,
    queries: Indices,
    strips: NDArray[Any],
    sign: float,
    ids: Indices,
    component: Indices,
    cores: Keys,
    found: Indices,
    keys: Keys,
    floors: Keys,
) -> None:
    (_, columns, lanes), wanted = strips.shape, found.shape[1]
    sums, zeros = np.empty((BLOCK, BLOCK), strips.dtype), np.zeros(BLOCK, strips.dtype)
    own = np.zeros((BLOCK // lanes, columns, lanes), strips.dtype)
    for top in range(start * BLOCK, stop * BLOCK, BLOCK):
        block, sizes = queries[top : top + BLOCK], np.zeros(BLOCK, np.int64)
        for row, query in enumerate(block):
            for k in range(columns):
                own[row // lanes, k, row % lanes] = strips[query // lanes, k, query % lanes]
        floors[top : top + len(block)] = np.inf
        for first in range(0, len(component), BLOCK):
            others = strips[first // lanes :]
            for strip in range(BLOCK // lanes):
                for row in range(0, len(block), TILE_ROWS):
                    fold_mismatches(sums, row, strip, own, others, zeros, 0, columns)
            for row, query in enumerate(block):
                at = top + row
                for other in range(first, min(first + BLOCK, len(component))):
                    key = max(sign * sums[row, other - first], cores[query], cores[other])
                    if key < floors[at] and component[other] != component[query]:  # a later point loses a tie
                        sizes[row] = insert(found[at], keys[at], ids, sizes[row], other, key)
                        floors[at] = keys[at, wanted - 1] if sizes[row] == wanted else np.inf
        for row in range(len(block)):
            found[top + row, sizes[row] :] = -1
