"""The rule of `ranking_per_cell`. Forms save ticked boxes alike, so the cells must show an order."""

import re
from itertools import combinations

import numpy as np

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.ranking_cells import plain_rankings
from tallytree.elections.formats.table.sniff.places import named_places
from tallytree.elections.formats.table.sniff.sample import BallotDraft, Sample, assume_layout
from tallytree.elections.formats.table.texts import Kind
from tallytree.io.body import folded, words_of

# The earlier, the less likely in a name.
_BETWEEN = {">": "[>=]", ";": ";", "|": r"\|", ",": ",", "/": "/", "space": " ", "none": ""}
FAINT = {"/", "space", "none"}  # these are as likely within one name
_SAMPLE_CELLS = 200
_SAMPLE_NAMES = 12  # of a cell, to compare its order with other cells'
_MOST_DISTINCT = 0.7  # of the names in a column of rankings, where each recurs


def ranking_per_cell(sample: Sample, columns: list[int], draft: BallotDraft) -> list[int] | None:
    stated, texts = draft.was_given("layout"), sample.ends(sample.with_texts(columns))
    found = {column: separator for column in texts if (separator := separator_of(sample, column))}
    if stated and not found:
        found = {column: _sign_in(_cells(sample, column)) or ";" for column in texts or columns}
    if not found:
        return None
    ranks = np.nanmin(sample.numbers[sample.with_ranks(sample.free)], axis=1, initial=2) == 1
    rivals = ranks.sum() > 1 or len(named_places(sample, sample.free)) > 1
    if not stated and rivals and (len(columns) > 1 or FAINT.issuperset(found.values())):
        return None
    if len(found) > 1 or (rivals and not (stated or draft.plan.question)):
        raise sample.which_columns("a column holds whole rankings, and another may hold the ballot too")
    [(column, separator)] = found.items()
    ragged = len({len(names) for names in _lists(_cells(sample, column), separator)}) > 1
    if separator in FAINT or (ragged and separator != ">" and not _asks_for_an_order(sample, column)):
        assume_layout(draft, "ranking_per_cell", "candidate_per_rank")
    draft.settle(separator=separator)
    return [column]


def separator_of(sample: Sample, column: int) -> str | None:
    """What separates the names in a column's cells, if they are rankings."""
    cells = _cells(sample, column)
    if not (separator := _sign_in(cells)):
        return None
    lists, asked = _lists(cells, separator), separator == ";" and _asks_for_an_order(sample, column)
    if all(text.endswith(";") for text in cells) and (asked or len(set(map(frozenset, lists))) == 1):
        return separator
    marks = sum(map(len, lists))
    if marks <= len(lists) or (len(lists) > 2 and len(set().union(*lists)) > _MOST_DISTINCT * marks):
        return None  # prose, or names that hold the sign
    pairs = {pair for names in lists for pair in combinations(names[:_SAMPLE_NAMES], 2) if pair[0] != pair[1]}
    return separator if asked or separator == ">" or any(pair[::-1] in pairs for pair in pairs) else None


def _asks_for_an_order(sample: Sample, column: int) -> bool:
    header = words_of(sample.body.heading(column))
    return bool(words.OF_RANKS.search(header) or "ballot" in header) and not words.place_of(header)


def _cells(sample: Sample, column: int) -> list[str]:
    codes = sample.codes[column][sample.kinds[column] > Kind.FILLER][:_SAMPLE_CELLS]
    return list(plain_rankings(sample.cells.texts.written.take(codes)).to_pylist())


def _sign_in(cells: list[str]) -> str | None:
    if cells and all(text.endswith(";") for text in cells):
        return ";"
    for separator, sign in {**{sign: sign for sign in ">;|,/"}, "space": " "}.items():
        if 4 * sum(sign in text for text in cells) > len(cells):
            return separator
    # The same capitals in several orders, as textbooks write ballots.
    letters = {text for text in cells if text.isupper() and len(set(text)) == len(text)}
    return "none" if letters == set(cells) and len(set(map(frozenset, letters))) < len(letters) else None


def _lists(cells: list[str], separator: str) -> list[list[str]]:
    return [
        [name for part in re.split(_BETWEEN[separator], text) if (name := folded(part))] for text in cells
    ]
