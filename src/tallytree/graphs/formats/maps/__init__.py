"""Maps. Each format gives `Layer`s, and `read.py` makes places or a network of them.

This module only recognises them, so that GDAL, GEOS and PROJ are loaded when a map comes and no sooner.
"""

import re
from collections.abc import Callable
from functools import partial

from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.foreign import FLATGEOBUF, GEOPACKAGE, SHAPEFILE
from tallytree.io.geo_column import geo_column
from tallytree.io.json_document import looks_like_json
from tallytree.io.reading import Reading
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source, shapefiles_in
from tallytree.queries import deferred

_FORMATS = ("geojson", "geoparquet", "gpkg", "shapefile", "flatgeobuf")

_FEATURES = re.compile(r'"type"\s*+:\s*+"(?:FeatureCollection|Feature)"')
_READ = deferred(f"{__name__}.read:read_map")

_Recognise = Callable[[Source, GraphOptions], Match]


def is_map(reading: Reading | None) -> bool:
    return reading is not None and reading.format in _FORMATS


def _geojson(source: Source, options: GraphOptions) -> Match:
    if looks_like_json(source.head) and _FEATURES.search(source.head) and '"geometry"' in source.head:
        return Match.KEYWORD
    return Match.SUFFIX if source.suffix == ".geojson" else Match.NO


def _geoparquet(source: Source, options: GraphOptions) -> Match:
    """With columns for the ends or the coordinates, it is a table like any other."""
    as_table = options.source or options.target or options.coordinates or options.names_graphs
    return Match.KEYWORD if not as_table and geo_column(source.data) else Match.NO


def _starting(start: bytes) -> _Recognise:
    return lambda source, _: Match.KEYWORD if re.match(start, source.data, re.DOTALL) else Match.NO


def _shapefile(source: Source, options: GraphOptions) -> Match:
    return Match.KEYWORD if shapefiles_in(source.data) else _starting(SHAPEFILE)(source, options)


def _register(name: str, recognise: _Recognise, opener: str, *aliases: str) -> None:
    read = partial(_READ, deferred(f"{__name__}.{opener}"))
    REGISTRY.register(Format(name, recognise, read, binary=name != "geojson", aliases=aliases))


_register("geojson", _geojson, "geojson:open_geojson")
_register("geoparquet", _geoparquet, "geoparquet:open_geoparquet")
_register("gpkg", _starting(GEOPACKAGE), "geopackage:open_geopackage", "geopackage")
_register("shapefile", _shapefile, "shapefile:open_shapefile", "shp")
_register("flatgeobuf", _starting(FLATGEOBUF), "flatgeobuf:open_flatgeobuf", "fgb")
