"""TSPLIB: lines such as `DIMENSION: 52`, and then a section of coordinates or of weights.

Its weights are whole numbers, each rounded by the rule that EDGE_WEIGHT_TYPE names.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Metric, Points
from tallytree.graphs.rounding import Rounding, rounded
from tallytree.io.numeric_rows import Column, read_rows, read_words
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source, line_at
from tallytree.limits import check_limit, check_memory

Floats = NDArray[np.float64]

_KEYWORD = re.compile(r"(?im)^[ \t]*+EDGE_WEIGHT_TYPE[ \t]*+:")
_HEADING = re.compile(rb"(?im)^[ \t]*+([A-Z_]{3,}+)[ \t]*+(?::([^\n]*+)|\r?$)")
# Up to here all pairs are listed, so that equal weights go to the lower index, as in any graph.
_MOST_LISTED = 3000
_BYTES_PER_PAIR = 100
_PI, _EARTH_RADIUS = 3.141592, 6378.388  # TSPLIB's own


_ROUNDINGS: dict[str, Rounding] = {
    **dict.fromkeys(["EUC_2D", "EUC_3D", "MAN_2D", "MAN_3D", "MAX_2D", "MAX_3D"], "nearest"),
    "CEIL_2D": "upward",
    "ATT": "pseudo_euclidean",
    "GEO": "next",
}
# A triangle by columns is the other triangle by rows. Each has whether it is the upper, and its diagonal.
_TRIANGLES = {
    f"{side}{diagonal}_{way}": ((side == "UPPER") == (way == "ROW"), bool(diagonal))
    for side in ("UPPER", "LOWER")
    for diagonal in ("", "_DIAG")
    for way in ("ROW", "COL")
}


class _File:
    def __init__(self, source: Source) -> None:
        self.text, self.fields, self._spans = source.utf8, dict[str, str](), dict[str, tuple[int, int]]()
        headings = list(_HEADING.finditer(self.text))
        ends = [*(later.start() for later in headings[1:]), len(self.text)]
        for heading, end in zip(headings, ends, strict=False):
            name = heading[1].decode().upper()
            self.fields[name] = (heading[2] or b"").decode().strip().upper()
            self._spans[name] = heading.end(), end

    def field(self, name: str) -> str:
        if name not in self.fields:
            raise InputError(f"the file lacks {name}; it may be cut short")
        return self.fields[name]

    def section(self, name: str) -> tuple[memoryview, int]:
        """The text up to the section's end, and where the section starts."""
        self.field(name)
        return self.text[: self._spans[name][1]], self._spans[name][0]

    def refusal(self, name: str, cause: str) -> InputError:
        return InputError(cause, line_at(self.text, self._spans[name][0]))

    def nodes(self, name: str, count: int, dimensions: int) -> tuple[list[str] | range, Floats]:
        columns = [Column("the node's number", range(2**31)), *[Column("a coordinate")] * dimensions]
        numbers, *axes = read_rows(*self.section(name), columns)
        if len(numbers) != count:
            raise self.refusal(name, f"DIMENSION is {count:,}, and this section has {len(numbers):,} nodes")
        in_order = (numbers == np.arange(1, count + 1)).all()
        return range(1, count + 1) if in_order else list(map(str, numbers)), np.column_stack(axes).astype(
            np.float64
        )


def recognise(source: Source, options: GraphOptions) -> Match:
    if "EDGE_WEIGHT_TYPE" in source.head and _KEYWORD.search(source.head):
        return Match.KEYWORD
    return Match.SUFFIX if source.suffix == ".tsp" else Match.NO


