"""A table's coded cells in, marks out: the same marks as `marks_from_ranks` gives for their levels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small, one_pass
from tallytree.kernels.schulze.marks import NO_OPINION, Marks
from tallytree.kernels.schulze.ranks_to_marks import close_gaps
from tallytree.kernels.threads import in_parallel

NO_MARK = -2
# Codes are widened this many at a time, so that one compiled kernel serves every type.
_CELLS_PER_PIECE = 1 << 17


def marks_from_codes(
    codes: NDArray[Any], levels: NDArray[np.int32], num_candidates: int, counts: NDArray[np.int64]
) -> Marks:
    """`codes` is ballots × candidates. A code's level counts from 0, or is `NO_MARK` or `NO_OPINION`."""
    rows, width = codes.shape
    offsets, step = np.zeros(rows + 1, np.int64), _CELLS_PER_PIECE // max(width, 1) + 1

    def in_pieces(start: int, stop: int, work: Any, *outputs: object) -> None:
        for first in range(start, stop, step):
            piece = np.array(codes[first : min(first + step, stop)], np.uint32, order="C")
            work(piece, levels, offsets[first : first + len(piece) + 1], *outputs)

    in_parallel(in_pieces, rows, width, _count)
    np.cumsum(offsets, out=offsets)
    choices, places = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.int32)
    in_parallel(in_pieces, rows, width, _write, choices, places)
    if levels.max() >= num_candidates:
        in_parallel(close_gaps, rows, width, offsets, places, num_candidates)
    return Marks(offsets, choices, places, counts)


@kernel_unless_small(one_pass)
def _count(codes: NDArray[np.uint32], levels: NDArray[np.int32], offsets: NDArray[np.int64]) -> None:
    for row in range(len(codes)):
        size = 0
        for column in range(codes.shape[1]):
            size += int(levels[codes[row, column]] != NO_MARK)
        offsets[row + 1] = size


@kernel_unless_small(lambda codes, *_: 3 * codes.size)
def _write(
    codes: NDArray[np.uint32],
    levels: NDArray[np.int32],
    offsets: NDArray[np.int64],
    choices: NDArray[np.int32],
    places: NDArray[np.int32],
) -> None:
    for row in range(len(codes)):
        first, last = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        mark, best = first, len(levels)
        for column in range(codes.shape[1]):
            level = levels[codes[row, column]]
            if level >= 0:
                choices[mark], places[mark], best = column, level, min(best, level)
                mark += np.uint64(1)
        for ranked in range(first, mark if best else first):
            places[ranked] -= best
        for column in range(codes.shape[1] if mark < last else 0):
            if levels[codes[row, column]] == NO_OPINION:
                choices[mark], places[mark] = column, NO_OPINION
                mark += np.uint64(1)
