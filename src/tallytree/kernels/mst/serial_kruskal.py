"""Kruskal's algorithm as the textbook has it: the reference, which shares no code with the others.

In: edges, and their weights as int64 or float64. Out: the forest's edge indices, ascending.
One stable sort and one pass of union-find, in O(m log m).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small, one_pass


def serial_kruskal(
    sources: NDArray[np.int32],
    targets: NDArray[np.int32],
    weights: NDArray[Any],
    num_vertices: int,
    maximum: bool,
) -> NDArray[np.int64]:
    present = np.flatnonzero(np.isfinite(weights))
    keys = weights[present]
    if maximum:
        keys = -keys if keys.dtype.kind == "f" else ~keys  # the least int64 has no negative
    order = present[np.argsort(keys, kind="stable")]
    joins = np.zeros(len(order), np.bool_)
    _join(sources[order], targets[order], np.arange(num_vertices, dtype=np.int32), joins)
    return np.sort(order[joins])


@kernel_unless_small(one_pass)
def _join(
    sources: NDArray[np.int32],
    targets: NDArray[np.int32],
    parent: NDArray[np.int32],
    joins: NDArray[np.bool_],
) -> None:
    for edge in range(len(sources)):
        a, b = sources[edge], targets[edge]
        while parent[a] != a:
            parent[a] = parent[parent[a]]
            a = parent[a]
        while parent[b] != b:
            parent[b] = parent[parent[b]]
            b = parent[b]
        if a != b:
            parent[a] = b
            joins[edge] = True
