"""Checks an election too large for the triple loop, candidate by candidate, by Dijkstra's method."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.schulze.serial_paths import strongest_from
from tallytree.kernels.threads import in_parallel
from tallytree_app.bench.timing import Check, WrongResultError

_SAMPLES = 8
_BLOCK = 256


class SpotCheck:
    """The paths from and to a few candidates, under winning votes."""

    def __init__(self, counts: NDArray[Any], ranks: NDArray[Any] | None, seed: int) -> None:
        size = len(counts)
        self._sample = np.random.default_rng(seed).permutation(size)[:_SAMPLES]
        if ranks is not None:
            self._check_tally(counts, ranks)
        mirror = _transposed(counts)
        self._paths = np.zeros((len(self._sample), 2, size), counts.dtype)

        def search(start: int, stop: int) -> None:
            for sample, backward in (divmod(task, 2) for task in range(start, stop)):
                votes, against = (mirror, counts) if backward else (counts, mirror)
                strongest_from(votes, against, self._sample[sample], self._paths[sample, backward])

        in_parallel(search, 2 * len(self._sample), size * size)
        name = f"Dijkstra from and to {len(self._sample)} candidates"
        self.paths, self.tiers = Check(name, self._same_paths), Check(name, self._same_tiers)

    def _check_tally(self, counts: NDArray[Any], ranks: NDArray[Any]) -> None:
        places = np.nan_to_num(ranks, nan=np.inf, copy=ranks.dtype.kind == "f")

        def agrees(start: int, stop: int) -> bool:
            chosen = self._sample[start:stop]
            return all(np.array_equal(counts[own], (places[:, own, None] < places).sum(0)) for own in chosen)

        if not all(in_parallel(agrees, len(self._sample), ranks.size)):
            raise WrongResultError("the tally differs from NumPy's")

    def _same_paths(self, paths: NDArray[Any]) -> bool:
        return np.array_equal(np.stack((paths[self._sample], paths[:, self._sample].T), axis=1), self._paths)

    def _same_tiers(self, tiers: NDArray[np.int64]) -> bool:
        """A candidate's tier is the one after the last of those who beat it, and before all that it beats."""
        return all(
            tiers[own] == tiers[inward > outward].max(initial=-1) + 1
            and (tiers[outward > inward] > tiers[own]).all()
            for own, (outward, inward) in zip(self._sample, self._paths, strict=True)
        )


def _transposed(counts: NDArray[Any]) -> NDArray[Any]:
    mirror = np.empty_like(counts)

    def copy(start: int, stop: int) -> None:
        for top in range(start * _BLOCK, stop * _BLOCK, _BLOCK):
            for left in range(0, len(counts), _BLOCK):
                rows, columns = slice(top, top + _BLOCK), slice(left, left + _BLOCK)
                mirror[rows, columns] = counts[columns, rows].copy().T

    in_parallel(copy, -(-len(counts) // _BLOCK), len(counts) * _BLOCK)
    return mirror
