"""GraphML: `<key>` elements name the attributes, whose values nodes and edges hold in `<data>`.

Nested graphs are flattened. yEd keeps labels and positions in elements of its own inside the data.
"""

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.network import Network, label_in, position_in, refuse_other_ends
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.registry import Format, known_by
from tallytree.io.source import Source
from tallytree.io.xml_elements import Element, elements, root_tag

_STRUCTURE = ("source", "target", "directed", "sourceport", "targetport")


def read(source: Source, options: GraphOptions) -> BaseGraph:
    refuse_other_ends(options)
    network, graphs = Network(), 0
    keys: dict[tuple[str, str], str] = {}  # some programs use one id for a node's key and an edge's
    for element in elements(source, "graphml", ("key", "graph", "node", "edge", "hyperedge")):
        given = element.attributes
        if element.tag == "key":
            name = given.get("attr.name") or given.get("id", "")
            for owner in {"node", "edge"} if given.get("for", "all") == "all" else {given["for"]}:
                keys[owner, given.get("id", "")] = name
                if owner == "edge":
                    network.defaults.update((name, default.text) for default in element.within("default"))
        elif element.tag == "node":
            values = _values(element, keys, "NodeLabel")
            drawn = (position_in(box.attributes, y_down=True) for box in element.within("Geometry"))
            position = position_in(values) or next(drawn, None)
            network.add_node(given.get("id"), label_in(values), position, element.line)
        elif element.tag == "edge":
            values = {name: value for name, value in given.items() if name not in _STRUCTURE}
            values |= _values(element, keys, "EdgeLabel")
            network.add_edge(given.get("source"), given.get("target"), values, element.line)
            network.directed |= given.get("directed") == "true"
        elif element.tag == "hyperedge":
            raise InputError("a hyperedge has no place in a tree; write it as plain edges", element.line)
        else:
            network.directed |= given.get("edgedefault") == "directed"
            if (graphs := graphs + (element.depth == 1)) > 1:
                raise InputError("a second graph starts here; save each in a file of its own", element.line)
    return network.graph(options, source.findings)


def _values(element: Element, keys: dict[tuple[str, str], str], label_tag: str) -> dict[str, str]:
    data = [
        (child.attributes.get("key", ""), child.text) for child in element.children if child.tag == "data"
    ]
    values = {keys.get((element.tag, key), key): text for key, text in data if text}
    for label in element.within(label_tag):
        if label.text:
            values.setdefault("label", label.text)
    return values


REGISTRY.register(Format("graphml", known_by(lambda head: root_tag(head) == "graphml"), read))
