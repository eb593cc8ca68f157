"""The rows and columns that a ballot table's plan names."""

import re
from dataclasses import replace
from typing import NamedTuple, Self

from tallytree.elections.ballot_options import BallotOptions, EveryQuestion
from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.surveys import survey_header
from tallytree.errors import InputError
from tallytree.io.reading import Findings
from tallytree.io.tables.table import Table
from tallytree.io.tables.table_body import Body, body_of

# The layouts in which each column is one voter's ballot.
BY_COLUMN = ("row_per_candidate", "row_per_place")
_MOST_LABELS = 4  # columns in front of the marks


class Columns(NamedTuple):
    ballot: list[int]
    label: int | None
    counts: int | None
    voter: int | None
    question: int | None

    @classmethod
    def of(cls, body: Body, plan: BallotOptions) -> Self:
        if plan.layout in BY_COLUMN and body.find_optional(plan.voter, "voter") is not None:
            cause = f"under {plan.layout} a voter is a column, and no row; set voter to none"
            raise InputError(cause, option="voter", choices=["none"])
        label = body.find_optional(plan.label, "label") if plan.layout in (*BY_COLUMN, None) else None
        ballot = [column for name in plan.columns if (column := body.find(name, "columns")) != label]
        by_row = plan.layout not in BY_COLUMN
        count = body.find_optional(plan.count, "count") if by_row and not count_line(plan) else None
        voter = body.find_optional(plan.voter, "voter") if by_row and plan.layout != "row_per_mark" else None
        question = body.find_optional(plan.question_column, "question_column")
        named = [*ballot, *(column for column in (count, voter, question) if column is not None)]
        if plan.layout and len(set(named)) < len(named):
            remedy = "name it only once in columns, count, voter and question_column"
            raise InputError("one column has two roles", option="columns", choices=body.keys(), remedy=remedy)
        return cls(ballot, label, count, voter, question)

    def of_all_questions(self, plan: BallotOptions) -> int | None:
        """The column that names the questions, where the rows of all are read together."""
        return self.question if isinstance(plan, EveryQuestion) and plan.layout not in BY_COLUMN else None


def count_line(plan: BallotOptions) -> int | None:
    """Where each column is a ballot, the line that says how many voters cast it."""
    found = plan.layout in (*BY_COLUMN, None) and re.fullmatch(r"line (\d{1,9})", plan.count or "")
    return int(found[1]) if found else None


def ballot_body(table: Table, plan: BallotOptions, findings: Findings) -> Body:
    """As `body_of`, and with a survey tool's header of several rows joined into one."""
    if (line := count_line(plan)) and line != plan.header_line:
        plan = plan.model_copy(update={"skip_lines": [*plan.skip_lines, line]})
    body = body_of(table, plan)
    if body.header and body.start and (survey := survey_header(body.table.top[body.start - 1 :])):
        header, size = survey
        body = Body(body.table, header, body.start - 1 + size, header_rows=size)
    return replace(body, hidden=frozenset(_may_name_voters(body, plan, findings)))


def _may_name_voters(body: Body, plan: BallotOptions, findings: Findings) -> list[int]:
    """The headers that are addresses and, where a column is a ballot, all but a benchmark's."""
    headings = body.headings
    tests = any(words.says(heading, words.TESTED) for heading in headings[:_MOST_LABELS])
    everyone = (findings.anonymous or plan.layout in BY_COLUMN) and not tests
    known = {
        *(plan.columns if "columns" in findings.given else ()),
        plan.label if "label" in findings.given else "",
    }
    return [
        column
        for column, heading in enumerate(headings)
        if ("@" in heading and re.search(words.ADDRESS_WITHIN, heading))
        or (everyone and heading not in known and not words.is_impersonal(heading))
    ]
