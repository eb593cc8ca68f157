"""NetworkX's `write_edgelist`: two names on each line, and then the edge's attributes as a Python dict."""

import ast
import re

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.network import Network, chooses_table
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source

_EDGE = re.compile(r"([^\s,;{]++)[\s,;]([^\s,;{]++)[\s,;](\{(?:'.*)?\})")
_NUMPY_NUMBER = re.compile(r"\bnp\.\w+\(([^()]*)\)")  # such as np.float64(1.5)


def recognise(source: Source, options: GraphOptions) -> Match:
    first = next((text for text in source.head_lines() if not text.startswith("#")), "")
    return Match.FITS if _EDGE.fullmatch(first) and not chooses_table(options) else Match.NO


def read(source: Source, options: GraphOptions) -> BaseGraph:
    network = Network()
    for line, text in source.lines():
        if text.startswith("#"):
            continue
        edge = _EDGE.fullmatch(text)
        attributes = _attributes(edge[3]) if edge else None
        if not edge or attributes is None:
            cause = "this line must be two names without spaces, and then attributes such as {'weight': 2}"
            raise InputError(cause, line)
        network.add_edge(edge[1], edge[2], attributes, line)
    return network.graph(options, source.findings)


def _attributes(text: str) -> dict[str, str] | None:
    try:
        found = ast.literal_eval(_NUMPY_NUMBER.sub(r"\1", text))
        return {str(name): str(value) for name, value in found.items() if value is not None}
    except (SyntaxError, ValueError, TypeError, AttributeError, MemoryError, RecursionError):
        return None


REGISTRY.register(Format("networkx", recognise, read))
