"""The Condorcet Election Format: `#/Name: value` parameters, then `tags || A > B = C ^weight * count`.

The format would have a reader drop names that `#/Candidates` lacks. They are refused here, since one slip in
that list would otherwise empty every ballot. Tags may name voters, and are never quoted.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice, takewhile

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats import REGISTRY
from tallytree.elections.formats.builder import BallotBuilder, at_line, whole_number
from tallytree.elections.formats.candidate_index import CandidateIndex
from tallytree.elections.spelling import folded
from tallytree.errors import InputError, quoted
from tallytree.io.reading import Findings
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source

_SAMPLE_LINES = 200
_EMPTY = re.compile("/EMPTY(_RANKING)?/")
_EMPTY_BALLOT = re.compile(rf"(.*\|\|)?\s*+{_EMPTY.pattern}\s*+([*^#].*)?")
_PARAMETER = re.compile(r"#/\s*+(\w[\w ]*+):(.*)")
_TAGGED = re.compile(r"[^|>]++\|\|[^|>]++>[^|]++")
_RESERVED = re.compile(r"[<;,/*^|\0]|^\d++\s*+:")
_COUNTED = ("candidates", "implicit ranking", "weight allowed")
_LIKENESS_OF_A_SLIP = 0.8  # a letter or two in a parameter's name
_HOW = "write a ballot as tags || A > B = C ^2 * 3"

Parameters = dict[str, tuple[int, str]]  # each one's line and value


def recognise(source: Source, options: BallotOptions) -> Match:
    comments = takewhile(lambda line: line.startswith("#"), source.head_lines())
    lines = list(islice(source.head_lines(), _SAMPLE_LINES))
    ballots = [line for line in lines if not line.startswith("#")]
    if any(map(_PARAMETER.match, [*comments, *lines])) or any(map(_EMPTY_BALLOT.fullmatch, ballots)):
        return Match.KEYWORD
    if ballots and _TAGGED.fullmatch(ballots[0]):
        return Match.KEYWORD
    return Match.SUFFIX if source.suffix == ".cvotes" else Match.NO


def read(source: Source, options: BallotOptions) -> Ballots:
    findings = source.findings
    parameters, lines = _parts(source)
    weighted, implicit = _flag(parameters, "weight allowed"), _flag(parameters, "implicit ranking")
    list_line, listing = parameters.get("candidates", (0, ""))
    with at_line(list_line):
        candidates = CandidateIndex(findings, [name for name in listing.split(";") if name.strip()] or None)

    def tier_of(place: str) -> Iterator[int]:
        for name in place.split("="):
            if _RESERVED.search(name.strip()) and (not listing or "|" in name):
                raise InputError(f"a name on this ballot holds a reserved character; {_HOW}")
            try:
                yield candidates.position(name)
            except InputError as refusal:
                if "," in listing and ";" not in listing:
                    raise InputError(f"{refusal}; line {list_line} needs semicolons between names") from None
                raise

    builder, weights = BallotBuilder(findings, tier_of), 0
    for line, text in lines:
        ranking, star, quantifier = text.rpartition("||")[2].partition("*")
        ranking, caret, written = ranking.partition("^")
        count = whole_number(quantifier, "the count after *", line) if star else 1
        weight = whole_number(written, "the weight after ^", line) if caret else 1
        weights += weight != 1
        places = [] if _EMPTY.fullmatch(ranking.strip()) else ranking.split(">")
        builder.add(places, count * weight if weighted else count, line)
    _report(parameters, weights, bool(weighted), findings)
    ballots = candidates.ballots(builder.marks(candidates.names))
    return ballots if implicit is None else replace(ballots, unranked="last" if implicit else "ignored")


def _parts(source: Source) -> tuple[Parameters, list[tuple[int, str]]]:
    parameters: Parameters = {}
    ballots: list[tuple[int, str]] = []
    for line, text in source.lines():
        if parameter := _PARAMETER.match(text):
            name = folded(parameter[1])
            if name in _COUNTED and (ballots or name in parameters):
                raise InputError(f"{quoted(parameter[1])} must be set once, before the first ballot", line)
            if name in _COUNTED and re.search(r"\s#", parameter[2]):
                raise InputError("a parameter's line cannot hold a comment; give that its own line", line)
            parameters[name] = line, parameter[2].strip()
        elif text.startswith("#/") and folded(text[2:]).startswith(_COUNTED):
            raise InputError("a parameter needs a colon after its name", line)
        elif ballot := text.partition("#")[0]:
            ballots.append((line, ballot))
    return parameters, ballots


def _flag(parameters: Parameters, name: str) -> bool | None:
    if name not in parameters:
        return None
    line, value = parameters[name]
    if value.lower() not in ("true", "false"):
        raise InputError(f"{name} is {quoted(value)}, and must be true or false", line)
    return value.lower() == "true"


def _report(parameters: Parameters, weights: int, weighted: bool, findings: Findings) -> None:
    for name, (line, value) in islice(parameters.items(), _SAMPLE_LINES):
        if name in ("number of seats", "voting method", "voting methods"):
            findings.notes.append(f"{name} in the file, which does not change the ranking: {quoted(value)}")
        elif name not in _COUNTED:
            for meant in get_close_matches(name, _COUNTED, 1, _LIKENESS_OF_A_SLIP):
                raise InputError(f"there is no parameter {quoted(name)}; write {meant}, or remove it", line)
            findings.warnings.append(
                f"the parameter {quoted(name)} on line {line} is unknown, and was left out"
            )
    if weights and weighted:
        findings.notes.append("A ballot of weight n counts as n voters.")
    elif weights:
        findings.repairs["weights left out"] = weights
        findings.warnings.append(
            f"{weights:,} weights were left out, since the file does not say #/Weight Allowed: true"
        )


REGISTRY.register(Format("cvotes", recognise, read, aliases=("cef",)))
