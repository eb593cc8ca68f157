"""A stable sort of 64-bit keys on all cores.

In: fewer than 2**31 keys. Out: their positions in order. NumPy sorts plain words several times faster
than it sorts positions by key, so each word holds a key's leading bits above its position. Keys whose
leading bits agree are then ordered among themselves by the bits that did not fit.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import num_threads
from tallytree.kernels.threads import in_parallel

# A shorter piece sorts in less time than it takes to hand to a thread.
_SHORTEST_PIECE = 1 << 16


def stable_order(keys: NDArray[np.int64]) -> NDArray[np.uint32]:
    if len(keys) < 2:
        return np.arange(len(keys), dtype=np.uint32)
    least = keys.min()
    position_bits = (len(keys) - 1).bit_length()
    lost_bits = max(0, (int(keys.max()) - int(least)).bit_length() + position_bits - 64)
    words = np.empty(len(keys), np.uint64)

    def pack(start: int, stop: int) -> None:
        part = words[start:stop]
        np.subtract(keys[start:stop], least, out=part.view(np.int64))
        part >>= lost_bits
        part <<= position_bits
        part |= np.arange(start, stop, dtype=np.uint32)

    in_parallel(pack, len(keys), 2)
    _sort(words)
    order = words.astype(np.uint32)
    order &= (1 << position_bits) - 1
    if lost_bits:
        words >>= position_bits
        as_next = np.concatenate([[False], words[1:] == words[:-1], [False]])
        unsettled = np.flatnonzero(as_next[1:] | as_next[:-1])
        positions = order[unsettled]
        run = np.cumsum(~as_next[unsettled])
        rest = (keys[positions] - least) & ((1 << lost_bits) - 1)
        order[unsettled] = positions[stable_order(run << lost_bits | rest)]
    return order


def _sort(words: NDArray[np.uint64]) -> None:
    """Split at medians until each thread has a piece, and sort the pieces."""
    pieces = [words]
    while len(pieces) < num_threads() and len(pieces[0]) >= 2 * _SHORTEST_PIECE:
        in_parallel(_split, len(pieces), len(pieces[0]), pieces)
        pieces = [piece[a:b] for piece in pieces for a, b in pairwise([0, len(piece) // 2, len(piece)])]
    in_parallel(_sort_each, len(pieces), 8 * len(pieces[0]), pieces)


def _split(start: int, stop: int, pieces: list[NDArray[np.uint64]]) -> None:
    for piece in pieces[start:stop]:
        piece.partition(len(piece) // 2)


def _sort_each(start: int, stop: int, pieces: list[NDArray[np.uint64]]) -> None:
    for piece in pieces[start:stop]:
        piece.sort()
