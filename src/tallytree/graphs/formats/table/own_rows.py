"""A table's own rows for some of its edges. They are read from the file again, so none is kept."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from tallytree.graphs.graph import Rows
from tallytree.io.body import Body


def text_rows(body: Body) -> Rows:
    return partial(_in_order, body.rows)


def parquet_rows(data: memoryview) -> Rows:
    """With the columns' own types."""
    return partial(_in_order, partial(_records, data))


def _in_order(rows_at: Callable[[NDArray[np.int64]], pa.Table], edges: ArrayLike) -> pa.Table:
    ascending, order = np.unique(np.asarray(edges, np.int64), return_inverse=True)
    rows = rows_at(ascending)
    return rows if np.array_equal(ascending, edges) else rows.take(order)


def _records(data: memoryview, wanted: NDArray[np.int64]) -> pa.Table:
    import pyarrow.parquet

    file, first, taken = pyarrow.parquet.ParquetFile(pa.BufferReader(data)), 0, []
    for records in file.iter_batches():
        low, high = np.searchsorted(wanted, [first, first + len(records)])
        taken.append(records.take(wanted[low:high] - first))
        first += len(records)
    return pa.Table.from_batches(taken).replace_schema_metadata()  # pandas describes the whole file there
