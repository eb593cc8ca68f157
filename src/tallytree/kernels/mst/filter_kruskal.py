"""Filter-Kruskal on all cores.

In: edges, and their weights as int64 or float64. Out: the forest's edge indices, ascending.
Each batch of light edges is sorted a run at a time, joined in order while the next runs are sorted, and
used to filter the rest. With random weights that costs O(m + n log n).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.intrinsics import prefetch
from tallytree.kernels.jit import kernel
from tallytree.kernels.mst.edge_list import LOOK_AHEAD, EdgeList, Indices, Limit
from tallytree.kernels.mst.light_first import forest_by_batches
from tallytree.kernels.mst.sorted_runs import sorted_runs


def filter_kruskal(
    sources: NDArray[np.int32],
    targets: NDArray[np.int32],
    weights: NDArray[Any],
    num_vertices: int,
    maximum: bool,
) -> NDArray[np.int64]:
    return forest_by_batches(EdgeList.of(sources, targets, weights, maximum), num_vertices, _sort_and_join)


def _sort_and_join(edges: EdgeList, limit: Limit, parent: Indices, chosen: NDArray[np.bool_]) -> None:
    for run in sorted_runs(edges, limit):
        _join_in_order(run, parent, chosen)


@kernel
def _join_in_order(run: Indices, parent: Indices, chosen: NDArray[np.bool_]) -> None:
    """Rem's union-find: climb from both ends at once, moving each vertex passed under the smaller parent."""
    for edge in range(len(run)):
        ahead = np.uint64(min(edge + LOOK_AHEAD, len(run) - 1))
        prefetch(parent, run[ahead, 0])
        prefetch(parent, run[ahead, 1])
        prefetch(chosen, run[ahead, 2])
        nearer = np.uint64(min(edge + LOOK_AHEAD // 2, len(run) - 1))
        prefetch(parent, parent[run[nearer, 0]])
        prefetch(parent, parent[run[nearer, 1]])
        a, b = run[edge, 0], run[edge, 1]
        while parent[a] != parent[b]:
            if parent[a] < parent[b]:
                a, b = b, a
            above = parent[a]
            parent[a] = parent[b]
            if above == a:
                chosen[run[edge, 2]] = True
                break
            a = above
