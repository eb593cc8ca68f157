"""Edge lists below their counts: `VERTICES EDGES` on one line, or on two as in algs4.

Vertices count from 0 if a 0 occurs, and otherwise from 1.
"""

import numpy as np
import pyarrow as pa

from tallytree.errors import InputError, quoted
from tallytree.graphs.declared_size import DeclaredSize, declared_count
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.table.cells import note_columns, table_in
from tallytree.graphs.formats.table.columns import columns_of
from tallytree.graphs.formats.table.edges import edges_of
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.body import Body
from tallytree.io.reading import Findings
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.io.table import Row, Table


def read(source: Source, options: GraphOptions) -> Graph:
    return counted_edges(table_in(source, options), options, source.findings)


def starts_with_counts(rows: list[Row]) -> bool:
    """Whether the first line is whole numbers, and too few of them to be an edge like those below."""
    first = rows[0].cells
    if len(rows) < 2 or not all(map(_is_whole, first)):
        return False
    return len(first) == 1 or len(first) == 2 < len(rows[1].cells)


def may_count_pairs(rows: list[Row]) -> bool:
    """Whether the first of these pairs is large enough to count the others."""
    cells = [cell for row in rows for cell in row.cells]
    if len(rows) < 2 or any(len(row.cells) != 2 for row in rows) or not all(map(_is_whole, cells)):
        return False
    return int(cells[1]) >= len(rows) - 1 and max(map(int, cells[2:])) <= int(cells[0])


def counted_edges(table: Table, options: GraphOptions, findings: Findings) -> Graph:
    first = table.top[0]
    start = 1 if len(first.cells) > 1 else 2
    counts = [cell for row in table.top[:start] for cell in row.cells]
    if len(counts) != 2:
        raise InputError(
            "the edges need two counts above them, of vertices and of edges, or none", first.line
        )
    vertices, edges = (declared_count(count.encode(), first.line) for count in counts)
    size, body = DeclaredSize(vertices, edges, first.line), Body(table, None, start)
    findings.format, findings.layout = "counted", "edges"
    if not body.top:
        size.check_found(edges, 0, "edges")
        return Graph([], [], names=range(1, vertices + 1))
    columns = columns_of(body, options, findings.warnings)
    graph = edges_of(body, columns, options, findings)
    del findings.repairs["rows above the table left out"]  # those are the counts
    note_columns(body, columns, findings)
    size.check_found(edges, graph.num_edges, "edges")
    if isinstance(graph.names, range):
        numbers = np.arange(graph.names.start, graph.names.stop)
    elif pa.types.is_integer(graph.names.type):
        numbers = graph.names.to_numpy()
    else:
        size.check_found(vertices, graph.num_vertices, "named vertices")
        return graph

    lowest = min(int(numbers.min()), 1)
    if (outside := numbers >= vertices + lowest).any():
        edge = int((outside[graph.sources] | outside[graph.targets]).argmax())
        vertex = max(numbers[graph.sources[edge]], numbers[graph.targets[edge]])
        cause = f"the vertex {quoted(vertex)} is outside {lowest}..{vertices + lowest - 1}"
        raise InputError(f"{cause}, which the count of vertices allows", body.line(edge))
    places = (numbers - lowest).astype(np.int32)
    return Graph(
        places[graph.sources],
        places[graph.targets],
        graph.weights,
        names=range(lowest, lowest + vertices),
        required=graph.required,
        rows=graph.rows,
    )


def _is_whole(cell: str) -> bool:
    return cell.isascii() and cell.isdecimal() and len(cell) < 19


REGISTRY.register(Format("counted", lambda *_: Match.NO, read, aliases=("algs4", "counted-edgelist")))
