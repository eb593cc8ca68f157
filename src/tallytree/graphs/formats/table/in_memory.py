"""An Arrow table in memory as an edge table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.graphs.formats.table.cells import note_columns
from tallytree.graphs.formats.table.columns import Columns, columns_of
from tallytree.graphs.formats.table.edges import edges_of
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.body import Body
from tallytree.io.reading import Findings
from tallytree.io.table import Batch, Table

_SAMPLE_ROWS = 1000
_ROWS_PER_BATCH = 1 << 16
_FIRST_LINE = 2  # below the header


class _Cells(Table):
    headed = True

    def __init__(self, table: pa.Table) -> None:
        self._table = table

    def batches(self) -> Iterator[Batch]:
        names, line = self._table.column_names, _FIRST_LINE
        yield Batch.of_lists(pa.array([names], pa.list_(pa.string())), np.array([1])).trimmed()
        for records in filter(len, self._table.to_batches(_ROWS_PER_BATCH)):
            cells = pa.concat_arrays(list(map(_text, records.columns)))
            lines = np.arange(line, line := line + len(records))
            yield Batch(cells, lines, np.broadcast_to(len(names), len(lines))).trimmed()


def graph_of_table(table: pa.Table, options: GraphOptions) -> Graph:
    """The graph whose edge i is row i. Columns are chosen as in a file, and `rows` keeps their types."""
    if table.num_rows == 0 or table.num_columns < 2:
        raise InputError("there are no edges: the table needs a row, and two columns")
    findings = Findings(format="table", layout="edges")
    try:
        sample = _body(table.slice(0, _SAMPLE_ROWS).combine_chunks())
        columns = columns_of(sample, options, findings.warnings)
        note_columns(sample, columns, findings)
        weights = None if columns.weight is None else _floats(table.column(columns.weight))
        columns = columns if weights is None else columns._replace(weight=None)
        used = [column for column in columns if column is not None]
        places = Columns(0, 1, *(None if column is None else used.index(column) for column in columns[2:]))
        read = edges_of(_body(table.select(used)), places, options, findings)
    except InputError as refusal:
        if refusal.line is not None:
            refusal.cause = f"row {max(refusal.line - _FIRST_LINE, 0)}: {refusal.cause}"
            refusal.line = None
        raise
    return Graph(
        read.sources,
        read.targets,
        read.weights if weights is None else weights,
        names=read.names,
        required=read.required,
        rows=lambda edges: table.take(np.asarray(edges, np.int64)),
    ).as_read(findings.reading(), findings.warnings)


def _body(table: pa.Table) -> Body:
    cells = _Cells(table)
    return Body(cells, cells.top[0], 1)


def _floats(column: pa.ChunkedArray) -> NDArray[Any] | None:
    """A column of floats stays one. As text, 2.0 would turn into an integer."""
    if not pa.types.is_floating(column.type) or pc.any(column.is_null(nan_is_null=True)).as_py():
        return None
    return np.asarray(column, np.float64)


def _text(column: pa.Array) -> pa.StringArray:
    try:
        return column.cast(pa.string()).fill_null("")
    except pa.ArrowException:  # lists and records, which hold neither names nor weights
        return pa.repeat("", len(column))
