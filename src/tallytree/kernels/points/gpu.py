"""The searches in native/points: a whole tree in few dimensions, and the nearest of all points in many."""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels import cuda
from tallytree.kernels.points.neighbours import Indices, Keys, Neighbours
from tallytree.kernels.points.point_set import Norm, PointSet
from tallytree.progress import advance

MOST_SPATIAL_DIMENSIONS = 8
# Half precision ends at 65,504.
_HALF_SCALE = 2.0**14
_FILTER_CHUNK = 128  # the filter pads the dimensions to a multiple of this
# For each point, beside its coordinates; and for the lists of one batch.
_BYTES_PER_POINT, _LIST_BYTES = 32, 12 << 25


def spatial_tree(points: PointSet, min_samples: int) -> tuple[Indices, Indices, Keys]:
    size = cuda.native().spatial_tree_bytes(points.count, points.dimensions, min_samples)
    cuda.check_memory(size, f"a tree of {points.count:,} points")
    edges: tuple[Indices, Indices, Keys] = cuda.native().spatial_tree(
        points.exact(), points.norm == Norm.EUCLIDEAN, min_samples, advance
    )
    return edges


class GpuTiles:
    # A batch just fills an H100 six times. Among a million points it takes about a second.
    listed, listed_again, batch, fewest_scouted = 12, 8, 200_000, 1 << 16

    def __init__(self, points: PointSet, maximum: bool) -> None:
        self.ids, self._maximum = np.arange(points.count, dtype=np.int32), maximum
        filtered, planes, width = points.norm == Norm.EUCLIDEAN and not maximum, 0, points.dimensions
        if points.norm == Norm.HAMMING:
            planes = 1 + int(max(points.by_blocks(lambda rows: points.values[rows].max()))).bit_length()
            width, self.listed, self.listed_again = -(-width // 64) * planes, 24, 24
        row_bytes = 8 * width + 2 * (width + _FILTER_CHUNK) * filtered + _BYTES_PER_POINT
        lists = min(_LIST_BYTES, 12 * points.count**2)
        cuda.check_memory(points.count * row_bytes + lists, f"a tree of {points.count:,} points")
        self._points = cuda.native().DevicePoints(points.count, width, int(points.norm), planes)

        def fill(rows: slice) -> None:
            words = _bit_planes(points.values[rows], planes) if planes else points.exact(rows).view(np.uint64)
            self._points.fill_rows(rows.start, words)

        list(points.by_blocks(fill))
        if filtered:
            centre, scale = points.centre_and_scale()
            self._points.prepare_filter(centre, scale * _HALF_SCALE)

    def nearest(
        self, queries: Indices, component: Indices, cores: Keys, bounds: Keys, wanted: int
    ) -> Neighbours:
        points, keys = self._points.nearest_outside(queries, component, cores, self._maximum, wanted)
        return Neighbours(points, keys, keys[:, -1].copy())


def _bit_planes(codes: NDArray[np.unsignedinteger], planes: int) -> NDArray[np.uint64]:
    """For each 64 columns: a word of those that are not missing, and then one for each bit of the codes."""
    codes = np.pad(codes, ((0, 0), (0, -codes.shape[1] % 64)))
    bits = [codes != 0, *(codes & 1 << bit != 0 for bit in range(planes - 1))]
    return np.stack([np.packbits(plane, axis=1).view(np.uint64) for plane in bits], axis=2).reshape(
        len(codes), -1
    )
