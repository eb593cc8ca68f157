"""Ballots from a row for each comparison. Each is a voter who compares those two and no others."""

from enum import IntEnum
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.places import names_in
from tallytree.elections.formats.table.ranks import levels_of
from tallytree.elections.formats.table.texts import Kind, Texts
from tallytree.elections.formats.table.words import TIE
from tallytree.errors import InputError, listed, quoted
from tallytree.io.reading import Findings
from tallytree.io.tables.table_body import Body, words_of
from tallytree.kernels.schulze.marks import Marks

_MOST_WORDS_OFFERED = 20
_BOTH_SCORES = r"^(?P<first>\d{1,3}) ?[-–] ?(?P<second>\d{1,3})$"


class Won(IntEnum):
    FIRST = 0
    TIE = 1
    SECOND = 2
    NO_MARK = 3
    UNKNOWN = 4


def read_battles(cells: Cells, counts: NDArray[np.int64], findings: Findings) -> Ballots:
    """`columns` are the winner and the loser; or the two sides, and then who won or each side's score."""
    ballot = cells.columns.ballot
    if len(ballot) not in (2, 3, 4):
        cause = "set columns to the winner and the loser, or to both sides and who won or each one's score"
        raise InputError(cause, option="columns", choices=cells.body.keys())
    sides, results = ballot[:2], ballot[2:]
    if len(results) == 2:
        first, second = levels_of(cells, results, findings)[cells.codes[results]]
        won = np.nan_to_num(Won.TIE + np.sign(first - second), nan=Won.NO_MARK).astype(np.int8)
    elif results:
        won = outcomes(cells.texts, cells.codes, cells.body, ballot, cells.plan)
    else:
        won = np.full(len(counts), Won.FIRST, np.int8)
    if (won == Won.UNKNOWN).any():
        raise _no_outcome(cells, ballot[2], won)
    codes = np.ascontiguousarray(cells.codes[sides].T)
    candidates, pairs, is_overvote = names_in(cells, sides, codes, findings)
    if is_overvote.any():
        count = int(cells.uses(sides)[is_overvote].sum())
        findings.warnings.append(f"{count:,} sides hold several names, so their battles were left out")
    one, other = pairs.T
    compared = (won != Won.NO_MARK) & (np.minimum(one, other) >= 0) & (one != other)
    if not compared.all():
        pairs, won = pairs[compared], won[compared]
    places = np.empty(pairs.shape, np.int32)
    places[:, 0], places[:, 1] = won == Won.SECOND, won == Won.FIRST
    offsets = np.concatenate(([0], 2 * np.cumsum(compared)))
    return Ballots(candidates, Marks(offsets, pairs.ravel(), places.ravel(), counts), unranked="ignored")


def outcomes(
    texts: Texts, codes: NDArray[Any], body: Body, columns: list[int], plan: BallotOptions
) -> NDArray[np.int8]:
    """Who won each row: by name, a side's header, a score such as 2-1, or `marks`."""
    first, second, winner = codes[columns]
    by_text = np.where(texts.kinds <= Kind.FILLER, Won.NO_MARK, Won.UNKNOWN).astype(np.int8)
    by_text[texts.matching(TIE)] = Won.TIE
    scores = pc.extract_regex(texts.plain, _BOTH_SCORES)
    scored = np.asarray(scores.is_valid())
    one, other_side = (scores.filter(scored).field(at).cast(pa.int64()).to_numpy() for at in (0, 1))
    by_text[scored] = Won.TIE + np.sign(other_side - one)
    spaced = pc.utf8_trim_whitespace(
        pc.replace_substring_regex(texts.plain, r"[\s_-]*([0-9]+)|[\s_-]+", r" \1")
    )
    for side, column, other in ((Won.FIRST, *columns[:2]), (Won.SECOND, *columns[1::-1])):
        names = [words_of(body.heading(column)), own_words(body, column, other)]
        by_text[np.asarray(pc.is_in(spaced, pa.array(filter(None, names), spaced.type)))] = side
    if plan.marks:
        middle = (len(plan.marks) + 1) / 2
        by_text[texts.is_mark] = Won.TIE + np.sign(texts.sizes[texts.is_mark] - middle)
    same = pc.dictionary_encode(texts.plain).indices.to_numpy()
    won, named = by_text[winner], np.where(winner > 0, same[winner], -1)
    won[named == same[second]] = Won.SECOND
    won[named == same[first]] = Won.FIRST
    return won


def own_words(body: Body, side: int, other: int) -> str:
    """The words that tell a side's header from the other's: "a" of `model_a` and `model_b`."""
    theirs = words_of(body.heading(other)).split()
    return " ".join(word for word in words_of(body.heading(side)).split() if word not in theirs)


def _no_outcome(cells: Cells, column: int, won: NDArray[np.int8]) -> InputError:
    unknown = won == Won.UNKNOWN
    words = cells.texts.at(np.unique(cells.codes[column, unknown])[:_MOST_WORDS_OFFERED])
    return InputError(
        f"the cell under {quoted(cells.body.name(column))} names neither side nor a tie; correct it, or set "
        "marks to what means a win for the first side, a tie if any, and a win for the second: "
        f"{listed(words)}",
        int(cells.lines[unknown.argmax()]),
        "marks",
        words,
    )
