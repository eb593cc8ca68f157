"""Which column counts voters, and which identifies them."""

import numpy as np

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.plan import BY_COLUMN, Columns
from tallytree.elections.formats.table.rules.questions import questions_in
from tallytree.elections.formats.table.rules.sample import FEWEST_TO_JUDGE, Sample
from tallytree.elections.formats.table.voters import only_ballots
from tallytree.errors import quoted, unclear
from tallytree.io.sniff.columns import ADDRESS
from tallytree.io.sniff.decision import Proposal, evident, in_doubt
from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table_body import Body

_LEAST_CODE = 1000  # numbers that are all this large, and all alike in size, are rooms or postcodes
_ONE_EACH = Proposal({"count": "none"}, "Each ballot is one voter's.")


def count_line(body: Body, plan: BallotOptions) -> list[Proposal]:
    """A preference schedule has a column for each ballot, and one row that counts their voters."""
    if plan.count or plan.layout not in (None, *BY_COLUMN) or not body.header:
        return []
    names = any(len(row.cells) > 2 and not any(map(is_number, row.cells[1:])) for row in body.top[:2])
    for row in [body.header, *body.top] if names else [body.header]:
        label, *numbers = row.cells
        counts = len(numbers) > 1 and all(map(is_number, numbers))
        labelled = counts and words.says(label, words.COUNT, words.WEIGHT)
        if labelled and not any(map(is_number, body.sample(0))):
            return evident(count=f"line {row.line}")
    return []


def count(sample: Sample) -> list[Proposal]:
    body, plan = sample.body, sample.plan
    ballot = Columns.of(body, plan).ballot
    if plan.count:
        return []
    if plan.layout in BY_COLUMN:
        numbered = all(body.heading(column).isdecimal() for column in ballot)
        if plan.layout != "row_per_place" or not (body.header and numbered):
            return []
        counted = Proposal({"count": f"line {body.header.line}"}, "The header counts each column's voters.")
        return in_doubt("the header's numbers may count the voters, or name them", counted, _ONE_EACH)
    taken = {*ballot, *sample.given[1:]}
    others = {c: body.heading(c) for c in sample.ends(range(body.width)) if c not in taken}
    numeric = sorted(set(sample.with_ranks(others)).difference(*questions_in(others).values()))
    if len(named := sample.saying(numeric, words.COUNT)) == 1:
        return evident(count=body.key(named[0]))
    possible = named or [column for column in numeric if _may_count(sample, column, ballot)]
    if not possible or (body.table.is_short and (sample.numbers[possible] == 1).all()):
        return [_ONE_EACH]
    counted_by = (
        Proposal({"count": body.key(c)}, f"{sample.named([c])} counts each row's votes.") for c in possible
    )
    proposals = [_ONE_EACH, *counted_by] if sample.is_from_a_form else [*counted_by, _ONE_EACH]
    return in_doubt(f"{sample.named(possible)} may say how many votes a row has", *proposals)


def _may_count(sample: Sample, column: int, ballot: list[int]) -> bool:
    """Whether its header suggests a count, or its values do beside ballots that no form has gathered."""
    numbers = sample.numbers[column]
    if sample.saying([column], words.WEIGHT, words.AMOUNT, words.SHARE):
        return True
    if sample.saying([column], words.VOTER, words.IDENTIFIER, words.TRAIT) or sample.is_worded[column].any():
        return False
    rising = (np.diff(numbers) > 0).all() and sample.num_rows > 2 * FEWEST_TO_JUDGE
    if rising or (sample.numbers_the_rows(column) and (sample.num_rows > 2 or sample.body.header)):
        return False
    whole = bool(((numbers >= 0) & (numbers % 1 == 0)).all())
    if not whole and numbers.min() >= 0 and np.isclose(numbers.sum(), (1, 100, 1000), rtol=1e-3).any():
        return True  # they are the shares of something
    if not sample.body.heading(column):
        return whole
    if sample.is_from_a_form or sample.form or sample.plan.layout in ("battles", "row_per_mark"):
        return False
    tallied = not sample.given.ballot or sample.combinations(ballot) == sample.num_rows
    codes = _LEAST_CODE <= numbers.min() > numbers.max() / 2
    return whole and tallied and not codes and numbers.min() < numbers.max()


def voter(sample: Sample) -> list[Proposal]:
    plan, body = sample.plan, sample.body
    if plan.voter or plan.layout in (*BY_COLUMN, "row_per_mark"):
        return []
    columns = Columns.of(body, plan)
    taken = {*columns.ballot, *columns[1:]}
    others = [c for c in sample.ends(range(body.width)) if c not in taken and sample.names[c].any()]
    found = [column for column in others if sample[column].holds(ADDRESS)]
    others = [column for column in others if sample.distinct(column) > 1]  # not "anonymous" on every row
    found += sample.saying(others, words.VOTER) + sample.saying(others, "name|(your|full) .*name|user ?name")
    if not found and plan.repeats in ("first", "last"):
        raise unclear("repeats needs to know who cast each ballot", "voter", body.keys(others))
    wanted = found and (plan.layout != "battles" or plan.repeats)  # one person judges many battles
    return evident(voter=body.key(found[0]) if wanted else "none")


def repeats(cells: Cells) -> list[Proposal]:
    if cells.voters is None or cells.plan.repeats:
        return []
    if not (again := np.count_nonzero(~only_ballots(cells.voters))):
        return evident(repeats="all")
    column = quoted(cells.plan.voter)
    return in_doubt(
        f"{column} shows that {again:,} of the ballots came from someone who had voted already",
        Proposal({"repeats": "last"}, "Each voter's last ballot counts."),
        Proposal({"repeats": "first"}, "Each voter's first ballot counts."),
        Proposal({"repeats": "all"}, "All ballots count."),
    )
