"""GeoJSON. Point features are places. Lines are edges, and meet where their ends have equal coordinates."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.node_link import as_text
from tallytree.graphs.formats.table.cells import marks_in, numbers_in
from tallytree.graphs.formats.table.points import distinct_names
from tallytree.graphs.formats.table.rules import words
from tallytree.io.sniff.columns import Column
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import EARTH_RADIUS_KM, Points
from tallytree.io.json_document import load_value, looks_like_json
from tallytree.io.reading import Findings
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source

GEOMETRY = "geometry"  # the column of a line's rows that holds its shape, as GeoJSON

_KEYWORD = re.compile(r'"type"\s*+:\s*+"(?:FeatureCollection|Feature)"')
_DEGREES = re.compile(r"CRS:?8[34]|:4(326|258|269|283|979)$")
_LINES = ("LineString", "MultiLineString")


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


def recognise(source: Source, options: GraphOptions) -> Match:
    if looks_like_json(source.head) and _KEYWORD.search(source.head) and '"geometry"' in source.head:
        return Match.KEYWORD
    return Match.SUFFIX if source.suffix == ".geojson" else Match.NO


def read(source: Source, options: GraphOptions) -> Graph | Points:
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
    for option in ("source", "target", "coordinates"):
        if getattr(options, option):
            raise InputError(f"a feature's geometry says where it is, so leave {option} unset", option=option)
    as_points = bool(points) and (not lines or options.layout == "points" or bool(options.metric))
    findings.layout = findings.plan["layout"] = "points" if as_points else "edges"
    if points and not as_points:
        text = (
            "The lines were read as edges, and the points only name their ends. "
            "To join the points, set layout."
        )
        findings.assume("layout", "edges", ["edges", "points"], text)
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
        cause = (
            f"no feature has the property {quoted(key)}; set {option} to one of: {listed([*columns, 'none'])}"
        )
        raise InputError(cause, option=option, choices=[*columns, "none"])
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
    _note_columns(columns, [label], findings)
    metric = options.metric or ("haversine" if on_globe else "euclidean")
    findings.plan |= {"label": label or "none", "metric": metric}
    if metric == "haversine":
        _check_degrees(positions)
    return Points(positions[:, ::-1] if metric == "haversine" else positions, metric, names=names)


def _network(
    lines: list[_Feature], points: list[_Feature], on_globe: bool, options: GraphOptions, findings: Findings
) -> Graph:
    columns, shapes = _columns(lines), [line.parts() for line in lines]
    vertices: dict[tuple[float, ...], int] = {}
    ends = [
        [vertices.setdefault(tuple(end.tolist()), len(vertices)) for end in (parts[0][0], parts[-1][-1])]
        for parts in shapes
    ]
    positions = np.array(list(vertices))
    if on_globe:
        _check_degrees(positions)
    weight = options.weight or _likely_weight(columns, findings)
    if weight in (GEOMETRY, "none") and weight not in columns:
        weights = (
            None
            if weight == "none"
            else np.array([sum(_length(part, on_globe) for part in parts) for parts in shapes])
        )
    else:
        cells = pa.chunked_array([_chosen(columns, weight, "weight")])
        weights = numbers_in(cells, f"the weight {quoted(weight)}", options, findings, lambda _: None)
    required = (
        None if options.required in (None, "none") else _chosen(columns, str(options.required), "required")
    )
    findings.plan["weight"] = weight
    _note_columns(columns, [weight, options.required], findings)
    if weight == GEOMETRY and on_globe:
        findings.notes.append("Each line weighs its length in kilometres.")
    inner = (tuple(position) for parts in shapes for position in np.concatenate(parts)[1:-1].tolist())
    if touching := len(vertices.keys() & inner):
        findings.warnings.append(
            f"{touching:,} ends of lines lie within other lines, which they do not join there; "
            "split the lines at their junctions"
        )
    graph = Graph(
        [source for source, _ in ends],
        [target for _, target in ends],
        weights,
        names=_names_of_ends(vertices, ends, columns, points),
        required=None if required is None else marks_in(pa.chunked_array([required]), lambda _: None),
        positions=positions,
        rows=partial(_rows, lines, list(columns)),
    )
    vars(graph)["geographic"] = on_globe
    return graph


def _likely_weight(columns: dict[str, list[str]], findings: Findings) -> str:
    numeric = [
        c for key, cells in columns.items() if (c := Column(0, key, key, cells)).numeric and all(cells)
    ]
    measures = [column.key for column in numeric if column.says(words.MEASURE, words.ANY_MEASURE)]
    if "weight" in measures or not measures:
        return "weight" if measures else GEOMETRY
    text = f"Each line weighs its length. To use {listed(measures)} instead, set weight."
    findings.assume("weight", GEOMETRY, [GEOMETRY, *measures], text)
    return GEOMETRY


def _names_of_ends(
    vertices: dict[tuple[float, ...], int],
    ends: list[list[int]],
    columns: dict[str, list[str]],
    points: list[_Feature],
) -> list[str]:
    """By a point that lies there, by the lines' own `source` and `target`, or else as "x y"."""
    names = [f"{x!r} {y!r}" for x, y in vertices]
    for side, key in enumerate(("source", "target")):
        for pair, name in zip(ends, columns.get(key, ()), strict=False):
            names[pair[side]] = name or names[pair[side]]
    places = _columns(points)
    for point, name in zip(
        points, places.get(_label(places, GraphOptions.parse({})) or "", ()), strict=False
    ):
        if name and (vertex := vertices.get(tuple(point.parts()[0][0].tolist()))) is not None:
            names[vertex] = name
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


def _note_columns(columns: dict[str, list[str]], used: list[str | None], findings: Findings) -> None:
    findings.columns_used = [key for key in columns if key in used]
    findings.columns_left_out = [key for key in columns if key not in used]


def _rows(lines: list[_Feature], keys: list[str], wanted: ArrayLike) -> pa.Table:
    chosen = [lines[edge] for edge in np.asarray(wanted, np.int64).tolist()]
    columns = {
        as_text(key): _typed([line.properties.get(key) for line in chosen]) for key in keys if key != GEOMETRY
    }
    return pa.table(
        columns | {GEOMETRY: pa.array([json.dumps(line.geometry) for line in chosen], pa.string())}
    )


def _typed(values: list[Any]) -> pa.Array:
    kinds = {type(value) for value in values if value is not None}
    if kinds == {bool} or (
        kinds and kinds <= {int, float} and all(abs(value or 0) < 2**53 for value in values)
    ):
        return pa.array(values)
    return pa.array([None if value is None else as_text(value) for value in values], pa.string())


REGISTRY.register(Format("geojson", recognise, read))
