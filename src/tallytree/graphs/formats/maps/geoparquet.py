"""GeoParquet, and the Feather file that stands for a GeoDataFrame."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import shapely

from tallytree.errors import InputError, quoted
from tallytree.graphs.formats.maps.layer import Areas, Layer, Layers, Shapes, check_room, from_wkb, layer_of
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.geo_column import GeoColumn, geo_column
from tallytree.io.source import Source
from tallytree.io.tables.arrow_files import PARQUET_MAGIC, Feather, Parquet


@contextmanager
def open_geoparquet(source: Source, options: GraphOptions) -> Iterator[Layers]:
    if not (column := geo_column(source.data)):
        raise InputError(
            "this is no GeoParquet file, or it is damaged", None, "format", (), "leave format unset"
        )
    yield {"": lambda: _layer(source, column)}


def _layer(source: Source, column: GeoColumn) -> Layer:
    records = Parquet(source.data) if source.starts_with(PARQUET_MAGIC) else Feather(source.data)
    records.measure(check_room)
    table = records.whole()
    if len(set(table.column_names)) < table.num_columns:
        raise InputError("two of the map's columns have the same name; rename one")
    properties = table.select(
        [name for name in table.column_names if name not in (column.name, column.boxes)]
    )
    try:
        shapes = from_wkb(table[column.name]) if column.encoding == "WKB" else _nested(table, column)
        return layer_of(properties.replace_schema_metadata(), shapes, len(table), column.crs)
    except Areas as refusal:
        remedy = "to read its other columns, set format to points or table"
        raise InputError(refusal.cause, None, "format", ["points", "table"], remedy) from None
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, NotImplementedError):
        cause = f"the column {quoted(column.name)} is damaged, or holds curves"
        raise InputError(f"{cause}; save the layer as a GeoPackage") from None


def _nested(table: pa.Table, column: GeoColumn) -> Callable[[slice], Shapes]:
    """GeoArrow's lists of coordinates."""
    kind = shapely.GeometryType[column.encoding.upper()]

    def shapes(part: slice) -> Shapes:
        cells = table[column.name][part].combine_chunks()
        values, offsets = cells.drop_null(), []
        while not pa.types.is_struct(values.type):
            offsets.append(values.offsets.to_numpy() - values.offsets[0].as_py())
            values = values.flatten()
        positions = np.column_stack([values.field(axis) for axis in "xyz" if axis in values.type.names])
        found = np.full(len(cells), None)
        found[np.asarray(cells.is_valid())] = shapely.from_ragged_array(
            kind, positions, offsets[::-1] or None
        )
        return found

    return shapes
