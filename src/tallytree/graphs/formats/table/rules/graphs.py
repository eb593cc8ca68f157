"""Whether a column of an edge table says which graph each edge is in."""

from collections.abc import Callable, Iterable

import pyarrow as pa
import pyarrow.compute as pc

from tallytree.errors import InputError, quoted
from tallytree.graphs.formats.table.rules import edges, layout, words
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.sniff.columns import Column, columns_of, keys
from tallytree.io.sniff.decision import Proposal, in_doubt, question
from tallytree.io.tables.table import Batch
from tallytree.io.tables.table_body import Body

ONLY_EDGES = "only a table with a row for each edge can hold many graphs"
_ONE_GRAPH = Proposal({"graph_column": "none"}, "All the edges are one graph.")


def refuse_points(body: Body, plan: GraphOptions) -> None:
    """Naming the column of graphs does not make coordinates the ends of edges."""
    if plan.names_graphs and not (plan.layout or plan.source or plan.target):
        likeliest = layout.layouts(body)[0]
        if likeliest.options["layout"] == "points" and not likeliest.doubt:
            remedy = "leave graph_column unset or, if they are edges, set layout"
            raise InputError(
                f"the rows look like points, and {ONLY_EDGES}", None, "layout", ["edges"], remedy
            )


def graph_column(body: Body, plan: GraphOptions) -> list[Proposal]:
    """Its header must suggest it. Whether equal names are then one vertex, only the user can say."""
    if plan.graph_column or not body.header:
        return []
    taken = [
        body.find_optional(getattr(plan, option), option)
        for option in ("source", "target", "weight", "required")
    ]
    columns = columns_of(body)
    free = [column for column in columns if column.at not in taken]
    ends = [at for at in taken[:2] if at is not None]
    if len(free) + len(ends) < 3:
        return []
    likely = [column for column in free if column.says(words.GRAPH) and _varies(body, column)]
    if suspects := [column for column in free if column.says(words.MAY_BE_GRAPH)]:
        pairs = edges.named_pairs(free) or edges.unnamed_pairs(free)
        ends = ends or [end.at for pair in pairs[:1] for end in pair]
        likely += [column for column in suspects if _pairs_recur(body, column, ends)]
    return _readings(keys(likely)) if likely else []


def ask_about_attributes(
    names: Iterable[str], cells_of: Callable[[str], pa.Array], options: GraphOptions
) -> None:
    """The same for a bare list of edges that is no table."""
    free = (name for name in names if name not in (options.weight, options.required))
    suspects = [] if options.graph_column else [name for name in free if words.says(name, words.GRAPH)]
    if likely := [name for name in suspects if len(cells_of(name).unique()) > 1]:
        raise question(_readings(likely))


def _readings(columns: list[str]) -> list[Proposal]:
    """Where one of these columns may tell graphs apart."""
    text = "says which graph each edge is in. Each graph gets its own tree."
    proposals = (Proposal({"graph_column": column}, f"Column {quoted(column)} {text}") for column in columns)
    return in_doubt("the edges may be those of several graphs", *proposals, _ONE_GRAPH)


def _varies(body: Body, column: Column) -> bool:
    """The first graph may fill the whole top of the table."""
    if len(column.values) > 1 or body.table.is_short:
        return len(column.values) > 1

    def has_another(batch: Batch) -> bool:
        return bool(set(pc.unique(batch.column(column.at)).to_pylist()) - column.values - {""})

    return any(body.only([column.at]).map(has_another, ragged=True))


def _pairs_recur(body: Body, column: Column, ends: list[int]) -> bool:
    """Whether some ends are joined again under another of the column's values."""
    rows = {(row.cell(column.at), frozenset(map(row.cell, ends))) for row in body.top}
    return len(ends) == 2 and column.at not in ends and len({pair for _, pair in rows}) < len(rows)
