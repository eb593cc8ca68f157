"""Proportional completion: how the voters' first choices divide within a group, once ties are shared out.

Schulze replaces a voter who ties some candidates by copies that order them as the other voters do, in
proportion, until no tie is left. Where every voter ties them, all orders get equal parts. That amounts to
breaking each ballot's ties by further ballots drawn at random, so the completed order within a group depends
on that group alone. Its shares are therefore found once, from its ballots' top tiers and the shares within
those smaller groups, and serve every larger group that holds it.
"""

from functools import cache
from math import gcd, lcm
from typing import NamedTuple

import numpy as np

from tallytree.elections.count.methods.committees.committee import Group
from tallytree.elections.count.methods.committees.profile import Profile

_BITS = 1 << np.arange(31, dtype=np.int32)


class Shares(NamedTuple):
    """The group's i-th member comes first for `parts[i] / whole` of the voters."""

    parts: tuple[int, ...]
    whole: int


class Completion:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._shares: dict[Group, Shares] = {(one,): Shares((1,), 1) for one in range(len(profile.places))}

    def shares(self, group: Group) -> Shares:
        if group not in self._shares:
            self._shares[group] = self._divide(group)
        return self._shares[group]

    def _divide(self, group: Group) -> Shares:
        tops = self._top_tiers(group)
        if not tops:
            return Shares((1,) * len(group), len(group))
        inner = [self.shares(tuple(group[index] for index in tier)) for tier, _ in tops]
        common = lcm(*{shares.whole for shares in inner})
        parts = [0] * len(group)
        for (tier, voters), shares in zip(tops, inner, strict=True):
            scale = common // shares.whole * voters
            for index, part in zip(tier, shares.parts, strict=True):
                parts[index] += part * scale
        factor = gcd(*parts)
        return Shares(tuple(part // factor for part in parts), sum(parts) // factor)

    def _top_tiers(self, group: Group) -> list[tuple[tuple[int, ...], int]]:
        """Each top tier short of the whole group, as indices into it, and how many voters have it."""
        places = self._profile.places.take(group, axis=0)
        tiers = np.einsum("i,ib->b", _BITS[: len(group)], places == places.min(axis=0))
        voters = np.zeros(1 << len(group), np.int64)
        np.add.at(voters, tiers, self._profile.counts)
        found = voters[:-1].nonzero()[0]
        return list(zip(map(_indices, found.tolist()), voters[found].tolist(), strict=True))


@cache
def _indices(mask: int) -> tuple[int, ...]:
    return tuple(index for index in range(mask.bit_length()) if mask >> index & 1)
