"""The graphs of the Problem Based Benchmark Suite: a keyword, then numbers. Vertices count from 0.

`EdgeArray` lists pairs of vertices, and `WeightedEdgeArray` adds a weight to each. `AdjacencyGraph` gives
the two counts, each vertex's offset and then the targets; `WeightedAdjacencyGraph` adds the weights.
"""

import re

import numpy as np

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.declared_size import DeclaredSize, declared_count, open_numbered
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.numeric_rows import Column, read_rows, read_words
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source, line_at

_KEYWORD = re.compile(rb"\s*+((Weighted)?(?:(EdgeArray)|AdjacencyGraph))(?!\S)", re.IGNORECASE)
_FIRST_LINE = re.compile(rb"\s*+([^\n]{0,1000})")
_COUNTS = re.compile(rb"\s++(\S{1,200})\s++(\S{1,200})")
_VERTICES = range(2**31 - 1)
_WEIGHT = Column("the weight")


def recognise(source: Source, options: GraphOptions) -> Match:
    return Match.KEYWORD if _KEYWORD.match(source.utf8) else Match.NO


def read(source: Source, options: GraphOptions) -> BaseGraph:
    text = open_numbered(source, options)
    if not (keyword := _KEYWORD.match(text)):
        forms = "WeightedEdgeArray, EdgeArray, WeightedAdjacencyGraph or AdjacencyGraph"
        raise InputError(f"the file must start with {forms}", 1)
    source.findings.layout = keyword[1].decode()
    if keyword[3]:
        return _edge_array(text, keyword.end(), weighted=bool(keyword[2]))
    source.findings.notes.append("directed edges were read as undirected")
    return _adjacency_graph(text, keyword.end(), weighted=bool(keyword[2]))


def _edge_array(text: memoryview, start: int, weighted: bool) -> BaseGraph:
    columns = [Column("the source", _VERTICES), Column("the target", _VERTICES), _WEIGHT][: 2 + weighted]
    width = len(columns)
    first = _FIRST_LINE.match(text, start)
    # The format lets lines break anywhere. Where they hold an edge each, a missing value has a line to name.
    if first and 1 < len(first[1].split()) < 2 * width:
        found = read_rows(text, start, columns)
    else:
        cycle = [(column, range(at, len(text), width)) for at, column in enumerate(columns)]
        found, total = read_words(text, start, cycle)
        if total % width:
            cause = "the last edge is not complete; the file may be cut short"
            raise InputError(cause, line_at(text, len(text) - 1))
    sources, targets, *weights = found
    if len(sources) == 0:
        raise InputError("there are no edges")
    size = DeclaredSize(int(max(sources.max(), targets.max())) + 1, len(sources), None)
    return BaseGraph(sources, targets, weights[0] if weighted else None, size.vertices)


def _adjacency_graph(text: memoryview, start: int, weighted: bool) -> BaseGraph:
    if not (counts := _COUNTS.match(text, start)):
        raise InputError("the numbers of vertices and edges must follow the keyword", line_at(text, start))
    vertices, edges = (declared_count(counts[at], line_at(text, counts.start(at))) for at in (1, 2))
    size = DeclaredSize(vertices, edges, line_at(text, counts.start(1)))
    expected = vertices + edges * (1 + weighted)
    size.check_room(expected, len(text) - counts.end())
    sections = [
        (Column("the offset", range(edges + 1)), range(vertices)),
        (Column("the target", range(vertices)), range(vertices, vertices + edges)),
        (_WEIGHT, range(vertices + edges, expected)),
    ]
    (offsets, targets, weights), total = read_words(text, counts.end(), sections)
    size.check_found(expected, total, f"numbers for {vertices:,} vertices and {edges:,} edges")
    degrees = np.diff(offsets, append=edges)
    if offsets[0] != 0 or (degrees < 0).any():
        vertex = 0 if offsets[0] else int((degrees < 0).argmax()) + 1
        cause = f"vertex {vertex} has the offset {offsets[vertex]}; offsets start at 0 and never fall"
        raise InputError(cause)
    sources = np.repeat(np.arange(vertices, dtype=np.int32), degrees)
    return BaseGraph(sources, targets, weights if weighted else None, vertices)


REGISTRY.register(Format("pbbs", recognise, read))
