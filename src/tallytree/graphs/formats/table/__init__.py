"""Edge tables: one edge to a row, with or without a header. CSV, TSV, spaces, SNAP, KONECT, Gephi, STRING.

A file that no other format claims comes here, and may turn out to be a matrix, points or counted edges.
"""

import re

import numpy as np
import pyarrow as pa

from tallytree.errors import InputError
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.table import counted, matrix, points
from tallytree.graphs.formats.table.cells import no_edges, note_columns, table_in
from tallytree.graphs.formats.table.columns import columns_of
from tallytree.graphs.formats.table.edges import edges_of
from tallytree.graphs.formats.table.header import body_of, may_be_a_header, may_be_column_numbers
from tallytree.graphs.formats.table.in_memory import graph_of_table as graph_of_table
from tallytree.graphs.formats.table.lookalikes import read_lookalike, refuse_points
from tallytree.graphs.formats.table.own_rows import parquet_rows
from tallytree.graphs.formats.table.vertices import respelt_numbers
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Points
from tallytree.io.body import folded
from tallytree.io.lookalike_names import lookalike_warnings
from tallytree.io.opening import TABLE_ALIASES, TABLE_MAGIC
from tallytree.io.registry import Format, Match
from tallytree.io.sheets import Parquet
from tallytree.io.source import Source
from tallytree.io.table import Table

_DIRECTED = re.compile(r"% *asym\b|# *Directed graph", re.IGNORECASE)


def read(source: Source, options: GraphOptions) -> Graph | Points:
    if options.asks_for_points:
        return points.read(source, options)
    if options.layout in ("distances", "adjacency"):
        return matrix.read(source, options)
    # A format such as csv says how the cells are stored, and not what they hold.
    stated = (options.format or "csv").lower() not in TABLE_ALIASES
    chosen = (
        options.source or options.target or options.required or (options.weight and not options.unweighted)
    )
    if stated or chosen or options.layout:
        table = table_in(source, options)
        if not (stated or options.header or table.headed) and counted.starts_with_counts(table.top):
            return counted.counted_edges(table, options, source.findings)
        return _edge_table(source, table, options, guessed=False)
    found = read_lookalike(source, options)
    return _edge_table(source, found, options, guessed=True) if isinstance(found, Table) else found


def _edge_table(source: Source, table: Table, options: GraphOptions, guessed: bool) -> Graph:
    body, findings = body_of(table, options), source.findings
    if not body.top:
        raise no_edges(source, table)
    columns = columns_of(body, options, findings.warnings)
    body.refuse_unread(columns)
    if guessed:
        refuse_points(body, columns.source, columns.target)
    rows = parquet_rows(source.data) if isinstance(table, Parquet) else None
    graph = edges_of(body, columns, options, findings, rows)
    unsure = options.header is None and not body.header
    if unsure and (may_be_column_numbers(body) or (may_be_a_header(body) and _stands_apart(graph))):
        raise InputError(
            "this row may be a header or an edge, as it is unlike the others; set header to true or false",
            body.top[0].line,
            option="header",
            choices=["true", "false"],
        )
    if not isinstance(graph.names, range) and graph.names.type == pa.large_string():
        findings.warnings += lookalike_warnings(graph.names) + respelt_numbers(graph.names)
    findings.layout = "edges"
    note_columns(body, columns, findings)
    if any(map(_DIRECTED.match, body.table.comments)) or "directed" in map(folded, body.top[0].cells[2:]):
        findings.notes.append("The edges are directed, and were read as undirected.")
    return graph


def _stands_apart(graph: Graph) -> bool:
    """Whether no other edge touches the first."""
    first = [graph.sources[0], graph.targets[0]]
    return not (np.isin(graph.sources[1:], first).any() or np.isin(graph.targets[1:], first).any())


REGISTRY.register(
    Format(
        "table",
        lambda *_: Match.LAST_RESORT,
        read,
        aliases=(*TABLE_ALIASES, "edgelist", "snap", "konect"),
        magic=TABLE_MAGIC,
    )
)
