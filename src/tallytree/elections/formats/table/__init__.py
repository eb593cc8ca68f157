"""Ballot tables. `sniff/` makes the plan, and the reader of its layout obeys it."""

from contextlib import suppress

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats import REGISTRY
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.examples import note_examples, note_rows
from tallytree.elections.formats.table.layouts import LAYOUTS, note_columns
from tallytree.elections.formats.table.matrix import read_matrix
from tallytree.elections.formats.table.plan import Columns, ballot_body
from tallytree.elections.formats.table.sniff import review, sniff
from tallytree.elections.formats.table.voters import counts_of, drop_repeats
from tallytree.elections.pairwise import Pairwise
from tallytree.errors import InputError
from tallytree.io.opening import TABLE_ALIASES, TABLE_MAGIC, open_table
from tallytree.io.plan import Draft
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.io.table import Table


def read(source: Source, options: BallotOptions) -> Ballots | Pairwise:
    table = open_table(source, options, comment_marks="#", words=False)
    if not table.top:
        raise InputError("there are no ballots")
    draft = Draft(options, source.findings)
    try:
        sniff(table, draft)
        return _read_by_plan(table, draft)
    except InputError:
        with suppress(InputError):  # the plan may be at fault itself
            body = ballot_body(table, draft.plan)
            note_columns(body, draft.plan, source.findings)
            note_rows(body, draft.plan, source.findings)
        raise


def _read_by_plan(table: Table, draft: Draft[BallotOptions]) -> Ballots | Pairwise:
    plan, findings = draft.plan, draft.findings
    body = ballot_body(table, plan)
    if plan.layout == "pairwise":
        return read_matrix(body, plan, findings)
    columns = Columns.of(body, plan)
    cells = Cells(body, plan, columns, findings)
    review(cells, columns, draft)
    plan = draft.plan
    drop_repeats(cells, plan, findings)
    columns = columns.widened(body, len(cells.codes))
    ballots = LAYOUTS[str(plan.layout)].read(cells, columns, counts_of(cells, columns, plan), plan, findings)
    offsets, _, _, counts = ballots.marks
    if blank := int(counts[offsets[1:] == offsets[:-1]].sum()):
        findings.repairs["ballots with no marks counted as voters"] = blank
    note_columns(body, plan, findings)
    note_examples(cells, columns, ballots, plan, findings)
    return ballots


REGISTRY.register(
    Format("table", lambda *_: Match.LAST_RESORT, read, aliases=TABLE_ALIASES, magic=TABLE_MAGIC)
)
