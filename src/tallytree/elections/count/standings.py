"""What a method gives: a ranking of all candidates, or a committee."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.count.tiers import Tiers, tiers_by
from tallytree.kernels.backend import Ran


class Spans(NamedTuple):
    """Each candidate's best and worst place, from 1, over all ways out of the ties.

    Where the ways were too many to follow, these are bounds: no way leads outside them.
    """

    best: Tiers
    worst: Tiers

    def seated(self, seats: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Who is sure of a seat, and who else may get one."""
        sure, possible = self.worst <= seats, self.best <= seats
        if sure.sum() == seats or possible.sum() == seats:
            sure = possible = sure if sure.sum() == seats else possible
        return sure, possible & ~sure

    def rivals(self) -> list[NDArray[np.intp]]:
        """The groups whose members may take each other's places, best first."""
        order = np.argsort(self.best, kind="stable")
        order = order[(self.best < self.worst)[order]]
        apart = self.best[order[1:]] > np.maximum.accumulate(self.worst[order])[:-1]
        return [group for group in np.split(order, np.flatnonzero(apart) + 1) if len(group) > 1]


class Ranking(NamedTuple):
    tiers: Tiers
    ran: Ran | None = None  # where the method chose a back end
    warnings: tuple[str, ...] = ()
    scores: NDArray[Any] | None = None
    # A tie along the way that changes the order, which a draw would settle, and what was done without one.
    inner_tie: str | None = None
    undrawn: str = "each candidate has the best place that any way out of it gives"
    spans: Callable[[], Spans] | None = None  # with such a tie, since the tiers then say too little
    lots: Sequence[NDArray[np.intp]] = ()  # the candidates between whom a draw chose along the way, as drawn
    steps: Callable[[], Mapping[str, Any]] = dict  # gives the fields of `Steps` that explain the count
    leader: int | None = None  # the only one who can be the Condorcet winner, if the method saw who

    def within(self, bounds: Spans, inner_tie: str, done: str) -> "Ranking":
        """Where the ways out of a tie were too many, this order is only one guess, and names no winner."""
        first = np.logical_or(*bounds.seated(1))
        return self._replace(
            tiers=tiers_by(np.where(first, -1, self.tiers)),
            inner_tie=inner_tie,
            undrawn=f"{done}, and all who might still win share first place",
            spans=lambda: bounds,
        )


@dataclass(frozen=True)
class Committee:
    """Candidates are positions in `Ballots.candidates`. Order inside a tier or a set means nothing."""

    # Those certain of a seat, grouped by the place at which they become certain.
    tiers: list[list[int]]
    # Those tied for the seats that remain.
    undecided: list[int]
    # Every committee that can result: one, unless there is a tie. Empty if they were not followed.
    winning_sets: list[list[int]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    steps: Mapping[str, Any] = field(default_factory=dict)  # the fields of `Steps` that explain the count
    ties_broken: list[list[int]] = field(default_factory=list)  # each lot that was drawn, in the order drawn

    @property
    def elected(self) -> list[int]:
        """Those certain of a seat, in order of election where the method has one."""
        return list(chain.from_iterable(self.tiers))
