"""Ballots from a row for each mark: a voter, a candidate, and a rank or a score."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballots import Ballots
from tallytree.elections.formats.builder import places_of, repeated_marks, report_repeats
from tallytree.elections.formats.overvotes import has_rules
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.places import numbered_texts
from tallytree.elections.formats.table.ranks import levels_of, ranks_that_count
from tallytree.elections.formats.table.texts import Kind
from tallytree.elections.formats.table.words import OVERVOTED
from tallytree.elections.spelling import merge_spellings
from tallytree.errors import InputError, quoted
from tallytree.io.reading import Findings
from tallytree.kernels.mst.key_order import stable_order
from tallytree.kernels.runs import narrowed
from tallytree.kernels.schulze.marks import NO_OPINION, Marks


def read_long_rows(cells: Cells, counts: NDArray[np.int64], findings: Findings) -> Ballots:
    texts, (voter, candidate, mark) = cells.texts, cells.columns.ballot
    for line in cells.lines[cells.codes[voter] == 0][:1].tolist():
        raise InputError(f"the cell under {quoted(cells.body.name(voter))} is empty", line)
    ballots, voters = ballot_of_each_row(cells, voter)
    if (alike := len(ids := voters.unique()) - len(texts.plain.take(ids).unique())) > 0:
        findings.warnings.append(
            f"{alike:,} voters' ids differ from another only in case, and were kept apart"
        )
    weights = np.zeros(len(voters), np.int64)
    weights[ballots] = counts
    for line in cells.lines[weights[ballots] != counts][:1].tolist():
        raise InputError("this voter's rows differ in their counts", line, "count", ["none"])

    uses = cells.uses([candidate])
    named = (uses > 0) & (texts.kinds > Kind.NO_OPINION)
    cells.count_no_marks(uses, ~named, findings)
    written, positions = numbered_texts(texts, named)
    choices = positions[cells.codes[candidate]]
    # -1 is no mark, 0 is no opinion, and the marks count from 1 for the best.
    by_text = np.nan_to_num(levels_of(cells, [mark], findings) + 1, nan=-1).astype(np.int64)
    levels = narrowed(np.where(texts.kinds == Kind.NO_OPINION, 0, by_text))[cells.codes[mark]]
    marked = (choices >= 0) & (levels >= 0)
    if has_rules(cells.plan):
        is_overvote = ~named & texts.matching(OVERVOTED)
        at = np.flatnonzero((marked | is_overvote[cells.codes[candidate]]) & (levels > 0))
        at = np.append(at, at[choices[at] < 0])  # the word stands for several marks
        marked[at] &= ranks_that_count(cells, ballots[at], cells.codes[mark][at], weights, findings)
    rows, offsets = _by_ballot(ballots, len(voters), levels, marked)
    names, meant = merge_spellings(written, offsets, choices := choices[rows], findings)
    if len(repeats := repeated_marks(offsets, choices := meant[choices])):
        if cells.plan.best == "highest" or 2 * len(repeats) >= len(rows):
            raise InputError(
                "this voter has another row for this candidate; keep one row for each voter and candidate",
                int(cells.lines[rows[repeats].min()]),
            )
        report_repeats(len(repeats), findings)
        rows, choices = np.delete(rows, repeats), np.delete(choices, repeats)
        offsets -= np.searchsorted(repeats, offsets)
    first = np.zeros(len(voters), np.int32)
    first[ballots[rows[(levels := levels[rows]) == 0]]] = NO_OPINION
    return Ballots(names, Marks(offsets, choices, places_of(offsets, levels, first), weights))


def _by_ballot(
    ballots: NDArray[Any], num_ballots: int, levels: NDArray[Any], marked: NDArray[np.bool_]
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The rows that are marked, ballot after ballot and best first, and where each ballot starts."""
    keys, span = ballots.astype(np.int64), int(levels.max()) + 1
    keys *= span
    keys += levels
    keys[~marked] = num_ballots * span
    sizes = np.bincount(ballots[marked], minlength=num_ballots)
    return stable_order(keys)[: sizes.sum()], np.concatenate(([0], np.cumsum(sizes)))


def ballot_of_each_row(cells: Cells, voter: int) -> tuple[NDArray[Any], pa.Array]:
    """Ballots count in the order of their voters' first rows. With them come the voters' codes."""
    codes = cells.in_each_contest(cells.codes[voter])
    starts = np.flatnonzero(np.append(True, codes[1:] != codes[:-1]))  # a voter's rows mostly stand together
    voters = pc.dictionary_encode(codes[starts])
    ids = voters.dictionary if cells.asked is None else pc.bit_wise_and(voters.dictionary, 2**32 - 1)
    return np.repeat(voters.indices.to_numpy(), np.diff(starts, append=len(codes))), ids
