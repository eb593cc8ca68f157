"""Lines of TREC runs in, their fields out as Arrow keeps text: `query Q0 document rank score run`.

Any spaces or tabs separate the fields. A stretch is adjacent lines with one query and one run, and those two
are kept once for each stretch. One pass, on one core.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel_unless_small

NUM_FIELDS = 6
QUERY, _UNUSED, DOCUMENT, RANK, SCORE, RUN = range(NUM_FIELDS)
_SPACE, _LINE_END, _COMMENT = map(ord, " \n#")
_BYTE_ORDER_MARK = (0xEF, 0xBB, 0xBF)  # which joining files leaves at the start of a line


class Fields(NamedTuple):
    """Text i of a field is `characters[field, offsets[field, i] : offsets[field, i + 1]]`."""

    characters: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    first_rows: NDArray[np.int64]  # by stretch
    first_lines: NDArray[np.int64]  # by stretch, from 0
    num_rows: int
    num_comments: int
    bad_line: int  # the first with another number of fields, or -1
    bad_fields: int


def fields_of(text: NDArray[np.uint8], num_lines: int) -> Fields:
    """`text` ends with a line end."""
    characters = np.empty((NUM_FIELDS, len(text)), np.uint8)
    offsets, stretches = np.empty((NUM_FIELDS, num_lines + 1), np.int64), np.empty((2, num_lines), np.int64)
    offsets[:, 0] = 0
    text = text.view()
    text.flags.writeable = False  # as a mapped file is, so that there is one compiled form
    count, *rest = _split(text, characters, offsets, stretches)
    return Fields(characters, offsets, stretches[0, :count].copy(), stretches[1, :count].copy(), *rest)


@kernel_unless_small(lambda text, *_: len(text))
def _split(
    text: NDArray[np.uint8],
    characters: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    stretches: NDArray[np.int64],
) -> tuple[int, int, int, int, int]:
    at = line = rows = count = comments = 0
    while at < len(text):
        while text[at] == _BYTE_ORDER_MARK[0] and (text[at], text[at + 1], text[at + 2]) == _BYTE_ORDER_MARK:
            at += len(_BYTE_ORDER_MARK)
        if text[at] == _COMMENT:
            comments += 1
            while text[at] != _LINE_END:
                at += 1
        field = 0
        goes_on = count > 0 and line - stretches[1, count - 1] == rows - stretches[0, count - 1]
        while text[np.uint64(at)] != _LINE_END:
            if text[np.uint64(at)] <= _SPACE:
                at += 1
                continue
            kept = field if field < NUM_FIELDS else _UNUSED
            is_name = (kept == QUERY) | (kept == RUN)
            item = count if is_name else rows
            begin = end = offsets[kept, item]
            while text[np.uint64(at)] > _SPACE:
                characters[np.uint64(kept), np.uint64(end)] = text[np.uint64(at)]
                at, end = at + 1, end + 1
            offsets[kept, item + 1] = end
            if is_name and goes_on:
                before = offsets[kept, item - 1]
                goes_on = end - begin == begin - before
                for step in range(end - begin if goes_on else 0):
                    goes_on &= (
                        characters[kept, np.uint64(before + step)]
                        == characters[kept, np.uint64(begin + step)]
                    )
            field += 1
        if field == NUM_FIELDS:
            if not goes_on:
                stretches[0, count], stretches[1, count] = rows, line
                count += 1
            rows += 1
        elif field:
            return count, rows, comments, line, field
        at, line = at + 1, line + 1
    return count, rows, comments, -1, 0
