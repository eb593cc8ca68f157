"""A ballot table's cells as codes, so that each distinct text is looked at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.table.plan import Columns
from tallytree.elections.formats.table.texts import Texts
from tallytree.errors import InputError, quoted
from tallytree.io.body import Body, folded
from tallytree.io.numbers import written_numbers
from tallytree.io.plan import unclear
from tallytree.io.reading import Findings
from tallytree.io.table import Batch, Row
from tallytree.limits import check_memory

_SAMPLE_CELLS = 50_000
_LAST_ROWS = 12
_MOST_LAST_CELLS = 1000
_BYTES_PER_CELL = 16
_MOST_QUESTIONS = 1000


class _Part(NamedTuple):
    read: NDArray[np.bool_]  # by column
    cells: pa.DictionaryArray
    voters: pa.Array
    lines: NDArray[np.int64]
    short: NDArray[np.bool_]  # by row
    last_rows: list[Row]
    questions: list[str]


class Cells:
    """`codes[column, row]` is a position in `texts`. Columns that are not read are held as if empty."""

    def __init__(
        self,
        body: Body,
        plan: BallotOptions,
        columns: Columns,
        findings: Findings | None = None,
        sample: bool = False,
    ) -> None:
        """The ballot's columns on all rows or, with `sample`, all columns on the first rows."""
        wanted = {*columns.ballot, columns.label, columns.counts}
        unread = [] if sample else [column for column in range(body.width) if column not in wanted]

        def encoded(batch: Batch) -> _Part:
            questions = (
                [] if columns.question is None else batch.column(columns.question).unique().to_pylist()
            )
            if columns.question is not None and plan.question is not None:
                chosen = [name for name in questions if folded(name) == folded(plan.question)]
                batch = batch.where(
                    np.asarray(pc.is_in(batch.column(columns.question), pa.array(chosen, pa.string())))
                )
            read = ~np.isin(np.arange(batch.width), unread)
            cells = batch.cells if read.all() else batch.cells.filter(np.repeat(read, len(batch)))
            voters = batch.cells[:0] if columns.voter is None else batch.column(columns.voter)
            last = range(len(batch))[-min(_LAST_ROWS, _MOST_LAST_CELLS // max(batch.width, 1) + 1) :]
            short, last_rows = (
                batch.sizes < body.width,
                [batch.row(row) for row in last if batch.filled[:, row].any()],
            )
            return _Part(
                read,
                cells.dictionary_encode(),
                pc.utf8_lower(voters),
                batch.lines,
                short,
                last_rows,
                questions,
            )

        parts: list[_Part] = []
        questions: dict[str, None] = {}
        self.body, self.is_whole, self.num_rows = body, True, 0
        kept = body if sample else body.only([*wanted, columns.voter, columns.question])
        for part in kept.map(encoded, findings, ragged=not body.header):
            questions |= dict.fromkeys(part.questions[: _MOST_QUESTIONS - len(questions)])
            if sample and self.num_rows >= self.rows_of_a_sample:
                self.is_whole = False
                break
            parts += [part] if len(part.lines) else []
            self.num_rows += len(part.lines)
        if len(questions) > 1 if plan.question is None else questions and not parts:
            cause = (
                f"no row answers {quoted(plan.question)}"
                if plan.question
                else "the rows answer several questions"
            )
            raise unclear(
                f"{cause} (if they all answer one, set question_column to none)", "question", questions
            )
        if not parts:
            raise InputError("there are no ballots")
        self.last_rows = parts[-1].last_rows if self.is_whole else []
        self.lines = np.concatenate([part.lines for part in parts])
        self.short = np.concatenate([part.short for part in parts])
        self.voters = None if columns.voter is None else _numbered([part.voters for part in parts])[0][1:]
        recoded, written = _numbered([part.cells.dictionary for part in parts])
        self.texts = Texts(written, plan)
        width = body.width if body.header else max(len(part.read) for part in parts)
        check_memory(width * self.num_rows * _BYTES_PER_CELL, "this table")
        self.codes = np.zeros((max(width, body.width), self.num_rows), np.min_scalar_type(-len(written)))
        recoded, row = recoded[1:].astype(self.codes.dtype), 0
        while parts:
            part = parts.pop(0)
            read, size = np.flatnonzero(part.read[:width]), len(part.lines)
            codes = recoded.take(part.cells.indices.to_numpy()).reshape(-1, size)
            self.codes[read, row : row + size] = codes[: len(read)]
            recoded, row = recoded[len(part.cells.dictionary) :], row + size
        if sample and self.is_larger_than_a_sample:
            self.keep(np.arange(self.num_rows) < self.rows_of_a_sample)
            self.is_whole, self.last_rows = False, []

    @property
    def rows_of_a_sample(self) -> int:
        return max(_SAMPLE_CELLS // max(self.body.width, 1), _LAST_ROWS)

    @property
    def is_larger_than_a_sample(self) -> bool:
        return self.num_rows > self.rows_of_a_sample

    def keep(self, rows: NDArray[np.bool_]) -> None:
        """Drop the other rows."""
        if not rows.any():
            raise InputError("there are no ballots")
        if not rows.all():
            self.codes, self.lines, self.short = self.codes[:, rows], self.lines[rows], self.short[rows]
            self.voters = None if self.voters is None else self.voters[rows]
            self.num_rows = len(self.lines)

    def uses(self, columns: Sequence[int]) -> NDArray[np.intp]:
        """How often each text occurs in the columns."""
        codes = self.codes[list(columns)].ravel()
        steps = np.array_split(codes, len(codes) // max(1 << 18, len(self.texts)) + 1)
        return sum((np.bincount(step, minlength=len(self.texts)) for step in steps), np.zeros(1, np.intp))

    def first(self, columns: Sequence[int], faulty: NDArray[Any]) -> tuple[int, int]:
        """The line and the column of the first cell whose text is `faulty`."""
        found = faulty[self.codes[list(columns)]]
        row = int(found.any(axis=0).argmax())
        return int(self.lines[row]), columns[int(found[:, row].argmax())]

    def numbers(
        self, columns: Sequence[int], wanted: NDArray[np.bool_], plan: BallotOptions, texts: Texts
    ) -> NDArray[Any]:
        """The exact numbers that the `wanted` texts stand for, which occur in these columns."""
        codes = np.flatnonzero(wanted)

        def refuse(at: int, cause: str, about_mark: bool) -> NoReturn:
            line, column = self.first(columns, np.arange(len(wanted)) == codes[at])
            cause = f"under {quoted(self.body.name(column))}, {cause}"
            raise (
                unclear(cause, "decimal", ["point", "comma"], line) if about_mark else InputError(cause, line)
            )

        numerals = pa.chunked_array([texts.numerals.take(codes)])
        numbers, _ = written_numbers(numerals, plan.decimal, self.body.table.delimiter, refuse)
        for at in np.flatnonzero(np.isinf(numbers))[:1]:
            refuse(int(at), "the number is infinite", False)
        return numbers

    def count_no_marks(self, uses: NDArray[np.intp], blank: NDArray[np.bool_], findings: Findings) -> None:
        for code in np.flatnonzero(blank & (uses > 0)).tolist():
            what = f'"{self.texts.plain[code].as_py()}"' if code else "empty"
            findings.repairs[f"{what} cells read as no mark"] += int(uses[code])


def _numbered(runs: list[pa.Array]) -> tuple[NDArray[np.int32], pa.Array]:
    """A code for the empty text, which is 0, and then for each text of the runs; and the distinct texts."""
    texts = pa.chunked_array([pa.array([""]), *runs]).cast(pa.large_string())
    coded = texts.combine_chunks().dictionary_encode()
    return coded.indices.to_numpy(), coded.dictionary
