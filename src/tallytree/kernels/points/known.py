"""New points against known ones, on the CPU: the nearest few of each, or the nearest in each group."""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small
from tallytree.kernels.points.dispatch import search_among
from tallytree.kernels.points.kd_tree import KdTree
from tallytree.kernels.points.neighbours import Indices, Keys
from tallytree.kernels.points.point_set import Norm, PointSet
from tallytree.kernels.threads import in_parallel

# So many sums stay in the first cache while all dimensions are added to them.
_SUMS_AT_ONCE = 512


def nearest_known(points: PointSet, known: int, wanted: int) -> tuple[Indices, Keys]:
    """For each point after the first `known`, the nearest of those and their lengths, ascending.

    The new points are one component and the known ones another, so any search of the tree's serves.
    """
    search = search_among(points, False, "cpu")
    if isinstance(search, KdTree):
        search.shares_bounds = False
    is_new = search.ids >= known
    queries = np.flatnonzero(is_new).astype(np.int32)
    cores, bounds = np.full(points.count, -np.inf), np.full(points.count, np.inf)
    found, lengths, _ = search.nearest(queries, is_new.astype(np.int32), cores, bounds, wanted)
    order = np.argsort(search.ids[queries])
    return search.ids[found[order]], lengths[order]


def least_lengths(rows: Keys, groups: NDArray[np.int64], columns: Keys, norm: Norm) -> Keys:
    """Groups × columns: from each column's point to the nearest of the rows in each group.

    The rows' `groups` ascend from 0. Under `HAMMING`, no call may be missing.
    """
    least = np.full((groups[-1] + 1, columns.shape[1]), np.inf)
    points = np.ascontiguousarray(rows), groups, np.ascontiguousarray(columns), int(norm)
    in_parallel(_lower, columns.shape[1], rows.size // 4 + 1, *points, least)
    return np.sqrt(least, out=least) if norm == Norm.EUCLIDEAN else least


@kernel_unless_small(lambda start, stop, rows, *_: (stop - start) * rows.size)
def _lower(
    start: int, stop: int, rows: Keys, groups: NDArray[np.int64], columns: Keys, norm: int, least: Keys
) -> None:
    for first in range(start, stop, _SUMS_AT_ONCE):
        last = min(first + _SUMS_AT_ONCE, stop)
        sums = np.zeros(last - first)
        for row in range(len(rows)):
            for k in range(len(columns)):
                at, others = rows[row, k], columns[k, first:last]
                for other in range(len(sums)):
                    gap = abs(at - others[other])
                    sums[other] += gap * gap if norm == 0 else gap if norm == 1 else min(gap, 1.0)
            own = least[groups[row], first:last]
            for other in range(len(sums)):
                own[other], sums[other] = min(own[other], sums[other]), 0.0
