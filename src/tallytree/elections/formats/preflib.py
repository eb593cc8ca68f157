"""PrefLib orders (soc, soi, toc, toi). Ballots hold candidates' numbers, with ties in braces.

The current layout has `# KEY: value` lines and then `3: 1,{2,3}`. The older one has the number of
candidates, a `1,Name` line for each, a line of totals, and then `3,1,{2,3}`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.candidates import checked_candidates
from tallytree.elections.formats import REGISTRY, own_rules
from tallytree.elections.formats.builder import BallotBuilder, whole_number
from tallytree.elections.formats.overvotes import has_rules
from tallytree.elections.formats.plain_lines import parsed_pieces
from tallytree.elections.spelling import numbered_names
from tallytree.errors import InputError, quoted
from tallytree.io.pieces import lines_of
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source, check_declared
from tallytree.kernels.sums import exact_sum
from tallytree.kernels.text.ballot_lines import Notation
from tallytree.limits import check_limit

_KINDS = ("soc", "soi", "toc", "toi")
_OTHER_KINDS = ("cat", "wmd", "tog", "mjg", "wmg", "pwg")
_KEYWORD = re.compile(r"#\s*+(NUMBER ALTERNATIVES|ALTERNATIVE NAME \d++)\s*+:", re.IGNORECASE)
_OLDER_NAME = re.compile(r"(\d{1,9})\s*+,(?![\d\s]*+,[\d\s,]*+$)")
_PLACE = re.compile(r"\{[^{}]*+\}|[^{},\s][^{},]*+")
_ORDER = re.compile(rf"(?>\s*+(?:{_PLACE.pattern})\s*+(?:,|$))++")

_NOTATION = Notation(b":", b",", around_tied=b"{}", comment_marks=b"#", numbered=True)
_OLDER_NOTATION = replace(_NOTATION, after_count=b",")
_LARGEST_LOOKED_UP = 1 << 22  # of the candidates' numbers

Lines = Iterator[tuple[int, str]]


@dataclass
class _Header:
    kind: str = ""
    last_line: int = 0  # of the older layout
    names: dict[int, str] = field(default_factory=dict)
    counts: dict[str, tuple[int, int]] = field(default_factory=dict)  # by what is counted, with the line

    def name(self, number: str, name: str, line: int) -> None:
        if (key := whole_number(number, "a candidate's number", line)) in self.names:
            raise InputError(f"candidate {key} is named twice", line)
        self.names[key] = name
        check_limit("max_candidates", len(self.names), "candidates", line)

    def declare(self, what: str, count: str, line: int) -> int:
        self.counts[what] = whole_number(count, f"the number of {what}", line), line
        return self.counts[what][0]

    def check(self, what: str, found: int) -> None:
        declared, line = self.counts.get(what, (found, None))
        check_declared(declared, found, what, line)


def recognise(source: Source, options: BallotOptions) -> Match:
    comments = list(takewhile(lambda line: line.startswith("#"), source.head_lines()))
    rest = filter(None, (line.rstrip(", \t") for line in source.head_lines() if not line.startswith("#")))
    lines = list(islice(rest, 4))
    if any(map(_KEYWORD.match, comments)) and not (lines and re.fullmatch(r"\d+\s+\d+", lines[0])):
        return Match.KEYWORD  # two numbers would open a BLT file
    if len(lines) > 1 and re.fullmatch(r"\d{1,18}", lines[0]):
        names = [_OLDER_NAME.match(line) for line in lines[1 : 1 + min(int(lines[0]), 3)]]
        numbers = [name and int(name[1]) for name in names]
        if numbers and numbers in ([0, 1, 2][: len(names)], [1, 2, 3][: len(names)]):
            return Match.KEYWORD
    return Match.SUFFIX if source.suffix[1:] in _KINDS else Match.NO


def read(source: Source, options: BallotOptions) -> Ballots:
    body = _body(lines_of(source))
    first = next(body, (0, ""))
    older = first[1].isdigit() and not any(_KEYWORD.match(text) for _, text in _comments(source))
    header = _older_header(first, body) if older else _current_header(_comments(source))
    kind = header.kind or source.suffix[1:]
    if kind in _OTHER_KINDS:
        raise InputError(f"PrefLib data of type {kind} holds no ballots; use one of: {', '.join(_KINDS)}")
    own_rules.take_from_title(
        (line for line in source.head_lines() if line[:8] == "# TITLE:"), source.findings
    )
    source.findings.layout = "older" if older else "current"
    names = checked_candidates(numbered_names(header.names.items(), source.findings), len(header.names))
    positions = {str(number): position for position, number in enumerate(header.names)}
    builder: BallotBuilder[str] = BallotBuilder(
        source.findings, lambda place: _tier(place, positions), options
    )
    candidate_of = _candidates_by_number(list(header.names))
    for piece, plain in parsed_pieces(source, _OLDER_NOTATION if older else _NOTATION):
        if plain and piece.line > header.last_line and builder.add_numbered(piece, plain, candidate_of):
            continue
        for line, text in _body(piece.lines()):
            written, separator, order = text.partition("," if older else ":")
            if not (separator or older):
                raise InputError("a ballot must be a count, a colon and an order, such as 3: 1,{2,3}", line)
            if line > header.last_line:
                count = whole_number(written, "the count", line)
                builder.add(_places(order.strip(), line), count, line)
    marks = builder.marks(names)
    is_short = (np.diff(marks.offsets) < len(names)) & (kind in ("soc", "toc") and not has_rules(options))
    if (short := int(is_short.sum())) == 1 and is_short[-1]:
        cause = f"this ballot leaves out candidates, which type {kind} forbids; it may be cut short"
        raise InputError(cause, builder.last_line)
    header.check("voters", exact_sum(marks.counts))
    if "voters" not in header.counts:
        header.check("unique orders", len(marks.counts))
    if short:
        source.findings.warnings.append(f"the type is {kind}, yet {short:,} orders leave out candidates")
    return Ballots(names, marks)


def _trimmed(lines: Lines) -> Lines:
    return ((number, kept) for number, text in lines if (kept := text.rstrip(", \t")))


def _body(lines: Lines) -> Lines:
    return (line for line in _trimmed(lines) if line[1][0] != "#")


def _comments(source: Source) -> Lines:
    return (line for line in _trimmed(lines_of(source, lambda text: b"#" in text)) if line[1][0] == "#")


def _candidates_by_number(numbers: list[int]) -> NDArray[np.int32]:
    """Each candidate's position, and -1 for any other number. A huge one is left to the plain reader."""
    kept = {number: position for position, number in enumerate(numbers) if number <= _LARGEST_LOOKED_UP}
    candidate_of = np.full(max(kept, default=0) + 1, -1, np.int32)
    candidate_of[list(kept)] = list(kept.values())
    return candidate_of


