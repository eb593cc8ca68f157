"""A dendrogram in, density clusters out, as HDBSCAN chooses them: two passes over the merges.

Going down, a cluster lives on through each merge that parts fewer than `least` vertices from it, and those
fall out at that merge's density. Where both parts are large enough, it ends and they are born. A cluster's
stability is the sum, over its vertices, of the density at which each leaves it, less that of its birth.
"""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small, one_pass
from tallytree.kernels.mst.union_find import Nodes

NOISE = -1

Densities = NDArray[np.float64]


def density_clusters(
    children: Nodes, sizes: Nodes, densities: Densities, roots: Nodes, least: int, leaves: bool
) -> tuple[Nodes, Densities]:
    """Each vertex's cluster, by some number, or `NOISE`; and how strongly it belongs there, from 0 to 1.

    `densities` is by merge. The whole is never a cluster, but each of several large components may be.
    """
    count, large = len(sizes) - len(children), roots[sizes[roots] >= least]
    cluster, fell_at = np.zeros(len(sizes), np.int64), np.zeros(len(sizes))  # by node
    first = len(large) + 1 if len(large) > 1 else 1
    cluster[large] = np.arange(1, first) if first > 1 else 0
    most = 2 * (count // least) + 1
    parents, (stabilities, deaths) = np.zeros(most, np.int64), np.zeros((2, most))
    found = _condense(
        children, sizes, densities, least, first, cluster, fell_at, parents, stabilities, deaths
    )
    labels = _select(parents[:found], stabilities, leaves)[cluster[:count]]
    fell_at, death = fell_at[:count], deaths[labels]
    with np.errstate(all="ignore"):
        strengths = np.where((death == 0) | np.isinf(fell_at), 1, np.minimum(fell_at, death) / death)
    return labels, np.where(labels == NOISE, 0, strengths)


@kernel_unless_small(one_pass)
def _condense(
    children: Nodes,
    sizes: Nodes,
    densities: Densities,
    least: int,
    found: int,
    cluster: Nodes,
    fell_at: Densities,
    parents: Nodes,
    stabilities: Densities,
    deaths: Densities,
) -> int:
    """Returns the number of clusters. Each has a higher number than its parent."""
    count, births = len(sizes) - len(children), np.zeros(len(parents))
    for merge in range(len(children) - 1, -1, -1):
        node, left, right = count + merge, children[merge, 0], children[merge, 1]
        own, density = cluster[node], densities[merge] if sizes[node] >= least else fell_at[node]
        splits = min(sizes[left], sizes[right]) >= least
        for child in (left, right):
            cluster[child], fell_at[child] = own, density
            if sizes[node] >= least and (splits or sizes[child] < least):
                stabilities[own] += (density - births[own]) * sizes[child] if density > births[own] else 0.0
                deaths[own] = max(deaths[own], density)
            if splits:
                cluster[child], parents[found], births[found] = found, own, density
                found += 1
    return found


@kernel_unless_small(lambda parents, *_: 5 * len(parents))
def _select(parents: Nodes, stabilities: Densities, leaves: bool) -> Nodes:
    """For each cluster, the chosen one that it is or lies in."""
    below, labels = np.full(len(parents), -1.0), np.full(len(parents), NOISE)  # the best among descendants
    for own in range(len(parents) - 1, 0, -1):
        if below[own] < 0 or (not leaves and stabilities[own] >= below[own]):
            labels[own], below[own] = own, stabilities[own]
        below[parents[own]] = max(below[parents[own]], 0.0) + below[own]
    for own in range(1, len(parents)):
        if labels[parents[own]] != NOISE:
            labels[own] = labels[parents[own]]
    return labels
