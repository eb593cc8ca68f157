"""The plain references for strongest paths, on one core: the triple loop, and one row by Dijkstra."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel


def serial_strongest_paths(counts: NDArray[Any]) -> NDArray[Any]:
    """Path strengths in winning votes."""
    paths = np.ascontiguousarray(np.where(counts > counts.T, counts, 0))
    _triple_loop(paths)
    return paths


@kernel
def _triple_loop(paths: NDArray[Any]) -> None:
    size = len(paths)
    for pivot in range(size):
        for i in range(size):
            if i != pivot:
                for j in range(size):
                    if j != i and j != pivot:
                        paths[i, j] = max(paths[i, j], min(paths[i, pivot], paths[pivot, j]))


@kernel
def strongest_from(votes: NDArray[Any], against: NDArray[Any], source: int, paths: NDArray[Any]) -> None:
    """One row of the path matrix into the zeroed `paths`, by Dijkstra's method. `against` is `votes.T`."""
    size = len(votes)
    is_open = np.ones(size, np.bool_)
    nearest, reach = source, votes[source].max()
    while reach:
        is_open[nearest] = False
        won, lost = votes[nearest], against[nearest]
        for j in range(size):
            paths[j] = max(paths[j], min(reach, won[j]) if won[j] > lost[j] else paths[j])
        reach = paths.dtype.type(0)
        for j in range(size):
            reach = max(reach, paths.dtype.type(paths[j] * is_open[j]))
        nearest = 0
        while reach and not (is_open[nearest] and paths[nearest] == reach):
            nearest += 1
    paths[source] = 0
