"""BLT, the ballot file of STV counts.

In order: the numbers of candidates and seats; withdrawn candidates as negative numbers, and Droop's
options; ballots such as `3 1 2=4 0` (a count, candidates' numbers, and 0); a lone 0; the names; the title.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice, repeat, takewhile

import numpy as np

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats import REGISTRY, own_rules
from tallytree.elections.formats.builder import BallotBuilder, WrittenCounts, candidate_numbered, whole_number
from tallytree.elections.formats.overvotes import has_rules
from tallytree.elections.formats.plain_lines import parsed_pieces
from tallytree.elections.spelling import numbered_names
from tallytree.errors import InputError, listed, quoted
from tallytree.io.pieces import Piece, pieces
from tallytree.io.reading import Findings
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source, decoded, stripped_lines
from tallytree.kernels.text.ballot_lines import BallotLines, Notation
from tallytree.limits import check_limit

_SKIP = r"(?>\s*+(?:#[^\n]*+|/\*(?s:.*?)\*/|\[[^\]]*+\]))*+\s*+"
_OPENING = re.compile(rf"{_SKIP}\d++[ \t]++\d++[ \t]*+(?=[#\n/\[]){_SKIP}(?>-\d++\s{_SKIP})*+([^\n#]*+)")
_BALLOT = re.compile(r"(\([^)]*+\)\s*+)?[\d.]++\s[\d\s=-]*+(?<=\s0)|0")
_END = re.compile(r'^\s?0[ \t]*+(#.*+)?\n\s*+[^\d\s]|\s0\s++0\s++"', re.MULTILINE)
_PLAIN_BALLOT = re.compile(r"[1-9][0-9]*+(?>[ \t]++[1-9][0-9]*+(?>=[0-9]++)*+)*+[ \t]++0")
_MORE_NUMBERS = re.compile(r"\s*+[\d-]")
_BLOCK_COMMENT = re.compile(r'("[^"\n]*+"|#[^\n]*+)|(?<!\S)/\*.*?(\*/|\Z)', re.DOTALL)
_ONE_LINE = re.compile(r'\s*+\d++ [\d =-]+ 0 0 "')
_WORD = re.compile(r"\([^()]*+\)|[^\s#=]++(?>\s*+=\s*+[^\s#=]*+)*+|\S")
_QUOTED = re.compile(r'"(?>[^"]|"")*+"')
_NAME_OR_WORD = re.compile(rf'{_QUOTED.pattern}|[^\s"]++|"')
_NAME_AND_COMMENT = re.compile(rf"((?>{_QUOTED.pattern}\s*+)++)#.*")
_NAME_IN_COMMENT = re.compile(r"#\s*+ALTERNATIVE NAME (\d{1,9})\s*+:(.*)", re.IGNORECASE)
_BYTES_PER_LINE = 100  # what Python needs beside its text
_FEWEST_WRAPPED = 3  # ballots that run over lines. Fewer look like ballots that have lost their 0
_UNCLOSED = "this ballot does not end in 0, as the others do"
_NO_END = "the ballots must end with a line that holds only 0, and then the names; the file may be cut short"

_NOTATION = Notation(b" ", b" ", b"=", numbered=True, ends_in_zero=True)

Lines = Iterator[tuple[int, str]]
Row = tuple[int, list[str]]  # a line's number, and the count and places of a ballot on it


def recognise(source: Source, options: BallotOptions) -> Match:
    opening = _OPENING.match(source.head)
    if opening and (_BALLOT.fullmatch(opening[1].strip()) or _END.search(source.head)):
        return Match.KEYWORD
    if _ONE_LINE.match(source.head):
        return Match.KEYWORD
    return Match.SUFFIX if source.suffix == ".blt" else Match.NO


def read(source: Source, options: BallotOptions) -> Ballots:
    findings, lines = source.findings, _Lines(source, _NOTATION)
    opening = _Opening(lines, findings)
    candidate_of = np.arange(-1, opening.count, dtype=np.int32)
    skips = 0

    def tier_of(place: str) -> list[int]:
        return [] if place == "-" else [opening.position(mark) for mark in place.split("=")]

    builder = BallotBuilder(findings, tier_of, options)
    lines.take_plain = lambda piece, plain: builder.add_numbered(piece, plain, candidate_of)
    closed = _ballots_end_in_zero(_Opening(_Lines(source), Findings()).rest)
    counted = _ids_have_counts(_Lines(source, wanted=b"(").remaining, opening, findings)
    after: list[tuple[int, str]] = []
    counts = WrittenCounts(options.decimal)
    for line, (weight, *places) in _rows(lines, opening.rest, after, closed, counted, findings):
        skips += places.count("-")
        builder.add(places, counts.of(weight, line), line)
    counts.check()
    if not has_rules(options):
        findings.repairs["skipped ranks passed over"] = skips
    names = numbered_names(enumerate(_names(after, opening.count, findings), 1), findings)
    own_rules.take_from_title((text for _, text in after[opening.count :]), findings)
    withdrawn = tuple(names[position] for position in sorted(opening.withdrawn))
    marks = builder.marks(names, keep_best=True)
    return Ballots(names, marks, withdrawn=withdrawn, decimals=builder.decimals)


class _Lines:
    """The lines that are not blank, without block comments. Only pieces that hold `wanted` are split.

    While `between_ballots`, a piece of plain ballots is first offered to `take_plain` as a whole.
    """

    def __init__(self, source: Source, notation: Notation | None = None, wanted: bytes = b"") -> None:
        self.take_plain: Callable[[Piece, BallotLines], bool] = lambda *_: False
        self.between_ballots, self._in_comment = False, False
        self.last = 1  # the number of the last line so far
        self.remaining = self._lines(source, notation, wanted)

    def _lines(self, source: Source, notation: Notation | None, wanted: bytes) -> Lines:
        parsed = parsed_pieces(source, notation) if notation else zip(pieces(source), repeat(None))
        for piece, plain in parsed:
            if plain and self.between_ballots and not self._in_comment and self.take_plain(piece, plain):
                self.last = piece.line + plain.last_line
                continue
            written = bytes(piece.text)
            if self._in_comment or (b"*" in written and b"/*" in written):
                text = _BLOCK_COMMENT.sub(self._blanked, "/* " * self._in_comment + decoded(piece.text))
            else:
                text = decoded(piece.text) if wanted in written else ""
            for self.last, line in stripped_lines(text, piece.line):
                yield self.last, line

    def _blanked(self, found: re.Match[str]) -> str:
        self._in_comment = found[2] == ""
        return found[1] or " " + "\n" * found[0].count("\n")


class _Opening:
    """What stands before the ballots: the sizes, the withdrawals, and Droop's options in brackets."""

    def __init__(self, lines: _Lines, findings: Findings) -> None:
        self.withdrawn: set[int] = set()
        self._nicknames: dict[str, int] = {}
        words = ((line, word) for line, text in lines.remaining for word in _words(text))
        sizes = list(islice(words, 2))
        if len(sizes) < 2:
            raise InputError("the first line must give the numbers of candidates and seats", 1)
        self.count = whole_number(sizes[0][1][0], "the number of candidates", sizes[0][0])
        check_limit("max_candidates", self.count, "candidates", sizes[0][0])
        if not self.count:
            raise InputError("there are no candidates", sizes[0][0])
        findings.seats = whole_number(sizes[1][1][0], "the number of seats", sizes[1][0]) or None
        option: list[str] = []
        for line, word in words:
            if option or word[0].startswith("["):
                option.append(word[0])
                if word[0].endswith("]"):
                    self._apply(" ".join(option)[1:-1].split(), line, findings)
                    option = []
            elif word[0].startswith("-"):
                self.withdrawn.add(self.position(word[0][1:], line))
            elif word[0] != "0" or not word.string.startswith("-"):  # some writers close withdrawals with 0
                self.first = line, word.string[word.start() :]
                self.rest = chain([self.first], lines.remaining)
                return
        raise InputError(_NO_END, lines.last)

    def position(self, mark: str, line: int | None = None) -> int:
        if mark.strip() in self._nicknames and not mark.strip().isdigit():
            return self._nicknames[mark.strip()]
        return candidate_numbered(mark, self.count, line)

    def _apply(self, option: list[str], line: int, findings: Findings) -> None:
        name, *values = option or [""]
        if name == "nick":
            self._nicknames = {nickname: position for position, nickname in enumerate(values)}
            if not len(self._nicknames) == len(values) == self.count:
                raise InputError("[nick] must give each candidate a nickname of its own", line)
        elif name == "withdrawn":
            self.withdrawn.update(self.position(value, line) for value in values)
        elif name in ("tie", "droop", "undeclared"):
            findings.notes.append(f"The option [{name}] does not change the ranking.")
        else:
            raise InputError(f"there is no option {quoted(name)} in BLT; remove it", line)


