"""Text in pieces of whole lines, which threads parse side by side."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import in_order
from tallytree.io.source import Source, decoded, stripped_lines
from tallytree.limits import MIB, check_limit
from tallytree.progress import advance

Result = TypeVar("Result")

# Titles and comments make the first piece irregular, so it is small. The others fit a core's cache.
_FIRST_PIECE_BYTES = 1 << 16
_PIECE_BYTES = MIB
_LARGE_BYTES = MIB  # less text does not repay loading a kernel
LINE_END = re.compile(rb"\n")


class Piece(NamedTuple):
    text: memoryview  # it ends in a newline, even where the file does not
    line: int  # the number of its first line
    num_lines: int
    stop: int  # where it ends in the source's text

    @property
    def characters(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.text, np.uint8)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line that is not blank, stripped, with its number."""
        return stripped_lines(decoded(self.text), self.line)


def is_large(source: Source) -> bool:
    return len(source.utf8) >= _LARGE_BYTES


def pieces(
    source: Source,
    start: int = 0,
    line: int = 1,
    quoted: bool = False,
    mapped: Callable[[Any, Iterable[Any]], Iterator[Any]] = map,
) -> Iterator[Piece]:
    """The text from `start`, where `line` begins. With `quoted`, no piece ends between two double quotes."""
    text, size = source.utf8, _FIRST_PIECE_BYTES

    def measured(span: tuple[int, int]) -> tuple[memoryview, int, int, bool]:
        begin, stop = span
        if quoted and occurrences(text[begin:stop], '"') % 2:
            stop += _up_to_closing_quote(text[stop : stop + MIB], is_last=stop + MIB >= len(text))
        own = text[begin:stop]
        own = own if own[-1] == ord("\n") else memoryview(bytes(own) + b"\n")
        return own, occurrences(own, "\n"), stop, stop > span[1]

    while start < len(text):
        for own, num_lines, stop, grew in mapped(measured, spans(text, start, size)):
            yield Piece(own, line, num_lines, stop)
            start, line, size = stop, line + num_lines, _PIECE_BYTES
            if grew:  # the pieces that were measured ahead start too early
                mapped = map
                break


def spans(
    text: memoryview, start: int, first: int | None = None, end: re.Pattern[bytes] = LINE_END
) -> Iterator[tuple[int, int]]:
    """Where each piece starts and stops: at the next `end` after its size. `first` is the first's size."""
    size = first or _PIECE_BYTES
    while start < len(text):
        stop = end_of_line(text, start + size, end)
        check_limit("max_parsed_bytes", stop - start - size, "bytes on one line")
        yield start, stop
        start, size = stop, _PIECE_BYTES


def map_pieces(
    work: Callable[[Piece], Result], source: Source, start: int = 0, line: int = 1, quoted: bool = False
) -> Iterator[Result]:
    """The result of `work` for each of those pieces, in order. It runs on all cores."""
    done = start
    for stop, result in in_order(
        lambda piece: (piece.stop, work(piece)), pieces(source, start, line, quoted, in_order)
    ):
        source.release(done, done := stop)
        advance(stop / len(source.utf8))
        yield result


def lines_of(source: Source, wanted: Callable[[bytes], object] = bool) -> Iterator[tuple[int, str]]:
    """As `Source.lines`, for text of any size. It passes over the pieces whose bytes are not `wanted`."""
    for piece in pieces(source, mapped=in_order):
        if wanted(bytes(piece.text)):
            yield from piece.lines()
        source.release(piece.stop - len(piece.text), piece.stop)


def end_of_line(text: memoryview, start: int, end: re.Pattern[bytes] = LINE_END) -> int:
    found = end.search(text, start)
    return found.end() if found else len(text)


def occurrences(text: memoryview | bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(character)))


def _up_to_closing_quote(text: memoryview, is_last: bool) -> int:
    """The length of the lines that close an open quote, or 0 where it seems to be a stray one."""
    characters = np.frombuffer(text, np.uint8)
    quotes = characters == ord('"')
    ends = np.logical_xor.accumulate(quotes) & (characters == ord("\n"))
    if ends.any():
        return int(ends.argmax()) + 1
    return len(text) if is_last and quotes.any() else 0
