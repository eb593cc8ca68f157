"""From a file to its graph or points, by whichever of the formats it is in."""

from typing import Any, Unpack

from tallytree.errors import InputError
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.maps import is_map
from tallytree.graphs.graph import Graph, as_graph
from tallytree.graphs.graph_options import MATRIX_LAYOUTS, GraphOptions
from tallytree.graphs.points import Points
from tallytree.graphs.sites import with_sites
from tallytree.io.source import File, Source
from tallytree.keywords import GraphKeywords
from tallytree.options import lists_options


@lists_options(GraphOptions)
def read_graph(file: File | Any, **options: Unpack[GraphKeywords]) -> Graph | Points:
    """Read a graph or points. The format and layout are recognised from the content.

    Args:
        file: A path, a binary file, a pandas, Polars or Arrow table, or a GeoDataFrame.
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
    given = GraphOptions.parse(options)
    source = Source(file, given)
    content = REGISTRY.read(source, given)
    graph = content if isinstance(content, Points) else as_graph(content)
    reading = source.findings.reading()
    has_edges = isinstance(graph, Graph)
    unused = {
        "required": given.required not in (None, "", "none") and graph.required is None,
        "layer": given.layer and not is_map(reading),
        "graph_column": given.names_graphs and getattr(graph, "graphs", None) is None,
        "ignore_case": given.ignore_case and reading.layout not in ("edges", "neighbours"),
        "layout": given.layout not in (None, "edges", reading.layout),
        **{
            name: has_edges and not is_map(reading) and getattr(given, name)
            for name in ("metric", "label", "coordinates")
        },
        "missing": has_edges and given.missing and given.layout not in MATRIX_LAYOUTS,
    }
    for option in filter(unused.get, unused):
        cause = f"{option.replace('_', ' ')} does not apply to this {reading.format} file; leave it unset"
        raise InputError(cause, option=option)
    return with_sites(graph, given.sites).as_read(reading, source.findings.warnings)
