"""The rules of a ballot table, in the order in which they are put to the decision."""

from collections.abc import Callable

from tallytree.elections.ballot_options import BallotOptions, EveryQuestion
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.places import refuse_voters
from tallytree.elections.formats.table.plan import ballot_body
from tallytree.elections.formats.table.rules import layout, marks, names, rows, voters
from tallytree.elections.formats.table.rules.header import header_signs
from tallytree.elections.formats.table.rules.questions import form_of, leave_a_few_apart, question_column
from tallytree.elections.formats.table.rules.sample import Sample
from tallytree.errors import listed
from tallytree.io.reading import Findings
from tallytree.io.sniff.decision import Proposal, decide
from tallytree.io.sniff.header import header_of
from tallytree.io.sniff.rows import rows_of_no_data
from tallytree.io.tables.table import Table
from tallytree.limits import check_limit

_FEW_COLUMNS = 1000  # up to here, telling the candidates from the other columns takes no time


def plan_of_the_top(table: Table, plan: BallotOptions, findings: Findings) -> BallotOptions:
    """Which rows and columns hold the ballots."""
    if not plan.columns and (widest := max(len(row.filled) for row in table.top)) > _FEW_COLUMNS:
        for limit in ("max_candidates", "max_matrix_candidates"):
            check_limit(limit, widest - (plan.layout == "pairwise"), "columns")
    plan = decide(header_of(table, plan, header_signs(table, plan)), plan, findings)
    if plan.layout == "pairwise":
        return plan
    body = ballot_body(table, plan, findings)
    plan = decide(rows_of_no_data(body, plan, rows.trial_runs_and_labels(body)), plan, findings)
    for rule in (question_column, voters.count_line):
        plan = decide(rule(ballot_body(table, plan, findings), plan), plan, findings)
    if table.unread and not plan.columns:
        unread = listed(map(body.name, table.unread))
        findings.warnings.append(f"columns of lists, records or bytes were left out: {unread}")
    if isinstance(plan, EveryQuestion) and not findings.trial:
        leave_a_few_apart(ballot_body(table, plan, findings), plan)
    sample = Sample(ballot_body(table, plan, findings), plan)
    sample.form = form_of(sample, findings)
    plan = decide(layout.layouts(sample), plan, findings)
    if plan.layout == "pairwise":
        return plan
    sample.body = ballot_body(sample.body.table, plan, findings)  # the layout says which headers are voters
    for later in (layout.columns, voters.count, voters.voter):
        sample.plan = plan
        plan = decide(later(sample), plan, findings)
    return plan


def settle_the_whole(cells: Cells, findings: Findings) -> None:
    """Add to the plan of `cells` what the marks mean, and what only all the rows can show."""

    def settle(*rules: Callable[[Cells], list[Proposal]]) -> None:
        for rule in rules:
            cells.follow(decide(rule(cells), cells.plan, findings))

    settle(rows.repeated_header, rows.totals)
    if cells.marking and not cells.plan.marks:
        settle(*marks.RULES)
    settle(marks.winners_codes, marks.lower_is_better)
    if cells.naming:
        refuse_voters(cells, cells.naming)  # before a question can quote them
        if "" not in cells.plan.no_mark:
            settle(*names.RULES)
    settle(voters.repeats)
