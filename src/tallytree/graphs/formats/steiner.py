"""SteinLib's STP and PACE's form of it: sections that start with `SECTION name` and end with `END`.

The section Graph has `Nodes N`, `Edges M` and a line `E SOURCE TARGET WEIGHT` for each edge. Terminals has
`Terminals K` and a line `T VERTEX` for each site. Coordinates may place each vertex: `DD VERTEX X Y`.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.declared_size import DeclaredSize, declared_count, open_numbered
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.numeric_rows import Column, read_rows
from tallytree.io.registry import Format, known_by
from tallytree.io.source import Source, check_declared, line_at

_KEYWORD = re.compile(r"\A\s*+33D32945|^[ \t]*+SECTION[ \t]++Graph\s++Nodes[ \t]++\d", re.I | re.M)
_SECTION = re.compile(rb"^[ \t]*+SECTION[ \t]++(\w++)[^\n]*+", re.I | re.M)
_END = re.compile(rb"\n[ \t]*+END[ \t\r]*+(?=\n|\Z)", re.I)
_FIELD = re.compile(rb"(?>\s*+#[^\n]*+)*+\s*+([a-z]{3,30})[ \t]++(\S{1,200})[ \t\r]*+(?=\n)", re.I)
_FIRST_TAG = re.compile(rb"(?>\s*+#[^\n]*+)*+\s*+([a-z]{0,30})", re.I)
_OTHER_PROBLEMS = {
    "arcs": "directed arcs",
    "obstacles": "obstacles",
    "hoplimit": "a limit on hops",
    "rootp": "prizes",
    "tp": "prizes",
    "maximumdegrees": "limits on degrees",
    "nodeweights": "weights on its vertices",
}


class _Section:
    def __init__(self, text: memoryview, start: int) -> None:
        self.line = line_at(text, start)
        if not (end := _END.search(text, start)):
            raise InputError("this section has no line END; the file may be cut short", self.line)
        self.stop = end.end()
        self._text, self._fields = text[: end.start() + 1], {}
        while field := _FIELD.match(self._text, start):
            name, start = field[1].decode().lower(), field.end()
            self._fields[name] = field[2], line_at(text, start)
            _refuse_other(name, self._fields[name][1])
        first = _FIRST_TAG.match(self._text, start)
        assert first  # every part of the pattern is optional
        self._start, self.tag = start, first[1].decode().lower()

    def count(self, name: str) -> tuple[int, int]:
        """The number in the line that starts with this word, and that line."""
        if name.lower() not in self._fields:
            raise InputError(f"this section needs a line such as: {name} 12", self.line)
        word, line = self._fields[name.lower()]
        return declared_count(word, line), line

    def rows(self, tag: str, *columns: Column) -> list[NDArray[Any]]:
        _refuse_other(self.tag, self.line)
        return read_rows(self._text, self._start, columns, b"#", tag)


def read(source: Source, options: GraphOptions) -> BaseGraph:
    text, start = open_numbered(source, options), 0
    sections: dict[str, _Section] = {}
    while head := _SECTION.search(text, start):
        name, section = head[1].decode().lower(), _Section(text, head.end())
        _refuse_other(name, section.line)
        if name in ("graph", "terminals") and name in sections:
            raise InputError(f"this is a second section {quoted(head[1].decode())}", section.line)
        sections[name], start = section, section.stop
    for name in ("Graph", "Terminals"):
        if name.lower() not in sections:
            raise InputError(f"the file has no line SECTION {name}; it may be cut short")
    graph, terminals = sections["graph"], sections["terminals"]
    size = DeclaredSize(graph.count("Nodes")[0], *graph.count("Edges"))
    vertices = range(1, size.vertices + 1)
    ends = Column("the source", vertices), Column("the target", vertices)
    sources, targets, weights = graph.rows("e", *ends, Column("the weight"))
    size.check_found(size.edges, len(sources), "edges")
    (sites,), (declared, line) = (
        terminals.rows("t", Column("the site", vertices)),
        terminals.count("Terminals"),
    )
    check_declared(declared, len(sites), "terminals", line)
    if not declared:
        raise InputError("the file has no terminals to join", line)
    positions = _positions(sections.get("coordinates"), vertices)
    return BaseGraph(sources - 1, targets - 1, weights, names=vertices, positions=positions, sites=sites - 1)


def _positions(section: _Section | None, vertices: range) -> NDArray[np.float64] | None:
    """Where every vertex has a place in a plane."""
    if section is None or section.tag != "dd":
        return None
    placed, *axes = section.rows("dd", Column("the vertex", vertices), Column("x"), Column("y"))
    positions = np.full((len(vertices), 2), np.nan)
    positions[placed - 1] = np.column_stack(axes)
    return positions if np.isfinite(positions).all() else None


def _refuse_other(word: str, line: int) -> None:
    if word in _OTHER_PROBLEMS:
        cause = f"this problem has {_OTHER_PROBLEMS[word]}; only the plain Steiner tree problem is solved"
        raise InputError(cause, line)


REGISTRY.register(Format("steiner", known_by(_KEYWORD.search, ".stp"), read, aliases=("stp",)))
