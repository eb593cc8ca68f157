"""Which column counts voters, and which identifies them."""

import numpy as np

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.plan import BY_COLUMN
from tallytree.elections.formats.table.sniff.questions import questions_in
from tallytree.elections.formats.table.sniff.sample import BallotDraft, Sample
from tallytree.elections.formats.table.texts import Kind
from tallytree.elections.formats.table.voters import only_ballots
from tallytree.errors import listed, quoted
from tallytree.io.plan import unclear


def settle_count(sample: Sample, ballot: list[int], draft: BallotDraft) -> None:
    body, layout = sample.body, draft.plan.layout
    if layout in BY_COLUMN or draft.plan.count:
        return
    others = {
        c: body.heading(c) for c in sample.ends(range(body.width)) if c not in (*ballot, *sample.given[1:])
    }
    numeric = sorted(set(sample.with_ranks(others)).difference(*questions_in(others).values()))
    possible = [column for column in numeric if _could_count(sample, column)]
    counts, choices = sample.saying(possible, words.COUNT), [*body.keys(possible), "none"]
    if len(counts) > 1:
        raise unclear("several columns may say how many voters cast a ballot", "count", choices)
    # Beside a form's grid a quantity is likelier another question. Beside names, a bare number is a tally.
    in_form, likely = bool(words.grid_of(body.heading(ballot[0]))), counts.copy()
    if not draft.was_given("columns"):
        likely += sample.saying(possible, "(.* )?weights?" if in_form else words.WEIGHT)
        if len(possible) == 1 and layout != "rank_per_candidate":
            likely += sample.saying(possible, words.TALLY, "")
    small = any(np.nanmax(sample.numbers[column]) <= len(ballot) + 1 for column in counts)
    could_be_candidate = small and layout == "rank_per_candidate"
    all_ones = sample.cells.is_whole and (sample.numbers[possible] == 1).all()
    if not possible or all_ones or (counts and not could_be_candidate):
        draft.settle(count=body.key(likely[0]) if likely else "none")
    elif likely:
        text = f"The column {quoted(body.name(likely[0]))} was taken to count the voters of each row."
        draft.assume("count", body.key(likely[0]), choices, f"{text} If it does not, set count to none.")
    else:
        text = (
            "Each row was counted as one voter. "
            f"If {listed(map(body.name, possible))} counts voters or votes, set count."
        )
        draft.assume("count", "none", choices, text)


def settle_count_line(sample: Sample, draft: BallotDraft) -> bool:
    """A preference schedule has a column for each ballot, and one row that counts their voters."""
    body, plan = sample.body, draft.plan
    if plan.count or plan.layout not in (None, *BY_COLUMN) or not body.header:
        return False
    names = len(sample.with_texts(range(1, body.width))) > 1
    for row in [body.header, *body.top] if names else [body.header]:
        label, *numbers = row.cells
        if len(numbers) < 2 or not all(map(str.isdecimal, numbers)) or (sample.kinds[0] == Kind.NUMBER).any():
            continue
        line, serial = f"line {row.line}", (np.diff(list(map(float, numbers))) == 1).all()
        if words.says(label, words.COUNT, words.WEIGHT):
            draft.settle(count=line)
        elif row is body.header and names and sample.is_worded[0].all() and not serial:
            text = "The header's numbers were taken to count the voters of each column."
            draft.assume("count", line, [line, "none"], f"{text} If they do not, set count to none.")
    return bool(draft.plan.count)


def _could_count(sample: Sample, column: int) -> bool:
    numbers = sample.numbers[column]
    if sample.saying([column], words.COUNT, words.WEIGHT, words.AMOUNT):
        return True
    if sample.saying([column], words.VOTER, words.IDENTIFIER, words.TRAIT) or sample.is_worded[column].any():
        return False
    serial = sample.numbers_the_rows(column) and (sample.num_rows > 2 or bool(sample.body.header))
    varies = np.nanmin(numbers, initial=np.inf) < np.nanmax(numbers, initial=0) or np.isnan(numbers).any()
    may_vary_later = not sample.cells.is_whole and (numbers == 1).all()
    return bool(
        (varies or may_vary_later or not sample.body.header) and not serial and not (numbers < 0).any()
    )


def settle_voter(sample: Sample, ballot: list[int], draft: BallotDraft) -> None:
    plan, body = draft.plan, sample.body
    if plan.voter or plan.layout in (*BY_COLUMN, "row_per_mark"):
        return
    taken = {*ballot, sample.given.question, body.find_optional(plan.count, "count")}
    others = [c for c in sample.ends(range(body.width)) if c not in taken and sample.names[c].any()]
    found = [column for column in others if sample.holds(column, words.ADDRESS)]
    others = [column for column in others if sample.distinct(column) > 1]  # not "anonymous" on every row
    found += sample.saying(others, words.VOTER) + sample.saying(others, "name|(your|full) .*name|user ?name")
    if not found and plan.repeats in ("first", "last"):
        raise unclear("repeats needs to know who cast each ballot", "voter", body.keys(others))
    wanted = found and (plan.layout != "battles" or plan.repeats)  # one person judges many battles
    draft.settle(voter=body.key(found[0]) if wanted else "none")


def settle_repeats(cells: Cells, draft: BallotDraft) -> None:
    if cells.voters is not None:
        draft.settle(repeats="all")
        if repeats := np.count_nonzero(~only_ballots(cells.voters)):
            text = (
                f"{quoted(draft.plan.voter)} shows that {repeats:,} of the ballots came from someone who had "
                "voted already. All were counted. To count one for each voter, set repeats to first or last."
            )
            draft.assume("repeats", "all", ["all", "first", "last"], text)