def _rows(
    lines: _Lines, rest: Lines, after: list[tuple[int, str]], closed: bool, counted: bool, findings: Findings
) -> Iterator[Row]:
    """The ballots. `after` gains the lines that follow their end."""
    ballot: list[str] = []
    start, wrapped = 0, []
    doubtful: list[int] = []  # of those, the ones whose first and last lines could each be a ballot
    for line, text in rest:
        lines.between_ballots = True
        if not ballot and _PLAIN_BALLOT.fullmatch(text):
            yield line, text.split()[:-1]
            continue
        above = len(ballot)  # the words of an open ballot
        for word in _words(text):
            start = start if ballot else line
            if word[0] == "0" and ballot:
                if start < line:
                    wrapped.append(start)
                    doubtful += [start] * (min(above, len(ballot) - above) > 1)
                    if len(set(ballot[1:]) - {"-"}) < len(ballot) - 1 - ballot.count("-"):
                        raise InputError(_UNCLOSED, start)
                yield start, ballot
                ballot = []
            elif word[0] == "0" and not _MORE_NUMBERS.match(text, word.end()):
                lines.between_ballots, size = False, 0
                for following in chain([(line, text[word.end() :].strip())], rest):
                    size += len(following[1]) + _BYTES_PER_LINE
                    check_limit("max_parsed_bytes", size, "bytes after the ballots", line)
                    after.append(following)
                if doubtful and len(wrapped) < _FEWEST_WRAPPED:
                    raise InputError(f"{_UNCLOSED}; end it, or join it with its next line", doubtful[0])
                findings.repairs["ballots joined from several lines"] = len(wrapped)
                return
            elif word[0].startswith('"') or (not ballot and word[0][0].isalpha()):
                unclosed = [start] if ballot else wrapped
                raise InputError(_UNCLOSED, unclosed[-1]) if unclosed else InputError(_NO_END, line)
            elif ballot or not word[0].startswith("("):
                ballot.append(word[0])
            elif not counted:
                ballot.append("1")
        if ballot and not closed:
            yield start, ballot
            ballot = []
        lines.between_ballots = not ballot
    raise InputError(_NO_END, lines.last)


