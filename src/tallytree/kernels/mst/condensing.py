"""A forest's edges in, from the densest, and its condensed tree out: one pass, with no dendrogram between.

Vertices gather in small sets. A set that reaches `least` vertices is a new cluster, a small set that meets a
cluster falls into it, and two clusters that meet are the children of a new one. All edges of one density
count as one step, so no order among them matters: a cluster that was formed in the step in which it meets
another dissolves, and what fell into a cluster in its last step belongs to its parent.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.intrinsics import prefetch
from tallytree.kernels.jit import inline, kernel_unless_small, one_pass
from tallytree.kernels.mst.condensed import Condensed, Densities
from tallytree.kernels.mst.edge_list import LOOK_AHEAD, Indices, root_of
from tallytree.kernels.mst.union_find import Nodes, roots_of_ends
from tallytree.kernels.threads import in_parallel

# A vertex's row, which takes one cache miss. For the root of a small set, `_STATE` is its size. Once it has
# fallen into a cluster, that is `least` plus the cluster, and the row's second half is the density.
_PARENT, _STATE, _WIDTH = 0, 1, 4
# A cluster's row. Its birth is the lowest density that it has reached, and its size at birth lags one step.
_SIZE, _BORN_WITH, _BIRTH, _DEATH, _STABILITY, _IS_LEAF = range(6)


def condensed(
    sources: NDArray[np.int32], targets: NDArray[np.int32], densities: Densities, count: int, least: int
) -> Condensed:
    """Several large components are clusters that are born at density 0."""
    sets, most = np.empty((count, _WIDTH), np.uint32), 2 * (count // least) + 1
    clusters, above = np.zeros((most, 6)), np.arange(most, dtype=np.uint32)
    ends, joined_at = (sources.view(np.uint32), targets.view(np.uint32)), sets.view(np.float64)[:, 1]
    found = _join(*ends, densities, least, sets, joined_at, clusters, above)
    clusters, above = clusters[:found], above[:found]
    is_top = above == np.arange(found)
    has_lived, is_whole = is_top | (clusters[:, _DEATH] > clusters[:, _BIRTH]), is_top.sum() == 1
    heirs = np.where(has_lived, np.arange(found, dtype=np.uint32), above)
    while (heirs != heirs[heirs]).any():
        heirs = heirs[heirs]
    numbers = (has_lived[::-1].cumsum()[::-1] - is_whole)[heirs]
    last_clusters, fell_at = np.zeros(count, np.int64), np.zeros(count)
    by_cluster = clusters[heirs, _BIRTH], numbers, numbers[above[heirs]]
    in_parallel(_place, count, 8, sets, least, joined_at, *by_cluster, last_clusters, fell_at)
    parents, rows = np.where(is_top, 0, numbers[above])[has_lived][::-1], clusters[has_lived][::-1]
    if not is_whole:
        parents, rows = np.append(0, parents), np.vstack((np.zeros(6), rows))
    rows[0, _BORN_WITH] = count
    sizes, births, deaths, stabilities = rows[:, _BORN_WITH:_IS_LEAF].T.copy()
    return Condensed(
        last_clusters=last_clusters,
        fell_at=fell_at,
        parents=parents.copy(),
        sizes=sizes.astype(np.int64),
        births=births,
        deaths=deaths,
        stabilities=stabilities,
        is_connected=len(sources) == count - 1,
        has_one_large_component=bool(is_whole),
    )


@inline
def _reach(clusters: Densities, own: Any, density: float) -> None:
    if density < clusters[own, _BIRTH]:
        clusters[own, _STABILITY] += clusters[own, _SIZE] * (clusters[own, _BIRTH] - density)
        clusters[own, _BORN_WITH], clusters[own, _BIRTH] = clusters[own, _SIZE], density


@kernel_unless_small(one_pass)
def _join(
    sources: Indices,
    targets: Indices,
    densities: Densities,
    least: int,
    sets: Indices,
    joined_at: Densities,
    clusters: Densities,
    above: Indices,
) -> int:
    """Returns the number of clusters."""
    parent, state, tops, found = sets[:, _PARENT], sets[:, _STATE], above.copy(), 0
    for vertex in range(len(sets)):
        parent[vertex], state[vertex] = vertex, 1
    for edge, density in enumerate(densities):
        a, b = roots_of_ends(sets, parent, sources, targets, edge)
        if state[a] < state[b]:
            a, b = b, a
        if state[a] < least:
            parent[b], state[a] = a, state[a] + state[b]
            if state[a] >= least:
                clusters[found, _SIZE], clusters[found, _IS_LEAF] = state[a], 1
                clusters[found, _BIRTH] = clusters[found, _DEATH] = density
                state[a], joined_at[a] = least + found, density
                found += 1
            continue
        own = int(np.int64(root_of(tops, np.uint32(state[a] - least))))
        _reach(clusters, own, density)
        if state[b] < least:
            clusters[own, _SIZE] += state[b]
            state[b], joined_at[b] = least + own, density
            continue
        other, joined = int(np.int64(root_of(tops, np.uint32(state[b] - least)))), found
        _reach(clusters, other, density)
        if clusters[own, _IS_LEAF] and clusters[own, _DEATH] == density:
            joined = other
        elif clusters[other, _IS_LEAF] and clusters[other, _DEATH] == density:
            joined = own
        else:
            clusters[found, _BIRTH] = clusters[found, _DEATH] = density
            found += 1
        clusters[joined, _SIZE] = clusters[own, _SIZE] + clusters[other, _SIZE]
        above[own] = above[other] = tops[own] = tops[other] = joined
    for own in range(found):
        if above[own] == own:
            _reach(clusters, own, 0.0)
            clusters[own, _BORN_WITH] = clusters[own, _SIZE]
    return found


@kernel_unless_small(lambda start, stop, *_: 5 * (stop - start))
def _place(
    start: int,
    stop: int,
    sets: Indices,
    least: int,
    joined_at: Densities,
    births: Densities,
    numbers: Nodes,
    parents: Nodes,
    last_clusters: Nodes,
    fell_at: Densities,
) -> None:
    """A vertex of a small component stays in the whole, at density 0."""
    parent = sets[:, _PARENT]
    for vertex in range(start, stop):
        ahead, nearer = min(vertex + 2 * LOOK_AHEAD, stop - 1), min(vertex + LOOK_AHEAD, stop - 1)
        for later in (parent[ahead], parent[parent[nearer]]):
            prefetch(sets, _WIDTH * np.int64(later))
        root = root_of(parent, np.uint32(vertex))
        if sets[root, _STATE] >= least:
            own, fell_at[vertex] = np.uint32(sets[root, _STATE] - least), joined_at[root]
            last_clusters[vertex] = numbers[own] if fell_at[vertex] > births[own] else parents[own]
