"""A tree's edges, with whatever else the input said about them."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.base_graph import OtherColumns, graphs_at
from tallytree.graphs.forest import Forest
from tallytree.graphs.graph import IN_MEMORY, Graph
from tallytree.graphs.points import Points
from tallytree.io.tables.csv_output import as_text
from tallytree.io.tables.table_body import folded

_RESERVED = {"index", "source", "target", "weight"}
# Neither takes 007, nor a whole number too long for its type.
_NUMBERS = {
    pa.int64(): r"^(-?(0|[1-9]\d*))?$",
    pa.float64(): r"^(-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+\-]?\d{1,2})?)?$",
}


@dataclass(frozen=True, eq=False)
class EdgeRows:
    forest: Forest
    given: Graph | Points | None = None

    @property
    def input(self) -> Graph | None:
        return self.given if isinstance(self.given, Graph) else None

    def table(self) -> pa.Table:
        """The input's own rows, or the columns of `Edge` where it has none."""
        if self.input is None or self.input.rows is None:
            return self.forest.edge_table()
        return self.input.rows(self.forest.indices)

    def typed(self) -> pa.Table:
        """As `table`. Where a file's cells came as text, its columns of plain numbers become numbers."""
        table, graph, reading = self.table(), self.forest.graph, self.input and self.input.reading
        is_text = all(kind in (pa.string(), pa.large_string()) for kind in table.schema.types)
        if not (is_text and reading) or reading.format == IN_MEMORY or graph.lines is not None:
            return table
        ends = [graph.names_of(graph.sources), graph.names_of(graph.targets)]
        ends += graphs_at(graph.graphs, graph.sources).values()
        return pa.table([_typed(column, ends, graph.weights) for column in table.columns], table.column_names)

    def with_coordinates(self, table: pa.Table) -> pa.Table:
        """A table of the edges, with the coordinates of their sources and then of their targets."""
        places, graph = self.forest.position_table(), self.forest.graph
        if not places.num_columns and isinstance(self.given, Points) and self.given.metric != "hamming":
            axes = list(self.given.coordinates.T)
            places = pa.table(
                axes,
                ["x", "y", "z"][: len(axes)] if len(axes) <= 3 else list(map(str, range(1, len(axes) + 1))),
            )
        if not places.num_columns:
            raise InputError("this tree's vertices have no coordinates", option="with_coordinates")
        for end, vertices in (("source", graph.sources), ("target", graph.targets)):
            for axis in places.column_names:
                table = table.append_column(f"{end}_{axis}", places[axis].take(vertices))
        return table

    def column_to_colour(self, name: str) -> tuple[pa.Array, bool]:
        """Its cells as text, and whether they are by edge, not by vertex. A `#` in front may be left out."""
        columns, by_edge = self.given and self.given.other_columns, False
        if not columns and self.input and self.input.rows:
            table, by_edge = self.table(), True
            names = table.column_names
            columns = OtherColumns(names, lambda own: table.column(names.index(own)))
        if not (columns and columns.names):
            cause = "there is no column to colour by; add it to the table, after the loci or the distances"
            raise InputError(cause, option="colour_by", remedy="leave colour_by unset")
        known = {folded(own).removeprefix("#"): own for own in columns.names}
        if (found := name if name in columns.names else known.get(folded(name).removeprefix("#"))) is None:
            cause = f"there is no column {quoted(name)}" + " beside the names, coordinates or loci" * (
                not by_edge
            )
            remedy = f"set colour_by to one of: {listed(columns.names)}"
            raise InputError(cause, None, "colour_by", columns.names, remedy)
        cells = pa.chunked_array(as_text(columns.read(found))).combine_chunks()
        return pc.utf8_trim_whitespace(cells.fill_null("")), by_edge

    def attributes(self, rows: pa.Table | None = None) -> pa.Table:
        """Index, weight and the input's other columns, for a format that names an edge's ends itself.

        A column whose name is taken gets `input_` in front, unless it only repeats what took the name.
        `rows` stand for the input's.
        """
        graph = self.forest.graph
        columns = {"index": self.forest.indices, "weight": graph.weights}
        if self.input is not None and self.input.rows is not None:
            rows = self.typed() if rows is None else rows
            used, _ = self.input.reading.used_and_left_out() if self.input.reading else ([], [])
            repeated = _RESERVED.intersection(used)
            for name, column in zip(rows.column_names, rows.columns, strict=True):
                if name not in repeated:
                    while name in columns or name in _RESERVED:
                        name = "input_" + name
                    columns[name] = column
        if graph.required is not None:
            columns.setdefault("required", graph.required)
        return pa.table(columns)

    def to_networkx(self) -> Any:
        import networkx

        tree, graph = networkx.Graph(), self.forest.graph
        if self.input and self.input.network:
            network, nodes, edges = self.input.network
            tree.graph.update(network.graph)
            tree.add_nodes_from(
                (node, network.nodes.get(node, {})) for node in map(nodes.__getitem__, self.forest.used)
            )
            tree.add_edges_from(edges[index] for index in self.forest.indices)
            return tree
        if isinstance(graph.names, range) and not (self.input and self.input.reading):
            nodes = list(graph.names)
        else:
            nodes = self.forest.distinct_names().to_pylist()
        tree.add_nodes_from(nodes)
        if graph.positions is not None:
            places = zip(nodes, map(tuple, graph.positions.tolist()), strict=True)
            networkx.set_node_attributes(tree, dict(places), "pos")
        if graph.graphs is not None:
            networkx.set_node_attributes(
                tree, dict(zip(nodes, self.forest.vertex_table().to_pylist(), strict=True))
            )
        ends = zip(graph.sources.tolist(), graph.targets.tolist(), self.attributes().to_pylist(), strict=True)
        tree.add_edges_from((nodes[source], nodes[target], values) for source, target, values in ends)
        if graph.sites is not None:
            return tree.subgraph(nodes[vertex] for vertex in self.forest.used).copy()
        return tree


def _typed(column: pa.ChunkedArray, ends: list[pa.Array], weights: NDArray[Any]) -> pa.ChunkedArray:
    filled = pc.not_equal(column, "")
    if not pc.any(filled).as_py() or any(pc.all(pc.equal(column, names)).as_py() for names in ends):
        return column
    for kind, pattern in _NUMBERS.items():
        if pc.all(pc.match_substring_regex(column, pattern)).as_py():
            with suppress(pa.ArrowInvalid):
                return pc.if_else(filled, column, None).cast(kind)
    # A comma is known to be a decimal mark only where that gives the weights.
    if pc.any(pc.match_substring(column, ",")).as_py():
        with suppress(pa.ArrowInvalid):
            if np.array_equal(numbers := pc.replace_substring(column, ",", ".").cast(pa.float64()), weights):
                return numbers
    return column
