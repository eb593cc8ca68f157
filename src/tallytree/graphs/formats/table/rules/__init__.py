"""The rules of a graph's table, in the order in which they are put to the decision."""

from functools import partial

from tallytree.errors import InputError
from tallytree.graphs.formats.table.cells import no_edges
from tallytree.graphs.formats.table.counted import counted_body
from tallytree.graphs.formats.table.rules import edges, graphs, layout, points, profiles, words
from tallytree.graphs.formats.table.rules.formats import is_open
from tallytree.graphs.formats.table.rules.header import is_header, matrix_signs
from tallytree.graphs.formats.table.rules.rows import asides
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.sniff.decision import decide, evident
from tallytree.io.sniff.header import Signs, header_of
from tallytree.io.source import Source
from tallytree.io.tables.table import Table
from tallytree.io.tables.table_body import Body, body_of

_COLUMNS = {
    "edges": (graphs.graph_column, edges.ends, edges.weight),
    "neighbours": (layout.weights_of_neighbours,),
    "points": (points.ranges, profiles.alleles_or_numbers, points.axes, points.metric, points.label),
    "profiles": (points.ranges, profiles.label, profiles.loci),
}


def plan_of(source: Source, table: Table, plan: GraphOptions) -> GraphOptions:
    """The format is settled by now."""
    findings, format = source.findings, source.findings.format
    if plan.names_graphs and (format != "table" or plan.layout not in (None, "edges")):
        plan.refuse_any(["graph_column"], graphs.ONLY_EDGES)
    if format == "counted":
        body = counted_body(table)
        return edges.plan_of_counted(body, plan, findings) if body.top else plan
    signs = Signs(profiles.is_header if plan.metric == "hamming" else partial(is_header, plan=plan))
    signs = matrix_signs(table) if format == "matrix" else signs
    plan = decide(header_of(table, plan, signs), plan, findings)
    plan = decide(asides(body_of(table, plan), plan, format), plan, findings)
    if format == "matrix":
        return plan
    if not (body := body_of(table, plan)).top:
        raise InputError("there are no points") if format == "points" else no_edges(source, table)
    graphs.refuse_points(body, plan)
    stated = evident(layout="points" if format == "points" else "edges")
    plan = decide(
        layout.layouts(body) if is_open(plan) or _marks_places(body, plan) else stated, plan, findings
    )
    if plan.layout == "points":
        findings.format = "points"
        plan.refuse_any(("source", "target", "weight"), "points have no ends and no weights")
    alleles = plan.layout == "points" and plan.metric == "hamming"
    for rule in _COLUMNS["profiles" if alleles else str(plan.layout)]:
        plan = decide(rule(body, plan), plan, findings)
    return plan


def _marks_places(body: Body, plan: GraphOptions) -> bool:
    """`required` alone says that the rows are edges, unless there are columns for a place."""
    has_places = words.named_degrees(body.headings) or words.named_axes(body.headings)
    return bool(has_places) and is_open(plan.model_copy(update={"required": None}))
