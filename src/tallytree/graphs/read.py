"""`read_graph` as the library offers it: with its options typed and described."""

from collections.abc import Sequence
from typing import Any, Literal, Unpack

from tallytree.graphs import formats
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions, Metric
from tallytree.graphs.points import Points
from tallytree.io.keywords import Column, FileKeywords, lists_options
from tallytree.io.source import File


class GraphKeywords(FileKeywords, total=False):
    layout: Literal["edges", "distances", "adjacency", "points", "neighbours"] | None
    source: Column | None
    target: Column | None
    weight: Column | None
    required: Column | None
    ignore_case: bool | None
    metric: Metric | None
    missing: Sequence[str]
    label: Column | None
    coordinates: Sequence[Column] | Column


@lists_options(GraphOptions)
def read_graph(file: File | Any, **options: Unpack[GraphKeywords]) -> Graph | Points:
    """Read a graph or points. The format and layout are recognised from the content.

    Args:
        file: A path, a binary file, or a pandas, Polars or Arrow table.
        **options: How to read it, where that is ambiguous. Most files need none.

    Returns:
        A `Graph`, or `Points` for coordinates and allele profiles. Its `reading` says what was assumed.

    Raises:
        InputError: The file cannot be read, or needs an option.

    >>> tt.read_graph("examples/cables.csv", weight="metres")
    <Graph: 5 vertices, 8 edges>
    >>> tt.read_graph("examples/places.csv")
    <Points: 26 in 2 dimensions, haversine>
    """
    return formats.read_graph(file, **options)