def read(source: Source, options: GraphOptions) -> BaseGraph | Points:
    file = _File(source)
    if not re.fullmatch("0*[1-9][0-9]{0,17}", file.field("DIMENSION")):
        raise file.refusal("DIMENSION", "DIMENSION must be the number of nodes")
    check_limit("max_vertices", count := int(file.field("DIMENSION")), "vertices")
    options.refuse_any(
        ("metric", "weight", "source", "target", "label", "coordinates", "missing"),
        "a TSPLIB file states its own weights",
    )
    kind = file.field("EDGE_WEIGHT_TYPE")
    source.findings.notes.append(f"The weights follow TSPLIB's rule {kind}.")
    if kind == "EXPLICIT":
        return _explicit(file, count, source)
    if kind not in _ROUNDINGS:
        raise file.refusal(
            "EDGE_WEIGHT_TYPE", f"{quoted(kind)} is not read; these are: EXPLICIT, {', '.join(_ROUNDINGS)}"
        )
    names, coordinates = file.nodes("NODE_COORD_SECTION", count, 3 if kind.endswith("3D") else 2)
    if not np.abs(coordinates).max() < 1e15:
        raise file.refusal("NODE_COORD_SECTION", "a coordinate is too large for whole weights")
    if count > _MOST_LISTED and not kind.startswith(("GEO", "MAX")):
        metric: Metric = "manhattan" if kind.startswith("MAN") else "euclidean"
        return Points(coordinates, metric, names=names).rounded(_ROUNDINGS[kind])
    lower, higher = _all_pairs(count)
    weights = rounded(_lengths(kind, coordinates[lower], coordinates[higher]), _ROUNDINGS[kind])
    positions = coordinates[:, :: -1 if kind == "GEO" else 1] if coordinates.shape[1] == 2 else None
    return BaseGraph(lower, higher, weights, names=names, positions=positions)


def _all_pairs(count: int) -> tuple[NDArray[np.intp], ...]:
    check_memory(count**2 * _BYTES_PER_PAIR // 2, f"all pairs of {count:,} nodes")
    return np.triu_indices(count, 1)


def _lengths(kind: str, ones: Floats, others: Floats) -> Floats:
    if kind != "GEO":
        return np.asarray(np.linalg.norm(ones - others, {"MAN": 1, "MAX": np.inf}.get(kind[:3]), axis=1))
    # 12.30 is 12 degrees and 30 minutes.
    a, b = (_PI * (np.trunc(ends) + 5 * (ends - np.trunc(ends)) / 3) / 180 for ends in (ones, others))
    across, along, summed = np.cos(a[:, 1] - b[:, 1]), np.cos(a[:, 0] - b[:, 0]), np.cos(a[:, 0] + b[:, 0])
    return np.asarray(
        _EARTH_RADIUS * np.arccos(np.clip(((1 + across) * along - (1 - across) * summed) / 2, -1, 1))
    )


def _explicit(file: _File, count: int, source: Source) -> BaseGraph:
    form = file.field("EDGE_WEIGHT_FORMAT")
    if form != "FULL_MATRIX" and form not in _TRIANGLES:
        raise file.refusal(
            "EDGE_WEIGHT_FORMAT",
            f"{quoted(form)} is not read; these are: FULL_MATRIX, {', '.join(_TRIANGLES)}",
        )
    upper, diagonal = _TRIANGLES.get(form, (True, True))
    size = count**2 if form == "FULL_MATRIX" else count * (count + (1 if diagonal else -1)) // 2
    [values], found = read_words(*file.section("EDGE_WEIGHT_SECTION"), [(Column("a weight"), range(size))])
    if found != size:
        raise file.refusal(
            "EDGE_WEIGHT_SECTION", f"{form} of {count:,} nodes has {size:,} weights, and this has {found:,}"
        )
    lower, higher = _all_pairs(count)
    weights: NDArray[Any]
    if form == "FULL_MATRIX":
        weights, back = values[lower * count + higher], values[higher * count + lower]
        if (weights != back).any():
            lower, higher, weights = (
                np.append(lower, higher),
                np.append(higher, lower),
                np.append(weights, back),
            )
            source.findings.warnings.append(
                "the matrix is not symmetric, so each direction is an edge of its own"
            )
    else:
        matrix = np.zeros((count, count), values.dtype)
        matrix[np.triu_indices(count, 1 - diagonal) if upper else np.tril_indices(count, diagonal - 1)] = (
            values
        )
        weights = matrix[lower, higher] if upper else matrix[higher, lower]
    positions = (
        file.nodes("DISPLAY_DATA_SECTION", count, 2)[1] if "DISPLAY_DATA_SECTION" in file.fields else None
    )
    return BaseGraph(lower, higher, weights, names=range(1, count + 1), positions=positions)


REGISTRY.register(Format("tsplib", recognise, read, aliases=("tsp",)))
