"""The rules of the layouts in which a row holds one comparison or one mark."""

from itertools import combinations, product

import numpy as np

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.battles import Won, outcomes, own_words
from tallytree.elections.formats.table.sniff.places import named_places
from tallytree.elections.formats.table.sniff.sample import (
    FEWEST_TO_JUDGE,
    BallotDraft,
    Sample,
    are_rankings,
    assume_layout,
)
from tallytree.errors import quoted
from tallytree.io.body import words_of

_MOST_COMPARED = 12  # columns
_IN_ORDER = "the voter's, the candidate's and the rank's or score's, in that order"


def battles(sample: Sample, _: list[int], draft: BallotDraft) -> list[int] | None:
    """Two columns share their names, and a third says on nearly every row which of the two won."""
    stated, columns = draft.was_given("layout"), sample.ends(sample.open)
    winners, losers = sample.saying(columns, words.WINNER), sample.saying(columns, words.LOSER)
    if stated and (sample.given.ballot or (len(columns) == 2 and not losers)):
        draft.settle(best="highest" if len(columns) == 4 else None)
        return columns
    if winners and losers:
        return [(sample.with_texts(side) or side)[0] for side in (winners, losers)]
    sides = [column for column in columns if column not in winners]
    sides = (texts if len(texts := sample.with_texts(sides)) > 1 or not winners else sides)[:_MOST_COMPARED]
    if not stated and (
        len(named_places(sample, columns)) > 1
        or (not winners and (len(sample.sharing(sides)) > 3 or sample.num_rows < FEWEST_TO_JUDGE))
    ):
        return None
    pairs = [pair for pair in combinations(sides, 2) if sample.share(pair[0], pair) or stated or winners]
    for pair, winner in product(pairs, winners or columns[:_MOST_COMPARED]):
        if winner not in pair and np.mean(np.equal(*sample.names[list(pair)])) < 0.1:
            won = outcomes(sample.cells, [*pair, winner], draft.plan)
            unknown = sample.codes[winner][won == Won.UNKNOWN]  # such as a tie in another language
            both_win = Won.FIRST in won and Won.SECOND in won
            few_unknown = len(unknown) < 0.1 * len(won) or (both_win and len(np.unique(unknown)) == 1)
            if few_unknown and np.isin(won, (Won.FIRST, Won.SECOND)).mean() > 0.3:
                if not winners:
                    assume_layout(draft, "battles", "candidate_per_rank")
                return [*pair, winner]
    for pair in pairs:
        if scores := _scores_of(sample, pair, columns):
            assume_layout(draft, "battles", "rank_per_candidate")
            draft.settle(best="highest")
            return [*pair, *scores]
    # The reader asks what the winners' codes mean.
    thirds = winners or (sides[2:] if stated else [])
    for pair, winner in product(pairs, thirds):
        if sample.distinct(winner) <= 4 and sample.share(pair[0], pair) and not sample.share(winner, pair):
            return [*pair, winner]
    return None


def _scores_of(sample: Sample, sides: tuple[int, int], columns: list[int]) -> list[int]:
    """Each side's column of numbers, whose header repeats its own words: `Home goals`, `winner_model_a`."""
    found = []
    for side, other in (sides, sides[::-1]):
        own = f" {own_words(sample.body, side, other)} "
        found += [c for c in sample.with_ranks(columns) if own in f" {words_of(sample.body.heading(c))} "]
    return found if len({*found} - {*sides}) == len(found) == 2 else []


def row_per_mark(sample: Sample, _: list[int], draft: BallotDraft) -> list[int] | None:
    """Voters have several rows, on which they name different candidates. Two known headers are evidence."""
    plan, stated, columns = draft.plan, draft.was_given("layout"), sample.ends(sample.open)
    if stated and plan.columns:
        if len(columns) != 3:
            raise sample.which_columns("row_per_mark takes three columns", _IN_ORDER)
        return columns
    small = [c for c in sample.with_ranks(columns) if np.nanmax(sample.numbers[c]) <= len(columns)]
    if not stated and len(small) > 2 and are_rankings(sample.numbers[small]) > 0.9:
        return None  # candidates may be called Model and Score
    voter = sample.body.find_optional(plan.voter, "voter")
    voters = sample.saying(columns, words.VOTER, words.TASK) if voter is None else [voter]
    candidates = sample.saying(columns, words.CANDIDATE) or sample.saying(columns, words.CHOICE)
    candidates = sample.with_texts(candidates) or candidates
    others = [
        column
        for column in columns
        if column not in (*voters, *candidates, *sample.saying(columns, words.COUNT))
    ]
    numeric = [
        column for column in sample.with_ranks(others) if not sample.saying([column], words.IDENTIFIER)
    ]
    marking = others if plan.marks else numeric
    marks = [] if plan.best == "highest" else sample.saying(marking, words.RANK)
    marks = marks or sample.saying(marking, words.RANK, words.SCORE, "value")
    known = sum(map(bool, (voters, candidates, marks)))
    marks = marks or (others[-1:] if stated and len(columns) == 3 else numeric)
    others = [c for c in (others if known > 1 or stated else sample.with_texts(others)) if c not in marks]
    pairs = [
        pair
        for pair in product(voters or others[:_MOST_COMPARED], candidates or others[:_MOST_COMPARED])
        if pair[0] != pair[1]
    ]
    fitting = [pair for pair in pairs if _lists(sample, *pair, loosely=known == 3)] if marks else []
    if stated and not fitting:
        if not (pairs and marks and len(columns) == 3):
            raise sample.which_columns("the header does not tell the columns apart", _IN_ORDER)
        fitting = pairs[:1]
    vague = (known < 2 and len(pairs) > 2) or (known < 3 and marks == numeric and len(marks) > 1)
    if not fitting or (vague and not stated):
        return None
    ballot, keys = [*fitting[0], marks[0]], sample.body.keys
    if (
        len(marks) > 1
        or len(candidates) > 1
        or _num_groups(sample, voters or ballot[:1]) != _num_groups(sample, ballot[:1])
    ):
        draft.settle(layout="row_per_mark")
        raise sample.which_columns(
            "a row seems to hold one mark, and several columns could play one part", _IN_ORDER
        )
    if known < 2:
        assume_layout(draft, "row_per_mark", "candidate_per_rank")
    if len(fitting) > 1 and not voters:
        voter_key, candidate_key = map(quoted, keys(fitting[0]))
        text = f"{voter_key} was taken as the voter, and {candidate_key} as the candidate."
        other = keys([*fitting[1], marks[0]])
        draft.assume("columns", keys(ballot), keys(), f"{text} If that is wrong, set columns.", other)
    return ballot


def _num_groups(sample: Sample, columns: list[int]) -> int:
    return int(np.unique(sample.codes[columns], axis=1).shape[1])


def _lists(sample: Sample, voter: int, candidate: int, loosely: bool) -> bool:
    rows, voters = sample.num_rows, sample.distinct(voter)
    if loosely:
        return voters < rows or rows == 1 or not sample.cells.is_whole
    pairs = _num_groups(sample, [voter, candidate])
    apart = not (sample.with_texts([candidate]) and sample.share(voter, [candidate]))
    return apart and 1.5 * voters <= rows and sample.distinct(candidate) < pairs and pairs >= 0.9 * rows
