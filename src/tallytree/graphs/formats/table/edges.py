"""The edges in a table's rows, once its columns are chosen."""

import re
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats.table.cells import (
    cells_of,
    has_decimal_points,
    marks_in,
    may_be_rounded,
    numbers_in,
)
from tallytree.graphs.formats.table.graph_column import GraphColumn, naming_the_graph, stretches
from tallytree.graphs.formats.table.plain_rows import plain_rows
from tallytree.graphs.formats.table.spellings import respelt
from tallytree.graphs.formats.table.typed_rows import typed_names, typed_rows
from tallytree.graphs.formats.table.vertices import Ends, Vertices, ends_of
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.pieces import Piece
from tallytree.io.reading import Findings
from tallytree.io.tables.numbers import may_be_grouped, plain_numbers
from tallytree.io.tables.table import Batch, Unparsed
from tallytree.io.tables.table_body import Body, folded
from tallytree.kernels.runs import joined

_Edges = tuple[Ends, NDArray[Any] | None, pa.RunEndEncodedArray | None]  # with their weights and graphs

_MANY_EDGES = 1_000_000
_DIRECTED = re.compile(r"% *asym\b|# *Directed graph", re.IGNORECASE)
_BIPARTITE = re.compile(r"% *bip\b")


class Columns(NamedTuple):
    source: int
    target: int
    weight: int | None
    required: int | None
    graph: int | None

    @classmethod
    def of(cls, body: Body, plan: GraphOptions) -> Self:
        ends = body.find(str(plan.source), "source"), body.find(str(plan.target), "target")
        others = (body.find_optional(getattr(plan, o), o) for o in ("weight", "required", "graph_column"))
        columns = cls(*ends, *others)
        used = [column for column in columns if column is not None]
        if len(set(used)) < len(used):
            if columns.graph is not None and used.count(columns.graph) > 1:
                cause = "the column of graphs cannot hold the ends, the weights or the required edges too"
                raise InputError(cause, option="graph_column", choices=body.keys())
            cause = "source, target, weight and required must be different columns"
            raise InputError(cause, option="source", choices=body.keys())
        return columns


def read_edges(whole: Body, plan: GraphOptions, findings: Findings) -> BaseGraph:
    with naming_the_graph(whole, Columns.of(whole, plan).graph):
        graph = edges_of(whole, plan, findings)
    if any(map(_DIRECTED.match, whole.table.comments)) or "directed" in map(folded, whole.top[0].cells[2:]):
        findings.notes.append("The edges are directed, and were read as undirected.")
    return graph


def edges_of(whole: Body, plan: GraphOptions, findings: Findings) -> BaseGraph:
    columns = Columns.of(whole, plan)
    whole.refuse_unread(columns)
    floats = None if columns.weight is None else whole.table.floats(columns.weight)
    columns = columns if floats is None else columns._replace(weight=None)
    body = whole.only(columns)
    points = has_decimal_points(plan, body.table.delimiter)
    bipartite = any(map(_BIPARTITE.match, body.table.comments))
    if bipartite:
        findings.notes.append("The graph is bipartite, so its names start with left or right.")

    def names_in(batch: Batch, column: int, side: str) -> pa.StringArray:
        cells = batch.column(column)
        return pc.binary_join_element_wise(side, cells, " ") if bipartite else cells

    def edges_in(batch: Batch) -> _Edges:
        _refuse_empty_cells(batch, columns)
        weights = None if columns.weight is None else plain_numbers(batch.column(columns.weight), points)
        ends = ends_of(names_in(batch, columns.source, "left"), names_in(batch, columns.target, "right"))
        return ends, weights, None if columns.graph is None else stretches(batch.column(columns.graph))

    def plain_edges(rows: Unparsed) -> _Edges | None:
        if bipartite:
            return None
        if isinstance(rows, Piece):
            return _plain_edges(rows, columns, str(body.table.delimiter), points)
        return _typed_edges(rows, columns, points)

    vertices, runs, graph_column = Vertices(), [], GraphColumn()
    for run_of_ends, run, run_of_graphs in body.map(edges_in, findings, shortcut=plain_edges):
        vertices.add(run_of_ends)
        runs += [] if run is None else [run]
        if run_of_graphs is not None:
            graph_column.add(run_of_graphs)
    _return_memory(vertices.num_edges)
    weights, count = None, vertices.num_edges
    if sum(map(len, runs)) == count:
        weights = joined(runs, np.result_type(*{run.dtype for run in runs}))
    if columns.weight is not None and (weights is None or _need_their_text(weights, body, columns.weight)):
        weights = numbers_in(cells_of(body, columns.weight), "the weight", plan, findings, body.line)
    marks = None if columns.required is None else marks_in(cells_of(body, columns.required), body.line)
    ends, names = vertices.numbered(findings)
    ends, names = respelt(ends, names, plan.ignore_case, findings)
    _refuse_repeated_header(body, columns, ends, names)
    _return_memory(count)
    weights = weights if floats is None else floats
    graph = BaseGraph(
        ends[:count], ends[count:], weights, names=names, required=marks, rows=partial(_own_rows, whole)
    )
    return graph if columns.graph is None else graph_column.split(graph, plan.ignore_case, findings)


