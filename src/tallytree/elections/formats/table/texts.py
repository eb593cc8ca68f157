"""The distinct texts of a ballot table, and what each is under the plan: no mark, a number or a word."""

from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.table import words
from tallytree.io.tables.numbers import NUMBER
from tallytree.kernels.threads import in_parallel

_STEPS_PER_MATCH = 10


class Kind(IntEnum):
    NO_MARK = 0
    NO_OPINION = 1
    FILLER = 2  # no mark among ranks, and perhaps a name among names
    NUMBER = 3
    WORDED_RANK = 4  # "2nd choice", "Least preferred", or one of `marks`
    NUMBERED = 5  # one number among other words: "2. sija", "3 points", and also "Plan 2"
    TEXT = 6


class Texts:
    """Text 0 is the empty one."""

    def __init__(self, written: pa.Array, plan: BallotOptions) -> None:
        self.written, self._plan = written, plan

    def __len__(self) -> int:
        return len(self.written)

    def __getitem__(self, code: int) -> str:
        return str(self.written[int(code)].as_py())

    def at(self, codes: NDArray[Any]) -> list[str]:
        return list(self.written.take(codes).to_pylist())

    def where(self, wanted: NDArray[np.bool_], most: int | None = None) -> list[str]:
        return self.at(np.flatnonzero(wanted)[:most])

    def as_numbers(self) -> "Texts":
        """The same texts in a column of counts, where `marks` and `no_mark` have no say."""
        has_words = self._plan.marks or self._plan.no_mark
        return Texts(self.written, BallotOptions.parse({})) if has_words else self

    @cached_property
    def plain(self) -> pa.Array:
        return _plain(self.written)

    def matching(self, pattern: str) -> NDArray[np.bool_]:
        return _matching(self.plain, pattern)

    @cached_property
    def kinds(self) -> NDArray[np.int8]:
        plan, number = self._plan, _matching(self._bare, NUMBER)
        given = _plain(pa.array([text.strip() for text in plan.no_mark], self.written.type))
        no_mark = np.asarray(pc.is_in(self.plain, given))
        if len(given):
            no_mark = no_mark | (number & np.isin(_sizes(self.plain), _sizes(given)))
        tests = [
            (Kind.NO_MARK, no_mark),
            (Kind.WORDED_RANK, np.asarray(self._places_in_marks.is_valid())),
            (Kind.NO_MARK, self.matching(words.NO_MARK)),
            (Kind.NO_OPINION, np.asarray(pc.equal(self.plain, words.NO_OPINION))),
            (Kind.FILLER, self.matching(words.FILLER)),
            (Kind.NUMBER, number),
            (Kind.WORDED_RANK, self.matching(f"{words.WORDED_RANK}|{words.SPELLED_RANK}")),
            (Kind.NUMBERED, self.matching(words.NUMBERED)),
        ]
        return np.select([test for _, test in tests], [kind for kind, _ in tests], Kind.TEXT).astype(np.int8)

    @cached_property
    def is_mark(self) -> NDArray[np.bool_]:
        """Whether the text can be read as a rank or a score. With `marks`, only those can."""
        known = np.asarray(self._places_in_marks.is_valid()) if self._plan.marks else self.kinds < Kind.TEXT
        return np.asarray(known & (self.kinds >= Kind.NUMBER))

    @cached_property
    def numerals(self) -> pa.Array:
        """Each text, with a rank in words put as its number."""
        worded = (self.kinds == Kind.WORDED_RANK) | (self.kinds == Kind.NUMBERED)
        places = self._places_in_marks.filter(worded).to_pylist()
        numbers = [
            str(words.rank_in(text) if place is None else place + 1)
            for text, place in zip(self.plain.filter(worded).to_pylist(), places, strict=True)
        ]
        return pc.replace_with_mask(self._bare, worded, pa.array(numbers, self.plain.type))

    @cached_property
    def sizes(self) -> NDArray[np.float64]:
        """Roughly the number in each number or worded rank, else NaN: enough to tell ranks from others."""
        return np.where(self.kinds >= Kind.NUMBER, _sizes(self.numerals), np.nan)

    @cached_property
    def _bare(self) -> pa.Array:
        adorned = self.matching("[%± ]|\\+/?-")
        bare = pc.replace_substring_regex(self.plain.filter(adorned), words.AFTER_A_SCORE, r"\1")
        return pc.replace_with_mask(self.plain, adorned, bare)

    @cached_property
    def _places_in_marks(self) -> pa.Array:
        marks = pa.array([text.strip() for text in self._plan.marks], self.written.type)
        return pc.index_in(self.plain, _plain(marks))


def _matching(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    def among(start: int, stop: int) -> NDArray[np.bool_]:
        return np.asarray(pc.match_substring_regex(texts[start:stop], pattern))

    return np.concatenate(in_parallel(among, len(texts), _STEPS_PER_MATCH))


def _plain(texts: pa.Array) -> pa.Array:
    """Lower case, with full-width forms made plain and accents apart, which Arrow 25 cannot compose."""
    return pc.utf8_lower(pc.utf8_normalize(texts, "NFKD"))


def _sizes(texts: pa.Array) -> NDArray[np.float64]:
    numerals = pc.replace_substring(texts, ",", ".")
    simple = pc.match_substring_regex(numerals, r"^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?$")
    return np.asarray(pc.if_else(simple, numerals, "nan").cast(pa.float64()))
