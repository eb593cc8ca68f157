"""A light forest that joins the sites of each component.

Mehlhorn's method takes the spanning tree of the links between the sites' regions, which is less than twice
as long as the shortest. Rounds of local search then shorten it, and each takes near-linear time.
"""

from collections.abc import Callable

import numpy as np

from tallytree.kernels.jit import kernel_unless_small, one_pass
from tallytree.kernels.mst.rooting import rooted
from tallytree.kernels.steiner.exchange import exchanged
from tallytree.kernels.steiner.insertion import inserted
from tallytree.kernels.steiner.key_paths import KeyPaths
from tallytree.kernels.steiner.network import Lengths, Marks, Network, Numbers
from tallytree.kernels.steiner.regions import Regions, mark_paths

_MOST_ROUNDS = 30
# The search ends with a round that gains less than this share of the length for each edge of the graph:
# half a percent among a million edges, where the rounds after it would gain a quarter of a percent in all.
_LEAST_GAIN_PER_EDGE = 5e-9

# From sources, targets, lengths and the number of vertices to the edges of the minimum spanning forest.
Span = Callable[[Numbers, Numbers, Lengths, int], Lengths]


def join(network: Network, sites: Marks, span: Span) -> Numbers:
    """The forest's edges, ascending."""
    network = network._replace(lengths=np.maximum(network.lengths, 1), costs=np.maximum(network.costs, 1))
    regions = Regions.empty(network.num_vertices)
    edges = _tree_among(network, _mehlhorn(network, sites, regions, span), sites, span)
    for _ in range(_MOST_ROUNDS):
        length = network.lengths[edges].sum()
        edges = _tree_among(network, inserted(network, KeyPaths.of(network, edges, sites)), sites, span)
        regions.move_to(network, network.ends_of(edges) | sites)
        vertices = exchanged(network, KeyPaths.of(network, edges, sites), sites, regions)
        edges = _tree_among(network, vertices, sites, span)
        if length - network.lengths[edges].sum() <= length * _LEAST_GAIN_PER_EDGE * len(network.lengths):
            break
    return edges


def on_paths(sources: Numbers, targets: Numbers, sites: Marks) -> Marks:
    """Which edges of a forest lie between two sites."""
    needed = np.zeros(len(sources), np.bool_)
    _mark_needed(*rooted(sources, targets, len(sites)), sites.astype(np.int32), needed)
    return needed


def _mehlhorn(network: Network, sites: Marks, regions: Regions, span: Span) -> Marks:
    regions.move_to(network, sites)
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
