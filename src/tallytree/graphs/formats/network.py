"""Nodes and edges with named attributes, as GraphML, GEXF, GML and node-link JSON hold them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats.table.cells import checked_name, marks_in, numbers_in
from tallytree.graphs.formats.table.graph_column import split_by
from tallytree.graphs.formats.table.rules import graphs
from tallytree.graphs.formats.table.rules.weights import weights_among
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.reading import Findings, View
from tallytree.io.sniff.columns import Column
from tallytree.io.sniff.decision import decide
from tallytree.io.tables.table_body import folded
from tallytree.limits import check_memory

Position = tuple[float, float]
_Values = dict[int, str]  # by edge

_AXES = [("x", "y"), ("longitude", "latitude"), ("lon", "lat"), ("long", "lat"), ("lng", "lat")]
# Gephi and NetworkX take an edge without its weight to weigh 1, and Gephi writes the weight as a value.
_ONE_BY_CUSTOM = ("weight", "value")
_SAMPLE = 1000
_BYTES_PER_CELL = 16


class Network:
    """What a reader has found so far. Attribute values are text, and an empty one is missing."""

    def __init__(self) -> None:
        self.directed = False
        self.defaults: dict[str, str] = {}  # of the edges' attributes
        self._nodes: dict[str, tuple[str, Position | None]] = {}
        self._repeated_nodes = 0
        self._ends: list[str] = []
        self._lines: list[int | None] = []
        self._attributes: defaultdict[str, _Values] = defaultdict(dict)

    def add_node(self, id: str | None, label: str, position: Position | None, line: int | None) -> None:
        id = checked_name(id, "a node's id", line)
        self._repeated_nodes += id in self._nodes
        self._nodes.setdefault(id, (label, position))

    def add_edge(
        self, source: str | None, target: str | None, attributes: Mapping[str, str], line: int | None
    ) -> None:
        edge = len(self._lines)
        self._ends += checked_name(source, "the source", line), checked_name(target, "the target", line)
        self._lines.append(line)
        for name, value in attributes.items():
            if value := value.strip():
                self._attributes[name][edge] = value

    def graph(self, options: GraphOptions, findings: Findings) -> BaseGraph:
        vertices = {id: vertex for vertex, id in enumerate(self._nodes)}
        ends = np.array([vertices.setdefault(id, len(vertices)) for id in self._ends], np.int32)
        if not vertices:
            raise InputError("there are no nodes and no edges")
        findings.repairs["repeated nodes merged"] = self._repeated_nodes
        if unlisted := list(islice(vertices, len(self._nodes), None)):
            findings.repairs["nodes that only edges name"] = len(unlisted)
            if self._nodes:
                findings.warnings.append(f"edges name nodes that are not listed: {listed(unlisted)}")
        if self.directed:
            findings.notes.append("The edges are directed, and were read as undirected.")
        nodes = [*self._nodes.values(), *[("", None)] * len(unlisted)]
        names = labels_as_names([label for label, _ in nodes], findings) or list(vertices)
        positions = [position for _, position in nodes if position]

        columns = {name: self._attributes[name] for name in [*self._attributes, *self.defaults]}
        required = _named(columns, options.required, "required") if options.required else None
        graph_key = self._graph_key(options)
        free = {name: columns[name] for name in columns if name not in (required, graph_key)}
        weight = self._weight(free, options, findings)
        findings.view = View.of_names(columns, {weight: "weight", required: "required", graph_key: "graph"})
        weights = None if weight is None else self._weights(weight, options, findings)
        marks = None if required is None else marks_in(self._cells(required, ""), self._lines.__getitem__)
        texts = pa.array(names, pa.large_string())
        graph = BaseGraph(
            ends[::2],
            ends[1::2],
            weights,
            names=texts,
            required=marks,
            positions=positions if len(positions) == len(nodes) else None,
            rows=partial(_rows, texts, ends.copy() if graph_key else ends, columns, self.defaults),
        )
        if not graph_key:
            return graph
        cells = enumerate(self._lines)
        owners = [checked_name(columns[graph_key].get(edge), "the graph", line) for edge, line in cells]
        return split_by(graph, owners, findings)

    def _graph_key(self, options: GraphOptions) -> str | None:
        """A file that lists its nodes says thereby that a name is one vertex."""
        if self._nodes:
            return None
        graphs.ask_about_attributes(self._attributes, partial(self._cells, missing=""), options)
        return (
            _named(self._attributes, str(options.graph_column), "graph_column")
            if options.names_graphs
            else None
        )

    def _weight(self, columns: dict[str, _Values], options: GraphOptions, findings: Findings) -> str | None:
        if options.weight:
            unweighted = options.unweighted and "none" not in map(folded, columns)
            return None if unweighted else _named(columns, options.weight, "weight")
        names = [name for name, values in columns.items() if values or self.defaults.get(name)]
        samples = [list(islice(columns[name].values(), _SAMPLE)) or [self.defaults[name]] for name in names]
        attributes = [Column(at, name, name, samples[at]) for at, name in enumerate(names)]
        weight = decide(weights_among(attributes), options, findings).weight
        return None if weight == "none" else weight

    def _weights(self, name: str, options: GraphOptions, findings: Findings) -> NDArray[Any]:
        values = self._attributes[name]
        if (missing := len(self._lines) - len(values)) and not self.defaults.get(name):
            line = self._lines[next(edge for edge in range(len(self._lines)) if edge not in values)]
            cause = f"this edge has no {quoted(name)}; give it one, or set weight to none"
            if folded(name) not in _ONE_BY_CUSTOM or not values:
                raise InputError(cause, line, "weight", ["none"])
            if not options.weight:
                cause += f", or to {name} if such edges weigh 1"
                raise InputError(cause, line, "weight", [name, "none"])
            findings.repairs["missing weights taken as 1"] = missing
            findings.warnings.append(f"{missing:,} of the edges have no {quoted(name)}, and weigh 1")
        return numbers_in(self._cells(name, "1"), "the weight", options, findings, self._lines.__getitem__)

    def _cells(self, name: str, missing: str) -> pa.ChunkedArray:
        values, default = self._attributes[name], self.defaults.get(name) or missing
        return pa.chunked_array(
            [[values.get(edge, default) for edge in range(len(self._lines))]], pa.string()
        )


def labels_as_names(labels: Sequence[str], findings: Findings) -> list[str] | None:
    """The vertices' labels, if all are there and distinct."""
    names = [checked_name(label, "a label", None) for label in labels if label.strip()]
    if len(set(names)) == len(labels):
        return names
    if names:
        findings.notes.append("Some labels are missing or repeated, so the names are the ids.")
    return None


