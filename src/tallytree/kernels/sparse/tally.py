"""Battles in, the pairs that met out, by one sort of 64-bit keys.

The pairs come out in strips: by the high bits of the second, then by the first. So a pass over them goes
through the firsts in order, and finds the seconds in the cache.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel
from tallytree.kernels.schulze.matrix import Advance
from tallytree.kernels.sparse.battles import read_only
from tallytree.kernels.sparse.pairs import Battles, Pairs
from tallytree.kernels.threads import in_parallel

# A key holds the strip, the first (24 bits), the second within its strip, and the outcome (2 bits).
# Bradley–Terry has 12 bytes for each second, and those of one strip should fit a core's cache.
# But each strip goes through all the firsts, so a very large field has wider strips and no more of them.
_LEAST_WIDTH_BITS, _MOST_STRIPS_BITS = 15, 7
_WON, _LOST, _TIED = range(3)
_SAYS_NOTHING = 1 << 62


def tally(battles: Battles, size: int, voters: int, advance: Advance) -> Pairs:
    width = max((size - 1).bit_length() - _MOST_STRIPS_BITS, _LEAST_WIDTH_BITS)
    keys, counts = np.empty(len(battles.winners), np.int64), battles.counts
    winners, losers, tied = read_only(battles.winners), read_only(battles.losers), read_only(battles.tied)
    in_parallel(_encode, len(keys), 4, winners, losers, tied, read_only(counts), width, keys)
    advance(0.2)
    if len(counts):
        counts = counts[keys.argsort()]
    keys.sort()
    advance(0.7)
    keys = keys[: np.searchsorted(keys, _SAYS_NOTHING)]
    # Only the pages that are written take memory.
    first, second = np.empty((2, len(keys)), np.int32)
    wins, losses, ties = np.zeros((3, len(keys)), np.uint32 if voters < 2**32 else np.uint64)
    met = _add_up(keys, read_only(counts), width, first, second, wins, losses, ties)
    return Pairs(first[:met], second[:met], wins[:met], losses[:met], ties[:met])


@kernel
def _encode(
    start: int,
    stop: int,
    winners: NDArray[np.int32],
    losers: NDArray[np.int32],
    tied: NDArray[np.bool_],
    counts: NDArray[np.int64],
    width: int,
    keys: NDArray[np.int64],
) -> None:
    for row in range(start, stop):
        winner, loser = np.int64(winners[row]), np.int64(losers[row])
        first, second = min(winner, loser), max(winner, loser)
        outcome = _TIED if len(tied) and tied[row] else np.int64(winner > loser)
        strip, within = second >> width, second & (1 << width) - 1
        key = ((strip << 24 | first) << width | within) << 2 | outcome
        keys[row] = _SAYS_NOTHING if winner == loser or (len(counts) and counts[row] == 0) else key


@kernel
def _add_up(
    keys: NDArray[np.int64],
    counts: NDArray[np.int64],
    width: int,
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    wins: NDArray[Any],
    losses: NDArray[Any],
    ties: NDArray[Any],
) -> int:
    pair = last = -1
    for row in range(len(keys)):
        key, count = keys[row], counts[row] if len(counts) else 1
        pair += key >> 2 != last
        last = key >> 2
        first[pair] = last >> width & (1 << 24) - 1
        second[pair] = last >> width + 24 << width | last & (1 << width) - 1
        wins[pair] += np.uint64(count * (key & 3 == _WON))
        losses[pair] += np.uint64(count * (key & 3 == _LOST))
        if key & 3 == _TIED:
            ties[pair] += np.uint64(count)
    return pair + 1
