"""What a reading shows of a ballot table: its columns, and a few ballots as written and as understood.

A result is shared, and ballots are secret. So the examples are the commonest ballots, in an order that owes
nothing to the file's, and they show no column that is, or may be, about the voter.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.layouts import roles_in
from tallytree.elections.formats.table.long_rows import ballot_of_each_row
from tallytree.elections.formats.table.plan import BY_COLUMN, Columns
from tallytree.elections.formats.table.texts import Kind
from tallytree.elections.formats.table.words import place_of
from tallytree.errors import InputError
from tallytree.io.reading import MOST_CELLS_SHOWN, NUM_EXAMPLES, Example, Findings, View
from tallytree.io.tables.table_body import Body
from tallytree.kernels.schulze.marks import NO_OPINION

_MOST_MARKS_COMPARED = 1 << 20
_MOST_RIVALS = 40  # equally common ballots, among which the alphabet chooses
_LONGEST_CELL = 200
_WITHHELD = "…"
_MIX = np.uint64(0x9E3779B97F4A7C15)


def view_of(cells: Cells, ballots: Ballots, findings: Findings) -> View:
    columns, plan = cells.columns, cells.plan
    body, shown, rows = cells.body, columns.ballot[:MOST_CELLS_SHOWN], slice(MOST_CELLS_SHOWN)
    names, is_safe = _safe(cells, ballots.candidates, findings)

    def text(code: int) -> str:
        return cells.texts[code] if is_safe[code] else _WITHHELD

    if plan.layout in BY_COLUMN:  # the headers name the voters
        labels = None if columns.label is None else cells.codes[columns.label, rows]
        numbers = map(str, range(1, cells.num_rows + 1)[rows])
        titles = list(numbers if labels is None else map(cells.texts.__getitem__, labels))
    else:
        shown = shown[plan.layout == "row_per_mark" :]
        titles = [body.key(column) for column in shown if column < body.width]

    if plan.layout == "row_per_mark":
        ballot_of_row, _ = ballot_of_each_row(cells, columns.ballot[0])

    def written(ballot: int) -> list[str]:
        if plan.layout in BY_COLUMN:
            return list(map(text, cells.codes[columns.ballot[ballot], rows]))
        if plan.layout == "row_per_mark":
            own = np.flatnonzero(ballot_of_row == ballot)[rows]
            return [", ".join(map(text, cells.codes[column, own])) for column in shown]
        return [text(cells.codes[column, ballot]) for column in shown if column < body.width]

    common = sorted((-uses, _meaning(ballots, at, names), at) for at, uses in _commonest(ballots))
    distinct = {meaning: at for _, meaning, at in common}
    examples = [_example(written(at), meaning) for meaning, at in list(distinct.items())[:NUM_EXAMPLES]]
    if plan.layout in BY_COLUMN and findings.trial and findings.anonymous:
        examples = []  # if the rows are voters after all, a column gives each one's mark in the file's order
    used, roles = roles_in(columns._replace(ballot=[c for c in columns.ballot if c < body.width]), plan)
    return View(body.columns(used), roles, titles, examples)


def view_of_refused(body: Body, plan: BallotOptions, trial: bool) -> View:
    """The examples are the commonest rows, without the texts that may be about a voter."""
    try:
        columns = Columns.of(body, plan)
    except InputError:  # the plan is at fault itself
        return View(body.columns({}))
    used, roles = roles_in(columns, plan)
    if plan.layout in (*BY_COLUMN, "pairwise") or trial:
        return View(body.columns(used), roles)
    ballot = columns.ballot[plan.layout == "row_per_mark" :]
    shown = (ballot or list(range(body.width)))[:MOST_CELLS_SHOWN]
    uses = Counter(cell for row in body.top for cell in row.cells)
    spread = Counter(cell for column in shown for cell in set(body.sample(column)))

    def is_safe(cell: str) -> bool:
        """A voter may have several rows, and so a name must be in several columns, unless they are known."""
        return not cell or ("@" not in cell and uses[cell] > 1 and (bool(ballot) or spread[cell] > 1))

    rows = Counter(tuple(c if is_safe(c) else _WITHHELD for c in map(row.cell, shown)) for row in body.top)
    safe = sorted((-count, row) for row, count in rows.items() if any(row))
    examples = [_example(row, "") for _, row in safe[:NUM_EXAMPLES]]
    return View(body.columns(used), roles, body.keys(shown), examples)


def _example(cells: Sequence[str], meaning: str) -> Example:
    return Example(cells=[cell[:_LONGEST_CELL] for cell in cells], meaning=meaning)


def _safe(cells: Cells, names: Sequence[str], findings: Findings) -> tuple[Sequence[str], NDArray[np.bool_]]:
    """The candidates' names, and by text whether it is shown. A trial may take voters for candidates."""
    texts, columns, plan = cells.texts, cells.columns, cells.plan
    if not findings.trial:
        return names, np.ones(len(texts), np.bool_)
    is_safe = (texts.kinds <= Kind.FILLER) | (texts.is_mark & (cells.uses(columns.ballot) > 1))
    if plan.layout == "rank_per_candidate":
        headed = zip(names, columns.ballot, strict=True)
        return [name if cells.body.shown_heading(c) else f"column {c + 1}" for name, c in headed], is_safe
    if plan.layout == "row_per_candidate":
        rows = [f"row {row + 1}" for row in range(len(names))]
        return rows if findings.anonymous else names, texts.is_mark | is_safe
    ballot = cells.within_rows(columns.ballot)[:MOST_CELLS_SHOWN]
    spread = np.sum([cells.uses([column]) > 0 for column in ballot], axis=0)
    of_places = all(place_of(cells.body.heading(column)) for column in ballot)
    alone = len(ballot) == 1 or of_places or plan.layout == "row_per_mark"
    is_safe |= spread > (findings.anonymous or not alone)
    unsafe = set(texts.where(~is_safe & (spread > 0)))
    return [_WITHHELD if name in unsafe else name for name in names], is_safe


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


def _meaning(ballots: Ballots, row: int, names: Sequence[str]) -> str:
    offsets, choices, places, _ = ballots.marks
    own = slice(offsets[row], offsets[row + 1])
    ranked = places[own] != NO_OPINION
    keys = np.sort(places[own][ranked].astype(np.int64) << 32 | choices[own][ranked])[: MOST_CELLS_SHOWN + 1]
    tied = np.diff(keys >> 32, prepend=-1) == 0
    parts = [(" = " if tie else " > ") + names[key & 0xFFFFFFFF] for key, tie in zip(keys, tied, strict=True)]
    return "".join(parts[:MOST_CELLS_SHOWN])[3:] + " …" * (len(parts) > MOST_CELLS_SHOWN) or "no opinion"
