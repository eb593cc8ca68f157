"""One pass of key-path exchange and key-vertex elimination, after Uchoa and Werneck.

A move takes a piece out of the forest: a key path, or a branch point that is no site with all its key paths.
The regions of the piece's vertices are shared out again, and the sides that it leaves are joined by the
spanning tree of the links between them. Those are the links in the freed regions, and the paths' bypasses.
A region belongs to three pieces at most, so a pass costs about as much as three runs of Dijkstra's algorithm.

Many moves are made in one pass. Each fixes the key paths that its new links close a cycle with, and so the
forest stays connected.
"""

from copy import deepcopy

import numpy as np

from tallytree.kernels.jit import inline, kernel_unless_small, one_pass
from tallytree.kernels.mst.edge_list import root_of
from tallytree.kernels.mst.key_order import stable_order
from tallytree.kernels.steiner.key_paths import KeyPaths
from tallytree.kernels.steiner.network import (
    NONE,
    Lengths,
    Marks,
    Network,
    Numbers,
    a_search,
    pop,
    push,
)
from tallytree.kernels.steiner.regions import Regions, share_out


def exchanged(network: Network, paths: KeyPaths, sites: Marks, regions: Regions) -> Marks:
    """The vertices of a forest that is no longer. `regions` lie around this one's vertices."""
    bypasses, added = _bypasses(network, paths, regions), np.zeros_like(sites)
    fixed, removed = np.zeros((2, len(paths.vertex)), np.bool_)
    freed, keys, sets, links = np.empty((4, network.num_vertices + 1), np.int32)
    room = deepcopy(regions), freed, keys, sets, links, network.heap()
    _sweep(network, sites, regions, paths, bypasses, fixed, removed, added, *room)
    added[paths.vertex[~removed]] = True
    return added


def _bypasses(network: Network, paths: KeyPaths, regions: Regions) -> Numbers:
    """For each key path's bottom, the shortest link from its subtree to outside its head's, or NONE."""
    links, lengths = regions.links(network)
    one, other = (paths.number[regions.base[ends[links]]] for ends in (network.sources, network.targets))
    apart = np.flatnonzero(paths.bottom[one] != paths.bottom[other])
    apart, count = apart[stable_order(lengths[apart])], len(paths.vertex)
    bypasses = np.full(count, NONE, np.int32)
    _cover(paths, links[apart], one[apart], other[apart], np.arange(count, dtype=np.int32), bypasses)
    return bypasses


@kernel_unless_small(one_pass)
def _cover(
    paths: KeyPaths, links: Numbers, ones: Numbers, others: Numbers, done: Numbers, bypasses: Numbers
) -> None:
    """The links come shortest first. `done` leads past the key paths that have their bypass."""
    _, _, parent, end, _, head, bottom = paths
    for at in range(len(links)):
        for own, other in ((ones[at], others[at]), (others[at], ones[at])):
            key = root_of(done, own if bottom[own] == own else parent[head[own]])
            while not head[key] <= other < end[key]:
                bypasses[key], done[key] = links[at], parent[head[key]]
                key = root_of(done, key)


@kernel_unless_small(a_search)
def _sweep(
    network: Network,
    sites: Marks,
    regions: Regions,
    paths: KeyPaths,
    bypasses: Numbers,  # by number
    fixed: Marks,
    removed: Marks,
    added: Marks,  # by vertex
    shared: Regions,  # as they are without the piece
    freed: Numbers,
    keys: Numbers,  # the bottoms of the piece's key paths
    sets: Numbers,
    links: Numbers,
    heap: Lengths,
) -> None:
    _, vertices, parent, end, depth, head, bottom = paths
    for move in range(2 * len(vertices) - 1, -1, -1):
        key, is_star = move >> 1, move & 1
        if bottom[key] != key or parent[key] == NONE or (is_star and sites[vertices[key]]):
            continue
        keys[0], num_keys, child = key, 1, key + 1
        while is_star and child < end[key]:
            keys[num_keys], num_keys, child = bottom[child], num_keys + 1, end[child]
        freed[0], num_inner, length, is_fixed = vertices[key], is_star, 0, False
        for own in keys[:num_keys]:
            length += depth[own] - depth[parent[head[own]]]
            is_fixed |= fixed[own]
            for inner in range(head[own], own):
                freed[num_inner] = vertices[inner]
                num_inner += 1
        if is_fixed:
            continue
        reach = (length + 1) >> 1  # no vertex on a link is further from its base than half the link
        num_freed = share_out(network, shared, freed, num_inner, reach, heap)
        below = keys[is_star:num_keys]
        size = _queue_links(
            network, shared, paths, bypasses, keys[:num_keys], below, freed[:num_freed], reach, heap
        )
        if _relink(network, shared, paths, key, below, removed, heap, size, sets, links, length):
            for vertex in freed[:num_inner]:
                removed[paths.number[vertex]] = True
            _add(network, shared, paths, links[: len(below)], fixed, added)
        for vertex in freed[:num_freed]:
            shared.base[vertex], shared.step[vertex] = regions.base[vertex], regions.step[vertex]
            shared.distance[vertex] = regions.distance[vertex]


