"""TNTP, the road networks of transport research: `<KEY> value` lines, and then a link on each line.

`~` starts a comment, and the last one above the links names their fields. A line may end in `;`. The nodes
below `<FIRST THRU NODE>` are zones, where trips start and end, and which no route passes through.
"""

import re

import numpy as np

from tallytree.errors import InputError, quoted, unclear
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.declared_size import DeclaredSize, check_stated_edges, declared_count
from tallytree.graphs.formats.network import Network
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.reading import Findings
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.io.tables.numbers import is_number
from tallytree.limits import check_memory

_KEYWORD = re.compile(r'(?im)^[ \t"]*+<(NUMBER OF (ZONES|NODES|LINKS)|FIRST THRU NODE|END OF METADATA)>')
_SAVED_AS_CSV = re.compile(r"(?m)^,?\d++,\d++,")
_METADATA = re.compile(r"<([^>]*+)>\s*+(\S*+)")
_HEADER = re.compile(r"~?\s*+(init|tail|from|start|source|a[ _]?node)", re.IGNORECASE)
_FIELDS = (
    "init_node",
    "term_node",
    "capacity",
    "length",
    "free_flow_time",
    "b",
    "power",
    "speed",
    "toll",
    "link_type",
)
_COUNTS = ("NUMBER OF NODES", "NUMBER OF LINKS", "FIRST THRU NODE")
_UNKNOWN = ("", "-1")
_BYTES_PER_NODE = 400

Link = tuple[int, list[str]]  # a line's number and its fields
Counts = dict[str, tuple[int, int]]  # by key, the declared number and its line


def recognise(source: Source, options: GraphOptions) -> Match:
    if "<" in source.head and _KEYWORD.search(source.head):
        return Match.KEYWORD
    # Files of nodes and of flows have the suffix too, and are plain tables.
    return Match.SUFFIX if source.suffix == ".tntp" and source.head.lstrip().startswith("~") else Match.NO


def read(source: Source, options: GraphOptions) -> BaseGraph:
    counts, header, links = _parts(source)
    findings, names = source.findings, _names(header, len(links[0][1]))
    for option, name in zip(("source", "target"), names, strict=False):
        if (getattr(options, option) or option).lower() not in (option, name.lower()):
            raise InputError(
                f"a link's first two fields are its ends, so leave {option} unset", option=option
            )
    network = Network()
    network.directed = True
    for line, fields in links:
        if len(fields) != len(names):
            raise InputError(f"this link has {len(fields)} fields, and the first has {len(names)}", line)
        network.add_edge(fields[0], fields[1], dict(zip(names[2:], fields[2:], strict=True)), line)
    stated, line = counts.get("NUMBER OF LINKS", (len(links), 0))
    check_stated_edges(stated, len(links), line, findings.warnings)
    for node in _nodes(counts, links, findings):
        network.add_node(node, "", None, None)
    if not options.weight and (length := _length(names, links)):
        options = options.model_copy(update={"weight": length})
        findings.plan["weight"] = length
        findings.notes.append(f"Each link weighs its {quoted(length)}.")
    graph = network.graph(options, findings)
    first_junction, _ = counts.get("FIRST THRU NODE", (1, 0))
    return _with_zones_as_leaves(graph, first_junction, findings) if first_junction > 1 else graph


def _length(names: list[str], links: list[Link]) -> str | None:
    """The format's field for a link's length. A network that has no lengths repeats one number in it."""
    at = next((at for at in range(2, len(names)) if names[at].lower().startswith("length")), None)
    if at is None:
        return None
    varying = [name for field, name in enumerate(names[2:], 2) if len({link[field] for _, link in links}) > 1]
    if varying and names[at] not in varying:
        raise unclear("all links have the same length", "weight", [*varying, names[at]])
    return names[at]