def _current_header(comments: Lines) -> _Header:
    header = _Header()
    for line, text in comments:
        key, _, value = text[1:].partition(":")
        key = " ".join(key.lower().split())
        if key.startswith("alternative name "):
            header.name(key.removeprefix("alternative name "), value, line)
        elif key in ("number alternatives", "number voters", "number unique orders"):
            count = header.declare(key.removeprefix("number "), value, line)
            if key == "number alternatives":
                check_limit("max_candidates", count, "candidates", line)
        elif key == "data type":
            header.kind = value.strip().lower()
    if not header.names:
        if "alternatives" not in header.counts:
            raise InputError("the header must list the candidates, as in # ALTERNATIVE NAME 1: Ash", 1)
        header.names = dict.fromkeys(range(1, header.counts["alternatives"][0] + 1), "")
    header.check("alternatives", len(header.names))
    return header


def _older_header(first: tuple[int, str], lines: Lines) -> _Header:
    header, (line, text) = _Header(), first
    count = header.declare("candidates", text, line)
    check_limit("max_candidates", count, "candidates", line)
    for line, text in islice(lines, count):
        number, _, name = text.partition(",")
        header.name(number, name, line)
    header.check("candidates", len(header.names))
    line, text = next(lines, (line, ""))
    if len(totals := text.split(",")) != 3:
        raise InputError("the candidates must be followed by a line of totals: voters,votes,orders", line)
    header.last_line, voters = line, whole_number(totals[0], "the number of voters", line)
    votes = header.declare("voters", totals[1], line)
    if voters != votes and all(order.count(",") == 2 for _, order in lines):
        header.kind = "pwg"  # the same layout, with a line for each pair of candidates
    return header


def _places(order: str, line: int) -> list[str]:
    if "{" not in order:
        return order.split(",") if order else []
    if not _ORDER.fullmatch(order):
        raise InputError("the order breaks off at a brace or a comma; write it as 1,{2,3},4", line)
    return _PLACE.findall(order)


def _tier(place: str, positions: dict[str, int]) -> list[int]:
    marks = place.strip()
    if marks.startswith("{") and not (marks := marks[1:-1].strip()):
        return []
    try:
        return [positions[mark.strip()] for mark in marks.split(",")]
    except KeyError as unknown:
        raise InputError(f"no declared candidate has the number {quoted(unknown.args[0])}") from None


REGISTRY.register(Format("preflib", recognise, read, aliases=_KINDS))
