"""The rules of `candidate_per_rank`. Places' columns share one set of names."""

import re

import numpy as np

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.rules.sample import (
    FEWEST_TO_JUDGE,
    WIDEST_FORM,
    Sample,
    are_rankings,
    repeats_in,
)
from tallytree.io.sniff.decision import Proposal, in_doubt
from tallytree.io.tables.table_body import words_of

BARE_NUMBERS = "rows of bare numbers can be read in two ways, which may elect different candidates"
SEVERAL_NAMES = "a cell holds several names, which may be a ranking, ticked boxes or one name"


def fits(sample: Sample) -> list[Proposal]:
    columns, header = sample.pool, sample.body.header
    texts, ranked = sample.with_texts(columns), sample.with_ranks(columns)
    if sample.marks_in_words:
        return []
    named = named_places(sample, columns)
    if len(ranked) > max(len(texts), 1) and not named.keys() & texts:  # the candidates would be numbers
        if has_bare_numbers(sample):
            return [Proposal({}, doubt=BARE_NUMBERS)]
        if len(named) > 1 and not sample.plan.best:
            return [Proposal({})]
        # Ranks have their gaps anywhere, and lists of candidates at the end.
        numbers = sample.numbers[ranked]
        packed = np.isnan(numbers).any() and not (np.isnan(numbers[:-1]) & ~np.isnan(numbers[1:])).any()
        lists = packed and not np.nan_to_num(repeats_in(numbers)).any() and are_rankings(numbers) < 0.5
        return [Proposal({}, doubt=BARE_NUMBERS)] if lists and not (sample.form or sample.plan.best) else []
    if len(named) > 1 or (named and len(ranked) < 2 and not sample[next(iter(named))].holds("[;|>]")):
        return [Proposal({}, fallback=len(named) == 1)]
    if len(sample.sharing(texts)) > 1 or (not header and len(texts) > 1):
        return [Proposal({}, fallback=True)]
    if len(ranked) > 1 or not _choices(sample):
        return []
    several = any(sample[column].holds("[;|>]") for column in texts)
    return [Proposal({}, doubt=SEVERAL_NAMES if several else "", fallback=True)]


def has_bare_numbers(sample: Sample) -> bool:
    """Whether no header tells if the numbers are ranks or candidates."""
    named = named_places(sample, sample.pool)
    bare = any(re.fullmatch(r"(choice |vote |pick )?\d+", sample[column].words) for column in named)
    return not sample.body.header or (len(named) > 1 and bare and not sample.plan.best)


def places(sample: Sample) -> list[Proposal]:
    if sample.given.ballot:
        return []
    body, columns = sample.body, sample.pool
    named = named_places(sample, columns)
    in_order = sorted(named, key=named.__getitem__)
    # Candidates may be numbers, and then a late place may hold nothing else.
    numbered = 2 * len(sample.with_ranks(columns)) > len(columns)
    names = [
        c
        for c in columns
        if numbered or sample.num_texts[c] or (not body.header and 2 * sample.num_ranks[c] <= sample.num_rows)
    ]
    if named:
        beside = [c for c in sample.ends(names) if c not in named and sample.share(c, in_order) >= 0.5]
        if len(named) > 1 and _may_be_points(sample, in_order):
            return _either_way(sample, in_order[::-1])
        if len(named) > 1 or not beside:
            as_written = sorted([*named, *beside], reverse=in_order[0] > in_order[-1])
            return sample.with_and_without(as_written if beside else in_order, beside, "places", as_written)
    if not body.header and len(names) > 1:
        return _without_header(sample, names)
    if len(shared := sample.sharing(names)) > 1:  # a favourite may stand in one place alone
        near = [c for c in sample.ends(names) if shared[0] < c < shared[-1] or sample.share(c, shared)]
        return _in_order(sample, sorted({*shared, *(c for c in near if not sample.names_voters(c, names))}))
    if not (choices := _choices(sample) or (names if len(names) == 1 else [])):
        raise sample.which_columns("no columns share one set of names, as places do")
    return [
        Proposal({"columns": body.keys([c])}, f"{sample.named([c])} is the vote.", private=True)
        for c in choices
    ]


