"""A count by transferable votes as a chain of stages, and what a set of rules must say to make one.

Candidates are positions. Votes are whole numbers, in the rules' own fraction of the smallest count.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from tallytree.kernels.transfers import MEEK_VOTE, Preferences

Group = tuple[int, ...]


class Move(NamedTuple):
    """What follows a stage: these candidates are excluded, or else their surplus is passed on."""

    excludes: bool
    candidates: Group


class Due(NamedTuple):
    """The move that a stage's own votes call for. Unless `together`, several candidates are a tie."""

    move: Move
    together: bool = False


@dataclass(frozen=True, eq=False)
class Stage:
    before: "Stage | None"
    move: Move | None  # which led here
    votes: Sequence[int]
    quota: int
    elected: Group  # so far
    continuing: Group
    surplus: int = 0  # what is still to be passed on
    rounding: int = 0  # what has been lost to it so far
    slack: int = 0  # under Meek's rules, how far rounding alone can part two candidates
    keeps: Sequence[int] = ()  # under Meek's rules, the part of a vote that each candidate keeps

    @cached_property
    def number(self) -> int:
        return self.before.number + 1 if self.before else 1

    @property
    def newly_elected(self) -> Group:
        return self.elected[len(self.before.elected) if self.before else 0 :]

    def back(self) -> Iterator["Stage"]:
        """This stage, and then the earlier ones."""
        stage: Stage | None = self
        while stage:
            yield stage
            stage = stage.before

    def extreme(self, among: Sequence[int], lowest: bool) -> Group:
        """Those with the fewest or the most votes. Only parts of votes are rounded, and so have any slack."""
        edge = (min if lowest else max)(self.votes[candidate] for candidate in among)

        def is_level(votes: int) -> bool:
            are_rounded = votes % MEEK_VOTE and edge % MEEK_VOTE
            return abs(votes - edge) <= (self.slack if are_rounded else 0)

        return tuple(each for each in among if is_level(self.votes[each]))


class Counter(ABC):
    """One set of rules, applied to one election."""

    decimals: ClassVar[int]  # of its votes

    def __init__(self, preferences: Preferences, size: int, seats: int) -> None:
        self.preferences, self.size, self.seats = preferences, size, seats
        self.passes = 0  # over the ballots, so far

    @abstractmethod
    def after(self, stage: Stage | None, move: Move | None) -> Stage:
        """The next stage, or given nothing, the first."""

    @abstractmethod
    def due(self, stage: Stage) -> Due:
        """Only while seats are open."""

    @abstractmethod
    def go_in_any_order(self, stage: Stage, their_votes: int) -> bool:
        """Whether the lowest candidates, who cannot catch the next, leave the same votes in every order."""

    def past(self, stage: Stage) -> Hashable:
        """What the coming stages' votes depend on, besides who is elected and who continues."""
        return None

    def vacancies(self, stage: Stage) -> int:
        return self.seats - len(stage.elected)

    def spare(self, stage: Stage) -> int:
        """How many can still be excluded."""
        return len(stage.continuing) - self.vacancies(stage)

    def seated(self, stage: Stage | None, move: Move | None, reached: Group) -> tuple[Group, Group]:
        """The elected and the continuing after a move. As many as there are seats left take those seats."""
        elected = (*(stage.elected if stage else ()), *reached)
        continuing = tuple(each for each in self.continuing_after(stage, move) if each not in reached)
        return (
            (elected + continuing, ()) if len(elected + continuing) == self.seats else (elected, continuing)
        )

    def continuing_after(self, stage: Stage | None, move: Move | None) -> Group:
        if not (stage and move):
            return tuple(range(self.size))
        return tuple(each for each in stage.continuing if each not in move.candidates)
