"""The columns that stand for places. They share one set of names."""

import re

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.formats.table import vocabulary
from tallytree.elections.formats.table.cells import Cells, Kind
from tallytree.elections.formats.table.doubt import doubt
from tallytree.elections.formats.table.rank_columns import numbers_the_rows
from tallytree.io.body import Body, words_of

_SAMPLE_CELLS = 1 << 20
_FEWEST_TO_JUDGE = 4  # ballots; with fewer, any column may have a different name in each row
_WIDEST_FORM = 30  # longer ballots are lists from programs, whose ends hold names that no other list has
_REVERSED = re.compile(r"\b(last|least|worst|bottom)\b")


def place_columns(cells: Cells, free: list[int], count: int | None, numbered: bool) -> list[int]:
    """With `numbered`, the candidates may be numbers."""
    body, tallies = cells.body, cells.tallies
    places = named_places(body, free)
    numeric = [c for c in free if c not in places and tallies[Kind.NUMBER, c] > tallies[Kind.TEXT, c]]
    if numbered and not places and 2 * len(numeric) > len(free):
        numeric = []
    worded = sorted(set(free) - set(numeric))
    if not body.header:  # a late place may hold a single name, which may be a number
        numeric = [c for c in numeric if 2 * tallies[Kind.NUMBER, c] > cells.num_rows]
        numeric = [c for c in numeric if not tallies[Kind.TEXT, c]]
        worded = sorted(set(free) - set(numeric))
    unknown = [
        column
        for column in numeric
        if count is None
        and not (numbers_the_rows(cells, column) or vocabulary.names_a_trait(body.name(column)))
    ]
    if unknown or not worded:
        raise doubt(body, "this column of numbers may count voters, or be no part of the ballot", unknown)
    names = _Names(cells, worded)
    if not body.header:
        return _without_header(cells, names, worded)
    if not places:
        marked = [column for column in worded if names.marks[column]] or worded
        if len(marked) == 1 < len(worded) and names.distinct(marked[0]) == names.num_rows:
            raise doubt(body, "this column may name the voter, and the others are empty", marked)
        return _without_places(cells, names, marked)
    ballot = list(places)
    if others := [c for c in worded if c not in places and names.share(c, ballot) >= 0.5]:
        raise doubt(body, "this column holds candidates' names, and its header names no place", others)
    if min(places.values()) > 1:
        raise doubt(body, "no column is named as the first place")
    if len(set(places.values())) < len(places):
        raise doubt(body, "two of these columns name the same place", ballot)
    if reverse := [column for column in ballot if _REVERSED.search(words_of(body.name(column)))]:
        raise doubt(body, "this column may count from the last place", reverse)
    if len(worded) > 1 and (voters := [column for column in ballot if names.are_voters(column)]):
        raise doubt(body, "this column may name the voter", voters)
    return ballot


def in_order(body: Body, columns: list[int]) -> list[int]:
    """The columns by the places that their headers name, or as they are where some name none."""
    places = named_places(body, columns)
    if len(set(places.values())) < len(columns):
        return columns
    return sorted(columns, key=places.__getitem__)


def own_header(body: Body, column: int) -> str:
    """A column's header, without the question that a form's grid puts before it."""
    header = body.header.cell(column) if body.header else ""
    grid = vocabulary.grid_of(header)
    return grid[1] if grid else header


def named_places(body: Body, columns: list[int]) -> dict[int, int]:
    """The place of each column whose header names one."""
    if not body.header:
        return {}
    headers = {column: own_header(body, column) for column in columns}
    places = {
        column: place[0] for column, header in headers.items() if (place := vocabulary.place_of(header))
    }
    if places:
        return places
    # In any language, headers that differ only in one number.
    parts = {c: found for c, text in headers.items() if (found := re.fullmatch(r"(\D*)(\d{1,6})(\D*)", text))}
    alike = len({(words_of(found[1]), words_of(found[3])) for found in parts.values()}) == 1
    return {column: int(found[2]) for column, found in parts.items()} if alike and len(parts) > 1 else {}