@inline
def _queue_links(
    network: Network,
    regions: Regions,
    paths: KeyPaths,
    bypasses: Numbers,
    keys: Numbers,
    below: Numbers,
    freed: Numbers,
    reach: int,
    heap: Lengths,
) -> int:
    sources, targets, lengths, starts, heads, edges, costs = network
    (base, distance, _), size, end = regions, 0, paths.end[keys[0]]
    for vertex in freed:
        for arc in range(starts[vertex], starts[vertex + 1] if distance[vertex] < reach else 0):
            near = heads[arc]
            if base[near] != base[vertex] and distance[near] < reach:
                one, other = paths.number[base[vertex]], paths.number[base[near]]
                if _side(one, below, end) != _side(other, below, end):
                    size = push(heap, size, distance[vertex] + costs[arc] + distance[near], edges[arc])
    for own in keys:
        edge = bypasses[own]
        if edge != NONE and distance[sources[edge]] < reach and distance[targets[edge]] < reach:
            size = push(heap, size, distance[sources[edge]] + lengths[edge] + distance[targets[edge]], edge)
    return size


@inline
def _relink(
    network: Network,
    regions: Regions,
    paths: KeyPaths,
    key: int,
    below: Numbers,
    removed: Marks,
    heap: Lengths,
    size: int,
    sets: Numbers,
    links: Numbers,
    length: int,
) -> bool:
    """Kruskal's algorithm on the sides. Whether `links` then joins them all, in less than `length`."""
    for side in range(len(below) + 1):
        sets[side] = side
    count = 0
    while size and count < len(below) and heap[0, 0] < length:
        whole, edge, size = pop(heap, size)
        one = paths.number[regions.base[network.sources[edge]]]
        other = paths.number[regions.base[network.targets[edge]]]
        first = root_of(sets, _side(one, below, paths.end[key]))
        second = root_of(sets, _side(other, below, paths.end[key]))
        if first != second and not removed[one] and not removed[other]:
            sets[first], links[count] = second, edge
            count, length = count + 1, length - whole
    return count == len(below)


@inline
def _add(
    network: Network, regions: Regions, paths: KeyPaths, links: Numbers, fixed: Marks, added: Marks
) -> None:
    (sources, targets), (number, _, parent, end, _, head, bottom) = (network.sources, network.targets), paths
    for edge in links:
        for vertex, far in ((sources[edge], targets[edge]), (targets[edge], sources[edge])):
            while regions.base[vertex] != vertex:
                added[vertex] = True
                vertex ^= sources[regions.step[vertex]] ^ targets[regions.step[vertex]]
            own, other = number[vertex], number[regions.base[far]]
            fixed[bottom[own]] |= bottom[own] != own
            while not head[own] <= other < end[own]:
                fixed[bottom[own]], own = True, parent[head[own]]


@inline
def _side(own: int, below: Numbers, end: int) -> int:
    """0 for a number above the piece, or else which of the subtrees below it holds the number, from 1."""
    low, high = 0, len(below) if own < end else 0
    while low < high:
        middle = (low + high) >> 1
        if below[middle] <= own:
            low = middle + 1
        else:
            high = middle
    return low
