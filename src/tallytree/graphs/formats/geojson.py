"""GeoJSON. Point features are places. Lines are edges, and are cut where they share a position."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from tallytree.errors import InputError, quoted, unclear
from tallytree.graphs.base_graph import BaseGraph, lines_of, on_map
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.node_link import as_text
from tallytree.graphs.formats.table.cells import marks_in, numbers_in
from tallytree.graphs.formats.table.points import distinct_names
from tallytree.graphs.formats.table.rules import words
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import EARTH_RADIUS_KM, Points
from tallytree.io.json_document import load_value, looks_like_json
from tallytree.io.reading import Findings, View
from tallytree.io.registry import Format, Match
from tallytree.io.sniff.columns import Column
from tallytree.io.source import Source

GEOMETRY = "geometry"  # the column of a line's rows that holds its shape, as GeoJSON

_KEYWORD = re.compile(r'"type"\s*+:\s*+"(?:FeatureCollection|Feature)"')
_DEGREES = re.compile(r"CRS:?8[34]|:4(326|258|269|283|979)$")
_LINES = ("LineString", "MultiLineString")

_Place = tuple[float, float]


@dataclass(frozen=True)
class _Feature:
    number: int
    geometry: dict[str, Any]
    properties: dict[str, Any]

    def parts(self) -> list[NDArray[np.float64]]:
        """The x and y of each position, for each part of the shape."""
        kind, nested = self.geometry["type"], self.geometry.get("coordinates")
        try:
            parts = {"Point": [[nested]], "MultiLineString": nested}.get(kind, [nested])
            found = [np.array([position[:2] for position in part], np.float64) for part in parts]  # type: ignore[union-attr]
            if found and all(part.shape[1] == 2 and np.abs(part).max() < 1e150 for part in found):
                return found
        except (TypeError, ValueError, IndexError, KeyError, OverflowError):
            pass
        raise InputError(f"feature {self.number}: its coordinates are not those of a {kind}")


@dataclass(frozen=True)
class _Edge:
    """A whole line, or its stretch between two junctions."""

    line: int  # among the lines
    parts: list[NDArray[np.float64]]
    whole: bool


def recognise(source: Source, options: GraphOptions) -> Match:
    if looks_like_json(source.head) and _KEYWORD.search(source.head) and '"geometry"' in source.head:
        return Match.KEYWORD
    return Match.SUFFIX if source.suffix == ".geojson" else Match.NO


def read(source: Source, options: GraphOptions) -> BaseGraph | Points:
    document, findings = load_value(source.text()), source.findings
    features = _features(document, findings)
    points, lines = (
        [f for f in features if f.geometry["type"] in kinds] for kinds in (("Point", "MultiPoint"), _LINES)
    )
    if len(points) + len(lines) < len(features):
        other = next(f for f in features if f.geometry["type"] not in ("Point", "MultiPoint", *_LINES))
        cause = (
            f"feature {other.number} is a {quoted(other.geometry['type'])}, "
            "and only points and lines are read"
        )
        raise InputError(f"{cause}; for areas, save their centroids")
    options.refuse_any(("source", "target", "coordinates"), "a feature's geometry says where it is")
    as_points = bool(points) and (not lines or options.layout == "points" or bool(options.metric))
    findings.layout = findings.plan["layout"] = "points" if as_points else "edges"
    system = re.search(r'"name": "([^"]*)"', json.dumps(document.get("crs")))
    on_globe = not system or bool(_DEGREES.search(system[1]))
    if system and not on_globe:
        findings.notes.append(
            f"The coordinates are in {quoted(system[1])}, so distances are straight lines in its unit."
        )
    if as_points:
        return _places(points, on_globe, options, findings)
    return _network(lines, points, on_globe, options, findings)


def _features(document: Any, findings: Findings) -> list[_Feature]:
    items = document.get("features", [document]) if isinstance(document, dict) else None
    if not isinstance(items, list) or not all(
        isinstance(item, dict) and "geometry" in item for item in items
    ):
        raise InputError('GeoJSON must be a FeatureCollection, whose "features" each have a "geometry"')
    features = []
    for number, item in enumerate(items, 1):
        geometry, properties = item["geometry"], item.get("properties") or {}
        if geometry is not None:
            if not (
                isinstance(geometry, dict)
                and isinstance(geometry.get("type"), str)
                and isinstance(properties, dict)
            ):
                raise InputError(
                    f"feature {number}: its geometry and its properties must be objects, "
                    "and the first needs a type"
                )
            features.append(
                _Feature(
                    number,
                    geometry,
                    properties | ({"id": item["id"]} if "id" in item and "id" not in properties else {}),
                )
            )
    if not features:
        raise InputError("no feature has a geometry")
    if lacking := len(items) - len(features):
        findings.warnings.append(f"{lacking:,} of the features have no geometry, and were left out")
    return features


def _columns(features: list[_Feature]) -> dict[str, list[str]]:
    keys = dict.fromkeys(key for feature in features for key in feature.properties)
    return {
        key: ["" if (value := f.properties.get(key)) is None else as_text(value).strip() for f in features]
        for key in keys
    }


def _chosen(columns: dict[str, list[str]], key: str, option: str) -> list[str]:
    if key not in columns:
        raise unclear(f"no feature has the property {quoted(key)}", option, [*columns, "none"])
    return columns[key]


def _label(columns: dict[str, list[str]], options: GraphOptions) -> str | None:
    """The first property of names, or else of text or ids, in which most differ."""
    if options.label:
        return None if options.label == "none" else options.label
    distinct = [
        Column(0, key, key, cells)
        for key, cells in columns.items()
        if 2 * len(set(cells) - {""}) > len(cells)
    ]
    ranked = [c for c in distinct if c.says(words.NAME)] + [
        c for c in distinct if c.textual or c.says(words.ID)
    ]
    return ranked[0].key if ranked else None


def _places(features: list[_Feature], on_globe: bool, options: GraphOptions, findings: Findings) -> Points:
    columns, parts = _columns(features), [feature.parts()[0] for feature in features]
    label, names, positions = _label(columns, options), None, np.concatenate(parts)
    if label is not None:
        written = np.repeat(np.array(_chosen(columns, label, "label"), object), list(map(len, parts)))
        names = distinct_names(pa.array(written, pa.large_string()), label, findings)
    findings.view = View.of_names(columns, {label: "name"})
    metric = options.metric or ("haversine" if on_globe else "euclidean")
    findings.plan |= {"label": label or "none", "metric": metric}
    if metric == "haversine":
        _check_degrees(positions)
    return Points(positions[:, ::-1] if metric == "haversine" else positions, metric, names=names)


def _network(
    lines: list[_Feature], points: list[_Feature], on_globe: bool, options: GraphOptions, findings: Findings
) -> BaseGraph:
    edges, columns = _edges(lines, on_globe), _columns(lines)
    of_edge = np.array([edge.line for edge in edges])
    vertices: dict[_Place, int] = {}
    ends = [
        [
            vertices.setdefault(_place(end.tolist(), on_globe), len(vertices))
            for end in (edge.parts[0][0], edge.parts[-1][-1])
        ]
        for edge in edges
    ]
    at_points = [_place(at, on_globe) for point in points for at in point.parts()[0].tolist()]
    if not (options.layout or options.weight) and (apart := sum(at not in vertices for at in at_points)):
        cause = f"{apart:,} of the points lie off the lines' ends, so the tree may be of either"
        raise unclear(cause, "layout", ["edges", "points"])
    positions = np.array(list(vertices))
    if on_globe:
        _check_degrees(positions)
    weight = options.weight or _evident_weight(columns)
    weights: NDArray[Any] | None = None
    lengths = np.array([sum(_length(part, on_globe) for part in edge.parts) for edge in edges])
    if weight in columns or weight not in (GEOMETRY, "none"):
        cells = pa.chunked_array([_chosen(columns, weight, "weight")])
        weights = numbers_in(cells, f"the weight {quoted(weight)}", options, findings, lambda _: None)
        weights = _shared_out(weights, of_edge, lengths)
    elif weight == GEOMETRY:
        weights = lengths
    required = (
        None if options.required in (None, "none") else _chosen(columns, str(options.required), "required")
    )
    findings.plan["weight"] = weight
    findings.view = View.of_names(columns, {weight: "weight", options.required: "required"})
    if weight == GEOMETRY and on_globe:
        findings.notes.append("Each line weighs its length in kilometres.")
    if len(edges) > len(lines):
        findings.notes.append(
            f"At their junctions and gaps, the {len(lines):,} lines were cut into {len(edges):,} edges."
        )
    marks = None if required is None else marks_in(pa.chunked_array([required]), lambda _: None)[of_edge]
    graph = BaseGraph(
        [source for source, _ in ends],
        [target for _, target in ends],
        weights,
        names=_names_of_ends(vertices, lines, columns, points, on_globe),
        required=marks,
        positions=positions,
        rows=partial(_rows, lines, edges, list(columns), weight, weights),
    )
    vars(graph)["geographic"] = on_globe
    runs = [np.concatenate(edge.parts) for edge in edges]
    return on_map(graph, None, lines_of(np.cumsum([0, *map(len, runs)]), np.concatenate(runs)))


def _place(position: list[float], on_globe: bool) -> _Place:
    """180 degrees east and west are one meridian."""
    x, y = position
    return 180.0 if on_globe and x == -180 else x, y


def _edges(lines: list[_Feature], on_globe: bool) -> list[_Edge]:
    """The lines, cut where two of them share a position, and where a line's parts do not touch."""
    shapes = [line.parts() for line in lines]
    places = [[[_place(at, on_globe) for at in part.tolist()] for part in parts] for parts in shapes]
    uses = Counter(place for parts in places for place, _ in groupby(chain.from_iterable(parts)))
    edges = []
    for line, parts in enumerate(shapes):
        stretches: list[list[NDArray[np.float64]]] = []
        last = None
        for part, own in zip(parts, places[line], strict=True):
            cuts = [at for at in range(1, len(own) - 1) if uses[own[at]] > 1 and own[at] != own[at - 1]]
            for start, stop in pairwise([0, *cuts, len(own) - 1]):
                if own[start] != last or uses[own[start]] > 1:
                    stretches.append([])
                stretches[-1].append(part[start : stop + 1])
                last = own[stop]
        edges += [_Edge(line, stretch, len(stretches) == 1) for stretch in stretches]
    return edges


