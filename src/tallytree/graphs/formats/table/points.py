"""Points, one to a row of a table."""

import unicodedata
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.formats.table.cells import (
    cells_of,
    check_lengths,
    has_decimal_points,
    marks_in,
    numbers_in,
    other_columns,
)
from tallytree.graphs.formats.table.profiles import profile_codes
from tallytree.graphs.formats.table.rules.words import named_degrees
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import FaultyPoint, Points
from tallytree.io.reading import Findings
from tallytree.io.tables.numbers import plain_numbers
from tallytree.io.tables.table import Batch
from tallytree.io.tables.table_body import Body


def read_points(whole: Body, plan: GraphOptions, findings: Findings) -> Points:
    axes = [whole.find(name, "coordinates") for name in plan.coordinates]
    if len(set(axes)) < len(axes):
        raise InputError("coordinates names a column twice", option="coordinates", choices=whole.keys())
    label, metric = whole.find_optional(plan.label, "label"), plan.metric or "euclidean"
    marks = None if metric == "hamming" else whole.find_optional(plan.required, "required")
    body = whole.only([label, marks, *axes])
    if plan.missing and metric != "hamming":
        raise InputError("missing has a use only with the metric hamming", option="missing")
    coordinates = (profile_codes if metric == "hamming" else _coordinates)(body, axes, plan, findings)
    names = None
    if label is not None:
        names = distinct_names(
            cells_of(body, label).cast(pa.large_string()).combine_chunks(), body.name(label), findings
        )
    findings.notes.append(f"The rows were read as points, with the {metric} metric.")
    required = None if marks is None else marks_in(cells_of(body, marks), body.line)
    try:
        missing = ["0"] if metric == "hamming" else ()
        points = Points(coordinates, metric, names=names, missing=missing, required=required)
    except FaultyPoint as point:
        raise InputError(f"this point {point.fault}", body.line(point.row)) from None
    vars(points)["latitude_first"] |= axes == named_degrees(whole.headings)
    vars(points)["other_columns"] = other_columns(whole, sorted(set(range(whole.width)) - {label, *axes}))
    return points


def _coordinates(body: Body, axes: list[int], plan: GraphOptions, findings: Findings) -> NDArray[Any]:
    if len(floats := [own for axis in axes if (own := body.table.floats(axis)) is not None]) == len(axes):
        return np.column_stack(floats)
    points = has_decimal_points(plan, body.table.delimiter)

    def cells_in(batch: Batch) -> pa.StringArray:
        """Row by row."""
        columns = pa.concat_arrays([batch.column(axis) for axis in axes])
        cells = columns.take(np.arange(len(columns)).reshape(len(axes), -1).T.ravel())
        if (empty := cells.index("").as_py()) >= 0:
            row, axis = divmod(empty, len(axes))
            raise InputError(
                f"the coordinate {quoted(body.name(axes[axis]))} is empty; fill it in", int(batch.lines[row])
            )
        return cells

    runs = list(body.map(lambda batch: plain_numbers(cells_in(batch), points), findings))
    if len(plain := [run for run in runs if run is not None]) == len(runs):
        numbers = np.concatenate(plain, dtype=np.float64)
    else:
        cells = pa.chunked_array(body.map(cells_in))
        numbers = numbers_in(cells, "the coordinate", plan, findings, lambda at: body.line(at // len(axes)))
    return numbers.reshape(-1, len(axes))


def distinct_names(names: pa.Array, column: str, findings: Findings) -> pa.Array:
    """Each point needs a name of its own, so the second Portland becomes "Portland (2)"."""
    if not pc.all(pc.string_is_ascii(names)).as_py():
        names = pa.array([unicodedata.normalize("NFC", name) for name in names.to_pylist()], names.type)
    check_lengths(names)
    coded = names.dictionary_encode()
    faulty = np.ones(len(names), np.bool_)
    faulty[np.unique(coded.indices.to_numpy(), return_index=True)[1]] = False
    faulty |= np.asarray(pc.equal(names, ""))
    if not faulty.any():
        return names
    taken, uses, new = set(coded.dictionary.to_pylist()), Counter[str](), []
    for name in (name or "unnamed" for name in names.filter(faulty).to_pylist()):
        own = name
        while own in taken:
            uses[name] += 1
            own = f"{name} ({uses[name] + 1})"
        taken.add(own)
        new.append(own)
    findings.repairs["repeated or blank names told apart"] = len(new)
    findings.warnings.append(f"names under {quoted(column)} that are repeated or blank became {listed(new)}")
    return pc.replace_with_mask(names, faulty, pa.array(new, names.type))
