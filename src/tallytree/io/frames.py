"""pandas, Polars and Arrow tables as Feather files, so that they are read as files are."""

import json
from typing import Any, TypeVar

import pyarrow as pa

from tallytree.errors import InputError

Columns = TypeVar("Columns", pa.Table, pa.RecordBatch)


def feather_of(frame: Any) -> memoryview:
    table, sink = arrow_table(frame), pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema, options=pa.ipc.IpcWriteOptions(unify_dictionaries=True)) as file:
        file.write_table(table)
    return memoryview(sink.getvalue()).cast("B")


def arrow_table(frame: Any, index: bool = True) -> pa.Table:
    """With `index`, pandas' labels of the rows come first, unless they only number them."""
    try:
        if type(frame).__name__ == "GeoSeries":
            frame = frame.to_frame("geometry")
        if not (type(frame).__module__.startswith(("pandas", "geopandas")) and hasattr(frame, "columns")):
            return without_views(pa.table(frame))
        labels = frame.index
        named = index and (any(labels.names) or labels.dtype.kind not in "iu")
        columns = [(name or "", labels.get_level_values(at)) for at, name in enumerate(labels.names) if named]
        columns += frame.items()
        table = pa.table([_column(column) for _, column in columns], [str(name) for name, _ in columns])
        return table.replace_schema_metadata(_as_geoparquet(frame))
    except (TypeError, ValueError, OverflowError, pa.ArrowException):
        raise InputError(
            f"this {type(frame).__name__} cannot be read; give a path, a binary file, or a pandas, Polars or "
            "Arrow table"
        ) from None


def without_views(table: Columns) -> Columns:
    """Polars keeps text as views, which Arrow can neither take rows from nor decode as categories."""
    fields = list(map(_plain, table.schema))
    return table if fields == list(table.schema) else table.cast(pa.schema(fields))


def _plain(field: pa.Field) -> pa.Field:
    kind = field.type
    if pa.types.is_dictionary(kind):
        kind = pa.dictionary(kind.index_type, _plain(pa.field("", kind.value_type)).type, kind.ordered)
    elif pa.types.is_struct(kind):
        kind = pa.struct(map(_plain, kind))
    elif pa.types.is_map(kind):
        kind = pa.map_(_plain(kind.key_field), _plain(kind.item_field))
    elif pa.types.is_large_list(kind):
        kind = pa.large_list(_plain(kind.value_field))
    elif pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        kind = pa.list_(_plain(kind.value_field), getattr(kind, "list_size", -1))
    elif pa.types.is_string_view(kind):
        kind = pa.large_string()
    elif pa.types.is_binary_view(kind):
        kind = pa.large_binary()
    return field.with_type(kind)


def _as_geoparquet(frame: Any) -> dict[str, str] | None:
    """What GeoParquet says of a GeoDataFrame's shapes."""
    if not hasattr(type(frame), "active_geometry_name") or (name := frame.active_geometry_name) not in frame:
        return None
    column = {"encoding": "WKB", "crs": frame.crs and frame.crs.to_json_dict()}
    return {"geo": json.dumps({"primary_column": str(name), "columns": {str(name): column}})}


def _column(series: Any) -> pa.Array:
    """A column that mixes numbers and text becomes text, and one of shapes WKB."""
    if series.dtype.name == "geometry":
        from shapely import to_wkb

        return pa.array(to_wkb(series.to_numpy(), flavor="iso"), pa.large_binary())
    try:
        return pa.array(series)
    except (pa.ArrowException, OverflowError):
        return pa.array(series.map(str, na_action="ignore"))
