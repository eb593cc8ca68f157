"""The rules of the layouts in which a row is a candidate or a place, and no ballot."""

import re
from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.rules.places import named_places
from tallytree.elections.formats.table.rules.sample import (
    FEWEST_TO_JUDGE,
    Sample,
    are_rankings,
    likeness,
    repeats_in,
)
from tallytree.io.sniff.columns import ADDRESS
from tallytree.io.sniff.decision import Proposal
from tallytree.io.sniff.rows import ROUNDING_OF_A_MEAN, has_total
from tallytree.io.tables.table_body import folded

_EITHER_WAY = "the rows may be the voters, or the columns"
_OF_A_VOTER = (words.VOTER, words.IDENTIFIER, "(.* )?your .*")
_NO_JUDGE = (words.IDENTIFIER, words.RANK, words.TRAIT, words.SUMMARY, words.VERDICT, words.SIZE)


def fits_pairwise(sample: Sample) -> list[Proposal]:
    """A square whose rows repeat the header's names, or whose diagonal is empty."""
    body, size = sample.body, sample.num_rows
    if not body.header or sample.given.ballot or not 1 < size <= body.width <= size + 2:
        return []
    labelled = {folded(row.cells[0]) for row in body.top} <= set(map(folded, body.header.cells))
    if labelled and sample.with_ranks(range(1, body.width)):
        return [Proposal({})]
    square = sample.numbers[sample.with_ranks(sample.free)]
    hollow = len(square) == size > 2 and not np.nan_to_num(square.diagonal()).any()
    doubt = "the numbers may be ballots, or head-to-head counts"
    return [Proposal({}, doubt=doubt)] if hollow and np.nanmax(square) > size else []


def fits_places(sample: Sample) -> list[Proposal]:
    """The first column names the places, or rows repeat names while no column does."""
    label, columns = _places(sample)
    names = sample.names[judges := sample.sharing(columns)]
    are_lists = len(sample.with_texts(judges)) > 1 and not repeats_in(names.T).any()
    if not are_lists or len(named_places(sample, judges)) > 1:
        return []
    if label is not None and (sample.saying([label], words.RANK) or sample.is_worded[label].all()):
        return [Proposal({}, private=True)]
    repeating = sample.num_rows > 2 and repeats_in(names).any(axis=0).mean() >= 0.5
    return [Proposal({}, doubt=_EITHER_WAY, private=True)] if repeating else []


def lists(sample: Sample) -> list[Proposal]:
    label, columns = _places(sample)
    shared = sample.sharing(columns)
    doubted = [column for column in columns if shared and column not in shared and not sample.given.ballot]
    return _labelled(sample, label, sample.with_and_without(columns, doubted, "ballots"))


def _places(sample: Sample) -> tuple[int | None, list[int]]:
    """The column that numbers the places, if any, and the others."""
    label, filled = sample.given.label, np.count_nonzero(sample.codes, axis=1) > 0
    if label is None:
        places = np.sort(sample.numbers[first := int(filled.argmax())])
        counted = np.array_equal(places[:-1], np.arange(1, len(places))) and not np.isnan(places[-1])
        named = sample.saying([first], words.RANK) or sample.is_worded[first].all()
        label = first if counted and (named or sample.with_texts(sample.open)) else None
    return label, [c for c in sample.open if c != label and (sample.given.ballot or filled[c])]


def fits_candidates(sample: Sample) -> list[Proposal]:
    """A column of distinct labels, beside numbers that are no rankings across."""
    if (label := _label(sample)) is None or sample.num_rows < 2:
        return []
    columns, doubted = _judges(sample, label)
    judges = [column for column in columns if column not in doubted]
    judges = [column for column in judges if not sample.saying([column], words.COUNT, words.VOTER)]
    named = bool(sample.saying([label], words.CANDIDATE, words.CHOICE))
    of_voters = sample.is_from_a_form or sample.saying([label], *_OF_A_VOTER)
    if not judges or (of_voters and not named) or sample.share(label, sample.with_texts(sample.open)) >= 0.5:
        return []
    across, down = likeness_across(sample, judges), likeness(sample.numbers[judges].T)
    both = down >= across >= 1 and sample.num_rows > 2
    numbered = len(sample.saying(judges, words.NUMBERED_VOTER)) > 1
    numbered |= all(re.match(ADDRESS, sample.body.heading(column)) for column in judges)
    if len(judges) > 1 and (numbered or (named and across < 1) or down > across + 0.5 or both):
        return [Proposal({}, private=True)]
    return [Proposal({}, doubt=_EITHER_WAY, private=True)] if across < down + 1 else []


