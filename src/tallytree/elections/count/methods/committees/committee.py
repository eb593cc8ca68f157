"""Committees as groups of candidates, and what several have in common."""

from collections.abc import Collection
from itertools import chain

# Candidates' positions, ascending.
Group = tuple[int, ...]


def in_all(groups: Collection[Group]) -> set[int]:
    return set.intersection(*map(set, groups))


def in_some_only(groups: Collection[Group]) -> list[int]:
    return sorted(set(chain.from_iterable(groups)) - in_all(groups))


def joined(group: Group, candidate: int) -> Group:
    return tuple(sorted((*group, candidate)))
