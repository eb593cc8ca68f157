"""DIMACS: `c` comments, a problem line `p sp VERTICES EDGES`, and a line `a SOURCE TARGET WEIGHT` per edge.

Other problems write `e` for `a`, or no letter, and may have no weights. Their `n` lines describe vertices.
"""

import re

from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.declared_size import DeclaredSize, declared_count, open_numbered
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.numeric_rows import Column, read_rows
from tallytree.io.registry import Format, known_by
from tallytree.io.source import Source, line_at

_KEYWORD = re.compile(
    r"^[ \t]*+p[ \t]++(?:(?:sp|edges?|col|max|min|asn|mat|tw|td|ds|cep)[ \t]++\S++[ \t]++\S"
    r"|\w++[ \t]++\d++[ \t]++\d++\s++[ae][ \t]++\d++[ \t]++\d)",
    re.IGNORECASE | re.MULTILINE,
)
_PROBLEM_LINE = re.compile(rb"(?>\s*+[c#%][^\n]*+)*+\s*+([^\n]{0,200})", re.IGNORECASE)
_FIRST_EDGE = re.compile(rb"(?>\s*+[cn#%][^\n]*+)*+\s*+([ae]?)([^\n]{0,200})", re.IGNORECASE)
_SKIPPED = b"cCnN#%"
_NOT_WEIGHTED_GRAPHS = {"min": "its arcs have three numbers each", "cnf": "it is a formula"}


def read(source: Source, options: GraphOptions) -> BaseGraph:
    text = open_numbered(source, options)
    header = _PROBLEM_LINE.match(text)
    assert header  # every part of the pattern is optional
    words, line = header[1].lower().split(), line_at(text, header.start(1))
    if len(words) != 4 or words[0] != b"p":
        raise InputError("the first line that is no comment must be like: p sp VERTICES EDGES", line)
    problem = source.findings.layout = words[1].decode(errors="replace")
    if problem in _NOT_WEIGHTED_GRAPHS:
        cause = f"the problem {quoted(problem)} is not a weighted graph: {_NOT_WEIGHTED_GRAPHS[problem]}"
        raise InputError(cause, line)
    size = DeclaredSize(declared_count(words[2], line), declared_count(words[3], line), line)

    first = _FIRST_EDGE.match(text, header.end())
    assert first
    tag = first[1].decode().lower()
    vertices = range(1, size.vertices + 1)
    columns = [Column("the source", vertices), Column("the target", vertices)]
    if problem == "sp" or len(first[2].split()) > 2:
        columns.append(Column("the weight"))
    size.check_room(size.edges * (len(columns) + bool(tag)), len(text) - header.end())
    sources, targets, *weights = read_rows(text, header.end(), columns, _SKIPPED, tag)
    size.check_found(size.edges, len(sources), "edges")
    if tag == "a":
        source.findings.notes.append("directed arcs were read as undirected edges")
    return BaseGraph(sources - 1, targets - 1, weights[0] if weights else None, names=vertices)


REGISTRY.register(Format("dimacs", known_by(_KEYWORD.search, ".gr", ".dimacs"), read, aliases=("gr",)))
