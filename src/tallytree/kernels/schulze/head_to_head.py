"""Marks in, one candidate's row and column of the pairwise matrix out, in one pass and with no matrix."""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel
from tallytree.kernels.schulze.marks import NO_OPINION, Marks
from tallytree.kernels.threads import in_parallel


def head_to_head(
    marks: Marks, size: int, candidate: int, unranked_last: bool
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The voters who prefer `candidate` to each other one, and those who prefer each other one."""
    ballots = len(marks.counts)
    parts = in_parallel(
        _among, ballots, len(marks.choices) // ballots // 4, *marks, size, candidate, unranked_last
    )
    votes, against = np.sum(parts, axis=0)
    return votes, against


@kernel
def _among(
    start: int,
    stop: int,
    offsets: NDArray[np.int64],
    choices: NDArray[np.int32],
    places: NDArray[np.int32],
    counts: NDArray[np.int64],
    size: int,
    candidate: int,
    unranked_last: bool,
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    votes, against = np.zeros(size, np.int64), np.zeros(size, np.int64)
    over_everyone = 0
    for ballot in range(start, stop):
        own = size
        for mark in range(offsets[ballot], offsets[ballot + 1]):
            if choices[mark] == candidate:
                own = places[mark]
        if own == NO_OPINION or (own == size and not unranked_last):
            continue
        # A win over the unranked is counted as a win over everyone, less those who are marked.
        over_unranked = counts[ballot] if unranked_last and own < size else 0
        over_everyone += over_unranked
        for mark in range(offsets[ballot], offsets[ballot + 1]):
            votes[choices[mark]] += counts[ballot] * (places[mark] > own) - over_unranked
            against[choices[mark]] += counts[ballot] * (NO_OPINION < places[mark] < own)
    for other in range(size):
        votes[other] += over_everyone
    return votes, against
