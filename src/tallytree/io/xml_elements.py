"""XML as a stream of small elements that know their lines. Entities are refused, and nothing is fetched."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.sax import ContentHandler, SAXParseException

from defusedxml import DefusedXmlException

from tallytree.errors import InputError
from tallytree.io.source import Source
from tallytree.limits import MIB, check_limit

_ROOT = re.compile(
    r"(?>\s*+<(?:!--.*?-->|[?!][^<>]*+>?)|\s*+\]\s*+>)*+\s*+<(?:[\w.-]++:)?([\w.-]++)", re.DOTALL
)
_DECLARED_ENCODING = re.compile(rb"<\?xml[^>]{0,40}encoding\s*=\s*[\"'](?!utf)", re.IGNORECASE)


@dataclass(slots=True)
class Element:
    tag: str  # without its prefix
    attributes: dict[str, str]
    line: int
    depth: int  # the root's is 0
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    def within(self, tag: str) -> Iterator["Element"]:
        """The elements of this tag at any depth."""
        for child in self.children:
            if child.tag == tag:
                yield child
            yield from child.within(tag)


class _Builder(ContentHandler):
    def __init__(self, tags: Collection[str], parser: Any) -> None:
        self._tags, self._parser = tags, parser
        self._open: list[Element] = []
        self.finished: list[Element] = []

    def startElement(self, name: str, attrs: Any) -> None:
        line = self._parser.getLineNumber()
        check_limit("max_nesting", len(self._open) + 1, "levels of nesting", line)
        self._open.append(Element(name.rpartition(":")[2], dict(attrs.items()), line, len(self._open)))

    def endElement(self, name: str) -> None:
        element = self._open.pop()
        wanted = element.tag in self._tags or not self._open
        (self.finished if wanted else self._open[-1].children).append(element)

    def characters(self, content: str) -> None:
        if self._open[-1].pieces or not content.isspace():
            self._open[-1].pieces.append(content)


def root_tag(head: str) -> str | None:
    return root[1] if (root := _ROOT.match(head)) else None


def elements(source: Source, root: str, tags: Collection[str]) -> Iterator[Element]:
    """Each element of these tags as it closes. Its parent does not keep it."""
    if root_tag(source.head) != root:
        raise InputError(f"the file must be XML whose outer element is <{root}>", 1)
    # Given text, the parser ignores the declared encoding, which knows better than a guess.
    text: str | bytes = source.text().lstrip()
    if "utf" not in str(source.findings.encoding) and _DECLARED_ENCODING.match(source.data):
        text = bytes(source.data)
    from defusedxml.expatreader import create_parser  # it loads urllib and ssl

    parser = create_parser(forbid_external=False)  # an outer DTD is passed over
    parser.setContentHandler(builder := _Builder(tags, parser))
    try:
        for start in range(0, len(text), MIB):
            parser.feed(text[start : start + MIB])
            yield from (element for element in builder.finished if element.depth)
            builder.finished.clear()
        parser.close()
        yield from (element for element in builder.finished if element.depth)
    except SAXParseException as failure:
        cause = f"the XML is not valid, or is cut short: {failure.getMessage()}"
        raise InputError(cause, failure.getLineNumber()) from None
    except DefusedXmlException:
        cause = "XML entities are not read; write their text out in full"
        raise InputError(cause, parser.getLineNumber()) from None
    except InputError:
        raise
    except (LookupError, ValueError):
        raise InputError("the declared encoding cannot be read; save the file as UTF-8", 1) from None
