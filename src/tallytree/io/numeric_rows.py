"""Numbers between white space, as the large graph formats hold them.

The text is cut into blocks of whole lines. NumPy finds a block's words and Arrow converts them, so no
word becomes a Python object. A word keeps its place in the text, which gives a bad one its true line.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.cores import in_order
from tallytree.errors import InputError, LimitError, quoted
from tallytree.io.pieces import LINE_END, spans
from tallytree.io.source import line_at
from tallytree.io.tables.table import strings_of
from tallytree.limits import MIB, check_limit

INT64 = range(-(2**63), 2**63)
_LONGEST_LINE = 32 * MIB
# A float64 holds every whole number below this.
_EXACT_FLOATS = 2**53
_WORD_END = re.compile(rb"[ \t\r\n]")
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)([ed][-+]?\d+)?|inf|infinity)$"


class Column(NamedTuple):
    what: str  # as a message names one value: "the weight"
    bounds: range | None = None  # whole numbers in this range; by default any number but NaN


class Numbers(NamedTuple):
    """One block's share of a column."""

    values: NDArray[Any]
    rounded: tuple[int, str] | None = None  # the place and text of an integer that float64 would change


class Block:
    """The words of `text[start:stop]`, numbered from 0."""

    def __init__(self, text: memoryview, start: int, stop: int) -> None:
        self._text, self._start = text, start
        self._bytes = data = np.frombuffer(text[start:stop], np.uint8)
        blank = np.ones(len(data) + 2, np.bool_)
        blank[1:-1] = (data == ord(" ")) | (data == ord("\n")) | (data == ord("\t")) | (data == ord("\r"))
        bounds = np.flatnonzero(blank[1:] != blank[:-1])
        self._starts = bounds[::2]
        self._words_and_gaps = strings_of(bounds if len(bounds) else np.zeros(1, np.int64), data)

    def __len__(self) -> int:
        return len(self._starts)

    def lines(self, comments: bytes, blank: bool = False) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each line's first word and number of words, without comments and, by default, blanks."""
        breaks = np.searchsorted(self._starts, np.flatnonzero(self._bytes == ord("\n")))
        bounds = np.concatenate(([0], breaks, [len(self)]))[: -1 if self._bytes[-1] == ord("\n") else None]
        firsts, widths = bounds[:-1], np.diff(bounds)
        kept, filled = np.full(len(widths), blank), widths > 0
        kept[filled] = ~np.isin(self._bytes[self._starts[firsts[filled]]], list(comments))
        return firsts[kept], widths[kept]

    def words(self, which: NDArray[np.intp]) -> pa.Array:
        return self._words_and_gaps.take(2 * which)

    def refusal(self, word: int, cause: str) -> InputError:
        return InputError(cause, line_at(self._text, self._place(word)))

    def numbers(self, which: NDArray[np.intp], column: Column) -> Numbers:
        """These words as int64 where all are integers, else float64; as int32 where the bounds allow."""
        words = self.words(which)

        def refuse(bad: NDArray[np.bool_], fault: str) -> None:
            if bad.any():
                word = quoted(words[int(bad.argmax())].as_py())
                raise self.refusal(which[bad.argmax()], f"{column.what} is {word}, which {fault}")

        written_whole = np.asarray(pc.ascii_is_decimal(pc.ascii_ltrim(words, "+-")))
        values = _converted(words, pa.int64()) if written_whole.all() else _converted(words, pa.float64())
        if values is None:
            refuse(~np.asarray(pc.match_substring_regex(words, _NUMBER)), "is not a number")
            values = pc.replace_substring_regex(words, "[dD]", "e").cast(pa.float64()).to_numpy()  # Fortran
        rounded = np.zeros(len(values), np.bool_)
        if values.dtype.kind == "f":
            refuse(np.isnan(values), "is not a number")
            if np.isinf(values).any():
                spelt_out = np.asarray(pc.match_substring(words, "inf", ignore_case=True))
                refuse(np.isinf(values) & ~spelt_out, "does not fit float64")
        if (large := written_whole & ((values >= _EXACT_FLOATS) | (values <= -_EXACT_FLOATS))).any():
            refuse(large & _past_int64(words), "does not fit int64")
            exact = pc.ascii_ltrim(words.filter(large), "+").cast(pa.int64()).to_numpy()
            sizes = np.abs(exact).view(np.uint64)
            rounded[large] = sizes.astype(np.float64).astype(np.uint64) != sizes
        if (bounds := column.bounds) is not None:
            if values.dtype.kind == "f":
                refuse(values != np.floor(values), "is not a whole number")
                refuse(np.abs(values) >= _EXACT_FLOATS, "is too large to be exact beside decimals")
            outside = (values < bounds.start) | (values > bounds.stop - 1)
            refuse(outside, f"is outside {bounds.start}..{bounds.stop - 1}")
            return Numbers(values.astype(np.int32 if bounds.stop <= 2**31 else np.int64))
        if not rounded.any():
            return Numbers(values)
        first = int(rounded.argmax())
        return Numbers(values, (self._place(which[first]), words[first].as_py()))

    def _place(self, word: int) -> int:
        return self._start + int(self._starts[word])


