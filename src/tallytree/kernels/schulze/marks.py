"""Ballots as the kernels take them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
