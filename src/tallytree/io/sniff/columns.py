"""The profile of a column: what its header and its first cells show."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table_body import Body, words_of

ADDRESS = r"^\S+@\S+\.\w+$"
TIME = r"^\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[ t]+\d\d?[:.]\d\d"

# A number with a unit or a currency still marks its column as numbers, and is then refused.
_AMOUNT = re.compile(r"[^\w\s]? ?-?\d[\d.,' ]*\D{0,6}|nan", re.IGNORECASE)
_FRACTION = re.compile(r"[.,]\d*[1-9]")
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}|\d\d?:\d\d(:\d\d)?$")
_ENOUGH_CELLS = 100


@dataclass(eq=False)
class Column:
    at: int
    key: str  # what an option calls it
    heading: str | None  # None in a table without a header
    cells: list[str]  # the filled ones

    def says(self, *patterns: str) -> bool:
        """Whether a pattern matches the whole header, as `words_of` gives it."""
        return self.heading is not None and bool(re.fullmatch("|".join(patterns), self.words))

    def holds(self, pattern: str) -> bool:
        """Whether nearly all cells have the pattern, in lower case."""
        cells = self.cells[:_ENOUGH_CELLS]
        return sum(bool(re.search(pattern, cell.lower())) for cell in cells) >= 0.8 * len(cells) > 0

    @cached_property
    def words(self) -> str:
        return words_of(self.heading or "")

    @property
    def series(self) -> str:
        """The header with 0 for each number, so that x1 and x2 have the same."""
        return re.sub(r"\d+", "0", self.heading or "")

    @cached_property
    def numeric(self) -> bool:
        cells = self.cells[:_ENOUGH_CELLS]
        return 2 * sum(is_number(cell) or bool(_AMOUNT.fullmatch(cell)) for cell in cells) >= len(cells) > 0

    @property
    def textual(self) -> bool:
        return bool(self.cells) and not self.numeric

    @cached_property
    def fractional(self) -> bool:
        return self.numeric and any(_FRACTION.search(cell) and is_number(cell) for cell in self.cells)

    @cached_property
    def dated(self) -> bool:
        return bool(self.cells) and all(map(_DATE_OR_TIME.match, self.cells))

    @cached_property
    def values(self) -> set[str]:
        return set(self.cells)

    @property
    def distinct(self) -> bool:
        return len(self.values) == len(self.cells)

    @cached_property
    def counts_rows(self) -> bool:
        whole = len(self.cells) > 2 and all(map(is_whole, self.cells))
        return whole and all(after == before + 1 for before, after in pairwise(map(int, self.cells)))

    def overlap(self, other: "Column") -> float:
        """The part of their names that two columns have in common, measured by the one that has more."""
        return len(self.values & other.values) / max(len(self.values), len(other.values), 1)


def columns_of(body: Body, most: int | None = None) -> list[Column]:
    return [column_of(body, at) for at in range(body.width)[:most]]


def column_of(body: Body, at: int) -> Column:
    return Column(at, body.key(at), body.heading(at) if body.header else None, body.sample(at))


def keys(columns: Iterable[Column]) -> list[str]:
    return [column.key for column in columns]


def is_whole(cell: str) -> bool:
    return cell.isascii() and cell.isdecimal() and len(cell) < 19
