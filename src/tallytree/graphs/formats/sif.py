"""SIF, Cytoscape's simple interaction format: `source relation target…`, or a node alone on its line.

Tabs separate the fields if there are any, and else spaces do. Some programs write a weight for the relation.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.network import Network, chooses_table
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.reading import Findings
from tallytree.io.registry import Format, Match
from tallytree.io.sniff.decision import Proposal, in_doubt, question
from tallytree.io.source import Source
from tallytree.io.tables.numbers import is_number

_SAMPLE_LINES = 500
_CYTOSCAPE_RELATIONS = {"pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp"}
# The format has no header, and some programs write one.
_HEADER_OF_RELATIONS = re.compile(
    r"(edge|interaction|relation(ship)?)([ _.-]?type)?|type|sign|weight", re.IGNORECASE
)
_HEADER_OF_ENDS = re.compile(
    r"(source|target|from|to|regulator|participant|interactor|entity|node|gene|protein)"
    r"([ _.-]?(node|[12ab]))?|[ab]",
    re.IGNORECASE,
)
_FEWEST_OF_ONE_RELATION = 3

Row = tuple[int, list[str]]  # a line's number and its fields


def recognise(source: Source, options: GraphOptions) -> Match:
    if chooses_table(options):
        return Match.NO
    lines = [line[0] for line in islice(re.finditer(".+", source.head), _SAMPLE_LINES)]
    rows = [fields for _, fields in _rows(lines)]
    links = [fields for fields in rows if len(fields) > 2]
    if not links:
        return Match.NO
    relations, ends = {fields[1] for fields in links}, {end for fields in rows for end in _ends(fields)}
    if source.suffix == ".sif":
        edge_list = not relations.isdisjoint(ends - {fields[2] for fields in links})
        return Match.NO if edge_list and all(is_number(fields[2]) for fields in links) else Match.SUFFIX
    if relations & ends or any(len(fields) == 2 for fields in rows) or source.head.lstrip()[0] in "{[<":
        return Match.NO
    return Match.FITS if relations <= _CYTOSCAPE_RELATIONS or _shows_relations(links) else Match.NO


def _shows_relations(links: list[list[str]]) -> bool:
    """Whether the second field, which is never an end, plainly stands between two ends."""
    relations = {fields[1] for fields in links}
    targets = [target for fields in links for target in fields[2:]]
    if any(map(is_number, targets)) or _stands_apart(links):
        return False
    if {fields[0] for fields in links}.isdisjoint(targets):
        # In a star's edge list, a third field would be a kind of edge, and those repeat.
        return len(relations) == 1 and 2 * len(set(targets)) > len(targets) >= _FEWEST_OF_ONE_RELATION
    return len(relations) < len(links) or all(map(is_number, relations))


def read(source: Source, options: GraphOptions) -> BaseGraph:
    findings, skipped = source.findings, set(options.skip_lines)
    rows = [row for row in _rows(source.text().split("\n")) if row[0] not in skipped]
    findings.plan["skip_lines"] = options.skip_lines
    if not skipped and (header := _header_line([row for row in rows if len(row[1]) > 2])):
        findings.notes.append(f"Line {header} is a header, so a line has one target.")
        rows = [(line, fields[:3]) for line, fields in rows if line > header]
    attribute = _attribute([fields[1] for _, fields in rows if len(fields) > 2], options, findings)
    network, nodes, seen = Network(), set(), set()
    for line, fields in rows:
        if len(fields) == 2 or fields[1:2] == [""]:
            cause = f"the line of {quoted(fields[0])} needs a relation and a target, or else neither"
            raise InputError(f"{cause}; write it as: source relation target", line)
        for end in _ends(fields):
            if end not in nodes:
                nodes.add(end)
                network.add_node(end, "", None, line)
        for target in filter(None, fields[2:]):
            if (link := (fields[0], fields[1], target)) in seen:
                findings.repairs["repeated interactions dropped"] += 1
            else:
                seen.add(link)
                network.add_edge(fields[0], target, {attribute: fields[1]}, line)
    if alone := [fields[0] for _, fields in rows if len(fields) == 1]:
        findings.notes.append(f"Nodes that stand alone on a line: {listed(alone)}.")
    if attribute == "relation" and not options.weight:
        options = options.model_copy(update={"weight": "none"})
    return network.graph(options, findings)


def _attribute(relations: list[str], options: GraphOptions, findings: Findings) -> str:
    """What the second field is: the weight, or a relation."""
    numbers = sum(map(is_number, relations))
    if options.weight:
        return "weight" if options.weight.lower() == "weight" else "relation"
    if "-1" in relations and set(relations) <= {"1", "+1", "-1"}:
        findings.notes.append("The relations are the signs 1 and -1, and every edge weighs 1.")
        return "relation"
    if 2 * numbers > len(relations):
        return "weight"
    if numbers:
        findings.warnings.append(f"only {numbers:,} of the relations are numbers, so every edge weighs 1")
    return "relation"


def _ends(fields: list[str]) -> list[str]:
    return [fields[0], *filter(None, fields[2:])]


def _stands_apart(links: list[list[str]]) -> bool:
    """Whether no field of the first line comes again, as is true of a header."""
    first = set(links[0])
    return all(first.isdisjoint(fields) for fields in links[1:])


def _header_line(links: list[Row]) -> int | None:
    """The first line, if its relation is unlike the others and its ends are named as columns are."""
    if len(links) < 2 or is_number(links[0][1][1]) or not _stands_apart([fields for _, fields in links]):
        return None
    line, (source, relation, target, *_) = links[0]
    if not (_HEADER_OF_RELATIONS.fullmatch(relation) or all(is_number(fields[1]) for _, fields in links[1:])):
        return None
    if _HEADER_OF_ENDS.fullmatch(source) and _HEADER_OF_ENDS.fullmatch(target):
        return line
    header = Proposal({"skip_lines": [line]}, f"Line {line} is a header.")
    data = Proposal({"skip_lines": ["none"]}, f"Line {line} is an interaction.")
    raise question(in_doubt("this line may be a header or an interaction", header, data, line=line))


def _rows(lines: Sequence[str]) -> list[Row]:
    """Without comments: lines that start with # and have no relation of the others in their second field."""
    delimiter = _delimiter(line for line in lines if line.strip() and line[0] not in "#`")
    rows = [(at, fields) for at, line in enumerate(lines, 1) if (fields := _fields(line, delimiter))]
    relations = {fields[1] for _, fields in rows if len(fields) > 2 and not fields[0].startswith("#")}
    return list(_repaired(rows, relations, weighted=all(map(is_number, relations))))


def _repaired(rows: list[Row], relations: set[str], weighted: bool) -> Iterator[Row]:
    def is_link(fields: list[str]) -> bool:
        return len(fields) > 2 and (fields[1] in relations or (weighted and is_number(fields[1])))

    for line, fields in rows:
        if len(fields) == 1 and is_link(words := fields[0].split()):  # typed with spaces, among tabs
            fields = words
        if not fields[0].startswith(("#", "```")) or (fields[0] != "#" and is_link(fields)):
            yield line, fields


def _delimiter(lines: Iterable[str]) -> str:
    """A spreadsheet saves the fields with commas or semicolons between them."""
    texts = [line.strip() for line in lines]
    if any("\t" in text for text in texts):
        return "\t"
    return next((sign for sign in ";," if 2 * sum(text.count(sign) > 1 for text in texts) > len(texts)), " ")


def _fields(line: str, delimiter: str) -> list[str]:
    fields = line.split(None if delimiter == " " else delimiter)
    if '"' in line:
        with suppress(csv.Error):
            fields = next(
                csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True)
            )
    fields = [field.strip().strip("\0") for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


REGISTRY.register(Format("sif", recognise, read))
