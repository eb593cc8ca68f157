"""Node-link JSON: lists of nodes and of links, from NetworkX, D3, Cytoscape, vis.js, graphology and JGF."""

import json
import re
from typing import Any

from tallytree.errors import InputError, listed
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.network import Network, label_in, position_in
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.json_document import as_list, as_name, described, load_value, looks_like_json
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.io.tables.json_lines import is_json_lines
from tallytree.limits import limits

_KEYWORD = re.compile(rb'"(?:(?:nodes|links|elements)"\s*+:\s*+[\[{]|data"\s*+:\s*+\{)')
_BARE_LINKS = re.compile(r'\s*+\[\s*+\{[^}]*"source"\s*+:')
_WRAPPERS = ("elements", "graph", "graphs")
_PARTS = ("data", "attributes", "metadata")  # objects whose members are the node's or the link's own
_IDS = ("id", "key", "name", "label")
_ENDS = [("source", "target"), ("from", "to")]
_BOOKKEEPING = ("SUID", "selected")  # Cytoscape's

_Members = dict[str, Any]


def recognise(source: Source, options: GraphOptions) -> Match:
    if is_json_lines(source.head):
        return Match.NO
    found = looks_like_json(source.head) and _KEYWORD.search(source.utf8, 0, limits().max_parsed_bytes)
    return Match.KEYWORD if found or _BARE_LINKS.match(source.head) else Match.NO


def read(source: Source, options: GraphOptions) -> BaseGraph:
    nodes, links, directed = _lists(load_value(source.text()))
    usual = next((pair for pair in _ENDS if links and pair[0] in links[0]), _ENDS[0])
    keys = options.source or usual[0], options.target or usual[1]
    for number, link in enumerate(links, 1):
        if missing := [key for key in keys if link.get(key) is None]:
            filled = [key for key, value in link.items() if value is not None]
            cause = f"link {number:,} needs {listed(missing)}, and has {listed(filled) or 'no keys'}"
            raise InputError(cause, option="source" if missing[0] == keys[0] else "target", choices=filled)
    ends = [link.pop(key, None) for link in links for key in keys]
    ids, names = _ids(nodes, ends)

    network = Network()
    network.directed = directed
    for id, node in zip(ids, nodes, strict=True):
        drawn = node.get("position")
        position = position_in(_texts(drawn), y_down=True) if isinstance(drawn, dict) else None
        values = _texts(node)
        label = label_in(values) or values.get("id", "")
        network.add_node(id, label, position or position_in(values), None)
    try:
        for at, link in enumerate(links):
            network.add_edge(names[2 * at], names[2 * at + 1], _texts(link), at + 1)
        return network.graph(options, source.findings)
    except InputError as refusal:
        if refusal.line:  # a link's number stood in for its line
            refusal.cause, refusal.line = f"link {refusal.line:,}: {refusal.cause}", None
        raise


def _lists(document: Any) -> tuple[list[_Members], list[_Members], bool]:
    """The nodes, the links, and whether these are directed."""
    while isinstance(document, dict) and not {"links", "edges"} & document.keys():
        if not (inner := next((document[key] for key in _WRAPPERS if document.get(key)), None)):
            raise InputError(f'the JSON needs "links" or "edges", and has {listed(document) or "no keys"}')
        if inner is document.get("graphs") and len(as_list(inner, '"graphs"')) > 1:
            raise InputError("the JSON holds several graphs; save each in a file of its own")
        document = document["graphs"][0] if inner is document.get("graphs") else inner
    if not isinstance(document, dict):
        items = [_members(item, "an element") for item in as_list(document, "the elements")]
        links = [item for item in items if "source" in item and "target" in item]
        return [item for item in items if "source" not in item or "target" not in item], links, False
    nodes = document.get("nodes", [])
    if isinstance(nodes, dict):
        nodes = [{**_members(node, "a node"), "id": id} for id, node in nodes.items()]
    nodes = [node if isinstance(node, dict) else {"id": node} for node in as_list(nodes, '"nodes"')]
    links = as_list(document.get("links") or document.get("edges") or [], "the links")
    return (
        [_members(node, "a node") for node in nodes],
        [_members(_as_object(link), "a link") for link in links],
        document.get("directed") is True,
    )


def _as_object(link: Any) -> Any:
    if isinstance(link, list) and len(link) in (2, 3):
        return dict(zip(("source", "target", "weight"), link, strict=False))
    return link


def _members(item: object, what: str) -> _Members:
    if not isinstance(item, dict):
        raise InputError(f"{what} must be an object, and is {described(item)}")
    parts = [item.pop(part) for part in _PARTS if isinstance(item.get(part), dict)]
    members = {key: value for part in [*parts, item] for key, value in part.items()}
    return {key: value for key, value in members.items() if key not in _BOOKKEEPING}


def _ids(nodes: list[_Members], ends: list[Any]) -> tuple[list[str], list[str]]:
    """The ids of the nodes and of the links' ends, which refer to a key of the nodes or to their order."""
    ends = [
        next((end[key] for key in _IDS if key in end), end) if isinstance(end, dict) else end for end in ends
    ]
    names = list(map(_id, ends))
    keys = [key for key in _IDS if all(node.get(key) is not None for node in nodes)]
    wanted = set(names)
    for key in keys:
        if wanted <= set(ids := [_id(node[key]) for node in nodes]):
            return ids, names
    if not wanted or all(type(end) is int and 0 <= end < len(nodes) for end in ends):
        return list(map(str, range(len(nodes)))), names
    if not keys:
        raise InputError('the links do not count the nodes from 0, so every node needs an "id"')
    return [_id(node[keys[0]]) for node in nodes], names


def _id(value: object) -> str:
    """NetworkX writes a tuple as a list."""
    return as_text(value) if isinstance(value, list | float) else as_name(value)


def as_text(value: object) -> str:
    """Text as it stands, and any other value as JSON."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return as_name(text)


def _texts(members: _Members) -> dict[str, str]:
    return {as_name(key): as_text(value) for key, value in members.items() if value is not None}


REGISTRY.register(Format("node-link", recognise, read, aliases=("node-link-json", "node_link", "d3", "cyjs")))