def _shared_out(weights: NDArray[Any], of_edge: NDArray[Any], lengths: NDArray[np.float64]) -> NDArray[Any]:
    """Each line's weight, divided among its edges by their lengths."""
    if len(weights) == len(of_edge):
        return weights
    sizes = np.maximum(lengths, np.finfo(np.float64).tiny)
    return np.asarray(weights[of_edge] * (sizes / np.bincount(of_edge, sizes)[of_edge]))


def _evident_weight(columns: dict[str, list[str]]) -> str:
    """The property `weight`, or the lines' lengths where no property is named like a measure."""
    filled = [Column(0, key, key, list(filter(None, cells))) for key, cells in columns.items()]
    measures = [c.key for c in filled if c.numeric and c.says(words.MEASURE, words.ANY_MEASURE)]
    if "weight" in measures and all(columns["weight"]):
        return "weight"
    if measures:
        raise unclear("a line may weigh its length (geometry) or a property", "weight", [GEOMETRY, *measures])
    return GEOMETRY


def _names_of_ends(
    vertices: dict[_Place, int],
    lines: list[_Feature],
    columns: dict[str, list[str]],
    points: list[_Feature],
    on_globe: bool,
) -> list[str]:
    """By a point that lies there, by the lines' own `source` and `target`, or else as "x y"."""
    names = [f"{x!r} {y!r}" for x, y in vertices]
    places = _columns(points)
    for features, labels, end in [
        (lines, columns.get("source", []), 0),
        (lines, columns.get("target", []), -1),
        (points, places.get(_label(places, GraphOptions.parse({})) or "", []), 0),
    ]:
        for feature, name in zip(features, labels, strict=False):
            if name and (place := _place(feature.parts()[end][end].tolist(), on_globe)) in vertices:
                names[vertices[place]] = name
    uses = Counter(names)
    return [
        name if uses[name] == 1 else f"{name} ({x!r} {y!r})"
        for name, (x, y) in zip(names, vertices, strict=True)
    ]


