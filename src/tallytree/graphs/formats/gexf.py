"""GEXF 1.0 to 1.3, as Gephi writes it. An edge's `weight` is 1 unless it is given."""

from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.network import Network, position_in, refuse_other_ends
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.reading import LEFT_OUT
from tallytree.io.registry import Format, known_by
from tallytree.io.source import Source
from tallytree.io.tables.table_body import folded
from tallytree.io.xml_elements import Element, elements, root_tag

_STRUCTURE = ("source", "target")


def read(source: Source, options: GraphOptions) -> BaseGraph:
    refuse_other_ends(options)
    network, weighted = Network(), False
    titles: dict[tuple[str, str], str] = {}
    changing: dict[str, int] = {}  # attributes that have several values over time, and a line of each
    for element in elements(source, "gexf", ("graph", "attributes", "node", "edge")):
        given = element.attributes
        if element.tag == "attributes":
            owner = given.get("class", "node")
            for attribute in element.within("attribute"):
                id = attribute.attributes.get("id", "")
                title = titles[owner, id] = _title(attribute.attributes.get("title") or id)
                if owner == "edge":
                    network.defaults.update((title, default.text) for default in attribute.within("default"))
        elif element.tag == "node":
            drawn = (position_in(place.attributes) for place in element.within("position"))
            position = next(drawn, None) or position_in(_values(element, titles, {}))
            network.add_node(given.get("id"), given.get("label", ""), position, element.line)
        elif element.tag == "edge":
            values = {name: value for name, value in given.items() if name not in _STRUCTURE}
            values |= _values(element, titles, changing)
            weighted |= "weight" in values
            network.add_edge(given.get("source"), given.get("target"), values, element.line)
            network.directed |= given.get("type") == "directed"
        else:
            network.directed |= given.get("defaultedgetype") == "directed"
            if given.get("mode") == "dynamic":
                source.findings.notes.append(
                    "The graph changes over time, and the edges of all times were read."
                )
    if weighted or options.weight == "weight":
        network.defaults.setdefault("weight", "1")
    graph = network.graph(options, source.findings)
    used = {column.name for column in source.findings.view.columns if column.role != LEFT_OUT}
    for name in changing.keys() & used:
        cause = f"this edge's {quoted(name)} changes over time; export one moment, or set weight to none"
        raise InputError(cause, changing[name], option="weight", choices=["none"])
    return graph


def _title(title: str) -> str:
    """An attribute of this title takes the place of the edge's own weight."""
    return "weight" if folded(title) == "weight" else title


def _values(element: Element, titles: dict[tuple[str, str], str], changing: dict[str, int]) -> dict[str, str]:
    values: dict[str, str] = {}
    for attvalue in element.within("attvalue"):
        given = attvalue.attributes
        id = given.get("for") or given.get("id", "")
        title, value = titles.get((element.tag, id), id), given.get("value", "")
        if values.setdefault(title, value) != value:
            changing.setdefault(title, attvalue.line)
    return values


REGISTRY.register(Format("gexf", known_by(lambda head: root_tag(head) == "gexf"), read))
