"""Points in, the spanning tree of all their pairs out. It needs only memory that is linear in the points.

Borůvka's rounds ask a search for each point's nearest points in other components: a k-d tree in few
dimensions, and tiles of all distances in many. Every search settles a length with the same float64 terms in
the same order, so all find the same tree. A maximum tree is the minimum tree of the negated lengths.
"""

import numpy as np

from tallytree.cores import num_threads
from tallytree.kernels.backend import Backend
from tallytree.kernels.jit import CELLS_PER_STEP, is_small
from tallytree.kernels.mst.key_order import stable_order
from tallytree.kernels.points.copies import first_copies, hosts_of_copies
from tallytree.kernels.points.cores import first_search
from tallytree.kernels.points.float_filter import FloatFilter
from tallytree.kernels.points.gpu import MOST_SPATIAL_DIMENSIONS, GpuTiles, spatial_tree
from tallytree.kernels.points.kd_tree import KdTree
from tallytree.kernels.points.mismatches import Mismatches
from tallytree.kernels.points.neighbours import Indices, Keys, Search
from tallytree.kernels.points.plain import AllLengths
from tallytree.kernels.points.point_set import Norm, PointSet
from tallytree.kernels.points.rounds import join_points
from tallytree.kernels.threads import taken

TreeEdges = tuple[Indices, Indices, Keys]

# A k-d tree beats the tiles once there are about this many points for each corner of a box.
_POINTS_PER_CORNER = 1024
_ALWAYS_FEW_DIMENSIONS = 4
# With all the rounds: on one core, and on a large GPU.
_SECONDS_PER_CORNER = {"cpu": 3e-7, "cuda": 1e-9}
_SAMPLES_THAT_DOUBLE = {"cpu": 10, "cuda": 40}  # a k-d tree's time
_TERMS_PER_SECOND = {"cpu": 2e10, "cuda": 2e12}
# The GPU's filter, if it can skip nothing; and the values that are sent to it and sorted.
_FILTERED_TERMS_PER_SECOND, _VALUES_PER_SECOND = 7e13, 4e8
# Among all pairs, for each point and each of its samples: many a nearer point enters its list in turn.
_SECONDS_PER_SAMPLE = {"cpu": 2e-7, "cuda": 1e-8}


def _suits_kd_tree(points: PointSet, maximum: bool, backend: Backend) -> bool:
    if maximum or points.norm == Norm.HAMMING:
        return False
    if backend == "cuda":
        return points.dimensions <= MOST_SPATIAL_DIMENSIONS
    return (
        points.dimensions <= _ALWAYS_FEW_DIMENSIONS or points.count >> points.dimensions >= _POINTS_PER_CORNER
    )


def estimated_seconds(points: PointSet, maximum: bool, min_samples: int, backend: Backend) -> float:
    count, dimensions = points.count, points.dimensions
    listing = count * (min_samples - 1) * _SECONDS_PER_SAMPLE[backend]
    if _suits_kd_tree(points, maximum, backend):
        seconds = count * (1 << dimensions) * _SECONDS_PER_CORNER[backend]
        seconds *= 1 + min_samples / _SAMPLES_THAT_DOUBLE[backend]
    elif backend == "cuda" and points.norm == Norm.EUCLIDEAN and not maximum:
        seconds = listing + count**2 * max(dimensions, 128) / _FILTERED_TERMS_PER_SECOND
        seconds += count * dimensions / _VALUES_PER_SECOND
    else:
        seconds = listing + count**2 * (dimensions + 10) / _TERMS_PER_SECOND[backend]
    seconds += count * min_samples**2 / _TERMS_PER_SECOND[backend]
    return seconds / num_threads() if backend == "cpu" else seconds


def point_tree(points: PointSet, maximum: bool, min_samples: int, backend: Backend) -> TreeEdges:
    """Each edge's lower end, higher end, and length or greater core distance. They ascend by their ends."""
    if backend == "cuda" and _suits_kd_tree(points, maximum, backend):
        return spatial_tree(points, min_samples)
    everyone = np.arange(points.count, dtype=np.int32)
    first = everyone if maximum else first_copies(points)
    distinct, copies = everyone[first == everyone], everyone[first != everyone]
    if not len(copies):
        lower, higher, keys, _ = _tree_of_distinct(points, maximum, min_samples, None, backend)
    else:
        originals = np.searchsorted(distinct, first[copies])
        sizes = np.bincount(originals, minlength=len(distinct)) + 1
        lower, higher, keys, cores = _tree_of_distinct(
            points.among(distinct), False, min_samples, sizes, backend
        )
        hosts = hosts_of_copies(lower, higher, keys, cores)[originals]
        lower, higher = distinct[np.concatenate((lower, hosts))], np.concatenate((distinct[higher], copies))
        keys = np.concatenate((keys, cores[originals]))
    order = stable_order(lower.astype(np.int64) * points.count + higher)
    return taken(lower, order), taken(higher, order), np.abs(taken(keys, order))


def _tree_of_distinct(
    points: PointSet, maximum: bool, min_samples: int, copies: np.ndarray | None, backend: Backend
) -> tuple[Indices, Indices, Keys, Keys]:
    """The edges, and each point's core distance."""
    distances = np.zeros(points.count)
    if points.count == 1:
        return np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0), distances
    search = search_among(points, maximum, backend)
    cores, found = first_search(search, min_samples, copies)
    if min_samples > 1:
        distances[search.ids] = cores
    return *join_points(search, cores, found), distances


def search_among(points: PointSet, maximum: bool, backend: Backend) -> Search:
    if backend == "cuda":
        return GpuTiles(points, maximum)
    if is_small(points.count**2 * (points.dimensions + 50) / CELLS_PER_STEP):
        return AllLengths(points, maximum)
    if points.norm == Norm.HAMMING:
        return Mismatches(points, maximum)
    return KdTree(points) if _suits_kd_tree(points, maximum, backend) else FloatFilter(points, maximum)
