"""What a committee method decides."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import chain

# Candidates' positions, ascending.
Group = tuple[int, ...]
# A member, the closest rival for that seat, and the strength in voters with each of them seated.
Contest = tuple[int, int, float, float]


@dataclass(frozen=True)
class Committee:
    """Candidates are positions in `Ballots.candidates`. Order inside a tier or a set means nothing."""

    # Those certain of a seat, grouped by the place at which they become certain. STV has one tier at most.
    tiers: list[list[int]]
    # Those tied for the seats that remain.
    undecided: list[int]
    # Every committee that can result: one, unless there is a tie. Empty if a tie has too many to follow.
    winning_sets: list[list[int]]
    warnings: list[str]
    contests: list[Contest] = field(default_factory=list)

    @property
    def elected(self) -> list[int]:
        """Those certain of a seat, in order of election where the method has one."""
        return list(chain.from_iterable(self.tiers))


def in_all(groups: Collection[Group]) -> set[int]:
    return set.intersection(*map(set, groups))


def in_some_only(groups: Collection[Group]) -> list[int]:
    return sorted(set(chain.from_iterable(groups)) - in_all(groups))


def joined(group: Group, candidate: int) -> Group:
    return tuple(sorted((*group, candidate)))
