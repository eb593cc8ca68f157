"""A whole spanning-tree job, from file to result, as the workers and the command line run it."""

from tallytree.graphs.api import find_tree
from tallytree.graphs.formats import read_graph
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.options import TreeOptions
from tallytree.graphs.points import Points
from tallytree.graphs.tree import SpanningTree
from tallytree.io.source import File
from tallytree.progress import stage


def read_tree_input(file: File, options: TreeOptions, timings: dict[str, float]) -> Graph | Points:
    with stage("read", timings):
        return read_graph(file, **GraphOptions.part_of(options).model_dump())


def run_tree(file: File, options: TreeOptions) -> SpanningTree:
    timings: dict[str, float] = {}
    return find_tree(read_tree_input(file, options, timings), options, timings)
