"""The labels of pandas, Polars and Arrow objects, which a conversion to an array would drop."""

from collections.abc import Sequence
from typing import Any


def column_labels(table: object) -> list[str] | None:
    """None where it is no table."""
    labels = getattr(table, "column_names", None)
    labels = getattr(table, "columns", None) if labels is None else labels
    return None if labels is None else list(map(str, labels))


def row_index(values: object) -> Any:
    """pandas' labels of the rows. None for any other object."""
    return getattr(values, "index", None) if hasattr(values, "iloc") else None


def are_positions(labels: Sequence[str]) -> bool:
    """Whether they only count from 0, as pandas' labels do where none were given."""
    return all(label == str(position) for position, label in enumerate(labels))


def reordering(labels: Sequence[str], wanted: Sequence[str]) -> list[int] | None:
    """Where each of `wanted` stands in `labels`, if they are the same distinct labels in another order."""
    positions = {label: position for position, label in enumerate(labels)}
    same = len(positions) == len(labels) == len(wanted) and positions.keys() == set(wanted)
    return [positions[label] for label in wanted] if same and list(labels) != list(wanted) else None


def rows_aligned(values: Any, model: object) -> Any:
    """`values` in the order of `model`'s rows, where pandas gives both the same labels in different orders.

    An index that only counts from 0 is what new values get by default, so those keep their positions.
    """
    own, wanted = row_index(values), row_index(model)
    if own is None or wanted is None or len(own) != len(wanted) or own.equals(wanted):
        return values
    if not (own.is_unique and wanted.is_unique) or any(map(_counts_from_zero, (own, wanted))):
        return values
    order = own.get_indexer(wanted)
    return values.iloc[order] if order.min() >= 0 else values


def _counts_from_zero(index: Any) -> bool:
    ascending = index.dtype.kind in "iu" and index.is_monotonic_increasing
    return bool(ascending and (index[0], index[-1]) == (0, len(index) - 1))
