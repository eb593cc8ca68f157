"""Many contests' marks in, each one's tiers and order out, on all cores.

The contests are shared out in groups of about equal work, and a group is a few calls of compiled code.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import in_order
from tallytree.kernels.contests.few_candidates import MOST_VOTERS, RATIO, STRENGTHS, tiers_of_few_candidates
from tallytree.kernels.contests.few_voters import room_for, tiers_of_few_voters
from tallytree.kernels.contests.positional import highest_first, net_wins, reciprocal_ranks, tiers_of_sums
from tallytree.kernels.jit import kernel
from tallytree.kernels.schulze.marks import Marks

Numbers = NDArray[np.int64]

METHODS = ("schulze", "borda", "rrf")
_FEW_VOTERS = 63
_FEW_VOTERS_FOR_RATIOS = 15  # each possible win costs a pass
_FEW_CANDIDATES = 256  # above this, a count of its own on all cores is as quick
_VERY_FEW_CANDIDATES = 12  # bits do not repay their setting up
_MOST_BITS = 16_384  # candidates; a core then works in 200 MB or so
_MOST_PAIRS = 1 << 26  # of marks on one ballot, in one contest; more are worth all cores
_MARKS_PER_GROUP = 1 << 18


class Batch(NamedTuple):
    """Each contest's candidates and ballots end where the next one's start."""

    marks: Marks
    first_candidates: Numbers
    first_ballots: Numbers


class Standings(NamedTuple):
    """Each has an entry for each candidate, which means nothing in a contest that was not wanted."""

    tiers: NDArray[np.int32]
    by_borda: NDArray[np.int32]  # the tiers once each is ordered by Borda's count
    order: NDArray[np.int32]  # the contest's candidates by those tiers, and then by their position
    scores: NDArray[np.float64]  # empty where the method has none


class Rules(NamedTuple):
    method: str
    strength: str
    unranked_last: bool
    k: int  # of reciprocal rank fusion


def within_reach(batch: Batch, rules: Rules) -> NDArray[np.bool_]:
    """The contests that `count_batch` can count."""
    voters = _totals(batch.marks.counts, batch.first_ballots)
    fits = (voters > 0) & (voters < MOST_VOTERS) & (np.diff(batch.first_candidates) > 0)
    if rules.method != "schulze":
        return fits
    pairs = _totals(np.diff(batch.marks.offsets) ** 2, batch.first_ballots)
    is_small = (np.diff(batch.first_candidates) <= _FEW_CANDIDATES) & (pairs <= _MOST_PAIRS)
    return np.asarray(fits & (is_small | _suit_bits(batch, rules)))


def count_batch(
    batch: Batch, rules: Rules, wanted: NDArray[np.bool_], advance: Callable[[float], None]
) -> Standings:
    total, sizes = int(batch.first_candidates[-1]), np.diff(batch.first_candidates)
    tiers, by_borda, order = (np.zeros(total, np.int32) for _ in range(3))
    net, scores = np.zeros(total), np.zeros(0 if rules.method == "schulze" else total)
    voters = _totals(batch.marks.counts, batch.first_ballots)
    by_bits, strength = _suit_bits(batch, rules), STRENGTHS.index(rules.strength)
    last = rules.unranked_last

    def count(span: tuple[int, int]) -> int:
        contests = span[0] + np.flatnonzero(wanted[slice(*span)])
        _by_borda(batch, contests, last, net, order)
        if rules.method == "rrf":
            _by_reciprocal_ranks(batch, contests, rules.k, scores, tiers)
        elif rules.method == "borda":
            _score_borda(batch, contests, net, scores)
        else:
            if len(large := contests[by_bits[contests]]):
                words = room_for(int(sizes[large].max()), int(voters[large].max()), strength)
                _of_few_voters(batch, large, last, strength, order, np.empty(words, np.uint64), tiers)
            if len(small := contests[~by_bits[contests]]):
                _of_few_candidates(batch, small, last, strength, tiers)
        _order_tiers(batch.first_candidates, contests, tiers, net, order, by_borda)
        return span[1]

    for done in in_order(count, groups_of(batch.marks.offsets[batch.first_ballots]), alone=0):
        advance(done / len(wanted))
    return Standings(by_borda if rules.method == "borda" else tiers, by_borda, order, scores)


def groups_of(firsts: Numbers) -> list[tuple[int, int]]:
    """Runs of contests with about equally many items, given each one's first item and the end of the last."""
    cuts = np.searchsorted(firsts, np.arange(_MARKS_PER_GROUP, firsts[-1], _MARKS_PER_GROUP))
    return list(pairwise(sorted({0, *cuts.tolist(), len(firsts) - 1})))


