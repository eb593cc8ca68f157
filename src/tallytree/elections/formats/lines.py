"""Typed ballots, one on each line: `3: A > B = C`, `A > B * 3` or `A, B, C`.

Anything may be a name here, so a slip would quietly become a candidate. Bare names that look like one
are refused, and double quotes say that a name is meant as it stands.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats import REGISTRY
from tallytree.elections.formats.builder import BallotBuilder, WrittenCounts
from tallytree.elections.formats.candidate_index import CandidateIndex
from tallytree.elections.formats.plain_lines import parsed_pieces
from tallytree.elections.spelling import folded
from tallytree.errors import InputError, quoted
from tallytree.io.json_document import looks_like_json
from tallytree.io.pieces import lines_of
from tallytree.io.registry import Format, Match
from tallytree.io.sniff.decision import Proposal, in_doubt, question
from tallytree.io.source import Source
from tallytree.kernels.text.ballot_lines import Notation

_SAMPLE_LINES = 200
_FEWEST_TO_JUDGE = 3  # lines
_LONGEST_LABEL = 8  # words
_HOW = "write a ballot as 3: A > B = C, and put a name in double quotes if it is meant as it stands"

# A quoted name is swapped for its number between two NULs while its line is taken apart.
_QUOTED = re.compile(r'(?:^|(?<=[>=,;:\t])) *+(?:"((?>[^"]|"")*+)"|“([^“”]*+)”)(?=\s*+(?:[>=,;*#\t]|$))')
_CELL_OF_LINES = re.compile(r'(?<=[,;\t])"[^"\n,;\t][^"\n]*+\n[^"]*+"')
_COMMENT = re.compile(r"(?:^#|\s#(?!\d))(.*)")
_PREFIX = re.compile(r"([-+]?\d[\d.,]*+)\s*+:")
_SUFFIX = re.compile(r"\*\s*+([-+]?\d[\d.,]*+)$")
_CLOCK = re.compile(r"\d\d?:\d\d\b")
_LATER_CLOCK = re.compile(r"[>=,]\s*+\d\d?:\d\d\b")
_TIME_CELL = re.compile(r"\d\d?:\d\d(:[\d.]++|\s*+[AaPp][Mm]|[,;\t]\s*+[^\d\s])")
_RELATION = re.compile(r"[^\s>=,;]\s*+[>=]++\s*+[^\s>=,;]")
_DELIMITER = re.compile(r"[,;|\t]")
_SEPARATOR_LINE = re.compile(r"sep=.?", re.IGNORECASE)
_ONE_CELL = re.compile(r'"((?>[^"]|"")*+)"[,;\s]*+')
_NOT_IN_A_NAME = re.compile(r'[<;{}|≻≥→\x01-\x1f]|^[*"]|\*$|\^\s*+\d++$')
_LABEL = re.compile(r"^(.*[:,]|\d++(\s*+[xX×*.)])?\s|\d++\s*+[×*])|([x×]\s?\d++|\(\d++\)|\s-|#.+|\.)$")
_NOTATION = Notation(b":", b">,", b"=", comment_marks=b"#", not_in_names=b',;*#"', needs_count=False)
_MINUTES = re.compile(rb":(\d\d|[\x80-\xff]|\d[\x80-\xff])")
_SCORED = re.compile(r"\D/\d++$")


class _Line(NamedTuple):
    number: int
    bare: str  # without its comment, and with its quoted names swapped out


def recognise(source: Source, options: BallotOptions) -> Match:
    if looks_like_json(source.head):
        return Match.NO
    head = _CELL_OF_LINES.sub("q", source.head) if '"' in source.head else source.head
    texts = (_without_asides(_unwrapped(line[0].strip())) for line in re.finditer(".+", head))
    lines = [text for text in islice(filter(None, texts), _SAMPLE_LINES) if text.strip(",;\t ")]
    typed = [text for text in lines if _is_typed(text)]
    plain = [text for text in lines if not _is_typed(text)]
    rows = [text for text in plain if _DELIMITER.search(text)]
    if not typed:
        return Match.NO
    if not rows or (len(typed) > len(plain) and not any(map(_DELIMITER.search, typed))):
        return Match.FITS
    # Typed lines beside rows of cells: one is a table's header, or both are ballots with the same names.
    mixed = _shares_names(rows[0], typed + rows[1:]) and any(_shares_names(text, rows) for text in typed[:20])
    return Match.FITS if mixed else Match.NO


def _unwrapped(text: str) -> str:
    """A line without what a spreadsheet adds when it saves one ballot to a cell."""
    if (cell := _ONE_CELL.fullmatch(text)) and (_is_typed(cell[1]) or cell[1][:2] in ("", "# ")):
        return cell[1].replace('""', '"').strip()
    return "" if _SEPARATOR_LINE.fullmatch(text) else text


def _without_asides(text: str) -> str:
    """The line without its comment, and with q for each quoted name. A search for one sign is far quicker."""
    text = _QUOTED.sub("q", text) if '"' in text or "“" in text else text
    return _COMMENT.sub("", text) if "#" in text else text


def _is_typed(text: str) -> bool:
    counted = (_PREFIX.match(text) and not _TIME_CELL.match(text)) or ("*" in text and _SUFFIX.search(text))
    return bool(counted or ((">" in text or "=" in text) and _RELATION.search(text)))


def _shares_names(text: str, others: list[str]) -> bool:
    def names(line: str) -> set[str]:
        return {folded(name) for name in re.split(r"[>=,;\t]", _SUFFIX.sub("", _PREFIX.sub("", line, 1)))}

    own = names(text) - {""}
    shared = own & set(chain.from_iterable(map(names, others)))
    return len(shared) >= max(2, len(own) / 2)


def read(source: Source, options: BallotOptions) -> Ballots:
    commas_in_names, clocks_are_names = _habits(source, options)
    notation = replace(_NOTATION, between_places=b">") if commas_in_names else _NOTATION
    numbers: dict[str, int] = {}
    quotes: list[str] = []
    candidates = CandidateIndex(source.findings)
    first_lines: dict[str, _Line] = {}

    def tier_of(place: str) -> Iterator[int]:
        for name in map(str.strip, place.split("=")):
            if "\0" not in name:
                first_lines.setdefault(name, line)
            yield candidates.position(_unquoted(name, quotes))

    builder = BallotBuilder(source.findings, tier_of, options)
    counts = WrittenCounts(options.decimal)
    first, is_header = None, bool(options.header)
    for piece, plain in parsed_pieces(source, None if clocks_are_names else notation):
        if plain and builder.add_named(piece, plain, first_lines):
            continue
        for line in _lines(piece.lines(), numbers, quotes):
            if not is_header:
                first, (count, ranking) = first or line, _counted(line, clocks_are_names, counts)
                ranking = ranking if commas_in_names else ranking.replace(",", ">")
                builder.add(ranking.split(">") if ranking.strip() else [], count, line.number)
            is_header = False
    counts.check()
    marks = builder.marks(candidates.names)
    num_lines = len(marks.counts)
    uses: Counter[str] = Counter()
    for place, count in builder.uses().items():
        uses.update({name.strip(): count for name in place.split("=") if "\0" not in name})
    if first and num_lines > 1:
        _check_first_line(first, uses, options)
    _refuse_voters(first_lines, uses, num_lines)
    _check_names(first_lines, uses, num_lines)
    if options.count == "none":
        return candidates.ballots(marks._replace(counts=np.ones_like(marks.counts)))
    may_number = not (options.count or builder.decimals) and num_lines > _FEWEST_TO_JUDGE
    if may_number and (np.diff(marks.counts, prepend=0) == 1).all():
        numbered = Proposal({"count": "none"}, "The numbers count the lines, and each line is one voter's.")
        counted = Proposal({"count": "1"}, "The numbers count the voters.")
        doubt = "the counts run 1, 2, 3 and so on, so they may only number the ballots"
        raise question(in_doubt(doubt, numbered, counted))
    return candidates.ballots(marks, builder.decimals)


def _habits(source: Source, options: BallotOptions) -> tuple[bool, bool]:
    """Whether commas belong to names, and whether names are times of day. One line settles it for all."""
    commas = clocks = False

    def may_tell(text: bytes) -> object:
        return (not commas and b"," in text and b">" in text) or (not clocks and _MINUTES.search(text))

    header = next(_lines(lines_of(source), {}, []), None) if options.header else None
    for number, bare in _lines(lines_of(source, may_tell), {}, []):
        if not header or number != header.number:
            commas |= "," in bare and ">" in bare
            clocks |= bare.rfind(":") > 3 and bool(_LATER_CLOCK.search(bare))
    return commas, clocks


def _lines(written: Iterator[tuple[int, str]], numbers: dict[str, int], quotes: list[str]) -> Iterator[_Line]:
    """`quotes` gains each quoted name, and `numbers` its position there."""

    def swap(found: re.Match[str]) -> str:
        name = found[2] or (found[1] or "").replace('""', '"')
        if numbers.setdefault(name, len(quotes)) == len(quotes):
            quotes.append(name)
        return f"\0{numbers[name]}\0"

    for number, text in written:
        if "\0" in text:
            raise InputError("this is not text; set encoding to the one that it was saved in", number)
        bare = _unwrapped(text) if text[0] in '"sS' else text
        if '"' in bare or "“" in bare:
            bare = _QUOTED.sub(swap, bare)
        if "#" in bare and (comment := _COMMENT.search(bare)):
            if comment.start() and comment[1][:1].strip() and _RELATION.search(comment[1]):
                raise InputError(f"# may start a comment here or belong to a name; {_HOW}", number)
            bare = bare[: comment.start()]
        if bare := bare.rstrip(",;\t "):
            yield _Line(number, bare)


def _counted(line: _Line, clocks_are_names: bool, counts: WrittenCounts) -> tuple[float, str]:
    number, bare = line
    prefix = None if clocks_are_names and _CLOCK.match(bare) else _PREFIX.match(bare)
    suffix = "*" in bare and _SUFFIX.search(bare)
    if prefix and suffix:
        raise InputError("this ballot has a count at both ends; keep one", number)
    if prefix:
        return counts.of(prefix[1], number), bare[prefix.end() :]
    if suffix:
        return counts.of(suffix[1], number), bare[: suffix.start()]
    return 1, bare


def _unquoted(name: str, quotes: list[str]) -> str:
    if "\0" not in name:
        return name
    if not re.fullmatch(r"\0\d+\0", name):
        raise InputError(f"a quoted name needs > or = between it and the next; {_HOW}")
    return quotes[int(name[1:-1])]


def _check_first_line(line: _Line, uses: Counter[str], options: BallotOptions) -> None:
    if options.header is not None or "\0" in line.bare or _is_typed(line.bare):
        return
    own = {folded(name) for name in [line.bare, *line.bare.split(",")]}
    counts = [count for name, count in uses.items() if folded(name) in own]
    if sum(counts) <= len(own) - ("," in line.bare):
        raise InputError(
            f"{quoted(line.bare)} is on no other ballot, so it may be a title; "
            "set header to true to skip it, or to false to count it",
            line.number,
            option="header",
            choices=["true", "false"],
        )


def _refuse_voters(first_lines: dict[str, _Line], uses: Counter[str], num_lines: int) -> None:
    """Refuse lines that mostly start or end in words of their own, joined to a candidate's name."""
    known = set(map(folded, first_lines))

    def is_labelled(name: str, bare: str) -> bool:
        words, sizes = folded(name).split(), range(1, _LONGEST_LABEL)
        rests = [words[size:] for size in sizes if bare.startswith(name)]
        rests += [words[:-size] for size in sizes if bare.endswith(name)]
        return any(" ".join(rest) in known for rest in rests)

    rare = ((name, line) for name, line in first_lines.items() if uses[name] == 1 and " " in name)
    numbers = {number for name, (number, bare) in rare if is_labelled(name, bare)}
    if len(numbers) >= max(_FEWEST_TO_JUDGE, num_lines / 2):
        raise InputError(f"this line has a label, such as the voter's, beside a name; {_HOW}", min(numbers))


