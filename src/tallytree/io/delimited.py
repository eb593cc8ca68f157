"""Text as a table: CSV with any usual separator, or fields between runs of spaces.

The text is cut into pieces of whole rows, which threads parse. `pyarrow.csv` takes a piece that has one
row to a line, all of one length. It cannot number lines, skip comments or take ragged rows, so any other
piece is split line by line.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tallytree.errors import InputError
from tallytree.io.source import Source
from tallytree.io.table import Batch, Result, Row, Shortcut, Table
from tallytree.limits import MIB, check_limit
from tallytree.progress import advance

SPACES = " "
# Titles and comments make the first piece irregular, so it is small. The others fit a core's cache.
_FIRST_PIECE_BYTES = 1 << 16
_PIECE_BYTES = MIB
_MOST_THREADS = 8
_SHORTCUT_BYTES = 16 * MIB  # a shortcut may load a kernel, which less text does not repay
_LINE_END = re.compile(rb"\n|\Z")
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_CODE_FENCE = "`"
# A row whose first cell is a spreadsheet's error is no comment.
_ERROR_CELL = r"#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)"


class DelimitedText(Table):
    delimiter: str

    def __init__(self, source: Source, delimiter: str, comment_marks: str) -> None:
        self._source, self.delimiter = source, delimiter
        self._marks = (comment_marks + _CODE_FENCE).encode()
        self._comment = _comment_pattern(comment_marks)
        self._is_comment = comment_test(comment_marks)
        self._stated = SEPARATOR_LINE.match(source.head)

    @cached_property
    def _comments(self) -> list[tuple[int, str]]:
        above = islice(io.StringIO(self._source.head), self.top[0].line if self.top else 0)
        return [(number, line.strip()) for number, line in enumerate(above, 1) if self._is_comment(line)]

    @property
    def comments(self) -> list[str]:
        return [line for _, line in self._comments]

    @property
    def commented_header(self) -> Row | None:
        if not self._comments:
            return None
        number, line = self._comments[-1]
        try:
            batch = self._parsed(line.lstrip("#% \t").encode() + b"\n", number, 1)
        except InputError:  # prose, with a quote that is not closed
            return None
        return batch.row(0) if len(batch) else None

    def _batches(self) -> Iterator[Batch]:
        return (self._parsed(*piece) for piece in self._pieces())

    def map(
        self, work: Callable[[Batch], Result], shortcut: Shortcut[Result] | None = None
    ) -> Iterator[Result]:
        below = self.top[-1].line if self.top else 0
        large = len(self._source.utf8) >= _SHORTCUT_BYTES

        def result_of(piece: bytes, line: int, num_lines: int) -> Result:
            plain = large and line > below and not any(0 <= at - line < num_lines for at in self.skipped)
            result = shortcut(piece, num_lines) if shortcut and plain else None
            return work(self._kept(self._parsed(piece, line, num_lines))) if result is None else result

        threads = min(pa.cpu_count(), _MOST_THREADS)
        running: deque[Future[Result]] = deque()
        done = 0
        with ThreadPoolExecutor(threads) as pool:
            for piece in self._pieces():
                running.append(pool.submit(result_of, *piece))
                if len(running) > 2 * threads:
                    yield running.popleft().result()
                    advance(min((done := done + len(piece[0])) / len(self._source.utf8), 1))
            for future in running:
                yield future.result()

    def _pieces(self) -> Iterator[tuple[bytes, int, int]]:
        """Whole rows, with the number of their first line and their number of lines."""
        text = self._source.utf8
        start, line, size = 0, 1, _FIRST_PIECE_BYTES
        if self._stated:
            start, line = _end_of_line(text, 0), 2
        while start < len(text):
            stop = _end_of_line(text, start + size)
            check_limit("max_parsed_bytes", stop - start - size, "bytes on one line")
            piece = bytes(text[start:stop])
            if _has_open_quote(piece) and (closing := bytes(text[stop : stop + MIB])).count(b'"'):
                characters = np.frombuffer(closing, np.uint8)
                ends = np.logical_xor.accumulate(characters == ord('"')) & (characters == ord("\n"))
                if ends.any() or stop + MIB >= len(text):
                    piece += closing[: ends.argmax() + 1] if ends.any() else closing
            start, size = start + len(piece), _PIECE_BYTES
            self._source.release(start)
            piece += b"" if piece.endswith(b"\n") else b"\n"
            num_lines = _occurrences(piece, "\n")
            yield piece, line, num_lines
            line += num_lines

    def _parsed(self, piece: bytes, line: int, num_lines: int) -> Batch:
        batch = self._regular(piece, line, num_lines) or self._irregular(piece, line)
        spaces = (space for space in (b" ", b"\t", b"\0", b'"') if space != self.delimiter.encode())
        if not piece.isascii() or any(space in piece for space in spaces):
            batch = batch.trimmed()
        return batch.without_empty_rows()

    def _regular(self, piece: bytes, line: int, num_lines: int) -> Batch | None:
        if any(mark in piece for mark in self._marks) and re.search(f"(?m)^{self._comment}".encode(), piece):
            return None
        if b'"' in piece and (f'{self.delimiter} "'.encode() in piece or _has_open_quote(piece)):
            return None
        if self.delimiter == SPACES and b"\t" in piece:
            return None
        first = re.sub(rb'"[^"]*"', b"", piece[: piece.index(b"\n")])
        names = list(map(str, range(first.count(self.delimiter.encode()) + 1)))
        if len(names) > num_lines:  # Arrow's cost for each column would outweigh the rows
            return None
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(piece),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(piece) + 1),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter, newlines_in_values=True, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            return None
        if table.num_rows != num_lines:
            return None
        cells = pa.concat_arrays([chunk for column in table.columns for chunk in column.chunks])
        batch = Batch(cells, np.arange(line, line + num_lines), np.broadcast_to(len(names), num_lines))
        return None if self.delimiter == SPACES and not batch.filled.all() else batch

    def _irregular(self, piece: bytes, line: int) -> Batch:
        piece = piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if b'"' in piece:
            return self._quoted(piece.decode(), line)
        texts = pc.split_pattern(pa.array([piece[:-1].decode()]), "\n").values
        comments = pc.and_not(
            *(pc.match_substring_regex(texts, f"^{p}") for p in (self._comment, _ERROR_CELL))
        )
        kept = pc.invert(comments)
        rows = texts.filter(kept)
        if self.delimiter == SPACES:
            lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(rows))
        else:
            lists = pc.split_pattern(rows, self.delimiter)
        batch = Batch.of_lists(lists, line + np.flatnonzero(kept))
        return self._with_commented_rows(batch, texts.filter(comments).to_pylist())

    def _quoted(self, text: str, line: int) -> Batch:
        if self.delimiter == SPACES:
            text = re.sub(r"(?m)(?<! ) +$", "", text.replace("\t", " "))
        texts = deque(io.StringIO(text))
        end = line + len(texts)
        rows, lines, comments = [], [], []
        taken: list[str] = []

        def feed() -> Iterator[str]:
            while texts:
                taken.append(texts.popleft())
                yield taken[-1]
            raise csv.Error

        reader = csv.reader(feed(), delimiter=self.delimiter, skipinitialspace=True)
        while texts:
            if self._is_comment(texts[0]):
                comments.append(texts.popleft())
                continue
            lines.append(end - len(texts))
            taken.clear()
            try:
                rows.append(next(reader))
                if len(taken) > 1:  # two stray quotes must not swallow the rows between them
                    next(csv.reader(taken, delimiter=self.delimiter, skipinitialspace=True, strict=True))
            except csv.Error:
                raise InputError("a quote opens here and is not closed in its cell", lines[-1]) from None
        batch = Batch.of_lists(pa.array(rows, pa.list_(pa.string())), np.array(lines, np.int64))
        return self._with_commented_rows(batch, comments)

    def _with_commented_rows(self, batch: Batch, comments: list[str]) -> Batch:
        """Count the comments that may be rows whose first cell starts with the comment mark."""
        rows = (line.strip().split(self.delimiter) for line in comments if re.match(r".\w", line))
        return replace(batch, commented_rows=sum(len(row) == batch.width > 1 for row in rows))


def comment_test(marks: str) -> Callable[[str], object]:
    """Tells whether a line is a comment."""
    return re.compile(f"(?!{_ERROR_CELL}){_comment_pattern(marks)}").match


def _comment_pattern(marks: str) -> str:
    # "#," starts a header whose first column is named "#".
    return rf" *(?:[{marks}](?:[^,;]|$)|```)" if marks else " *```"


def _end_of_line(text: memoryview, start: int) -> int:
    end = _LINE_END.search(text, start)
    return end.end() if end else len(text)


def _occurrences(piece: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord(character)))


def _has_open_quote(piece: bytes) -> bool:
    return b'"' in piece and _occurrences(piece, '"') % 2 == 1
