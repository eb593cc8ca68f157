"""Tiers of a few candidates, straight from the definition: close the links, then place the unbeaten first."""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small
from tallytree.kernels.schulze.closure import close_small


@kernel_unless_small(lambda links, *_: len(links) ** 3)
def rank_small_groups(
    links: NDArray[np.uint32], ends: NDArray[np.int64], heights: NDArray[np.int64]
) -> NDArray[np.int64]:
    """The first tier of each block within its group. Groups lie along the diagonal, up to each of `ends`."""
    starts = np.zeros(len(links), np.int64)
    first = 0
    for last in ends:
        size = last - first
        paths = np.empty((size, size), np.uint32)
        for i in range(size):
            for j in range(size):
                paths[i, j] = links[first + i, first + j]
        close_small(paths)
        defeats = np.zeros(size, np.int64)
        for i in range(size):
            for j in range(size):
                defeats[j] += paths[i, j] > paths[j, i]
        # Beating is transitive, so whoever beats a block has fewer defeats than it, and is placed before it.
        for level in range(1, size):
            for j in range(size):
                if defeats[j] == level:
                    for i in range(size):
                        if paths[i, j] > paths[j, i]:
                            starts[first + j] = max(starts[first + j], starts[first + i] + heights[first + i])
        first = last
    return starts
