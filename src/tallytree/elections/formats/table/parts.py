"""A batch of a ballot table's rows, coded by itself so that batches can be read side by side."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.table.plan import Columns
from tallytree.io.pieces import Piece
from tallytree.io.tables.delimited import SPACES
from tallytree.io.tables.table import Batch, Row, Unparsed, strings_of, trimmed
from tallytree.io.tables.table_body import Body, folded
from tallytree.kernels.runs import narrowed
from tallytree.kernels.text.plain_cells import plain_cells

_LAST_ROWS = 12
_MOST_LAST_CELLS = 1000
# In these layouts the cells are ranks, scores or counts, so the order of their texts means nothing.
_OF_NUMBERS = ("rank_per_candidate", "row_per_candidate", "pairwise")
_NUMBERS_BELOW = 1 << 18


@dataclass
class Part:
    """Code 0 is the empty text, and code n + 1 the number n. The words follow from `first_word`."""

    read: NDArray[np.bool_]  # by column
    codes: NDArray[Any]  # rows × the columns that are read
    first_word: int
    words: pa.Array
    voters: pa.Array
    lines: NDArray[Any]
    short: NDArray[np.bool_]  # by row
    last_rows: list[Row] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)


def rows_answering(batch: Batch, column: int, question: str | None) -> tuple[list[str], Batch]:
    """The questions that the column names, and the rows of the one that is wanted, or else all."""
    questions = batch.column(column).unique().to_pylist()
    if question is None:
        return questions, batch
    chosen = pa.array([name for name in questions if folded(name) == folded(question)], pa.string())
    return questions, batch.where(np.asarray(pc.is_in(batch.column(column), chosen)))


class Coder:
    def __init__(self, body: Body, plan: BallotOptions, columns: Columns) -> None:
        self._body, self._plan, self._columns = body, plan, columns
        asking = columns.of_all_questions(plan)
        self._choosing = columns.question if asking is None else None  # the column that chooses the rows
        self._read = np.zeros(body.width, np.bool_)
        wanted = [c for c in (*columns.ballot, columns.label, columns.counts, asking) if c is not None]
        self._read[wanted] = True
        self._numbers_below = _NUMBERS_BELOW if plan.layout in _OF_NUMBERS else 0

    def of_batch(self, batch: Batch) -> Part:
        columns, questions = self._columns, list[str]()
        if self._choosing is not None:
            questions, batch = rows_answering(batch, self._choosing, self._plan.question)
        read = np.ones(batch.width, np.bool_)
        read[: len(self._read)] = self._read[: batch.width]
        cells = batch.cells if read.all() else batch.cells.filter(np.repeat(read, len(batch)))
        coded = cells.dictionary_encode()
        voters = batch.cells[:0] if columns.voter is None else batch.column(columns.voter)
        last = range(len(batch))[-min(_LAST_ROWS, _MOST_LAST_CELLS // max(batch.width, 1) + 1) :]
        return Part(
            read,
            narrowed(coded.indices.to_numpy() + 1).reshape(int(read.sum()), len(batch)).T,
            1,
            coded.dictionary,
            pc.utf8_lower(voters),
            narrowed(batch.lines),
            batch.sizes < self._body.width,
            [batch.row(row) for row in last if batch.filled[:, row].any()],
            questions,
        )

    def of_plain_lines(self, piece: Unparsed) -> Part | None:
        delimiter, voter = self._body.table.delimiter, self._columns.voter
        if not isinstance(piece, Piece) or delimiter in (None, SPACES) or self._choosing is not None:
            return None
        text, rows = piece.characters, piece.num_lines
        if not (cells := plain_cells(text, rows, str(delimiter), self._read, self._numbers_below)):
            return None
        voters = pa.array([], pa.string())
        if voter is not None:
            own = plain_cells(text, rows, str(delimiter), np.arange(len(self._read)) == voter, 0)
            assert own
            names = pc.utf8_lower(trimmed(strings_of(*own.words.names()).cast(pa.string())))
            voters = pa.concat_arrays([pa.array([""]), names]).take(own.codes.ravel())
        return Part(
            self._read,
            narrowed(cells.codes),
            cells.first_word,
            trimmed(strings_of(*cells.words.names()).cast(pa.string())),
            voters,
            narrowed(np.arange(piece.line, piece.line + rows)),
            np.zeros(rows, np.bool_),
        )
