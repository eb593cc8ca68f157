"""Marks in, pairwise counts out. Ballots go through in batches, so memory does not grow with voters.

The dense tally compares all pairs on every ballot, voters × n² cells, in register tiles. The sparse tally
visits the pairs of marks alone. Where the unranked come last, it credits each ranked candidate with a
win over everybody, and takes back the wins over those who are not below it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import num_threads
from tallytree.kernels.jit import kernel
from tallytree.kernels.schulze.marks import NO_OPINION, Marks
from tallytree.kernels.schulze.matrix import Advance
from tallytree.kernels.threads import in_parallel
from tallytree.kernels.tiles import TILE_ROWS, empty_strips, fold_preferences

# Two strips of this many ballots fit the first-level cache.
_BALLOTS_PER_FOLD = 128
# A batch of this many places stays in the last-level cache.
_PLACES_PER_BATCH = 1 << 20
_BALLOTS_PER_REPORT = 1 << 16


def tally_dense(cells: NDArray[Any], size: int, marks: Marks, unranked_last: bool, advance: Advance) -> None:
    """Add to `cells`, whose type holds both the number of voters and `size` + 1."""
    signed = np.dtype(f"i{cells.itemsize}")
    best, worst = np.iinfo(signed).min, np.iinfo(signed).max
    ballots = len(marks.counts)
    lanes = empty_strips(len(cells), 1, signed).shape[2]
    strips = -(-size // lanes)
    batch = min(ballots, max(_BALLOTS_PER_FOLD, _PLACES_PER_BATCH // (strips * lanes)))
    own, other = (empty_strips(strips * lanes, batch, signed) for _ in range(2))
    for first in range(0, ballots, batch):
        weights = marks.counts[first : first + batch].astype(cells.dtype)
        own.fill(worst)
        other.fill(worst if unranked_last else best)
        offsets = marks.offsets[first:]
        in_parallel(_spread, len(weights), size, offsets, marks.choices, marks.places, best, own, other)
        in_parallel(_compare, strips, len(weights) * size, cells, own, other, weights)
        advance((first + len(weights)) / ballots)
    cells[:, size:] = 0


def tally_sparse(cells: NDArray[Any], size: int, marks: Marks, unranked_last: bool, advance: Advance) -> None:
    """Add to `cells`. Each thread reads all marks, and writes the rows of its own candidates."""
    offsets, choices, places, counts = marks
    threads, ranked = num_threads(), np.zeros(size, np.uint64)
    for first in range(0, len(counts), _BALLOTS_PER_REPORT):
        last = min(first + _BALLOTS_PER_REPORT, len(counts))
        batch = offsets[first : last + 1], choices, places, counts[first:last]
        steps = int(offsets[last] - offsets[first])
        in_parallel(_count_marks, threads, steps, threads, cells, ranked, *batch, unranked_last)
        advance(last / len(counts))
    if unranked_last:
        wins, own = ranked.astype(cells.dtype)[:, None], cells[:size, :size]
        in_parallel(lambda a, b: np.subtract(wins[a:b], own[a:b], out=own[a:b]), size, size)


@kernel
def _spread(
    start: int,
    stop: int,
    offsets: NDArray[np.int64],
    choices: NDArray[np.int32],
    places: NDArray[np.int32],
    best: int,
    own: NDArray[Any],
    other: NDArray[Any],
) -> None:
    """A ballot prefers a to b where `own[a] < other[b]`: no opinion is worst in one, best in the other."""
    lanes = np.uint32(own.shape[2])
    for ballot in range(start, stop):
        for mark in range(offsets[ballot], offsets[ballot + 1]):
            choice = np.uint32(choices[mark])
            strip, lane = choice // lanes, choice % lanes
            if places[mark] == NO_OPINION:
                other[strip, ballot, lane] = best
            else:
                own[strip, ballot, lane] = other[strip, ballot, lane] = best + places[mark]


@kernel
def _compare(
    start: int, stop: int, cells: NDArray[Any], own: NDArray[Any], other: NDArray[Any], weights: NDArray[Any]
) -> None:
    strips, _, lanes = own.shape
    for first in range(0, len(weights), _BALLOTS_PER_FOLD):
        last = min(first + _BALLOTS_PER_FOLD, len(weights))
        for top in range(start * lanes, stop * lanes, lanes):
            for strip in range(strips):
                for row in range(top, top + lanes, TILE_ROWS):
                    fold_preferences(cells, row, strip, own, other, weights, first, last)


@kernel
def _count_marks(
    start: int,
    stop: int,
    shares: int,
    cells: NDArray[Any],
    ranked: NDArray[np.uint64],
    offsets: NDArray[np.int64],
    choices: NDArray[np.int32],
    places: NDArray[np.int32],
    counts: NDArray[np.int64],
    unranked_last: bool,
) -> None:
    low, high = len(ranked) * start // shares, len(ranked) * stop // shares
    for ballot in range(len(counts)):
        voters = np.uint64(counts[ballot])
        for mark in range(offsets[ballot], offsets[ballot + 1]):
            choice, place = choices[mark], places[mark]
            if place == NO_OPINION or not low <= choice < high:
                continue
            ranked[choice] += voters
            for rival in range(offsets[ballot], offsets[ballot + 1]):
                if (places[rival] > place) != unranked_last:
                    cells[choice, choices[rival]] += voters
