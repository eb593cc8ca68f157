"""Scottish ward results, as the scot-elex collection has them: BLT's parts as rows of CSV.

In order: the numbers of candidates and seats; ballots such as `12,3,1` (a count, and candidates' numbers,
best first); a row `"Candidate 1","Name","Party"` for each candidate; the ward's name.
"""

import csv
import re
from itertools import islice

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats import REGISTRY
from tallytree.elections.formats.builder import BallotBuilder, candidate_numbered, whole_number
from tallytree.elections.spelling import numbered_names
from tallytree.errors import InputError
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.limits import check_limit

_SAMPLE_LINES = 200
_MOST_TITLE_LINES = 5
_SIZES = re.compile(r'"?(\d{1,9})"? *+([,;\t|]) *+"?(\d{1,9})"?(?>[ "]|\2)*+')
_FIRST_NAME = re.compile(rb'(?i)\n *+"? *+Candidate(?: |\xc2\xa0)1 *+"? *+[,;\t|]')
_CANDIDATE = re.compile(r"Candidate\s++(\d{1,9})", re.IGNORECASE)
_AS_PUBLISHED = re.compile(r"(?>\d++,)++")


def recognise(source: Source, options: BallotOptions) -> Match:
    lines = list(islice(source.head_lines(), _SAMPLE_LINES))
    if not any(map(_SIZES.fullmatch, lines[:_MOST_TITLE_LINES])) or options.layout:
        return Match.NO
    if _FIRST_NAME.search(source.utf8):
        return Match.KEYWORD
    # Cut short above the names. A table's rows would have one length, or no comma at their ends.
    ragged = len({line.count(",") for line in lines}) > 2 and all(map(_AS_PUBLISHED.fullmatch, lines[:-1]))
    if ragged and (sizes := _SIZES.fullmatch(lines[0])):
        rows = [[int(cell[:10]) for cell in line.split(",")[:-1]] for line in lines[1:-1]]
        if max(row[0] for row in rows) > int(sizes[1]) >= max(max(row[1:], default=0) for row in rows):
            return Match.FITS
    return Match.NO


def read(source: Source, options: BallotOptions) -> Ballots:
    findings, lines = source.findings, source.lines()
    sizes = next(filter(None, (_SIZES.fullmatch(text) for _, text in islice(lines, _MOST_TITLE_LINES))), None)
    if not sizes:
        raise InputError("the first row must give the numbers of candidates and seats, such as 5,3", 1)
    count, delimiter = int(sizes[1]), sizes[2]
    check_limit("max_candidates", count, "candidates")
    builder: BallotBuilder[str] = BallotBuilder(findings, lambda cell: [candidate_numbered(cell, count)])
    names, line = dict[int, str](), 1
    for line, text in lines:
        cells = _cells(text, delimiter, line)
        if cells and (found := _CANDIDATE.fullmatch(cells[0])):
            if not 1 <= (number := int(found[1])) <= count or number in names:
                raise InputError(f"the candidates must be numbered from 1 to {count:,}, each once", line)
            names[number] = "".join(cells[1:2])
        elif cells and len(names) < count:
            builder.add(cells[1:], whole_number(cells[0], "the count", line), line)
        elif len(cells) > 1 and all(map(str.isdecimal, cells)):
            raise InputError("ballots follow the names; save each ward in a file of its own", line)
    if len(names) < count:
        missing = next(number for number in range(1, count + 1) if number not in names)
        raise InputError(f"candidate {missing} has no row with a name; the file may be cut short", line)
    findings.seats = int(sizes[3]) or None
    candidates = numbered_names(sorted(names.items()), findings)
    return Ballots(candidates, builder.marks(candidates, keep_best=True))


def _cells(text: str, delimiter: str, line: int) -> list[str]:
    """Those that are filled."""
    try:
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        raise InputError("this row is not valid CSV", line) from None
    return [cell for cell in map(str.strip, cells) if cell]


REGISTRY.register(Format("scottish", recognise, read, aliases=("scot-elex",)))