def likeness_across(sample: Sample, columns: list[int]) -> float:
    """A column about the voter must not spoil the rankings."""
    numbers = sample.numbers[columns]
    in_halves = ~np.nan_to_num(numbers % 0.5).any(axis=1)  # a tie may be given its mean rank
    small = numbers[in_halves & (np.fmax.reduce(numbers, axis=1) <= len(columns))]
    return likeness(small if 2 * len(small) > len(columns) else numbers)


def judges(sample: Sample) -> list[Proposal]:
    label = _label(sample) or 0
    if sample.given.ballot:
        return _labelled(sample, label, [sample.as_ballot([c for c in sample.open if c != label], "judges")])
    columns, doubted = _judges(sample, label)
    if not columns:
        raise sample.which_columns("no column holds a judge's marks")
    # Scores may share a last word, and one of them may be the verdict.
    endings = {column: sample[column].words.rpartition(" ")[2] for column in sample.ends(columns)}
    [(ending, uses)] = Counter(endings[c] for c in endings if c not in doubted).most_common(1) or [("", 0)]
    alike = [column for column in endings if endings[column] == ending and uses > 1]
    overall = [[column] for column in sample.saying(columns, words.VERDICT)]
    return _labelled(sample, label, sample.with_and_without(columns, doubted, "judges", alike, *overall))


def _labelled(sample: Sample, label: int | None, proposals: list[Proposal]) -> list[Proposal]:
    key = "none" if label is None else sample.body.key(label)
    return [replace(each, options={"label": key, **each.options}) for each in proposals]


def _label(sample: Sample) -> int | None:
    if sample.given.label is not None:
        return sample.given.label
    body = sample.body
    distinct = [
        c for c in sample.ends(range(body.width)) if len(np.unique(sample.codes[c])) == sample.num_rows
    ]
    named = sample.saying(distinct, words.CANDIDATE, words.CHOICE)
    for column in (*named, *distinct):
        if sample.num_texts[column] and not sample[column].holds(r"^[\W\d]*$"):
            return column
    # Competitors' numbers are far above any rank.
    high = 0 in distinct and sample.numbers[0].min() > 2 * max(sample.num_rows, body.width) and body.width > 2
    return 0 if 0 in named or (high and not sample.saying([0], words.COUNT, words.AMOUNT)) else None


def _judges(sample: Sample, label: int) -> tuple[list[int], list[int]]:
    """The columns that may be judges, and those in doubt: a running number, a total or a model's size."""
    others = [column for column in sample.open if column != label]
    texts = sample.ends(sample.with_texts(others))
    slips = [c for c in texts if sample[c].holds(r"^\d[\W\d]*$") and not sample[c].dated]
    columns = others if sample.plan.marks else sorted({*sample.with_ranks(others), *slips})
    if sample.plan.layout and not columns:
        columns = others
    if not columns:
        return [], []
    named = {column for column in sample.ends(columns) if has_total(sample.body.heading(column))}
    named.update(sample.saying(columns, *_NO_JUDGE))
    shaped = {c for c in sample.ends(columns) if c < label and sample.numbers_the_rows(c)}
    rest = [column for column in columns if column not in shaped] or columns
    shaped |= {column for column in (rest[0], rest[-1]) if _sums_up(sample, column, rest)}
    if named.issuperset(columns) and not sample.saying(columns, words.IDENTIFIER):
        named = set()
    doubted = {*named, *slips}
    marks = [c for c in columns if c not in doubted and not words.is_cost(sample.body.heading(c))]
    largest = np.fmax.reduce(sample.numbers[marks], axis=1, initial=0)
    usual = np.median(largest) if marks else 0
    far_off = set(compress(marks, largest > max(2 * usual, sample.num_rows)))
    surely_not = shaped & {*named, *sample.saying(columns, "")}
    return [c for c in columns if c not in surely_not], sorted((doubted | shaped | far_off) - surely_not)


def _sums_up(sample: Sample, column: int, columns: list[int]) -> bool:
    """Whether a column holds the others' sum, mean or median, perhaps rounded."""
    if len(columns) < 3 or sample.num_rows < FEWEST_TO_JUDGE - 1:
        return False
    own, others = sample.numbers[column], sample.numbers[[c for c in columns if c != column]]
    if (others == own).all(axis=1).any():  # judges may simply agree
        return False
    summaries = others.sum(axis=0), others.mean(axis=0), np.median(others, axis=0)
    is_ranking = are_rankings(own[:, None], ties=False)
    return not is_ranking and any(np.allclose(own, each, atol=ROUNDING_OF_A_MEAN) for each in summaries)
