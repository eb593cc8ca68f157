"""Edge lists below their counts: `VERTICES EDGES` on one line, or on two as in algs4.

Vertices count from 0 if a 0 occurs, and otherwise from 1.
"""

import numpy as np
import pyarrow as pa

from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats.declared_size import DeclaredSize, declared_count
from tallytree.graphs.formats.table.edges import edges_of
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.reading import Findings
from tallytree.io.tables.table import Table
from tallytree.io.tables.table_body import Body


def counted_body(table: Table) -> Body:
    return Body(table, None, 1 if len(table.top[0].cells) > 1 else 2)


def read_counted(body: Body, plan: GraphOptions, findings: Findings) -> BaseGraph:
    line, counts = (
        body.table.top[0].line,
        [cell for row in body.table.top[: body.start] for cell in row.cells],
    )
    if len(counts) != 2:
        raise InputError("the edges need two counts above them, of vertices and of edges, or none", line)
    vertices, edges = (declared_count(count.encode(), line) for count in counts)
    size = DeclaredSize(vertices, edges, line)
    if not body.top:
        size.check_found(edges, 0, "edges")
        return BaseGraph([], [], names=range(1, vertices + 1))
    graph = edges_of(body, plan, findings)
    del findings.repairs["rows above the table left out"]  # those are the counts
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
    return BaseGraph(
        places[graph.sources],
        places[graph.targets],
        graph.weights,
        names=range(lowest, lowest + vertices),
        required=graph.required,
        rows=graph.rows,
    )
