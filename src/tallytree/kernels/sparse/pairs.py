"""The pairs that met, as the sparse kernels pass them along, on the host or on the GPU."""

from math import frexp, ldexp
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.schulze.matrix import Advance

Floats = NDArray[np.float64]

# Two positions and an outcome make one 64-bit key. `limits.py` allows no more.
MOST_CANDIDATES = 1 << 24
# Added to each candidate's own curvature, to keep the equations solvable where a result is all but certain.
RIDGE = 2.0**-50
# Odds stay within this factor of 1, so that two of them can be added.
MOST_ODDS = 2.0**1000
# A direction is scaled as if it were at least this long, so that the scale fits a 32-bit float.
LEAST_REACH = 2.0**-60


def total_scale(largest: float) -> float:
    """What a term for each candidate is multiplied by, so that all add up within 64 bits."""
    return ldexp(1.0, 38 - frexp(max(largest, 2.0**-900))[1])


def moved_odds(odds: Floats, step: Floats, share: float) -> Floats:
    """A step s moves the logarithm by log(1 + s), which damps a long one and needs no exponential."""
    factor = 1 + np.abs(share * step)
    return np.asarray(np.where(step > 0, odds * factor, odds / factor).clip(1 / MOST_ODDS, MOST_ODDS))


class Battles(NamedTuple):
    """`counts[k]` voters prefer `winners[k]` to `losers[k]`, or put the two level where `tied[k]`.

    Empty `tied` means that none is, and empty `counts` one voter each. A row whose two sides are the same
    candidate, or whose count is 0, says nothing. The arrays are contiguous, and may be read-only.
    """

    winners: NDArray[np.int32]
    losers: NDArray[np.int32]
    tied: NDArray[np.bool_]
    counts: NDArray[np.int64]


class Pairs(NamedTuple):
    """Each pair that met, once, in any order, with `first < second`. Counts are unsigned, of 4 or 8 bytes."""

    first: NDArray[np.int32]
    second: NDArray[np.int32]
    wins: NDArray[Any]  # the voters who prefer the first
    losses: NDArray[Any]
    ties: NDArray[Any]


class Fit(Protocol):
    """The vectors of Bradley–Terry's fit, which `newton.py` steers.

    Every back end gives the same bits as `plain.PlainFit`: it uses only + − × ÷, never fused, and adds up in
    64-bit integers, where the order does not matter.
    """

    def linearise(self) -> float:
        """Set up Newton's equations at the present odds, with a step of 0. Returns their error."""

    def descend(self, keep: float, error: float) -> float:
        """One step of conjugate gradients, which keeps this share of the last direction. The new error."""

    def span(self) -> float:
        """From the least of the step and 0, to the greatest of the step and 0."""

    def move(self, share: float) -> None:
        """Change the odds by this share of the step."""

    def odds(self) -> Floats: ...

    def free(self) -> None: ...


class PairTable(Protocol):
    """A link is a pair with more votes one way than the other. `strength` is a value of that option."""

    @classmethod
    def tally(cls, battles: Battles, size: int, voters: int, advance: Advance) -> Self:
        """No pair has more than `voters` in all."""

    def to_host(self) -> Pairs: ...

    def tiers(self, strength: str, advance: Advance) -> NDArray[np.int64]:
        """Each candidate's tier by the Schulze method, from 0."""

    def link_counts(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """How many head-to-heads each candidate wins, and how many each loses."""

    def worst_defeats(self, strength: str) -> NDArray[Any]:
        """Numbers in the order of the strongest link into each candidate, and 0 where there is none."""

    def vote_counts(self) -> tuple[Floats, Floats]:
        """The votes for each candidate and against, over all pairs. A tie is half of each."""

    def is_connected(self) -> bool:
        """Whether a chain of votes or ties leads from everyone to everyone else."""

    def groups(self) -> NDArray[np.int32]:
        """For each candidate, the first of all those that a chain of pairs joins it to."""

    def fit(self, odds: Floats, anchored: bool, scale: float) -> Fit:
        """`scale` is a power of two, which times any candidate's votes, for and against, is below 2⁶¹.

        If `anchored`, everyone also has one tie with an opponent whose odds are 1.
        """

    def free(self) -> None:
        """Give the memory back now. The table must not be used again."""
