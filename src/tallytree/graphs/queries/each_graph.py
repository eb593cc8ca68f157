"""The query `graphs`: a page of the graphs of a job that has many."""

from pydantic import BaseModel, Field

from tallytree.graphs.finished import GRAPHS, FinishedTree
from tallytree.graphs.query_options import Page
from tallytree.graphs.report import GraphTotals
from tallytree.queries import Query


class GraphPage(BaseModel, defer_build=True):
    num_graphs: int
    offset: int
    graphs: list[GraphTotals] = Field(description="A page of the graphs, in the file's order.")


def _answer(tree: FinishedTree, asked: Page) -> GraphPage:
    from tallytree.graphs.totals import graph_table, graph_totals

    forest = tree.load_forest().graph
    table = graph_table(forest, asked.offset, asked.offset + asked.limit)
    return GraphPage(num_graphs=forest.num_graphs, offset=asked.offset, graphs=graph_totals(table))


QUERY = Query(
    "graphs", "Page through the totals of each graph", Page, GraphPage, _answer, needs=GRAPHS, light=True
)
