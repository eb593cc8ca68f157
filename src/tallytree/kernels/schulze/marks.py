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
