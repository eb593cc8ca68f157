"""Texts in a candidate's place that may be no candidate."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.places import OVERVOTE, joined_names
from tallytree.elections.formats.table.rules.marks import no_mark_or_not
from tallytree.elections.formats.table.rules.sample import WIDEST_FORM
from tallytree.elections.formats.table.texts import Kind
from tallytree.errors import quoted
from tallytree.io.sniff.columns import column_of
from tallytree.io.sniff.decision import Proposal, evident, in_doubt

_SEVERAL = r"(?:[=;>/,&] ?)+| and "
_ROWS_JUDGED = 2000


def _named(cells: Cells) -> NDArray[np.bool_]:
    return np.asarray((cells.uses(cells.naming) > 0) & (cells.texts.kinds > Kind.NO_OPINION))


def _moved_cells(cells: Cells) -> list[Proposal]:
    """A comma in a voter's name moves its last part into the first place, and nobody else names that."""
    body, (first, *later) = cells.body, cells.naming
    if cells.plan.layout != "candidate_per_rank" or not (first and later) or body.table.delimiter != ",":
        return []
    before, uses = column_of(body, first - 1), cells.uses(cells.naming)
    after_a_name = first - 1 not in later and before.says(words.NAME, words.VOTER) and not before.numeric
    lone = _named(cells) & (uses == 1)
    if not after_a_name or 4 * lone.sum() > uses[1:].sum():
        return []
    if not (lines := cells.lines[lone[cells.codes[first]]].tolist()) or before.holds("@"):
        return []
    doubt = "no other ballot has this first choice, and it may be a part of the voter's name"
    kept = Proposal({"no_mark": [*cells.plan.no_mark, ""]}, "It is a candidate.", private=True, unmended=True)
    return in_doubt(f"{doubt}; put quotes around that name", kept, line=lines[0])


def _usual_fillers(cells: Cells) -> list[Proposal]:
    """A word such as "none" is no name where a ballot has it twice."""
    usual = _named(cells) & ((cells.texts.kinds == Kind.FILLER) | (cells.texts.sizes == 0))
    if not usual.any() or not (repeated := np.flatnonzero(usual & (_repeats(cells) > 0))).size:
        return []
    return evident(no_mark=[*cells.plan.no_mark, *cells.texts.at(repeated)])


def _strays(cells: Cells) -> list[Proposal]:
    texts, named, uses = cells.texts, _named(cells), cells.uses(cells.naming)
    strays = named & (texts.kinds == Kind.FILLER)
    wordless = named & ~texts.matching(r"\pL")
    numbers = named & (texts.kinds == Kind.NUMBER)
    numbered = numbers if 2 * numbers.sum() > named.sum() else numbers & (texts.sizes > 0)
    strays |= wordless & ~numbered
    strays[joined_names(cells, named, _SEVERAL)] = True
    strays[joined_names(cells, named, OVERVOTE)] = False
    if cells.plan.layout == "candidate_per_rank" and len(cells.naming) > 2:
        codes = cells.codes_of(cells.within_rows(cells.naming))
        for code in np.flatnonzero(named & (50 * _repeats(cells) >= uses))[:WIDEST_FORM]:
            strays[code] |= _fills_last_places(codes, code, named)
    written = texts.where(strays & ~texts.matching(words.WRITE_IN), WIDEST_FORM)
    return no_mark_or_not(cells.plan, written, "may be no candidate's name", "a candidate")


def _write_ins(cells: Cells) -> list[Proposal]:
    labels = cells.texts.where(_named(cells) & cells.texts.matching(words.WRITE_IN))
    if len(labels) != 1:
        return []
    text = f"The write-ins count as one candidate, {quoted(labels[0])}."
    counted = Proposal({"no_mark": [*cells.plan.no_mark, ""]}, text, convention=True)
    return [counted, Proposal({"no_mark": [*cells.plan.no_mark, *labels]})]


def _repeats(cells: Cells) -> NDArray[np.intp]:
    """How often each text stands in one place of a ballot and in the next."""
    if cells.plan.layout == "row_per_mark":
        voters, names = cells.codes[cells.columns.ballot[:2]]
        twice = names[1:][(names[1:] == names[:-1]) & (voters[1:] == voters[:-1])]
    else:
        codes = cells.codes_of(cells.within_rows(cells.columns.ballot))
        codes = codes if cells.plan.layout == "row_per_place" else codes.T
        twice = codes[:, 1:][(codes[:, 1:] == codes[:, :-1]) & (codes[:, 1:] > 0)]
    return np.bincount(twice, minlength=len(cells.texts))


def _fills_last_places(codes: NDArray[Any], code: int, named: NDArray[np.bool_]) -> bool:
    """Whether ballots that have the text seldom start with it, and name hardly anyone after it."""
    some = codes[:, :: codes.shape[1] // _ROWS_JUDGED + 1]
    some = some if np.count_nonzero(some == code) > WIDEST_FORM else codes
    some = some[:, (some == code).any(axis=0)]
    own = some == code
    followed = (np.maximum.accumulate(own) & named[some] & ~own).any(axis=0)
    return bool(followed.mean() <= 0.1 and own[0].mean() < 0.5)


RULES = (_moved_cells, _usual_fillers, _strays, _write_ins)
