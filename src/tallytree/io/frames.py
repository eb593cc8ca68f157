"""pandas, Polars and Arrow tables as Feather files, so that they are read as files are."""

from typing import Any

import pyarrow as pa

from tallytree.errors import InputError


def feather_of(frame: Any) -> memoryview:
    table, sink = arrow_table(frame), pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema, options=pa.ipc.IpcWriteOptions(unify_dictionaries=True)) as file:
        file.write_table(table)
    return memoryview(sink.getvalue()).cast("B")


def arrow_table(frame: Any, index: bool = True) -> pa.Table:
    """With `index`, pandas' labels of the rows come first, unless they only number them."""
    try:
        if not (type(frame).__module__.startswith("pandas") and hasattr(frame, "columns")):
            return without_views(pa.table(frame))
        labels = frame.index
        named = index and (any(labels.names) or labels.dtype.kind not in "iu")
        columns = [(name or "", labels.get_level_values(at)) for at, name in enumerate(labels.names) if named]
        columns += frame.items()
        return pa.table([_column(column) for _, column in columns], [str(name) for name, _ in columns])
    except (TypeError, ValueError, OverflowError, pa.ArrowException):
        raise InputError(
            f"this {type(frame).__name__} cannot be read; give a path, a binary file, or a pandas, Polars or "
            "Arrow table"
        ) from None


def without_views(table: pa.Table) -> pa.Table:
    """Polars keeps text as views, which Arrow can neither take rows from nor decode as categories."""

    def plain(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_dictionary(kind):
            return pa.dictionary(kind.index_type, plain(kind.value_type))
        return pa.large_string() if pa.types.is_string_view(kind) else kind

    return table.cast(pa.schema([field.with_type(plain(field.type)) for field in table.schema]))


def _column(series: Any) -> pa.Array:
    """A column that mixes numbers and text becomes text."""
    try:
        return pa.array(series)
    except (pa.ArrowException, OverflowError):
        return pa.array(series.map(str, na_action="ignore"))
