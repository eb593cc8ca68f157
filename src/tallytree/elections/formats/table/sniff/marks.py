"""Which marks are best. Arrays of marks are cells × ballots."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.plan import BY_COLUMN
from tallytree.elections.formats.table.sniff.no_marks import (
    settle_fillers,
    settle_words,
    settle_zero,
    without_a_negative_code,
)
from tallytree.elections.formats.table.sniff.sample import (
    WIDEST_FORM,
    BallotDraft,
    Numbers,
    Sample,
    are_rankings,
    repeats_in,
)
from tallytree.elections.formats.table.texts import Kind
from tallytree.errors import InputError
from tallytree.io.body import words_of

_FEWEST_TO_JUDGE = 10  # ballots whose ties tell scores from ranks


def settle_marks(sample: Sample, ballot: list[int], draft: BallotDraft) -> None:
    layout, texts = draft.plan.layout, sample.cells.texts
    names = codes = sample.codes[ballot].T if layout in BY_COLUMN else sample.codes[ballot]
    if layout == "row_per_mark":
        (names, codes), ballot = _by_voter(sample, ballot), ballot[2:]
    if layout in ("candidate_per_rank", "row_per_place", "row_per_mark"):
        settle_fillers(texts, names, draft)
    if layout in ("rank_per_candidate", "row_per_candidate", "row_per_mark") and not draft.plan.marks:
        settle_words(texts, codes, draft)
        worded = [texts[code] for code in np.unique(codes[texts.kinds[codes] > Kind.NUMBER])[:WIDEST_FORM]]
        said, sure = _best_in_words(worded, [sample.body.heading(column) for column in sample.ends(ballot)])
        numbers = texts.sizes[codes]
        if (draft.plan.best or said) != "highest":
            numbers = without_a_negative_code(numbers, draft)
        _settle_best(numbers, said, sure, draft)
        if draft.plan.best == "lowest":
            settle_zero(numbers, sample.cells.is_whole, draft)


def _by_voter(sample: Sample, ballot: list[int]) -> NDArray[Any]:
    """The candidates and the marks on each voter's lowest rows."""
    order = np.lexsort((sample.numbers[ballot[2]], sample.codes[ballot[0]]))
    _, starts, voters = np.unique(sample.codes[ballot[0], order], return_index=True, return_inverse=True)
    positions = np.arange(len(order)) - starts[voters]
    kept = positions < WIDEST_FORM
    tables = np.zeros((2, positions[kept].max() + 1, len(starts)), sample.codes.dtype)
    tables[:, positions[kept], voters[kept]] = sample.codes[ballot[1:]][:, order[kept]]
    return tables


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
    unknown_scale = cells or any(re.search(r"=|\d \(", text) for text in asked)
    if ranks == scores or (ranks and unknown_scale):
        return None, False
    return "highest" if scores else "lowest", False


def _settle_best(numbers: Numbers, said: str | None, sure: bool, draft: BallotDraft) -> None:
    plan = draft.plan
    sign = None if plan.best or sure else _sign_of_scores(numbers)
    benchmarks = plan.layout == "row_per_candidate"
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
        ties = (repeats_in(numbers) > 0).any()
        return "the numbers include 0 and ballots repeat others, so they may be scores" if ties else None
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
