"""The graph that users hold. It stands above the readers, since `from_table` calls them."""

from collections.abc import Hashable, Sequence
from typing import Any

from tallytree.arguments import check_type
from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.networkx_input import read_network
from tallytree.io.frames import arrow_table
from tallytree.io.reading import Reading
from tallytree.io.source import Source

IN_MEMORY = "arrow"  # the format in the reading of a table that came with its own types
_DIRECTED = "the graph is directed, and was read as undirected"


class Graph(BaseGraph):
    """An undirected, weighted graph. Edge i joins `sources[i]` and `targets[i]`.

    Args:
        sources: One end of each edge. Vertices count from 0.
        targets: The other end.
        weights: They stay exact, as int64 or float64. Without them every edge weighs 1. An infinite weight
            means no edge, and keeps its index.
        num_vertices: Set it to add isolated vertices after the last one that an edge touches.
        names: A name for each vertex. By default its number.
        required: True for each edge that exists already and must stay in the tree.
        positions: An x and a y for each vertex, for pictures. y points up.
        rows: A function from edge indices to an Arrow table of the input's own rows, for downloads.
        sites: The numbers of the vertices that the tree must join. By default it joins all.

    Arrays that already have the right type are not copied, so leave them unchanged while the graph is in
    use. A graph from `read_graph` also has the file's `reading` and `warnings`.

    >>> graph = tt.Graph([0, 1, 2], [1, 2, 0], [3.5, 1.0, 2.0], names=["mill", "barn", "well"])
    >>> tt.spanning_tree(graph).total_weight
    3.0
    """

    @classmethod
    def from_table(
        cls,
        table: Any,
        source: str | None = None,
        target: str | None = None,
        weight: str | None = None,
        required: str | None = None,
        graph_column: str | None = None,
    ) -> "Graph":
        """Make a graph from a table with a row for each edge. Columns not named are chosen as in a file.

        Args:
            table: A pandas or Arrow table. Edge i is row i.
            source: The column that holds one end of each edge.
            target: The column that holds the other end.
            weight: The column of weights.
            required: The column that marks the edges that must stay.
            graph_column: The column that says which graph each edge is in.

        >>> import pandas as pd
        >>> tt.Graph.from_table(pd.read_csv("examples/cables.csv"), "from", "to", "metres")
        <Graph: 5 vertices, 8 edges>
        """

        columns = {"source": source, "target": target, "weight": weight, "required": required}
        columns["graph_column"] = graph_column
        given = {option: str(column) for option, column in columns.items() if column is not None}
        # Edge i is row i, so no row is passed over.
        options = GraphOptions.parse({"format": "table", "layout": "edges", "skip_lines": "none", **given})
        rows = Source(arrow_table(table, index=False), options)
        graph = REGISTRY.read(rows, options)
        assert isinstance(graph, BaseGraph)
        reading = rows.findings.reading().model_copy(update={"format": IN_MEMORY})
        return as_graph(graph).as_read(reading, rows.findings.warnings)

    @classmethod
    def from_scipy(cls, matrix: Any, *, names: Sequence[str] | None = None) -> "Graph":
        """Make a graph from a SciPy sparse matrix.

        Args:
            matrix: A square matrix. Edge i is entry i of `matrix.tocoo()`. A stored zero is an edge.
            names: A name for each vertex. By default its number.

        >>> from scipy.sparse import csr_array
        >>> tt.Graph.from_scipy(csr_array([[0, 4, 1], [0, 0, 2], [0, 0, 0]]))
        <Graph: 3 vertices, 3 edges>
        """
        if not hasattr(matrix, "tocoo"):
            raise InputError(f"from_scipy needs a sparse matrix, not {type(matrix).__name__}")
        if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"the matrix must be square, and its shape is {matrix.shape}")
        entries = matrix.tocoo()
        return Graph(entries.row, entries.col, entries.data, matrix.shape[0], names=names)

    @classmethod
    def from_networkx(cls, graph: Any, weight: str | None = "weight", required: str | None = None) -> "Graph":
        """Make a graph from a NetworkX graph.

        Args:
            graph: Edge i is item i of `graph.edges`. The nodes' attribute `pos` places them in pictures.
            weight: The edges' attribute that holds the weight. None makes all weights 1.
            required: The edges' attribute that marks those that must stay.

        >>> import networkx as nx
        >>> tt.Graph.from_networkx(nx.les_miserables_graph())
        <Graph: 77 vertices, 254 edges>
        """
        for argument, key in (("weight", weight), ("required", required)):
            check_type(key, Hashable, argument, "the name of an attribute of the edges")
        arguments, network = read_network(graph, weight, required)
        made = Graph(**arguments)
        vars(made)["network"] = network
        return made.as_read(Reading(format="networkx", notes=[_DIRECTED] * graph.is_directed()), ())


def as_graph(read: BaseGraph) -> Graph:
    """What a reader built. Its arrays are shared, and are not checked again."""
    graph = object.__new__(Graph)
    vars(graph).update(vars(read))
    return graph
