"""Who cast each row of a ballot table: how many voters, and whether they have voted before."""

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.builder import whole_number
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.plan import BY_COLUMN, count_line
from tallytree.elections.formats.table.texts import Kind
from tallytree.elections.voter_counts import MOST_VOTERS, checked_counts
from tallytree.errors import InputError, unclear
from tallytree.io.reading import Findings
from tallytree.io.tables.table import Row
from tallytree.io.tables.table_body import Body, folded


def counts_of(cells: Cells) -> NDArray[np.int64]:
    if cells.plan.layout in BY_COLUMN:
        return _counts_of_columns(cells.body, cells.columns.ballot, cells.plan)
    if (column := cells.columns.counts) is None:
        return np.ones(cells.num_rows, np.int64)
    return np.asarray(counts_in(cells, [column])[cells.codes[column]])


def _counts_of_columns(body: Body, columns: list[int], plan: BallotOptions) -> NDArray[np.int64]:
    if (line := count_line(plan)) is None:
        if plan.count and folded(plan.count) != "none":
            cause = 'each column is a ballot, so count names the line that counts them, as in "line 1"'
            raise InputError(cause, option="count", choices=["none"])
        return np.ones(len(columns), np.int64)
    row = next((row for row in body.table.without([]).top if row.line == line), Row(line, []))
    counts = [whole_number(row.cell(column), "a count", line) for column in columns]
    return checked_counts(counts, "the counts")[0].astype(np.int64)


def counts_in(cells: Cells, columns: list[int]) -> NDArray[np.int64]:
    """The number of voters that each text in these columns stands for."""
    texts, used = cells.texts.as_numbers(), cells.uses(columns) > 0
    numeric = used & (texts.kinds == Kind.NUMBER)
    numbers = cells.numbers(columns, numeric, texts)
    if (grouped := numeric & texts.matching(r"^[1-9]\d{0,2}\.\d{3}$")).any() and not cells.plan.decimal:
        cause = "this count may have a decimal mark or a thousands separator"
        raise unclear(cause, "decimal", ["point", "comma"], cells.first(columns, grouped)[0])
    faulty = used.copy()
    faulty[numeric] = (numbers < 0) | (numbers % 1 != 0) | (numbers >= MOST_VOTERS)
    if faulty.any():
        line, column = cells.first(columns, faulty)
        cause = f"the cell under {column} must be a whole number of voters, from 0 up"
        if cells.plan.layout == "pairwise" or 2 * cells.uses(columns)[faulty].sum() <= cells.num_rows:
            raise InputError(cause, line)
        raise InputError(f"{cause}; if the column counts none, set count to none", line, "count", ["none"])
    counts = np.zeros(len(used), np.int64)
    counts[numeric] = numbers
    return counts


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
