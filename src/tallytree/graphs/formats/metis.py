"""METIS and Chaco: `VERTICES EDGES [FLAGS [COUNT]]`, then a line of neighbours for each vertex, from 1.

The three digits of the flags say whether a line starts with the vertex's size, whether COUNT weights of
the vertex follow, and whether each neighbour has its edge's weight. A blank line is an isolated vertex.
"""

import re
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.declared_size import DeclaredSize, open_numbered
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.hashes import mixed
from tallytree.io.numeric_rows import Column, blocks, joined_numbers
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source, line_at

_HEADER = re.compile(
    rb"(?>\s*+[%#][^\n]*+)*+\s*+(\d{1,30})[ \t]++(\d{1,30})"
    rb"(?:[ \t]++([01]{1,3})(?:[ \t]++(\d{1,9}))?)?[ \t\r]*+(?:\n|\Z)"
)
_WEIGHT = Column("the weight")


def recognise(source: Source, options: GraphOptions) -> Match:
    return Match.SUFFIX if source.suffix in (".graph", ".mgraph", ".metis", ".chaco") else Match.NO


def read(source: Source, options: GraphOptions) -> BaseGraph:
    return _graph(open_numbered(source, options), every_line=False)


def has_header(source: Source) -> bool:
    return bool(_HEADER.match(source.utf8))


def proven_metis(source: Source) -> BaseGraph | None:
    """The graph, if the numbers of lines and of edges match the first line."""
    with suppress(InputError):
        return _graph(source.utf8, every_line=True)
    return None


def _graph(text: memoryview, every_line: bool) -> BaseGraph:
    if not (header := _HEADER.match(text)):
        raise InputError("the first line must give the numbers of vertices and edges, and perhaps flags", 1)
    size = DeclaredSize(int(header[1]), int(header[2]), line_at(text, header.start(1)))
    has_size, has_weights, weighted = (flag == ord("1") for flag in (header[3] or b"").rjust(3))
    own, step = has_size + has_weights * max(int(header[4] or 1), 1), 1 + weighted
    size.check_room(size.edges * step, len(text) - header.end())
    neighbour = Column("the neighbour", range(1, size.vertices + 1))

    degrees, targets, weights, lines = [np.zeros(0, np.int64)], [], [], 0
    for block in blocks(text, header.end()):
        firsts, widths = block.lines(b"%#", blank=True)
        inside = size.vertices - lines
        for first in firsts[inside:][widths[inside:] > 0][:1]:
            raise block.refusal(first, f"this line is past the {size.vertices:,} vertices that are declared")
        firsts, widths = firsts[:inside], widths[:inside]
        for first in firsts[(widths > 0) & ((widths < own) | ((widths - own) % step > 0))][:1]:
            raise block.refusal(first, "this line lacks a number that the header's flags call for")
        counts = np.maximum(widths - own, 0) // step
        words = np.repeat(firsts + own - step * (counts.cumsum() - counts), counts)
        words += step * np.arange(len(words))
        targets.append(block.numbers(words, neighbour))
        weights += [block.numbers(words + 1, _WEIGHT)] if weighted else []
        degrees.append(counts)
        lines += len(counts)

    sources = np.repeat(np.arange(lines, dtype=np.int32), np.concatenate(degrees))
    ends = joined_numbers(text, neighbour, targets) - 1
    values = joined_numbers(text, _WEIGHT, weights) if weighted else np.ones(len(ends), np.int64)
    first = sources <= ends
    # Editors drop the blank lines at the end of a file, and those hold no edges.
    if every_line or len(ends) < 2 * size.edges:
        size.check_found(size.vertices, lines, "vertices")
    _check_mirrored(sources, ends, values)
    found = int(first.sum())
    size.check_found(size.edges, size.edges if len(ends) == 2 * size.edges else found, "edges")
    return BaseGraph(sources[first], ends[first], values[first], names=range(1, size.vertices + 1))


def _check_mirrored(sources: NDArray[Any], targets: NDArray[Any], weights: NDArray[Any]) -> None:
    """Both ends must list an edge alike. Sums of hashes tell without sorting."""
    lower, higher = np.minimum(sources, targets), np.maximum(sources, targets)
    pairs = lower.astype(np.uint64) << np.uint64(32) | higher.astype(np.uint64)
    hashes = mixed(mixed(pairs) + mixed((weights + 0).view(np.uint64)))
    hashes *= np.sign(targets - sources).astype(np.uint64)
    if not hashes.sum():
        return
    sums = np.zeros(int(lower.max()) + 1, np.uint64)
    np.add.at(sums, lower, hashes)
    at = lower == sums.nonzero()[0][0]
    entries = Counter(zip(sources[at].tolist(), targets[at].tolist(), weights[at].tolist(), strict=True))
    one, other, _ = next(key for key, count in entries.items() if count > entries[key[1], key[0], key[2]])
    raise InputError(
        f"vertex {one + 1} lists an edge to {other + 1}, which does not list it alike; "
        "each edge must stand at both its ends, with the same weight"
    )


REGISTRY.register(Format("metis", recognise, read, aliases=("chaco",)))
