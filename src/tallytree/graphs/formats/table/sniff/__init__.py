"""Fills in the plan of a graph's table: format, header, rows to pass over, layout, and then the columns."""

from tallytree.errors import InputError
from tallytree.graphs.formats.table.cells import no_edges
from tallytree.graphs.formats.table.counted import counted_body
from tallytree.graphs.formats.table.sniff.bare_numbers import format_of, is_open
from tallytree.graphs.formats.table.sniff.edges import settle_edges
from tallytree.graphs.formats.table.sniff.header import header_signs, matrix_signs
from tallytree.graphs.formats.table.sniff.layout import settle_layout, settle_neighbours
from tallytree.graphs.formats.table.sniff.points import settle_points
from tallytree.graphs.formats.table.sniff.profiles import (
    profile_signs,
    settle_profile_metric,
    settle_profiles,
)
from tallytree.graphs.formats.table.sniff.rows import settle_rows
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.body import body_of
from tallytree.io.header import find_header
from tallytree.io.plan import Draft
from tallytree.io.source import Source
from tallytree.io.table import Table


def sniff(source: Source, table: Table, draft: Draft[GraphOptions]) -> None:
    """Also settles the format, which is `metis` where the file turns out to be no table."""
    settle_profile_metric(table, draft)
    given, findings = draft.plan, draft.findings
    if given.metric == "hamming":
        findings.format = "points"
        find_header(table, draft, profile_signs())
        if not (body := body_of(table, draft.plan)).top:
            raise InputError("there are no points")
        settle_profiles(body, draft)
        return
    format = findings.format = format_of(source, table, draft)
    if format == "counted" and counted_body(table).top:
        settle_edges(counted_body(table), draft, known=True)
    if format in ("counted", "metis"):
        return
    find_header(table, draft, matrix_signs(table) if format == "matrix" else header_signs(given))
    settle_rows(body_of(table, draft.plan), draft)
    if format == "matrix":
        return
    body = body_of(table, draft.plan)
    if not body.top:
        raise InputError("there are no points") if format == "points" else no_edges(source, table)
    if is_open(given):
        settle_layout(body, draft)
    if format == "points" or draft.plan.layout == "points":
        findings.format = "points"
        settle_points(body, draft)
    elif draft.plan.layout == "neighbours":
        settle_neighbours(body, draft)
    else:
        settle_edges(body, draft)
