"""A graph as JSON: `{"edges": [["mill", "barn", 1.5], {"source": …, "target": …}], "vertices": […]}`."""

import math
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.node_link import as_text
from tallytree.graphs.formats.table.cells import checked_name, marks_in
from tallytree.graphs.formats.table.graph_column import split_by
from tallytree.graphs.formats.table.rules import graphs, words
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.json_document import as_list, as_name, described, load_object, looks_like_json
from tallytree.io.reading import View
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.io.tables.json_lines import is_json_lines

_PARTS = ("source", "target", "weight")


def recognise(source: Source, options: GraphOptions) -> Match:
    return Match.FITS if looks_like_json(source.head) and not is_json_lines(source.head) else Match.NO


def read(source: Source, options: GraphOptions) -> BaseGraph:
    document = load_object(source.text(), "edges", "vertices")
    edges = as_list(document["edges"], '"edges"')
    keys = dict.fromkeys(key for edge in edges if isinstance(edge, dict) for key in edge)
    ends = (options.source or "source", options.target or "target")
    graph_key = options.graph_column if options.names_graphs else None
    free = [key for key in keys if key not in (*ends, options.required, graph_key)]
    graphs.ask_about_attributes(free, partial(_cells, edges), options)
    weight = options.weight or _weight_key(edges, [key for key in free if not words.says(key, words.GRAPH)])
    roles = {weight: "weight", options.required: "required", graph_key: "graph"}
    roles |= {ends[0]: "source", ends[1]: "target"}
    source.findings.view = View.of_names(keys, roles)
    unweighted = options.unweighted and weight not in keys
    for option in (*_PARTS[: 3 - unweighted], "required", *["graph_column"] * bool(graph_key)):
        if (key := getattr(options, option)) not in (None, *keys) and not (
            key == option and option in _PARTS
        ):
            cause = f"no edge has the key {quoted(key)}; they have {listed(keys or _PARTS)}"
            raise InputError(cause, option=option, choices=list(keys))

    vertices: dict[str, int] = {}
    pairs, weights, owners = [], [], []
    for number, edge in enumerate(edges, 1):
        try:
            parts = _parts(edge, (*ends, weight))
            pairs.append([_vertex(vertices, parts[side], _PARTS[side]) for side in (0, 1)])
            if graph_key:
                owner = edge.get(graph_key) if isinstance(edge, dict) else None
                owners.append(checked_name(as_name(owner), "the graph", None))
            weights += [] if unweighted else parts[2:]
            if len(weights) not in (0, number) or (options.weight and not weights and not unweighted):
                raise InputError("some edges have no weight; give one to all of them or to none")
        except InputError as refusal:
            raise type(refusal)(f"edge {number}: {refusal.cause}") from None
    if document.get("vertices") is not None:
        if graph_key:
            raise InputError(
                '"vertices" does not say which graph each is in; remove it', option="graph_column"
            )
        for name in as_list(document["vertices"], '"vertices"'):
            _vertex(vertices, name, "name of a vertex")
    if not vertices:
        raise InputError("there are no edges and no vertices")
    sources, targets = np.array(pairs, np.int32).reshape(-1, 2).T
    cells = pa.chunked_array([_cells(edges, options.required)]) if options.required else None
    graph = BaseGraph(
        sources,
        targets,
        _exact(weights) if weights else None,
        names=list(vertices),
        required=None if cells is None else marks_in(cells, lambda _: None),
        rows=partial(_rows, edges, (*ends, "weight" if unweighted else weight)) if keys else None,
    )
    return split_by(graph, owners, source.findings) if graph_key else graph


def _cells(edges: list[Any], key: str) -> pa.StringArray:
    values = (edge.get(key) if isinstance(edge, dict) else None for edge in edges)
    return pa.array(["" if value is None else as_text(value) for value in values], pa.string())


def _rows(edges: list[Any], parts: tuple[str, str, str], wanted: ArrayLike) -> pa.Table:
    objects = [edge if isinstance(edge, dict) else dict(zip(parts, edge, strict=False)) for edge in edges]
    keys = dict.fromkeys(key for edge in objects for key in edge)
    chosen = [objects[edge] for edge in np.asarray(wanted, np.int64).tolist()]
    return pa.table({as_name(key): _cells(chosen, key) for key in keys})


def _weight_key(edges: list[Any], keys: list[str]) -> str:
    """`weight`, or else the one other key that holds numbers."""
    objects = [edge for edge in edges if isinstance(edge, dict)]
    numeric = {key for edge in objects for key, value in edge.items() if type(value) in (int, float)}
    possible = [key for key in keys if key.lower() == "weight"] or [
        key for key in keys if key in numeric and key.lower() not in ("id", "index", "key")
    ]
    if len(possible) > 1:
        cause = f"the weight may be any of {listed(possible)}"
        raise InputError(cause, option="weight", choices=possible, remedy="set weight to one of them")
    return possible[0] if possible else "weight"


def _parts(edge: object, keys: tuple[str, str, str]) -> list[Any]:
    if isinstance(edge, dict):
        if missing := [key for key in keys[:2] if key not in edge]:
            raise InputError(f"it needs {listed(missing)}, and has {listed(edge) or 'no keys'}")
        return [edge[key] for key in keys if key in edge]
    if not isinstance(edge, list) or len(edge) not in (2, 3):
        raise InputError("an edge is [source, target], [source, target, weight] or an object with those keys")
    return edge


def _vertex(vertices: dict[str, int], value: object, what: str) -> int:
    if (name := as_name(value)) not in vertices:
        name = checked_name(name, f"the {what}", None)
    return vertices.setdefault(name, len(vertices))


def _exact(weights: list[Any]) -> NDArray[Any]:
    whole = all(type(weight) is int for weight in weights)
    for number, weight in enumerate(weights, 1):
        if type(weight) is int:
            if not -(2**63) <= weight < 2**63 or not (whole or float(weight) == weight):
                kind = "int64" if whole else "float64, as the other weights need"
                raise InputError(f"edge {number}: the weight {described(weight)} does not fit {kind}")
        elif type(weight) is not float or math.isnan(weight):
            raise InputError(f"edge {number}: the weight is {described(weight)}, which is not a number")
    return np.array(weights, np.int64 if whole else np.float64)


REGISTRY.register(Format("json", recognise, read))
