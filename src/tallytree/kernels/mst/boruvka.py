"""Data-parallel Borůvka on all cores.

In: edges, and their weights as int64 or float64. Out: the forest's edge indices, ascending.
In each round every edge offers itself to the components at its ends, each component hooks on along
its best offer, and edges inside a component are dropped. That at least halves the components, so a
batch of m edges costs O(m log n), with no sort.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.intrinsics import compare_and_swap, prefetch
from tallytree.kernels.jit import kernel
from tallytree.kernels.mst.edge_list import LOOK_AHEAD, EdgeList, Indices, Limit, key_of
from tallytree.kernels.mst.light_first import forest_by_batches
from tallytree.kernels.threads import in_parallel

_NO_OFFER = 2**32 - 1


def boruvka(
    sources: NDArray[np.int32],
    targets: NDArray[np.int32],
    weights: NDArray[Any],
    num_vertices: int,
    maximum: bool,
) -> NDArray[np.int64]:
    best = np.full(num_vertices, _NO_OFFER, np.uint32)  # by root: a position in the batch

    def join(edges: EdgeList, limit: Limit, parent: Indices, chosen: NDArray[np.bool_]) -> None:
        batch = edges.up_to(limit)
        while batch.size:
            ends = batch.sources, batch.targets
            in_parallel(_offer, batch.size, 8, *ends, batch.bits, batch.floats, batch.maximum, best)
            in_parallel(_hook, batch.size, 4, *ends, batch.indices, best, parent, chosen)
            batch = batch.crossing(parent)

    return forest_by_batches(EdgeList.of(sources, targets, weights, maximum), num_vertices, join)


@kernel
def _offer(
    start: int,
    stop: int,
    sources: Indices,
    targets: Indices,
    bits: NDArray[np.int64],
    floats: bool,
    maximum: bool,
    best: Indices,
) -> None:
    for edge in range(start, stop):
        ahead, nearer = min(edge + LOOK_AHEAD, stop - 1), min(edge + LOOK_AHEAD // 2, stop - 1)
        key = key_of(bits[edge], floats, maximum)
        for ends in (sources, targets):
            prefetch(best, ends[ahead])
            prefetch(bits, min(best[ends[nearer]], stop - 1))
            held = best[ends[edge]]
            while True:
                if held != _NO_OFFER:
                    held_key = key_of(bits[held], floats, maximum)
                    if held_key < key or (held_key == key and held < edge):
                        break
                expected, held = held, compare_and_swap(best, ends[edge], held, edge)
                if held == expected:
                    break


@kernel
def _hook(
    start: int,
    stop: int,
    sources: Indices,
    targets: Indices,
    indices: Indices,
    best: Indices,
    parent: Indices,
    chosen: NDArray[np.bool_],
) -> None:
    """Only a root's best edge writes to that root, and clears the offer for the next round."""
    for edge in range(start, stop):
        ahead = min(edge + LOOK_AHEAD, stop - 1)
        prefetch(best, sources[ahead])
        prefetch(best, targets[ahead])
        a, b = sources[edge], targets[edge]
        won_a, won_b = best[a] == edge, best[b] == edge
        if won_a:
            best[a] = _NO_OFFER
            parent[a] = b
        if won_b:
            best[b] = _NO_OFFER
            if not won_a:  # where both chose this edge, b stays a root
                parent[b] = a
        if won_a or won_b:
            chosen[indices[edge]] = True
