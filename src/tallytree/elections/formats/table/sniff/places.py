"""The rule of `candidate_per_rank`. Places' columns share one set of names."""

import re

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.sniff.sample import WIDEST_FORM, BallotDraft, Sample, assume_layout
from tallytree.errors import listed, quoted
from tallytree.io.body import words_of
from tallytree.io.plan import unclear


def candidate_per_rank(sample: Sample, columns: list[int], draft: BallotDraft) -> list[int] | None:
    body, places = sample.body, named_places(sample, columns)
    in_order = sorted(places, key=places.__getitem__)
    if draft.plan.columns:
        if len(places) == len(columns) and in_order != columns:
            draft.findings.warnings.append(
                "the places were taken in the order of columns, and their headers name another"
            )
        return columns
    # Candidates may be numbers, and then a late place may hold nothing else.
    numbered = draft.was_given("layout") and 2 * len(sample.with_ranks(columns)) > len(columns)
    named = [
        c
        for c in columns
        if numbered or sample.num_texts[c] or (not body.header and 2 * sample.num_ranks[c] <= sample.num_rows)
    ]
    beside = [
        column
        for column in sample.ends(named)
        if column not in places and sample.share(column, in_order) >= 0.5
    ]
    if len(places) > 1 and _may_be_points(sample, in_order):
        return _in_order(sample, sorted(places), draft)
    if len(places) > 1 or (places and not beside):
        return sample.leave_out([*in_order, *beside], beside, [], "a place", draft)
    if not body.header and len(named) > 1:
        return _without_header(sample, named, draft)
    shared = sample.sharing(named)
    return _in_order(sample, shared, draft) if len(shared) > 1 else _one_choice(sample, named, draft)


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
        apart = (
            len(columns) > 1 and sample.names_voters(column, columns) and not sample.share(column, columns)
        )
        return None if apart else place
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


def _one_choice(sample: Sample, columns: list[int], draft: BallotDraft) -> list[int]:
    ballot = [
        column for column in columns if len(sample.free) == 1 or not sample.names_voters(column, columns)
    ]
    if len(ballot) == 1 and not draft.was_given("layout") and sample.holds(ballot[0], "[;|>]"):
        cause = "a cell holds several names, which may be a ranking, ticked boxes or one name"
        raise unclear(cause, "layout", ["ranking_per_cell", "candidate_per_rank"], int(sample.cells.lines[0]))
    if len(ballot) != 1 or (
        len(sample.free) > len(columns) and sample.distinct(*ballot) == sample.num_rows > 1
    ):
        raise sample.which_columns("no columns share one set of names, as places do")
    return ballot


def _in_order(sample: Sample, ballot: list[int], draft: BallotDraft) -> list[int]:
    """Places under headers that do not name them in English. Under points, the highest is the first."""
    body = sample.body
    for cut in range(2, len(ballot) - 1) if len(ballot) <= WIDEST_FORM else ():
        if not any(sample.share(column, ballot[:cut]) for column in ballot[cut:]):
            raise sample.which_columns(f"another question may start at {quoted(body.name(ballot[cut]))}")
    if header_numbers(sample, ballot):
        stems = {re.sub(r"\d+", "", body.heading(column)) for column in ballot}  # a late place may be empty
        alike = [column for column in sample.free if re.sub(r"\d+", "", body.heading(column)) in stems]
        numbers = header_numbers(sample, alike) or header_numbers(sample, ballot)
        first, ballot = ballot[0], sorted(numbers, key=numbers.__getitem__)
        header = body.heading(first)
        points = words.OF_SCORES.search(words_of(header)) or words.best_in_header(header) == "highest"
        # Amounts such as "3 Punkte" count down from the left, where people write the best.
        if points or (
            re.match(r"\d+( |$)", _own_header(sample, first)) and ballot == sorted(ballot, reverse=True)
        ):
            ballot.reverse()
    elif sample.distinct(*ballot) <= len(ballot):  # the words may be ranks, and the headers the candidates
        assume_layout(draft, "candidate_per_rank", "rank_per_candidate")
    elif len(ballot) == 2:
        assume_layout(draft, "candidate_per_rank", "battles")
    keys = body.keys(ballot)
    text = f"The places were taken in the order {listed(keys)}, best first. If that is wrong, set columns."
    draft.assume("columns", keys, body.keys(), text, keys[::-1])
    return ballot


def _without_header(sample: Sample, columns: list[int], draft: BallotDraft) -> list[int]:
    """A first or last column whose names are in no other may be a unanimous choice, or tell of the voter."""
    others, kept = [], []
    for column in (columns[0], columns[-1]) if len(columns) <= WIDEST_FORM and sample.num_rows > 1 else ():
        first, apart = column == columns[0], sample.names[column].all() and not sample.share(column, columns)
        after_gaps = not sample.names[[other for other in columns if other < column]].all()
        varies = first and sample.distinct(column) > 1 and len(columns) > 2
        if (apart and (after_gaps or varies)) or (
            sample.names_voters(column, columns) and (first or sample.num_rows > 9)
        ):
            others.append(column)
        elif apart:
            kept.append(column)
    return sample.leave_out(columns, others[: len(columns) - 1], kept, "a place", draft)
