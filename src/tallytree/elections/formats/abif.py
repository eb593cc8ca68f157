"""ABIF, the Aggregated Ballot Information Format.

A line is metadata (`{title: "Trees"}`), a candidate (`=A:[Ash]`, or in early drafts `[Ash]: A`), or a count
and a ballot: ranked as in `3: A > B = [Cedar]`, or scored as in `3: A/5, B/2`.
"""

import json
import re
from collections import Counter
from decimal import Decimal
from itertools import groupby, islice

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats import REGISTRY, own_rules
from tallytree.elections.formats.builder import BallotBuilder, at_line, whole_number
from tallytree.elections.formats.candidate_index import CandidateIndex
from tallytree.elections.formats.plain_lines import parsed_pieces
from tallytree.elections.spelling import declared_positions, numbered_names, tidy
from tallytree.errors import InputError, listed, quoted
from tallytree.io.json_document import as_name
from tallytree.io.pieces import lines_of
from tallytree.io.reading import Findings
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.kernels.text.ballot_lines import Notation
from tallytree.limits import check_limit

_SAMPLE_LINES = 200
_HOW = "write a ballot as 3: A > B = [Red oak], or as 3: A/5, B/2"
_ENCLOSED = r'\[[^\]]*+\]|"(?>[^"\\]|\\.)*+"'
_TOKEN = rf'{_ENCLOSED}|[^\s\[\]"#:>=,/*<;{{}}]++(?>[ ]++[^\s\[\]"#:>=,/*<;{{}}]++)*+'
_CANDIDATE = re.compile(rf"(=?)\s*+({_TOKEN})\s*+:\s*+({_TOKEN})\s*+(?:#.*)?")
_COUNT = re.compile(r"([-+]?\d[\d.,]*+)\s*+[:*]")
_MARK = re.compile(
    rf"\s*+({_TOKEN})\s*+(?:[/*]\s*+(-?[0-9]++(?:\.[0-9]++)?)\s*+)?(?:([>=,])|(?=#|:\s*+\{{|$))"
)
_PLAIN = re.compile(r"[\w >=-]++")
_NOTATION = Notation(b":", b">", b"=", comment_marks=b'#{=["', not_in_names=b',/*#"<;{}')
_NO_BALLOT = re.compile(rb"[\r\n](?![0-9]++:|\n|\Z)")
_BALLOT_COUNT = re.compile(r'\{\s*+"?ballot_?count"?\s*+:\s*+"?(\d++)', re.IGNORECASE)
_EVIDENT_CANDIDATE = re.compile(rf'=\s*+(?:{_TOKEN})\s*+:\s*+[\["]|\[[^\]]++\]\s*+:\s*+\w')
_EVIDENT_BALLOT = re.compile(
    r'\d++\s*+[:*](?:(?:.*[>=,])?\s*+\[[^\]]++\]\s*+(?:[>=,/#]|$)|\s*+(?:[A-Za-z][\w-]*+|"(?>[^"\\]|\\.)++")/\d++\s*+(?:[>=,#]|$))'
)


def recognise(source: Source, options: BallotOptions) -> Match:
    lines = list(islice((line for line in source.head_lines() if line[0] != "#"), _SAMPLE_LINES))
    counted = [line for line in lines if _COUNT.match(line)]
    if lines and (_EVIDENT_CANDIDATE.match(lines[0]) or _COUNT.match(lines[0]) or lines[0][0] == "{"):
        described = any(line[0] == "{" and "}" in line for line in lines) and counted
        scored = counted and all(_EVIDENT_BALLOT.match(line) or line.endswith(":") for line in counted)
        bracketed = any("[" in line and _EVIDENT_BALLOT.match(line) for line in counted)
        declared = any(map(_EVIDENT_CANDIDATE.match, lines))
        if described or bracketed or declared or (scored and "/" in "".join(counted)):
            return Match.KEYWORD
    return Match.SUFFIX if source.suffix == ".abif" else Match.NO


def read(source: Source, options: BallotOptions) -> Ballots:
    findings = source.findings
    own_rules.take_from_title(islice(source.head_lines(), 1), findings)
    declared: dict[str, str] = {}
    stated = None
    for line, text in lines_of(source, lambda piece: _NO_BALLOT.search(b"\n" + piece)):
        if found := _BALLOT_COUNT.match(text):
            stated = line, whole_number(found[1], "the ballot count", line)
        elif text[0] not in "#{" and not _COUNT.match(text):
            _declare(text, line, declared)
    candidates = _Candidates(declared, findings)
    builder = BallotBuilder(findings, candidates.tier_of, options)
    for piece, plain in parsed_pieces(source, _NOTATION):
        if plain and builder.add_named(piece, plain, candidates.tokens):
            continue
        for line, text in piece.lines():
            if count := _COUNT.match(text):
                voters, order = whole_number(count[1], "the count", line), text[count.end() :].lstrip()
                tiers, unscored = (order.split(">"), []) if _PLAIN.fullmatch(order) else _tiers(order, line)
                builder.add(tiers, voters, line)
                if unscored:
                    candidates.leave_unranked(unscored, line)
    election = candidates.ballots(builder)
    if stated and stated[1] != election.num_voters:
        cause = f"the file states {stated[1]:,} ballots, and holds {election.num_voters:,}"
        if stated[1] > election.num_voters:
            raise InputError(f"{cause}; it may be cut short", stated[0])
        findings.warnings.append(cause)
    return election


