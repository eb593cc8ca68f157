"""Roots a forest by taking off its leaves, layer by layer, in O(n) and with no recursion.

A vertex keeps only its degree and the XOR of its edges' numbers, which names a leaf's one edge. What is
left of each tree at the end is its centre, or the vertex that was pinned.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small, one_pass

Numbers = NDArray[np.int32]


class Rooted(NamedTuple):
    order: Numbers  # every vertex, each before its parent
    parent: Numbers  # a root is its own
    edge: Numbers  # the one that leads to the parent


def rooted(sources: Numbers, targets: Numbers, count: int, pinned: int = -1) -> Rooted:
    forest = Rooted(np.empty(count, np.int32), np.arange(count, dtype=np.int32), np.zeros(count, np.int32))
    _remove_leaves(sources.copy(), targets.copy(), pinned, *forest)
    return forest


@kernel_unless_small(one_pass)
def path_to_root(parent: Numbers, vertex: int) -> Numbers:
    """The vertices from this one to its root."""
    path, length = np.empty(len(parent), np.int32), 1
    path[0] = vertex
    while parent[vertex] != vertex:
        vertex = parent[vertex]
        path[length] = vertex
        length += 1
    return path[:length].copy()


@kernel_unless_small(one_pass)
def connected_groups(order: Numbers, parent: Numbers, least: int) -> Numbers:
    """Cuts the forest into connected groups of `least` vertices or more, and gives each vertex its group's
    topmost one. Only the group of a root can be smaller."""
    held, top = np.ones(len(order), np.int32), np.arange(len(order), dtype=np.int32)
    for vertex in order:
        if held[vertex] < least and parent[vertex] != vertex:
            held[parent[vertex]] += held[vertex]
    for vertex in order[::-1]:
        if held[vertex] < least:
            top[vertex] = top[parent[vertex]]
    return top


@kernel_unless_small(one_pass)
def _remove_leaves(
    sources: Numbers, targets: Numbers, pinned: int, order: Numbers, parent: Numbers, edges: Numbers
) -> None:
    degree = np.zeros(len(order), np.int32)
    for edge in range(len(sources)):
        for vertex in (sources[edge], targets[edge]):
            degree[vertex] += 1
            edges[vertex] ^= edge
    queued = 0
    for leaf in range(len(order)):
        if degree[leaf] <= 1 and leaf != pinned:
            order[queued] = leaf
            queued += 1
    if pinned >= 0:
        order[-1] = pinned
    for place in range(len(order) - (pinned >= 0)):
        vertex = order[place]
        if degree[vertex] == 0:
            continue
        edge = edges[vertex]
        above = sources[edge] ^ targets[edge] ^ vertex
        parent[vertex] = above
        edges[above] ^= edge
        degree[above] -= 1
        if degree[above] == 1 and above != pinned:
            order[queued] = above
            queued += 1
