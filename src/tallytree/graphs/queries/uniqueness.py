"""Whether another tree has the same weight.

The search runs again with ties going to the edges outside the tree. It returns the same edges only where
no other tree is as good. An edge that it adds can replace the weakest edge on the tree's path between its
ends. Required edges are given, so only the new ones count.
"""

from typing import TYPE_CHECKING, cast

from tallytree.graphs.finished import EDGE_LIST, FinishedTree
from tallytree.graphs.options import TreeRules
from tallytree.graphs.report import Swap, Uniqueness, edges_of
from tallytree.options import Options
from tallytree.queries import Query

if TYPE_CHECKING:
    from tallytree.graphs.forest import Forest
    from tallytree.graphs.graph import Graph


def _answer(tree: FinishedTree, _: Options) -> Uniqueness:
    from tallytree.graphs.search.edge_search import estimated_seconds

    if (known := tree.load_report().uniqueness) is not None:
        return known
    graph = cast("Graph", tree.load_input())
    tree.expect(estimated_seconds(graph, tree.rules))
    return check_uniqueness(graph, tree.load_forest(), tree.rules)


QUERY = Query(
    "uniqueness",
    "Say whether another tree has the same weight",
    Options,
    Uniqueness,
    _answer,
    needs=EDGE_LIST,
)


def check_uniqueness(graph: "Graph", forest: "Forest", rules: TreeRules) -> Uniqueness:
    import numpy as np

    from tallytree.graphs.forest import edge_table, subgraph
    from tallytree.graphs.search.edge_search import search

    outside = np.ones(graph.num_edges, np.bool_)
    outside[forest.indices] = False
    if graph.required is not None:
        outside &= ~graph.required
    rivals = np.flatnonzero(outside)
    order = np.concatenate([rivals, forest.indices])
    found = search(subgraph(graph, order), rules)[0]
    if not len(found) or found[0] >= len(rivals):
        return Uniqueness(unique=True, swap=None)

    forest.check_room("a swap in a tree")
    added = order[found[:1]]
    _, path = forest.path(int(graph.sources[added[0]]), int(graph.targets[added[0]]))
    if forest.graph.required is not None:
        path = path[~forest.graph.required[path]]
    (remove,) = edges_of(forest.edge_table(path[[forest.weakest(path)]]))
    (add,) = edges_of(edge_table(graph, added, added))
    return Uniqueness(unique=False, swap=Swap(remove=remove, add=add))
