"""The table of pairs on the GPU, in native/sparse."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels import cuda
from tallytree.kernels.schulze.matrix import Advance
from tallytree.kernels.sparse.host_pairs import HostPairs
from tallytree.kernels.sparse.links import LinkList
from tallytree.kernels.sparse.pairs import LEAST_REACH, MOST_ODDS, RIDGE, Battles, Fit, Floats, Pairs
from tallytree.kernels.sparse.tiers import tiers


class DevicePairs:
    def __init__(self, table: Any, size: int) -> None:
        self._table, self._size = table, size

    @classmethod
    def tally(cls, battles: Battles, size: int, voters: int, advance: Advance) -> Self:
        """Refuses what the tally, or any step after it, would have no room for."""
        rows = len(battles.winners)
        cuda.check_memory(cuda.native().sparse_bytes(size, rows), f"a ranking from {rows:,} comparisons")
        return cls(cuda.native().DevicePairs(*battles, size, advance), size)

    def to_host(self) -> Pairs:
        return Pairs(*self._table.to_host())

    def tiers(self, strength: str, advance: Advance) -> NDArray[np.int64]:
        """The GPU thins the links, which changes no strongest path, and the host ranks what is left."""
        links = self._table.links(strength)
        stand_ins: NDArray[np.int32] = links.thin(lambda done: advance(done / 2))
        left, size = LinkList(*links.to_host()), links.size
        del links
        return tiers(left, size, lambda done: advance((1 + done) / 2))[stand_ins]

    def link_counts(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        won, lost = self._table.links("margin").counts()
        return won, lost

    def worst_defeats(self, strength: str) -> NDArray[Any]:
        return np.asarray(self._table.links(strength).worst_defeats())

    def vote_counts(self) -> tuple[Floats, Floats]:
        won, lost = self._table.vote_counts()
        return won, lost

    def is_connected(self) -> bool:
        """Long chains of pairs are left to the host's depth-first search."""
        found: bool | None = self._table.is_connected()
        return HostPairs(self.to_host(), self._size).is_connected() if found is None else found

    def groups(self) -> NDArray[np.int32]:
        return np.asarray(self._table.groups())

    def fit(self, odds: Floats, anchored: bool, scale: float) -> Fit:
        fit: Fit = self._table.fit(odds, anchored, scale, RIDGE, MOST_ODDS, LEAST_REACH)
        return fit

    def free(self) -> None:
        self._table.free()
