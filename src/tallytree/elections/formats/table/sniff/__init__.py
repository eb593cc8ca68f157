"""Fills in the plan of a ballot table. Nothing else about such a table guesses."""

import numpy as np

from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.plan import Columns, ballot_body
from tallytree.elections.formats.table.sniff.header import header_signs
from tallytree.elections.formats.table.sniff.layout import settle_layout
from tallytree.elections.formats.table.sniff.marks import settle_marks
from tallytree.elections.formats.table.sniff.no_marks import settle_late_fillers, settle_late_zeros
from tallytree.elections.formats.table.sniff.rows import settle_question_column, settle_rows
from tallytree.elections.formats.table.sniff.sample import BallotDraft, Sample
from tallytree.elections.formats.table.sniff.voters import (
    settle_count,
    settle_count_line,
    settle_repeats,
    settle_voter,
)
from tallytree.elections.formats.table.surveys import warn_of_previews
from tallytree.elections.formats.table.texts import Texts
from tallytree.errors import listed
from tallytree.io.header import find_header
from tallytree.io.table import Table
from tallytree.limits import check_limit

_FEW_COLUMNS = 1000  # up to here, telling the candidates from the other columns takes no time


def sniff(table: Table, draft: BallotDraft) -> None:
    given = draft.plan
    if not given.columns and (widest := max(len(row.filled) for row in table.top)) > _FEW_COLUMNS:
        check_limit("max_candidates", widest - (given.layout == "pairwise"), "columns")
    find_header(table, draft, header_signs(table, given))
    if given.layout == "pairwise":
        return
    body = ballot_body(table, draft.plan)
    settle_question_column(body, draft)
    sample = Sample(body, draft.plan)
    if settle_rows(sample.cells, draft):
        sample = Sample(ballot_body(table, draft.plan), draft.plan)
    if settle_count_line(sample, draft):
        sample = Sample(ballot_body(table, draft.plan), draft.plan)
    warn_of_previews(sample.body, draft.findings)
    if table.unread and not given.columns:
        unread = listed(map(body.name, table.unread))
        draft.findings.warnings.append(f"columns of lists, records or bytes were left out: {unread}")
    ballot = settle_layout(sample, draft)
    if draft.plan.layout != "pairwise":
        settle_count(sample, ballot, draft)
        settle_voter(sample, ballot, draft)
        settle_marks(sample, ballot, draft)


def review(cells: Cells, columns: Columns, draft: BallotDraft) -> None:
    """Finish the plan with what only all the rows can show, and bring `cells` into line with it."""
    if cells.is_larger_than_a_sample:
        if settle_rows(cells, draft):
            cells.keep(~np.isin(cells.lines, [line for line in draft.plan.skip_lines if line != "none"]))
        no_mark = draft.plan.no_mark
        settle_late_zeros(cells, columns, draft)
        settle_late_fillers(cells, columns, draft)
        if draft.plan.no_mark != no_mark:
            cells.texts = Texts(cells.texts.written, draft.plan)
    settle_repeats(cells, draft)
