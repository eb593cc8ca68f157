"""One round of instant runoff: marks in, and out come the votes of those who still stand.

A ballot is read again only once its first choice has gone, so later rounds take one step for most ballots.
"""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small
from tallytree.kernels.schulze.marks import NO_OPINION, Marks
from tallytree.kernels.threads import in_parallel

UNREAD, _EXHAUSTED = -1, -2


def first_choices(marks: Marks, standing: NDArray[np.bool_], tops: NDArray[np.int32]) -> NDArray[np.int64]:
    """`[k, c]` voters put c first, level with k others.

    `tops` starts as `UNREAD`. It remembers each ballot's sole first choice, for later rounds.
    """
    parts = in_parallel(_count, len(tops), 4, *marks, standing, tops)
    votes = max(parts, key=len)
    for part in parts:
        if part is not votes:
            votes[: len(part)] += part
    return votes


@kernel_unless_small(lambda start, stop, offsets, *_: 2 * int(offsets[stop] - offsets[start]))
def _count(
    start: int,
    stop: int,
    offsets: NDArray[np.int64],
    choices: NDArray[np.int32],
    places: NDArray[np.int32],
    counts: NDArray[np.int64],
    standing: NDArray[np.bool_],
    tops: NDArray[np.int32],
) -> NDArray[np.int64]:
    size = len(standing)
    sole, shared = np.zeros(size, np.int64), np.zeros((1, size), np.int64)
    for ballot in range(start, stop):
        top = tops[ballot]
        if top == UNREAD or (top >= 0 and not standing[top]):
            best, level, top = size, 0, _EXHAUSTED
            for mark in range(offsets[ballot], offsets[ballot + 1]):
                if places[mark] != NO_OPINION and places[mark] <= best and standing[choices[mark]]:
                    level = level + 1 if places[mark] == best else 0
                    best, top = places[mark], choices[mark]
            if level:
                top = UNREAD
                if level >= len(shared):
                    shared = np.concatenate((shared, np.zeros((level, size), np.int64)))
                for mark in range(offsets[ballot], offsets[ballot + 1]):
                    if places[mark] == best and standing[choices[mark]]:
                        shared[level, choices[mark]] += counts[ballot]
            tops[ballot] = top
        if top >= 0:
            sole[top] += counts[ballot]
    for candidate in range(size):
        shared[0, candidate] = sole[candidate]
    return shared
