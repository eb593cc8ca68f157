"""Rows of a ballot table that may be no ballots, beside those that any table has."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.rules.sample import FEWEST_TO_JUDGE, WIDEST_FORM
from tallytree.elections.formats.table.texts import Kind
from tallytree.io.sniff import rows
from tallytree.io.sniff.columns import columns_of
from tallytree.io.sniff.decision import Proposal
from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table_body import Body

_USUAL_ROWS = 1000  # enough to know what a column usually holds


def trial_runs_and_labels(body: Body) -> dict[int, str]:
    """The previews that Qualtrics exports, and a first row whose words are on no other while all recur."""
    found = {
        row.line: "previews" for row in body.top if body.header_rows > 1 and "Survey Preview" in row.cells
    }
    if not body.header or len(body.top) <= FEWEST_TO_JUDGE + 1:
        return found
    first = body.top[0].cells[:WIDEST_FORM]
    if not any(is_number(cell) or "@" in cell or cell[:4].isdecimal() for cell in first):
        uses = Counter(cell for row in body.top for cell in row.cells[:WIDEST_FORM])
        recurring = [
            c for c in columns_of(body, len(first)) if first[c.at] and 2 * len(c.values) <= len(c.cells) + 2
        ]
        if len(recurring) > 1 and all(uses[first[column.at]] == 1 for column in recurring):
            found[body.top[0].line] = rows.UNITS
    return found


def repeated_header(cells: Cells) -> list[Proposal]:
    """Below the top, where several exports were joined."""
    read = list(filter(cells.body.heading, cells.within_rows(cells.columns.ballot)))[:WIDEST_FORM]
    if len(read) < 2 or cells.body.table.is_short or cells.body.heading(read[0]).isdecimal():
        return []
    headings = pa.array(map(cells.body.heading, read), cells.texts.written.type)
    if (codes := pc.index_in(headings, cells.texts.written)).null_count:
        return []
    again = (codes.to_numpy() == cells.codes[read].T).all(axis=1)
    return rows.passing_over(cells.plan, cells.lines[again].tolist(), {})


def totals(cells: Cells) -> list[Proposal]:
    """Anywhere in the file: rows that hold sums, and have numbers far above the usual, or nothing else."""
    columns, plan = cells.columns, cells.plan
    if "none" in plan.skip_lines or cells.num_rows < 2:
        return []
    counts = [] if columns.counts is None else [columns.counts]
    texts, read = cells.texts, cells.within_rows([*columns.ballot[:WIDEST_FORM], *counts])
    sizes = np.where(texts.kinds == Kind.NUMBER, texts.sizes, np.nan)
    top = texts.kinds[cells.codes[read, :_USUAL_ROWS]]
    is_numeric = (top == Kind.NUMBER).sum(axis=1) > (top >= Kind.NUMBERED).sum(axis=1)
    numeric, named = (np.compress(wanted, read).tolist() for wanted in (is_numeric, ~is_numeric))
    usual = [np.median(np.nan_to_num(sizes[cells.codes[column, :_USUAL_ROWS]])) for column in numeric]
    suspects = np.zeros(cells.num_rows, np.bool_)
    if named and numeric:  # a ballot with no mark says so, and a total leaves the cells empty
        is_label = texts.matching(rows.HAS_TOTAL)
        is_label[0] = True
        suspects = np.logical_and.reduce([is_label[cells.codes[column]] for column in named])
    elif len(numeric) > 1 and (sizes[cells.uses(columns.ballot) > 0] > len(columns.ballot)).any():
        bounds = (max(1.9 * own, len(numeric)) for own in usual)
        large = sum(
            (sizes > bound)[cells.codes[column]].view(np.int8)
            for bound, column in zip(bounds, numeric, strict=True)
        )
        suspects = np.asarray(large) > max(len(numeric) // 2, 1)
    sums = rows.summing_rows(sizes[cells.codes[numeric]], suspects) if suspects.any() else []
    found = dict.fromkeys(cells.lines[sums].tolist(), rows.TOTALS)
    if not cells.body.table.is_short and cells.body.header:
        found |= {row.line: rows.TOTALS for row in cells.last_rows if rows.is_labelled_total(row)}
        found |= dict.fromkeys(rows.notes_in(cells.last_rows, cells.body.top), rows.NOTES)
    return rows.passing_over(plan, [], found)
