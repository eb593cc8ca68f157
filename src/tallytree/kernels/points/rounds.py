"""Borůvka's rounds over points whose distances are never all stored: at most log n rounds.

A point is searched for again only when all its listed neighbours have joined its component, and its floor
could still beat the component's best edge. The largest component waits for the others to come to it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import inline, kernel_unless_small, one_pass
from tallytree.kernels.mst.edge_list import root_of
from tallytree.kernels.points.neighbours import Neighbours, Search
from tallytree.progress import advance

Indices = NDArray[np.int32]
Keys = NDArray[np.float64]


def join_points(search: Search) -> tuple[Indices, Indices, Keys]:
    """Each tree edge's lower id, higher id and key."""
    ids, count = search.ids, len(search.ids)
    shape = count, search.listed
    found = Neighbours(np.full(shape, -1, np.int32), np.empty(shape), np.full(count, -np.inf))
    component, components = np.arange(count, dtype=np.int32), count
    ends, keys = np.empty((count - 1, 2), np.int32), np.empty(count - 1)
    while components > 1:
        advance(1 - np.log(components) / np.log(count))
        best_keys, best_ends = np.full(components, np.inf), np.full((components, 2), -1, np.int32)
        waiting = int(np.bincount(component).argmax())
        unlisted = _offer(
            np.flatnonzero(component != waiting).astype(np.int32),
            component,
            ids,
            found.points,
            found.keys,
            best_keys,
            best_ends,
        )
        queries = unlisted[found.floors[unlisted] <= best_keys[component[unlisted]]]
        if len(queries):
            search.find(queries, component, best_keys.copy(), found)
            _offer(queries, component, ids, found.points, found.keys, best_keys, best_ends)
        components = _join(
            component, best_keys, best_ends, ends[count - components :], keys[count - components :]
        )
    return ids[ends].min(axis=1), ids[ends].max(axis=1), keys


@inline
def insert(points: Indices, keys: Keys, ids: Indices, size: int, point: Any, key: float) -> int:
    """Put a point into a list of `size`, if it is among the nearest. Returns the new size."""
    place = size
    while place > 0 and (
        key < keys[place - 1] or (key == keys[place - 1] and ids[point] < ids[points[place - 1]])
    ):
        if place < len(points):
            points[place], keys[place] = points[place - 1], keys[place - 1]
        place -= 1
    if place < len(points):
        points[place], keys[place] = point, key
    return min(size + 1, len(points))


@inline
def sum_limit(key: float, squared: bool) -> float:
    """A sum of terms above this has a key above `key`. Several sums can have one square root."""
    if not squared:
        return key
    return key * key * (1 + 1e-15) if key >= 0 else -key * key * (1 - 1e-15)


@inline
def _pair(ids: Indices, a: Any, b: Any) -> Any:
    """In the order of the pairs' indices."""
    return (np.int64(min(ids[a], ids[b])) << 32) + max(ids[a], ids[b])


@kernel_unless_small(one_pass)
def _offer(
    offering: Indices,
    component: Indices,
    ids: Indices,
    points: Indices,
    keys: Keys,
    best_keys: Keys,
    best_ends: Indices,
) -> Indices:
    """Each point offers its component its nearest listed outsider. Returns those that have none."""
    unlisted, count = np.empty(len(offering), np.int32), 0
    for point in offering:
        own, place = component[point], 0
        while (
            place < points.shape[1] and points[point, place] >= 0 and component[points[point, place]] == own
        ):
            place += 1
        if place == points.shape[1] or points[point, place] < 0:
            points[point, 0], unlisted[count] = -1, point
            count += 1
            continue
        other, key = points[point, place], keys[point, place]
        if key < best_keys[own] or (
            key == best_keys[own]
            and _pair(ids, point, other) < _pair(ids, best_ends[own, 0], best_ends[own, 1])
        ):
            best_keys[own], best_ends[own, 0], best_ends[own, 1] = key, point, other
    return unlisted[:count]


@kernel_unless_small(one_pass)
def _join(component: Indices, best_keys: Keys, best_ends: Indices, ends: Indices, keys: Keys) -> int:
    """Take each component's best edge, and number the components anew. Returns how many there are."""
    parent, taken = np.arange(len(best_keys), dtype=np.int32), 0
    for own in range(len(parent)):
        point, other = best_ends[own, 0], best_ends[own, 1]
        if point < 0:
            continue
        a, b = root_of(parent, own), root_of(parent, component[other])
        if a != b:
            parent[max(a, b)] = min(a, b)
            ends[taken, 0], ends[taken, 1], keys[taken] = point, other, best_keys[own]
            taken += 1
    number, count = np.empty(len(parent), np.int32), 0
    for own in range(len(parent)):
        number[own] = count if parent[own] == own else number[parent[own]]
        count += parent[own] == own
    for point in range(len(component)):
        component[point] = number[component[point]]
    return count
