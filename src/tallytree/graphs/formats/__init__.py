"""Graph files. Each format has a module here, which registers it."""

from typing import TYPE_CHECKING

from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.registry import Registry

if TYPE_CHECKING:
    from tallytree.graphs.base_graph import BaseGraph
    from tallytree.graphs.points import Points

REGISTRY: "Registry[BaseGraph | Points, GraphOptions]" = Registry(__name__)
