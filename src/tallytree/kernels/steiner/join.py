"""A light forest that joins the sites of each component.

Mehlhorn's method takes the spanning tree of the links between the sites' regions, which is less than twice
as long as the shortest.
"""

from collections.abc import Callable

import numpy as np

from tallytree.kernels.jit import kernel_unless_small, one_pass
from tallytree.kernels.mst.rooting import rooted
from tallytree.kernels.steiner.network import Lengths, Marks, Network, Numbers
from tallytree.kernels.steiner.regions import Regions, mark_paths

# From sources, targets, lengths and the number of vertices to the edges of the minimum spanning forest.
Span = Callable[[Numbers, Numbers, Lengths, int], Lengths]


def join(network: Network, sites: Marks, span: Span) -> Numbers:
    """The forest's edges, ascending."""
    return _tree_among(network, _mehlhorn(network, sites, span), sites, span)


def on_paths(sources: Numbers, targets: Numbers, sites: Marks) -> Marks:
    """Which edges of a forest lie between two sites."""
    used, ends = np.unique(np.concatenate([sources, targets]), return_inverse=True)
    sources, targets = np.split(ends.astype(np.int32), 2)
    needed = np.zeros(len(sources), np.bool_)
    _mark_needed(*rooted(sources, targets, len(used)), sites[used].astype(np.int32), needed)
    return needed


def _mehlhorn(network: Network, sites: Marks, span: Span) -> Marks:
    regions = Regions.around(network, sites)
    links, lengths = regions.links(network)
    ends = np.stack([network.sources[links], network.targets[links]])
    one, other = regions.base[ends]
    chosen, vertices = span(one, other, lengths, network.num_vertices), sites.copy()
    mark_paths(network.sources, network.targets, regions.step, ends[:, chosen].flatten(), vertices)
    return vertices


def _tree_among(network: Network, vertices: Marks, sites: Marks, span: Span) -> Numbers:
    """The spanning forest of these vertices, without the branches that lead to no site."""
    edges = np.flatnonzero(vertices[network.sources] & vertices[network.targets]).astype(np.int32)
    edges = edges[
        span(network.sources[edges], network.targets[edges], network.lengths[edges], network.num_vertices)
    ]
    return edges[on_paths(network.sources[edges], network.targets[edges], sites)]


@kernel_unless_small(one_pass)
def _mark_needed(order: Numbers, parent: Numbers, edge: Numbers, below: Numbers, needed: Marks) -> None:
    """`below` starts as each vertex's number of sites."""
    for vertex in order:
        if parent[vertex] != vertex:
            below[parent[vertex]] += below[vertex]
    for vertex in order[::-1]:
        if parent[vertex] != vertex:
            in_all = below[parent[vertex]]
            needed[edge[vertex]] = 0 < below[vertex] < in_all
            below[vertex] = in_all
