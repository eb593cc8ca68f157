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
from tallytree.progress import advance

# The draws that moved each candidate, with its place on them. It sorts as the candidates do.
History = dict[int, list[tuple[float, int]]]

_DRAWS_PER_REPORT = 1 << 16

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
    among = ballots.only(tied)
    names = list(among.candidates)
    lots = np.array([sha256(_encoded(f"{seed}/{name}")).digest() for name in names], "S32")
    within = np.zeros(len(tiers), np.int64)
    within[tied[np.argsort(lots)]] = np.arange(len(tied))
    are_too_short = ballots.are_battles and 2 not in np.bincount(tiers)
    if unranked_last or (not are_too_short and _telling_marks(among, tiers[tied]).any()):
        position = dict(zip(names, tied.tolist(), strict=True))
        distinct = merged(among if unranked_last else _without_no_opinion(among))
        own = np.array([position[name] for name in distinct.candidates])
        # Whoever a ballot moved stands above the rest of the tier, who have only their lots.
        history = _history(distinct, tiers[own], unranked_last, seed)
        moved = sorted(history, key=lambda at: [*history[at], (math.inf, within[own[at]])])
        within[own[moved]] = np.arange(-len(moved), 0)
    places = np.empty_like(within)
    places[np.lexsort((within, tiers))] = np.arange(len(tiers))
    return places


def _history(distinct: Ballots, tiers: NDArray[np.int64], unranked_last: bool, seed: int) -> History:
    """The draw ends as soon as no row that is left can change the order."""
    offsets, choices, _, counts = distinct.marks
    telling = np.arange(len(choices)) if unranked_last else np.flatnonzero(_telling_marks(distinct, tiers))
    tells = np.zeros(len(counts), np.bool_)
    tells[np.searchsorted(offsets, telling, "right") - 1] = True
    ties, left = _Ties(tiers.tolist(), unranked_last), int(tells.sum())
    unsettled = np.unique(choices[telling]).tolist()
    for draw, row in enumerate(_drawn_rows(counts.tolist(), seed)):
        if tells[row]:
            ties.sort_by(distinct[row])
            left -= 1
            while unsettled and ties.is_alone(unsettled[-1]):
                unsettled.pop()
        if not (left and unsettled):
            break
        if draw % _DRAWS_PER_REPORT == 0:
            advance(draw / len(counts))
    return ties.history


def _telling_marks(ballots: Ballots, tiers: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Where the unranked are ignored, the marks that may order a tier: those that share their ballot with
    another of it, where some ballot is long enough to hold it all."""
    offsets, choices, _, _ = ballots.marks
    fits = np.bincount(tiers)[tiers] <= np.diff(offsets).max()
    marks = np.flatnonzero(fits[choices])
    groups = np.searchsorted(offsets, marks, "right") * (tiers.max() + 1) + tiers[choices[marks]]
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    telling = np.zeros(len(choices), np.bool_)
    telling[marks[sizes[group] > 1]] = True
    return telling


class _Ties:
    """Groups of candidates that no ballot has told apart yet."""

    def __init__(self, tiers: list[int], unranked_last: bool) -> None:
        self._group = tiers
        self._sizes = Counter(tiers)
        self._unranked_last = unranked_last
        self._new_groups = count(max(tiers) + 1)
        self._draws = 0
        self.history: History = defaultdict(list)

    def is_alone(self, candidate: int) -> bool:
        return self._sizes[self._group[candidate]] == 1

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
    return int.from_bytes(sha256(_encoded(text)).digest())


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _without_no_opinion(ballots: Ballots) -> Ballots:
    """Where the unranked are not compared, the two mean the same, and must give the same draw."""
    offsets, choices, places, counts = ballots.marks
    stays = places != NO_OPINION
    offsets = np.concatenate(([0], np.cumsum(stays)))[offsets]
    return replace(ballots, marks=Marks(offsets, choices[stays], places[stays], counts))
