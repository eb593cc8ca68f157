"""Graph files. Each format has a module here, which registers it."""

from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Points
from tallytree.io.registry import Registry

REGISTRY: Registry[Graph | Points, GraphOptions] = Registry(__name__)
