"""Points in, the spanning tree of all their pairs out, in memory that is linear in the points.

Borůvka's rounds ask a search for each point's nearest points in other components: a k-d tree in few
dimensions, and tiles of all distances in many. Every search adds up the same float64 terms in the same
order, so all find the same tree. A maximum tree is the minimum tree of the negated lengths.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.cores import num_threads
from tallytree.kernels import cuda
from tallytree.kernels.backend import Backend
from tallytree.kernels.points.neighbours import Neighbours, Search

TreeEdges = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]

# A k-d tree prunes little unless there are about this many points for each corner of a box.
_POINTS_PER_CORNER = 16
_ALWAYS_FEW_DIMENSIONS = 4
# On one core.
_TERMS_PER_SECOND = 5e9
_SECONDS_PER_CORNER = 1e-6


def suits_space_tree(count: int, dimensions: int, maximum: bool) -> bool:
    return not maximum and (dimensions <= _ALWAYS_FEW_DIMENSIONS or count >> dimensions >= _POINTS_PER_CORNER)


def cpu_seconds(count: int, dimensions: int, maximum: bool = False) -> float:
    if suits_space_tree(count, dimensions, maximum):
        return count * (1 << dimensions) * _SECONDS_PER_CORNER / num_threads()
    return count**2 * (dimensions + 10) / _TERMS_PER_SECOND / num_threads()


def point_tree(points: NDArray[np.float64], squared: bool, maximum: bool, backend: Backend) -> TreeEdges:
    """Each edge's lower end, higher end and length. `squared` picks the Euclidean length over Manhattan's."""
    from tallytree.kernels.points.rounds import join_points

    everyone = np.arange(len(points))
    first_copy = everyone if maximum else _first_copies(points)
    distinct, copies = np.flatnonzero(first_copy == everyone), np.flatnonzero(first_copy != everyone)
    lower, higher, keys = join_points(_search(points[distinct], squared, maximum, backend))
    return (
        np.concatenate((distinct[lower], first_copy[copies])),
        np.concatenate((distinct[higher], copies)),
        np.concatenate((np.abs(keys), np.zeros(len(copies)))),
    )


def _first_copies(points: NDArray[np.float64]) -> NDArray[np.int64]:
    """Equal points hang on the first of them, and leave the search, where they could not be pruned."""
    rows = pa.Array.from_buffers(pa.binary(points[0].nbytes), len(points), [None, pa.py_buffer(points + 0.0)])
    kinds: NDArray[np.int32] = rows.dictionary_encode().indices.to_numpy()  # numbered as they first appear
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(kinds), prepend=-1))
    return firsts[kinds]


def _search(points: NDArray[np.float64], squared: bool, maximum: bool, backend: Backend) -> Search:
    from tallytree.kernels.points.distance_tiles import DistanceTiles
    from tallytree.kernels.points.kd_tree import KdTree

    if backend == "cuda":
        return _GpuSearch(points, squared, maximum)
    if suits_space_tree(len(points), points.shape[1], maximum):
        return KdTree(points, squared)
    return DistanceTiles(points, squared, maximum)


class _GpuSearch:
    listed = 1

    def __init__(self, points: NDArray[np.float64], squared: bool, maximum: bool) -> None:
        cuda.check_memory(2 * points.nbytes + 32 * len(points), f"a tree of {len(points):,} points")
        self.ids = np.arange(len(points), dtype=np.int32)
        self._arguments = points, squared, maximum

    def find(
        self,
        queries: NDArray[np.int32],
        component: NDArray[np.int32],
        bounds: NDArray[np.float64],
        found: Neighbours,
    ) -> None:
        nearest, keys = cuda.native().nearest_outside(*self._arguments, queries, component)
        found.points[queries, 0], found.keys[queries, 0], found.floors[queries] = nearest, keys, keys
