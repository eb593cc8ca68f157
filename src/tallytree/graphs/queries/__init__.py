"""What can be asked of a finished tree. Each module declares one query and answers it."""

from typing import Any

from tallytree.graphs.finished import FinishedTree
from tallytree.graphs.queries import bottleneck, clusters, each_graph, uniqueness
from tallytree.queries import Query

QUERIES: tuple[Query[FinishedTree, Any, Any], ...] = (
    clusters.QUERY,
    bottleneck.QUERY,
    uniqueness.QUERY,
    each_graph.QUERY,
)
