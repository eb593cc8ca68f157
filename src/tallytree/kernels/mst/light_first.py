"""Builds a forest from batches of edges, lightest first, and drops the edges that each batch makes useless.

A sample finds the edge that ends a batch. Once a batch is joined, most heavier edges lie inside one
component, and one pass removes them before they are ever ordered. Batches grow, so there are few passes.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.mst.edge_list import LAST_KEY, EdgeList, Indices, Limit
from tallytree.progress import advance

# Joins components along the edges up to a limit, whose ends are roots, and marks the indices that it used.
Join = Callable[[EdgeList, Limit, Indices, NDArray[np.bool_]], None]

# With this many edges for each vertex, nine tenths of a random graph are one component.
_FIRST_EDGES_PER_VERTEX = 1.25
# A smaller share of the edges is not worth a pass over all of them.
_SMALLEST_SHARE = 1 / 64
_GROWTH = 3


def forest_by_batches(edges: EdgeList, num_vertices: int, join: Join) -> NDArray[np.int64]:
    """The forest's edge indices, ascending."""
    parent = np.arange(num_vertices, dtype=np.uint32)
    chosen = np.zeros(edges.size, np.bool_)
    batch_size = max(_FIRST_EDGES_PER_VERTEX * num_vertices, _SMALLEST_SHARE * edges.size)
    while 2 * batch_size < edges.size:
        limit = _last_of_batch(edges, batch_size / edges.size)
        if edges.floats and limit.key == LAST_KEY:
            break
        join(edges, limit, parent, chosen)
        edges = edges.crossing(parent)
        advance(1 - edges.size / len(chosen))
        batch_size *= _GROWTH
    last_finite = LAST_KEY - 1 if edges.floats else LAST_KEY
    join(edges, Limit(last_finite, edges.size), parent, chosen)
    return np.flatnonzero(chosen)


def _last_of_batch(edges: EdgeList, share: float) -> Limit:
    """An edge that about `share` of all edges come before."""
    positions, keys = edges.sample()
    last = np.argsort(keys, kind="stable")[int(share * len(keys))]
    return Limit(int(keys[last]), int(positions[last]))
