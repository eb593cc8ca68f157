"""Which marks are best, and which cells hold no mark. Arrays of marks are cells × ballots."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.plan import BY_COLUMN, Columns
from tallytree.elections.formats.table.sniff.sample import (
    WIDEST_FORM,
    BallotDraft,
    Sample,
    are_rankings,
    repeats_in,
)
from tallytree.elections.formats.table.texts import Kind, Texts
from tallytree.errors import InputError, listed, quoted
from tallytree.io.body import words_of

Numbers = NDArray[np.float64]

_SEEN_BUT_UNANSWERED = -99  # as Qualtrics writes it
_FEWEST_TO_JUDGE = 10  # ballots whose ties tell scores from ranks


def settle_marks(sample: Sample, ballot: list[int], draft: BallotDraft) -> None:
    layout, texts = draft.plan.layout, sample.cells.texts
    names = codes = sample.codes[ballot].T if layout in BY_COLUMN else sample.codes[ballot]
    if layout == "row_per_mark":
        (names, codes), ballot = _by_voter(sample, ballot), ballot[2:]
    if layout in ("candidate_per_rank", "row_per_place", "row_per_mark"):
        _settle_fillers(texts, names, draft)
    if layout in ("rank_per_candidate", "row_per_candidate", "row_per_mark") and not draft.plan.marks:
        _settle_words(texts, codes, draft)
        worded = [texts[code] for code in np.unique(codes) if texts.kinds[code] > Kind.NUMBER][:WIDEST_FORM]
        said, sure = _best_in_words(worded, [sample.body.heading(column) for column in sample.ends(ballot)])
        numbers = texts.sizes[codes]
        if (draft.plan.best or said) != "highest":
            numbers = _without_a_negative_code(numbers, draft)
        _settle_best(numbers, said, sure, draft)
        if draft.plan.best == "lowest":
            _settle_zero(numbers, sample.cells.is_whole, draft)


def _by_voter(sample: Sample, ballot: list[int]) -> NDArray[Any]:
    """The candidates and the marks on each voter's lowest rows."""
    order = np.lexsort((sample.numbers[ballot[2]], sample.codes[ballot[0]]))
    _, starts, voters = np.unique(sample.codes[ballot[0], order], return_index=True, return_inverse=True)
    positions = np.arange(len(order)) - starts[voters]
    kept = positions < WIDEST_FORM
    tables = np.zeros((2, positions[kept].max() + 1, len(starts)), sample.codes.dtype)
    tables[:, positions[kept], voters[kept]] = sample.codes[ballot[1:]][:, order[kept]]
    return tables


def _assume_no_mark(draft: BallotDraft, cell: str, is_none: bool, text: str) -> None:
    """A list of the empty text alone, which is never a mark, says that no other text is left out."""
    before = [word for word in draft.plan.no_mark if word]
    with_it, without = [*before, cell], before or [""]
    value, other = (with_it, without) if is_none else (without, with_it)
    draft.assume("no_mark", value, [cell, ""], text, other)


def _settle_fillers(texts: Texts, codes: NDArray[Any], draft: BallotDraft) -> None:
    """What fills several places of a ballot after its names, where others leave none blank, is no name."""
    codes = np.where(texts.kinds[codes] > Kind.NO_OPINION, codes, 0)
    repeats, usual = repeats_in(codes), (texts.kinds == Kind.FILLER) | (texts.sizes == 0)
    for code in np.setdiff1d(np.union1d(repeats, codes[usual[codes]]), [0])[:WIDEST_FORM]:
        own, name = codes == code, texts[code]
        ballots, repeated = own.any(axis=0).sum(), (repeats == code).any(axis=0).sum()
        followed = (np.maximum.accumulate(own) & (codes > 0) & ~own).any(axis=0).sum()
        if usual[code] and repeated:
            draft.settle(no_mark=[*filter(None, draft.plan.no_mark), name])
        elif (
            repeated > 1
            and 10 * followed <= ballots
            and 2 * own[0].sum() < ballots
            and 4 * (codes == 0).sum() < own.sum()
        ):
            _assume_no_mark(
                draft,
                name,
                True,
                f"{quoted(name)} fills the last places of ballots, and was read as no mark. "
                "If it is a candidate, set no_mark to the empty text.",
            )
        elif usual[code] or (repeated > 1 and 4 * repeated >= ballots):
            _assume_no_mark(
                draft,
                name,
                False,
                f"{quoted(name)} was counted as a candidate. If it means no mark, set no_mark to it.",
            )


def _settle_words(texts: Texts, codes: NDArray[Any], draft: BallotDraft) -> None:
    """Of unknown words among the ranks, one that ballots repeat is no mark, and others need an order."""
    used, uses = np.unique(codes, return_counts=True)
    marks = used[texts.is_mark[used]]
    unknown = used[(texts.kinds[used] == Kind.TEXT) & ((uses > 1) | (not len(marks)))]
    if len(unknown) == 1 and len(marks) > 1 and unknown[0] in repeats_in(codes):
        name = texts[unknown[0]]
        _assume_no_mark(
            draft,
            name,
            True,
            f"{quoted(name)} was read as no mark. If it is a mark, set marks to all of them, best first.",
        )
    elif len(unknown) > (texts.kinds[marks] == Kind.NUMBER).any():
        choices = [texts[code] for code in (*marks, *unknown)][:WIDEST_FORM]
        remedy = f"set marks to them, best first, and no_mark to any that are none, among: {listed(choices)}"
        raise InputError(f"the marks are words whose order is not known; {remedy}", None, "marks", choices)


