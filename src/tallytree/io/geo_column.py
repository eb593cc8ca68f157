"""A Parquet or Feather file's column of shapes, as GeoParquet, Parquet itself or GeoArrow declares it."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa

from tallytree.io.tables.arrow_files import FEATHER_MAGIC, PARQUET_MAGIC

_DEFAULT_CRS = "OGC:CRS84"


class GeoColumn(NamedTuple):
    name: str
    crs: Any  # PROJJSON, text, or None where it is unknown
    encoding: str = "WKB"  # or a kind of shape, whose coordinates are nested lists
    boxes: str | None = None  # the column that only repeats each shape's bounds


def geo_column(data: memoryview) -> GeoColumn | None:
    """None also where the file or the declaration is damaged. Then the reader of tables takes it."""
    with suppress(
        pa.ArrowException, OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError
    ):
        if data[: len(FEATHER_MAGIC[0])] == FEATHER_MAGIC[0]:
            return _declared(pa.ipc.open_file(pa.BufferReader(data)).schema)
        if data[: len(PARQUET_MAGIC)] == PARQUET_MAGIC:
            from pyarrow.parquet import read_metadata

            metadata = read_metadata(pa.BufferReader(data))
            return _declared(metadata.schema.to_arrow_schema()) or _typed(metadata)
    return None


def _declared(schema: pa.Schema) -> GeoColumn | None:
    if text := (schema.metadata or {}).get(b"geo"):
        name = str((geo := json.loads(text))["primary_column"])
        own = geo["columns"][name]
        boxes = own.get("covering", {}).get("bbox", {}).get("xmin", [None])[0]
        return GeoColumn(name, own.get("crs", _DEFAULT_CRS), str(own.get("encoding", "WKB")), boxes)
    for field in schema:
        if (tags := field.metadata or {}).get(b"ARROW:extension:name") == b"geoarrow.wkb":
            return GeoColumn(field.name, json.loads(tags.get(b"ARROW:extension:metadata") or "{}").get("crs"))
    return None


def _typed(metadata: Any) -> GeoColumn | None:
    """Parquet's own types for shapes."""
    for column in metadata.schema:
        if column.physical_type == "BYTE_ARRAY" and "Geo" in (described := column.logical_type.to_json()):
            crs = json.loads(described).get("crs") or _DEFAULT_CRS
            if isinstance(crs, str) and crs.startswith("projjson:"):
                crs = metadata.metadata[crs.removeprefix("projjson:").encode()].decode()
            return GeoColumn(column.name, crs.replace("srid:", "EPSG:") if isinstance(crs, str) else crs)
    return None
