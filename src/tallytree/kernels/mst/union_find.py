"""Union-find over edges in a given order: the components that they leave, and the dendrogram of a forest.

A dendrogram is numbered as in SciPy: vertices are the nodes below n, and merge i makes node n + i.
Each function is one pass over its edges, with no recursion.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.intrinsics import prefetch
from tallytree.kernels.jit import inline, kernel_unless_small, one_pass
from tallytree.kernels.mst.edge_list import LOOK_AHEAD, Indices, root_of

Nodes = NDArray[np.int64]


def first_vertices(sources: NDArray[np.int32], targets: NDArray[np.int32], count: int) -> NDArray[np.int32]:
    """For each of `count` vertices, the lowest vertex of its component."""
    parent = np.arange(count, dtype=np.uint32)
    _unite(sources.astype(np.uint32), targets.astype(np.uint32), parent)
    return parent.view(np.int32)


def dendrogram_nodes(
    sources: NDArray[np.int32], targets: NDArray[np.int32], count: int
) -> tuple[Nodes, Nodes]:
    """The two nodes that each edge of a forest merges, the lower first, and every node's vertex count."""
    children, sizes = np.empty((len(sources), 2), np.int64), np.ones(count + len(sources), np.int64)
    _merge(
        sources.astype(np.uint32), targets.astype(np.uint32), np.empty((count, 3), np.uint32), children, sizes
    )
    return children, sizes


@kernel_unless_small(one_pass)
def spread_starts(children: Nodes, sizes: Nodes, starts: Nodes) -> None:
    """Given where each root's vertices start in a row of all vertices, fill that in for every node."""
    count = len(sizes) - len(children)
    for merge in range(len(children) - 1, -1, -1):
        left, right = children[merge, 0], children[merge, 1]
        starts[left] = starts[count + merge]
        starts[right] = starts[left] + sizes[left]


@inline
def roots_of_ends(
    sets: Indices, parent: Indices, sources: Indices, targets: Indices, edge: int
) -> tuple[Any, Any]:
    """`parent` is a column of `sets`, whose rows for later edges are asked for meanwhile."""
    last = len(sources) - 1
    ahead, nearer = min(edge + 2 * LOOK_AHEAD, last), min(edge + LOOK_AHEAD, last)
    for vertex in (sources[ahead], targets[ahead], parent[sources[nearer]], parent[targets[nearer]]):
        prefetch(sets, sets.shape[1] * np.int64(vertex))
    return root_of(parent, sources[edge]), root_of(parent, targets[edge])


@kernel_unless_small(one_pass)
def _unite(sources: Indices, targets: Indices, parent: Indices) -> None:
    for edge in range(len(sources)):
        a, b = root_of(parent, sources[edge]), root_of(parent, targets[edge])
        parent[max(a, b)] = min(a, b)
    for vertex in range(len(parent)):
        parent[vertex] = parent[parent[vertex]]


@kernel_unless_small(one_pass)
def _merge(sources: Indices, targets: Indices, sets: Indices, children: Nodes, sizes: Nodes) -> None:
    """A vertex's row of `sets` has its parent and, for a root, its node and its size: one cache miss."""
    count, parent, node, size = len(sets), sets[:, 0], sets[:, 1], sets[:, 2]
    for vertex in range(count):
        parent[vertex], node[vertex], size[vertex] = vertex, vertex, 1
    for edge in range(len(sources)):
        a, b = roots_of_ends(sets, parent, sources, targets, edge)
        if size[a] < size[b]:
            a, b = b, a
        children[edge, 0], children[edge, 1] = min(node[a], node[b]), max(node[a], node[b])
        parent[b], node[a], size[a] = a, count + edge, size[a] + size[b]
        sizes[count + edge] = size[a]
