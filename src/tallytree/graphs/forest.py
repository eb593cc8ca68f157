"""A tree's own edges and all the vertices: enough to cut it, walk it and draw it without its graph."""

import math
from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from difflib import get_close_matches
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.graphs.arrow_text import joined
from tallytree.graphs.base_graph import graphs_at, in_graphs, on_map
from tallytree.graphs.graph import Graph
from tallytree.graphs.report import NOT_BY_WEIGHT, Measure
from tallytree.kernels.threads import taken
from tallytree.limits import check_memory

Places = NDArray[np.integer[Any]] | slice

# What a cut, a path, a linkage or a picture takes at most.
_BYTES_PER_VERTEX = 96
# Looking for a near name takes this many about a tenth of a second.
_MOST_NAMES_SEARCHED = 10_000
_DIGITS = range(6, 17)  # of a threshold that is shown


@dataclass(frozen=True, eq=False, repr=False)
class Forest:
    graph: Graph  # of the tree's edges alone
    indices: NDArray[np.int64]  # their positions in the input, ascending
    maximum: bool
    geographic: bool = False  # whether the positions are longitude and latitude
    measure: Measure = field(default_factory=Measure)
    # For the plain tree of points or of a matrix: finds their tree with some `min_samples`.
    search_again: "Callable[[int], Forest] | None" = None
    lacks_density: bool = False  # an edge list's tree or a maximum one, for which there is no such search
    _searched: "dict[int, Forest]" = field(default_factory=dict, init=False)  # the latest alone

    def for_density(self, min_cluster_size: int) -> "Forest":
        """The tree to choose clusters of this size in. `min_samples` is that size unless it was set."""
        if self.search_again is None or min_cluster_size > self.graph.num_vertices:
            return self
        if (found := self._searched.get(min_cluster_size)) is None:
            self._searched.clear()
            found = replace(self.search_again(min_cluster_size), measure=self.measure.with_density())
            self._searched[min_cluster_size] = found
        return found

    @property
    def num_components(self) -> int:
        return (
            self.graph.num_vertices if self.graph.sites is None else len(self.used)
        ) - self.graph.num_edges

    @cached_property
    def used(self) -> NDArray[np.int64]:
        """The vertices that are part of it: all, or else the sites and those on the way between them."""
        graph = self.graph
        used = np.full(graph.num_vertices, graph.sites is None)
        if graph.sites is not None:
            used[graph.sites] = used[graph.sources] = used[graph.targets] = True
        return np.flatnonzero(used)

    def trimmed(self) -> "Forest":
        """Without the vertices that it does not use. The others keep their order and their names."""
        graph, used = self.graph, self.used
        if graph.sites is None:
            return self
        part = Graph(
            used.searchsorted(graph.sources),
            used.searchsorted(graph.targets),
            graph.weights,
            names=graph.names_of(used),
            required=graph.required,
            positions=None if graph.positions is None else graph.positions[used],
            sites=used.searchsorted(graph.sites),
        )
        return replace(self, graph=on_map(part, graph.crs, graph.lines))

    @property
    def by_weight(self) -> bool:
        """Whether weights alone decided it, so that it has clusters and bottlenecks."""
        return not self.has_required and self.graph.sites is None

    @property
    def has_required(self) -> bool:
        return self.graph.required is not None and bool(self.graph.required.any())

    def edge_table(self, places: Places = slice(None)) -> pa.Table:
        return edge_table(self.graph, places, self.indices[places])

    @cached_property
    def merge_order(self) -> NDArray[np.uint32]:
        """The edges' places, from the strongest to the weakest, as Kruskal's algorithm takes them."""
        from tallytree.kernels.mst.edge_list import EdgeList
        from tallytree.kernels.mst.key_order import stable_order

        graph = self.graph
        return stable_order(EdgeList.of(graph.sources, graph.targets, graph.weights, self.maximum).keys())

    def merges(self) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[Any]]:
        """The edges' sources, targets and weights, in that order of the edges."""
        graph, order = self.graph, self.merge_order
        return taken(graph.sources, order), taken(graph.targets, order), taken(graph.weights, order)

    def num_within(self, threshold: float) -> int:
        """How many edges it keeps. Python compares an int with a float exactly, and NumPy does not."""
        sign, weights = -1 if self.maximum else 1, self.graph.weights
        return bisect_right(self.merge_order, sign * threshold, key=lambda edge: sign * weights[edge].item())

    def short_threshold(self, weight: int | float) -> int | float:
        """A number of few digits that keeps the same edges as this one."""
        kept, rounding = self.num_within(weight), ROUND_FLOOR if self.maximum else ROUND_CEILING
        for digits in _DIGITS if isinstance(weight, float) else ():
            short = float(Context(digits, rounding).create_decimal(repr(weight)))
            if math.isfinite(short) and self.num_within(short) == kept:
                return short
        return weight

    def weakest(self, places: NDArray[np.int32]) -> int:
        """Which of these edges, by its position among them, Kruskal's algorithm takes last."""
        weights = self.graph.weights[places]
        worst = weights.min() if self.maximum else weights.max()
        return int(np.where(weights == worst, places, -1).argmax())

    def path(self, source: int, target: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The path's vertices and its edges' places; none of either where there is no path."""
        from tallytree.kernels.mst.rooting import path_to_root, rooted

        tree = rooted(self.graph.sources, self.graph.targets, self.graph.num_vertices, target)
        vertices = path_to_root(tree.parent, source)
        if vertices[-1] != target:
            vertices = vertices[:0]
        return vertices, tree.edge[vertices[:-1]]

    def labels_of(self, vertices: NDArray[np.integer[Any]]) -> pa.Array:
        """Their names, for a place that has no room for a column of graphs: `north: mill`."""
        names, graphs = self.graph.names_of(vertices), graphs_at(self.graph.graphs, vertices)
        return joined(graphs["graph"], ": ", names) if graphs else names

    def distinct_names(self) -> pa.Array:
        """All names, for a format that knows a vertex by its name. A shared one gets the vertex's number."""
        self.check_room("a list")
        vertices = np.arange(self.graph.num_vertices)
        names = self.labels_of(vertices)
        while not isinstance(self.graph.names, range) and len(pc.unique(names)) < len(names):
            codes = names.dictionary_encode().indices.to_numpy()
            numbered = joined(names, " #", pa.array(vertices))
            names = pc.if_else(np.bincount(codes)[codes] > 1, numbered, names)
        return names

    def position_table(self) -> pa.Table:
        """Where each vertex lies. It has no columns where they have no positions."""
        if self.graph.positions is None:
            return pa.table({})
        names = ["longitude", "latitude"] if self.geographic else ["x", "y"]
        return pa.table(list(self.graph.positions.T), names)

    def vertex_table(self) -> pa.Table:
        """What a graph file says of each vertex: where it lies and if it is a site, or its graph and name."""
        if self.graph.sites is not None:
            places, sites = (
                self.position_table(),
                np.isin(np.arange(self.graph.num_vertices), self.graph.sites),
            )
            return pa.table([*places.columns, sites], [*places.column_names, "site"])
        if self.graph.graphs is None:
            return self.position_table()
        vertices = np.arange(self.graph.num_vertices)
        return pa.table(graphs_at(self.graph.graphs, vertices) | {"name": self.graph.names_of(vertices)})

    def check_room(self, what: str) -> None:
        count = self.graph.num_vertices
        check_memory(count * _BYTES_PER_VERTEX, f"{what} of {count:,} vertices")

    def check_by_weight(self, what: str) -> None:
        """Refuse what holds only for a tree that weights alone decided."""
        if not self.by_weight:
            raise InputError(f"this tree has no {what}: {NOT_BY_WEIGHT}")
        self.check_room(f"the {what}")

    def _vertices_in(self, graph: object) -> range:
        """Those of the graph with this name. Without a name there must be only one."""
        graphs = self.graph.graphs
        if graph is None and self.graph.num_graphs == 1:
            return range(self.graph.num_vertices)
        if graphs is None:
            raise InputError(
                "this tree was found without graph_column", None, "graph", (), "leave graph unset"
            )
        if graph is None:
            cause = f"there are {self.graph.num_graphs:,} graphs, and a name may stand in several"
            raise InputError(cause, option="graph", remedy="set graph to one of them")
        number = position_of(graph, graphs.dictionary, "graph", "graph")
        return range(*graphs.indices.to_numpy().searchsorted([number, number + 1]))

    def labelled(self, label: str, option: str) -> int:
        """The number of the vertex that `labels_of` calls so."""
        if self.graph.sites is not None:
            return position_of(label, self.graph.names, "site or chosen vertex", option)
        if self.graph.graphs is None:
            return self.vertex(label, option)
        return position_of(label, self.labels_of(np.arange(self.graph.num_vertices)), "vertex", option)

    def vertex(self, name: object, option: str, graph: object = None) -> int:
        """The number of the vertex with this name, in the graph with that one."""
        among = self._vertices_in(graph)
        return among.start + position_of(name, self.graph.names[among.start : among.stop], "vertex", option)


def position_of(name: object, names: range | pa.Array, noun: str, option: str) -> int:
    """Spaces around the name and the form of its accents may differ."""
    text = str(name).encode(errors="replace").decode()
    tidied = normalize("NFC", text.strip())
    cause = f"there is no {noun} {quoted(text)}"
    if isinstance(names, range):
        with suppress(ValueError):
            if str(int(tidied)) == tidied:
                return names.index(int(tidied))
        hint = f"; the vertices are numbered from {names[0]} to {names[-1]}" if names else ""
        raise InputError(cause + hint, option=option)
    names = names.cast(pa.large_string())
    # Files give composed accents, but names from Python are kept as they were given.
    for spelling in dict.fromkeys([text, text.strip(), tidied, normalize("NFD", tidied)]):
        if len(found := pc.indices_nonzero(pc.equal(names, spelling))):
            break
    if len(found) == 1:
        return int(found[0].as_py())
    if len(found):
        cause = f"{len(found):,} vertices are named {quoted(text)}; give each a name of its own"
    elif len(names) <= _MOST_NAMES_SEARCHED:
        spelled = {known.casefold(): known for known in names.to_pylist()}
        if near := get_close_matches(text.casefold(), spelled, n=1):
            cause += f"; did you mean {quoted(spelled[near[0]])}?"
    raise InputError(cause, option=option)


def subgraph(graph: Graph, edges: NDArray[np.int64]) -> Graph:
    """These edges alone, among all the vertices."""
    part = Graph(
        graph.sources[edges],
        graph.targets[edges],
        graph.weights[edges],
        graph.num_vertices,
        names=graph.names,
        required=None if graph.required is None else graph.required[edges],
        positions=graph.positions,
        sites=graph.sites,
    )
    on_map(part, graph.crs, None if graph.lines is None else graph.lines.take(edges))
    return in_graphs(part, graph.graphs)


def edge_table(graph: Graph, places: Places, indices: NDArray[np.int64]) -> pa.Table:
    """The columns of `Edge`, for the edges at `places`, which the input numbers as `indices`."""
    columns = {
        "index": indices,
        "source": graph.names_of(graph.sources[places]),
        "target": graph.names_of(graph.targets[places]),
        "weight": graph.weights[places],
        **graphs_at(graph.graphs, graph.sources[places]),
    }
    return pa.table(columns if graph.required is None else columns | {"required": graph.required[places]})