def label_in(attributes: Mapping[str, str]) -> str:
    lower = {name.lower(): value for name, value in attributes.items()}
    return lower.get("label") or lower.get("name") or ""


def position_in(attributes: Mapping[str, str], y_down: bool = False) -> Position | None:
    """`y_down` says that they are a screen's coordinates."""
    lower = {name.lower(): value for name, value in attributes.items()}
    for across, up in _AXES:
        try:
            x, y = float(lower[across]), float(lower[up])
        except (KeyError, ValueError):
            continue
        if math.isfinite(x) and math.isfinite(y):
            return x, -y if y_down else y
    return None


def chooses_table(options: GraphOptions) -> bool:
    """Whether the options describe a table's columns, so that no format may claim the file by its shape."""
    return bool(
        options.source or options.target or options.layout or options.header or options.asks_for_points
    )


def refuse_other_ends(options: GraphOptions) -> None:
    for option in ("source", "target"):
        if getattr(options, option) not in (None, option):
            raise InputError(f"this format says where edges end, so leave {option} unset", option=option)


def _named(names: Iterable[str], name: str, option: str) -> str:
    names = list(names)
    for found in [name] if name in names else [other for other in names if folded(other) == folded(name)]:
        return found
    cause = f"no edge has the attribute {quoted(name)}; they have {listed(names) or 'none'}"
    raise InputError(cause, option=option, choices=names)


def _rows(
    names: pa.Array,
    ends: NDArray[np.int32],
    columns: dict[str, _Values],
    defaults: dict[str, str],
    edges: ArrayLike,
) -> pa.Table:
    wanted = np.asarray(edges, np.int64).tolist()
    check_memory(len(wanted) * len(columns) * _BYTES_PER_CELL, f"rows of {len(columns):,} attributes")
    table = {"source": names.take(ends[::2][wanted]), "target": names.take(ends[1::2][wanted])}
    for name, values in columns.items():
        cells = pa.array([values.get(edge, defaults.get(name)) for edge in wanted], pa.string())
        table[f"{name} attribute" if name in table else name] = cells
    return pa.table(table)
