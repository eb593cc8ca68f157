"""The single transferable vote: ballots and the state of a count in, and out come each candidate's votes.

A ballot keeps no state. It is walked from its first preference to whoever holds it now, which takes a few
steps. So a count is a handful of numbers, and each way out of a tie can be followed without copying ballots.
All arithmetic is in whole numbers, and so no order of the ballots or of the threads changes a digit.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small
from tallytree.kernels.schulze.marks import NO_OPINION, Marks
from tallytree.kernels.threads import in_parallel

# A whole vote, under Gregory's transfers to five decimals and under Meek's to ten.
GREGORY_VOTE = 10**5
MEEK_VOTE = GREGORY_VOTE**2
NEVER = 2**31  # a stage that no count reaches

_END = -1
_STEPS_PER_BALLOT = 20

Numbers = NDArray[np.int64]


class Preferences(NamedTuple):
    """Ballot b has its choices from `offsets[b]`, best first, up to `offsets[b + 1]` or to an `_END`."""

    offsets: Numbers
    choices: NDArray[np.int16]
    # The counts as digits in `base`, lowest first. That is so small that no sum of votes overflows.
    digits: list[Numbers]
    base: int
    valid: int  # the counts of the ballots that have a first preference
    cut_short: int  # of those that end at equal ranks, with or without a preference before them
    spoilt: int  # of those whose first rank is shared


def preferences_of(marks: Marks, size: int) -> Preferences:
    """A ballot ends where it gives two candidates one rank. No opinion is the same as no rank."""
    offsets, counts = marks.offsets, marks.counts
    choices = np.empty(len(marks.choices), np.int16)
    sums = in_parallel(_sort, len(counts), 4 * _STEPS_PER_BALLOT, *marks, size, choices)
    valid, cut_short, spoilt = (sum(map(int, column)) for column in zip(*sums, strict=True))
    most = np.iinfo(np.int64).max // MEEK_VOTE
    base, digits = max(most // len(counts), 2), []
    while counts.sum() > most:
        counts, digit = np.divmod(counts, base)
        digits.append(digit)
    return Preferences(offsets, choices, [*digits, counts], base, valid, cut_short, spoilt)


def gregory_votes(preferences: Preferences, closed: Numbers, moved: Numbers, shares: Numbers) -> list[int]:
    """Each candidate's votes, and last those that found no next preference.

    Candidate c takes no ballots from stage `closed[c]` on, and passes its own on in stage `moved[c]`, with
    their value times `shares[c, 0] / shares[c, 1]`, rounded down.
    """
    return _summed(_gregory, preferences, closed, moved, shares)


def meek_votes(preferences: Preferences, keeps: Numbers) -> list[int]:
    """Each candidate's votes, where c keeps `keeps[c] / MEEK_VOTE` of all that reaches it, rounded down."""
    return _summed(_meek, preferences, keeps)


def _summed(work: Callable[..., Numbers], preferences: Preferences, *state: Numbers) -> list[int]:
    offsets, choices, digits, base, *_ = preferences
    votes: Any = 0
    for counts in reversed(digits):
        parts = in_parallel(work, len(counts), _STEPS_PER_BALLOT, offsets, choices, counts, *state)
        votes = votes * base + sum(parts[1:], parts[0]).astype(object)
    return list(votes)


def _marks_in(start: int, stop: int, offsets: Numbers, *_: object) -> int:
    return int(offsets[stop] - offsets[start]) + stop - start


@kernel_unless_small(_marks_in)
def _sort(
    start: int,
    stop: int,
    offsets: Numbers,
    choices: NDArray[np.int32],
    places: NDArray[np.int32],
    counts: Numbers,
    size: int,
    ordered: NDArray[np.int16],
) -> tuple[int, int, int]:
    nobody, several = -1, -2
    holders = np.full(size, nobody, np.int32)  # by place
    valid = cut_short = spoilt = 0
    for ballot in range(start, stop):
        first, end, last_place = offsets[ballot], offsets[ballot + 1], -1
        for mark in range(first, end):
            place = places[mark]
            if place != NO_OPINION:
                holders[place] = choices[mark] if holders[place] == nobody else several
                last_place = max(last_place, place)
        at, is_cut = first, False
        for place in range(last_place + 1):
            is_cut = is_cut or holders[place] == several
            if holders[place] != nobody and not is_cut:
                ordered[at] = holders[place]
                at += 1
            holders[place] = nobody
        for mark in range(at, end):
            ordered[mark] = _END
        valid += counts[ballot] if at > first else 0
        cut_short += counts[ballot] if is_cut else 0
        spoilt += counts[ballot] if is_cut and at == first else 0
    return valid, cut_short, spoilt


@kernel_unless_small(_marks_in)
def _gregory(
    start: int,
    stop: int,
    offsets: Numbers,
    choices: NDArray[np.int16],
    counts: Numbers,
    closed: Numbers,
    moved: Numbers,
    shares: Numbers,
) -> Numbers:
    size = len(closed)
    votes = np.zeros(size + 1, np.int64)
    for ballot in range(start, stop):
        holder, stage, value = size, 0, GREGORY_VOTE
        for mark in range(offsets[ballot], offsets[ballot + 1]):
            choice = choices[mark]
            if choice == _END:
                break
            if stage < closed[choice]:
                stage = moved[choice]
                if stage == NEVER:
                    holder = choice
                    break
                if shares[choice, 0] < shares[choice, 1]:
                    value = value * shares[choice, 0] // shares[choice, 1]
        if stage:  # or else it has no first preference
            votes[holder] += value * counts[ballot]
    return votes


@kernel_unless_small(_marks_in)
def _meek(
    start: int, stop: int, offsets: Numbers, choices: NDArray[np.int16], counts: Numbers, keeps: Numbers
) -> Numbers:
    votes = np.zeros(len(keeps), np.int64)
    # A product of two values needs 67 bits, so it is taken in two halves.
    high, low = keeps // GREGORY_VOTE, keeps % GREGORY_VOTE
    for ballot in range(start, stop):
        left, count = MEEK_VOTE, counts[ballot]
        for mark in range(offsets[ballot], offsets[ballot + 1]):
            choice = choices[mark]
            if choice == _END:
                break
            if keeps[choice] == MEEK_VOTE:
                votes[choice] += left * count
                break
            kept = (left * high[choice] + left * low[choice] // GREGORY_VOTE) // GREGORY_VOTE
            votes[choice] += kept * count
            left -= kept
    return votes
