"""Rows of a graph's table that may be no data, beside those that any table has."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats.table.spellings import MOST_TYPED_NAMES
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Points
from tallytree.io.sniff import rows
from tallytree.io.sniff.decision import Proposal, in_doubt
from tallytree.io.tables.table import Batch
from tallytree.io.tables.table_body import Body

_MOST_LINES_OFFERED = 500
_NO_NUMBER = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"]


def asides(body: Body, plan: GraphOptions, format: str) -> list[Proposal]:
    """Only its labels tell which rows belong to a matrix."""
    if format != "matrix":
        return rows.rows_of_no_data(body, plan)
    labels = set(filter(None, body.headings))
    strangers = [row.line for row in body.top if row.cells[0] not in labels]
    if not body.header or 2 * len(strangers) > len(body.top):
        return []
    return rows.rows_of_no_data(body, plan, among=strangers)


def strays(body: Body, content: BaseGraph | Points, plan: GraphOptions) -> list[Proposal]:
    """In the whole file: edges to NA among numbered vertices, and to a Subtotal that sums several others."""
    names = content.names
    typed = (
        not isinstance(names, range) and names.type == pa.large_string() and len(names) <= MOST_TYPED_NAMES
    )
    if not (typed and isinstance(content, BaseGraph)) or plan.layout != "edges":
        return []
    missing = np.asarray(pc.is_in(pc.ascii_lower(names), pa.array(_NO_NUMBER)))
    if missing.any() and len(names) > 3 and (missing | np.asarray(pc.ascii_is_decimal(names))).all():
        edges = np.flatnonzero(missing[content.sources] | missing[content.targets])[
            :_MOST_LINES_OFFERED
        ].tolist()
        return rows.passing_over(plan, [], dict.fromkeys(body.lines(edges), "edges that lack an end"))
    named = np.asarray(pc.match_substring_regex(names, rows.HAS_TOTAL, ignore_case=True))
    if not named.any() or plan.unweighted or body.table.is_short:
        return []
    suspects = named[content.sources] | named[content.targets]
    sums = rows.summing_rows(content.weights[None].astype(np.float64), suspects)
    return rows.passing_over(plan, [], dict.fromkeys(body.lines(sums) if sums else [], rows.TOTALS))


def gaps(body: Body, plan: GraphOptions, refusal: InputError) -> list[Proposal]:
    """Where a row was refused for a cell too few or too many: to leave out all such rows, if they are few."""
    numbers = [body.find_optional(name, "weight") for name in (plan.weight, *plan.coordinates)]
    ends = [body.find_optional(name, "source") for name in (plan.source, plan.target, plan.graph_column)]

    def lacking(batch: Batch) -> tuple[NDArray[np.int64], int]:
        found = batch.filled[body.width :].any(axis=0)
        for columns, marks in ((numbers, _NO_NUMBER), (ends, [""])):
            for cells in (batch.column(column) for column in columns if column is not None):
                found |= np.asarray(pc.is_in(pc.ascii_lower(cells), pa.array(marks)))
        return batch.lines[found], len(batch)

    parts = list(body.map(lacking, ragged=True))
    lines = [line for some, _ in parts for line in some[: _MOST_LINES_OFFERED + 1].tolist()]
    if refusal.line not in lines or len(lines) > min(_MOST_LINES_OFFERED, sum(size for _, size in parts) / 2):
        return []
    text = f"{rows.lines_are(lines)} left out, for a cell too few or too many."
    without = Proposal({"skip_lines": [*plan.skip_lines, *lines]}, text, unmended=True)
    return in_doubt(refusal.cause, without, line=refusal.line)
