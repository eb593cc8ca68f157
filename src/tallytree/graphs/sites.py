"""The vertices that a tree must join: from the names that a user gives, and as the result tells of them."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from fractions import Fraction
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import InputError, listed
from tallytree.graphs.forest import Forest, position_of
from tallytree.graphs.graph import Graph
from tallytree.graphs.points import Points
from tallytree.graphs.report import EDGES_IN_REPORT, Sites
from tallytree.kernels.mst.union_find import first_vertices
from tallytree.words import counted

Input = TypeVar("Input", bound=Graph | Points)


_FLOAT_DIGITS = 10**9  # a bound this near the total differs from it only by rounding


def site_names(sites: Iterable[object] | object) -> list[str]:
    names = list(map(str, sites if isinstance(sites, Iterable) and not isinstance(sites, str) else [sites]))
    if not names:
        raise InputError(
            "there are no sites to join", option="sites", remedy="name some, or leave sites unset"
        )
    return names


def with_sites(graph: Input, names: Sequence[str]) -> Input:
    """The graph with these sites in place of its own. `points` stands for its own, and `none` for none."""
    if not names:
        return graph
    sites = None
    if list(names) != ["none"]:
        keeps_own = graph.sites is not None and "points" in names
        sites = _vertices([name for name in names if not (keeps_own and name == "points")], graph.names)
        sites = np.union1d(sites, graph.sites if keeps_own and graph.sites is not None else sites)
    chosen = copy(graph)
    vars(chosen)["sites"] = None if sites is None else sites.astype(np.int32)
    return chosen


def unreached(forest: Forest) -> NDArray[np.int32]:
    """The sites outside the tree that has the most of them."""
    graph = forest.graph
    assert graph.sites is not None
    trees = first_vertices(graph.sources, graph.targets, graph.num_vertices)[graph.sites]
    return np.delete(graph.sites, trees == trees[np.bincount(trees)[trees].argmax()])


def sites_of(forest: Forest, total: int | float, bound: int | float) -> Sites:
    graph, apart = forest.graph, unreached(forest)
    assert graph.sites is not None
    return Sites(
        num_sites=len(graph.sites),
        names=graph.names_of(graph.sites[:EDGES_IN_REPORT]).to_pylist(),
        num_unreached=len(apart),
        unreached=graph.names_of(apart[:EDGES_IN_REPORT]).to_pylist(),
        proven_lightest=(total - bound) * _FLOAT_DIGITS <= (abs(total) if isinstance(total, float) else 0),
    )


def doubts(sites: Sites | None, total: int | float, bound: int | float | None) -> list[str]:
    """The warnings of a tree that joins sites."""
    found = []
    if sites and sites.num_unreached:
        count = counted(sites.num_unreached, "site")
        found.append(f"no route leads from the other sites to {count}: {listed(sites.unreached)}")
    if sites and bound is not None and not sites.proven_lightest:
        share = math.ceil(1000 * (1 - Fraction(bound) / Fraction(total))) / 10 if bound > 0 else None
        saved = f"; no other is more than {share:g}% lighter" if share else ""
        found.append(f"this tree may not be the lightest that joins the sites{saved}")
    return found


def _vertices(wanted: list[str], names: range | pa.Array) -> NDArray[np.int64]:
    """One pass finds the names that are spelt exactly and that one vertex has."""
    exact: dict[str, int | None] = {}
    if wanted and not isinstance(names, range):
        texts = names.cast(pa.large_string())
        asked = pa.array([name.encode(errors="replace") for name in wanted], texts.type)
        found = pc.indices_nonzero(pc.is_in(texts, asked))
        for name, vertex in zip(texts.take(found).to_pylist(), found.to_pylist(), strict=True):
            exact[name] = None if name in exact else vertex
    return np.array([_vertex(name, names) if (at := exact.get(name)) is None else at for name in wanted], int)


def _vertex(name: str, names: range | pa.Array) -> int:
    try:
        return position_of(name, names, "vertex", "sites")
    except InputError as refusal:
        if name == "points":
            cause = "sites=points takes a map's points as the map is read, and here there were none"
            raise InputError(cause, option="sites", remedy="give each site's name") from None
        if "," in name:
            raise InputError(
                refusal.cause, option="sites", remedy="for several, repeat sites for each"
            ) from None
        raise