def _ballots_end_in_zero(lines: Lines) -> bool:
    """Some writers end a ballot with its line, so that the only 0 is the one before the names."""
    for _, text in lines:
        if "0" in (words := [word[0] for word in _words(text)]):
            following = next((text for _, text in lines if not text.startswith("#")), "")
            return words[0] != "0" or bool(re.fullmatch(r"[\d\s=-]++(#.*)?", following))
    return True


def _ids_have_counts(lines: Lines, opening: _Opening, findings: Findings) -> bool:
    """OpenSTV writes a count of 1 after a ballot's id. Droop writes the id in place of the count."""
    rest = chain([opening.first], (line for line in lines if line[0] > opening.first[0]))
    ballots = (text.partition(")")[2].replace("=", " ").split() for _, text in rest if text[0] == "(")
    firsts = set()
    for first, *others in filter(None, ballots):
        if first in others or "." in first or (first.isdecimal() and int(first[:9]) > opening.count):
            return True
        firsts.add(first)
    if firsts <= {"1"}:
        return True
    findings.warnings.append("each ballot with an id was read as one voter's, with no count after the id")
    return False


def _words(text: str) -> Iterator[re.Match[str]]:
    return takewhile(lambda word: word[0] != "#", _WORD.finditer(text))


def _names(lines: list[tuple[int, str]], count: int, findings: Findings) -> list[str]:
    commented = {int(found[1]): found[2] for _, text in lines if (found := _NAME_IN_COMMENT.match(text))}
    last = lines[-1][0]
    texts = [text for _, text in lines if text and not text.startswith("#")]
    if commented:
        if missing := [number for number in range(1, count + 1) if number not in commented]:
            raise InputError(f"candidate {missing[0]} has no name; the file may be cut short", last)
        return [commented[number] for number in range(1, count + 1)]
    texts = [found[1].strip() if (found := _NAME_AND_COMMENT.fullmatch(text)) else text for text in texts]
    words = [word for text in texts for word in _NAME_OR_WORD.findall(text)]
    if len(texts) <= count == len(words) - 1 and _QUOTED.fullmatch(words[-1]):
        texts = words  # several names share a line
    elif 0 < len(texts) < count and all(map(_QUOTED.fullmatch, first := _NAME_OR_WORD.findall(texts[0]))):
        texts = first if len(texts) == 1 or len(first) > count else texts
    if len(texts) < count:
        cause = f"the first line declares {count:,} candidates, and {len(texts):,} names follow the ballots"
        raise InputError(f"{cause}; the file may be cut short", last)
    if texts[count - 1 : count] and texts[count - 1].startswith('"') and texts[count - 1].count('"') % 2:
        raise InputError(f"the name {quoted(texts[count - 1])} has no closing quote", last)
    if len(texts) == count:
        findings.warnings.append(
            f"the file has no title: its last line, {quoted(_unquoted(texts[-1]))}, is a candidate"
        )
    elif len(texts) > count + 1:
        rest = listed(map(_unquoted, texts[count:]))
        findings.warnings.append(
            f"the file declares {count:,} candidates, so these lines are no names: {rest}"
        )
    return [_unquoted(text) for text in texts[:count]]


def _unquoted(text: str) -> str:
    """`"Ash"` is Ash, and `"Ash" "Green"` is Ash "Green": some counts add the party in that way."""
    if (first := _QUOTED.match(text)) and text[first.end() :][:1] in ("", " ", "\t", ","):
        return first[0][1:-1].replace('""', '"') + text[first.end() :].rstrip(",")
    return text[1:-1] if text[0] == text[-1] == '"' else text


REGISTRY.register(Format("blt", recognise, read))
