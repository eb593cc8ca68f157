"""Two ways to order a tier: by Borda's count, and by Schulze's tie-breaking ranking.

In the second, ballots drawn one by one order those whom earlier ones left tied.
A published seed must give the same order for ever, so docs/elections.md fixes every step of this draw.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballots import Ballot, Ballots
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tiers import Tiers, tiers_by
from tallytree.elections.merged_ballots import merged
from tallytree.kernels.contests.positional import net_wins
from tallytree.kernels.schulze.marks import NO_OPINION, Marks

_DIGIT_BITS = 16


def borda_tiers(tally: Tally, tiers: Tiers) -> Tiers:
    """Nobody leaves their tier, and those with equal points stay tied."""
    return tiers_by(tiers * tally.size + tiers_by(-borda_margins(tally)))


def borda_margins(tally: Tally) -> NDArray[Any]:
    """Each candidate's head-to-head margins, added up exactly. They order as Borda's points do."""
    election, last = tally.election, tally.unranked == "last"
    if not isinstance(election, Ballots):
        exact = np.int64 if election.largest_count * tally.size < 2**62 else object
        return np.asarray(election.matrix.sum(axis=1, dtype=exact) - election.matrix.sum(axis=0, dtype=exact))
    marks = election.marks
    if election.total_count * tally.size < 2**61:
        return net_wins(marks, tally.size, last)
    margins = np.zeros(tally.size, object)
    for shift in range(0, 64, _DIGIT_BITS):
        digits = marks._replace(counts=marks.counts >> shift & (1 << _DIGIT_BITS) - 1)
        margins += net_wins(digits, tally.size, last).astype(object) << shift
    return margins


def break_ties(
    ballots: Ballots, tiers: NDArray[np.int64], unranked_last: bool, seed: int
) -> NDArray[np.int64]:
    """Each candidate's place, from 0. Nobody leaves their tier."""
    tied = np.flatnonzero(np.bincount(tiers)[tiers] > 1)
    if len(tied) == 0:
        return tiers
    position = {ballots.candidates[at]: at for at in tied.tolist()}
    among = ballots.only(tied)
    distinct = merged(among if unranked_last else _without_no_opinion(among))
    ties = _Ties([int(tiers[position[name]]) for name in distinct.candidates], unranked_last)
    for row in _drawn_rows(distinct.marks.counts.tolist(), seed):
        ties.sort_by(distinct[row])
        if ties.all_broken:
            break
    lots = [_number(f"{seed}/{name}") for name in distinct.candidates]
    order = sorted(range(len(lots)), key=lambda at: [*ties.history[at], (math.inf, lots[at])])
    within = np.zeros(len(tiers), np.int64)
    within[[position[distinct.candidates[at]] for at in order]] = np.arange(len(order))
    return np.argsort(np.lexsort((within, tiers))).astype(np.int64)


class _Ties:
    """Groups of candidates that no ballot has told apart yet."""

    def __init__(self, tiers: list[int], unranked_last: bool) -> None:
        self._group = tiers
        self._sizes = Counter(tiers)
        self._unranked_last = unranked_last
        self._new_groups = count(max(tiers) + 1)
        self._draws = 0
        # The draws that moved each candidate, with its place on them. It sorts as the candidates do.
        self.history: list[list[tuple[float, int]]] = [[] for _ in tiers]

    @property
    def all_broken(self) -> bool:
        return len(self._sizes) == len(self._group)

    def sort_by(self, ballot: Ballot) -> None:
        """Split each group of which the ballot compares all members."""
        self._draws += 1
        marked: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for place, tier in enumerate(ballot.tiers):
            for candidate in tier:
                marked[self._group[candidate]][place].append(candidate)
        passed_over = {self._group[candidate] for candidate in ballot.no_opinion}
        for group, by_place in marked.items():
            unranked = self._sizes[group] - sum(map(len, by_place.values()))
            if group in passed_over or (not self._unranked_last if unranked else len(by_place) == 1):
                continue
            for place, members in by_place.items():
                part = next(self._new_groups)
                self._sizes[part] = len(members)
                for candidate in members:
                    self._group[candidate] = part
                    self.history[candidate].append((self._draws, place))
            self._sizes[group] = unranked
            if not unranked:
                del self._sizes[group]


def _drawn_rows(counts: list[int], seed: int) -> Iterator[int]:
    """Every row once, each time that of a random voter among those of the rows that are left."""
    sums = [0, *counts]  # a Fenwick tree
    for node in range(1, len(sums)):
        if (parent := node + (node & -node)) < len(sums):
            sums[parent] += sums[node]
    voters = sum(counts)
    for draw in range(1, len(sums)):
        voter, row = _number(f"{seed}:{draw}") % voters, 0
        for bit in reversed(range(len(sums).bit_length())):
            if (node := row + (1 << bit)) < len(sums) and sums[node] <= voter:
                voter, row = voter - sums[node], node
        yield row
        voters, node = voters - counts[row], row + 1
        while node < len(sums):
            sums[node] -= counts[row]
            node += node & -node


def _number(text: str) -> int:
    return int.from_bytes(sha256(text.encode(errors="surrogatepass")).digest())


def _without_no_opinion(ballots: Ballots) -> Ballots:
    """Where the unranked are not compared, the two mean the same, and must give the same draw."""
    offsets, choices, places, counts = ballots.marks
    stays = places != NO_OPINION
    offsets = np.concatenate(([0], np.cumsum(stays)))[offsets]
    return replace(ballots, marks=Marks(offsets, choices[stays], places[stays], counts))
