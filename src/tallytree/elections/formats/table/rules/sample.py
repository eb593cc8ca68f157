"""The top of a ballot table: each column's profile, and what its cells are as marks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.cells import which_question
from tallytree.elections.formats.table.parts import rows_answering
from tallytree.elections.formats.table.plan import Columns
from tallytree.elections.formats.table.texts import Kind, Texts
from tallytree.errors import InputError, listed, quoted
from tallytree.io.sniff.columns import ADDRESS, TIME, Column
from tallytree.io.sniff.decision import Proposal, in_doubt
from tallytree.io.tables.table import Row
from tallytree.io.tables.table_body import Body, folded

Numbers = NDArray[np.float64]

WIDEST_FORM = 60  # a wider table comes from a program, which puts other columns only at its ends
_ENOUGH_OF_ONE = 20  # rows of one question
FEWEST_TO_JUDGE = 4  # rows; with fewer, any column may differ from row to row
_MOST_NAMED = 6
_ABOUT_THE_VOTER = (words.VOTER, words.NAME, words.IDENTIFIER, words.TRAIT)


class Sample:
    """Its arrays are columns × rows."""

    form: list[int] | None = None  # the columns of the question to count, where the table is a form

    def __init__(self, body: Body, plan: BallotOptions) -> None:
        self.body, self.plan, self.given = body, plan, Columns.of(body, plan)
        asking = self.given.of_all_questions(plan)
        self.rows = (
            _rows(body, self.given.question, plan.question) if asking is None else _of_one(body, asking)
        )
        self.num_rows, self._profiles = len(self.rows), dict[int, Column]()
        cells = [row.cells[: body.width] for row in self.rows]
        coded = pa.array(chain([""], *cells), pa.large_string()).dictionary_encode()
        self.codes = np.zeros((body.width, self.num_rows), np.int32)
        self.codes.T[np.arange(body.width) < np.array([[len(own)] for own in cells])] = coded.indices[1:]
        self.texts = Texts(coded.dictionary, plan)
        self.kinds, sizes = self.texts.kinds[self.codes], self.texts.sizes[self.codes]
        self.is_worded = self.kinds == Kind.WORDED_RANK
        self.num_ranks = (self.is_worded | (self.kinds == Kind.NUMBER)).sum(axis=1)
        self.num_texts = (self.kinds >= Kind.NUMBERED).sum(axis=1)
        self.numbers = np.where(self.is_worded, np.minimum(sizes, body.width), sizes)
        # Codes without regard to case, and 0 where there is no mark.
        caseless = pc.dictionary_encode(self.texts.plain).indices.to_numpy()
        self.names = np.where(self.kinds > Kind.FILLER, caseless[self.codes], 0)

    def __getitem__(self, at: int) -> Column:
        if at not in self._profiles:
            cells = [cell for row in self.rows if (cell := row.cell(at))]
            self._profiles[at] = Column(at, "", self.body.heading(at) if self.body.header else None, cells)
        return self._profiles[at]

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

    @property
    def pool(self) -> list[int]:
        return self.form or self.free

    @cached_property
    def is_from_a_form(self) -> bool:
        """Whether it says when each row was sent, or by whom."""
        return any(self[column].holds(f"{ADDRESS}|{TIME}") for column in self.ends(range(self.body.width)))

    @property
    def marks_in_words(self) -> bool:
        """Whether `marks` is given, or several columns hold ranks such as "2nd choice"."""
        return bool(self.plan.marks or self.is_worded[self.with_ranks(self.pool)].any(axis=1).sum() > 1)

    def ends(self, columns: Iterable[int]) -> list[int]:
        """All of a form's columns, and of a wider table those near its ends."""
        middle = range(WIDEST_FORM // 2, self.body.width - WIDEST_FORM // 2)
        return [column for column in columns if not middle.start <= column < middle.stop]

    def saying(self, columns: Iterable[int], *patterns: str) -> list[int]:
        return [column for column in self.ends(columns) if words.says(self.body.heading(column), *patterns)]

    def with_ranks(self, columns: Iterable[int]) -> list[int]:
        return _those(columns, self.num_ranks >= np.maximum(self.num_texts, 1))

    def with_texts(self, columns: Iterable[int]) -> list[int]:
        return _those(columns, self.num_texts > self.num_ranks)

    def distinct(self, *columns: int) -> int:
        return int(np.count_nonzero(np.unique(self.names[list(columns)])))

    def combinations(self, columns: Sequence[int]) -> int:
        return int(np.unique(self.codes[list(columns)], axis=1).shape[1])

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

    def named(self, columns: Sequence[int]) -> str:
        """Columns are shown by header or position, never by what they hold."""
        shown = (
            quoted(self.body.name(c)) if self.body.shown_heading(c) else f"column {c + 1}" for c in columns
        )
        more = f" and {len(columns) - _MOST_NAMED:,} more" if len(columns) > _MOST_NAMED else ""
        return ", ".join(islice(shown, _MOST_NAMED)) + more

    def as_ballot(self, columns: Sequence[int], roles: str) -> Proposal:
        return Proposal({"columns": self.body.keys(columns)}, f"The {roles} are {self.named(columns)}.")

    def with_and_without(
        self, columns: list[int], doubted: list[int], roles: str, *others: list[int]
    ) -> list[Proposal]:
        """All the columns if none is doubted. Else the likeliest choices among them, with `others` early."""
        if not doubted:
            return [self.as_ballot(columns, roles)]
        dropped = [doubted, [], *([column] for column in doubted)]
        first, *rest = ([column for column in columns if column not in some] for some in dropped)
        proposals = (self.as_ballot(some, roles) for some in (first, *others, *rest) if some)
        return in_doubt(f"{self.named(doubted)} may or may not be among the {roles}", *proposals)

    def which_columns(self, cause: str, order: str = "those of the ballot") -> InputError:
        keys = self.body.keys()
        return InputError(f"{cause}; set columns to {order}, among: {listed(keys)}", None, "columns", keys)

    def _tells_of_the_voter(self, column: int) -> bool:
        if self.with_ranks([column]):  # people also vote on "Email" and "Phone"
            return False
        if self.saying([column], *_ABOUT_THE_VOTER):
            return not (words.place_of(self.body.heading(column)) or self[column].holds("[>;]"))
        return self[column].holds(f"{ADDRESS}|{TIME}") and self.share(column, self.open) < 0.5


def _of_one(body: Body, column: int) -> list[Row]:
    """Where all questions are read, the first rows of the commonest, if those are enough to judge by."""
    if not body.top:
        raise InputError("there are no ballots")
    commonest = Counter(body.sample(column)).most_common(1)
    rows = [row for row in body.top for question, _ in commonest if row.cell(column) == question]
    return rows if len(rows) >= _ENOUGH_OF_ONE else body.top


def _rows(body: Body, column: int | None, question: str | None) -> list[Row]:
    """The first rows that answer the question."""
    if not body.top:
        raise InputError("there are no ballots")
    if column is None:
        return body.top
    if set(map(folded, body.sample(column))) == {folded(question or body.top[0].cell(column))}:
        return body.top
    rows, questions = list[Row](), dict[str, None]()
    for own, batch in body.map(lambda batch: rows_answering(batch, column, question), ragged=True):
        questions |= dict.fromkeys(own)
        rows += batch.first_rows(len(body.top) - len(rows)) if question is not None and len(batch) else []
        if len(rows) >= len(body.top):
            break
    if not rows and (question is not None or len(questions) > 1):
        raise which_question(question, questions)
    return rows or body.top


def _those(columns: Iterable[int], holds: NDArray[np.bool_]) -> list[int]:
    own = np.fromiter(columns, np.intp)
    return list(own[holds[own]].tolist())


def repeats_in(codes: NDArray[Any]) -> NDArray[Any]:
    """Of cells × ballots, the sorted values where they repeat the one before, and elsewhere 0."""
    ordered = np.sort(codes, axis=0)
    return np.where(ordered[1:] == ordered[:-1], ordered[1:], 0)


def are_rankings(numbers: Numbers, ties: bool = True) -> float:
    """Of candidates × ballots, the part that count from 1, with ties as in 1, 1, 2 or 1, 1, 3."""
    ordered = np.sort(numbers, axis=0)
    steps, placed = np.diff(ordered, axis=0, prepend=0), ordered == np.arange(1, len(numbers) + 1)[:, None]
    fine = np.isnan(ordered) | ((steps == 0) & (ordered > 0) & ties)
    return float(np.mean((fine | (steps == 1)).all(axis=0) | (fine | placed).all(axis=0)))


def likeness(numbers: Numbers) -> float:
    """How like rankings these ballots are: 2 if all are strict, and 1 if all have a few ties."""
    numbers = np.where(numbers > 0, numbers, np.nan)  # 0 and -1 may stand for no mark
    if not (numbers > 1).any():
        return 0
    few_ties = 2 * np.count_nonzero(np.nan_to_num(repeats_in(numbers))) < np.isfinite(numbers).sum()
    return float(are_rankings(numbers, ties=False) + few_ties * are_rankings(numbers))
