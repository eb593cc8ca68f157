"""Ballots from one cell each, such as `Ash;Birch;Cedar;` or `Ash > Birch = Cedar`.

Forms save ticked boxes in the same way, so a column counts as rankings only where it shows an order.
"""

import re
from itertools import combinations

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.builder import BallotBuilder
from tallytree.elections.candidate_index import CandidateIndex
from tallytree.elections.formats.table import vocabulary
from tallytree.elections.formats.table.cells import Cells, Kind
from tallytree.elections.formats.table.doubt import doubt
from tallytree.elections.formats.table.place_columns import named_places
from tallytree.elections.formats.table.questions import questions_in, questions_named, which_question
from tallytree.elections.spelling import folded
from tallytree.errors import InputError
from tallytree.io.lookalike_names import lookalike_warnings
from tallytree.io.reading import Findings

_SEPARATORS = ">;|,"  # the earlier, the less likely in a name
_SAMPLE_CELLS = 200
_SAMPLE_NAMES = 12  # of a cell, to compare its order with other cells'
_MOST_DISTINCT = 0.7  # of the names in a column of rankings, where each recurs
_LISTED_NAME = re.compile(r""""[^"\\;]++"|'[^'\\;]++'|\d++""")
_LIST = re.compile(rf"\[\s*+(?:(?:{_LISTED_NAME.pattern})\s*+,?\s*+)*+\]")
_RANKING = re.compile(r"\b(rank|order|preference|priorit|ballot)", re.IGNORECASE)


def ranking_column(cells: Cells, columns: list[int], options: BallotOptions) -> int | None:
    """The column of whole rankings to count, or None where the ballot is to be found in other columns."""
    body, stated = cells.body, options.layout == "ranking_per_cell"
    if options.layout and not stated:
        return None
    worded = [column for column in columns if cells.tallies[Kind.TEXT, column]]
    places = named_places(body, columns)
    places = places if len(set(places.values())) > 1 else {}  # "your top three" asks for no one place
    rankings = [c for c in worded if c not in places and holds_rankings(cells, c)]
    if stated:
        rankings = rankings or [c for c in worded if _separator(_sample(cells, c))] or columns
    if not rankings:
        if stated:
            raise doubt(body, "no column holds rankings")
        return None
    others = [column for column in columns if column not in rankings and not stated]
    questions = questions_in({column: body.name(column) for column in others})
    names = {body.name(column): column for column in rankings}
    if len(names) < len(rankings):
        raise doubt(body, "these columns hold rankings, and share a header", rankings)
    if options.question is not None:
        found = questions_named([*names, *questions], options.question)
        if len(found) == 1 or (not found and others and not questions):
            return names.get(found[0]) if found else None
    if options.question is not None or len(names) + len(questions) > 1:
        raise which_question([*names, *questions], options.question)
    ranked = [c for c in others if np.nanmin(cells.sizes[cells.codes[c, :_SAMPLE_CELLS]], initial=2) == 1]
    if len(ranked) > 1 or (len(places.keys() & worded) > 1 and not stated):
        raise doubt(body, "this column holds whole rankings, and others hold ranks or places", rankings)
    return rankings[0]


def read_ranking_cells(
    cells: Cells, columns: list[int], counts: NDArray[np.int64], options: BallotOptions, findings: Findings
) -> Ballots:
    [column], uses = columns, cells.uses(columns)
    sample = _sample(cells, column)
    separator, blank = _separator(sample) or ";", cells.kinds <= Kind.NO_OPINION
    cells.count_no_marks(uses, blank, findings)
    known = CandidateIndex(findings)
    builder: BallotBuilder[str] = BallotBuilder(
        findings, lambda place: map(known.position, place.split("=") if separator == ">" else [place])
    )
    texts = {
        code: _unlisted(cells.texts[code].as_py()) for code in np.flatnonzero((uses > 0) & ~blank).tolist()
    }
    if lists := [
        code
        for code, text in texts.items()
        if text.startswith(("[", "{")) and text.endswith(("]", "}")) and separator == ","
    ]:
        line, _ = cells.first(columns, np.isin(np.arange(len(uses)), lists))
        raise InputError("this list cannot be read; write it as Ash > Birch = Cedar", line)
    try:
        for row, (code, count) in enumerate(zip(cells.codes[column].tolist(), counts.tolist(), strict=True)):
            text = texts.get(code, "").removesuffix(separator)
            builder.add(text.split(separator) if text else [], count, row)
        marks = builder.marks(known.names)
    except InputError as refusal:
        refusal.line = cells.line(refusal.line or 0)
        raise
    ballots = known.ballots(marks)
    if separator != ">" and any(">" in name or ";" in name for name in known.names):
        findings.warnings.append(f"the cells were split at {separator} alone, and some names hold > or ;")
    stated = options.layout or separator == ">" or _RANKING.search(cells.body.name(column))
    if not stated and len({text.count(separator) for text in sample}) > 1:
        findings.warnings.append("the cells differ in length; check that they are rankings, not ticked boxes")
    findings.warnings += lookalike_warnings(pa.array(ballots.candidates), case=False)
    return ballots


def _sample(cells: Cells, column: int) -> list[str]:
    codes = cells.codes[column]
    marked = codes[cells.kinds[codes] > Kind.FILLER]
    return list(map(_unlisted, cells.texts.take(marked[:_SAMPLE_CELLS]).to_pylist()))


def _unlisted(text: str) -> str:
    """A program's list, `["Ash", "Birch"]`, as `Ash;Birch;`."""
    if not _LIST.fullmatch(text):
        return text
    return "".join(name.strip("\"'") + ";" for name in _LISTED_NAME.findall(text))


def _separator(sample: list[str]) -> str | None:
    if sample and all(text.endswith(";") for text in sample):
        return ";"
    return next(
        (sign for sign in _SEPARATORS if 4 * sum(sign in text for text in sample) > len(sample)), None
    )


def holds_rankings(cells: Cells, column: int) -> bool:
    sample = _sample(cells, column)
    if not (separator := _separator(sample)):
        return False
    split = re.compile("[>=]" if separator == ">" else re.escape(separator)).split
    lists = [[name for part in split(text) if (name := folded(part))] for text in sample]
    closed = all(text.endswith(";") for text in sample)
    header = cells.body.name(column)
    asked = separator == ";" and _RANKING.search(header) and not vocabulary.place_of(header)
    if closed and (asked or len(set(map(frozenset, lists))) == 1):
        return True
    names = sum(map(len, lists))
    if names <= len(lists) or (len(lists) > 2 and len(set().union(*lists)) > _MOST_DISTINCT * names):
        return False  # prose, or names that hold the sign
    pairs = {pair for names in lists for pair in combinations(names[:_SAMPLE_NAMES], 2) if pair[0] != pair[1]}
    return bool(asked) or separator == ">" or any(pair[::-1] in pairs for pair in pairs)
