"""Ballots as the kernels take them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel
from tallytree.kernels.threads import in_parallel

NO_OPINION = -1


class Marks(NamedTuple):
    """Ballot b holds the marks from `offsets[b]` up to `offsets[b + 1]`, in any order.

    A mark gives a candidate a place, from 0 up to but excluding the number of candidates, or
    `NO_OPINION`. A smaller place is better; equal places tie, and gaps mean nothing. A ballot marks a
    candidate once at most, and leaves the others unranked. `counts[b]` voters cast it.
    """

    offsets: NDArray[np.int64]
    choices: NDArray[np.int32]
    places: NDArray[np.int32]
    counts: NDArray[np.int64]


def are_pairs(marks: Marks) -> bool:
    """Whether each ballot places two candidates, or is blank."""
    return (
        len(marks.choices) <= 2 * len(marks.counts)
        and bool(marks.places.min(initial=0) != NO_OPINION)
        and bool((np.diff(marks.offsets) | 2 == 2).all())
    )


def with_pairs_merged(marks: Marks, size: int) -> Marks:
    """A long log of battles has few distinct rows, and counting them is far quicker than sorting."""
    offsets, choices, places, counts = marks
    if len(counts) < 4 * size**2 or not are_pairs(marks):
        return marks
    lengths = np.diff(offsets)
    kinds = (np.sign(places[1::2] - places[::2]) + 1).astype(np.intp)
    voters = np.zeros((3, size, size), np.int64)
    np.add.at(voters.ravel(), (kinds * size + choices[::2]) * size + choices[1::2], counts[lengths > 0])
    kinds, *sides = np.nonzero(voters)
    return Marks(
        np.append(2 * np.arange(len(kinds) + 1), 2 * len(kinds)),  # the blank ballots come last
        np.column_stack(sides).astype(np.int32).ravel(),
        np.column_stack((kinds == 0, kinds == 2)).astype(np.int32).ravel(),
        np.append(voters[voters > 0], counts[lengths == 0].sum()),
    )


def are_strict(marks: Marks, size: int) -> bool:
    """Whether every ballot ranks all `size` candidates, without a tie."""
    ballots = len(marks.counts)
    return len(marks.places) == ballots * size and all(
        in_parallel(_have_no_tie, ballots, size, marks.places, size)
    )


@kernel
def _have_no_tie(start: int, stop: int, places: NDArray[np.int32], size: int) -> bool:
    last_ballot = np.full(size, -1, np.int32)  # by place
    for ballot in range(start, stop):
        for place in places[ballot * size : (ballot + 1) * size]:
            if place == NO_OPINION or last_ballot[place] == ballot:
                return False
            last_ballot[place] = ballot
    return True
