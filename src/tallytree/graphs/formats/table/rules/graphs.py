"""Whether a column of an edge table says which graph each edge is in."""

import pyarrow.compute as pc

from tallytree.errors import quoted
from tallytree.graphs.formats.table.rules import edges, words
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.sniff.columns import Column, columns_of
from tallytree.io.sniff.decision import Proposal, in_doubt
from tallytree.io.tables.table import Batch
from tallytree.io.tables.table_body import Body

_ONE_GRAPH = Proposal({"graph_column": "none"}, "All the edges are one graph.")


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
    proposals = [
        Proposal(
            {"graph_column": column.key},
            f"Column {quoted(column.key)} says which graph each edge is in. Each graph gets its own tree.",
        )
        for column in likely
    ]
    return in_doubt("the table may hold several graphs", *proposals, _ONE_GRAPH) if likely else []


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
