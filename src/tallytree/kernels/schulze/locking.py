"""Ranked Pairs: wins in, strongest first, and out comes who is locked above whom.

Two bit matrices hold everyone below and everyone above each candidate, so a win is tested in one step. Each
update of a row orders at least one more pair, so all updates take n³ / 64 steps at most.

Wins of equal strength are taken together. Those that would close a cycle among themselves are all left out,
since choosing between them would depend on the order in which they came.
"""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.intrinsics import trailing_zeros
from tallytree.kernels.jit import inline, kernel, kernel_unless_small

Bits = NDArray[np.uint64]
Indices = NDArray[np.int32]

_ONE = np.uint64(1)
_STEPS_PER_WIN = 60


def lock(
    winners: Indices, losers: Indices, ends: NDArray[np.int64], size: int
) -> tuple[NDArray[np.bool_], bool]:
    """Whether the row is locked above the column, and whether any equal wins were left out.

    `ends` has the end of each run of equal wins.
    """
    bits = np.zeros((4, size, -(-size // 64)), np.uint64)
    left_out = _lock(winners, losers, ends, *bits)
    return np.unpackbits(bits[0].view(np.uint8), 1, size, "little").view(np.bool_), bool(left_out)


@inline
def _has(row: Bits, member: int) -> bool:
    return bool(row[member >> 6] >> np.uint64(member & 63) & _ONE)


@inline
def _flip(row: Bits, member: int) -> None:
    row[member >> 6] ^= _ONE << np.uint64(member & 63)


@kernel
def _extend(rows: Bits, members: Bits, gained: Bits) -> None:
    for at, word in enumerate(members):
        while word:
            row = rows[64 * at + np.int64(trailing_zeros(word))]
            for k in range(len(row)):
                row[k] |= gained[k]
            word &= word - _ONE


@kernel
def _search(start: int, locked: Bits, proposed: Bits, unseen: Bits, path: Indices, done: Indices) -> int:
    """Depth first through the unseen. Lists them in `done` as they finish, and gives their number."""
    _flip(unseen, start)
    path[0], depth, finished = start, 1, 0
    while depth:
        own, following = path[depth - 1], -1
        for at in range(len(unseen)):
            word = (locked[own, at] | proposed[own, at]) & unseen[at]
            if word:
                following = 64 * at + int(np.int64(trailing_zeros(word)))
                break
        if following < 0:
            done[finished] = own
            finished, depth = finished + 1, depth - 1
        else:
            _flip(unseen, following)
            path[depth] = following
            depth += 1
    return finished


@kernel_unless_small(lambda winners, *_: _STEPS_PER_WIN * len(winners))
def _lock(
    winners: Indices,
    losers: Indices,
    ends: NDArray[np.int64],
    below: Bits,
    above: Bits,
    wins: Bits,
    losses: Bits,
) -> bool:
    """`wins` and `losses` hold the current run's open wins, which nothing locked has settled yet."""
    size, words = below.shape
    unseen, unseen_again = np.zeros(words, np.uint64), np.zeros(words, np.uint64)
    upper, lower = np.zeros(words, np.uint64), np.zeros(words, np.uint64)
    path, order, members = np.zeros(size, np.int32), np.zeros(size, np.int32), np.zeros(size, np.int32)
    component, first, left_out = np.zeros(size, np.int32), 0, False
    for last in ends:
        for win in range(first, last):
            a, b = winners[win], losers[win]
            if not (_has(below[a], b) or _has(above[a], b)):
                _flip(wins[a], b)
                _flip(losses[b], a)
                for end in (a, b):
                    if not _has(unseen, end):
                        _flip(unseen, end)
                        _flip(unseen_again, end)
        # Kosaraju's two passes find the strong components among the open wins' ends.
        count = 0
        for win in range(first, last):
            if _has(unseen, winners[win]):
                count += _search(winners[win], below, wins, unseen, path, order[count:])
        for root in order[:count][::-1]:
            if _has(unseen_again, root):
                for member in members[: _search(root, above, losses, unseen_again, path, members)]:
                    component[member] = root
        for win in range(first, last):
            a, b = winners[win], losers[win]
            if not _has(wins[a], b):
                continue
            _flip(wins[a], b)
            _flip(losses[b], a)
            if component[a] == component[b]:
                left_out = True
            elif not _has(below[a], b):
                # Only these gain anything: those above a but not yet above b, and the same below.
                for at in range(words):
                    upper[at], lower[at] = above[a, at] & ~above[b, at], below[b, at] & ~below[a, at]
                _flip(upper, a)
                _flip(lower, b)
                _extend(below, upper, lower)
                _extend(above, lower, upper)
        first = last
    return left_out
