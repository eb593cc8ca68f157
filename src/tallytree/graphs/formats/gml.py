"""GML: keys and values, where a value is a number, a quoted text or a list of more in square brackets."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.network import Network, label_in, position_in, refuse_other_ends
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.registry import Format, known_by
from tallytree.io.source import Source
from tallytree.limits import check_limit

_KEYWORD = re.compile(
    r'(?>\s*+(?:#[^\n]*+|(?!graph\b)\w++[ \t]++(?:"[^"]*+"|[^\s\[{]++)))*+\s*+graph\s*+\[', re.IGNORECASE
)
_GAP = r"(?>\s++|#[^\n]*+)*+"
_PAIR = re.compile(
    rf'{_GAP}(?P<all>(?P<close>\])|(?P<key>[^\W\d][^\s\[\]"]*+){_GAP}'
    r'(?:(?P<open>\[)|"(?P<text>[^"]*+)"|(?P<bare>[^\s\[\]"]++))|(?P<end>\Z)|[^\n]{1,80})'
)
_ENTITY = re.compile(r"&#?\w{1,32};")


@dataclass(slots=True)
class _List:
    path: tuple[str, ...]
    line: int
    values: dict[str, str] = field(default_factory=dict)
    lists: dict[str, dict[str, str]] = field(default_factory=dict)


def read(source: Source, options: GraphOptions) -> BaseGraph:
    refuse_other_ends(options)
    network, graphs = Network(), 0
    for item in _lists(source.text()):
        values = item.values
        if item.path[-1] in ("node", "edge") and item.path[0] == "graph":
            if text := item.lists.get("labelgraphics", {}).get("text"):
                values.setdefault("label", text)
            if item.path[-1] == "edge":
                network.add_edge(values.pop("source", None), values.pop("target", None), values, item.line)
            else:
                position = position_in(item.lists.get("graphics", {})) or position_in(values)
                network.add_node(values.get("id", values.get("label")), label_in(values), position, item.line)
        elif item.path == ("graph",):
            network.directed = values.get("directed") == "1"
            if (graphs := graphs + 1) > 1:
                raise InputError("a second graph starts here; save each in a file of its own", item.line)
    return network.graph(options, source.findings)


def _lists(text: str) -> Iterator[_List]:
    """Each list as it closes."""
    stack, line, counted = [_List((), 1)], 1, 0
    for pair in _PAIR.finditer(text):
        if (bare := pair["bare"]) is not None:
            stack[-1].values[pair["key"]] = bare
        elif (written := pair["text"]) is not None:
            stack[-1].values[pair["key"]] = _ENTITY.sub(lambda entity: html.unescape(entity[0]), written)
        elif pair["close"] and len(stack) > 1:
            item = stack.pop()
            stack[-1].lists[item.path[-1]] = item.values
            yield item
        elif pair["end"] is None:
            line += text.count("\n", counted, counted := pair.start("all"))
            if not pair["open"]:
                raise InputError(f"a key and its value must stand here, not {quoted(pair['all'])}", line)
            check_limit("max_nesting", len(stack), "levels of nesting", line)
            stack.append(_List((*stack[-1].path, pair["key"].lower()), line))
    if len(stack) > 1:
        raise InputError(
            "the bracket that opens here is not closed; the file may be cut short", stack[-1].line
        )


REGISTRY.register(Format("gml", known_by(_KEYWORD.match, ".gml"), read))
