"""Strong components by passes over all links at once, which suits a GPU as a depth-first search does not.

A candidate with no link in, or none out, is a component alone, and is trimmed away. Those whom a pivot both
reaches and is reached by are another. Elections have one large component and few others, so this leaves
little for the search.
"""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.schulze.matrix import LinkBits

Members = NDArray[np.bool_]

UNSETTLED = -1
_MOST_PIVOTS = 3
# A pass costs about a thousandth of the search, so it must settle about that share of the candidates.
_LEAST_SHARE = 1 / 1000
_MOST_PASSES_PER_PIVOT = 200


def trimmed_components(bits: LinkBits, size: int, padded_size: int) -> NDArray[np.int32]:
    """For each candidate, one member of its component, or `UNSETTLED`. No component is settled in part."""

    def neighbours(starts: Members, ends: Members) -> Members:
        """Those that `starts` link to, and those that link to `ends`."""
        sets = np.packbits([starts, ends], axis=1, bitorder="little").view(np.uint64)
        return np.unpackbits(bits.neighbours(sets).view(np.uint8), axis=1, bitorder="little").view(np.bool_)

    leaders, left = np.arange(padded_size, dtype=np.int32), np.arange(padded_size) < size
    for pivots in range(_MOST_PIVOTS + 1):
        while before := np.count_nonzero(left):
            left &= neighbours(left, left).all(axis=0)
            if before - np.count_nonzero(left) <= _LEAST_SHARE * size:
                break
        if pivots == _MOST_PIVOTS or not left.any():
            break
        pivot = np.flatnonzero(left)[np.count_nonzero(left) // 2]
        reached = frontier = np.tile(np.arange(padded_size) == pivot, (2, 1))
        for _ in range(_MOST_PASSES_PER_PIVOT):
            if not (frontier := neighbours(*frontier) & left & ~reached).any():
                break
            reached = reached | frontier
        else:
            break
        component = reached.all(axis=0)
        leaders[component], left[component] = pivot, False
    leaders[left] = UNSETTLED
    return leaders[:size]
