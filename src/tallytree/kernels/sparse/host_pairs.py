"""The table of pairs on the CPU."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel
from tallytree.kernels.schulze.matrix import Advance
from tallytree.kernels.sparse.components import NO_COMPONENT, strong_components
from tallytree.kernels.sparse.host_fit import HostFit
from tallytree.kernels.sparse.links import LinkList, links_of
from tallytree.kernels.sparse.pairs import Battles, Floats, Pairs
from tallytree.kernels.sparse.tally import tally
from tallytree.kernels.sparse.tiers import join, tiers
from tallytree.limits import check_memory

# The most that any method takes, beside the battles themselves.
_BYTES_PER_BATTLE, _BYTES_PER_CANDIDATE = 40, 120


class HostPairs:
    def __init__(self, pairs: Pairs, size: int) -> None:
        self._pairs, self._size = pairs, size

    @classmethod
    def tally(cls, battles: Battles, size: int, voters: int, advance: Advance) -> Self:
        rows = len(battles.winners)
        check_memory(rows * _BYTES_PER_BATTLE + size * _BYTES_PER_CANDIDATE, f"{rows:,} comparisons")
        return cls(tally(battles, size, voters, advance), size)

    def to_host(self) -> Pairs:
        return self._pairs

    def tiers(self, strength: str, advance: Advance) -> NDArray[np.int64]:
        return tiers(links_of(self._pairs, strength), self._size, advance)

    def link_counts(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        won, lost = np.zeros((2, self._size), np.int64)
        _count_links(*self._pairs[:4], won, lost)
        return won, lost

    def worst_defeats(self, strength: str) -> NDArray[Any]:
        links, worst = links_of(self._pairs, strength), np.zeros(self._size, np.uint32)
        np.maximum.at(worst, links.losers, links.codes)
        return worst

    def vote_counts(self) -> tuple[Floats, Floats]:
        won, lost = np.zeros((2, self._size))
        _count_votes(*self._pairs, won, lost)
        return won, lost

    def is_connected(self) -> bool:
        first, second, wins, losses, ties = self._pairs
        forth, back = (wins | ties) > 0, (losses | ties) > 0
        tails, ends = (np.concatenate((a[forth], b[back])) for a, b in ((first, second), (second, first)))
        label = strong_components(LinkList(tails, ends, np.ones(len(ends), np.uint32)), self._size)
        return self._size == 1 or bool(label.min() == label.max() != NO_COMPONENT)

    def groups(self) -> NDArray[np.int32]:
        parent = np.arange(self._size, dtype=np.int32)
        join(parent, self._pairs.first, self._pairs.second)
        while not np.array_equal(above := parent[parent], parent):
            parent = above
        return parent

    def fit(self, odds: Floats, anchored: bool, scale: float) -> HostFit:
        return HostFit(self._pairs, odds, anchored, scale)

    def free(self) -> None:
        del self._pairs


@kernel
def _count_links(
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    wins: NDArray[Any],
    losses: NDArray[Any],
    won: NDArray[np.int64],
    lost: NDArray[np.int64],
) -> None:
    for pair in range(len(first)):
        ahead, behind = wins[pair] > losses[pair], wins[pair] < losses[pair]
        won[first[pair]] += ahead
        lost[first[pair]] += behind
        won[second[pair]] += behind
        lost[second[pair]] += ahead


@kernel
def _count_votes(
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    wins: NDArray[Any],
    losses: NDArray[Any],
    ties: NDArray[Any],
    won: Floats,
    lost: Floats,
) -> None:
    for pair in range(len(first)):
        votes, against = wins[pair] + 0.5 * ties[pair], losses[pair] + 0.5 * ties[pair]
        won[first[pair]] += votes
        lost[first[pair]] += against
        won[second[pair]] += against
        lost[second[pair]] += votes
