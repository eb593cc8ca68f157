"""One contest's marks in, Schulze's tiers out, by the definition: n³ steps, for any number of voters."""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel
from tallytree.kernels.schulze.marks import NO_OPINION, Marks
from tallytree.kernels.schulze.small_ranking import rank_small_groups

STRENGTHS = ("winning_votes", "margin", "winning_then_losing", "ratio")
VOTES, MARGIN, VOTES_THEN_AGAINST, RATIO = range(len(STRENGTHS))
# Below this, a float holds two counts side by side, and orders their ratios exactly.
MOST_VOTERS = 1 << 26


@kernel
def tiers_of_few_candidates(marks: Marks, size: int, unranked_last: bool, strength: int) -> NDArray[np.int64]:
    wins = _wins(marks, size, unranked_last)
    strengths = np.zeros(size * size)
    for i in range(size):
        for j in range(size):
            if wins[i, j] > wins[j, i]:
                strengths[i * size + j] = strength_of(wins[i, j], wins[j, i], strength)
    links = np.empty(size * size, np.uint32)
    if strength in (VOTES, MARGIN):
        for cell in range(len(links)):
            links[cell] = strengths[cell]
    else:
        code, last = 0, 0.0
        for cell in np.argsort(strengths, kind="mergesort"):
            code += strengths[cell] > last
            links[cell], last = code, strengths[cell]
    return rank_small_groups(links.reshape(size, size), np.full(1, size, np.int64), np.ones(size, np.int64))


@kernel
def _wins(marks: Marks, size: int, unranked_last: bool) -> NDArray[np.int64]:
    """Where the unranked come last, a mark first beats everyone, and the other marks take theirs back."""
    wins, over_all = np.zeros((size, size), np.int64), np.zeros(size, np.int64)
    for ballot in range(len(marks.counts)):
        start, stop, voters = marks.offsets[ballot], marks.offsets[ballot + 1], marks.counts[ballot]
        assumed = voters if unranked_last else 0
        for mark in range(start, stop):
            candidate, place = marks.choices[mark], marks.places[mark]
            if place != NO_OPINION:
                over_all[candidate] += assumed
                for other in range(start, stop):
                    wins[candidate, marks.choices[other]] += voters * (marks.places[other] > place) - assumed
    for i in range(size):
        for j in range(size):
            wins[i, j] += over_all[i]
    return wins


@kernel
def strength_of(votes: int, against: int, strength: int) -> float:
    if strength == VOTES:
        return votes
    if strength == MARGIN:
        return votes - against
    if strength == VOTES_THEN_AGAINST:
        return votes * MOST_VOTERS - against
    return votes / against if against else MOST_VOTERS + votes
