"""The top of a ballot table, and what its columns hold."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions, Layout
from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.layouts import LAYOUTS
from tallytree.elections.formats.table.plan import Columns
from tallytree.elections.formats.table.texts import Kind
from tallytree.errors import InputError, listed
from tallytree.io.body import Body
from tallytree.io.plan import Draft

BallotDraft = Draft[BallotOptions]
Numbers = NDArray[np.float64]

WIDEST_FORM = 60  # a wider table comes from a program, which puts other columns only at its ends
FEWEST_TO_JUDGE = 4  # rows; with fewer, any column may differ from row to row
_ABOUT_THE_VOTER = (words.VOTER, words.NAME, words.IDENTIFIER, words.TRAIT)


class Sample:
    """Its arrays are columns × rows."""

    def __init__(self, body: Body, plan: BallotOptions) -> None:
        self.body, self.given = body, Columns.of(body, plan)
        self.cells = Cells(body, plan, self.given._replace(voter=None), sample=True)
        texts = self.cells.texts
        self.codes, self.num_rows = np.ascontiguousarray(self.cells.codes[: body.width]), self.cells.num_rows
        self.kinds, sizes = texts.kinds[self.codes], texts.sizes[self.codes]
        self.is_worded = self.kinds == Kind.WORDED_RANK
        self.num_ranks = (self.is_worded | (self.kinds == Kind.NUMBER)).sum(axis=1)
        self.num_texts = (self.kinds >= Kind.NUMBERED).sum(axis=1)
        self.numbers = np.where(self.is_worded, np.minimum(sizes, body.width), sizes)
        # Codes without regard to case, and 0 where there is no mark.
        caseless = pc.dictionary_encode(texts.plain).indices.to_numpy()
        self.names = np.where(self.kinds > Kind.FILLER, caseless[self.codes], 0)

    @cached_property
    def largest(self) -> Numbers:
        """By column: the number that is furthest from 0."""
        return np.asarray(np.fmax.reduce(np.abs(self.numbers), axis=1))

    @cached_property
    def open(self) -> list[int]:
        """The columns that may hold the ballot: those given, or all that no option gives another role."""
        taken, filled = {*self.given[1:], *self.body.table.unread}, np.count_nonzero(self.codes, axis=1)
        columns = (column for column in range(self.body.width) if filled[column] or self.body.heading(column))
        return self.given.ballot or [column for column in columns if column not in taken]

    @cached_property
    def free(self) -> list[int]:
        """The open columns, less those that evidently tell who voted or when."""
        of_the_voter = set(filter(self._tells_of_the_voter, self.ends(self.open)))
        return self.given.ballot or [column for column in self.open if column not in of_the_voter]

    def ends(self, columns: Iterable[int]) -> list[int]:
        """All of a form's columns, and of a wider table those near its ends."""
        middle = range(WIDEST_FORM // 2, self.body.width - WIDEST_FORM // 2)
        return [column for column in columns if not middle.start <= column < middle.stop]

    def saying(self, columns: Iterable[int], *patterns: str) -> list[int]:
        return [column for column in self.ends(columns) if words.says(self.body.heading(column), *patterns)]

    def holds(self, column: int, pattern: str) -> bool:
        """Whether a column holds texts, of which nearly all match."""
        texts = self.cells.texts.plain.take(self.codes[column][self.kinds[column] == Kind.TEXT][:100])
        if not (self.with_texts([column]) and len(texts)):
            return False
        return bool(np.mean(pc.match_substring_regex(texts, pattern)) >= 0.8)

    def with_ranks(self, columns: Iterable[int]) -> list[int]:
        return _those(columns, self.num_ranks >= np.maximum(self.num_texts, 1))

    def with_texts(self, columns: Iterable[int]) -> list[int]:
        return _those(columns, self.num_texts > self.num_ranks)

    def distinct(self, *columns: int) -> int:
        return int(np.count_nonzero(np.unique(self.names[list(columns)])))

    def share(self, column: int, others: Sequence[int]) -> float:
        """The part of a column's marks whose names are also in the others."""
        own = self.names[column][self.names[column] > 0]
        return float(np.isin(own, self.names[[c for c in others if c != column]]).mean()) if len(own) else 0

    def sharing(self, columns: list[int]) -> list[int]:
        """Those of the columns that draw on one set of names, as places do."""
        return [c for c in columns if len(columns) > WIDEST_FORM or self.share(c, columns) >= 0.5]

    def names_voters(self, column: int, others: Sequence[int]) -> bool:
        """Whether most rows have a name of their own there, which the other columns mostly lack."""
        many = self.distinct(column) >= max(FEWEST_TO_JUDGE, 0.8 * self.num_rows)
        return many and len(others) <= WIDEST_FORM and self.share(column, others) <= 0.5

    def numbers_the_rows(self, column: int) -> bool:
        numbers = self.numbers[column]
        return bool(len(numbers) > 1 and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())

    def which_columns(self, cause: str, order: str = "those of the ballot") -> InputError:
        """Columns are shown by header or position, never by what they hold."""
        keys = self.body.keys()
        return InputError(f"{cause}; set columns to {order}, among: {listed(keys)}", None, "columns", keys)

    def leave_out(
        self, columns: list[int], others: list[int], kept: list[int], role: str, draft: BallotDraft
    ) -> list[int]:
        """The columns without `others`. Those and the `kept` ones are in doubt, and are said to be."""
        keys, ballot = self.body.keys, [column for column in columns if column not in others]
        said = [
            f"{listed(map(self.body.name, some))} {'was' if len(some) == 1 else 'were'} {verb} as {role}."
            for some, verb in ((others, "not read"), (kept, "read"))
            if some
        ]
        if said:
            other = keys(column for column in columns if column not in kept)
            draft.assume(
                "columns", keys(ballot), keys(), f"{' '.join(said)} If that is wrong, set columns.", other
            )
        return ballot

    def _tells_of_the_voter(self, column: int) -> bool:
        if self.with_ranks([column]):  # people also vote on "Email" and "Phone"
            return False
        if self.saying([column], *_ABOUT_THE_VOTER):
            return not (words.place_of(self.body.heading(column)) or self.holds(column, "[>;]"))
        return self.holds(column, f"{words.ADDRESS}|{words.TIME}") and self.share(column, self.open) < 0.5


def _those(columns: Iterable[int], holds: NDArray[np.bool_]) -> list[int]:
    own = np.fromiter(columns, np.intp)
    return list(own[holds[own]].tolist())


def assume_layout(draft: BallotDraft, layout: Layout, other: Layout) -> None:
    taken, else_ = (
        LAYOUTS[name].row if name in LAYOUTS else "a candidate's votes against each other one"
        for name in (layout, other)
    )
    text = f"Each row was read as {taken}. If it is {else_}, set layout to {other}."
    draft.assume("layout", layout, [layout, other], text)


def repeats_in(codes: NDArray[Any]) -> NDArray[Any]:
    """Of cells × ballots, the sorted values where they repeat the one before, and elsewhere 0."""
    ordered = np.sort(codes, axis=0)
    return np.where(ordered[1:] == ordered[:-1], ordered[1:], 0)


def are_rankings(numbers: NDArray[np.float64], ties: bool = True) -> float:
    """Of candidates × ballots, the part that count from 1, with ties as in 1, 1, 2 or 1, 1, 3."""
    ordered = np.sort(numbers, axis=0)
    steps, placed = np.diff(ordered, axis=0, prepend=0), ordered == np.arange(1, len(numbers) + 1)[:, None]
    fine = np.isnan(ordered) | ((steps == 0) & (ordered > 0) & ties)
    return float(np.mean((fine | (steps == 1)).all(axis=0) | (fine | placed).all(axis=0)))
