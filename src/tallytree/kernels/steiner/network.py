"""A graph as each vertex's list of arcs, and the heap that its searches share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import inline, kernel_unless_small, one_pass

Numbers = NDArray[np.int32]
Lengths = NDArray[np.int64]
Marks = NDArray[np.bool_]

# All lengths together stay below 2**LENGTH_BITS, so a sum of a few distances fits int64.
LENGTH_BITS = 60
FAR = 1 << LENGTH_BITS + 1
NONE = -1


class Network(NamedTuple):
    sources: Numbers  # by edge
    targets: Numbers
    lengths: Lengths
    starts: Lengths  # by vertex, where its arcs begin
    heads: Numbers  # by arc, the vertex at its other end
    edges: Numbers
    costs: Lengths

    @classmethod
    def of(cls, sources: Numbers, targets: Numbers, lengths: Lengths, count: int) -> "Network":
        starts = np.zeros(count + 1, np.int64)
        heads, edges = np.empty((2, 2 * len(sources)), np.int32)
        _list_arcs(sources, targets, starts, heads, edges)
        return cls(sources, targets, lengths, starts, heads, edges, lengths[edges])

    @property
    def num_vertices(self) -> int:
        return len(self.starts) - 1

    def heap(self) -> Lengths:
        """Room for a search that queues each vertex once, and once more for each arc."""
        return np.empty((self.num_vertices + len(self.heads), 2), np.int64)

    def ends_of(self, edges: Numbers) -> Marks:
        marks = np.zeros(self.num_vertices, np.bool_)
        marks[self.sources[edges]] = marks[self.targets[edges]] = True
        return marks


def a_search(network: Network, *_: object) -> float:
    """The steps of a kernel that searches the network a few times."""
    return 10 * (network.num_vertices + len(network.heads))


@inline
def push(heap: Lengths, size: int, key: int, item: int) -> int:
    """Gives the new size."""
    place = size
    while place > 0:
        above = (place - 1) >> 1
        if heap[above, 0] <= key:
            break
        heap[place, 0], heap[place, 1] = heap[above, 0], heap[above, 1]
        place = above
    heap[place, 0], heap[place, 1] = key, item
    return size + 1


@inline
def pop(heap: Lengths, size: int) -> tuple[int, int, int]:
    """Gives the least key, its item and the new size."""
    least, item, last = heap[0, 0], heap[0, 1], size - 1
    key, place, below = heap[last, 0], 0, 1
    while below < last:
        below += heap[below + 1, 0] < heap[below, 0]
        if key <= heap[below, 0]:
            break
        heap[place, 0], heap[place, 1] = heap[below, 0], heap[below, 1]
        place, below = below, 2 * below + 1
    heap[place, 0], heap[place, 1] = key, heap[last, 1]
    return least, item, last


@kernel_unless_small(one_pass)
def _list_arcs(sources: Numbers, targets: Numbers, starts: Lengths, heads: Numbers, edges: Numbers) -> None:
    for edge in range(len(sources)):
        starts[sources[edge]] += 1
        starts[targets[edge]] += 1
    for vertex in range(1, len(starts)):
        starts[vertex] += starts[vertex - 1]
    for edge in range(len(sources) - 1, -1, -1):
        for tail, head in ((sources[edge], targets[edge]), (targets[edge], sources[edge])):
            starts[tail] -= 1
            heads[starts[tail]], edges[starts[tail]] = head, edge
