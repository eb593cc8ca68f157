"""Points as the kernels take them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import in_order

Result = TypeVar("Result")

_VALUES_PER_BLOCK = 1 << 20
_FEWEST_SHARED = 1 << 18  # values that repay a thread


class Norm(IntEnum):
    """native/points/nearest.h has the same numbers."""

    EUCLIDEAN = 0
    MANHATTAN = 1
    HAMMING = 2


@dataclass(frozen=True)
class PointSet:
    """Rows of float32 or float64 or, under `HAMMING`, of unsigned codes in which 0 is a missing call.

    Given `divisors`, a point is its row divided by both of its own in turn, in float64.
    """

    values: NDArray[Any]
    norm: Norm
    divisors: NDArray[np.float64] | None = None

    @property
    def count(self) -> int:
        return len(self.values)

    @property
    def dimensions(self) -> int:
        return int(self.values.shape[1])

    def exact(self, rows: slice = slice(None)) -> NDArray[np.float64]:
        values = np.asarray(self.values[rows], np.float64)
        return values if self.divisors is None else values / self.divisors[rows, :1] / self.divisors[rows, 1:]

    def among(self, rows: NDArray[Any]) -> "PointSet":
        return replace(
            self, values=self.values[rows], divisors=None if self.divisors is None else self.divisors[rows]
        )

    def by_blocks(self, work: Callable[[slice], Result], multiple: int = 1) -> Iterator[Result]:
        """`work` on the rows, a few at a time and on all cores, so that they are never all float64."""
        size = min(_VALUES_PER_BLOCK, max(self.values.size // 4, _FEWEST_SHARED))
        step = (size // self.dimensions // multiple + 1) * multiple
        return in_order(work, (slice(start, start + step) for start in range(0, self.count, step)), alone=1)

    def scale(self) -> float:
        """The power of two that brings the points' width in each dimension below 1."""

        def ends(rows: slice) -> list[NDArray[np.float64]]:
            block = self.values[rows] if self.divisors is None else self.exact(rows)
            return [block.min(axis=0), block.max(axis=0)]

        widest = np.ptp(np.array(list(self.by_blocks(ends)), np.float64), axis=(0, 1)).max()
        return 2.0 ** -int(np.frexp(max(widest, 1e-150))[1])
