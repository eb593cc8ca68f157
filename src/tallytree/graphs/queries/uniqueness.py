"""Whether another tree has the same weight.

The search runs again with ties going to the edges outside the tree. It returns the same edges only where
no other tree is as good. An edge that it adds can replace the weakest edge on the tree's path between its
ends. Required edges are given, so only the new ones count.
"""

import numpy as np

from tallytree.graphs.forest import Forest, edge_table, edges_of
from tallytree.graphs.graph import Graph
from tallytree.graphs.options import TreeRules
from tallytree.graphs.queries.bottleneck import path_between
from tallytree.graphs.report import Swap, Uniqueness
from tallytree.graphs.search.edge_search import search


def uniqueness(graph: Graph, forest: Forest, rules: TreeRules) -> Uniqueness:
    outside = np.ones(graph.num_edges, np.bool_)
    outside[forest.indices] = False
    if graph.required is not None:
        outside &= ~graph.required
    rivals = np.flatnonzero(outside)
    order = np.concatenate([rivals, forest.indices])
    reordered = Graph(
        graph.sources[order],
        graph.targets[order],
        graph.weights[order],
        graph.num_vertices,
        required=None if graph.required is None else graph.required[order],
    )
    found = search(reordered, rules)[0]
    if not len(found) or found[0] >= len(rivals):
        return Uniqueness(unique=True, swap=None)

    forest.check_room("a swap in a tree")
    added = order[found[:1]]
    _, path = path_between(forest, int(graph.sources[added[0]]), int(graph.targets[added[0]]))
    if forest.graph.required is not None:
        path = path[~forest.graph.required[path]]
    (remove,) = edges_of(forest.edge_table(path[[forest.weakest(path)]]))
    (add,) = edges_of(edge_table(graph, added, added))
    return Uniqueness(unique=False, swap=Swap(remove=remove, add=add))
