"""Pairs in, the list of head-to-head wins out, each with a code in the order of the strengths."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel
from tallytree.kernels.schulze.strengths import strength_codes
from tallytree.kernels.sparse.pairs import Pairs

# Where no count is above this, the distinct results are found in a table, with no sort.
_MOST_TABLED = 2047


class LinkList(NamedTuple):
    winners: NDArray[np.int32]
    losers: NDArray[np.int32]
    codes: NDArray[np.uint32]  # from 1


def links_of(pairs: Pairs, strength: str) -> LinkList:
    first, second, wins, losses, _ = pairs
    winners, losers = np.empty((2, len(first)), np.int32)
    votes, against = np.empty(len(first), wins.dtype), np.empty(len(first), wins.dtype)
    count = _turn(first, second, wins, losses, winners, losers, votes, against)
    return LinkList(winners[:count], losers[:count], _codes(votes[:count], against[:count], strength))


def _codes(votes: NDArray[Any], against: NDArray[Any], strength: str) -> NDArray[np.uint32]:
    """Overwrites `votes`."""
    most = int(votes.max(initial=0))
    if most < 2**32 and strength in ("winning_votes", "margin"):
        votes -= against if strength == "margin" else 0
        return votes.astype(np.uint32, copy=False)
    if most > _MOST_TABLED:
        return strength_codes(votes.astype(np.uint64), against.astype(np.uint64), strength)
    votes *= most + 1
    votes += against
    table = np.zeros((most + 1) ** 2, np.uint32)
    table[votes] = 1
    results = np.flatnonzero(table).astype(np.uint64)
    table[results] = strength_codes(*np.divmod(results, most + 1), strength)
    return np.asarray(table[votes])


@kernel
def _turn(
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    wins: NDArray[Any],
    losses: NDArray[Any],
    winners: NDArray[np.int32],
    losers: NDArray[np.int32],
    votes: NDArray[Any],
    against: NDArray[Any],
) -> int:
    count = 0
    for pair in range(len(first)):
        won, lost = wins[pair], losses[pair]
        shift = (second[pair] - first[pair]) * (won < lost)
        winners[count], losers[count] = first[pair] + shift, second[pair] - shift
        votes[count], against[count] = max(won, lost), min(won, lost)
        count += won != lost
    return count
