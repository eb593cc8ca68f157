"""The table of pairs on either back end, and a few candidates' counts without it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.backend import Backend
from tallytree.kernels.schulze.matrix import Advance
from tallytree.kernels.sparse.battles import among, involving, matrices_of
from tallytree.kernels.sparse.host_pairs import HostPairs
from tallytree.kernels.sparse.pairs import Battles, PairTable
from tallytree.kernels.sparse.tally import tally

# One candidate's rivals, its votes against each, and their votes against it.
Record = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]


def table_of(battles: Battles, size: int, voters: int, backend: Backend, advance: Advance) -> PairTable:
    if backend == "cuda":
        from tallytree.kernels.sparse.gpu import DevicePairs

        return DevicePairs.tally(battles, size, voters, advance)
    return HostPairs.tally(battles, size, voters, advance)


def counts_among(battles: Battles, size: int, kept: NDArray[np.int64]) -> NDArray[np.int64]:
    """Their part of the pairwise matrix."""
    wins, _ = matrices_of(among(involving(battles, _mask(kept, size), 2), kept, size), len(kept))
    np.fill_diagonal(wins, 0)
    return np.asarray(wins)


def records(battles: Battles, size: int, voters: int, positions: NDArray[np.int64]) -> Iterator[Record]:
    """Of each of these candidates, from one pass over the battles."""
    first, second, wins, losses, _ = tally(
        involving(battles, _mask(positions, size), 1), size, voters, lambda _: None
    )
    own, *columns = map(np.concatenate, ((first, second), (second, first), (wins, losses), (losses, wins)))
    order = np.argsort(own)
    for start, stop in np.searchsorted(own[order], [positions, positions + 1]).T:
        rivals, votes, against = (column[order[start:stop]] for column in columns)
        yield rivals, votes, against


def _mask(positions: NDArray[np.int64], size: int) -> NDArray[np.bool_]:
    chosen = np.zeros(size, np.bool_)
    chosen[positions] = True
    return chosen
