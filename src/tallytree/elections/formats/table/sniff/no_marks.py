"""Which texts and numbers mean no mark. Arrays of marks are cells × ballots."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.plan import Columns
from tallytree.elections.formats.table.sniff.sample import WIDEST_FORM, BallotDraft, Numbers, repeats_in
from tallytree.elections.formats.table.texts import Kind, Texts
from tallytree.errors import InputError, listed, quoted

_SEEN_BUT_UNANSWERED = -99  # as Qualtrics writes it


def _assume_no_mark(draft: BallotDraft, cell: str, is_none: bool, text: str) -> None:
    """A list of the empty text alone, which is never a mark, says that no other text is left out."""
    before = [word for word in draft.plan.no_mark if word]
    with_it, without = [*before, cell], before or [""]
    value, other = (with_it, without) if is_none else (without, with_it)
    draft.assume("no_mark", value, [cell, ""], text, other)


def settle_fillers(
    texts: Texts, codes: NDArray[Any], draft: BallotDraft, among: NDArray[np.bool_] | None = None
) -> None:
    """What fills several places of a ballot after its names, where others leave none blank, is no name."""
    codes = np.where(texts.kinds[codes] > Kind.NO_OPINION, codes, 0)
    repeats, usual = repeats_in(codes), (texts.kinds == Kind.FILLER) | (texts.sizes == 0)
    suspects = np.setdiff1d(np.union1d(repeats, codes[usual[codes]]), [0])
    for code in (suspects if among is None else suspects[among[suspects]])[:WIDEST_FORM]:
        own, name = codes == code, texts[code]
        ballots, repeated = own.any(axis=0).sum(), (repeats == code).any(axis=0).sum()
        followed = (np.maximum.accumulate(own) & (codes > 0) & ~own).any(axis=0).sum()
        comes_last = 10 * followed <= ballots and 2 * own[0].sum() < ballots
        stands_for_blanks = 4 * (codes == 0).sum() < own.sum()
        if usual[code] and repeated:
            draft.settle(no_mark=[*filter(None, draft.plan.no_mark), name])
        elif repeated > 1 and comes_last and stands_for_blanks:
            text = f"{quoted(name)} fills the last places of ballots, and was read as no mark."
            _assume_no_mark(draft, name, True, f"{text} If it is a candidate, set no_mark to the empty text.")
        elif usual[code] or (repeated > 1 and 4 * repeated >= ballots):
            text = f"{quoted(name)} was counted as a candidate. If it means no mark, set no_mark to it."
            _assume_no_mark(draft, name, False, text)


def settle_words(texts: Texts, codes: NDArray[Any], draft: BallotDraft) -> None:
    """Of unknown words among the ranks, one that ballots repeat is no mark, and others need an order."""
    used, uses = np.unique(codes, return_counts=True)
    marks = used[texts.is_mark[used]]
    unknown = used[(texts.kinds[used] == Kind.TEXT) & ((uses > 1) | (not len(marks)))]
    if len(unknown) == 1 and len(marks) > 1 and unknown[0] in repeats_in(codes):
        name = texts[unknown[0]]
        text = f"{quoted(name)} was read as no mark. If it is a mark, set marks to all of them, best first."
        _assume_no_mark(draft, name, True, text)
    elif len(unknown) > (texts.kinds[marks] == Kind.NUMBER).any():
        choices = [texts[code] for code in (*marks, *unknown)][:WIDEST_FORM]
        remedy = f"set marks to them, best first, and no_mark to any that are none, among: {listed(choices)}"
        raise InputError(f"the marks are words whose order is not known; {remedy}", None, "marks", choices)


def without_a_negative_code(numbers: Numbers, draft: BallotDraft) -> Numbers:
    """One negative number among ranks stands for no mark."""
    codes, ranks = np.unique(numbers[numbers < 0]), np.where(numbers < 0, np.nan, numbers)
    if len(codes) != 1 or draft.was_given("no_mark"):
        return numbers
    code, largest = f"{codes[0]:g}", np.nanmax(ranks, initial=0)
    if codes[0] == _SEEN_BUT_UNANSWERED:
        draft.settle(no_mark=[*draft.plan.no_mark, code])
    elif largest > 1 and 0 not in ranks and (draft.plan.best or largest <= len(ranks)):
        _assume_no_mark(
            draft, code, True, f"{code} was read as no mark. If it is a mark, set no_mark to the empty text."
        )
    return ranks if code in draft.plan.no_mark else numbers


def settle_zero(numbers: Numbers, whole: bool, draft: BallotDraft) -> None:
    """0 among ranks is the first place where each ballot has it once, and else no mark."""
    zeros = (numbers == 0).sum(axis=0)[~np.isnan(numbers).all(axis=0)]
    cut_short = draft.plan.layout == "row_per_mark" and not whole
    if zeros.max(initial=0) == 1 and (zeros.all() or cut_short or draft.was_given("best")):
        _assume_no_mark(
            draft, "0", False, "0 was read as the first place. If it means no mark, set no_mark to 0."
        )
    elif zeros.any():
        _assume_unranked("0", draft)


def _assume_unranked(number: str, draft: BallotDraft) -> None:
    if draft.was_given("no_mark"):
        warning = f"{number} was read as the best rank; if it means no mark, add it to no_mark"
    else:
        text = f"{number} was read as no mark. If it is the best rank, set no_mark to the empty text."
        _assume_no_mark(draft, number, True, text)
        warning = f"{number} was read as unranked; if the numbers are scores, set best to highest"
    draft.findings.warnings.append(warning)


def settle_late_zeros(cells: Cells, columns: Columns, draft: BallotDraft) -> None:
    """Ranks below 1 that the sample did not hold are no marks either."""
    plan, sizes = draft.plan, cells.texts.sizes
    if plan.best != "lowest" or plan.marks or plan.no_mark or not (sizes <= 0).any():
        return
    marks = columns.ballot[2:] if plan.layout == "row_per_mark" else columns.ballot
    late = np.unique(sizes[(sizes <= 0) & (cells.uses(marks) > 0)])
    for number in late if len(late) < 3 else ():
        _assume_unranked(f"{number:g}", draft)


def settle_late_fillers(cells: Cells, columns: Columns, draft: BallotDraft) -> None:
    """Looks at a sample of the ballots with a name that the first sample did not hold."""
    if draft.plan.layout != "candidate_per_rank":
        return
    late = cells.uses(columns.ballot) > 0
    late[cells.codes[columns.ballot, : cells.rows_of_a_sample]] = False
    if late.any():
        codes = cells.codes_of(columns.ballot)
        rows = np.flatnonzero(late[codes].any(axis=0))[: cells.rows_of_a_sample]
        settle_fillers(cells.texts, codes[:, rows], draft, among=late)
