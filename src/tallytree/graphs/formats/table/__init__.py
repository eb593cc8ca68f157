"""Tables of edges, neighbours, distances or points. `rules/` propose the plan, and a reader obeys it.

A file that no other format claims comes here.
"""

from contextlib import suppress

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY, metis
from tallytree.graphs.formats.table.cells import no_edges
from tallytree.graphs.formats.table.embeddings import embedding_column, read_embeddings
from tallytree.graphs.formats.table.layouts import graph_body, read_by_plan, view_of
from tallytree.graphs.formats.table.npy import read_npy
from tallytree.graphs.formats.table.rules import plan_of, rows
from tallytree.graphs.formats.table.rules.formats import format_of, proven_reading
from tallytree.graphs.formats.table.rules.profiles import known_profiles
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Points
from tallytree.io.npy import NPY_MAGIC
from tallytree.io.reading import Findings
from tallytree.io.registry import Format, Match
from tallytree.io.sniff.decision import Question, decide, question
from tallytree.io.sniff.open_table import TABLE_ALIASES, TABLE_MAGIC, open_table
from tallytree.io.sniff.trial import FirstRows
from tallytree.io.source import Source
from tallytree.io.tables.arrow_files import Records
from tallytree.io.tables.table_body import Body


def read(source: Source, options: GraphOptions) -> BaseGraph | Points:
    if source.starts_with(NPY_MAGIC):
        return read_npy(source, options)
    findings = source.findings
    if proven := proven_reading(source, options):
        return proven
    table = open_table(source, options, comment_marks="#%", words=True)
    if isinstance(table, Records) and (column := embedding_column(table, options)):
        return read_embeddings(table, column, options, findings)
    if not table.top:
        raise no_edges(source, table)
    plan = decide(known_profiles(table, options), options, findings)
    try:
        findings.format = format_of(source, table, plan)
        if findings.format == "metis":
            findings.delimiter, findings.plan = None, {"encoding": findings.encoding}
            return metis.read(source, options)
        table = FirstRows(table) if findings.trial and findings.format != "counted" else table
        plan = plan_of(source, table, plan)
        return _read(graph_body(table, plan, findings.format), plan, findings)
    except InputError:
        with suppress(InputError):  # the plan may be at fault itself
            plan = options.model_copy(update=findings.plan)
            body = graph_body(table, plan, findings.format)
            findings.layout, findings.view = plan.layout, view_of(body, plan, findings.format, read=None)
        raise


def _read(body: Body, plan: GraphOptions, findings: Findings) -> BaseGraph | Points:
    try:
        content = read_by_plan(body, plan, findings)
    except InputError as refusal:
        by_row = findings.format in ("table", "points") and plan.metric != "hamming"
        asked = isinstance(refusal, Question)
        if by_row and refusal.line and not asked and (proposals := rows.gaps(body, plan, refusal)):
            raise question(proposals) from None
        raise
    plan = decide(rows.strays(body, content, plan), plan, findings)
    findings.layout, findings.view = plan.layout, view_of(body, plan, findings.format, read=content)
    return content


_ALIASES = (*TABLE_ALIASES, "edgelist", "snap", "konect")
REGISTRY.register(Format("table", lambda *_: Match.LAST_RESORT, read, aliases=_ALIASES, magic=TABLE_MAGIC))
REGISTRY.register(Format("counted", lambda *_: Match.NO, read, aliases=("algs4", "counted-edgelist")))
REGISTRY.register(Format("matrix", lambda *_: Match.NO, read, aliases=("phylip", "distances")))
REGISTRY.register(Format("points", lambda *_: Match.NO, read, aliases=("npy",), magic=(NPY_MAGIC,)))
