"""What `tallytree mst` prints."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from tallytree.errors import quoted
from tallytree.graphs.queries.bottleneck import BottleneckReport
from tallytree.graphs.queries.clusters import CutReport
from tallytree.graphs.report import Edge, TreeReport
from tallytree.words import counted, in_brief
from tallytree_app.cli.reading_report import print_report
from tallytree_app.cli.terminal import table_of

_ROWS_SHOWN = 50
_SIZES_SHOWN = 12


class AnsweredReport(TreeReport):
    """The result, with the answers that flags asked for."""

    clusters: CutReport | None = Field(None, exclude_if=lambda answer: answer is None)
    further_clusters: list[CutReport] = Field([], exclude_if=lambda answers: not answers)
    bottleneck: BottleneckReport | None = Field(None, exclude_if=lambda answer: answer is None)


def print_tree(report: AnsweredReport, saved: list[Path]) -> None:
    """The table answers the narrowest query asked: the path, the clusters, the graphs or the tree."""
    kind = "Maximum" if report.options.maximum else "Minimum"
    shape = "forest" if report.num_components > 1 else "tree"
    if report.num_graphs:
        shape += f" of {counted(report.num_graphs, 'graph')}"
    if report.completion and report.completion.num_required_edges:
        shape += " that keeps the required edges"
    title = (
        f"Network that joins {counted(report.sites.num_sites, 'site')}"
        if report.sites
        else f"{kind} spanning {shape}"
    )
    headline = f"{title}: {counted(report.num_tree_edges, 'edge')}, {_total(report)}"
    if report.clusters and not report.bottleneck:
        labels = sorted(
            report.clusters.labels[:_ROWS_SHOWN], key=lambda label: (label.cluster < 0, label.cluster)
        )
        members = [("noise" if at.cluster < 0 else at.cluster, at.vertex, at.graph) for at in labels]
        columns = ["Cluster", "Vertex", *(["Graph"] if report.graphs else [])]
        table = table_of(columns, (row[: len(columns)] for row in members), {0})
        count, rest = report.num_vertices, "vertices; --clusters clusters.csv saves all"
    elif report.graphs and not report.bottleneck:
        graphs = report.graphs[:_ROWS_SHOWN]
        totals = [(g.graph, g.vertices, g.components, in_brief(g.total_weight)) for g in graphs]
        table = table_of(["Graph", "Vertices", "Components", "Total weight"], totals, {1, 2, 3})
        count, rest = report.num_graphs or 0, "graphs; -o graphs.csv saves all"
    else:
        edges = (report.bottleneck or report).edges[:_ROWS_SHOWN]
        columns = ["Index", "Source", "Target", "Weight", *(["Status"] if report.completion else [])]
        rows = [(e.index, e.source, e.target, e.weight, "required" if e.required else "new") for e in edges]
        table = table_of(columns, (row[: len(columns)] for row in rows), {0, 3})
        count = report.bottleneck.num_edges if report.bottleneck else report.num_tree_edges
        rest = "edges of the path" if report.bottleneck else "edges; -o tree.csv saves all"
    facts = [("Shown", f"the first {_ROWS_SHOWN} {rest}")] if count > _ROWS_SHOWN else []
    size = [
        counted(report.num_vertices, "vertex", "vertices"),
        counted(report.num_edges, "edge"),
        counted(report.num_components, "component"),
    ]
    facts += [*_answers(report), *(("Saved", str(path)) for path in saved)]
    facts += [("In all" if report.graphs else "Graph", ", ".join(size)), ("Algorithm", report.algorithm)]
    print_report(report, headline, table, facts)


def _total(report: TreeReport) -> str:
    name = report.measure.name if report.measure.by_density else "weight"
    column = f" (the sum of {quoted(report.weight_column)})" if report.weight_column else ""
    return f"total {name} {report.total_weight}{report.measure.unit}{column}"


def _answers(report: AnsweredReport) -> Iterator[tuple[str, str]]:
    if report.sites:
        bound = f"none is below {report.lower_bound}{report.measure.unit}"
        yield (
            "Lightest",
            "yes: its lower bound proves it" if report.sites.proven_lightest else f"perhaps not; {bound}",
        )
    if plan := report.completion:
        yield "New", f"{counted(plan.num_new_edges, 'edge')}, weight {plan.new_weight}"
        yield "Required", f"{counted(plan.num_required_edges, 'edge')}, weight {plan.required_weight}"
    if path := report.bottleneck:
        ends = f"{quoted(path.source)} and {quoted(path.target)}"
        if path.weakest:
            route = f"on a path of {counted(path.num_edges, 'edge')} between {ends}"
            yield "Bottleneck", f"{_named(path.weakest)} at weight {path.weakest.weight}, {route}"
        else:
            yield "Bottleneck", f"none: {ends} are {'one vertex' if path.connected else 'not connected'}"
    for cut in [report.clusters, *report.further_clusters] if report.clusters else ():
        sizes = ", ".join(f"{size:,}" for size in cut.sizes[:_SIZES_SHOWN])
        more = ", …" if cut.num_clusters > _SIZES_SHOWN else ""
        at = cut.at_threshold(report.measure.unit)
        yield "Clusters", f"{cut.num_clusters:,}{at}" + f"; sizes {sizes}{more}" * bool(sizes)
        if cut.num_noise:
            yield "Noise", counted(cut.num_noise, "vertex", "vertices")
        yield from (("Warning", warning) for warning in cut.warnings)
    if report.uniqueness is not None:
        swap = report.uniqueness.swap
        other = swap and f"no: {_named(swap.add)} could replace {_named(swap.remove)} at the same weight"
        yield "Unique", other or "yes: no other tree has this weight"


def _named(edge: Edge) -> str:
    where = "" if edge.graph is None else f" in {quoted(edge.graph)}"
    return f"edge {edge.index} ({quoted(edge.source)} to {quoted(edge.target)}{where})"