def _with_zones_as_leaves(graph: BaseGraph, first_junction: int, findings: Findings) -> BaseGraph:
    """Each zone keeps one link: its lightest to a junction, or else to a zone that has no other."""
    nodes = graph.names_of(np.arange(graph.num_vertices)).to_pylist()
    is_zone = np.array([node.isdecimal() and float(node) < first_junction for node in nodes])
    zone_ends = is_zone[graph.sources].astype(int) + is_zone[graph.targets]
    optional = np.ones(graph.num_edges, np.bool_) if graph.required is None else ~graph.required
    order = np.lexsort((graph.weights, zone_ends, optional))
    joined: set[int] = set()
    barred = np.zeros(graph.num_edges, np.bool_)
    for link in order[(zone_ends > 0)[order] & (graph.sources != graph.targets)[order]].tolist():
        zones = {end for end in (int(graph.sources[link]), int(graph.targets[link])) if is_zone[end]}
        barred[link] = optional[link] and not joined.isdisjoint(zones)
        joined |= set() if barred[link] else zones
    if not barred.any():
        return graph
    findings.warnings.append(
        f"no route passes through the zones, which are the nodes below {first_junction:,}, so each "
        f"keeps only its lightest link; {int(barred.sum()):,} links were left out"
    )
    weights = np.where(barred, np.inf, graph.weights)  # no edge, and the others keep their indices
    kept = BaseGraph(
        graph.sources, graph.targets, weights, names=graph.names, required=graph.required, rows=graph.rows
    )
    vars(kept)["warnings"] = graph.warnings
    return kept


def _parts(source: Source) -> tuple[Counts, str, list[Link]]:
    counts: Counts = {}
    header = ""
    links: list[Link] = []
    separator = "," if _SAVED_AS_CSV.search(source.head) else "\t"
    keyword = _KEYWORD.search(source.head)
    first = source.head.count("\n", 0, keyword.start()) + 1 if keyword else 1  # below any title
    for line, written in source.lines():
        text = written.replace('"', "").replace(separator, "\t").strip()
        if line < first or not text or text.startswith("```"):
            continue
        fields = [field for field in text.replace(";", " ").split() if field != ":"]
        if links and len(fields) < len(links[0][1]) and "\t\t" in text:  # a field is empty
            fields = [field.strip() for field in text.rstrip("; \t").split("\t")]
        if found := _METADATA.match(text):
            if (key := " ".join(found[1].upper().split())) in _COUNTS and found[2] not in _UNKNOWN:
                counts[key] = declared_count(found[2].strip(",;").encode(), line), line
        elif not links and _HEADER.match(text):
            header = text.strip("~; \t")
        elif text.lower().startswith("origin"):
            raise InputError(
                "this is a table of trips; the roads are in the file that ends in _net.tntp", line
            )
        elif fields and text[0] != "~":
            if len(fields) < 2 or not (is_number(fields[0]) and is_number(fields[1])):
                raise InputError("a link must start with the numbers of two nodes, with tabs between", line)
            links.append((line, fields))
    if not links:
        raise InputError("there are no links below the metadata; the file may be cut short")
    return counts, header, links


def _names(header: str, width: int) -> list[str]:
    """The header's names, and the standard ones where it has none or does not fit."""
    words = (
        word.strip() for word in re.split(r"\t|;| {2,}" if re.search(r"\t|;| {2}", header) else " ", header)
    )
    names = [word for word in words if word not in ("", ":")]
    if len(names) > width or len(set(names)) < len(names):
        names = []
    for at in range(len(names), width):
        names.append(_FIELDS[at] if at < len(_FIELDS) and _FIELDS[at] not in names else f"field {at + 1}")
    return names


def _nodes(counts: Counts, links: list[Link], findings: Findings) -> list[str]:
    """1 up to the declared number, unless the links use other numbers."""
    used = dict.fromkeys(end for _, fields in links for end in fields[:2])
    declared, line = counts.get("NUMBER OF NODES", (0, None))
    if declared >= len(used):
        DeclaredSize(declared, len(links), line)
        check_memory(declared * _BYTES_PER_NODE, f"{declared:,} nodes", line)
        nodes = list(map(str, range(1, declared + 1)))
        if used.keys() <= set(nodes):
            if alone := declared - len(used):
                findings.notes.append(
                    f"{alone:,} of the declared nodes are on no link, and each is a component."
                )
            return nodes
    return list(used)


REGISTRY.register(Format("tntp", recognise, read))
