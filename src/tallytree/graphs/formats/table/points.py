"""Points, one to a row of a table or of a NumPy array."""

import re
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.npy import read_npy
from tallytree.graphs.formats.table.axes import axes_of, points_body
from tallytree.graphs.formats.table.cells import (
    cells_of,
    has_decimal_points,
    note_columns,
    numbers_in,
    table_in,
)
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Points
from tallytree.io.body import Body
from tallytree.io.npy import NPY_MAGIC
from tallytree.io.numbers import plain_numbers
from tallytree.io.reading import Findings
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.io.table import Batch, Table
from tallytree.limits import check_limit


def read(source: Source, options: GraphOptions) -> Graph | Points:
    if source.starts_with(NPY_MAGIC):
        return read_npy(source, options)
    return points_of(table_in(source, options), options, source.findings)


def points_of(table: Table, options: GraphOptions, findings: Findings) -> Points:
    body = points_body(table, options)
    metric, axes, labels = axes_of(body, options, findings.warnings)
    if metric == "haversine" and not options.decimal:  # degrees have no thousands
        commas = any("," in cell for axis in axes for cell in body.sample(axis))
        options = options.model_copy(update={"decimal": "comma" if commas else "point"})
    coordinates = _coordinates(body, axes, options, findings)
    label, names = _names(body, labels, options, findings)
    if names is not None and names[-1].as_py().lower() in ("total", "sum", "mean", "average"):
        raise InputError("this row sums up the others, and is no point; remove it", body.line(len(names) - 1))
    findings.format, findings.layout = "points", "points"
    findings.notes.append(f"The rows were read as points, with the {metric} metric.")
    note_columns(body, [label, *axes], findings)
    try:
        return Points(coordinates, metric, names=names)
    except InputError as refusal:
        if point := re.match(r"point (\d+)", refusal.cause):
            cause = f"this point{refusal.cause[point.end() :]}"
            raise InputError(cause, body.line(int(point[1]))) from None
        raise


def _coordinates(body: Body, axes: list[int], options: GraphOptions, findings: Findings) -> NDArray[Any]:
    points = has_decimal_points(options, body.table.delimiter)

    def cells_in(batch: Batch) -> pa.StringArray:
        """Row by row."""
        columns = pa.concat_arrays([batch.column(axis) for axis in axes])
        cells = columns.take(np.arange(len(columns)).reshape(len(axes), -1).T.ravel())
        if (empty := cells.index("").as_py()) >= 0:
            row, axis = divmod(empty, len(axes))
            cause = f"the coordinate {quoted(body.name(axes[axis]))} is empty; fill it in or remove the row"
            raise InputError(cause, int(batch.lines[row]))
        return cells

    runs = list(body.map(lambda batch: plain_numbers(cells_in(batch), points), findings))
    if len(plain := [run for run in runs if run is not None]) == len(runs):
        numbers = np.concatenate(plain, dtype=np.float64)
    else:
        cells = pa.chunked_array(body.map(cells_in))
        numbers = numbers_in(
            cells, "the coordinate", options, findings, lambda at: body.line(at // len(axes))
        )
    return numbers.reshape(-1, len(axes))


def _names(
    body: Body, labels: list[int], options: GraphOptions, findings: Findings
) -> tuple[int | None, pa.Array | None]:
    """The first of these columns that gives each point a name of its own, and those names."""
    for column in labels:
        names = cells_of(body, column).cast(pa.large_string()).combine_chunks()
        if not pc.all(pc.string_is_ascii(names)).as_py():
            names = pa.array([unicodedata.normalize("NFC", name) for name in names.to_pylist()], names.type)
        check_limit("max_name_length", pc.max(pc.utf8_length(names)).as_py(), "characters in a name")
        codes = names.dictionary_encode().indices.to_numpy()
        faulty = (codes != np.arange(len(codes))) | np.asarray(pc.equal(names, ""))
        if not faulty.any():
            return column, names
        name, line = names[row := int(faulty.argmax())].as_py(), body.line(row)
        fault = f"the label {quoted(name)} is used twice" if name else "the label is empty"
        if options.label:
            raise InputError(f"{fault}; each point needs a name of its own", line, option="label")
        findings.notes.append(f"{quoted(body.name(column))} gives no names, since on line {line} {fault}.")
    return None, None


REGISTRY.register(Format("points", lambda *_: Match.NO, read, aliases=("npy",), magic=(NPY_MAGIC,)))
