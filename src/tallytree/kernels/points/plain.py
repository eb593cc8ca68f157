"""The plain search: all lengths at once in NumPy, for points that are too few to repay loading Numba."""

import numpy as np

from tallytree.kernels.points.neighbours import NEVER, Indices, Keys, Neighbours
from tallytree.kernels.points.point_set import Norm, PointSet


def all_lengths(points: PointSet) -> Keys:
    sums = np.zeros((points.count, points.count))
    for column in points.exact().T:
        differences = np.abs(column[:, None] - column)
        if points.norm == Norm.HAMMING:
            sums += (differences > 0) & (column[:, None] > 0) & (column > 0)
        else:
            sums += differences**2 if points.norm == Norm.EUCLIDEAN else differences
    return np.sqrt(sums) if points.norm == Norm.EUCLIDEAN else sums


class AllLengths:
    listed, listed_again, fewest_scouted = 4, 4, NEVER

    def __init__(self, points: PointSet, maximum: bool) -> None:
        self.ids, self.batch = np.arange(points.count, dtype=np.int32), points.count
        self._lengths = all_lengths(points) * (-1 if maximum else 1)

    def nearest(
        self, queries: Indices, component: Indices, cores: Keys, bounds: Keys, wanted: int
    ) -> Neighbours:
        keys = np.maximum(self._lengths[queries], np.maximum(cores[queries, None], cores))
        keys[component[queries, None] == component] = np.inf
        points = np.argsort(keys, axis=1, kind="stable")[:, :wanted]
        keys = np.take_along_axis(keys, points, axis=1)
        return Neighbours(np.where(keys < np.inf, points, -1).astype(np.int32), keys, keys[:, -1].copy())
