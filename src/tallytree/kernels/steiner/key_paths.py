"""A forest as its key paths, which run between sites and branch points.

The forest's vertices are numbered in preorder from a site. So a subtree is a range of numbers, and so is a
key path, from its head, just below the key vertex at its top, to the key vertex at its bottom.
"""

from typing import NamedTuple

import numpy as np

from tallytree.kernels.jit import kernel_unless_small
from tallytree.kernels.steiner.network import NONE, Lengths, Marks, Network, Numbers, a_search


class KeyPaths(NamedTuple):
    number: Numbers  # by vertex; the others are by number
    vertex: Numbers
    parent: Numbers  # NONE for a root
    end: Numbers  # of its subtree
    depth: Lengths
    head: Numbers  # of the key path that leads down to it or through it
    bottom: Numbers

    @classmethod
    def of(cls, network: Network, edges: Numbers, sites: Marks) -> "KeyPaths":
        count, chosen = (
            np.count_nonzero(network.ends_of(edges) | sites),
            np.zeros(len(network.lengths), np.bool_),
        )
        chosen[edges] = True
        vertex, parent, end, head, bottom = np.empty((5, count), np.int32)
        number, depth = np.full(len(sites), NONE, np.int32), np.zeros(count, np.int64)
        paths = cls(number, vertex, parent, end, depth, head, bottom)
        _number(network, chosen, sites, paths, np.empty((count, 2), np.int32))
        return paths


@kernel_unless_small(a_search)
def _number(network: Network, chosen: Marks, sites: Marks, paths: KeyPaths, stack: Numbers) -> None:
    number, vertices, parent, end, depth, head, bottom = paths
    count = 0
    for root in range(len(sites)):
        stack[0, 0], stack[0, 1], size = root, NONE, int(sites[root] and number[root] == NONE)
        while size:
            size -= 1
            vertex, parent[count] = stack[size, 0], stack[size, 1]
            number[vertex], vertices[count], end[count] = count, vertex, count + 1
            for arc in range(network.starts[vertex], network.starts[vertex + 1]):
                if not chosen[network.edges[arc]]:
                    continue
                if number[network.heads[arc]] == NONE:
                    stack[size, 0], stack[size, 1] = network.heads[arc], count
                    size += 1
                else:
                    depth[count] = depth[parent[count]] + network.costs[arc]
            count += 1
    for own in range(count - 1, -1, -1):
        is_key = sites[vertices[own]] or end[own + 1] < end[own]
        bottom[own] = own if is_key else bottom[own + 1]
        if parent[own] != NONE:
            end[parent[own]] = max(end[parent[own]], end[own])
    for own in range(count):
        head[own] = head[own - 1] if own and bottom[own - 1] == bottom[own] else own
