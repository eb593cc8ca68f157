"""The rules of the layouts in which a row holds one comparison or one mark."""

from collections import defaultdict
from itertools import combinations, islice, product

import numpy as np

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.battles import Won, outcomes, own_words
from tallytree.elections.formats.table.rules.places import named_places
from tallytree.elections.formats.table.rules.sample import FEWEST_TO_JUDGE, Sample, are_rankings
from tallytree.io.reading import MOST_READINGS
from tallytree.io.sniff.columns import ADDRESS
from tallytree.io.sniff.decision import Proposal, evident, in_doubt

_MOST_COMPARED = 12  # columns
_MOST_NUMBERS = 4  # columns of them, in a long table whose header says nothing
_IN_ORDER = "the voter's, the candidate's and the rank's or score's, in that order"
_BATTLE = {
    2: "{0} is the winner, and {1} the loser.",
    3: "{0} and {1} are compared, and {2} says who won.",
    4: "{0} scored {2}, and {1} scored {3}.",
}


def fits_battles(sample: Sample) -> list[Proposal]:
    """Two columns share their names, and others say which of the two won."""
    columns = sample.ends(sample.open)
    if len(named_places(sample, columns)) > 1 and not sample.saying(columns, words.LOSER):
        return []
    if ways := _battles(sample):
        scored = all(len(way) == 4 for way in ways)
        return [Proposal({}, doubt="the numbers may be the scores of two sides" if scored else "")]
    texts = sample.sharing(sample.with_texts(sample.free))
    two = len(texts) == 2 < sample.distinct(*texts) and bool(sample.names[texts].all())
    doubt = "the two names may be a voter's first choices, or a winner and a loser"
    return [Proposal({}, doubt=doubt)] if two else []


def sides(sample: Sample) -> list[Proposal]:
    if sample.given.ballot:
        return evident(
            best="highest" if len(sample.open) == 4 else None, columns=sample.body.keys(sample.open)
        )
    pair = sample.open if len(sample.open) == 2 else sample.sharing(sample.with_texts(sample.free))
    known = _battles(sample)
    if not (ways := known or ([pair] if len(pair) == 2 else [])):
        order = "the winner and the loser, or to both sides and who won or each one's score"
        raise sample.which_columns("it is not clear who won each comparison", order)
    doubt = "" if known or len(sample.free) == 2 else "no column says who won"
    return [
        Proposal(
            {"columns": sample.body.keys(way), "best": "highest" if len(way) == 4 else None},
            _BATTLE[len(way)].format(*(sample.named([column]) for column in way)),
            doubt,
        )
        for way in ways
    ]


def _battles(sample: Sample) -> list[list[int]]:
    columns = sample.ends(sample.open)
    winners, losers = sample.saying(columns, words.WINNER), sample.saying(columns, words.LOSER)
    if winners and losers:
        return [[(sample.with_texts(side) or side)[0] for side in (winners, losers)]]
    voters = sample.saying(columns, words.VOTER)
    others = [c for c in columns if c not in (*winners, *voters) and not sample[c].holds(ADDRESS)]
    texts = sample.with_texts(others)
    others = (texts if len(texts) > 1 or not winners else others)[:_MOST_COMPARED]
    announced = winners or sample.plan.layout
    if not announced and len(sample.sharing(others)) > 3 and not _scores(sample, others):
        return []
    pairs = [
        pair
        for pair in combinations(others, 2)
        if (announced or sample.share(pair[0], pair)) and np.mean(np.equal(*sample.names[list(pair)])) < 0.1
    ]
    pairs.sort(key=lambda pair: not sample.share(pair[0], pair))
    enough = announced or sample.num_rows >= FEWEST_TO_JUDGE
    decided: dict[bytes, list[int]] = {}  # half time and full time differ, and a winner's name and side agree
    for pair, winner in product(pairs, winners or columns[:_MOST_COMPARED]) if enough else ():
        if winner not in pair and all(way[:2] == list(pair) for way in decided.values()):
            won = outcomes(sample.texts, sample.codes, sample.body, [*pair, winner], sample.plan)
            unknown = sample.codes[winner][won == Won.UNKNOWN]  # such as a tie in another language
            both_win = Won.FIRST in won and Won.SECOND in won
            few_unknown = len(unknown) < 0.1 * len(won) or (both_win and len(np.unique(unknown)) == 1)
            if few_unknown and np.isin(won, (Won.FIRST, Won.SECOND)).mean() > 0.3:
                decided.setdefault(won.tobytes(), [*pair, winner])
    if decided:
        return list(decided.values())
    coded = [
        [*pair, winner]
        for pair, winner in product(pairs, winners or (others[2:] if sample.plan.layout else []))
        if sample.distinct(winner) <= 4 and sample.share(pair[0], pair) and not sample.share(winner, pair)
    ]
    return _scores(sample, others) + coded[:1]