def _best_in_words(cells: list[str], headers: list[str]) -> tuple[str | None, bool]:
    """Which end the worded cells or the headers call best, and whether they leave no doubt."""
    asked = [(words.grid_of(header) or [header])[0] for header in headers]
    for ends, sure in (
        (set(map(words.best_in_cell, cells)), True),
        (set(map(words.best_in_header, asked)), False),
    ):
        if len(ends := ends - {None}) == 1:
            return (end := ends.pop()), sure or end == "lowest"
    if any(words.OF_SCORES.search(words_of(cell)) for cell in cells):
        return "highest", True
    if any(words.ORDINAL_RANK.match(cell.lower()) for cell in cells):
        return "lowest", True
    ranks = all(words.OF_RANKS.search(words_of(text)) or words.says(text, words.RANK) for text in asked)
    scores = all(words.OF_SCORES.search(words_of(text)) for text in asked)
    unknown_scale = cells or any("=" in text for text in asked)
    return None if ranks == scores or (ranks and unknown_scale) else "highest" if scores else "lowest", False


def _without_a_negative_code(numbers: Numbers, draft: BallotDraft) -> Numbers:
    """One negative number among ranks stands for no mark."""
    codes, ranks = np.unique(numbers[numbers < 0]), np.where(numbers < 0, np.nan, numbers)
    if len(codes) != 1 or draft.was_given("no_mark"):
        return numbers
    code, largest = f"{codes[0]:g}", np.nanmax(ranks, initial=0)
    if codes[0] == _SEEN_BUT_UNANSWERED:
        draft.settle(no_mark=[*draft.plan.no_mark, code])
    elif largest > 1 and 0 not in ranks and (draft.plan.best or largest <= len(ranks)):
        _assume_no_mark(
            draft, code, True, f"{code} was read as no mark. If it is a score, set best to highest."
        )
    return ranks if code in draft.plan.no_mark else numbers


def _settle_best(numbers: Numbers, said: str | None, sure: bool, draft: BallotDraft) -> None:
    plan = draft.plan
    sign, benchmarks = (
        None if plan.best or sure else _sign_of_scores(numbers),
        plan.layout == "row_per_candidate",
    )
    if sign and said != "highest" and not benchmarks:
        cause = f"{sign}; set best to lowest for ranks, or to highest for scores"
        raise InputError(cause, option="best", choices=["lowest", "highest"])
    scores = sign or (
        benchmarks and np.nanmax(numbers, initial=0) > len(numbers) and are_rankings(numbers) < 0.5
    )
    best = said or ("highest" if scores else "lowest")
    start_at_one = plan.layout == "row_per_mark" or np.mean(np.fmin.reduce(numbers) > 1) <= 0.25
    draft.settle(best=best)
    if not (sure or (said == "lowest" and start_at_one)):
        text = "1 was taken as the best mark. If these are points, set best to highest."
        if best == "highest" or np.nanmin(numbers, initial=np.inf) != 1:
            other = "points, set best to highest" if best == "lowest" else "ranks, set best to lowest"
            text = f"The {best} number was taken as the best mark. If these are {other}."
        draft.assume("best", best, ["lowest", "highest"], text)


def _sign_of_scores(numbers: Numbers) -> str | None:
    if (numbers < 0).any():
        return "some numbers are negative, so they may be scores"
    if (numbers % 0.5 > 0).any() or (numbers == 0.5).any():  # tied ranks are sometimes averaged to halves
        return "some numbers have fractions, so they may be scores"
    if 0 in numbers:
        return (
            "the numbers include 0 and ballots repeat others, so they may be scores"
            if (repeats_in(numbers) > 0).any()
            else None
        )
    # Voters tie mostly among those they dislike, so many ties at the lowest number suggest scores.
    smallest, largest = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    telling = smallest < largest
    low, high = (int((((numbers == end).sum(axis=0) > 1) & telling).sum()) for end in (smallest, largest))
    if telling.sum() >= _FEWEST_TO_JUDGE and 2 * low > telling.sum() and 2 * high < low:
        return (
            f"the numbers look like scores: {low:,} of {telling.sum():,} ballots tie at their smallest, "
            f"and {high:,} at their largest"
        )
    return None


def _settle_zero(numbers: Numbers, whole: bool, draft: BallotDraft) -> None:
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
        draft.findings.warnings.append(
            f"{number} was read as the best rank; if it means no mark, add it to no_mark"
        )
    else:
        _assume_no_mark(
            draft,
            number,
            True,
            f"{number} was read as no mark. If it is the best rank, set no_mark to the empty text.",
        )
        draft.findings.warnings.append(
            f"{number} was read as unranked; if the numbers are scores, set best to highest"
        )


def settle_late_zeros(cells: Cells, columns: Columns, draft: BallotDraft) -> bool:
    """Ranks below 1 that the sample did not hold are no marks either. Says whether there were any."""
    plan, sizes = draft.plan, cells.texts.sizes
    if plan.best != "lowest" or plan.marks or plan.no_mark or not (sizes <= 0).any():
        return False
    late = np.unique(
        sizes[(sizes <= 0) & (cells.uses(columns.ballot[2 * (plan.layout == "row_per_mark") :]) > 0)]
    )
    for number in late if len(late) < 3 else ():
        _assume_unranked(f"{number:g}", draft)
    return bool(draft.plan.no_mark)
