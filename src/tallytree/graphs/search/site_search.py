"""The search for a light forest that joins the sites, and for a weight that no such forest is below.

Each part that required edges make becomes one site. The kernels take whole lengths: the weights times a
power of two, rounded down. So their bound holds for the weights too, and no rounding can raise it.
"""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError, LimitError, quoted
from tallytree.graphs.forest import subgraph
from tallytree.graphs.graph import Graph
from tallytree.graphs.options import Algorithm, TreeRules
from tallytree.graphs.points import Points
from tallytree.graphs.search import edge_search, point_search
from tallytree.graphs.totals import total_of
from tallytree.kernels.backend import Ran
from tallytree.kernels.mst.union_find import first_vertices
from tallytree.kernels.steiner.dual_ascent import lower_bound
from tallytree.kernels.steiner.join import join, on_paths
from tallytree.kernels.steiner.network import LENGTH_BITS, Lengths, Network, Numbers
from tallytree.kernels.threads import in_parallel
from tallytree.limits import check_memory

_SECONDS_PER_EDGE = 4e-6  # on one core
_MOST_POINTS = 3000  # all of whose pairs are listed
_BYTES_PER_VERTEX, _BYTES_PER_EDGE = 250, 200


class Joined(NamedTuple):
    indices: NDArray[np.int64]  # ascending
    lower_bound: int | float


def estimated_seconds(graph: Graph | Points) -> float:
    return (
        min(graph.num_edges, _MOST_POINTS**2 if isinstance(graph, Points) else math.inf) * _SECONDS_PER_EDGE
    )


def search(
    graph: Graph | Points, rules: TreeRules
) -> tuple[Graph | None, NDArray[np.int64], Algorithm, Ran, int | float]:
    """For points a graph of the tree's edges alone; then the indices, what found them, and the bound."""
    assert graph.sites is not None
    _check_rules(graph, rules)
    if isinstance(graph, Points) and len(graph.sites) == graph.num_vertices:
        pairs, indices, ran = point_search.points_tree(graph, rules)
        return pairs, indices, "boruvka", ran, total_of(pairs.weights)
    edges = _all_pairs(graph) if isinstance(graph, Points) else graph
    spanning, algorithm, ran = edge_search.search(edges, rules)
    if ran.backend == "cuda":
        ran = replace(ran, reason=f"{ran.reason}; the routes between the sites were found on the CPU")
    indices, bound = _join(edges, spanning)
    return None if edges is graph else subgraph(edges, indices), indices, algorithm, ran, bound


def _all_pairs(points: Points) -> Graph:
    if points.num_vertices > _MOST_POINTS:
        cause = (
            f"there are {points.num_vertices:,} points, and sites are joined among {_MOST_POINTS:,} at most"
        )
        raise LimitError(f"{cause}; leave out points that are no sites, or give the possible links as edges")
    return point_search.all_pairs(points)


def _check_rules(graph: Graph | Points, rules: TreeRules) -> None:
    """Refuse what has no meaning beside sites."""
    for option, is_set, cause in (
        ("maximum", rules.maximum, "the heaviest network would take every vertex that it can, site or not"),
        ("min_samples", rules.min_samples, "density has no use in joining sites"),
        (
            "graph_column",
            isinstance(graph, Graph) and graph.graphs is not None,
            "sites are joined in one graph",
        ),
    ):
        if is_set:
            raise InputError(cause, option=option, remedy=f"leave {option} unset, or set sites to none")


