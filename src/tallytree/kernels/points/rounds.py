"""Borůvka's rounds over points whose distances are never all stored: at most log n rounds.

A point is searched for again only when all its listed neighbours have joined its component, and its floor
could still beat the component's best edge. The largest component waits for the others to come to it.
"""

from typing import Any

import numpy as np

from tallytree.kernels.jit import inline, kernel_unless_small, one_pass
from tallytree.kernels.mst.edge_list import root_of
from tallytree.kernels.points.cores import FIRST_SEARCH_SHARE
from tallytree.kernels.points.neighbours import Indices, Keys, Neighbours, Search
from tallytree.kernels.threads import in_parallel
from tallytree.progress import advance

# A search of all points is dear, so one query in this many goes first. Its bounds rule out many others.
_SCOUTED = 32


def join_points(search: Search, cores: Keys, found: Neighbours) -> tuple[Indices, Indices, Keys]:
    """Each tree edge's lower id, higher id and key. `found` has every point's first list."""
    ids, count = search.ids, len(search.ids)
    component, sizes = np.arange(count, dtype=np.int32), np.ones(count, np.int32)
    places = np.zeros(count, np.uint8)  # in each list, that of the first point that is still outside
    heads, head_keys = found.points[:, 0].copy(), found.keys[:, 0].copy()
    ends, keys = np.empty((2, count - 1), np.int32), np.empty(count - 1)
    everyone, wanted = component.copy(), min(search.listed_again, found.points.shape[1])
    while len(sizes) > 1:
        advance(_share_done(len(sizes), count))
        best_keys, best_points = np.full(len(sizes), np.inf), np.full(len(sizes), -1, np.int32)
        offers = component, int(sizes.argmax()), ids, heads, head_keys, found.floors, best_keys, best_points
        in_parallel(_drop_insiders, count, 4, component, found.points, found.keys, places, heads, head_keys)
        unlisted = _offer(everyone, *offers)
        searched, scouted = 0, len(unlisted) >= search.fewest_scouted
        for queries in (
            (unlisted[::_SCOUTED], np.delete(unlisted, np.s_[::_SCOUTED])) if scouted else [unlisted]
        ):
            queries = queries[found.floors[queries] <= best_keys[component[queries]]]
            for start in range(0, len(queries), search.batch):
                own = queries[start : start + search.batch]
                lists = search.nearest(own, component, cores, best_keys.copy(), wanted)
                _renew(own, *lists, *found, places, heads, head_keys)
                _offer(own, *offers)
                searched += len(own)  # and the round will join half of the components or more
                advance(_share_done(len(sizes) - len(sizes) // 2 * searched / len(unlisted), count))
        taken = count - len(sizes)
        sizes = _join(
            component,
            sizes,
            ids,
            heads,
            best_keys,
            best_points,
            ends[0, taken:],
            ends[1, taken:],
            keys[taken:],
        )
    return ends[0], ends[1], keys


def _share_done(components: float, count: int) -> float:
    return float(1 - (1 - FIRST_SEARCH_SHARE) * np.log(components) / np.log(count))


@inline
def _pair(ids: Indices, a: Any, b: Any) -> Any:
    """In the order of the pairs' indices."""
    return (np.int64(min(ids[a], ids[b])) << 32) + max(ids[a], ids[b])


@kernel_unless_small(lambda start, stop, *_: 4 * (stop - start))
def _drop_insiders(
    start: int,
    stop: int,
    component: Indices,
    points: Indices,
    keys: Keys,
    places: Any,
    heads: Indices,
    head_keys: Keys,
) -> None:
    """A point's head is its nearest listed outsider, or -1."""
    for point in range(np.uint64(start), np.uint64(stop)):
        while heads[point] >= 0 and component[np.uint32(heads[point])] == component[point]:
            places[point] += 1
            if places[point] < points.shape[1]:
                heads[point], head_keys[point] = points[point, places[point]], keys[point, places[point]]
            else:
                heads[point] = -1


@kernel_unless_small(lambda queries, *_: 10 * len(queries))
def _renew(
    queries: Indices,
    new_points: Indices,
    new_keys: Keys,
    new_floors: Keys,
    points: Indices,
    keys: Keys,
    floors: Keys,
    places: Any,
    heads: Indices,
    head_keys: Keys,
) -> None:
    """A shorter list goes to the end of the point's row."""
    first = points.shape[1] - new_points.shape[1]
    for at, point in enumerate(queries):
        for place in range(1, new_points.shape[1]):
            points[point, first + place], keys[point, first + place] = (
                new_points[at, place],
                new_keys[at, place],
            )
        places[point], floors[point] = first, max(floors[point], new_floors[at])
        heads[point], head_keys[point] = new_points[at, 0], new_keys[at, 0]


@kernel_unless_small(lambda offering, *_: 4 * len(offering))
def _offer(
    offering: Indices,
    component: Indices,
    waiting: int,
    ids: Indices,
    heads: Indices,
    head_keys: Keys,
    floors: Keys,
    best_keys: Keys,
    best_points: Indices,
) -> Indices:
    """Each point offers its component its head. Returns those without one whose floors may be low enough."""
    unlisted, count = np.empty(len(offering), np.int32), 0
    for point in offering.view(np.uint32):
        own = np.uint32(component[point])
        if own == waiting:
            continue
        if heads[point] < 0:
            unlisted[count] = point
            count += int(floors[point] <= best_keys[own])
        elif head_keys[point] < best_keys[own] or (
            head_keys[point] == best_keys[own]
            and _pair(ids, point, heads[point]) < _pair(ids, best_points[own], heads[best_points[own]])
        ):
            best_keys[own], best_points[own] = head_keys[point], point
    return unlisted[:count]


@kernel_unless_small(one_pass)
def _join(
    component: Indices,
    sizes: Indices,
    ids: Indices,
    heads: Indices,
    best_keys: Keys,
    best_points: Indices,
    lower: Indices,
    higher: Indices,
    keys: Keys,
) -> Indices:
    """Take each component's best edge, and number the components anew. Returns their sizes."""
    parent, taken = np.arange(len(sizes), dtype=np.uint32), 0
    for own in range(len(parent)):
        point = best_points[own]
        if point < 0:
            continue
        a, b = root_of(parent, np.uint32(own)), root_of(parent, np.uint32(component[heads[point]]))
        if a != b:
            parent[max(a, b)] = min(a, b)
            lower[taken], higher[taken] = (
                min(ids[point], ids[heads[point]]),
                max(ids[point], ids[heads[point]]),
            )
            keys[taken] = best_keys[own]
            taken += 1
    number, joined, count = np.empty(len(parent), np.int32), np.zeros(len(parent) - taken, np.int32), 0
    for own in range(len(parent)):
        number[own] = count if parent[own] == own else number[parent[own]]
        count += int(parent[own] == own)
        joined[number[own]] += sizes[own]
    for at in range(len(component)):
        component[at] = number[np.uint32(component[at])]
    return joined
