"""Ballots as battles and back, and the battles among a few candidates. Each is one pass over them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel, kernel_unless_small
from tallytree.kernels.schulze.marks import NO_OPINION, Marks
from tallytree.kernels.sparse.pairs import Battles
from tallytree.kernels.threads import in_parallel
from tallytree.limits import check_memory

NONE_TIED, ONE_EACH = np.empty(0, np.bool_), np.empty(0, np.int64)
# NumPy takes this many rows at a time, so that its copies stay small.
_ROWS = 1 << 18


def num_battles(marks: Marks) -> int:
    """At most this many pairs of marks share a ballot."""
    lengths = np.diff(marks.offsets)
    return (int(lengths @ lengths) - len(marks.choices)) // 2


def battles_of_marks(marks: Marks) -> Battles:
    """A battle for each two marks on a ballot."""
    rows, is_weighted = num_battles(marks), bool((marks.counts != 1).any())
    check_memory(rows * (9 + 8 * is_weighted), f"{rows:,} comparisons")
    winners, losers = np.zeros((2, rows), np.int32)
    battles = Battles(winners, losers, np.zeros(rows, np.bool_), np.zeros(rows * is_weighted, np.int64))
    offsets, choices, places, voters = marks
    _pair_up(read_only(offsets), read_only(choices), read_only(places), read_only(voters), *battles)
    return battles if battles.tied.any() else battles._replace(tied=NONE_TIED)


def battles_of_matrices(wins: NDArray[Any], ties: NDArray[Any]) -> Battles:
    """A row for each cell that is not 0. Of `ties`, only the upper half is read."""
    runs = []
    for tied, cells in ((False, wins), (True, np.triu(ties))):
        for top in range(0, len(cells), step := _ROWS // len(cells) + 1):
            rows, columns = np.nonzero(band := cells[top : top + step])
            sides = (rows + top).astype(np.int32), columns.astype(np.int32)
            runs.append((*sides, np.full(len(rows), tied), band[rows, columns].astype(np.int64)))
    return Battles(*map(np.concatenate, zip(*runs, strict=True)))


def marks_of(battles: Battles) -> Marks:
    """A ballot for each row, which is blank where both sides are the same."""
    winners, losers, tied, counts = battles
    differ = winners != losers
    places = np.zeros((int(differ.sum()), 2), np.int32)
    places[:, 1] = ~tied[differ] if len(tied) else 1
    return Marks(
        np.concatenate(([0], 2 * np.cumsum(differ))),
        np.column_stack((winners[differ], losers[differ])).ravel(),
        places.ravel(),
        counts if len(counts) else np.ones(len(winners), np.int64),
    )


def matrices_of(battles: Battles, size: int) -> NDArray[np.int64]:
    """The wins, and the ties as their rows give them. Rows that say nothing are on the diagonal."""
    cells = np.zeros((2, size, size), np.int64)
    for start in range(0, len(battles.winners), _ROWS):
        winners, losers, tied, counts = rows_of(battles, slice(start, start + _ROWS))
        at = winners.astype(np.intp) * size + losers + (tied * size**2 if len(tied) else 0)
        np.add.at(cells.ravel(), at, counts if len(counts) else 1)
    return cells


def merged(battles: Battles, size: int) -> Battles:
    """The same votes, with equal rows as one. For many battles among few candidates."""
    kinds, winners, losers = np.nonzero(cells := matrices_of(battles, size))
    return Battles(winners.astype(np.int32), losers.astype(np.int32), kinds == 1, cells[cells > 0])


def narrowed_positions(positions: NDArray[Any]) -> NDArray[np.int32]:
    if positions.dtype == np.int32:
        return positions
    narrow = np.empty(len(positions), np.int32)
    in_parallel(lambda a, b: np.copyto(narrow[a:b], positions[a:b], "unsafe"), len(narrow), 1)
    return narrow


def attendance(battles: Battles, size: int) -> tuple[NDArray[np.bool_], int]:
    """Who meets another, and how many rows have one candidate on both sides."""
    present, ends = np.zeros(size, np.bool_), (read_only(battles.winners), read_only(battles.losers))
    return present, int(sum(in_parallel(_attend, len(ends[0]), 2, *ends, present)))


def rows_of(battles: Battles, rows: slice | NDArray[np.intp]) -> Battles:
    winners, losers, tied, counts = battles
    return Battles(
        winners[rows],
        losers[rows],
        tied[rows] if len(tied) else tied,
        counts[rows] if len(counts) else counts,
    )


def involving(battles: Battles, chosen: NDArray[np.bool_], sides: int) -> Battles:
    """The rows in which at least this many of the two sides are `chosen` candidates."""
    ends = read_only(battles.winners), read_only(battles.losers)
    return rows_of(battles, np.concatenate(in_parallel(_rows_with, len(ends[0]), 2, *ends, chosen, sides)))


def among(battles: Battles, kept: NDArray[np.int64], size: int) -> Battles:
    """The same rows with the `kept` candidates renumbered. A row that has any other says nothing."""
    position = np.full(size, -1, np.int32)
    position[kept] = np.arange(len(kept))
    winners, losers = np.empty((2, len(battles.winners)), np.int32)

    def renumber(start: int, stop: int) -> None:
        for first in range(start, stop, _ROWS):
            rows = slice(first, min(first + _ROWS, stop))
            one, other = position[battles.winners[rows]], position[battles.losers[rows]]
            stays = np.minimum(one, other) >= 0
            winners[rows], losers[rows] = one * stays, other * stays

    in_parallel(renumber, len(winners), 8)
    return battles._replace(winners=winners, losers=losers)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Numba compiles a kernel again for an array that it may not write, so it is given only such."""
    view = array.view()
    view.flags.writeable = False
    return view


@kernel
def _pair_up(
    offsets: NDArray[np.int64],
    choices: NDArray[np.int32],
    places: NDArray[np.int32],
    voters: NDArray[np.int64],
    winners: NDArray[np.int32],
    losers: NDArray[np.int32],
    tied: NDArray[np.bool_],
    counts: NDArray[np.int64],
) -> None:
    row = 0
    for ballot in range(len(voters)):
        for one in range(offsets[ballot], offsets[ballot + 1]):
            for other in range(offsets[ballot], one):
                if places[one] != NO_OPINION and places[other] != NO_OPINION:
                    upper = one if places[one] < places[other] else other
                    winners[row], losers[row] = choices[upper], choices[one + other - upper]
                    tied[row] = places[one] == places[other]
                    if len(counts):
                        counts[row] = voters[ballot]
                    row += 1


@kernel_unless_small(lambda start, stop, *_: stop - start)
def _attend(
    start: int, stop: int, winners: NDArray[np.int32], losers: NDArray[np.int32], present: NDArray[np.bool_]
) -> int:
    alone = 0
    for row in range(start, stop):
        if winners[row] == losers[row]:
            alone += 1
        elif not (present[winners[row]] and present[losers[row]]):  # to write would take the line from others
            present[winners[row]] = present[losers[row]] = True
    return alone


@kernel
def _rows_with(
    start: int,
    stop: int,
    winners: NDArray[np.int32],
    losers: NDArray[np.int32],
    chosen: NDArray[np.bool_],
    sides: int,
) -> NDArray[np.int64]:
    rows, found = np.empty(stop - start + 1, np.int64), 0  # only the pages that are written take memory
    for row in range(start, stop):
        rows[found] = row
        found += int(chosen[winners[row]]) + int(chosen[losers[row]]) >= sides
    return rows[:found]