def _join(graph: Graph, spanning: NDArray[np.int64]) -> Joined:
    """`spanning` is the graph's minimum spanning forest, which keeps its required edges."""
    assert graph.sites is not None
    count, sources, targets, weights = graph.num_vertices, graph.sources, graph.targets, graph.weights
    check_memory(count * _BYTES_PER_VERTEX + graph.num_edges * _BYTES_PER_EDGE, "joining these sites")
    sites, built = np.zeros(count, np.bool_), spanning[:0]
    sites[graph.sites] = True
    if graph.required is not None:
        built = spanning[graph.required[spanning]]
        sites[sources[built]] = sites[targets[built]] = True
    if sites[sources[spanning]].all() and sites[targets[spanning]].all():
        return Joined(spanning, total_of(weights[spanning]))
    if len(built):
        part = first_vertices(sources[built], targets[built], count)
        sources, targets, sites = part[sources], part[targets], sites & (part == np.arange(count))
    usable = (sources != targets) & np.isfinite(weights)
    _check_signs(graph, usable)

    # The spanning forest joins the sites too. An edge that outweighs all of that is of no use, and would
    # only make the whole lengths coarse.
    spanning = spanning[usable[spanning]]
    plain = spanning[on_paths(sources[spanning], targets[spanning], sites)]
    if not len(plain):
        return Joined(built, total_of(weights[built]))
    edges = np.flatnonzero(usable & (weights <= _rounded_up(total_of(weights[plain]), weights)))
    lengths, unit = _whole(weights[edges])
    network = Network.of(sources[edges], targets[edges], lengths, count)

    own = np.flatnonzero(sites).astype(np.int32)
    firsts = np.unique(first_vertices(sources[plain], targets[plain], count)[own], return_index=True)[1]
    searches = (
        partial(join, network, sites, _span),
        partial(lower_bound, network, np.delete(own, firsts), own[firsts]),
    )
    found: list[list[Any]] = in_parallel(
        lambda start, stop: [run() for run in searches[start:stop]], 2, 20 * len(edges)
    )
    chosen, bound = chain(*found)
    return Joined(np.sort(np.concatenate([built, edges[chosen]])), _plus(bound * unit, weights[built]))


def _span(sources: Numbers, targets: Numbers, lengths: Lengths, count: int) -> Lengths:
    return edge_search.search(Graph(sources, targets, lengths, count), TreeRules.parse({"backend": "cpu"}))[0]


def _check_signs(graph: Graph, usable: NDArray[np.bool_]) -> None:
    if (negative := usable & (graph.weights < 0)).any():
        index = int(negative.argmax())
        ends = map(quoted, graph.names_of([graph.sources[index], graph.targets[index]]).to_pylist())
        cause = f"edge {index}, between {' and '.join(ends)}, weighs {graph.weights[index]}"
        remedy = "correct the weight, or set sites to none"
        raise InputError(f"{cause}, and joining sites needs weights of 0 or more", None, "sites", (), remedy)


def _rounded_up(total: int | float, weights: NDArray[Any]) -> int | float:
    """A total as a number that the weights can be compared with."""
    if weights.dtype.kind == "i":
        return min(total, np.iinfo(np.int64).max)
    return total if isinstance(total, float) else math.inf


def _whole(weights: NDArray[Any]) -> tuple[Lengths, Fraction]:
    """The lengths, and what a length of 1 weighs."""
    heaviest = weights.max().item()
    bits = heaviest.bit_length() if isinstance(heaviest, int) else math.frexp(heaviest)[1]
    shift = bits + len(weights).bit_length() - LENGTH_BITS
    if isinstance(heaviest, int):
        return weights >> shift if shift > 0 else weights << -shift, Fraction(2) ** shift
    return np.ldexp(weights, -shift).astype(np.int64), Fraction(2) ** shift


def _plus(bound: Fraction, built: NDArray[Any]) -> int | float:
    """The bound with the required edges' weights, rounded down."""
    if built.dtype.kind == "i":
        return math.ceil(bound) + total_of(built)
    total = total_of(built)
    exact = bound + Fraction(
        math.nextafter(total, -math.inf) if isinstance(total, float) and total else total
    )
    if abs(exact) > np.finfo(np.float64).max.item():
        return math.floor(exact)
    return nearest if (nearest := float(exact)) <= exact else math.nextafter(nearest, -math.inf)
