"""Reads a ballot table. `rules/` propose the plan, and the reader of its layout obeys it."""

from contextlib import suppress
from dataclasses import replace

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.contests import Contests
from tallytree.elections.formats.builder import report_blanks
from tallytree.elections.formats.table.by_question import contests_of, naming_the_question
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.examples import view_of, view_of_refused
from tallytree.elections.formats.table.layouts import LAYOUTS
from tallytree.elections.formats.table.matrix import read_matrix
from tallytree.elections.formats.table.plan import Columns, ballot_body
from tallytree.elections.formats.table.rules import plan_of_the_top, settle_the_whole
from tallytree.elections.formats.table.voters import counts_of, drop_repeats
from tallytree.elections.pairwise import Pairwise
from tallytree.errors import InputError
from tallytree.io.reading import Findings
from tallytree.io.sniff.open_table import open_table
from tallytree.io.sniff.trial import FirstRows
from tallytree.io.source import Source
from tallytree.io.tables.table import Table


def read(source: Source, options: BallotOptions) -> Ballots | Pairwise | Contests:
    table = open_table(source, options, comment_marks="#", words=False)
    if not table.top:
        raise InputError("there are no ballots")
    findings = source.findings
    table = FirstRows(table) if findings.trial else table
    try:
        plan = plan_of_the_top(table, options.model_copy(update=findings.plan), findings)
        return _read_by_plan(table, plan, findings)
    except InputError:
        with suppress(InputError):  # the plan may be at fault itself
            body = ballot_body(table, plan := options.model_copy(update=findings.plan), findings)
            findings.layout, findings.view = plan.layout, view_of_refused(body, plan, findings.trial)
        raise


def _read_by_plan(table: Table, plan: BallotOptions, findings: Findings) -> Ballots | Pairwise | Contests:
    body = ballot_body(table, plan, findings)
    if plan.layout == "pairwise":
        return read_matrix(body, plan, findings)
    cells = Cells(body, plan, Columns.of(body, plan), findings)
    with naming_the_question(cells):
        settle_the_whole(cells, findings)
        drop_repeats(cells, findings)
        counts, decimals = counts_of(cells)
        cells.has_shares = decimals > 0
        ballots = LAYOUTS[str(plan.layout)].read(cells, counts, findings)
    ballots = replace(ballots, decimals=decimals) if decimals else ballots
    report_blanks(ballots.marks, findings, decimals, plan.layout == "battles")
    findings.layout, findings.view = plan.layout, view_of(cells, ballots, findings)
    return ballots if cells.asked is None else contests_of(cells, ballots)