def _converted(words: pa.Array, kind: pa.DataType) -> NDArray[Any] | None:
    if pc.any(pc.starts_with(words, "+")).as_py():
        words = pc.replace_substring_regex(words, r"^\+([^-+])", r"\1")
    with suppress(pa.ArrowInvalid):
        return np.asarray(words.cast(kind).to_numpy())
    return None


def _past_int64(words: pa.Array) -> NDArray[np.bool_]:
    digits = pc.ascii_ltrim(words, "+-0")
    most = pc.if_else(pc.starts_with(words, "-"), str(-INT64.start), str(INT64.stop - 1))
    lengths = pc.binary_length(digits).to_numpy()
    return np.asarray((lengths > 19) | ((lengths == 19) & np.asarray(pc.greater(digits, most))))


def _spans(text: memoryview, start: int, end: re.Pattern[bytes] = LINE_END) -> Iterator[tuple[int, int]]:
    """A block's scratch arrays are many times its size, so a line may be less long than in other text."""
    for begin, stop in spans(text, start, end=end):
        if stop - begin > _LONGEST_LINE:
            raise LimitError(f"this line is longer than {_LONGEST_LINE // MIB} MiB", line_at(text, stop - 1))
        yield begin, stop


def blocks(text: memoryview, start: int) -> Iterator[Block]:
    """Blocks of whole lines, for formats whose lines differ in length."""
    return (Block(text, *span) for span in _spans(text, start))


def joined_numbers(text: memoryview, column: Column, parts: list[Numbers]) -> NDArray[Any]:
    values = np.concatenate([part.values for part in parts]) if parts else np.empty(0, np.int64)
    if values.dtype.kind == "f" and (rounded := next((part.rounded for part in parts if part.rounded), None)):
        cause = f"{column.what} is {quoted(rounded[1])}, which is too large to be exact beside decimals"
        raise InputError(cause, line_at(text, rounded[0]))
    return values


def read_rows(
    text: memoryview, start: int, columns: Sequence[Column], comments: bytes = b"", tag: str = ""
) -> list[NDArray[Any]]:
    """The columns of the lines from `start` on. Each line is an edge, and opens with `tag` if there is one.

    Blank lines are skipped, and so are lines that start with a byte of `comments`.
    """
    skip = bool(tag)
    shape = ", ".join([quoted(tag)] * skip + [column.what for column in columns])

    def read(span: tuple[int, int]) -> list[Numbers]:
        block = Block(text, *span)
        firsts, widths = block.lines(comments)
        misfits = widths != skip + len(columns)
        if tag:
            misfits |= np.asarray(pc.not_equal(pc.ascii_lower(block.words(firsts)), tag))
        sound = int(misfits.argmax()) if misfits.any() else len(firsts)
        parts = [block.numbers(firsts[:sound] + skip + at, column) for at, column in enumerate(columns)]
        if sound < len(firsts):
            found = " ".join(block.words(firsts[sound] + np.arange(min(widths[sound], 8))).to_pylist())
            raise block.refusal(firsts[sound], f"this line is {quoted(found)}, and must hold {shape}")
        return parts

    blocks, count = [], 0
    for parts in in_order(read, _spans(text, start), alone=0):
        count += len(parts[0].values)
        check_limit("max_edges", count, "edges")
        blocks.append(parts)
    return [
        joined_numbers(text, column, [parts[at] for parts in blocks]) for at, column in enumerate(columns)
    ]


def read_words(
    text: memoryview, start: int, columns: Sequence[tuple[Column, range]]
) -> tuple[list[NDArray[Any]], int]:
    """For formats in which line ends mean nothing: the words at each range of positions, and their total."""
    parts: list[list[Numbers]] = [[] for _ in columns]
    seen = 0
    for span in _spans(text, start, _WORD_END):
        block = Block(text, *span)
        for found, (column, positions) in zip(parts, columns, strict=True):
            first = max(positions.start - seen, (positions.start - seen) % positions.step)
            which = np.arange(first, min(positions.stop - seen, len(block)), positions.step)
            found.append(block.numbers(which, column))
        seen += len(block)
    return [
        joined_numbers(text, column, found) for found, (column, _) in zip(parts, columns, strict=True)
    ], seen
