"""Fills in the plan of a graph's table. Nothing else about such a table guesses."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tallytree.errors import InputError
from tallytree.graphs.formats.table.cells import no_edges
from tallytree.graphs.formats.table.counted import counted_body
from tallytree.graphs.formats.table.sniff.bare_numbers import format_of, is_open
from tallytree.graphs.formats.table.sniff.edges import settle_edges
from tallytree.graphs.formats.table.sniff.header import header_signs, matrix_signs
from tallytree.graphs.formats.table.sniff.layout import (
    doubt_edges,
    holds_neighbours,
    holds_points,
    settle_neighbours,
)
from tallytree.graphs.formats.table.sniff.points import settle_points
from tallytree.graphs.formats.table.sniff.weights import holds_numbers
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Points
from tallytree.io import asides
from tallytree.io.body import Body, body_of
from tallytree.io.header import find_header
from tallytree.io.plan import Draft
from tallytree.io.source import Source
from tallytree.io.table import Table

_MOST_COMPARED = 60  # columns
_MOST_TYPED_NAMES = 100_000  # more than this come from a program
_MOST_TOTALS = 200


def sniff(source: Source, table: Table, draft: Draft[GraphOptions]) -> None:
    """Also settles the format, which is `metis` where the file turns out to be no table."""
    given, findings = draft.plan, draft.findings
    findings.format = format_of(source, table, draft)
    if findings.format == "matrix":
        find_header(table, draft, matrix_signs(table))
    elif findings.format == "counted" and counted_body(table).top:
        settle_edges(counted_body(table), draft, known=True)
    elif findings.format in ("table", "points"):
        find_header(table, draft, header_signs(given))
        _settle_rows(body_of(table, draft.plan), draft)
        if not (body := body_of(table, draft.plan)).top:
            raise (
                InputError("there are no points") if findings.format == "points" else no_edges(source, table)
            )
        if findings.format == "points" or (is_open(given) and holds_points(body, draft)):
            findings.format = "points"
            settle_points(body, draft)
        elif given.layout == "neighbours" or (is_open(given) and holds_neighbours(body, draft)):
            settle_neighbours(body, draft)
        else:
            ends = settle_edges(body, draft)
            if is_open(given):
                doubt_edges(body, ends, draft)


def _settle_rows(body: Body, draft: Draft[GraphOptions]) -> None:
    """Pass over totals, units and notes. A vertex may be called Total, so the word is not enough."""
    rows, columns = body.top, range(min(body.width, _MOST_COMPARED))
    if draft.was_given("skip_lines") or len(rows) < 2:
        return
    labelled = [
        any(asides.has_total(c) for c in row.cells[:_MOST_COMPARED] if c[:1].isalpha()) for row in rows
    ]
    suspects = np.array(labelled) | [len(row.filled) == 1 < len(row.cells) for row in rows]
    totals = [row for row in rows if row is rows[-1] or len(row.filled) < body.width]
    totals = list(filter(asides.is_labelled_total, totals)) if suspects.any() else []
    if suspects.any():
        numbers = asides.rough_numbers(
            rows, [column for column in columns if holds_numbers(body.sample(column))]
        )
        totals += [rows[at] for at in asides.summing_rows(numbers, suspects)]
    left_out = asides.asides_by_shape(body, rows) | {row.line: asides.TOTALS for row in totals}
    asides.settle_asides(draft, left_out, {})


def review(body: Body, content: Graph | Points, draft: Draft[GraphOptions]) -> None:
    """Point out the rows that name a vertex such as Subtotal, wherever they stand."""
    names = content.names
    typed = (
        not isinstance(names, range)
        and pa.types.is_large_string(names.type)
        and len(names) <= _MOST_TYPED_NAMES
    )
    if typed and draft.plan.layout in ("edges", "points") and not draft.was_given("skip_lines"):
        totals = np.asarray(pc.match_substring_regex(names, asides.HAS_TOTAL, ignore_case=True))
        if totals.any() and isinstance(content, Graph):
            totals = totals[content.sources] | totals[content.targets]
        if 0 < len(rows := np.flatnonzero(totals).tolist()) <= _MOST_TOTALS:
            asides.settle_asides(draft, {}, dict.fromkeys(body.lines(rows), asides.TOTALS))
