"""Matrix Market: a banner, `%` comments, a size line, and then the entries of a square matrix.

In the coordinate form each entry is an edge. The array form lists a distance matrix column by column.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.declared_size import DeclaredSize, declared_count, open_numbered
from tallytree.graphs.formats.square import Square
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.numeric_rows import INT64, Column, read_rows
from tallytree.io.registry import Format, known_by
from tallytree.io.source import Source, line_at

_KEYWORD = re.compile(r"^[ \t]*+%++[ \t]*+MatrixMarket\b", re.IGNORECASE | re.MULTILINE)
_HEADER = re.compile(
    rb"\s*+%++[ \t]*+MatrixMarket\b([^\n]{0,200})[^\n]*+(?>\s*+%[^\n]*+)*+\s*+([^\n]{0,200})", re.IGNORECASE
)
_BANNER = {
    "object": ("matrix",),
    "form": ("coordinate", "array"),
    "field": ("real", "double", "integer", "unsigned-integer", "pattern"),
    "symmetry": ("general", "symmetric", "skew-symmetric", "hermitian"),
}


def read(source: Source, options: GraphOptions) -> BaseGraph:
    text = open_numbered(source, options)
    if not (header := _HEADER.match(text)):
        raise InputError("the first line must be like %%MatrixMarket matrix coordinate real general", 1)
    form, field, symmetry = _banner(header[1], line_at(text, header.start(1)))
    source.findings.layout = f"{form} {field} {symmetry}"
    line = line_at(text, header.start(2))
    sizes = [declared_count(word, line) for word in header[2].split()]
    if len(sizes) != (3 if form == "coordinate" else 2):
        counts = "rows, columns and entries" if form == "coordinate" else "rows and columns"
        raise InputError(f"the size line must give the numbers of {counts}", line)
    order = sizes[0]
    if order != sizes[1]:
        raise InputError(f"the matrix is {order:,} × {sizes[1]:,}, and a graph's must be square", line)

    columns = [] if field == "pattern" else [Column("the value", INT64 if "integer" in field else None)]
    if form == "coordinate":
        entries = sizes[2]
        columns[:0] = [Column(f"the {axis} index", range(1, order + 1)) for axis in ("row", "column")]
    else:
        entries = order * order if symmetry == "general" else order * (order + 1) // 2
    size = DeclaredSize(order, entries, line)
    size.check_room(entries * len(columns), len(text) - header.end())
    found = read_rows(text, header.end(), columns, b"%")
    size.check_found(entries, len(found[0]), "entries")

    if form == "array":
        return _square(found[0], order, symmetry == "general").graph(options, source.findings)
    if symmetry == "general":
        source.findings.notes.append("directed entries were read as undirected edges")
    elif symmetry == "skew-symmetric":
        source.findings.warnings.append("the matrix is skew-symmetric; each edge has its value as written")
    return BaseGraph(found[0] - 1, found[1] - 1, found[2] if found[2:] else None, names=range(1, order + 1))


def _banner(rest: bytes, line: int) -> tuple[str, str, str]:
    words = rest.decode(errors="replace").lower().split()
    for (part, allowed), word in zip(_BANNER.items(), [*words, "", "", "", ""], strict=False):
        if word not in allowed:
            cause = f"the banner's {part} is {quoted(word)}, and a graph's is one of: {', '.join(allowed)}"
            raise InputError(cause, line)
    form, field, symmetry = words[1:4]
    if form == "array" and (field == "pattern" or symmetry == "skew-symmetric"):
        raise InputError("an array holds distances, so it cannot be a pattern or skew-symmetric", line)
    return form, field, symmetry


def _square(values: NDArray[Any], order: int, both_triangles: bool) -> Square:
    filled = np.tri(order, dtype=np.bool_) | both_triangles
    matrix = np.zeros((order, order), values.dtype)
    matrix.T[filled.T] = values
    np.fill_diagonal(matrix, 0)  # self-loops
    return Square(matrix, filled, range(1, order + 1))


_ALIASES = ("matrix_market", "matrix-market", "matrixmarket")
REGISTRY.register(Format("mtx", known_by(_KEYWORD.search, ".mtx"), read, aliases=_ALIASES))
