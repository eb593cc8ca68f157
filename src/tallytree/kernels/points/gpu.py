"""The searches in native/points: a whole tree in few dimensions, and the nearest of all points in many."""

from bisect import bisect_right
from functools import partial
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels import cuda
from tallytree.kernels.points.neighbours import Indices, Keys, Neighbours
from tallytree.kernels.points.point_set import Norm, PointSet
from tallytree.progress import advance

MOST_SPATIAL_DIMENSIONS = 8
# For each point, beside its coordinates, while it is sorted or searched; and for the lists of one batch.
_BYTES_PER_POINT, _LIST_BYTES = 40, 12 << 25
_PADDING = 128  # of the queries and their dimensions, which the filter copies in half precision
_SHARE_FOR_CELLS = 0.25  # of the card's spare memory, at most


def spatial_tree(points: PointSet, min_samples: int) -> tuple[Indices, Indices, Keys]:
    size = cuda.native().spatial_tree_bytes(points.count, points.dimensions, min_samples)
    cuda.check_memory(size, f"a tree of {points.count:,} points")
    values = points.values if points.divisors is None else points.exact()
    edges: tuple[Indices, Indices, Keys] = cuda.native().spatial_tree(
        values, points.norm == Norm.EUCLIDEAN, min_samples, advance
    )
    return edges


class GpuTiles:
    # A batch just fills an H100 six times. Among a million points it takes under a second.
    listed, listed_again, batch, fewest_scouted = 12, 8, 200_000, 1 << 16

    def __init__(self, points: PointSet, maximum: bool) -> None:
        self.ids, self._maximum = np.arange(points.count, dtype=np.int32), maximum
        filtered, planes, width = points.norm == Norm.EUCLIDEAN and not maximum, 0, points.dimensions
        if points.norm == Norm.HAMMING:
            planes = 1 + int(max(points.by_blocks(lambda rows: points.values[rows].max()))).bit_length()
            width, self.listed, self.listed_again = -(-width // 64) * planes, 24, 24
        size = points.count * (8 * width + _BYTES_PER_POINT) + min(_LIST_BYTES, 12 * points.count**2)
        if filtered:
            size += cuda.native().cells_bytes(points.count, width, 1)
            size += 2 * (min(points.count, self.batch) + _PADDING) * (width + _PADDING)
        cuda.check_memory(size, f"a tree of {points.count:,} points")
        spare_bytes = max(cuda.free_memory() - size, 0)
        self._points = cuda.native().DevicePoints(points.count, width, int(points.norm), planes)

        def fill(rows: slice) -> None:
            words = _bit_planes(points.values[rows], planes) if planes else points.exact(rows).view(np.uint64)
            self._points.fill_rows(rows.start, words)

        list(points.by_blocks(fill))
        if filtered:
            self.ids = self._points.sort_into_cells(_first_centres(points, spare_bytes))

    def nearest(
        self, queries: Indices, component: Indices, cores: Keys, bounds: Keys, wanted: int
    ) -> Neighbours:
        found = self._points.nearest_outside(queries, component, cores, bounds, self._maximum, wanted)
        return Neighbours(*found)


def _first_centres(points: PointSet, spare_bytes: int) -> Keys:
    """√n random points, or fewer on a small card: the filter keeps a number for each point and cell."""
    size = partial(cuda.native().cells_bytes, points.count, points.dimensions)
    most = size(1) + spare_bytes * _SHARE_FOR_CELLS
    count = bisect_right(range(1, isqrt(points.count) + 1), most, key=size)
    return points.among(np.random.default_rng(0).choice(points.count, count, replace=False)).exact()


def _bit_planes(codes: NDArray[np.unsignedinteger], planes: int) -> NDArray[np.uint64]:
    """For each 64 columns: a word of those that are not missing, and then one for each bit of the codes."""
    codes = np.pad(codes, ((0, 0), (0, -codes.shape[1] % 64)))
    bits = [codes != 0, *(codes & 1 << bit != 0 for bit in range(planes - 1))]
    return np.stack([np.packbits(plane, axis=1).view(np.uint64) for plane in bits], axis=2).reshape(
        len(codes), -1
    )
