"""Graphs from pandas, Arrow, SciPy and NetworkX, and trees back to them. Each loads only when it is used."""

from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.edge_rows import IN_MEMORY, EdgeRows
from tallytree.graphs.forest import Forest
from tallytree.graphs.graph import Graph
from tallytree.io.reading import Reading
from tallytree.io.tables.frames import arrow_table

_DIRECTED = "the graph is directed, and was read as undirected"


def from_table(table: Any, options: Mapping[str, object]) -> Graph:
    from tallytree.graphs.read import read_graph

    given: dict[str, Any] = {name: str(value) for name, value in options.items() if value is not None}
    # Edge i is row i, so no row is passed over.
    graph = read_graph(
        arrow_table(table, index=False), format="table", layout="edges", skip_lines="none", **given
    )
    assert isinstance(graph, Graph)
    assert graph.reading is not None
    return graph.as_read(graph.reading.model_copy(update={"format": IN_MEMORY}), ())


def from_scipy(matrix: Any, names: Sequence[str] | None) -> Graph:
    if not hasattr(matrix, "tocoo"):
        raise InputError(f"from_scipy needs a sparse matrix, not {type(matrix).__name__}")
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"the matrix must be square, and its shape is {matrix.shape}")
    entries = matrix.tocoo()
    return Graph(entries.row, entries.col, entries.data, matrix.shape[0], names=names)


def to_scipy(forest: Forest) -> Any:
    from scipy.sparse import csr_array

    graph = forest.graph
    return csr_array((graph.weights, (graph.sources, graph.targets)), shape=(graph.num_vertices,) * 2)


def from_networkx(network: Any, weight: str | None, required: str | None) -> Graph:
    if not hasattr(network, "is_multigraph"):
        raise InputError(f"from_networkx needs a NetworkX graph, not {type(network).__name__}")
    numbers = {node: number for number, node in enumerate(network)}
    names = list(map(str, numbers))
    for name, _ in filter(lambda seen: seen[1] > 1, Counter(names).most_common(1)):
        raise InputError(f"two nodes are both written {quoted(name)}; give each a name of its own")
    edges = list(network.edges(data=True))
    keys = dict.fromkeys(key for _, _, values in edges for key in values)
    if weight == "weight" and not keys:
        weight = None
    for option, key in (("weight", weight), ("required", required)):
        if edges and key is not None and key not in keys:
            cause = f"no edge has the attribute {quoted(key)}; they have {listed(keys) or 'none'}"
            raise InputError(f"{cause}. Name one as {option}, or pass {option}=None", option=option)
    weights = _values(edges, weight, None, "a number") if weight in keys else None
    marks = _values(edges, required, False, "True or False") if required else None
    placed = [place for _, place in network.nodes(data="pos") if np.shape(place) == (2,)]
    graph = _Network(
        [numbers[source] for source, _, _ in edges],
        [numbers[target] for _, target, _ in edges],
        weights,
        names=names,
        required=marks,
        positions=placed if placed and len(placed) == len(names) else None,
    )
    vars(graph)["network"] = network, list(numbers), edges
    return graph.as_read(Reading(format="networkx", notes=[_DIRECTED] * network.is_directed()), ())


class _Network(Graph):
    """Remembers NetworkX's own nodes and attributes, which may be any objects, for the way back."""

    network: tuple[Any, list[Any], list[tuple[Any, Any, dict[str, Any]]]]


def to_networkx(rows: EdgeRows) -> Any:
    import networkx

    tree, graph = networkx.Graph(), rows.forest.graph
    if isinstance(rows.input, _Network):
        network, nodes, edges = rows.input.network
        tree.graph.update(network.graph)
        tree.add_nodes_from((node, network.nodes.get(node, {})) for node in nodes)
        tree.add_edges_from(edges[index] for index in rows.forest.indices)
        return tree
    if isinstance(graph.names, range) and not (rows.input and rows.input.reading):
        nodes = list(graph.names)
    else:
        nodes = rows.forest.distinct_names().to_pylist()
    tree.add_nodes_from(nodes)
    if graph.positions is not None:
        places = zip(nodes, map(tuple, graph.positions.tolist()), strict=True)
        networkx.set_node_attributes(tree, dict(places), "pos")
    ends = zip(graph.sources.tolist(), graph.targets.tolist(), rows.attributes().to_pylist(), strict=True)
    tree.add_edges_from((nodes[source], nodes[target], values) for source, target, values in ends)
    return tree


def _values(edges: list[Any], key: str | None, default: object, expected: str) -> list[Any]:
    values = [attributes.get(key, default) for _, _, attributes in edges]
    for (source, target, _), value in zip(edges, values, strict=True):
        if not isinstance(value, Real | np.bool_) or value != value:
            found = f"no {quoted(key)}" if value is None else f"the {key} {quoted(value)}"
            edge = f"the edge from {quoted(source)} to {quoted(target)}"
            raise InputError(f"{edge} has {found}; it needs {expected}")
    return values
