"""Links in, who reaches whom out: single strongest paths, and the Smith and Schwartz sets.

Both read the links as bits above a threshold, in n² / 8 bytes, so the matrix stays where it is.
"""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.schulze.components import Bits, strong_components
from tallytree.kernels.schulze.matrix import Matrix
from tallytree.kernels.schulze.strengths import Links

Positions = NDArray[np.intp]

# Rows of bits are gathered this many at a time, to bound the copy.
_ROWS = 1024


def strongest_path(links: Links, start: int, end: int) -> tuple[int, list[int]]:
    """The strength's code and a shortest path that has it, or 0 and no path. O(n² log W), by bisection."""
    bits = _room(links.matrix)
    low, high, middle = 0, links.strongest + 1, 1
    best: list[int] = []
    while high - low > 1:
        links.matrix.at_least(middle, bits)
        if path := _shortest_path(bits, start, end):
            low, best = middle, path
        else:
            high = middle
        middle = (low + high) // 2
    return low, best


def top_sets(links: Links) -> tuple[Positions, Positions]:
    """The Smith set and the Schwartz set."""
    size = links.matrix.size
    beats, beaten_by = _room(links.matrix), _room(links.matrix)
    links.matrix.at_least(1, beats)
    component, _ = strong_components(beats, beaten_by, size)
    # The Schwartz set is the components that no link enters.
    unentered = np.bitwise_or.reduce(beaten_by[:size], axis=1) == 0
    for cycle in np.flatnonzero(np.bincount(component) > 1):
        members = np.flatnonzero(component == cycle)
        unentered[members] = (component[_positions(_union(beaten_by, members))] == cycle).all()
    # The Smith set is the first component when a tie, too, links two candidates.
    component, _ = strong_components(np.invert(beaten_by, out=beaten_by), np.invert(beats, out=beats), size)
    return np.flatnonzero(component == 0), np.flatnonzero(unentered)


def _shortest_path(bits: Bits, start: int, end: int) -> list[int]:
    seen = np.zeros(bits.shape[1], np.uint64)
    seen[start >> 6] = 1 << (start & 63)
    levels = [np.array([start])]
    while not _has(seen, end):
        found = _union(bits, levels[-1]) & ~seen
        if not found.any():
            return []
        seen |= found
        levels.append(_positions(found))
    path = [end]
    for level in reversed(levels[:-1]):
        leads_on = bits[level, path[-1] >> 6] >> np.uint64(path[-1] & 63) & np.uint64(1)
        path.append(int(level[leads_on.argmax()]))
    return path[::-1]


def _room(matrix: Matrix) -> Bits:
    return np.empty((matrix.padded_size, matrix.padded_size // 64), np.uint64)


def _has(row: Bits, position: int) -> bool:
    return bool(int(row[position >> 6]) >> (position & 63) & 1)


def _positions(row: Bits) -> Positions:
    return np.flatnonzero(np.unpackbits(row.view(np.uint8), bitorder="little"))


def _union(bits: Bits, rows: Positions) -> Bits:
    union = np.zeros(bits.shape[1], np.uint64)
    for first in range(0, len(rows), _ROWS):
        union |= np.bitwise_or.reduce(bits[rows[first : first + _ROWS]], axis=0)
    return union
