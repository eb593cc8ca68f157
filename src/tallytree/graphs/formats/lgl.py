"""LGL, from Large Graph Layout and igraph: `# vertex`, and below it a line `neighbour weight` for each edge.

The weight is optional, and a name holds no space.
"""

import re
from itertools import islice

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.network import Network, chooses_table
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.io.tables.numbers import is_number

_SAMPLE_LINES = 10_000  # the first vertex may have many neighbours
_HUB = re.compile(r"#\s*+(\S++)")
_NEIGHBOUR = re.compile(r"([^#\s]\S*+)(?:\s++(\S++))?")


def recognise(source: Source, options: GraphOptions) -> Match:
    named = source.suffix == ".lgl"
    if chooses_table(options) or not next(source.head_lines(), "").startswith("#"):
        return Match.NO
    hubs, neighbours, weights = set(), set(), 0
    for text in islice(source.head_lines(), _SAMPLE_LINES):
        if hub := _HUB.fullmatch(text):
            hubs.add(hub[1])
        elif (
            (edge := _NEIGHBOUR.fullmatch(text))
            and is_number(edge[2] or "1")
            and not re.search("[,;|]", edge[1])
        ):
            neighbours.add(edge[1])
            weights += bool(edge[2])
        elif named and hubs and (neighbours or text[0] == "#"):
            break  # the reader says what is wrong
        else:
            return Match.NO
    if named:
        return Match.SUFFIX
    # Pairs of numbers below comments are an edge list, unless the comments name its vertices.
    words = not any(map(is_number, neighbours))
    evident = (hubs & neighbours or words) if len(hubs) > 1 else words and not weights
    return Match.FITS if neighbours and evident else Match.NO


def read(source: Source, options: GraphOptions) -> BaseGraph:
    network, nodes, hub = Network(), set(), None
    for line, text in source.lines():
        if found := _HUB.fullmatch(text):
            hub = found[1]
        elif hub is not None and (found := _NEIGHBOUR.fullmatch(text)):
            network.add_edge(hub, found[1], {"weight": found[2] or ""}, line)
        else:
            cause = "this line must be # and a vertex or, below one, a neighbour and perhaps a weight"
            raise InputError(f"{cause}; a name cannot hold a space", line)
        if found[1] not in nodes:
            nodes.add(found[1])
            network.add_node(found[1], "", None, line)
    return network.graph(options, source.findings)


REGISTRY.register(Format("lgl", recognise, read))
