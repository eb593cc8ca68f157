"""The rules of `ranking_per_cell`. Forms save ticked boxes alike, so the cells must show an order."""

import re
from itertools import combinations

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.ranking_cells import plain_rankings
from tallytree.elections.formats.table.rules.places import SEVERAL_NAMES, named_places
from tallytree.elections.formats.table.rules.sample import Sample
from tallytree.elections.formats.table.texts import Kind
from tallytree.io.sniff.decision import Proposal
from tallytree.io.tables.table_body import folded, words_of

# The earlier, the less likely in a name.
_BETWEEN = {">": "[>=]", ";": ";", "|": r"\|", ",": ",", "/": "/", "space": " ", "none": ""}
FAINT = {"/", "space", "none"}  # these are as likely within one name
_SAMPLE_CELLS = 200
_SAMPLE_NAMES = 12  # of a cell, to compare its order with other cells'
_MOST_DISTINCT = 0.7  # of the names in a column of rankings, where each recurs


def fits(sample: Sample) -> list[Proposal]:
    found = _rankings(sample)
    rivals = len(sample.with_ranks(sample.pool)) > 1 or len(named_places(sample, sample.pool)) > 1
    listing = any(sample[column].holds("[;|>]") for column in sample.ends(sample.with_texts(sample.pool)))
    if (rivals or not (found or listing)) and FAINT.issuperset(found.values()):
        return []

    def is_plain(column: int, separator: str) -> bool:
        ragged = len({len(names) for names in _lists(_cells(sample, column), separator)}) > 1
        return separator == ">" or (
            separator not in FAINT and (not ragged or _asks_for_an_order(sample, column))
        )

    return [Proposal({}, doubt="" if any(map(is_plain, found, found.values())) else SEVERAL_NAMES)]


def column(sample: Sample) -> list[Proposal]:
    texts = sample.ends(sample.with_texts(sample.pool)) or sample.ends(sample.pool)
    found = _rankings(sample) or {column: _sign_in(_cells(sample, column)) or ";" for column in texts}
    if not found:
        raise sample.which_columns("no column seems to hold rankings")
    return [
        Proposal(
            {"columns": sample.body.keys([column]), "separator": separator},
            f"{sample.named([column])} holds the rankings.",
            private=not _sign_in(_cells(sample, column)),
        )
        for column, separator in found.items()
    ]


def _rankings(sample: Sample) -> dict[int, str]:
    texts = sample.ends(sample.with_texts(sample.pool))
    return {column: separator for column in texts if (separator := separator_of(sample, column))}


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
    arrows = separator == ">" and (all(len(names) > 1 for names in lists) or len(pairs) > 1)
    return separator if asked or arrows or any(pair[::-1] in pairs for pair in pairs) else None


def _asks_for_an_order(sample: Sample, column: int) -> bool:
    header = words_of(sample.body.heading(column))
    return bool(words.OF_RANKS.search(header) or "ballot" in header) and not words.place_of(header)


def _cells(sample: Sample, column: int) -> list[str]:
    codes = sample.codes[column][sample.kinds[column] > Kind.FILLER][:_SAMPLE_CELLS]
    return list(plain_rankings(sample.texts.written.take(codes)).to_pylist())


def _sign_in(cells: list[str]) -> str | None:
    if cells and all(text.endswith(";") for text in cells):
        return ";"
    for separator, sign in {**{sign: sign for sign in ">;|,/"}, "space": " "}.items():
        if 4 * sum(sign in text for text in cells) > len(cells):
            return separator
    # The same letters in several orders, as textbooks write ballots.
    texts = {text.rstrip("-") for text in cells}
    letters = {text for text in texts if (text.isupper() or text.islower()) and len(set(text)) == len(text)}
    return "none" if letters == texts and len(set(map(frozenset, letters))) < len(letters) else None


def _lists(cells: list[str], separator: str) -> list[list[str]]:
    return [
        [name for part in re.split(_BETWEEN[separator], text) if (name := folded(part))] for text in cells
    ]