def _scores(sample: Sample, texts: list[int]) -> list[list[int]]:
    """Two sides, and numbers whose headers repeat their words, as `Home goals` does, or two beside them."""
    numeric, ways = sample.with_ranks(sample.ends(sample.open)), []
    for pair in combinations(texts, 2):
        if sample.share(pair[0], pair) >= 0.5 and not np.equal(*sample.names[list(pair)]).any():
            measures = defaultdict(list)
            for side, other in (pair, pair[::-1]):
                own = f" {own_words(sample.body, side, other)} "
                for column in numeric:
                    if own.strip() and own in (header := f" {sample[column].words} "):
                        measures[header.replace(own, " ").strip()].append(column)
            follow = len(numeric) > 1 and numeric[0] > pair[0] and len(sample.sharing(texts)) == 2
            both = [found for found in measures.values() if len(set(found)) == len(found) == 2]
            ways += [[*pair, *found] for found in both or ([numeric[:2]] if follow else [])]
    return ways


def fits_marks(sample: Sample) -> list[Proposal]:
    """Voters have several rows, on which they name different candidates."""
    columns = sample.ends(sample.open)
    small = [c for c in sample.with_ranks(columns) if np.nanmax(sample.numbers[c]) <= len(columns)]
    if len(small) > 2 and are_rankings(sample.numbers[small]) > 0.9:
        return []  # candidates may be called Model and Score
    ways, known = _marks(sample)
    doubt = "each row may be a ballot, or one mark of a ballot"
    return [Proposal({}, doubt=doubt if known < 2 else "")] if ways else []


def parts(sample: Sample) -> list[Proposal]:
    if sample.given.ballot:
        if len(sample.open) != 3:
            raise sample.which_columns("row_per_mark takes three columns", _IN_ORDER)
        return []
    ways, _ = _marks(sample)
    if not (ways := ways or ([sample.open] if len(sample.open) == 3 else [])):
        raise sample.which_columns("the header does not tell the columns apart", _IN_ORDER)
    proposals = [
        Proposal(
            {"columns": sample.body.keys(way)},
            "{} is the voter, {} the candidate and {} the mark.".format(*(sample.named([c]) for c in way)),
            private=not sample.saying(way[:1], words.VOTER, words.TASK),
        )
        for way in ways
    ]
    return in_doubt("several columns could play one part", *proposals) if len(ways) > 1 else proposals


def _marks(sample: Sample) -> tuple[list[list[int]], int]:
    """Each voter, candidate and mark that fit, and how many of the three the headers name."""
    plan, columns = sample.plan, sample.ends(sample.open)
    voter = sample.body.find_optional(plan.voter, "voter")
    voters = sample.saying(columns, words.VOTER, words.TASK) if voter is None else [voter]
    candidates = sample.saying(columns, words.CANDIDATE) or sample.saying(columns, words.CHOICE)
    candidates = sample.with_texts(candidates) or candidates
    taken = {*voters, *candidates, *sample.saying(columns, words.COUNT)}
    others = [c for c in columns if c not in taken]
    numeric = [c for c in sample.with_ranks(others) if not sample.saying([c], words.IDENTIFIER)]
    marking = others if plan.marks else numeric
    marks = [] if plan.best == "highest" else sample.saying(marking, words.RANK)
    marks = marks or sample.saying(marking, words.RANK, words.SCORE, "value")
    known = sum(map(bool, (voters, candidates, marks)))
    marks = marks or numeric
    texts = sample.with_texts(others)
    if not known and len(texts) == 1 and sample.names[texts].all() and len(numeric) < _MOST_NUMBERS:
        # The voters may be numbers.
        voters, candidates, marks = [c for c in numeric[:-1] if sample.distinct(c) > 1], texts, numeric[-1:]
    others = [c for c in (others if known or plan.layout else texts) if c not in marks]
    # Columns that group the rows alike name the same voter.
    if voters and sample.combinations(voters) == sample.combinations(voters[:1]):
        voters = voters[:1]
    pairs = product(voters or others[:_MOST_COMPARED], candidates or others[:_MOST_COMPARED])
    fitting = (pair for pair in pairs if pair[0] != pair[1] and _lists(sample, *pair, loosely=known == 3))
    ways = ([*pair, mark] for pair in fitting for mark in marks)
    return (list(islice(ways, MOST_READINGS)) if marks else []), known


def _lists(sample: Sample, voter: int, candidate: int, loosely: bool) -> bool:
    rows, voters = sample.num_rows, sample.distinct(voter)
    if loosely:
        return voters < rows or rows == 1 or not sample.body.table.is_short
    pairs = sample.combinations([voter, candidate])
    apart = not (sample.with_texts([candidate]) and sample.share(voter, [candidate]))
    return apart and 1.5 * voters <= rows and sample.distinct(candidate) < pairs and pairs >= 0.9 * rows
