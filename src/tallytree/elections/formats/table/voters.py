"""Who cast each row of a ballot table: how many voters, and whether they have voted before."""

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.builder import EITHER_MARK, WrittenCounts
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.plan import BY_COLUMN, count_line
from tallytree.elections.formats.table.texts import Kind
from tallytree.elections.voter_counts import (
    EXACT_DIGITS,
    MOST_VOTERS,
    decimal_counts,
    too_many_digits,
    whole_units,
)
from tallytree.errors import InputError, unclear
from tallytree.io.reading import Findings
from tallytree.io.tables.table import Row
from tallytree.io.tables.table_body import Body, folded

# Whole numbers of a decimal place, and that place.
Counts = tuple[NDArray[np.int64], int]

_PAST_A_FLOAT = f"[1-9]([.,]?[0-9]){{{EXACT_DIGITS - 1},}}[.,]?[1-9]"


def counts_of(cells: Cells) -> Counts:
    if cells.plan.layout in BY_COLUMN:
        return _counts_of_columns(cells.body, cells.columns.ballot, cells.plan)
    if (column := cells.columns.counts) is None:
        return np.ones(cells.num_rows, np.int64), 0
    by_text, decimals = counts_in(cells, [column])
    return np.asarray(by_text[cells.codes[column]]), decimals


def _counts_of_columns(body: Body, columns: list[int], plan: BallotOptions) -> Counts:
    if (line := count_line(plan)) is None:
        if plan.count and folded(plan.count) != "none":
            cause = 'each column is a ballot, so count names the line that counts them, as in "line 1"'
            raise InputError(cause, option="count", choices=["none"])
        return np.ones(len(columns), np.int64), 0
    row = next((row for row in body.table.without([]).top if row.line == line), Row(line, []))
    written = WrittenCounts(plan.decimal)
    counts, _, decimals = decimal_counts([written.of(row.cell(at), line) for at in columns], "the counts")
    written.check()
    return counts.astype(np.int64), decimals


def counts_in(cells: Cells, columns: list[int]) -> Counts:
    """The number of voters that each text in these columns stands for."""
    texts, used = cells.texts.as_numbers(), cells.uses(columns) > 0
    numeric = used & (texts.kinds == Kind.NUMBER)
    numbers = cells.numbers(columns, numeric, texts)
    grouped = numeric & texts.matching(f"^{EITHER_MARK}$")
    shows_the_mark = (numeric & ~grouped & texts.matching(r"^[0-9]*\.[0-9]+$")).any()
    if grouped.any() and not (cells.plan.decimal or shows_the_mark):
        cause = "this count may have a decimal mark or a thousands separator"
        raise unclear(cause, "decimal", ["point", "comma"], cells.first(columns, grouped)[0])
    faulty = used.copy()
    faulty[numeric] = (numbers < 0) | (numbers >= MOST_VOTERS)
    if faulty.any():
        line, column = cells.first(columns, faulty)
        cause = f"the cell under {column} must be a number of votes, from 0 up"
        if cells.plan.layout == "pairwise" or 2 * cells.uses(columns)[faulty].sum() <= cells.num_rows:
            raise InputError(cause, line)
        raise InputError(f"{cause}; if the column counts none, set count to none", line, "count", ["none"])
    counts, decimals = np.zeros(len(used), np.int64), 0
    if numbers.dtype.kind == "f":
        if (long := numeric & texts.matching(_PAST_A_FLOAT)).any():
            line, column = cells.first(columns, long)
            raise too_many_digits(f"the count under {column}", line)
        numbers, decimals = whole_units(numbers, "the counts")
    counts[numeric] = numbers
    return counts, decimals


def only_ballots(voters: NDArray[np.int32], last: bool = False) -> NDArray[np.bool_]:
    """The rows that hold a voter's first ballot, or the last. A row with no voter (0) is one of its own."""
    rows = np.arange(len(voters))[:: 1 if last else -1]
    row_of = np.zeros(int(voters.max()) + 1, np.int64)
    row_of[voters[rows]] = rows
    return np.asarray((row_of[voters] == np.arange(len(voters))) | (voters == 0))


def drop_repeats(cells: Cells, findings: Findings) -> None:
    if cells.plan.repeats in ("first", "last") and cells.voters is not None:
        kept = only_ballots(cells.voters, last=cells.plan.repeats == "last")
        which = "earlier" if cells.plan.repeats == "last" else "later"
        findings.repairs[f"{which} ballots of the same voter left out"] = int(np.count_nonzero(~kept))
        cells.keep(kept)
