"""Text as a table: CSV with any usual separator, or fields between runs of spaces.

The text is cut into pieces of whole rows, which threads parse. `pyarrow.csv` takes a piece that has one
row to a line, all of one length. It cannot number lines, skip comments or take ragged rows, so any other
piece is split line by line.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tallytree.errors import InputError
from tallytree.io.pieces import Piece, end_of_line, is_large, map_pieces, occurrences, pieces
from tallytree.io.source import Source, decoded
from tallytree.io.tables.table import BYTES_PER_PARSED_CELL, Batch, Result, Row, Shortcut, Table
from tallytree.limits import MIB, check_limit

SPACES = " "
TOP_LINES = 1000  # which tell the delimiter, and whether marked lines are comments
_LONG_PIECE_BYTES = 4 * MIB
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
        stated = SEPARATOR_LINE.match(source.head)
        self._start = (end_of_line(source.utf8, 0), 2) if stated else (0, 1)  # its position and its line

    @cached_property
    def _comments(self) -> list[tuple[int, str]]:
        above = islice(io.StringIO(self._source.head), self.top[0].line if self.top else 0)
        return [(number, line.strip()) for number, line in enumerate(above, 1) if self._is_comment(line)]

    @cached_property
    def comments(self) -> Sequence[str]:
        return [line for _, line in self._comments]

    @cached_property
    def commented_header(self) -> Row | None:
        if not self._comments:
            return None
        number, line = self._comments[-1]
        try:
            batch, *_ = self._parsed(line.lstrip("#% \t").encode() + b"\n", number, 1)
        except InputError:  # prose, with a quote that is not closed
            return None
        return batch.row(0) if len(batch) else None

    def _batches(self) -> Iterator[Batch]:
        return chain.from_iterable(map(self._batches_of, pieces(self._source, *self._start, quoted=True)))

    def map(
        self, work: Callable[[Batch], Result], shortcut: Shortcut[Result] | None = None
    ) -> Iterator[Result]:
        below = self.top[-1].line if self.top else 0

        def results_of(piece: Piece) -> list[Result]:
            # Totals and notes stand in the last piece.
            within = piece.line > below and piece.stop < len(self._source.utf8)
            skips = any(0 <= line - piece.line < piece.num_lines for line in self.skipped)
            result = shortcut(piece) if shortcut and is_large(self._source) and within and not skips else None
            return [work(self._kept(b)) for b in self._batches_of(piece)] if result is None else [result]

        return chain.from_iterable(map_pieces(results_of, self._source, *self._start, quoted=True))

    def _batches_of(self, piece: Piece) -> list[Batch]:
        if len(piece.text) > _LONG_PIECE_BYTES:  # so its last line is long
            size = occurrences(piece.text, self.delimiter) * BYTES_PER_PARSED_CELL
            check_limit(
                "max_parsed_bytes", size, "bytes for the cells of one row", piece.line + piece.num_lines - 1
            )
        return self._parsed(bytes(piece.text), piece.line, piece.num_lines)

    def _parsed(self, piece: bytes, line: int, num_lines: int) -> list[Batch]:
        regular = self._regular(piece, line, num_lines)
        batches = [regular] if regular else self._irregular(piece, line)
        spaces = (space for space in (b" ", b"\t", b"\0", b'"') if space != self.delimiter.encode())
        if not piece.isascii() or any(space in piece for space in spaces):
            batches = [batch.trimmed() for batch in batches]
        return [batch.without_empty_rows() for batch in batches]

    def _regular(self, piece: bytes, line: int, num_lines: int) -> Batch | None:
        if any(mark in piece for mark in self._marks) and re.search(f"(?m)^{self._comment}".encode(), piece):
            return None
        if b'"' in piece and (f'{self.delimiter} "'.encode() in piece or occurrences(piece, '"') % 2):
            return None
        if self.delimiter == SPACES and b"\t" in piece:
            return None
        width = re.sub(rb'"[^"]*"', b"", piece[: piece.index(b"\n")]).count(self.delimiter.encode()) + 1
        if width > num_lines:  # Arrow's cost for each column would outweigh the rows
            return None
        names = list(map(str, range(width)))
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

    def _irregular(self, piece: bytes, line: int) -> list[Batch]:
        text = decoded(piece)
        if '"' in text:
            return self._quoted(text, line)
        texts = pc.split_pattern(pa.array([text[:-1]]), "\n").values
        comments = pc.and_not(
            *(pc.match_substring_regex(texts, f"^{p}") for p in (self._comment, _ERROR_CELL))
        )
        kept = pc.invert(comments)
        rows = texts.filter(kept)
        if self.delimiter == SPACES:
            lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(rows))
        else:
            lists = pc.split_pattern(rows, self.delimiter)
        batches = Batch.several_of_lists(lists, line + np.flatnonzero(kept))
        marked = zip(
            (line + np.flatnonzero(comments)).tolist(), texts.filter(comments).to_pylist(), strict=True
        )
        return self._with_commented_row(batches, marked)

    def _quoted(self, text: str, line: int) -> list[Batch]:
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
                comments.append((end - len(texts), texts.popleft()))
                continue
            lines.append(end - len(texts))
            taken.clear()
            try:
                rows.append(next(reader))
                if len(taken) > 1:  # two stray quotes must not swallow the rows between them
                    next(csv.reader(taken, delimiter=self.delimiter, skipinitialspace=True, strict=True))
                    width = max(len(row) for row in rows[-2:])
                    if min(width, len(taken)) > 2 and {t.count(self.delimiter) for t in taken} == {width - 1}:
                        raise csv.Error
            except csv.Error:
                raise InputError("a quote opens here and is not closed in its cell", lines[-1]) from None
        batches = Batch.several_of_lists(pa.array(rows, pa.list_(pa.string())), np.array(lines, np.int64))
        return self._with_commented_row(batches, comments)

    def _with_commented_row(self, batches: list[Batch], comments: Iterable[tuple[int, str]]) -> list[Batch]:
        """Note the first comment that may be a row whose first cell starts with the comment mark."""
        width = max(batch.width for batch in batches)
        lines = (
            line
            for line, text in comments
            if line > TOP_LINES
            and re.match(r".\w", text)
            and text.strip().count(self.delimiter) == width - 1 > 0
        )
        return [replace(batches[0], commented_row=next(lines, 0)), *batches[1:]]


def comment_test(marks: str) -> Callable[[str], object]:
    """Tells whether a line is a comment."""
    return re.compile(f"(?!{_ERROR_CELL}){_comment_pattern(marks)}").match


def _comment_pattern(marks: str) -> str:
    # "#," starts a header whose first column is named "#".
    return rf" *(?:[{marks}](?:[^,;]|$)|```)" if marks else " *```"
