"""Schulze's rule for a tie between committees: the single-winner order of the candidates decides."""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.count.methods.committees.committee import Group
from tallytree.elections.count.methods.committees.paths import beats
from tallytree.elections.count.methods.committees.vote_management import VoteManagement


class TieBreak:
    def __init__(self, votes: VoteManagement) -> None:
        self._votes = votes

    def survivors(self, tied: Sequence[Group]) -> list[Group]:
        """B drops out if a member of some A, not in B, beats every member of B who is not in A."""
        if len(tied) == 1:
            return list(tied)
        members = np.zeros((len(tied), self._votes.size), np.bool_)
        np.put_along_axis(members, np.array(tied), True, axis=1)

        @cache
        def sit_together(*candidates: int) -> bool:
            return bool(members[:, list(candidates)].all(axis=1).any())

        def drops_out(group: Group) -> bool:
            rivals = set(np.flatnonzero(self._beats[:, group].any(axis=1)).tolist()) - set(group)
            return any(
                sit_together(rival, *(member for member in group if not self._beats[rival, member]))
                for rival in rivals
            )

        return [group for group in tied if not drops_out(group)]

    @cached_property
    def _beats(self) -> NDArray[np.bool_]:
        size = self._votes.size
        return beats(size, [(a, b, self._votes.outcome((), a, b)) for a, b in combinations(range(size), 2)])