def _plain_edges(rows: Piece, columns: Columns, delimiter: str, points: bool) -> _Edges | None:
    if tuple(columns) not in [(0, 1, 2, None, None), (0, 1, None, None, None)]:
        return None
    edges = plain_rows(rows.text, rows.num_lines, delimiter, columns.weight is not None, points)
    return edges and (*edges, None)


def _typed_edges(rows: pa.RecordBatch, columns: Columns, points: bool) -> _Edges | None:
    edges = typed_rows(rows, *columns[:3], points)
    if edges is None or columns.graph is None:
        return edges and (*edges, None)
    graphs = typed_names(rows.column(columns.graph))
    return None if graphs is None else (*edges, stretches(graphs))


def _own_rows(body: Body, edges: ArrayLike) -> pa.Table:
    """They are read from the file again, so none is kept."""
    ascending, order = np.unique(np.asarray(edges, np.int64), return_inverse=True)
    rows = body.rows(ascending)
    return rows if np.array_equal(ascending, edges) else rows.take(order)


def _need_their_text(weights: NDArray[Any], body: Body, column: int) -> bool:
    """Whether only the way in which they are written tells if these are the weights that were meant."""
    grouped = weights.dtype.kind == "f" and may_be_grouped(body.sample(column), body.table.delimiter)
    return grouped or may_be_rounded(weights)


def _return_memory(num_edges: int) -> None:
    """Arrow keeps what it frees, where NumPy and the kernels cannot use it."""
    if num_edges >= _MANY_EDGES:
        pa.default_memory_pool().release_unused()


def _refuse_empty_cells(batch: Batch, columns: Columns) -> None:
    faults = [
        (int(batch.filled[column].argmin()) if column < batch.width else 0, role)
        for role, column in zip(columns._fields, columns, strict=True)
        if role != "required"
        and column is not None
        and not (column < batch.width and batch.filled[column].all())
    ]
    if faults:
        row, role = min(faults)
        raise InputError(f"the {role} is empty; fill it in", int(batch.lines[row]))


def _refuse_repeated_header(
    body: Body, columns: Columns, ends: NDArray[np.int32], names: range | pa.Array
) -> None:
    if body.header and not isinstance(names, range) and pa.types.is_large_string(names.type):
        source, target = (names.index(body.name(c)).as_py() for c in (columns.source, columns.target))
        sources, targets = np.split(ends, 2)
        if min(source, target) >= 0 and len(body.name(columns.source)) > 1:
            for row in np.flatnonzero((sources == source) & (targets == target))[:1]:
                remedy = "remove it, or set skip_lines"
                raise InputError("the header is repeated here", body.line(int(row)), "skip_lines", (), remedy)
