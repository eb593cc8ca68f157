"""Lines of two plain integer ids and perhaps a number, as programs write large graphs.

One pass over the bytes gives the ids and the weights. Up to 15 digits and their power of ten are both exact
in a float64, so one division rounds correctly. Arrow converts longer numbers, signs and exponents.
Anything else on any line, such as 007, a space or a comment, leaves the piece to the general reader.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.io.tables.numbers import plain_numbers
from tallytree.kernels.jit import inline, kernel

_ZERO, _NINE, _POINT, _NEWLINE, _RETURN = b"09.\n\r"
_ONE = np.uint64(1)  # positions are unsigned, so that indexing need not test for negative ones
_LONGEST_ID = 9  # digits that always fit int32
_EXACT_DIGITS = 15
_POWERS = np.array([10**power for power in range(_EXACT_DIGITS + 1)], np.float64)
_IN_A_NUMBER = np.isin(np.arange(256), list(b"0123456789.eE+-"))
# What a piece's weights are, from the easiest to the hardest.
_WHOLE, _DECIMAL, _FOR_ARROW, _NOT_PLAIN = range(4)


def plain_rows(
    piece: bytes | memoryview, num_lines: int, delimiter: str, weighted: bool, points: bool
) -> tuple[tuple[NDArray[np.int32], NDArray[np.int32]], NDArray[Any] | None] | None:
    """The sources, targets and weights in `piece`, which ends in a newline, or None if it is not plain."""
    ends, values = np.empty((2, num_lines), np.int32), np.empty(num_lines)
    bounds = np.empty(2 * num_lines, np.int32)  # where each weight starts and stops
    kind = _scan(np.frombuffer(piece, np.uint8), ord(delimiter), weighted, ends, values, bounds)
    if kind == _NOT_PLAIN or (kind == _DECIMAL and not points):
        return None
    if kind != _FOR_ARROW:
        return (ends[0], ends[1]), (
            values.astype(np.int64) if kind == _WHOLE else values
        ) if weighted else None
    spans = pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(piece))
    weights = plain_numbers(spans.take(np.arange(0, len(bounds), 2)), points)
    return None if weights is None else ((ends[0], ends[1]), weights)


def warm_up() -> None:
    plain_rows(b"0,1,2\n", 1, ",", weighted=True, points=True)


@inline
def _digits(text: NDArray[np.uint8], at: np.uint64, number: int) -> tuple[np.uint64, int]:
    """Where the digits end, and `number` with them appended."""
    while _ZERO <= text[at] <= _NINE:
        number = number * 10 + int(text[at]) - _ZERO
        at += _ONE
    return at, number


@kernel
def _scan(
    text: NDArray[np.uint8],
    delimiter: int,
    weighted: bool,
    ends: NDArray[np.int32],
    values: NDArray[np.float64],
    bounds: NDArray[np.int32],
) -> int:
    at, kind = np.uint64(0), _WHOLE
    for row in range(ends.shape[1]):
        for end in range(2):
            start = at
            at, ends[end, row] = _digits(text, start, 0)
            if not 0 < at - start <= _LONGEST_ID or (text[start] == _ZERO and at - start > 1):
                return _NOT_PLAIN
            if weighted or end == 0:
                if text[at] != delimiter:
                    return _NOT_PLAIN
                at += _ONE
        if weighted:
            start, places = at, np.uint64(0)
            point, number = _digits(text, start, 0)
            at = point
            if text[point] == _POINT:
                at, number = _digits(text, point + _ONE, number)
                places, kind = at - point - _ONE, max(kind, _DECIMAL)
            if 0 < point - start + places <= _EXACT_DIGITS and not _IN_A_NUMBER[text[at]]:
                values[row] = number / _POWERS[places]
            else:
                kind = _FOR_ARROW
                while _IN_A_NUMBER[text[at]]:
                    at += _ONE
            bounds[2 * row], bounds[2 * row + 1] = start, at
        if text[at] == _RETURN:
            at += _ONE
        if text[at] != _NEWLINE:
            return _NOT_PLAIN
        at += _ONE
    return kind
