"""A long table's contests from one reading: all rows become ballots, which are then sorted by question."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballots import Ballots
from tallytree.elections.contests import Contests
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.long_rows import ballot_of_each_row
from tallytree.elections.formats.table.texts import Kind
from tallytree.elections.spelling import positions_meant
from tallytree.errors import InputError, quoted
from tallytree.io.sniff.decision import Question
from tallytree.kernels.mst.key_order import stable_order
from tallytree.kernels.schulze.marks import NO_OPINION, Marks

Numbers = NDArray[np.int64]


def contests_of(cells: Cells, ballots: Ballots) -> Contests:
    """`ballots` has those of all contests. A contest's candidates are those whom its own rows name."""
    asked = cells.asked
    assert asked is not None
    for line in cells.lines[asked == 0][:1].tolist():
        raise InputError(f"the cell under {quoted(cells.plan.question_column)} names no question", line)
    coded = pc.dictionary_encode(asked)
    of_row, questions = coded.indices.to_numpy().astype(np.int64), cells.texts.at(coded.dictionary)
    of_ballot = of_row
    if cells.plan.layout == "row_per_mark":
        of_ballot = np.empty(len(ballots), np.int64)
        of_ballot[ballot_of_each_row(cells, cells.columns.ballot[0])[0]] = of_row
    marks, of_ballot = _sorted(ballots.marks, of_ballot)
    size, lengths = len(ballots.candidates), np.diff(marks.offsets)
    of_mark = np.repeat(of_ballot, lengths)
    keys = pa.array(np.concatenate([of_mark * size + marks.choices, *_standing(cells, ballots, of_row)]))
    coded = keys.dictionary_encode()
    standing, numbers = np.unique(coded.dictionary.to_numpy(), return_inverse=True)
    firsts = np.searchsorted(standing, np.arange(len(questions) + 1) * size)
    choices = (numbers - firsts[standing[numbers] // size]).astype(np.int32)[coded.indices[: len(of_mark)]]
    places = marks.places
    if (places >= np.diff(firsts)[of_mark]).any():
        places = _without_gaps(marks, lengths, size)
    return Contests(
        questions,
        pa.array(ballots.candidates, pa.large_string()),
        standing % size,
        firsts,
        np.searchsorted(of_ballot, np.arange(len(questions) + 1)),
        Marks(marks.offsets, choices, places, marks.counts),
        ballots.unranked,
        warnings=ballots.warnings,
        decimals=ballots.decimals,
    )


@contextmanager
def naming_the_question(cells: Cells) -> Iterator[None]:
    """A refusal of one row says which contest that is in."""
    try:
        yield
    except InputError as refusal:
        if cells.asked is not None and refusal.line and not isinstance(refusal, Question):
            for code in filter(None, cells.asked[cells.lines == refusal.line][:1]):
                refusal.cause = f"in the question {quoted(cells.texts[code])}, {refusal.cause}"
        raise


def _sorted(marks: Marks, contests: Numbers) -> tuple[Marks, Numbers]:
    if (contests[1:] >= contests[:-1]).all():
        return marks, contests
    order = stable_order(contests.copy())
    lengths = np.diff(marks.offsets)[order]
    offsets = np.append(0, np.cumsum(lengths))
    moved = np.repeat(marks.offsets[order] - offsets[:-1], lengths) + np.arange(offsets[-1])
    return Marks(offsets, marks.choices[moved], marks.places[moved], marks.counts[order]), contests[order]


def _standing(cells: Cells, ballots: Ballots, of_row: Numbers) -> Iterator[Numbers]:
    """The keys of those who stand in a contest, where its marks may not show them all."""
    size, layout, texts = len(ballots.candidates), cells.plan.layout, cells.texts
    if layout == "rank_per_candidate":
        yield np.arange((of_row.max() + 1) * size)
    columns = {"battles": cells.columns.ballot[:2], "row_per_mark": cells.naming}.get(str(layout), [])
    if len(ballots.marks.choices) < len(columns) * cells.num_rows:
        named = (cells.uses(columns) > 0) & (texts.kinds > Kind.NO_OPINION)
        meant = np.full(len(texts), -1)
        meant[named] = positions_meant(texts.where(named), ballots.candidates)
        for column in columns:
            own = meant[cells.codes[column]]
            yield (of_row * size + own)[own >= 0]


def _without_gaps(marks: Marks, lengths: Numbers, size: int) -> NDArray[Any]:
    """Places that are below the number of their ballot's marks, and so below that of its candidates."""
    starts = np.repeat(np.arange(len(lengths)) * (size + 1), lengths)
    distinct, numbers = np.unique(starts + marks.places + 1, return_inverse=True)
    places = numbers - np.searchsorted(distinct, starts + 1)
    return np.where(marks.places == NO_OPINION, NO_OPINION, places).astype(np.int32)
