"""The rule of `rank_per_candidate`. Candidates' columns hold small numbers, alike from column to column."""

import re

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.sniff.places import header_numbers, named_places
from tallytree.elections.formats.table.sniff.sample import (
    FEWEST_TO_JUDGE,
    WIDEST_FORM,
    BallotDraft,
    Numbers,
    Sample,
    are_rankings,
    assume_layout,
    repeats_in,
)
from tallytree.elections.formats.table.texts import Kind
from tallytree.errors import InputError, quoted
from tallytree.io.body import words_of

_NO_CANDIDATE = (words.VOTER, words.IDENTIFIER, words.TRAIT, words.COUNT, words.AMOUNT)
_MOST_WORDS_AMONG_RANKS = 3
_UNLIKELY = 0.05  # the chance that a candidate ties as often, below which a column is pointed out


def rank_per_candidate(sample: Sample, columns: list[int], draft: BallotDraft) -> list[int] | None:
    plan, body = draft.plan, sample.body
    if not (draft.was_given("layout") or plan.marks or _cells_are_marks(sample, columns, draft)):
        return None
    if plan.columns:
        return columns
    if all(words.grid_of(body.heading(column)) for column in columns):
        beside = [
            c for c in sample.ends(sample.with_ranks(sample.free)) if not words.grid_of(body.heading(c))
        ]
        missing = [
            c
            for c in beside
            if plan.best != "highest" and _fills_gaps(sample.numbers[c], sample.numbers[columns])
        ]
        return sample.leave_out(sorted([*columns, *missing]), [], missing, "a candidate", draft)
    ranked, texts = sample.with_ranks(columns), sample.with_texts(columns)
    if len(ranked) < 2 and len(texts) > 1:
        worded = sample.sharing(texts)
    else:
        worded = [column for column in texts if _has_slips(sample, column)]
    has_marks = np.count_nonzero(sample.names, axis=1).tolist()
    empty = [c for c in columns if not has_marks[c] and not body.heading(c).endswith("?")]
    empty = _without_late_text(sample, empty, draft)
    ballot, kept = sorted({*ranked, *worded, *empty}), empty.copy()
    others: list[int] = []
    standing = np.isin(np.arange(body.width), ballot)
    for column in sample.ends(ranked) if len(ranked) + len(worded) > 1 else ():
        standing[column] = False
        rest = np.flatnonzero(standing)
        is_candidate, evident = (
            _is_candidate(sample, column, rest, draft) if len(rest) > len(empty) else (True, True)
        )
        standing[column] = is_candidate
        if not evident:
            (kept if is_candidate else others).append(column)
        elif not is_candidate:
            ballot.remove(column)
    if body.width > 1 and (len(ballot) < 2 or (len(ranked) == 1 and sample.saying(ranked, words.IDENTIFIER))):
        raise sample.which_columns("no two columns hold ranks")
    _refuse_two_questions(sample, [column for column in ballot if column not in others])
    return sample.leave_out(ballot, others, sorted(kept), "a candidate", draft)


def _cells_are_marks(sample: Sample, columns: list[int], draft: BallotDraft) -> bool:
    """Whether the cells are ranks, scores or grades, and not candidates' names or numbers."""
    body, places = sample.body, named_places(sample, columns)
    ranked, texts = sample.with_ranks(columns), sample.with_texts(columns)
    if sample.is_worded[ranked].any(axis=1).sum() > 1:
        return True
    if len(ranked) < 2 and texts:
        # Words are marks where ballots repeat several, have too few to go round, or have a number in each.
        shared, in_grid = sample.sharing(texts), bool(words.grid_of(body.heading(texts[0])))
        if places or not body.header or len(shared) < 2 or 1 in header_numbers(sample, shared).values():
            return False
        repeated = np.count_nonzero(np.unique(repeats_in(sample.names[shared])))
        numbered = (sample.kinds[shared] != Kind.TEXT).all() and sample.distinct(*shared) <= len(columns)
        too_few = sample.distinct(*shared) < len(shared) + bool(in_grid or repeated)
        if marks := repeated > 1 or numbered or too_few:
            assume_layout(draft, "rank_per_candidate", "candidate_per_rank")
        return bool(marks)
    if body.header and len(places) < 2:
        return True
    if (
        len(texts) >= len(ranked)
        or places.keys() & texts
        or (not body.header and sample.num_texts[columns].all())
    ):
        return False
    if body.header and not any(
        re.fullmatch(r"(choice |vote |pick )?\d+", words_of(body.heading(c))) for c in places
    ):
        return False
    if body.header and draft.plan.best:
        return True
    raise InputError(
        "rows of bare numbers can be read in two ways, which may elect different candidates; set layout to "
        "rank_per_candidate if each column is a candidate and the numbers are ranks, or to "
        "candidate_per_rank if each column is a place and the numbers are candidates",
        option="layout",
        choices=["rank_per_candidate", "candidate_per_rank"],
    )


