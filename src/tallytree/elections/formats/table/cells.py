"""A ballot table's cells as codes, so that each distinct text is looked at once."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.formats.table import vocabulary
from tallytree.errors import InputError
from tallytree.io.body import Body
from tallytree.io.numbers import NUMBER
from tallytree.io.reading import Findings
from tallytree.io.table import Batch, Row
from tallytree.limits import check_memory

_LAST_ROWS = 12
_MOST_LAST_CELLS = 1000
_BYTES_PER_CELL = 16


class Kind(IntEnum):
    NO_MARK = 0
    NO_OPINION = 1
    FILLER = 2  # no mark among ranks, and perhaps a name among names
    NUMBER = 3
    WORDED_RANK = 4
    TEXT = 5


class Cells:
    """`codes[column, row]` is a position in `texts`. The `skipped` columns are held as if they were empty."""

    def __init__(self, body: Body, skipped: Sequence[int], findings: Findings, ranks: bool = False) -> None:
        """`ranks` says that the cells are known to be ranks, however they are worded."""

        def encoded(batch: Batch) -> tuple[NDArray[np.bool_], pa.DictionaryArray, int, list[Row], int]:
            read = ~np.isin(np.arange(batch.width), skipped)
            cells = batch.cells if read.all() else batch.cells.filter(np.repeat(read, len(batch)))
            short = int((batch.sizes < body.width).sum())
            last = range(len(batch))[-min(_LAST_ROWS, _MOST_LAST_CELLS // batch.width + 1) :]
            return read, cells.dictionary_encode(), short, list(map(batch.row, last)), len(batch)

        parts = list(body.map(encoded, findings, ragged=not body.header))
        if not parts:
            raise InputError("there are no ballots")
        self.body, self.findings = body, findings
        self._ranks = ranks
        self._kept: NDArray[np.intp] | None = None
        self.short_rows = sum(part[2] for part in parts)
        self.last_rows = parts[-1][3]
        dictionaries = [pa.array([""]), *(part[1].dictionary for part in parts)]
        merged = pa.chunked_array(dictionaries).cast(pa.large_string()).combine_chunks().dictionary_encode()
        self.texts: pa.Array = merged.dictionary
        self.num_rows = sum(part[4] for part in parts)
        width = body.width if body.header else max(len(part[0]) for part in parts)
        check_memory(width * self.num_rows * _BYTES_PER_CELL, "this table")
        self.codes = np.zeros((width, self.num_rows), np.min_scalar_type(-len(self.texts)))
        recoded, row = merged.indices.to_numpy().astype(self.codes.dtype)[1:], 0
        while parts:
            read, cells, _, _, size = parts.pop(0)
            columns = np.flatnonzero(read[:width])
            codes = recoded.take(cells.indices.to_numpy()).reshape(-1, size)
            self.codes[columns, row : row + size] = codes[: len(columns)]
            recoded, row = recoded[len(cells.dictionary) :], row + size

    @cached_property
    def plain(self) -> pa.Array:
        """Lower case, with full-width forms made plain and accents apart, which Arrow 25 cannot compose."""
        return pc.utf8_lower(pc.utf8_normalize(self.texts, "NFKD"))

    @cached_property
    def kinds(self) -> NDArray[np.int8]:
        """The kind of each text."""
        tests = {
            Kind.NO_MARK: pc.is_in(self.plain, pa.array(vocabulary.NO_MARKS)),
            Kind.NO_OPINION: pc.equal(self.plain, vocabulary.NO_OPINION),
            Kind.FILLER: pc.is_in(self.plain, pa.array(vocabulary.FILLERS)),
            Kind.NUMBER: pc.match_substring_regex(self.plain, NUMBER),
            Kind.WORDED_RANK: pc.match_substring_regex(
                self.plain,
                normalize("NFKD", f"{vocabulary.WORDED_RANK}|{vocabulary.SPELLED_RANK}")
                + f"|{vocabulary.ANY_WORDED_RANK}" * self._ranks,
            ),
        }
        return np.select(list(map(np.asarray, tests.values())), list(tests), Kind.TEXT).astype(np.int8)

    @cached_property
    def numerals(self) -> pa.Array:
        """Each text with a rank in words put as its number."""
        worded = self.kinds == Kind.WORDED_RANK
        words = self.plain.filter(worded)
        digits = pc.struct_field(pc.extract_regex(words, "(?P<number>[0-9]+)"), "number")
        spelled = pc.struct_field(pc.extract_regex(words, normalize("NFKD", vocabulary.SPELLED_RANK)), "word")
        places = pc.add(pc.index_in(spelled, pa.array(vocabulary.ORDINALS)), 1).cast(digits.type)
        return pc.replace_with_mask(self.plain, worded, pc.coalesce(digits, places))

    @cached_property
    def sizes(self) -> NDArray[np.float64]:
        """Roughly the number in each text, or NaN: enough to tell ranks from other numbers."""
        numerals = pc.replace_substring(self.numerals, ",", ".")
        simple = pc.match_substring_regex(numerals, r"^[-+]?[0-9]+(\.[0-9]*)?(e[-+]?[0-9]+)?$")
        return np.asarray(pc.if_else(simple, numerals, "nan").cast(pa.float64()))

    @cached_property
    def tallies(self) -> NDArray[np.intp]:
        """Kinds × columns: how many cells of the kind the column has."""
        kinds = self.kinds[self.codes]
        return np.array([np.count_nonzero(kinds == int(kind), axis=1) for kind in Kind])

    def keep(self, rows: NDArray[np.bool_]) -> None:
        """Drop the other rows, before the cells are tallied."""
        self._kept = np.flatnonzero(rows) if self._kept is None else self._kept[rows]
        self.codes, self.num_rows = self.codes[:, rows], len(self._kept)

    def line(self, row: int) -> int:
        return self.body.line(row if self._kept is None else int(self._kept[row]))

    def uses(self, columns: Sequence[int]) -> NDArray[np.intp]:
        """How often each text occurs in the columns."""
        codes = self.codes[list(columns)].ravel()
        steps = np.array_split(codes, len(codes) // max(1 << 18, len(self.texts)) + 1)
        return sum((np.bincount(step, minlength=len(self.texts)) for step in steps), np.zeros(1, np.intp))

    def first(self, columns: Sequence[int], faulty: NDArray[Any]) -> tuple[int, int]:
        """The line and the column of the first cell whose text is `faulty`."""
        found = faulty[self.codes[list(columns)]]
        row = int(found.any(axis=0).argmax())
        return self.line(row), columns[int(found[:, row].argmax())]

    def count_no_marks(self, uses: NDArray[np.intp], blank: NDArray[np.bool_], findings: Findings) -> None:
        for code in np.flatnonzero(blank & (uses > 0)).tolist():
            what = f'"{self.plain[code].as_py()}"' if code else "empty"
            findings.repairs[f"{what} cells read as no mark"] += int(uses[code])
