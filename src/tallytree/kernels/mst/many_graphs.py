"""Many graphs as the parts of one: a vertex for each name in each graph, and each graph's sum.

Both take the edges graph by graph, in one pass that needs no hash table.
"""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import inline, kernel_unless_small, one_pass
from tallytree.kernels.mst.key_order import stable_order
from tallytree.kernels.threads import in_parallel

Numbers = NDArray[np.int32]

# A float64 spans 2,098 binary places, and partial sums share none.
_MOST_PARTIALS = 2100


def by_graph(graphs: Numbers) -> NDArray[np.uint32]:
    """The positions in the order of their graphs, and within a graph in their own."""
    if (graphs[1:] >= graphs[:-1]).all():
        return np.arange(len(graphs), dtype=np.uint32)
    return stable_order(graphs.astype(np.int64))


def number_apart(sources: Numbers, targets: Numbers, graphs: Numbers, num_names: int) -> NDArray[np.int32]:
    """Turn the names' numbers at the edges' ends into vertices, in place. Returns each one's graph and name.

    Vertices count graph by graph, and within a graph as they first appear.
    """
    vertices = np.empty((2, 2 * len(sources)), np.int32)  # only the part that is written takes memory
    latest = np.full(num_names, -1, np.int32)
    count = _number(by_graph(graphs), sources, targets, graphs, latest, vertices)
    return vertices[:, :count].copy()


def rounded_sums(values: NDArray[np.float64], starts: NDArray[np.int64]) -> NDArray[np.float64]:
    """`math.fsum` of the values from each start to the next. Where that overflows, the sum is not finite."""
    sums = np.empty(len(starts) - 1)
    with np.errstate(over="ignore", invalid="ignore"):
        in_parallel(_sum_each, len(sums), 8 * len(values) // len(starts) + 1, values, starts, sums)
    return sums


@kernel_unless_small(one_pass)
def _number(
    order: NDArray[np.uint32],
    sources: Numbers,
    targets: Numbers,
    graphs: Numbers,
    latest: Numbers,
    vertices: Numbers,
) -> int:
    """A name's latest vertex is in an earlier graph exactly where it comes before this graph's first."""
    count, first, graph = 0, 0, -1
    for edge in order:
        if graphs[edge] != graph:
            first, graph = count, graphs[edge]
        for ends in (sources, targets):
            name = ends[edge]
            if latest[name] < first:
                latest[name], vertices[0, count], vertices[1, count] = count, graph, name
                count += 1
            ends[edge] = latest[name]
    return count


@kernel_unless_small(lambda *arguments: 4 * one_pass(*arguments))
def _sum_each(
    start: int, stop: int, values: NDArray[np.float64], starts: NDArray[np.int64], sums: NDArray[np.float64]
) -> None:
    """Shewchuk's method: the exact sum so far is a few floats that share no binary place, least first."""
    partials = np.empty(_MOST_PARTIALS)
    for run in range(start, stop):
        count = 0
        for value in values[starts[run] : starts[run + 1]]:
            kept = 0
            for at in range(count):
                value, lost = _two_sum(value, partials[at])
                partials[kept] = lost
                kept += lost != 0
            if not np.isfinite(value):
                partials[0], count = value, 1
                break
            partials[kept], count = value, kept + 1
        sums[run] = _rounded(partials, count)


@inline
def _two_sum(a: float, b: float) -> tuple[float, float]:
    """The rounded sum, and what the rounding lost."""
    if abs(a) < abs(b):
        a, b = b, a
    total = a + b
    return total, b - (total - a)


@inline
def _rounded(partials: NDArray[np.float64], count: int) -> float:
    total, lost, left = 0.0, 0.0, count
    while left and lost == 0:
        left -= 1
        total, lost = _two_sum(total, partials[left])
    # What seemed to lie halfway between two floats does not, if the rest lies on the same side.
    if left and (lost < 0) == (partials[left - 1] < 0) and (total + 2 * lost) - total == 2 * lost:
        total += 2 * lost
    return total
