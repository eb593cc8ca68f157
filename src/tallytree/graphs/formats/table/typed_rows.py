"""Edges from columns that have types, as in Parquet, without a detour through text.

The result is what their text would give. A gap, NaN or any other type leaves the rows to the general reader.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.graphs.formats.table.vertices import Ends, ends_of
from tallytree.io.tables.numbers import plain_numbers
from tallytree.io.tables.table import trimmed

_LARGEST_ID = 10**18 - 1
_WRITTEN_IN_FULL = 1e10  # Arrow writes a smaller float that is whole as an integer


def typed_rows(
    records: pa.RecordBatch, source: int, target: int, weight: int | None, points: bool
) -> tuple[Ends, NDArray[Any] | None] | None:
    if any(records.column(at).null_count for at in (source, target, weight) if at is not None):
        return None
    weights = None if weight is None else _weights(records.column(weight), points)
    if weights is None and weight is not None:
        return None
    sources, targets = _ids(records.column(source)), _ids(records.column(target))
    if sources is not None and targets is not None:
        return (sources, targets), weights
    names = [typed_names(records.column(at)) for at in (source, target)]
    return None if any(side is None for side in names) else (ends_of(*names), weights)


def typed_names(column: pa.Array) -> pa.StringArray | None:
    """None where one is empty."""
    names = column.cast(pa.string()).fill_null("")
    names.validate(full=True)
    names = trimmed(names)
    return names if pc.min(pc.binary_length(names)).as_py() else None


def _ids(column: pa.Array) -> NDArray[Any] | None:
    if not pa.types.is_integer(column.type):
        return None
    ids: NDArray[Any] = column.to_numpy()
    if ids.min() < 0 or (largest := int(ids.max())) > _LARGEST_ID:
        return None
    return ids.astype(np.int32 if largest < 2**31 else np.int64)


def _weights(column: pa.Array, points: bool) -> NDArray[Any] | None:
    if pa.types.is_signed_integer(column.type):
        return np.array(column, np.int64)
    if column.type != pa.float64() or not points:
        return plain_numbers(column.cast(pa.string()), points) if pa.types.is_primitive(column.type) else None
    weights: NDArray[np.float64] = column.to_numpy()
    if np.isnan(largest := np.abs(weights).max()):
        return None
    return (
        weights.astype(np.int64)
        if largest < _WRITTEN_IN_FULL and (weights == np.floor(weights)).all()
        else weights
    )
