"""Tables of edges, neighbours, distances or points. `sniff/` makes the plan, and a reader obeys it.

A file that no other format claims comes here.
"""

from contextlib import suppress

from tallytree.errors import InputError
from tallytree.graphs.formats import REGISTRY, metis
from tallytree.graphs.formats.table.cells import no_edges
from tallytree.graphs.formats.table.embeddings import embedding_column, read_embeddings
from tallytree.graphs.formats.table.layouts import graph_body, note_table, read_by_plan
from tallytree.graphs.formats.table.sniff import sniff
from tallytree.graphs.formats.table.sniff.bare_numbers import proven_reading
from tallytree.graphs.formats.table.sniff.rows import review
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Points
from tallytree.io.npy import NPY_MAGIC
from tallytree.io.opening import TABLE_ALIASES, TABLE_MAGIC, open_table
from tallytree.io.plan import Draft
from tallytree.io.records import Records
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source


def read(source: Source, options: GraphOptions) -> Graph | Points:
    if source.starts_with(NPY_MAGIC):
        from tallytree.graphs.formats.npy import read_npy

        return read_npy(source, options)
    findings = source.findings
    draft = Draft(options, findings)
    if proven := proven_reading(source, draft):
        return proven
    table = open_table(source, options, comment_marks="#%", words=True)
    if isinstance(table, Records) and (column := embedding_column(table, options)):
        return read_embeddings(table, column, draft)
    if not table.top:
        raise no_edges(source, table)
    try:
        sniff(source, table, draft)
        if findings.format == "metis":
            findings.delimiter, findings.plan = None, {"encoding": findings.encoding}
            return metis.read(source, options)
        body = graph_body(table, draft.plan, findings.format)
        content = read_by_plan(body, draft.plan, findings)
    except InputError:
        with suppress(InputError):  # the plan may be at fault itself
            note_table(graph_body(table, draft.plan, findings.format), draft.plan, findings, read=False)
        raise
    review(body, content, draft)
    note_table(body, draft.plan, findings, read=True)
    return content


_ALIASES = (*TABLE_ALIASES, "edgelist", "snap", "konect")
REGISTRY.register(Format("table", lambda *_: Match.LAST_RESORT, read, aliases=_ALIASES, magic=TABLE_MAGIC))
REGISTRY.register(Format("counted", lambda *_: Match.NO, read, aliases=("algs4", "counted-edgelist")))
REGISTRY.register(Format("matrix", lambda *_: Match.NO, read, aliases=("phylip", "distances")))
REGISTRY.register(Format("points", lambda *_: Match.NO, read, aliases=("npy",), magic=(NPY_MAGIC,)))