def _check_names(first_lines: dict[str, _Line], uses: Counter[str], num_lines: int) -> None:
    """Refuse a bare name that holds another notation, a count, a voter's label or several names."""
    known = set(map(folded, first_lines))
    all_scored = all(map(_SCORED.search, first_lines))
    one_name_each = uses.total() <= num_lines
    letters = Counter("".join(sorted(name)) for name in first_lines)
    for name, (number, bare) in first_lines.items():
        opens_one_line = uses[name] == 1 and num_lines > 1 and bare.startswith(name)
        if opens_one_line and re.search(r":(?!//|\d)|,\S|\t|@\S+\s", name):  # not quoted: it may name a voter
            raise InputError(f"this line starts with a label that is not a count; {_HOW}", number)
        unseparated = " " in name or name.isupper() or name.islower()  # as in 3: A B C, or 3: ABC
        parts = name.split(",") if "," in name else []
        if (
            all_scored
            or _NOT_IN_A_NAME.search(name)
            or any(folded(part) in known for part in [*parts, _LABEL.sub("", name)] if part != name)
            or (one_name_each and unseparated and letters["".join(sorted(name))] > 1)
        ):
            raise InputError(f"{quoted(name)} may be more than a candidate's name; {_HOW}", number)


REGISTRY.register(Format("lines", recognise, read))
