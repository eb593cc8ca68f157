"""Which rows are no data: totals, units, notes and ruled lines."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tallytree.graphs.formats.table.sniff.columns import columns_of
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Points
from tallytree.io import asides
from tallytree.io.body import Body
from tallytree.io.plan import Draft

_RULED = re.compile(r"[-=+: ]+|\(\d+ rows?\)")  # psql also counts the rows
_MOST_COMPARED = 60  # columns
_MOST_TYPED_NAMES = 100_000  # more than this come from a program
_MOST_TOTALS = 200


def settle_rows(body: Body, draft: Draft[GraphOptions]) -> None:
    """A vertex may be called Total, so the word is not enough: the row has a gap, stands last or adds up."""
    rows, matrix = body.top, draft.findings.format == "matrix"
    if draft.was_given("skip_lines") or len(rows) < 2 or (matrix and not body.header):
        return
    columns = columns_of(body, _MOST_COMPARED)
    numbers = asides.rough_numbers(rows, [column.at for column in columns if column.numeric])
    labelled = np.array([asides.has_total(" ".join(row.cells[:_MOST_COMPARED])) for row in rows])
    lone = np.array([len(row.filled) == 1 < len(row.cells) for row in rows])
    totals = [rows[at] for at in asides.summing_rows(numbers, labelled | lone)]
    totals += filter(
        asides.is_labelled_total, [r for r in rows if r is rows[-1] or len(r.filled) < body.width]
    )
    left_out = asides.asides_by_shape(body, rows) | {row.line: asides.TOTALS for row in totals}
    left_out |= {row.line: "a ruled line" for row in rows if all(map(_RULED.fullmatch, row.filled))}
    if matrix:  # only its labels tell which rows belong to it
        strangers = {
            row.line for row in rows if columns[0].textual and row.cells[0] not in filter(None, body.headings)
        }
        left_out = {line: why for line, why in left_out.items() if line in strangers}
    # In any language, a total stands last, adds up, and shares no name with the rows above.
    texts = [column for column in columns if column.textual]
    apart = len(rows) > 4 and texts and all(c.cells.count(rows[-1].cell(c.at)) < 2 for c in texts)
    adds_up = apart and not matrix and asides.summing_rows(numbers, np.arange(len(rows)) == len(rows) - 1)
    asides.settle_asides(draft, left_out, {rows[-1].line: asides.TOTALS} if adds_up and not totals else {})


def review(body: Body, content: Graph | Points, draft: Draft[GraphOptions]) -> None:
    """Point out the rows that name a vertex such as Subtotal, wherever they stand."""
    names = content.names
    if isinstance(names, range) or names.type != pa.large_string() or len(names) > _MOST_TYPED_NAMES:
        return
    if draft.plan.layout in ("edges", "points") and not draft.was_given("skip_lines"):
        totals = np.asarray(pc.match_substring_regex(names, asides.HAS_TOTAL, ignore_case=True))
        if totals.any() and isinstance(content, Graph):
            totals = totals[content.sources] | totals[content.targets]
        if 0 < len(rows := np.flatnonzero(totals).tolist()) <= _MOST_TOTALS:
            asides.settle_asides(draft, {}, dict.fromkeys(body.lines(rows), asides.TOTALS))
