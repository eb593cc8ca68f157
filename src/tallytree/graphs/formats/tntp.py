"""TNTP, the road networks of transport research: `<KEY> value` lines, and then a link on each line.

`~` starts a comment, and the last one above the links names their fields. A line may end in `;`.
"""

import re

from tallytree.errors import InputError, quoted
from tallytree.graphs.declared_size import DeclaredSize, declared_count
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.network import Network
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.numbers import is_number
from tallytree.io.reading import Findings
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.limits import check_memory

_KEYWORD = re.compile(r'(?im)^[ \t"]*+<(NUMBER OF (ZONES|NODES|LINKS)|END OF METADATA)>')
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
_UNKNOWN = ("", "-1")
_BYTES_PER_NODE = 400

Link = tuple[int, list[str]]  # a line's number and its fields
Counts = dict[str, tuple[int, int]]  # by key, the declared number and its line


def recognise(source: Source, options: GraphOptions) -> Match:
    if "<" in source.head and _KEYWORD.search(source.head):
        return Match.KEYWORD
    # Files of nodes and of flows have the suffix too, and are plain tables.
    return Match.SUFFIX if source.suffix == ".tntp" and source.head.lstrip().startswith("~") else Match.NO


def read(source: Source, options: GraphOptions) -> Graph:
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
    _check_links(counts, len(links), findings)
    for node in _nodes(counts, links, findings):
        network.add_node(node, "", None, None)
    lengths = [name for name in names[2:] if name.lower().startswith("length")]
    if lengths and not options.weight:
        options = options.model_copy(update={"weight": lengths[0]})
        if len(names) > 3:
            text = (
                f"{quoted(lengths[0])} was taken as the weight. For another of the links' fields, set weight."
            )
            findings.assume("weight", lengths[0], [*names[2:], "none"], text)
    return network.graph(options, findings)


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
            if (key := found[1].upper()) in ("NUMBER OF NODES", "NUMBER OF LINKS") and found[
                2
            ] not in _UNKNOWN:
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


def _check_links(counts: Counts, found: int, findings: Findings) -> None:
    declared, line = counts.get("NUMBER OF LINKS", (found, None))
    cause = f"the metadata declares {declared:,} links, and the file holds {found:,}"
    if found < declared:
        raise InputError(f"{cause}; it may be cut short", line)
    if found > declared:
        findings.warnings.append(cause)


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