def _totals(values: NDArray[Any], firsts: Numbers) -> NDArray[np.float64]:
    """As floats, which cannot overflow. Every contest has a ballot."""
    return np.add.reduceat(values, firsts[:-1], dtype=np.float64)


def _suit_bits(batch: Batch, rules: Rules) -> NDArray[np.bool_]:
    sizes, voters = np.diff(batch.first_candidates), _totals(batch.marks.counts, batch.first_ballots)
    most = _FEW_VOTERS_FOR_RATIOS if rules.strength == STRENGTHS[RATIO] else _FEW_VOTERS
    are_few = np.maximum(voters, np.diff(batch.first_ballots)) <= most
    return np.asarray(are_few & (sizes > _VERY_FEW_CANDIDATES) & (sizes <= _MOST_BITS))


@kernel
def _contest(batch: Batch, contest: int) -> tuple[Marks, int, int]:
    """Its marks, its first candidate and its size."""
    first, last, marks = batch.first_ballots[contest], batch.first_ballots[contest + 1], batch.marks
    own = Marks(marks.offsets[first : last + 1], marks.choices, marks.places, marks.counts[first:last])
    start = batch.first_candidates[contest]
    return own, start, batch.first_candidates[contest + 1] - start


@kernel
def _put(values: NDArray[Any], among: NDArray[Any], start: int) -> None:
    """As assigning to a slice, which Numba takes seconds to compile."""
    for at in range(len(values)):
        among[start + at] = values[at]


@kernel
def _by_borda(
    batch: Batch, contests: Numbers, unranked_last: bool, net: NDArray[np.float64], order: NDArray[np.int32]
) -> None:
    for contest in contests:
        marks, start, size = _contest(batch, contest)
        _put(net_wins(marks, size, unranked_last), net, start)
        _put(highest_first(net[start : start + size]), order, start)


@kernel
def _score_borda(
    batch: Batch, contests: Numbers, net: NDArray[np.float64], scores: NDArray[np.float64]
) -> None:
    for contest in contests:
        marks, start, size = _contest(batch, contest)
        middle = marks.counts.sum() * (size + 1)
        for candidate in range(start, start + size):
            scores[candidate] = (middle + net[candidate]) / 2


@kernel
def _by_reciprocal_ranks(
    batch: Batch, contests: Numbers, k: int, scores: NDArray[np.float64], tiers: NDArray[np.int32]
) -> None:
    for contest in contests:
        marks, start, size = _contest(batch, contest)
        sums = reciprocal_ranks(marks, size, k)
        _put(tiers_of_sums(sums), tiers, start)
        _put(sums, scores, start)


@kernel
def _of_few_voters(
    batch: Batch,
    contests: Numbers,
    unranked_last: bool,
    strength: int,
    order: NDArray[np.int32],
    room: NDArray[np.uint64],
    tiers: NDArray[np.int32],
) -> None:
    for contest in contests:
        marks, start, size = _contest(batch, contest)
        likely = order[start : start + size].astype(np.int64)
        _put(tiers_of_few_voters(marks, likely, unranked_last, strength, room), tiers, start)


@kernel
def _of_few_candidates(
    batch: Batch, contests: Numbers, unranked_last: bool, strength: int, tiers: NDArray[np.int32]
) -> None:
    for contest in contests:
        marks, start, size = _contest(batch, contest)
        _put(tiers_of_few_candidates(marks, size, unranked_last, strength), tiers, start)


@kernel
def _order_tiers(
    first_candidates: Numbers,
    contests: Numbers,
    tiers: NDArray[np.int32],
    net: NDArray[np.float64],
    order: NDArray[np.int32],
    by_borda: NDArray[np.int32],
) -> None:
    """`order` comes in Borda's order, and a stable counting sort puts the tiers above that."""
    for contest in contests:
        start, stop = first_candidates[contest], first_candidates[contest + 1]
        nexts = np.zeros(stop - start + 1, np.int64)
        for candidate in range(start, stop):
            nexts[tiers[candidate] + 1] += 1
        for tier in range(stop - start):
            nexts[tier + 1] += nexts[tier]
        for own in order[start:stop].copy():
            order[start + nexts[tiers[start + own]]] = own
            nexts[tiers[start + own]] += 1
        for at in range(start + 1, stop):
            own, before = start + order[at], start + order[at - 1]
            by_borda[own] = by_borda[before] + (tiers[own] != tiers[before] or net[own] != net[before])
