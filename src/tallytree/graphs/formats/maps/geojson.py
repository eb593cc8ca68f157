"""GeoJSON. GEOS reads its shapes. GDAL never sees it, since GDAL fetches a `crs` that is a link."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from tallytree.errors import InputError
from tallytree.graphs.formats.maps.layer import Layer, Layers, Shapes, layer_of
from tallytree.graphs.formats.maps.system import WGS_84
from tallytree.graphs.formats.node_link import as_text
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.json_document import load_value
from tallytree.io.source import Source

# GEOS takes up to three numbers for a position. Tracks add a fourth, and converters of tables write text.
_QUOTED_NUMBER = re.compile(r'" *+([-\d][-+\d.eE]*+) *+"')
_FOURTH_NUMBER = re.compile(r"(\[(?:[^\[\],]++,){2}[^\[\],]++),[^\[\]]*+\]")


@contextmanager
def open_geojson(source: Source, options: GraphOptions) -> Iterator[Layers]:
    yield {"": lambda: _layer(load_value(source.text()))}


def features_of(document: Any) -> list[dict[str, Any]]:
    features = document.get("features", [document]) if isinstance(document, dict) else None
    if not isinstance(features, list) or not all(isinstance(f, dict) and "geometry" in f for f in features):
        raise InputError('GeoJSON must be a FeatureCollection, whose "features" each have a "geometry"')
    return features


def shapes_of(features: list[dict[str, Any]], first: int = 0) -> Shapes:
    texts = [None if f["geometry"] is None else json.dumps(f["geometry"]) for f in features]
    shapes = np.asarray(shapely.from_geojson(np.array(texts, object), on_invalid="ignore"))
    for at in np.flatnonzero(shapely.is_missing(shapes)):
        if text := texts[at]:
            plain = _FOURTH_NUMBER.sub(r"\1]", _QUOTED_NUMBER.sub(r"\1", text))
            shapes[at] = shapely.from_geojson(plain, on_invalid="ignore")
            if shapes[at] is None:
                cause = "its geometry needs a type, such as Point or LineString, and numbers that fit it"
                raise InputError(f"feature {first + at + 1}: {cause}")
    return shapes


def properties_of(features: list[dict[str, Any]]) -> pa.Table:
    """A feature's own id is one of them."""
    rows = []
    for number, feature in enumerate(features, 1):
        if not isinstance(row := feature.get("properties") or {}, dict):
            raise InputError(f"feature {number}: its properties must be an object")
        rows.append(row | {"id": feature["id"]} if "id" in feature and "id" not in row else row)
    keys = dict.fromkeys(key for row in rows for key in row)
    return pa.table({key: _typed([row.get(key) for row in rows]) for key in keys})


def crs_of(document: dict[str, Any]) -> object:
    """The member that GeoJSON had until 2016, and that GDAL and QGIS still write."""
    match document.get("crs"):
        case None:
            return WGS_84.crs
        case str(name) | {"properties": {"name": str(name)} | {"urn": str(name)}}:
            return name
        case {"properties": {"code": int(code) | str(code)}}:
            return f"EPSG:{code}"
        case {"properties": {"href": str(link)}} if found := re.search(r"(?i)/epsg/(?:0/)?(\d+)", link):
            return f"EPSG:{found[1]}"
    raise InputError('the "crs" must name a system, such as EPSG:25832; a link to one is not followed')


def _layer(document: Any) -> Layer:
    features = features_of(document)
    return layer_of(
        properties_of(features),
        lambda part: shapes_of(features[part], part.start),
        len(features),
        crs_of(document),
    )


def _typed(values: list[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    most = 2**63 if kinds == {int} else 2**53
    if kinds in ({bool}, {float}) or (
        kinds and kinds <= {int, float} and all(abs(v or 0) < most for v in values)
    ):
        return pa.array(values)
    return pa.array([None if value is None else as_text(value) for value in values], pa.string())
