"""The condensed tree, and the density clusters that Campello, Moulavi and Sander choose from it.

Going down, all edges of one weight go at once, so no order among them matters. A cluster lives on while just
one of the parts that they leave has `least` vertices, and the smaller parts fall out at that density. Where
several are large enough, it ends and they are born. A cluster's stability is the sum, over its vertices, of
the density at which each leaves it, less that of its birth.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small, one_pass
from tallytree.kernels.mst.union_find import Nodes
from tallytree.kernels.threads import in_parallel

NOISE = -1
# Stabilities this close are equal. Their last digits depend on the order in which children are added up.
_ROUNDING = 1e-12

Densities = NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False)
class Condensed:
    """Cluster 0 is the whole, and each other has a higher number than its parent."""

    last_clusters: Nodes  # by vertex: the cluster that it falls out of
    fell_at: Densities  # by vertex
    parents: Nodes  # by cluster, as are the rest
    sizes: Nodes  # at birth
    births: Densities
    deaths: Densities
    stabilities: Densities
    is_connected: bool
    has_one_large_component: bool

    def are_leaves(self) -> NDArray[np.bool_]:
        """By cluster. The whole is none."""
        return np.asarray(np.bincount(self.parents, minlength=len(self.parents)) == 0)

    def peaks(self) -> Densities:
        """By cluster: the highest density in it or in any below it."""
        peaks = self.deaths.copy()
        _raise_parents(self.parents, peaks)
        return peaks

    def meeting_densities(self, own: Nodes, others: Nodes) -> Densities:
        """Own × others: where the two part, or infinity for an own cluster and those that it lies in."""
        meetings = np.empty((len(own), len(others)))
        _meet(own, others, self.parents, self.births, meetings)
        return meetings


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    tree: Condensed
    chosen: Nodes  # by cluster: the chosen one that it is or lies in, or `NOISE`
    floors: Densities  # by cluster: if it is chosen, it holds the vertices of this density or more

    def members(self) -> tuple[Nodes, Densities]:
        """Each vertex's chosen cluster or `NOISE`, and how strongly it belongs there, from 0 to 1."""
        tree = self.tree
        clusters, strengths = np.empty_like(tree.last_clusters), np.empty_like(tree.fell_at)

        def fill(start: int, stop: int) -> None:
            own, fell_at = self.chosen[tree.last_clusters[start:stop]], tree.fell_at[start:stop]
            if self.chosen[0] != NOISE:
                own[fell_at < self.floors[0]] = NOISE
            clusters[start:stop] = own
            strengths[start:stop] = np.where(own == NOISE, 0, share_of(fell_at, tree.deaths[own]))

        in_parallel(fill, len(clusters), 8)
        return clusters, strengths


def share_of(densities: Densities, highest: Densities) -> Densities:
    """Their ratio, up to 1. Either may be 0 or infinite."""
    with np.errstate(all="ignore"):
        return np.where(densities >= highest, 1, densities / highest)


def select(
    tree: Condensed, *, leaves: bool, single: bool, densest_birth: float | None, largest: int | None
) -> Selection:
    """The most stable clusters of at most `largest` vertices, or the `leaves`.

    One that is born above `densest_birth` gives way to its parent. The whole is a cluster only if `single`,
    and then holds the vertices that last to that density, or without it those that last as long as it does.
    """
    floors = np.nextafter(tree.births, np.inf)
    floors[0] = tree.deaths[0] if densest_birth is None else densest_birth
    if not tree.is_connected:  # small components lie in the whole, at density 0
        floors[0] = max(floors[0], np.nextafter(0, 1))
    single = single and tree.has_one_large_component
    if leaves:
        allowed = tree.are_leaves()
    else:
        allowed = tree.sizes <= (largest or tree.sizes[0])
        allowed[0] = single and (tree.fell_at >= tree.deaths[0]).sum() <= (largest or tree.sizes[0])
    gives_way = (tree.births > (np.inf if densest_birth is None else densest_birth)) & (
        single | (tree.parents > 0)
    )
    return Selection(tree, _select(tree.parents, tree.stabilities, allowed, gives_way), floors)


@kernel_unless_small(lambda parents, *_: 5 * len(parents))
def _select(
    parents: Nodes, stabilities: Densities, allowed: NDArray[np.bool_], gives_way: NDArray[np.bool_]
) -> Nodes:
    below, chosen = np.zeros(len(parents)), np.full(len(parents), NOISE)  # the best among descendants
    for own in range(len(parents) - 1, -1, -1):
        if allowed[own] and stabilities[own] >= below[own] * (1 - _ROUNDING):
            chosen[own], below[own] = own, stabilities[own]
        if own:
            below[parents[own]] += below[own]
            if chosen[own] != NOISE and gives_way[own]:
                chosen[parents[own]] = parents[own]
    for own in range(1, len(parents)):
        if chosen[parents[own]] != NOISE:
            chosen[own] = chosen[parents[own]]
    return chosen


@kernel_unless_small(one_pass)
def _raise_parents(parents: Nodes, peaks: Densities) -> None:
    for own in range(len(parents) - 1, 0, -1):
        peaks[parents[own]] = max(peaks[parents[own]], peaks[own])


@kernel_unless_small(lambda own, others, parents, *_: 2 * len(own) * len(parents))
def _meet(own: Nodes, others: Nodes, parents: Nodes, births: Densities, meetings: Densities) -> None:
    for row in range(len(own)):
        parted, cluster = births.copy(), own[row]
        parted[0] = np.inf
        while cluster:
            parted[cluster], cluster = np.inf, parents[cluster]
        for cluster in range(1, len(parents)):
            parted[cluster] = min(parted[cluster], parted[parents[cluster]])
        for column in range(len(others)):
            meetings[row, column] = parted[others[column]]
