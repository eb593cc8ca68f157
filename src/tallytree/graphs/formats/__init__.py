"""Graph files. Each format has a module here, which registers it."""

from typing import Any

from tallytree.errors import InputError
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Points
from tallytree.io.registry import Registry
from tallytree.io.source import File, Source

REGISTRY: Registry[Graph | Points, GraphOptions] = Registry(__name__)


def read_graph(file: File | Any, **options: object) -> Graph | Points:
    """Read a graph, or points, from a path, a binary file, or a pandas, Polars or Arrow table.

    The keywords are those of `GraphOptions`.
    """
    given = GraphOptions.parse(options)
    source = Source(file, given)
    graph = REGISTRY.read(source, given)
    reading = source.findings.reading()
    unused = {
        "required": given.required not in (None, "", "none")
        and (isinstance(graph, Points) or graph.required is None),
        "ignore_case": given.ignore_case and reading.layout not in ("edges", "neighbours"),
        "layout": given.layout not in (None, "edges", reading.layout),
        **{
            name: getattr(given, name) and isinstance(graph, Graph)
            for name in ("metric", "label", "coordinates")
        },
        "missing": given.missing
        and isinstance(graph, Graph)
        and given.layout not in ("distances", "adjacency"),
    }
    for option in filter(unused.get, unused):
        raise InputError(
            f"{option} does not apply to this {reading.format} file; leave it unset", option=option
        )
    return graph.as_read(reading, source.findings.warnings)
