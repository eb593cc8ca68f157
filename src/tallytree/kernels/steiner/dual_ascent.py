"""A length that no tree which joins the sites is below, by Wong's dual ascent.

Direct a tree away from one site, the root. It then enters every set of vertices that holds a site and not
the root. So a price can be charged for each such set, and taken off the cost of every arc that enters it: as
long as no cost falls below 0, the prices add up to no more than the tree's length.

A site's sets are the vertices within each distance of it, under the costs that are left, so one run of
Dijkstra's algorithm charges many at once. A site is done when it meets one that does not depend on it. Small
sets give the best bounds, so each round lets all sites scan the same number of arcs, and the next round more.
Stopping early leaves a bound that is true, but lower.
"""

import numpy as np

from tallytree.kernels.jit import kernel_unless_small
from tallytree.kernels.mst.edge_list import root_of
from tallytree.kernels.steiner.network import FAR, NONE, Lengths, Network, Numbers, pop, push

_GROWTH = 4  # of a round's allowance; 2 takes a third longer, and its bounds are no better
_SCANS_PER_ARC = 100  # at most, in all rounds


def lower_bound(network: Network, sites: Numbers, roots: Numbers) -> int:
    """`roots` has one site of each component, and `sites` has the others."""
    leaders, left = (
        np.full(network.num_vertices, NONE, np.int32),
        network._replace(costs=network.costs.copy()),
    )
    leaders[sites], leaders[roots] = sites, roots
    seen, towards, level = np.empty((3, network.num_vertices), np.int32)
    room = np.full(network.num_vertices, FAR), seen, towards, level, network.heap()
    bound, allowance, budget = 0, 1, _SCANS_PER_ARC * len(network.heads)
    while len(sites) and budget > 0:
        charged, scanned = _ascend(left, sites, leaders, allowance, budget, *room)
        bound, budget, allowance = bound + int(charged), budget - int(scanned), _GROWTH * allowance
        sites = sites[leaders[sites] == sites]
    return bound


@kernel_unless_small(lambda network, sites, _, allowance, *__: 10 * allowance * len(sites))
def _ascend(
    network: Network,
    sites: Numbers,
    leaders: Numbers,
    allowance: int,
    budget: int,
    distance: Lengths,
    seen: Numbers,
    towards: Numbers,
    level: Numbers,  # the vertices at the radius, which need no heap
    heap: Lengths,
) -> tuple[int, int]:
    """One round. Gives the prices charged and the arcs scanned.

    An arc in a vertex's list leads into it. A vertex has a leader if that site reaches it at no cost.
    """
    starts, heads, costs = network.starts, network.heads, network.costs
    charged = scanned = 0
    for site in sites:
        distance[site], seen[0], num_seen = 0, site, 1
        level[0], num_level, size, radius, last = site, 1, 0, 0, scanned + allowance
        while num_level or size:
            if not num_level:
                near, item, size = pop(heap, size)
                if near > distance[item]:
                    continue
                level[0], num_level, radius = item, 1, near
            num_level -= 1
            vertex = level[num_level]
            if leaders[vertex] != NONE and root_of(leaders, vertex) != site:
                leaders[site] = leaders[vertex]
                while vertex != site:
                    if leaders[vertex] == NONE:
                        leaders[vertex] = leaders[site]
                    vertex = towards[vertex]
                break
            if scanned >= last:
                break
            scanned += starts[vertex + 1] - starts[vertex]
            for arc in range(starts[vertex], starts[vertex + 1]):
                head, far = heads[arc], radius + costs[arc]
                if far < distance[head]:
                    if distance[head] == FAR:
                        seen[num_seen] = head
                        num_seen += 1
                    distance[head], towards[head] = far, vertex
                    if far == radius:
                        level[num_level] = head
                        num_level += 1
                    else:
                        size = push(heap, size, far, head)
        charged += radius
        for vertex in seen[:num_seen]:
            if distance[vertex] < radius:
                for arc in range(starts[vertex], starts[vertex + 1]):
                    costs[arc] -= max(min(distance[heads[arc]], radius) - distance[vertex], 0)
        for vertex in seen[:num_seen]:
            distance[vertex] = FAR
        if scanned >= budget:
            break
    return charged, scanned
