"""Points from a column of lists of numbers, as Parquet files and data frames hold embeddings."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tallytree.errors import InputError, quoted, unclear
from tallytree.graphs.base_graph import OtherColumns
from tallytree.graphs.formats.table.points import distinct_names
from tallytree.graphs.formats.table.rules import words
from tallytree.graphs.graph_options import ROLES, GraphOptions
from tallytree.graphs.points import Points
from tallytree.io.reading import Findings, View
from tallytree.io.tables.arrow_files import Records

_FIRST_LINE = 2


def embedding_column(table: Records, plan: GraphOptions) -> str | None:
    """The column to read, unless the options or the other columns' names say that the table holds more."""
    lists = [field.name for field in table.schema if _holds_vectors(field.type)]
    if plan.coordinates:
        return plan.coordinates[0] if plan.coordinates in ([name] for name in lists) else None
    others = [name for name in table.schema.names if name not in lists]
    has_more = words.named_degrees(others) or words.named_axes(others) or words.named_ends(others)
    if not lists or has_more or plan.source or plan.target or plan.layout not in (None, "points"):
        return None
    if len(lists) > 1:
        raise unclear("several columns hold lists of numbers", "coordinates", lists)
    return str(lists[0])


def read_embeddings(table: Records, column: str, plan: GraphOptions, findings: Findings) -> Points:
    rows = table.whole()
    findings.format = findings.layout = "points"
    if len(set(rows.column_names)) < rows.num_columns or plan.skip_lines not in ([], ["none"]):
        raise InputError("beside embeddings, columns need names of their own, and no line can be left out")
    if not len(rows):
        raise InputError("there are no points")
    label = plan.label or _likely_label(rows)
    if label != "none" and (label not in rows.column_names or pa.types.is_nested(rows[label].type)):
        raise unclear(f"there is no column of names {quoted(label)}", "label", [*rows.column_names, "none"])
    metric = plan.metric or "euclidean"
    findings.plan |= {"layout": "points", "coordinates": [column], "label": label, "metric": metric}
    findings.notes.append(f"The lists were read as points, with the {metric} metric.")
    view = View.of_names(rows.column_names, {label: "name", column: "coordinate"})
    findings.view = View(view.columns, ROLES["points"])

    lengths = np.asarray(pc.list_value_length(rows[column]).fill_null(0))
    for row in np.flatnonzero((lengths != lengths[0]) | (lengths == 0))[:1].tolist():
        cause = (
            f"has {lengths[row]:,} numbers, and the first has {lengths[0]:,}" if lengths[row] else "is empty"
        )
        raise InputError(f"the list under {quoted(column)} {cause}", _FIRST_LINE + row)
    values = np.asarray(pc.list_flatten(rows[column])).reshape(len(rows), -1)
    names = None
    if label != "none":
        names = distinct_names(
            rows[label].cast(pa.large_string()).fill_null("").combine_chunks(), label, findings
        )
    points = Points(values, metric, names=names, missing=plan.missing)
    others = rows.select([name for name in rows.column_names if name not in (column, label)])
    vars(points)["other_columns"] = OtherColumns(others.column_names, others.column)
    return points


def _holds_vectors(kind: pa.DataType) -> bool:
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    return bool(is_list and (pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type)))


def _likely_label(rows: pa.Table) -> str:
    """The first column of names or ids in which all differ. Other text may be whole documents."""
    for name, cells in zip(rows.column_names, rows.columns, strict=True):
        plain = cells.type in (pa.string(), pa.large_string()) or pa.types.is_integer(cells.type)
        if plain and words.says(name, f"{words.NAME}|{words.ID}|word") and len(cells.unique()) == len(cells):
            return str(name) or "none"
    return "none"