class _Names:
    """The names in some columns, without regard to case."""

    def __init__(self, cells: Cells, columns: list[int]) -> None:
        names = np.where(cells.kinds > Kind.FILLER, pc.dictionary_encode(cells.plain).indices.to_numpy(), 0)
        step = -(-cells.num_rows * len(columns) // _SAMPLE_CELLS)
        sample = names[cells.codes[:, ::step][columns]]
        self.num_rows = sample.shape[1]
        self.of = {column: row[row > 0] for column, row in zip(columns, sample, strict=True)}
        self.marks = {column: len(own) for column, own in self.of.items()}
        self._uses: NDArray[np.intp] = np.bincount(sample.ravel())

    def share(self, column: int, others: list[int] | None = None) -> float:
        """The part of a column's marks whose names are also in the others: by default, in any other."""
        own = self.of[column]
        if others is not None:
            shared = np.isin(own, np.concatenate([own[:0], *(self.of[other] for other in others)]))
        else:
            _, inverse, counts = np.unique(own, return_inverse=True, return_counts=True)
            shared = self._uses[own] > counts[inverse]
        return float(shared.mean()) if len(own) else 0.0

    def distinct(self, column: int) -> int:
        return len(np.unique(self.of[column]))

    def are_voters(self, column: int) -> bool:
        """Whether most rows have a name of their own there, which other columns mostly lack."""
        many = self.distinct(column) >= max(_FEWEST_TO_JUDGE, 0.8 * self.num_rows)
        return many and len(self.of) <= _WIDEST_FORM and self.share(column) <= 0.5


def _without_header(cells: Cells, names: _Names, columns: list[int]) -> list[int]:
    if len(columns) == 1:
        return columns
    first, last = columns[0], columns[-1]
    # A favourite may head every ballot. Several names that only ever come first look like voters or wards.
    apart = (
        names.distinct(first) > 1 and not names.share(first) and 2 * names.marks[columns[1]] > names.num_rows
    )
    unique = names.distinct(first) == names.num_rows > _FEWEST_TO_JUDGE and names.share(first) < 1
    ends = [first] * (apart or (unique and len(columns) <= _WIDEST_FORM))
    if voters := ends or [column for column in columns[:_WIDEST_FORM] if names.are_voters(column)]:
        raise doubt(cells.body, "this column may tell of the voter, and not name a candidate", voters)
    after_gaps = min(names.marks.values()) < names.num_rows
    many = names.num_rows >= 10 and names.distinct(last) > 1
    if names.marks[last] == names.num_rows > 1 and (many or after_gaps) and not names.share(last):
        raise doubt(cells.body, "this column shares no name with the others", [last])
    return columns


def _without_places(cells: Cells, names: _Names, columns: list[int]) -> list[int]:
    body = cells.body
    if len(columns) == 1:
        if names.are_voters(columns[0]) and len(body.names) > 1 and not cells.tallies[Kind.NUMBER].any():
            raise doubt(body, "this column may name the voter", columns)
        return columns
    ballot = [column for column in columns if names.share(column) >= 0.5]
    if len(ballot) < 2:
        raise doubt(body, "no columns share one set of names, as places do")
    if len(np.unique(np.concatenate([names.of[column] for column in ballot]))) < len(ballot):
        raise doubt(body, "these columns hold ticks or grades, which are neither ranks nor names", ballot)
    near = [c for c in columns if ballot[0] - 1 <= c <= ballot[-1] + 1 and c not in ballot]
    if unsure := [column for column in near if names.share(column) or not names.are_voters(column)]:
        raise doubt(body, "this column may or may not be a place", unsure)
    if names.distinct(ballot[0]) == names.num_rows >= _FEWEST_TO_JUDGE and len(ballot) <= _WIDEST_FORM:
        raise doubt(body, "this column may name the voter", ballot[:1])
    for cut in range(2, min(len(ballot) - 1, _WIDEST_FORM)):
        if not any(names.share(column, ballot[:cut]) for column in ballot[cut:_WIDEST_FORM]):
            raise doubt(body, "these columns may belong to another question", ballot[cut:])
    return ballot
