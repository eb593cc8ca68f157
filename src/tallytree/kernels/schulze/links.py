"""Pairwise counts in, links out: where more voters prefer i to j than j to i, the strength of that win."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import CELLS_PER_STEP, is_small, kernel
from tallytree.kernels.schulze.matrix import Measure
from tallytree.kernels.threads import in_parallel

# A tile and its mirror image fit the first-level cache.
_TILE = 64


def distinct_keys(counts: NDArray[Any], measure: int, most: int) -> NDArray[np.uint64] | None:
    def among_bands(start: int, stop: int) -> NDArray[np.uint64]:
        found = [np.empty(0, np.uint64)]
        for top in range(start * _TILE, stop * _TILE, _TILE):
            votes, against = counts[top : top + _TILE], counts[:, top : top + _TILE].T
            wins = votes > against
            found.append(_distinct(_key(votes[wins].astype(np.uint64), against[wins], measure)))
            if len(found[-1]) > most:
                return found[-1]
        return _distinct(np.concatenate(found))

    keys = _distinct(np.concatenate(in_parallel(among_bands, len(counts) // _TILE, len(counts) * _TILE)))
    return keys if len(keys) <= most else None


def write_links(
    counts: NDArray[Any],
    measure: int,
    keys: NDArray[np.uint64],
    codes: NDArray[np.uint32],
    links: NDArray[Any],
) -> None:
    if is_small(counts.size / CELLS_PER_STEP):
        wins = counts > counts.T
        own = _key(counts[wins].astype(np.uint64), counts.T[wins], measure)
        links[wins] = codes[np.searchsorted(keys, own)] if len(keys) else own
        return
    shift, factor = np.uint64(_SHIFTS[measure]), np.uint64(_FACTORS[measure])
    in_parallel(_write, len(counts) // _TILE, len(counts) * _TILE, counts, shift, factor, keys, codes, links)


# Every key is `(votes << shift) + against * factor`, modulo 2⁶⁴.
_SHIFTS: dict[int, int] = {Measure.VOTES: 0, Measure.MARGIN: 0, Measure.BOTH_VOTES: 32}
_FACTORS: dict[int, int] = {Measure.VOTES: 0, Measure.MARGIN: 2**64 - 1, Measure.BOTH_VOTES: 1}


def _key(votes: NDArray[np.uint64], against: NDArray[Any], measure: int) -> NDArray[np.uint64]:
    return (votes << np.uint64(_SHIFTS[measure])) + against.astype(np.uint64) * np.uint64(_FACTORS[measure])


def _distinct(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    keys.sort()
    return np.concatenate((keys[:1], keys[1:][keys[1:] != keys[:-1]]))


@kernel
def _write(
    start: int,
    stop: int,
    counts: NDArray[Any],
    shift: np.uint64,
    factor: np.uint64,
    keys: NDArray[np.uint64],
    codes: NDArray[np.uint32],
    links: NDArray[Any],
) -> None:
    mirror = np.empty((_TILE, _TILE), counts.dtype)
    for top in range(start * _TILE, stop * _TILE, _TILE):
        for left in range(0, len(counts), _TILE):
            for j in range(_TILE):
                across = counts[left + j, top : top + _TILE]
                for i in range(_TILE):
                    mirror[i, j] = across[i]
            for i in range(_TILE):
                votes, out = counts[top + i, left : left + _TILE], links[top + i, left : left + _TILE]
                against = mirror[i]
                for j in range(len(out)):
                    key = (np.uint64(votes[j]) << shift) + np.uint64(against[j]) * factor
                    out[j] = key if votes[j] > against[j] else np.uint64(0)
                for j in range(len(out) if len(keys) else 0):  # apart, so that the loop above is vectorised
                    if votes[j] > against[j]:
                        key = (np.uint64(votes[j]) << shift) + np.uint64(against[j]) * factor
                        out[j] = codes[_position(keys, key)]


@kernel
def _position(keys: NDArray[np.uint64], key: np.uint64) -> int:
    low, span = 0, len(keys)
    while span > 1:
        half = span >> 1
        low += half * (keys[low + half] <= key)
        span -= half
    return low
