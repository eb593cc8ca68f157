"""Points in balls of near ones, each as its float32 offset from its own ball's centre.

So a tight group keeps its precision however far from the others it lies, and a search can skip a whole ball.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.points.neighbours import Keys
from tallytree.kernels.points.point_set import Norm, PointSet
from tallytree.kernels.tiles import empty_strips

BALL_POINTS = 64
LANES = 16  # float32 values in a strip

Floats = NDArray[np.float32]


class Balls(NamedTuple):
    """Centres, radii and offsets are times `scale`. A ball's first point starts a strip."""

    firsts: NDArray[np.int64]  # each ball's first point, and then the number of points
    first_strips: NDArray[np.int64]
    centres: Keys
    radii: Keys
    strips: Floats
    half_squares: Floats  # of the offsets, by lane; 0 unless the norm is Euclidean
    scale: float

    @classmethod
    def of(cls, points: PointSet, ids: NDArray[Any], cell_sizes: NDArray[Any], scale: float) -> "Balls":
        """`ids` has the points of one cell after another. No ball spans two cells."""
        in_cell = np.arange(len(ids)) - np.repeat(np.cumsum(cell_sizes) - cell_sizes, cell_sizes)
        firsts = np.append(np.flatnonzero(in_cell % BALL_POINTS == 0), len(ids))
        sizes, squared = np.diff(firsts), points.norm == Norm.EUCLIDEAN
        first_strips = np.append(0, np.cumsum(-(-sizes // LANES)))
        lanes = np.repeat(first_strips[:-1] * LANES, sizes) + in_cell % BALL_POINTS
        strips = empty_strips(first_strips[-1] * LANES, points.dimensions, np.dtype(np.float32))
        half_squares = np.zeros(len(strips) * LANES, np.float32)
        centres, radii = np.empty((len(sizes), points.dimensions)), np.empty(len(sizes))

        def pack(rows: slice) -> None:
            low, high = np.searchsorted(firsts[:-1], (rows.start, rows.stop))
            own, starts = slice(firsts[low], firsts[high]), firsts[low:high] - firsts[low]
            offsets = points.among(ids[own]).exact() * scale
            # The mean is taken from the first point, so that it is exact where the points agree.
            from_first = offsets - np.repeat(offsets[starts], sizes[low:high], axis=0)
            centres[low:high] = offsets[starts] + np.add.reduceat(from_first, starts) / sizes[low:high, None]
            offsets -= np.repeat(centres[low:high], sizes[low:high], axis=0)
            norms = np.linalg.norm(offsets, 1 + squared, axis=1)
            radii[low:high] = np.maximum.reduceat(norms, starts)
            half_squares[lanes[own]] = norms**2 / 2 * squared
            strips[first_strips[low] : first_strips[high]] = 0
            strips[lanes[own] // LANES, :, lanes[own] % LANES] = offsets

        list(points.by_blocks(pack))
        return cls(firsts, first_strips, centres, radii, strips, half_squares, scale)
