"""Pajek: `*Vertices N` with optional lines of labels and coordinates, then sections of edges.

`*Edges` and `*Arcs` have an edge to a line, their lists a vertex and its neighbours, and `*Matrix` a row
of weights in which 0 is no edge. A project file's partitions and vectors are passed over.
"""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.declared_size import (
    DeclaredSize,
    check_stated_edges,
    declared_count,
    open_numbered,
)
from tallytree.graphs.formats.network import Position, labels_as_names, position_in
from tallytree.graphs.formats.table.cells import numbers_in
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.registry import Format, known_by
from tallytree.io.source import Source
from tallytree.io.tables.numbers import is_number

_KEYWORD = re.compile(r"^[ \t]*+\*[ \t]*+vertices[ \t]++\d", re.IGNORECASE | re.MULTILINE)
_SECTION = re.compile(r"\*\s*([A-Za-z]*)(.*)")
_WORD = re.compile(r'"(.*?)"(?!\S)|(\S+)')
_OTHER_DATA = ("partition", "vector", "permutation", "cluster", "hierarchy")
_EDGE_SECTIONS = ("edges", "arcs", "links", "edgeslist", "arcslist", "matrix")
_STYLE = re.compile(r"(?i)[cwlpsa]|[hak][12]|ap|l[prc]|lphi|la|fos|font")  # what may follow an edge's ends
_ZERO = re.compile(r"[-+]?0*\.?0*([eE][-+]?\d+)?")

_Lines = list[tuple[int, str]]


@dataclass
class _Network:
    size: int
    first_mode: int  # in a two-mode network, the vertices that are a matrix's rows
    first: int = 1
    labels: dict[int, str] = field(default_factory=dict)
    by_label: dict[str, int] = field(default_factory=dict)
    positions: dict[int, Position] = field(default_factory=dict)
    edges: list[tuple[int, int, str, int]] = field(default_factory=list)  # with weight and line

    def vertex(self, word: str, line: int) -> int:
        if word.isdecimal() and len(word) < 19 and 0 <= int(word) - self.first < self.size:
            return int(word) - self.first
        if word not in self.by_label:
            last = self.size + self.first - 1
            raise InputError(f"the vertex {quoted(word)} is not a number from {self.first} to {last}", line)
        return self.by_label[word]


def read(source: Source, options: GraphOptions) -> BaseGraph:
    open_numbered(source, options)
    network, findings = None, source.findings
    sections = _sections(source)
    for name, counts, line, lines in sections:
        if name == "vertices" and network:
            raise InputError("a second network starts here; save each in a file of its own", line)
        if name == "vertices":
            network = _vertices(counts, line, lines)
        elif name not in _EDGE_SECTIONS or not network:
            raise InputError(f"a section {quoted('*' + name)} cannot stand here", line)
        elif name == "matrix":
            _matrix(network, line, lines)
        else:
            _edges(network, name.endswith("list"), lines)
            # Some programs write the number of edges after a section's name.
            if counts and counts[0].isdecimal() and (stated := declared_count(counts[0].encode(), line)):
                check_stated_edges(stated, len(lines), line, findings.warnings)
    if not network or len(sections) == 1:
        raise InputError("the file needs *Vertices, and then *Edges, *Arcs or *Matrix; it may be cut short")
    if any(name.startswith("arcs") and lines for name, _, _, lines in sections):
        findings.notes.append("The arcs are directed, and were read as undirected.")

    edges, vertices = network.edges, range(network.size)
    cells = pa.chunked_array([[edge[2] for edge in edges]], pa.string())
    weights = numbers_in(cells, "the weight", options, findings, lambda edge: edges[edge][3])
    labelled, placed = len(network.labels) == network.size, len(network.positions) == network.size
    names = labels_as_names([network.labels[v] for v in vertices] if labelled else [""], findings)
    return BaseGraph(
        [edge[0] for edge in edges],
        [edge[1] for edge in edges],
        weights,
        names=names or range(network.first, network.first + network.size),
        positions=[network.positions[v] for v in vertices] if placed else None,
    )


def _sections(source: Source) -> list[tuple[str, list[str], int, _Lines]]:
    """The name, the words after it, the line and the lines of each section that belongs to a network."""
    sections: list[tuple[str, list[str], int, _Lines]] = []
    lines: _Lines = []
    previous = ""
    for line, text in source.lines():
        if section := _SECTION.match(text):
            name, lines = section[1].lower(), []
            if name not in ("network", *_OTHER_DATA) and not (name == "vertices" and previous in _OTHER_DATA):
                sections.append((name, section[2].split(), line, lines))
            previous = name
        elif text[0] not in "%#":
            lines.append((line, text))
    return sections


def _words(text: str) -> list[str]:
    return [inner or bare for inner, bare in _WORD.findall(text)] if '"' in text else text.split()


def _vertices(counts: list[str], line: int, lines: _Lines) -> _Network:
    size = DeclaredSize(declared_count("".join(counts[:1]).encode(), line), 0, line).vertices
    first_mode = declared_count(counts[1].encode(), line) if counts[1:] and counts[1].isdecimal() else 0
    if first_mode > size:
        raise InputError(f"the first mode has {first_mode:,} of only {size:,} vertices", line)
    network = _Network(size, first_mode, first=0 if any(text.split()[0] == "0" for _, text in lines) else 1)
    for line, text in lines:
        number, *rest = _words(text)
        vertex = network.vertex(number, line)
        network.labels[vertex] = rest[0] if rest else ""
        if position := position_in(dict(zip("xy", rest[1:], strict=False)), y_down=True):
            network.positions[vertex] = position
    network.by_label = {label: vertex for vertex, label in network.labels.items() if not label.isdecimal()}
    return network


def _edges(network: _Network, lists: bool, lines: _Lines) -> None:
    for line, text in lines:
        words = _words(text)
        if words[0].endswith(":") and len(words) > 1:  # the number of a relation
            del words[0]
        source = network.vertex(words[0], line)
        if lists:
            network.edges += [
                (source, network.vertex(word.lstrip("-"), line), "1", line) for word in words[1:]
            ]
        elif len(words) < 2:
            raise InputError("an edge needs two vertices; the file may be cut short", line)
        else:
            weighted = len(words) > 2 and not (words[2].startswith("[") or _STYLE.fullmatch(words[2]))
            network.edges.append(
                (source, network.vertex(words[1], line), words[2] if weighted else "1", line)
            )


def _matrix(network: _Network, line: int, lines: _Lines) -> None:
    height, width = network.first_mode or network.size, network.size - network.first_mode
    words = [(word, line) for line, text in lines for word in text.split()]
    DeclaredSize(network.size, 0, line).check_found(height * width, len(words), "numbers in the matrix")
    cells = np.array([word for word, _ in words], object).reshape(height, width)
    symmetric = not network.first_mode and np.array_equal(cells, cells.T)
    for at, (word, line) in enumerate(words):
        row, column = divmod(at, width)
        if not (symmetric and column < row) and not (_ZERO.fullmatch(word) and is_number(word)):
            network.edges.append((row, network.first_mode + column, word, line))


REGISTRY.register(Format("pajek", known_by(_KEYWORD.search), read, aliases=("net", "paj")))
