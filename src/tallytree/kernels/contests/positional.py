"""Marks in, points out: Borda's count and reciprocal rank fusion, in one pass over the marks.

Candidates who tie on a ballot share the points of the places that they take up.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small, one_pass
from tallytree.kernels.schulze.marks import NO_OPINION, Marks

# Compensated sums of equal fractions differ by less than this share, in whatever order they are added.
_ROUNDING = 2.0**-48


def _steps(marks: Marks, *_: object) -> float:
    return 4 * len(marks.choices) + 4 * len(marks.counts)


@kernel_unless_small(one_pass)
def marks_above(places: NDArray[np.int32], above: NDArray[np.int64]) -> int:
    """Set `above[p]` to how many of one ballot's marks are better than place p. Gives how many are ranked."""
    last = NO_OPINION
    for place in places:
        last = max(last, place)
    above[: last + 2] = 0
    for place in places:
        above[place + 1] += place != NO_OPINION
    for place in range(last + 1):
        above[place + 1] += above[place]
    return int(above[last + 1])


@kernel_unless_small(_steps)
def net_wins(marks: Marks, size: int, unranked_last: bool) -> NDArray[np.int64]:
    """For each candidate, how many others the voters put below it, less how many they put above."""
    net, above, of_all = np.zeros(size, np.int64), np.empty(size + 1, np.int64), 0
    for ballot in range(len(marks.counts)):
        start, stop, voters = marks.offsets[ballot], marks.offsets[ballot + 1], marks.counts[ballot]
        ranked = marks_above(marks.places[start:stop], above)
        unranked, their_losses = (size - (stop - start), ranked) if unranked_last else (0, 0)
        of_all -= voters * their_losses
        for mark in range(start, stop):
            place, own = marks.places[mark], their_losses
            if place != NO_OPINION:
                own += unranked + ranked - above[place + 1] - above[place]
            net[marks.choices[mark]] += voters * own
    for candidate in range(size):
        net[candidate] += of_all
    return net


@kernel_unless_small(_steps)
def reciprocal_ranks(marks: Marks, size: int, k: int) -> NDArray[np.float64]:
    """For each candidate, the sum of 1 / (k + place) over the voters who rank it. Places count from 1."""
    sums, lost = np.zeros(size), np.zeros(size)
    above, shares = np.empty(size + 1, np.int64), np.empty(size)
    for ballot in range(len(marks.counts)):
        start, stop = marks.offsets[ballot], marks.offsets[ballot + 1]
        ranked, place = marks_above(marks.places[start:stop], above), 0
        while above[place] < ranked:
            first, last, points = above[place], above[place + 1], 0.0
            for position in range(first, last):
                points += 1 / (k + position + 1)
            shares[place] = points / max(last - first, 1) * marks.counts[ballot]
            place += 1
        for mark in range(start, stop):
            if marks.places[mark] != NO_OPINION:
                candidate = marks.choices[mark]
                term = shares[marks.places[mark]] - lost[candidate]
                total = sums[candidate] + term
                sums[candidate], lost[candidate] = total, (total - sums[candidate]) - term
    return sums


@kernel_unless_small(one_pass)
def highest_first(values: NDArray[Any]) -> NDArray[np.int64]:
    """Equal values stay in their order."""
    return np.argsort(-values, kind="mergesort")


@kernel_unless_small(one_pass)
def tiers_of_sums(sums: NDArray[np.float64]) -> NDArray[np.int64]:
    """The highest is best. Sums that differ only by rounding tie, and are made equal."""
    tiers, tier, best = np.empty(len(sums), np.int64), -1, np.inf
    for candidate in highest_first(sums):
        if sums[candidate] < best * (1 - _ROUNDING):
            tier, best = tier + 1, sums[candidate]
        tiers[candidate], sums[candidate] = tier, best
    return tiers
