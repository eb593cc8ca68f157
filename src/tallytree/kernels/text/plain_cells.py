"""Lines of delimited text in, a code for each cell out, in one pass that goes by the row.

Arrow's reader pays for each column, which a table of 100,000 candidates cannot afford. Every row must have
the same number of cells. A cell may stand in quotes if it holds no quote or line break. A comment, an empty
row or any other irregular line leaves the whole text to the general reader.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel
from tallytree.kernels.text.name_table import NameTable

_ZERO, _NINE, _QUOTE, _NEWLINE, _RETURN, _SPACE, _DELETE = b'09"\n\r \x7f'
_ONE = np.uint64(1)  # positions are unsigned, so that indexing need not test for negative ones
_LONGEST_NUMBER = 6
_MAY_START_A_COMMENT = np.isin(np.arange(256), list(b"#%` "))
_WORD = -1


class PlainCells(NamedTuple):
    """Code 0 is the empty text, and code n + 1 the number n. The words follow from `first_word`."""

    codes: NDArray[np.int32]  # rows × the columns that are read
    first_word: int
    words: NameTable  # as they first appear, column after column


def plain_cells(
    text: NDArray[np.uint8], num_lines: int, delimiter: str, read: NDArray[np.bool_], numbers_below: int
) -> PlainCells | None:
    """`text` ends in a newline. A number in plain digits is a word unless it is below `numbers_below`."""
    if num_lines * len(read) > len(text):
        return None
    shape = num_lines, int(read.sum())
    codes, (starts, stops) = np.empty(shape, np.int32), np.empty((2, *shape), np.uint32)
    num_words = _split(
        text, ord(delimiter), read, numbers_below, codes.ravel(), starts.ravel(), stops.ravel()
    )
    if num_words < 0:
        return None
    first_word, words = max(int(codes.max(initial=0)), 0) + 1, NameTable()
    if num_words:
        is_word = slice(None) if num_words == codes.size else np.equal(codes.T, _WORD).ravel()
        by_column = codes.T.ravel()
        by_column[is_word] = first_word + words.numbers(
            starts.T.ravel()[is_word], stops.T.ravel()[is_word], text
        )
        codes = by_column.reshape(shape[::-1]).T
    return PlainCells(codes, first_word, words)


@kernel
def _split(
    text: NDArray[np.uint8],
    delimiter: int,
    read: NDArray[np.bool_],
    numbers_below: int,
    codes: NDArray[np.int32],
    starts: NDArray[np.uint32],
    stops: NDArray[np.uint32],
) -> int:
    """Returns the number of words, or -1 where the text is not plain. Only words get a start and a stop."""
    at, cell, num_words, width = np.uint64(0), np.uint64(0), 0, np.uint64(len(read))
    while at < np.uint64(len(text)):
        if _MAY_START_A_COMMENT[text[at]]:
            return -1
        filled = False
        for column in range(width):
            start, number = at, 0
            while _ZERO <= text[at] <= _NINE:
                number = number * 10 + int(text[at]) - _ZERO
                at += _ONE
            stop = at
            if text[at] != delimiter and text[at] != _NEWLINE and text[at] != _RETURN:
                end, number = delimiter, numbers_below
                if text[start] == _QUOTE:
                    end, start, at = _QUOTE, start + _ONE, at + _ONE
                while text[at] != end and text[at] != _QUOTE and text[at] != _NEWLINE and text[at] != _RETURN:
                    at += _ONE
                stop = at
                if end == _QUOTE:
                    if text[at] != _QUOTE:
                        return -1
                    at += _ONE
            if column + _ONE < width:
                if text[at] != delimiter:
                    return -1
            else:
                at += np.uint64(text[at] == _RETURN)
                if text[at] != _NEWLINE:
                    return -1
            at += _ONE
            length = stop - start
            filled |= bool(length > 0 and _SPACE < text[start] < _DELETE)
            if read[column]:
                if length == 0:
                    codes[cell] = 0
                elif (
                    number < numbers_below
                    and length <= _LONGEST_NUMBER
                    and (text[start] != _ZERO or length == 1)
                ):
                    codes[cell] = number + 1
                else:
                    codes[cell], starts[cell], stops[cell] = _WORD, start, stop
                    num_words += 1
                cell += _ONE
        if not filled and not _has_a_letter(text, at - _ONE):
            return -1
    return num_words


@kernel
def _has_a_letter(text: NDArray[np.uint8], line_end: np.uint64) -> bool:
    """Whether the line holds a character above ASCII that is surely no space."""
    at = np.int64(line_end) - 1
    while at >= 0 and text[at] != _NEWLINE:
        if text[at] >= 0xC3 and text[at] not in (0xE2, 0xE3, 0xEF):
            return True
        at -= 1
    return False
