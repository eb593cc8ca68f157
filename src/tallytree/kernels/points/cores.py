"""The first search, which gives each point's core distance and the neighbours that settle most rounds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small, one_pass
from tallytree.kernels.points.neighbours import Indices, Keys, Neighbours, Search, insert
from tallytree.kernels.threads import in_parallel
from tallytree.progress import advance

# Its share of the whole tree's time.
FIRST_SEARCH_SHARE = 0.4
_MOST_KEPT = 32
_MOST_LISTED_AT_ONCE = 1 << 25


def first_search(search: Search, min_samples: int, copies: NDArray[Any] | None) -> tuple[Keys, Neighbours]:
    """There must be two points or more. Each stands for so many `copies`, in the order of the input.

    With one sample the cores are -inf, which changes no key.
    """
    count = len(search.ids)
    everyone, cores = np.arange(count, dtype=np.int32), np.full(count, -np.inf)
    wanted = min(min_samples - 1 + search.listed, count - 1)
    step, kept = max(min(search.batch, _MOST_LISTED_AT_ONCE // wanted), 1), min(wanted, _MOST_KEPT)
    if min_samples == 1 and step >= count:
        return cores, search.nearest(everyone, everyone, cores, np.full(count, np.inf), wanted)
    found, distances, bounds = Neighbours.empty(count, kept), cores.copy(), np.full(count, np.inf)
    copies = None if copies is None else copies[search.ids]
    for start in range(0, count, step):
        own = slice(start, start + step)
        points, keys, _ = search.nearest(everyone[own], everyone, cores, bounds, wanted)
        found.points[own], found.keys[own], found.floors[own] = (
            points[:, :kept],
            keys[:, :kept],
            keys[:, kept - 1],
        )
        if min_samples > 1 and copies is None:
            distances[own] = keys[:, min_samples - 2]
        elif min_samples > 1 and copies is not None:
            lacking = min_samples - copies[own]
            place = (np.cumsum(copies[points], axis=1) < lacking[:, None]).sum(axis=1)
            distances[own] = np.where(lacking > 0, keys[np.arange(len(keys)), place], 0)
        advance(FIRST_SEARCH_SHARE * min(start + step, count) / count)
    if min_samples > 1:
        in_parallel(_raise_to_cores, count, 4 * kept, distances, search.ids, *found)
    return distances, found


@kernel_unless_small(one_pass)
def _raise_to_cores(
    start: int, stop: int, cores: Keys, ids: Indices, points: Indices, keys: Keys, floors: Keys
) -> None:
    """Turn lists by length into lists by key. A point that is not listed may tie with the floor."""
    for own in range(start, stop):
        size, floor = 0, max(floors[own], cores[own])
        for place in range(points.shape[1]):
            point = points[own, place]
            key = max(keys[own, place], cores[own], cores[point])
            if key < floor:
                size = insert(points[own], keys[own], ids, size, point, key)
        points[own, size:], floors[own] = -1, floor
