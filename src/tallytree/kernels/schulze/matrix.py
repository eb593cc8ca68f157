"""The square matrix that the Schulze kernels pass along, on the host or on the GPU."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

Advance = Callable[[float], None]


class Measure(IntEnum):
    """The 64-bit key that stands for a link's strength. native/schulze/links.cu has the same numbers."""

    VOTES = 0
    MARGIN = 1
    BOTH_VOTES = 2  # the winning votes in the high half, and the losing votes in the low half


class LinkBits(Protocol):
    """The links at or above a threshold."""

    def neighbours(self, sets: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """For two sets as rows of bits: those that the first links to, and those that link to the second."""


class Matrix(Protocol):
    """Cells are unsigned, of 2, 4 or (for counts alone) 8 bytes. The diagonal is 0."""

    @property
    def size(self) -> int: ...

    @property
    def padded_size(self) -> int:
        """A multiple of 64. The cells past `size` are 0."""

    def copy_to(self, out: NDArray[Any]) -> None:
        """Fill a contiguous `size` × `size` array of integers that are wide enough."""

    def distinct(self, measure: int, most: int) -> NDArray[np.uint64] | None:
        """The distinct keys of the links in these counts, in any order; None if there are over `most`."""

    def links(
        self, measure: int, keys: NDArray[np.uint64], codes: NDArray[np.uint32], cell_bytes: int
    ) -> Self:
        """The links in these counts. Each holds the code of its key, or without sorted `keys`, the key."""

    def close(self, tile_size: int, advance: Advance) -> None:
        """Turn links into strongest paths."""

    def at_least(self, least: int, bits: NDArray[np.uint64]) -> None:
        """Set bit j of row i where cell (i, j) is at least `least`, and clear the others."""

    def bits_at_least(self, least: int) -> LinkBits | None:
        """The same bits, left on the GPU. The host has no use for them."""

    def regroup(self, members: NDArray[np.int32], groups: NDArray[np.int32], count: int) -> Self:
        """The strongest links between `count` groups, where `members[k]` is in `groups[k]`."""

    def free(self) -> None:
        """Give the memory back now. The matrix must not be used again."""


def cell_bytes_for(largest: int) -> int:
    return 2 if largest < 2**16 else 4 if largest < 2**32 else 8


def to_array(matrix: Matrix, dtype: Any) -> NDArray[Any]:
    out = np.empty((matrix.size, matrix.size), dtype)
    matrix.copy_to(out)
    return out