def _without_late_text(sample: Sample, empty: list[int], draft: BallotDraft) -> list[int]:
    """Of columns that are empty at the top of a form, those that hold no comments further down."""
    if sample.cells.is_whole or not empty or sample.body.width > WIDEST_FORM:
        return empty
    cells = Cells(sample.body, draft.plan, sample.given._replace(ballot=empty, voter=None))
    is_text = (cells.texts.kinds > Kind.FILLER) & ~cells.texts.is_mark
    return [c for c in empty if cells.uses([c]) @ is_text <= cells.uses([c]) @ cells.texts.is_mark]


def _has_slips(sample: Sample, column: int) -> bool:
    """A few stray words, or digits that are no number, do not hide a candidate. The reader refuses them."""
    strays = np.unique(sample.codes[column][sample.kinds[column] >= Kind.NUMBERED])
    return bool(sample.num_ranks[column] and len(strays) <= _MOST_WORDS_AMONG_RANKS) or (
        bool(sample.body.heading(column)) and sample.holds(column, r"^\d[\d :=/?*]{1,4}$")
    )


def _is_candidate(
    sample: Sample, column: int, rest: NDArray[np.intp], draft: BallotDraft
) -> tuple[bool, bool]:
    """The likelier answer, and whether it is evident."""
    own, size = sample.numbers[column], len(rest) + 1
    header, scores = sample.body.heading(column), draft.plan.best == "highest"
    patterns = _NO_CANDIDATE if draft.plan.count else (*_NO_CANDIDATE, words.WEIGHT)
    suspect = bool(sample.saying([column], *patterns))
    suspect |= header.endswith("?") or (bool(sample.body.header) and not header)
    outer, marked = not rest[0] < column < rest[-1], own[~np.isnan(own)]
    serial = outer and sample.numbers_the_rows(column)
    if serial and (sample.num_rows > 2 * size or (suspect and not header)):
        return False, True
    usual = _usual_largest(sample.largest[rest])
    if np.mean(marked > max(size, 10 * usual + 10 if scores or usual > size else 2 * usual)) > 0.5:
        return False, suspect or not scores
    columns, rows = np.divmod(np.flatnonzero(sample.numbers == own), sample.num_rows)
    shared = np.bincount(rows[np.isin(columns, rest, kind="table")], minlength=sample.num_rows) > 0
    continues = np.count_nonzero((own <= size) & ~shared) >= 0.8 * len(marked)
    if suspect or (serial and sample.num_rows > size):
        return bool(continues), False
    if scores or continues:
        return True, True
    others = sample.numbers[rest]
    whole = len(rest) > 2 and sample.num_rows >= 2 * FEWEST_TO_JUDGE and are_rankings(others, ties=False) == 1
    if not (outer or whole) or not _stands_apart(own, others):
        return True, True
    return not whole, False


def _usual_largest(largest: Numbers) -> float:
    """The median of the columns' largest numbers. Of two it is the larger, since both must be candidates."""
    largest = np.sort(largest[np.isfinite(largest)])
    middle = 1 if len(largest) == 2 else (len(largest) - 1) // 2
    return float(largest[middle]) if len(largest) else 0


def _fills_gaps(own: Numbers, others: Numbers) -> bool:
    gaps = np.count_nonzero(own < np.fmax.reduce(others))
    return bool(
        gaps > 1
        and np.nanmin(own) < np.nanmax(own)
        and are_rankings(np.vstack([own, others]), ties=False) == 1
    )


def _stands_apart(own: Numbers, others: Numbers) -> bool:
    """A candidate who is not last has a rank alone now and then, and so leaves a gap among the others."""
    if min(others.shape) < 2 or (without := are_rankings(others)) < 0.95:
        return False
    tied = np.count_nonzero(np.nan_to_num(repeats_in(others))) / max(int(np.isfinite(others).sum()), 1)
    above_last = np.count_nonzero(own < np.fmax.reduce(others))
    spoils = without == 1 and are_rankings(np.vstack([own, others])) < 1
    return bool(spoils or (above_last > 1 and min(2 * tied, 1) ** above_last < _UNLIKELY))


def _refuse_two_questions(sample: Sample, ballot: list[int]) -> None:
    numbers = sample.numbers[ballot]
    if sample.num_rows < FEWEST_TO_JUDGE or len(ballot) > WIDEST_FORM:
        return
    for cut in range(2, len(ballot) - 1):
        halves = numbers[:cut], numbers[cut:]
        both = np.logical_and(*((half == 1).any(axis=0) for half in halves)).mean() > 0.5
        if both and all(are_rankings(half, ties=False) >= 0.95 for half in halves):
            raise sample.which_columns(
                f"another question may start at {quoted(sample.body.name(ballot[cut]))}"
            )
