"""Voronoi regions: each vertex's nearest base, by one run of Dijkstra's algorithm from all bases.

An edge between two regions is a link: with the shortest paths from its ends, it joins their bases.
"""

from typing import NamedTuple

import numpy as np

from tallytree.kernels.jit import kernel_unless_small, one_pass
from tallytree.kernels.steiner.network import (
    FAR,
    NONE,
    Lengths,
    Marks,
    Network,
    Numbers,
    a_search,
    pop,
    push,
)


class Regions(NamedTuple):
    base: Numbers  # by vertex; NONE where none is within reach
    distance: Lengths
    step: Numbers  # the first edge towards the base

    @classmethod
    def around(cls, network: Network, bases: Marks, reach: int = FAR) -> "Regions":
        """Vertices as far as `reach` or further are left out."""
        count, own = network.num_vertices, np.flatnonzero(bases)
        regions = cls(np.full(count, NONE, np.int32), np.full(count, reach), np.full(count, NONE, np.int32))
        regions.base[own], regions.distance[own] = own, 0
        heap = network.heap()
        heap[: len(own), 0], heap[: len(own), 1] = 0, own
        spread(network, regions, heap, len(own))
        return regions

    def links(self, network: Network) -> tuple[Numbers, Lengths]:
        """The links' edges, and their whole lengths."""
        one, other = self.base[network.sources], self.base[network.targets]
        edges = np.flatnonzero((one != other) & ((one | other) >= 0)).astype(np.int32)
        beyond = self.distance[network.sources[edges]] + self.distance[network.targets[edges]]
        return edges, network.lengths[edges] + beyond


@kernel_unless_small(a_search)
def spread(network: Network, regions: Regions, heap: Lengths, size: int) -> None:
    """Dijkstra's algorithm, from the vertices in the heap."""
    starts, heads, edges, costs = network.starts, network.heads, network.edges, network.costs
    base, distance, step = regions
    while size:
        near, vertex, size = pop(heap, size)
        if near > distance[vertex]:
            continue
        for arc in range(starts[vertex], starts[vertex + 1]):
            head, far = heads[arc], near + costs[arc]
            if far < distance[head]:
                base[head], distance[head], step[head] = base[vertex], far, edges[arc]
                size = push(heap, size, far, np.int64(head))


@kernel_unless_small(one_pass)
def mark_paths(sources: Numbers, targets: Numbers, step: Numbers, ends: Numbers, marks: Marks) -> None:
    """Mark the vertices from each of `ends` to its base, which is marked already."""
    for vertex in ends:
        while not marks[vertex]:
            marks[vertex] = True
            vertex ^= sources[step[vertex]] ^ targets[step[vertex]]
