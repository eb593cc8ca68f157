"""Filter-Kruskal on all cores.

In: edges, and their weights as int64 or float64. Out: the forest's edge indices, ascending.
Each batch of light edges is sorted in parallel, joined in order, and used to filter the rest. With
random weights that costs O(m + n log n).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.intrinsics import prefetch
from tallytree.kernels.jit import kernel
from tallytree.kernels.mst.edge_list import LOOK_AHEAD, EdgeList, Indices
from tallytree.kernels.mst.key_order import stable_order
from tallytree.kernels.mst.light_first import forest_by_batches


def filter_kruskal(
    sources: NDArray[np.int32],
    targets: NDArray[np.int32],
    weights: NDArray[Any],
    num_vertices: int,
    maximum: bool,
) -> NDArray[np.int64]:
    return forest_by_batches(EdgeList.of(sources, targets, weights, maximum), num_vertices, _sort_and_join)


def _sort_and_join(batch: EdgeList, parent: Indices, chosen: NDArray[np.bool_]) -> None:
    batch = batch.at(stable_order(batch.keys()))
    _join_in_order(batch.sources, batch.targets, batch.indices, parent, chosen)


@kernel
def _join_in_order(
    sources: Indices, targets: Indices, indices: Indices, parent: Indices, chosen: NDArray[np.bool_]
) -> None:
    """Rem's union-find: climb from both ends at once, moving each vertex passed under the smaller parent."""
    for edge in range(len(sources)):
        ahead = min(edge + LOOK_AHEAD, len(sources) - 1)
        prefetch(parent, sources[ahead])
        prefetch(parent, targets[ahead])
        prefetch(chosen, indices[ahead])
        nearer = min(edge + LOOK_AHEAD // 2, len(sources) - 1)
        prefetch(parent, parent[sources[nearer]])
        prefetch(parent, parent[targets[nearer]])
        a, b = sources[edge], targets[edge]
        while parent[a] != parent[b]:
            if parent[a] < parent[b]:
                a, b = b, a
            above = parent[a]
            parent[a] = parent[b]
            if above == a:
                chosen[indices[edge]] = True
                break
            a = above
