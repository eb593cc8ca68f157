"""What a committee method costs, and the limits on it.

The estimate uses fixed rates, so that every machine accepts and refuses the same elections.
"""

from collections.abc import Callable, Mapping
from math import isqrt

import numpy as np

from tallytree.elections.ballots import Ballots
from tallytree.elections.count.methods.committees.profile import place_table
from tallytree.errors import InputError, LimitError
from tallytree.limits import MIB, check_memory

# A strength is a minimum over all subsets of the committee, so each seat at least doubles the work.
MOST_SEATS = 16
MOST_CANDIDATES = 500
MOST_SECONDS = 120

# Seconds on one CPU core.
_GROUP = 25e-6
_GROUP_CELL = 2e-9  # one member of a group on one row of ballots
_TOP_TIER = 2e-6
_SUBSET = 1.5e-6
_OUTCOME = 25e-6
# Arithmetic on fractions of this many bits costs as much as the Python around it.
_LONG_FRACTION = 1500
# Every strength and link is kept, so memory grows with the work done.
_BYTES_PER_SECOND = 16 * MIB


Formula = Callable[["Cost"], float]


class Cost:
    """The prices of a count's steps. Each method has a formula that adds them up."""

    def __init__(self, ballots: Ballots, seats: int) -> None:
        self.size, self._rows, self._voters = len(ballots.candidates), len(ballots), ballots.total_count
        self._ballots, self.seats = ballots, seats
        self._tied_rows = 0
        if not 1 <= seats <= self.size:
            cause = f"seats must be from 1 to {self.size:,}, the number of candidates"
            raise InputError(cause, option="seats")

    def check(self, formula: Formula, others: Mapping[str, Formula] | None = None) -> float:
        """The seconds that the count takes, or a LimitError, which suggests those of `others` that fit."""
        advice = "fill the seats from the top of the ranking"
        if self.size > MOST_CANDIDATES:
            raise LimitError(
                f"this method takes up to {MOST_CANDIDATES} candidates, and there are {self.size:,}; "
                f"exclude some, or {advice}"
            )
        if self.seats > MOST_SEATS:
            raise LimitError(
                f"this method fills up to {MOST_SEATS} seats, not {self.seats:,}; "
                f"set seats lower, or {advice}",
                option="seats",
            )
        # Looking for equal ranks reads every ballot, which an election already past the limit is spared.
        if formula(self) <= MOST_SECONDS:
            places = np.sort(place_table(self._ballots), axis=0)
            self._tied_rows = int(((places[1:] == places[:-1]) & (places[1:] < self.size)).any(axis=0).sum())
        seconds = formula(self)
        if seconds > MOST_SECONDS:
            cheaper = [name for name, other in (others or {}).items() if other(self) <= MOST_SECONDS]
            raise LimitError(
                f"for {self.seats} of {self.size} candidates on {self._rows:,} ballots, this method is "
                f"past the limit of an estimated {MOST_SECONDS} seconds; "
                f"ask for fewer seats, exclude candidates, or {advice}",
                option="method",
                choices=cheaper,
                remedy=", ".join(f"or try method={name}" for name in cheaper),
            )
        check_memory(int(seconds * _BYTES_PER_SECOND), "this method")
        return seconds

    def outcome_seconds(self, members: int) -> float:
        """One comparison of two committees that have this many members between them."""
        return _OUTCOME * self._length(members)

    def group_seconds(self, members: int, outsiders: int) -> float:
        arithmetic = self._top_tiers(members) * _TOP_TIER + outsiders * members * _SUBSET
        return _GROUP + members * self._rows * _GROUP_CELL + arithmetic * self._length(members)

    def _top_tiers(self, members: int) -> int:
        return min(1 << members, members + self._tied_rows)

    def _length(self, members: int) -> float:
        """How much long fractions slow a group: each tie within it brings a count into the denominator."""
        counts = min(self._top_tiers(members) - members, members * isqrt(self._voters))
        return float(1 + (counts * self._voters.bit_length() / _LONG_FRACTION) ** 1.5)
