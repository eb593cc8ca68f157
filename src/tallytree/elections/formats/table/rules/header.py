"""The signs by which a ballot table's header is known."""

import re
from collections import Counter

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.surveys import survey_header
from tallytree.io.sniff.columns import ADDRESS, TIME
from tallytree.io.sniff.header import MOST_TITLE_ROWS, Signs
from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table import Row, Table
from tallytree.io.tables.table_body import folded, words_of

_RANK = re.compile(f"{words.WORDED_RANK}|{words.SPELLED_RANK}")
_OF_A_VOTER = re.compile(f"{ADDRESS}|{TIME}")
_KNOWN = (words.VOTER, words.NAME, words.IDENTIFIER, words.COUNT, words.CANDIDATE)
_MANY_ROWS = 8
_ROWS_COMPARED = 100
_MOST_CELLS = 30  # of a row, whose words are looked at


def header_signs(table: Table, plan: BallotOptions) -> Signs:
    rows = table.top
    survey = next((row for at, row in enumerate(rows[:MOST_TITLE_ROWS]) if survey_header(rows[at:])), None)

    def is_header(row: Row, below: list[Row]) -> bool | None:
        return row is survey if survey and row.line >= survey.line else _is_header(row, below, plan)

    return Signs(is_header, _is_value, square=plan.layout == "pairwise" or bool(survey), is_title=_is_title)


def _is_title(row: Row) -> bool:
    text = words_of(row.cells[0])
    asks = row.cells[0].endswith(("?", ":"))
    return asks or bool(words.OF_VOTING.search(text) or words.OF_RANKS.search(text))


def _is_rank(cell: str) -> bool:
    return is_number(cell) or bool(_RANK.match(folded(cell)))


def _is_value(cell: str) -> bool:
    return _is_rank(cell) or bool(_OF_A_VOTER.match(cell.lower()))


def _is_header(row: Row, below: list[Row], plan: BallotOptions) -> bool | None:
    cells = row.filled[:_MOST_CELLS]
    if 2 * sum(bool(re.match(ADDRESS, cell)) for cell in cells) > len(cells) > 1:  # the judges
        return "@" not in "".join(cell for other in below[:1] for cell in other.cells) or None
    if any(_OF_A_VOTER.match(cell.lower()) for cell in cells):
        return False
    if len(row.cells) == 1 and below and len(below[0].cells) > 1:
        return None
    if _is_pivot(row, below):
        return True
    if plan.layout == "pairwise":
        return not any(map(is_number, cells)) or None
    if below and all(map(_is_rank, cells)):
        # "1, 2, 3" above names, or "1st, 2nd, 3rd" above names or numbers
        under = [cell for above, cell in zip(row.cells, below[0].cells, strict=False) if above and cell]
        alike = (_is_rank(cell) and (is_number(cells[0]) or not is_number(cell)) for cell in under)
        return True if len(cells) > 1 and under and not any(alike) else None
    others = {
        folded(cell) for other in below if other.cells != row.cells for cell in other.cells[:_MOST_CELLS]
    }
    named = [cell for cell in cells if not is_number(cell)]
    fresh = [cell for cell in named if folded(cell) not in others]
    given = {folded(name) for name in (*plan.columns, plan.count, plan.voter, plan.label) if name}
    known = (folded(cell) in given or _is_known(cell) for cell in fresh)
    numbers = sorted(int(found[0]) for cell in fresh if (found := re.search(r"\d{1,6}", cell)))
    numbered = len(numbers) > 1 and numbers[0] == 1 and numbers[-1] == len(set(numbers))
    # No ballot has only names that no other has, where all others draw on a few.
    shared = Counter(
        folded(cell) for other in below[:_ROWS_COMPARED] for cell in set(other.filled[:_MOST_CELLS])
    )
    alone = len(below) >= _MANY_ROWS and all(
        any(shared[folded(c)] > 1 for c in r.filled[:_MOST_CELLS]) for r in below[:_ROWS_COMPARED]
    )
    if len(fresh) == len(cells) > 1 and (numbered or alone or plan.marks):
        return True
    # A battle's winner may be given by a side's header.
    names_a_winner = any(words.says(cell, words.WINNER) for cell in fresh)
    return (any(known) and 2 * len(fresh) > len(named)) or names_a_winner or None


def _is_known(header: str) -> bool:
    place = words.place_of(header)
    of_voting = words.OF_VOTING.search(words_of(header)) or (place and not place[1])
    return bool(of_voting or words.grid_of(header) or words.says(header, *_KNOWN))


def _is_pivot(row: Row, below: list[Row]) -> bool:
    """Whether distinct numbers beside an empty corner head the columns, as pandas writes a pivot table."""
    (corner, *cells), labels = row.cells, {other.cells[0] for other in below} - {""}
    if corner or not 1 < len(below) == len(labels):
        return False
    under = {cell for other in below for cell in other.cells[1:]}
    return len(set(cells) - under) == len(cells) > 1
