"""A few ballots, as written and as understood.

A result is shared, and ballots are secret. So the examples are the commonest ballots, in an order that owes
nothing to the file's, and they show no column that is, or may be, about the voter.
"""

from collections import Counter

import numpy as np

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.long_rows import ballot_of_each_row
from tallytree.elections.formats.table.plan import BY_COLUMN, Columns
from tallytree.io.body import Body
from tallytree.io.reading import MOST_CELLS_SHOWN, NUM_EXAMPLES, Example, Findings
from tallytree.kernels.schulze.marks import NO_OPINION

_MOST_MARKS_COMPARED = 1 << 20
_MOST_RIVALS = 40  # equally common ballots, among which the alphabet chooses
_LONGEST_CELL = 200
_MIX = np.uint64(0x9E3779B97F4A7C15)


def note_examples(
    cells: Cells, columns: Columns, ballots: Ballots, plan: BallotOptions, findings: Findings
) -> None:
    body, hidden = cells.body, _in_doubt(cells.body, findings)
    shown = [column for column in columns.ballot if column not in hidden][:MOST_CELLS_SHOWN]
    left_out: set[int] = set()
    if hidden.intersection(columns.ballot) and plan.layout not in BY_COLUMN:
        if plan.layout != "rank_per_candidate":
            return
        left_out = {candidate for candidate, column in enumerate(columns.ballot) if column in hidden}
    rows = slice(MOST_CELLS_SHOWN)
    if plan.layout in BY_COLUMN:  # the headers name the voters
        labels = None if columns.label is None else cells.codes[columns.label, rows]
        numbers = map(str, range(1, cells.num_rows + 1)[rows])
        findings.example_columns = list(numbers if labels is None else map(cells.texts.__getitem__, labels))
    else:
        shown = shown[plan.layout == "row_per_mark" :]
        findings.example_columns = [body.key(column) for column in shown if column < body.width]

    if plan.layout == "row_per_mark":
        ballot_of_row, _ = ballot_of_each_row(cells, columns.ballot[0])

    def written(ballot: int) -> list[str]:
        if plan.layout in BY_COLUMN:
            return [cells.texts[code] for code in cells.codes[columns.ballot[ballot], rows]]
        if plan.layout == "row_per_mark":
            own = np.flatnonzero(ballot_of_row == ballot)[rows]
            return [", ".join(cells.texts[code] for code in cells.codes[column, own]) for column in shown]
        return [cells.texts[cells.codes[column, ballot]] for column in shown if column < body.width]

    common = sorted((-uses, _meaning(ballots, at, left_out), at) for at, uses in _commonest(ballots))
    distinct = {meaning: at for _, meaning, at in common}
    findings.examples = [
        Example(cells=[cell[:_LONGEST_CELL] for cell in written(at)], meaning=meaning)
        for meaning, at in list(distinct.items())[:NUM_EXAMPLES]
    ]


def note_rows(body: Body, plan: BallotOptions, findings: Findings) -> None:
    """For a refused file: the commonest rows, in those of the ballot's columns whose texts recur."""
    if plan.layout in (*BY_COLUMN, "pairwise", None) or findings.examples:
        return
    ballot = Columns.of(body, plan).ballot[plan.layout == "row_per_mark" :][:MOST_CELLS_SHOWN]
    hidden = _in_doubt(body, findings)
    shown = [column for column in ballot if column not in hidden]
    rows = Counter(tuple(map(row.cell, shown)) for row in body.top)
    uses = Counter(cell for row in rows.elements() for cell in row)
    safe = sorted(
        (-count, row) for row, count in rows.items() if any(row) and all(uses[cell] > 1 for cell in row)
    )
    findings.example_columns = body.keys(shown)
    findings.examples = [
        Example(cells=[cell[:_LONGEST_CELL] for cell in row], meaning="") for _, row in safe[:NUM_EXAMPLES]
    ]


def _in_doubt(body: Body, findings: Findings) -> set[int]:
    """The columns that are no part of the ballot in the other reading of an assumption."""
    keys: set[object] = set()
    for assumed in findings.assumptions:
        if assumed.option == "columns" and isinstance(assumed.value, list):
            keys |= set(assumed.value) - set(assumed.other or assumed.value)
        elif assumed.option == "count" and findings.layout not in BY_COLUMN:
            keys |= set(assumed.choices) - {"none"}
    return {body.find(str(key), "columns") for key in keys}


def _commonest(ballots: Ballots) -> list[tuple[int, int]]:
    """One row of each of the commonest ballots, and how many rows hold it. Counts would show who has many."""
    offsets, choices, places, _ = ballots.marks
    offsets = offsets[: max(int(np.searchsorted(offsets, _MOST_MARKS_COMPARED, "right")), 2)]
    keys = choices[: offsets[-1]].astype(np.uint64) << np.uint64(32) | places[: offsets[-1]].astype(np.uint32)
    keys = (keys + np.uint64(1)) * _MIX
    sums = np.concatenate((np.zeros(1, np.uint64), np.cumsum((keys ^ keys >> np.uint64(29)) * _MIX)))
    hashes, rows, uses = np.unique(np.diff(sums[offsets]), return_index=True, return_counts=True)
    order = np.argsort(-np.where(hashes == 0, 0, uses), kind="stable")  # a blank ballot shows nothing
    most = _MOST_RIVALS if len(ballots.candidates) <= MOST_CELLS_SHOWN else NUM_EXAMPLES
    return [(int(rows[at]), int(uses[at])) for at in order[:most] if hashes[at]]


def _meaning(ballots: Ballots, row: int, left_out: set[int]) -> str:
    offsets, choices, places, _ = ballots.marks
    own = slice(offsets[row], offsets[row + 1])
    ranked = (places[own] != NO_OPINION) & ~np.isin(choices[own], list(left_out))
    keys = np.sort(places[own][ranked].astype(np.int64) << 32 | choices[own][ranked])[: MOST_CELLS_SHOWN + 1]
    tied = np.diff(keys >> 32, prepend=-1) == 0
    parts = [
        (" = " if tie else " > ") + ballots.candidates[key & 0xFFFFFFFF]
        for key, tie in zip(keys, tied, strict=True)
    ]
    return "".join(parts[:MOST_CELLS_SHOWN])[3:] + " …" * (len(parts) > MOST_CELLS_SHOWN) or "no opinion"
