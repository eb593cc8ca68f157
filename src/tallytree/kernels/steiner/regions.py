"""Voronoi regions: each vertex's nearest base, by one run of Dijkstra's algorithm from all bases.

An edge between two regions is a link: with the shortest paths from its ends, it joins their bases.
"""

from typing import NamedTuple

import numpy as np

from tallytree.kernels.intrinsics import prefetch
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
    def empty(cls, count: int) -> "Regions":
        return cls(np.full(count, NONE, np.int32), np.full(count, FAR), np.full(count, NONE, np.int32))

    def move_to(self, network: Network, bases: Marks) -> None:
        """Make these the bases. Only the regions that change are searched. No length may be 0."""
        were, listed, heap = self.distance == 0, np.empty_like(self.base), network.heap()
        new, gone = np.flatnonzero(bases & ~were), np.flatnonzero(were & ~bases)
        self.base[new], self.distance[new], self.step[new] = new, 0, NONE
        heap[: len(new), 0], heap[: len(new), 1] = 0, new
        spread(network, self, heap, len(new))
        listed[: len(gone)] = gone
        share_out(network, self, listed, len(gone), FAR, heap)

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
        for place in range(min(size, 3)):  # the next to leave the heap are among these
            soon = heap[place, 1]
            prefetch(heads, starts[soon])
            prefetch(costs, starts[soon])
            prefetch(edges, starts[soon])
            prefetch(distance, soon)
            prefetch(base, soon)
            prefetch(step, soon)
        if near > distance[vertex]:
            continue
        for arc in range(starts[vertex], starts[vertex + 1]):
            head, far = heads[arc], near + costs[arc]
            if far < distance[head]:
                base[head], distance[head], step[head] = base[vertex], far, edges[arc]
                size = push(heap, size, far, head)


@kernel_unless_small(a_search)
def share_out(
    network: Network, regions: Regions, freed: Numbers, count: int, reach: int, heap: Lengths
) -> int:
    """Give the regions of the first `count` of `freed` to other bases. Lists and counts their vertices."""
    _, _, _, starts, heads, edges, costs = network
    base, distance, step = regions
    done = size = 0
    while done < count:
        vertex = freed[done]
        for arc in range(starts[vertex], starts[vertex + 1]):
            if step[heads[arc]] == edges[arc] and distance[heads[arc]] < reach:
                freed[count] = heads[arc]
                count += 1
        base[vertex], distance[vertex], done = NONE, reach, done + 1
    for vertex in freed[:count]:
        for arc in range(starts[vertex], starts[vertex + 1]):
            far = distance[heads[arc]] + costs[arc]
            if far < distance[vertex]:
                base[vertex], distance[vertex], step[vertex] = base[heads[arc]], far, edges[arc]
        if base[vertex] != NONE:
            size = push(heap, size, distance[vertex], vertex)
    spread(network, regions, heap, size)
    return count


@kernel_unless_small(one_pass)
def mark_paths(sources: Numbers, targets: Numbers, step: Numbers, ends: Numbers, marks: Marks) -> None:
    """Mark the vertices from each of `ends` to its base, which is marked already."""
    for vertex in ends:
        while not marks[vertex]:
            marks[vertex] = True
            vertex ^= sources[step[vertex]] ^ targets[step[vertex]]
