"""Graph files. Each format has a module here, which registers it."""

from typing import TYPE_CHECKING

from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.registry import Registry

if TYPE_CHECKING:  # `Graph.from_table` reads through the registry
    from tallytree.graphs.graph import Graph
    from tallytree.graphs.points import Points

REGISTRY: "Registry[Graph | Points, GraphOptions]" = Registry(__name__)