def _check_degrees(positions: NDArray[np.float64]) -> None:
    if (np.abs(positions) > (360, 90)).any():
        raise InputError(
            "some coordinates are not a longitude and then a latitude; save the layer in WGS 84, "
            "or with its crs"
        )


def _length(line: NDArray[np.float64], on_globe: bool) -> float:
    if not on_globe:
        return float(np.hypot(*np.diff(line, axis=0).T).sum())
    east, north = np.radians(line).T
    half = (
        np.sin(np.diff(north) / 2) ** 2
        + np.cos(north[1:]) * np.cos(north[:-1]) * np.sin(np.diff(east) / 2) ** 2
    )
    return float(2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(half.clip(0, 1))).sum())


def _rows(
    lines: list[_Feature], edges: list[_Edge], keys: list[str], weight: str, weights: Any, wanted: ArrayLike
) -> pa.Table:
    """A stretch of a line has its own shape, and its share of the weight."""
    indices = np.asarray(wanted, np.int64)
    chosen = [(edges[at], lines[edges[at].line]) for at in indices.tolist()]
    columns = {
        as_text(key): _typed([line.properties.get(key) for _, line in chosen])
        for key in keys
        if key != GEOMETRY
    }
    if weight in columns and len(edges) > len(lines):
        columns[weight] = pa.array(weights[indices])
    shapes = [json.dumps(line.geometry if edge.whole else _shape(edge.parts)) for edge, line in chosen]
    return pa.table(columns | {GEOMETRY: pa.array(shapes, pa.string())})


def _shape(parts: list[NDArray[np.float64]]) -> dict[str, Any]:
    if len(parts) == 1:
        return {"type": "LineString", "coordinates": parts[0].tolist()}
    return {"type": "MultiLineString", "coordinates": [part.tolist() for part in parts]}


def _typed(values: list[Any]) -> pa.Array:
    kinds = {type(value) for value in values if value is not None}
    if kinds == {bool} or (
        kinds and kinds <= {int, float} and all(abs(value or 0) < 2**53 for value in values)
    ):
        return pa.array(values)
    return pa.array([None if value is None else as_text(value) for value in values], pa.string())


REGISTRY.register(Format("geojson", recognise, read))
