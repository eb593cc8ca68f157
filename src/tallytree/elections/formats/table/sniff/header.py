"""The signs by which a ballot table's header is known."""

import re

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.surveys import survey_header
from tallytree.io.body import folded, words_of
from tallytree.io.header import MOST_TITLE_ROWS, Signs
from tallytree.io.numbers import is_number
from tallytree.io.table import Row, Table

_RANK = re.compile(f"{words.WORDED_RANK}|{words.SPELLED_RANK}")
_OF_A_VOTER = re.compile(f"{words.ADDRESS}|{words.TIME}")
_KNOWN = (words.VOTER, words.NAME, words.IDENTIFIER, words.COUNT, words.CANDIDATE)
_MOST_CELLS = 30  # of a row, whose words are looked at


def header_signs(table: Table, plan: BallotOptions) -> Signs:
    rows = table.top
    survey = next((row for at, row in enumerate(rows[:MOST_TITLE_ROWS]) if survey_header(rows[at:])), None)

    def is_header(row: Row, below: list[Row]) -> bool | None:
        return row is survey if survey and row.line >= survey.line else _is_header(row, below, plan)

    return Signs(is_header, _is_likely_header, _is_rank)


def _is_rank(cell: str) -> bool:
    return is_number(cell) or bool(_RANK.match(folded(cell)))


def _tells_of_a_voter(row: Row) -> bool:
    return any(_OF_A_VOTER.match(cell.lower()) for cell in row.filled[:_MOST_CELLS])


def _is_header(row: Row, below: list[Row], plan: BallotOptions) -> bool | None:
    cells = row.filled[:_MOST_CELLS]
    if _tells_of_a_voter(row) or (len(row.cells) == 1 and below and len(below[0].cells) > 1):
        return None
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
    # A battle's winner may be given by a side's header.
    return (
        (any(known) and 2 * len(fresh) > len(named))
        or any(words.says(c, words.WINNER) for c in fresh)
        or None
    )


def _is_known(header: str) -> bool:
    place = words.place_of(header)
    of_voting = words.OF_VOTING.search(words_of(header)) or (place and not place[1])
    return bool(of_voting or words.grid_of(header) or words.says(header, *_KNOWN))


def _is_likely_header(row: Row, below: list[Row]) -> bool | None:
    if _tells_of_a_voter(row):
        return False
    return True if below and (len(row.cells) > 1 or row.cells[0].endswith(("?", ":"))) else None
