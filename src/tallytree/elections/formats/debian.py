"""Debian's tally sheets: a legend of `Option 1--->: Name` lines, and then `V: 21-3 voter` for each ballot.

A ballot has a character for each option: its rank, in base 36, or `-` for none. What follows it names the
voter, so no part of a ballot's line is ever quoted.
"""

import re
from itertools import islice

import numpy as np

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats import REGISTRY
from tallytree.elections.spelling import numbered_names
from tallytree.errors import InputError
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source

_SAMPLE_LINES = 200
_RANKS = "123456789abcdefghijklmnopqrstuvwxyz"
_OPTION = re.compile(r"[|/\s]*+Option\s++(\w{1,6})\s*+-++>\s*+:(.*)", re.IGNORECASE)
_BALLOT = re.compile(r"V:\s*+([^\s,;]*+)", re.IGNORECASE)
_EVIDENT_BALLOT = re.compile(r'"?V:\s*+[-\d][-\dA-Za-z]++(\s++\w|$)')
_UNMARKED = "this line stands among the ballots, and does not start with V:"


def recognise(source: Source, options: BallotOptions) -> Match:
    lines = islice(source.head_lines(), _SAMPLE_LINES)
    evident = any(_OPTION.match(line) or _EVIDENT_BALLOT.match(line) for line in lines)
    return Match.KEYWORD if evident else Match.NO


def read(source: Source, options: BallotOptions) -> Ballots:
    names: list[str] = []
    votes: list[str] = []
    stray = 0
    for line, text in source.lines():
        if ballot := _BALLOT.match(text):
            if stray:
                raise InputError(_UNMARKED, stray)
            if not votes:
                names = names or _unnamed(len(ballot[1]), source)
                form = re.compile(f"[-{_RANKS[: max(len(names), 9)]}]{{{len(names)}}}")
            if not (names and form.fullmatch(vote := ballot[1].lower())):
                raise InputError(f"this ballot must have a rank or - for each of {len(names)} options", line)
            votes.append(vote)
        elif votes:
            first = text.lower().split()[0]
            if not stray and form.fullmatch(first) and "1" in first:
                raise InputError(_UNMARKED, line)
            stray = stray or (line if any(map(str.isalnum, text)) else 0)
        elif option := _OPTION.match(text):
            if option[1].lower() not in (str(len(names) + 1), _RANKS[len(names) : len(names) + 1]):
                raise InputError(f"option {len(names) + 1} is missing from the legend", line)
            names.append(option[2])
        elif names and re.search(r"\w", text):
            raise InputError("this line is neither an option nor a ballot that starts with V:", line)
    if not votes:
        raise InputError("there are no ballots")
    if stray:
        source.findings.warnings.append(f"the text after the last ballot, from line {stray}, was left out")
    # In ASCII the digits come before the letters, so the characters are in the ranks' order.
    characters = np.frombuffer("".join(votes).encode(), np.uint8).reshape(len(votes), len(names))
    ranks = np.where(characters == ord("-"), np.float32("nan"), characters)
    return Ballots.from_ranks(ranks, numbered_names(enumerate(names, 1), source.findings))


def _unnamed(count: int, source: Source) -> list[str]:
    source.findings.warnings.append("the sheet has no legend, so the options are named by their numbers")
    return [""] * min(count, len(_RANKS))


REGISTRY.register(Format("debian", recognise, read, aliases=("debian-tally",), private=True))
