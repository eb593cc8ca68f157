"""The rules of the layouts in which a row is a candidate or a place, and no ballot."""

import re

import numpy as np

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.sniff.places import named_places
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
from tallytree.io.asides import ROUNDING_OF_A_MEAN, has_total
from tallytree.io.body import folded, words_of

_NUMBERED_VOTER = re.compile(rf"({words.VOTER}) (\d+|\w)")


def pairwise(sample: Sample, columns: list[int], draft: BallotDraft) -> list[int] | None:
    """A square whose rows repeat the header's names, or whose diagonal is empty."""
    body, size, square = sample.body, sample.num_rows, sample.numbers[sample.with_ranks(columns)]
    if not body.header or sample.given.ballot or not 1 < size <= body.width <= size + 2:
        return None
    labelled = {folded(row.cells[0]) for row in body.top} <= set(map(folded, body.header.cells))
    hollow = (
        len(square) == size > 2 and not np.nan_to_num(square.diagonal()).any() and np.nanmax(square) > size
    )
    if (labelled and sample.with_ranks(range(1, body.width))) or hollow:
        assume_layout(draft, "pairwise", "rank_per_candidate")
        return columns
    return None


def row_per_place(sample: Sample, _: list[int], draft: BallotDraft) -> list[int] | None:
    """The first column names the places, or rows repeat names while no column does."""
    first = int(sample.codes.any(axis=1).argmax()) if sample.given.label is None else sample.given.label
    named = bool(sample.saying([first], words.RANK)) or bool(sample.is_worded[first].all())
    places = np.sort(sample.numbers[first])
    counted = np.array_equal(places[:-1], np.arange(1, len(places))) and not np.isnan(places[-1])
    labelled = sample.given.label is not None or (counted and (named or bool(sample.with_texts(sample.open))))
    filled = np.count_nonzero(sample.codes, axis=1).tolist()
    columns = [c for c in sample.open if (c != first or not labelled) and (sample.given.ballot or filled[c])]
    judges = sample.sharing(columns)
    if not draft.plan.layout:
        if (
            len(sample.with_texts(judges)) < 2
            or repeats_in(sample.names[judges].T).any()
            or len(named_places(sample, judges)) > 1
        ):
            return None
        if not (labelled and named):
            if sample.num_rows < 3 or repeats_in(sample.names[judges]).any(axis=0).mean() < 0.5:
                return None
            assume_layout(draft, "row_per_place", "candidate_per_rank")
    draft.settle(label=sample.body.key(first) if labelled else "none")
    others = [column for column in columns if judges and column not in judges]
    return sample.leave_out(columns, others, [], "a judge's ballot", draft)


def row_per_candidate(sample: Sample, _: list[int], draft: BallotDraft) -> list[int] | None:
    """A column of distinct labels, beside numbers that are rankings downwards rather than across."""
    body, stated, label = sample.body, bool(draft.plan.layout), sample.given.label
    distinct = [
        c for c in sample.ends(range(body.width)) if len(np.unique(sample.codes[c])) == sample.num_rows
    ]
    named = sample.saying(distinct, words.CANDIDATE, words.CHOICE)
    labels = [c for c in (*named, *distinct) if sample.num_texts[c] and not sample.holds(c, r"^\PL*$")]
    # Competitors' numbers are far above any rank.
    numbered = 0 in distinct and sample.numbers[0].min() > 2 * max(sample.num_rows, body.width)
    numbered = numbered and body.width > 2 and are_rankings(sample.numbers[1:].T, ties=False) == 1
    if label is None and (labels or stated or 0 in named or numbered):
        label = labels[0] if labels else 0
    judges = [column for column in sample.open if column != label]
    if not (stated and (sample.given.ballot or draft.plan.marks)):
        judges = sample.with_ranks(judges) or (judges if stated else [])
    if label is None:
        return None
    # A sheet of results often has a running number, a total or the final place too.
    others = [
        c
        for c in sample.ends(judges)
        if has_total(body.heading(c))
        or (c < label and sample.numbers_the_rows(c))
        or _sums_up(sample, c, judges)
    ]
    others = sorted(
        {*others, *sample.saying(judges, words.IDENTIFIER, words.RANK, words.TRAIT, words.SUMMARY)}
    )
    others = [] if others == judges else others
    if stated or _rows_are_candidates(
        sample, label, label in named, [c for c in judges if c not in others], draft
    ):
        draft.settle(label=body.key(label))
        largest = np.fmax.reduce(sample.numbers[judges], axis=1)
        far_off = [c for c, own in zip(judges, largest, strict=True) if own > 2 * np.median(largest)]
        return sample.leave_out(
            judges, others, [c for c in far_off if c not in others], "a judge's marks", draft
        )
    return None


def _sums_up(sample: Sample, column: int, judges: list[int]) -> bool:
    """Whether the first or the last column holds the others' sum, mean or median, perhaps rounded."""
    if column not in (judges[0], judges[-1]) or len(judges) < 4 or sample.num_rows < FEWEST_TO_JUDGE:
        return False
    own, others = sample.numbers[column], sample.numbers[[c for c in judges if c != column]]
    if (others == own).all(axis=1).any():  # judges may simply agree
        return False
    summaries = others.sum(axis=0), others.mean(axis=0), np.median(others, axis=0)
    is_ranking = are_rankings(own[:, None], ties=False)
    return not is_ranking and any(np.allclose(own, each, atol=ROUNDING_OF_A_MEAN) for each in summaries)


def _rows_are_candidates(
    sample: Sample, label: int, named: bool, judges: list[int], draft: BallotDraft
) -> bool:
    in_form = any(sample.holds(c, f"{words.ADDRESS}|{words.TIME}") for c in sample.ends(sample.open))
    of_voters = in_form or sample.saying([label], words.VOTER, words.IDENTIFIER, "(.* )?your .*")
    if (of_voters and not named) or len(judges) < 2 or sample.num_rows < 2:
        return False
    numbers = sample.numbers[judges]
    # A column about the voter must not spoil the rankings.
    small = numbers[np.fmax.reduce(numbers, axis=1) <= len(judges)]
    across, down = _likeness(small if 2 * len(small) > len(judges) else numbers), _likeness(numbers.T)
    headers = [words_of(sample.body.heading(column)) for column in sample.ends(judges)]
    numbered = len(list(filter(_NUMBERED_VOTER.fullmatch, headers))) > 1
    if numbered or (named and across <= max(down, 1)) or (down > across + 0.5 and sample.num_rows > 2):
        if not (numbered and named):
            assume_layout(draft, "row_per_candidate", "rank_per_candidate")
        return True
    if across < down + 1 and not (sample.num_rows > WIDEST_FORM and across > 0.5):
        assume_layout(draft, "rank_per_candidate", "row_per_candidate")
    return False


def _likeness(numbers: Numbers) -> float:
    """How like rankings these ballots are: 2 if all are strict, and 1 if all have a few ties."""
    few_ties = 2 * np.count_nonzero(np.nan_to_num(repeats_in(numbers))) < np.isfinite(numbers).sum()
    return float(are_rankings(numbers, ties=False) + few_ties * are_rankings(numbers))
