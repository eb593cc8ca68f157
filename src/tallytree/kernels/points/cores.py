"""The first search, which gives each point's core distance and the neighbours that settle most rounds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small, one_pass
from tallytree.kernels.points.neighbours import Indices, Keys, Neighbours, Search, insert
from tallytree.kernels.threads import in_parallel
from tallytree.progress import advance

# Its share of the whole tree's time.
FIRST_SEARCH_SHARE = 0.6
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
        if min_samples > 1 and copies is None:
            distances[own] = keys[:, min_samples - 2]
        elif min_samples > 1 and copies is not None:
            lacking = min_samples - copies[own]
            place = (np.cumsum(copies[points], axis=1) < lacking[:, None]).sum(axis=1)
            distances[own] = np.where(lacking > 0, keys[np.arange(len(keys)), place], 0)
        short = found.points[own], found.keys[own], found.floors[own]
        in_parallel(_shorten, len(keys), 4 * wanted, points, keys, distances[own], search.ids, *short)
        advance(FIRST_SEARCH_SHARE * min(start + step, count) / count)
    if min_samples > 1:
        in_parallel(_raise_to_cores, count, 4 * kept, distances, search.ids, found.points, found.keys)
    return distances, found


@kernel_unless_small(one_pass)
def _shorten(
    start: int,
    stop: int,
    points: Indices,
    lengths: Keys,
    cores: Keys,
    ids: Indices,
    kept: Indices,
    keys: Keys,
    floors: Keys,
) -> None:
    """Keep the nearest of each list. All within the core distance are as near, so their ids decide."""
    for own in range(start, stop):
        size, own_points, own_keys = 0, kept[own], keys[own]
        for place in range(points.shape[1]):
            key = max(lengths[own, place], cores[own])
            size = insert(own_points, own_keys, ids, size, points[own, place], key)
        # An unlisted point may tie with the last that was found, and then has a higher id than that one.
        length, last = lengths[own, -1], ids[points[own, -1]]
        while keys[own, size - 1] == length and ids[kept[own, size - 1]] > last:
            size -= 1
        kept[own, size:], floors[own] = -1, keys[own, size - 1]


@kernel_unless_small(one_pass)
def _raise_to_cores(start: int, stop: int, cores: Keys, ids: Indices, points: Indices, keys: Keys) -> None:
    """Give the keys their other ends' cores too. A point that then comes after the last leaves its list."""
    for own in range(start, stop):
        size, listed = 0, 1
        while listed < points.shape[1] and points[own, listed] >= 0:
            listed += 1
        floor, last = keys[own, listed - 1], ids[points[own, listed - 1]]
        for place in range(listed):
            point = points[own, place]
            key = max(keys[own, place], cores[point])
            if key < floor or (key == floor and ids[point] <= last):
                size = insert(points[own], keys[own], ids, size, point, key)
        points[own, size:] = -1
