"""New points against known ones, on the CPU: the nearest few of each, or all lengths."""

import numpy as np

from tallytree.kernels.jit import kernel_unless_small
from tallytree.kernels.points.dispatch import search_among
from tallytree.kernels.points.kd_tree import KdTree
from tallytree.kernels.points.neighbours import Indices, Keys
from tallytree.kernels.points.point_set import Norm, PointSet
from tallytree.kernels.threads import in_parallel

# So many sums stay in the first cache while all dimensions are added to them.
_SUMS_AT_ONCE = 1024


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


def all_lengths(rows: Keys, columns: Keys, norm: Norm) -> Keys:
    """Rows × columns, each of which is a point. Under `HAMMING`, no call may be missing."""
    sums = np.zeros((len(rows), columns.shape[1]))
    in_parallel(
        _add_terms, len(rows), columns.size // 4, np.ascontiguousarray(rows), columns, int(norm), sums
    )
    return np.sqrt(sums, out=sums) if norm == Norm.EUCLIDEAN else sums


@kernel_unless_small(lambda start, stop, rows, columns, *_: (stop - start) * columns.size)
def _add_terms(start: int, stop: int, rows: Keys, columns: Keys, norm: int, sums: Keys) -> None:
    for first in range(0, columns.shape[1], _SUMS_AT_ONCE):
        for row in range(start, stop):
            own = sums[row, first : first + _SUMS_AT_ONCE]
            for k in range(len(columns)):
                at, others = rows[row, k], columns[k, first : first + _SUMS_AT_ONCE]
                for other in range(len(own)):
                    gap = abs(at - others[other])
                    own[other] += gap * gap if norm == 0 else gap if norm == 1 else min(gap, 1.0)