def _declare(text: str, line: int, declared: dict[str, str]) -> None:
    found = _CANDIDATE.fullmatch(text)
    if not found or not (found[1] or found[2][0] in '["' or found[3][0] in '["'):
        raise InputError(f"this line is no ballot, and no candidate such as =A:[Ash]; {_HOW}", line)
    name_first = not found[1] and found[2][0] in '["' and found[3][0] != "["
    token, name = (_name(part, line) for part in ((found[3], found[2]) if name_first else found.group(2, 3)))
    if declared.setdefault(token, name) != name:
        raise InputError(f"{quoted(token)} is declared twice", line)
    check_limit("max_candidates", len(declared), "candidates", line)


def _name(token: str, line: int | None = None) -> str:
    if not token.startswith('"'):
        return tidy(token[1:-1] if token.startswith("[") else token)
    try:
        return tidy(as_name(json.loads(token, strict=False)))
    except ValueError:
        raise InputError(f"a backslash in {quoted(token[1:-1])} starts no valid escape", line) from None


def _tiers(text: str, line: int) -> tuple[list[tuple[str, ...]], list[str]]:
    """The tokens of a ballot, best tier first, and those without a score in a list of scores."""
    if not text or text.startswith(("#", ":")):
        return [], []
    marks: list[tuple[str, Decimal | None, str | None]] = []  # a token, its score, and the sign after it
    at = 0
    while not marks or marks[-1][2]:
        if not (mark := _MARK.match(text, at)):
            raise InputError(f"the ballot breaks off at character {at + 1}; {_HOW}", line)
        marks.append((mark[1], Decimal(mark[2]) if mark[2] else None, mark[3]))
        at = mark.end()
    signs = {sign for _, _, sign in marks}
    if "," in signs:
        scored = [(score, token) for token, score, _ in marks if score is not None]
        if not scored or (len(scored) < len(marks) and signs & {">", "="}):
            raise InputError(f"commas without scores give no order; {_HOW}", line)
        scored.sort(key=lambda mark: -mark[0])
        by_score = [tuple(token for _, token in tier) for _, tier in groupby(scored, lambda mark: mark[0])]
        return by_score, [token for token, score, _ in marks if score is None]
    tiers: list[list[str]] = [[]]
    for (token, score, sign), (_, following, _) in zip(marks, [*marks[1:], marks[-1]], strict=True):
        if (
            score is not None
            and following is not None
            and (score < following or (sign == "=" and score != following))
        ):
            raise InputError("the scores on this ballot contradict its order", line)
        tiers[-1].append(token)
        tiers += [[]] if sign == ">" else []
    return [tuple(tier) for tier in tiers], []


class _Candidates:
    """A ballot gives a declared token or name. In brackets or quotes it may also bring a new name."""

    def __init__(self, declared: dict[str, str], findings: Findings) -> None:
        self._findings = findings
        names = numbered_names(enumerate(declared.values(), 1), findings)
        self._names = {**{name: name for name in names}, **dict(zip(declared, names, strict=True))}
        self._keys = list(self._names)
        self._position = declared_positions(self._keys, findings)
        self._candidates = CandidateIndex(findings)
        self._num_declared = len([self._candidates.position(name) for name in names])
        self._unscored: Counter[int] = Counter()
        self.tokens: set[str] = set()  # those that ballots have used

    def tier_of(self, place: str | tuple[str, ...]) -> list[int]:
        tokens = list(map(str.strip, place.split("="))) if isinstance(place, str) else place
        self.tokens.update(tokens)
        return [self._candidates.position(self._meant(token)) for token in tokens]

    def leave_unranked(self, tokens: list[str], line: int) -> None:
        """They stand, though this ballot gives them no place."""
        with at_line(line):
            self._unscored.update(self.tier_of(tuple(tokens)))

    def ballots(self, builder: BallotBuilder[str | tuple[str, ...]]) -> Ballots:
        marks = builder.marks(self._candidates.names)
        if self._unscored:
            self._findings.repairs["names without a score read as unranked"] = self._unscored.total()
            names = listed(self._candidates.names[position] for position in sorted(self._unscored))
            self._findings.warnings.append(
                f"these have no score on some ballots, and are unranked there: {names}"
            )
        if not self._num_declared:
            return self._candidates.ballots(marks)
        if added := self._candidates.names[self._num_declared :]:
            self._findings.warnings.append(
                f"these are not declared, and were counted as candidates: {listed(added)}"
            )
        return Ballots(tuple(self._candidates.names), marks)

    def _meant(self, token: str) -> str:
        name = _name(token)
        if name and self._keys and token[0] not in '["':
            name = self._keys[self._position(name)]
        return self._names.get(name, name)


REGISTRY.register(Format("abif", recognise, read))
