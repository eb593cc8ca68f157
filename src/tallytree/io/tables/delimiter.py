"""What separates the cells of a text table."""

import csv
import re
from collections.abc import Iterable
from itertools import islice

from tallytree.errors import InputError
from tallytree.io.tables.delimited import SPACES

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": SPACES}

# Where several are on every line the first wins: commas also occur in names and in numbers.
_SEPARATORS = "\t;,|"
_SAMPLE_LINES = 200
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_NUMBERS = re.compile(r"(?=.*\d +[-\d])[-+.\deE \t]+")
_SPACED_DECIMAL_COMMA = re.compile(r"[^\s,;|]+ +[^\s,;|]+ +-?\d+(,\d+)?")


def delimiter_of(lines: Iterable[str], words: bool) -> str:
    """The delimiter of a table that starts with these lines. With `words`, spaces may separate names."""
    text = _QUOTED.sub("q", "\n".join(islice(lines, _SAMPLE_LINES))).strip("\n")
    above, _, below = text.partition("\n\n")  # a title stands above an empty line
    sample = [
        line
        for line in (below if below.count("\n") > above.count("\n") else text).split("\n")
        if line.strip()
    ]
    # Only which separators a line has matters, since ballots differ in length.
    separated = [
        found for line in sample if (found := "".join(s for s in _SEPARATORS if s in line.strip(" ")))
    ]
    if 2 * sum(bool(_SPACED_NUMBERS.fullmatch(line.strip())) for line in sample) >= len(sample) > 0:
        return SPACES
    if words and (
        2 * len(separated) < len(sample)
        or all(_SPACED_DECIMAL_COMMA.fullmatch(line.strip()) for line in sample[len(sample) > 1 :])
    ):
        return SPACES
    if stated := _separator_of_header(text):
        return stated
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff("\n".join(separated) or ",", _SEPARATORS).delimiter
    except csv.Error:
        remedy = f"set delimiter to one of: {', '.join(DELIMITERS)}"
        raise InputError(
            "the lines do not agree on a separator", None, "delimiter", [*DELIMITERS], remedy
        ) from None


def _separator_of_header(text: str) -> str | None:
    """The first line's one separator, if all have it equally often. Cells such as A;B;C; add another."""
    lines = [line for line in text.split("\n") if any(sign in line.strip() for sign in _SEPARATORS)]
    signs = [sign for sign in _SEPARATORS if lines and sign in lines[0]]
    alike = len(signs) == 1 and len({line.count(signs[0]) for line in lines}) == 1
    return signs[0] if alike else None
