"""The tree as a layer of lines, in the input's coordinate system. GDAL writes it."""

import json
import math
import warnings
from collections.abc import Iterator
from shutil import copyfileobj
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyogrio
import shapely

from tallytree.errors import InputError
from tallytree.graphs.base_graph import positions_of
from tallytree.graphs.cut import cut
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.finished import POSITIONS
from tallytree.graphs.formats.maps import is_map
from tallytree.graphs.formats.maps.layer import Shapes, line_shapes
from tallytree.graphs.formats.maps.lines import shorter_way
from tallytree.graphs.formats.maps.rows import MapRows
from tallytree.graphs.formats.maps.system import WGS_84, System, system_of
from tallytree.graphs.points import Points
from tallytree.graphs.query_options import CutOptions
from tallytree.io.scratch import scratch_folder
from tallytree.io.tables.csv_output import as_text

_KIND = shapely.GeometryType


def write_geojson(rows: EdgeRows, options: CutOptions, file: IO[bytes]) -> None:
    table, shapes, system = _layer(rows, options)
    settings = {"SIGNIFICANT_FIGURES": 17, "WRITE_NAME": False, "AUTODETECT_JSON_STRINGS": False}
    if system.crs and not system.crs.startswith("EPSG:"):  # GDAL names no other, but reads this
        named = {"crs": {"type": "name", "properties": {"name": system.crs}}}
        settings["FOREIGN_MEMBERS_COLLECTION"], system = json.dumps(named), System()  # type: ignore[assignment]
    _write(table, shapes, system, "tree.geojson", file, geometry_type="Unknown", layer_options=settings)


def write_geopackage(rows: EdgeRows, options: CutOptions, file: IO[bytes]) -> None:
    """A layer has one kind of shape, so one line in parts makes all such."""
    table, shapes, system = _layer(rows, options)
    kind, single = "LineString", shapely.get_type_id(shapes) == _KIND.LINESTRING
    if not single.all():
        kind, shapes[single] = "MultiLineString", shapely.multilinestrings(shapes[single, None])
    kind += " Z" * bool(shapely.has_z(shapes).any())
    names = {"FID": _unused("fid", table), "GEOMETRY_NAME": _unused("geom", table)}
    version = {"VERSION": "1.2"}  # an older QGIS warns of a later one
    _write(
        table,
        shapes,
        system,
        "tree.gpkg",
        file,
        geometry_type=kind,
        layer_options=names,
        dataset_options=version,
    )


def _layer(rows: EdgeRows, options: CutOptions) -> tuple[pa.Table, Shapes, System]:
    forest, graph = rows.forest, rows.forest.graph
    if graph.positions is None:
        raise InputError(POSITIONS.refusal("tree", "map"))
    own = rows.input and rows.input.rows
    if isinstance(own, MapRows):
        attributes, shapes = rows.attributes(own.properties(forest.indices)), own.shapes(forest.indices)
    else:
        ends = graph.positions[np.column_stack([graph.sources, graph.targets]).ravel()]
        run = (np.arange(0, len(ends) + 1, 2), ends) if graph.lines is None else positions_of(graph.lines)
        attributes, shapes = rows.attributes(), line_shapes(*run)
    for name, column in _of_the_ends(rows):
        attributes = attributes.append_column(name, column)
    edges = forest.edge_table()
    columns = {"source": edges["source"], "target": edges["target"]}
    if options.asked or forest.by_weight:
        labels = cut(forest, options).labels
        columns["cluster"] = pa.array(
            labels[graph.sources], mask=labels[graph.sources] != labels[graph.targets]
        )
    taken = set(columns)
    for name, column in zip(attributes.column_names, attributes.columns, strict=True):
        name = name.replace("\0", "") or "unnamed"
        while name.lower() in taken:  # GDAL and SQLite see no case in a column's name
            name = "input_" + name
        taken.add(name.lower())
        columns[name] = column if _is_writable(column.type) else as_text(column)
    system = system_of(graph.crs) if graph.crs or not forest.geographic else WGS_84
    if system.on_globe and len(shapes):
        _cut_at_the_date_line(shapes, system.turn)
    return pa.table(columns), shapes, system


def _of_the_ends(rows: EdgeRows) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """The attributes of a map's places, such as `source_population`."""
    places, graph = rows.given, rows.forest.graph
    if isinstance(places, Points) and is_map(places.reading) and places.other_columns:
        for name in places.other_columns.names:
            column = places.other_columns.read(name)
            yield f"source_{name}", column.take(graph.sources)
            yield f"target_{name}", column.take(graph.targets)


def _is_writable(kind: pa.DataType) -> bool:
    plain = pa.bool_(), pa.float32(), pa.float64(), pa.date32(), pa.string(), pa.large_string()
    return kind in plain or pa.types.is_timestamp(kind) or (pa.types.is_integer(kind) and kind != pa.uint64())


def _cut_at_the_date_line(shapes: Shapes, turn: float) -> None:
    """A map would draw a straight edge across it the long way round."""
    west, _, east, _ = shapely.bounds(shapes).T
    for at in np.flatnonzero((east - west > turn / 2) & (shapely.get_num_coordinates(shapes) == 2)):
        start, end = ends = shapely.get_coordinates(shapes[at], include_z=shapes[at].has_z)
        ends[:, 0] = shorter_way(ends[:, 0], turn)
        parts = [ends]
        if abs(start[0] - end[0]) > turn / 2:
            side = math.copysign(turn / 2, start[0])
            middle = start + (end - start) * (side - start[0]) / ((end[0] + 2 * side - start[0]) or 1)
            parts = [[start, [side, *middle[1:]]], [[-side, *middle[1:]], end]]
        shapes[at] = shapely.MultiLineString(parts) if parts[1:] else shapely.LineString(ends)


def _unused(name: str, table: pa.Table) -> str:
    while name in map(str.lower, table.column_names):
        name = "tree_" + name
    return name


def _write(
    table: pa.Table, shapes: Shapes, system: System, name: str, file: IO[bytes], **settings: Any
) -> None:
    column = _unused("geom", table)
    table = table.append_column(column, pa.array(shapely.to_wkb(shapes, flavor="iso"), pa.large_binary()))
    with scratch_folder() as folder, warnings.catch_warnings(action="ignore"):
        try:
            pyogrio.write_arrow(table, folder / name, geometry_name=column, crs=system.crs, **settings)
        except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as failure:
            cause = str(failure).replace(str(folder), "")[:200]
            raise InputError(f"{name} cannot be written: {cause}; save the tree as Parquet or CSV") from None
        with (folder / name).open("rb") as written:
            copyfileobj(written, file)