def named_places(sample: Sample, columns: list[int]) -> dict[int, int]:
    """The place of each column whose header names one, where these differ and start with the first."""
    if len(columns) > WIDEST_FORM and not words.place_of(_own_header(sample, columns[WIDEST_FORM // 2])):
        columns = sample.ends(columns)
    found = {column: _place_of(sample, column, columns) for column in columns}
    places = {column: place for column, place in found.items() if place is not None}
    return places if min(places.values(), default=0) == 1 and len(set(places.values())) == len(places) else {}


def _place_of(sample: Sample, column: int, columns: list[int]) -> int | None:
    """Above numbers "First Man" is a candidate, and above distinct names "First" is the voter's."""
    header = _own_header(sample, column)
    if not (found := words.place_of(header)):
        return None
    place, other_words = found
    if sample.with_texts([column]):
        of_voters = len(columns) > 1 and sample.names_voters(column, columns)
        return None if of_voters and not sample.share(column, columns) else place
    bare = not other_words and place <= len(columns) and header.lower() != "winner"
    return place if bare or words.OF_VOTING.search(words_of(header)) else None


def header_numbers(sample: Sample, columns: list[int]) -> dict[int, int]:
    """The number in each header, where they differ in that. In any language, such headers are places."""
    found = {column: re.findall(r"\d{1,6}", _own_header(sample, column)) for column in columns}
    numbers = {column: int(own[0]) for column, own in found.items() if len(own) == 1}
    return numbers if len(set(numbers.values())) == len(columns) else {}


def _own_header(sample: Sample, column: int) -> str:
    """A column's header, without the question that a form's grid puts before it."""
    grid = words.grid_of(header := sample.body.heading(column))
    return grid[1] if grid else header


def _may_be_points(sample: Sample, in_order: list[int]) -> bool:
    """Whether the headers are bare numbers that count down, or whose question calls the highest best."""
    bare = all(_own_header(sample, column).isdecimal() for column in in_order)
    said = words.best_in_header(sample.body.heading(in_order[0]))
    return bare and (said == "highest" or in_order == sorted(in_order, reverse=True))


def _choices(sample: Sample) -> list[int]:
    """The columns that may hold each voter's only choice."""
    texts = sample.with_texts(sample.pool)
    alone = len(sample.free) - len(sample.saying(sample.free, words.COUNT)) == 1
    repeating = (c for c in texts if sample.distinct(c) < sample.num_rows or sample.num_rows == 1)
    return texts if alone else [column for column in repeating if not sample.names_voters(column, texts)]


def _either_way(sample: Sample, ballot: list[int]) -> list[Proposal]:
    proposals = (sample.as_ballot(order, "places, best first,") for order in (ballot, ballot[::-1]))
    return in_doubt("the headers do not say which place is the best", *proposals)


def _in_order(sample: Sample, ballot: list[int]) -> list[Proposal]:
    """Places under headers that do not name them in English."""
    body = sample.body
    for cut in range(2, len(ballot) - 1) if len(ballot) <= WIDEST_FORM else ():
        if not any(sample.share(column, ballot[:cut]) for column in ballot[cut:]):
            halves = (sample.as_ballot(some, "places, best first,") for some in (ballot[:cut], ballot[cut:]))
            return in_doubt(f"another question may start at {sample.named([ballot[cut]])}", *halves)
    if not header_numbers(sample, ballot):
        return _either_way(sample, ballot)
    stems = {re.sub(r"\d+", "", body.heading(column)) for column in ballot}  # a late place may be empty
    alike = [column for column in sample.free if re.sub(r"\d+", "", body.heading(column)) in stems]
    numbers = header_numbers(sample, alike) or header_numbers(sample, ballot)
    header, ballot = body.heading(ballot[0]), sorted(numbers, key=numbers.__getitem__)
    points = words.OF_SCORES.search(words_of(header)) or words.best_in_header(header) == "highest"
    if points or ballot != sorted(ballot) or numbers[ballot[0]] > 1:
        return _either_way(sample, ballot[::-1])
    # "1 Punkt" is an amount, and "Keuze 1" or "1. Wahl" a place.
    amounts = re.match(r"\d+ ", _own_header(sample, ballot[0]))
    return _either_way(sample, ballot) if amounts else [sample.as_ballot(ballot, "places")]


def _without_header(sample: Sample, columns: list[int]) -> list[Proposal]:
    """A first or last column whose names are in no other may be a unanimous choice, or tell of the voter."""
    doubted, voters = list[int](), list[int]()
    for column in (columns[0], columns[-1]) if len(columns) <= WIDEST_FORM and sample.num_rows > 1 else ():
        apart = sample.names[column].all() and not sample.share(column, columns)
        after_gaps = not sample.names[[other for other in columns if other < column]].all()
        varies = sample.distinct(column) > 1 and len(columns) > 2
        if sample.names_voters(column, columns):
            (voters if apart and len(sample.sharing(columns)) > 1 else doubted).append(column)
        elif apart and (after_gaps or varies or sample.num_rows >= FEWEST_TO_JUDGE):
            doubted.append(column)
    return sample.with_and_without([c for c in columns if c not in voters], doubted, "places")
