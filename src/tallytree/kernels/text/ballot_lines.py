"""Lines of ballots in, their marks out, in one pass: `3: 1,{2,3}`, `3 1 2=3 0` or `3: Ash > Birch = Cedar`.

A notation gives each byte its meaning. Any line that does not follow it exactly leaves the whole text to the
format's own reader, which repairs the line or says what is wrong with it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import inline, kernel
from tallytree.kernels.text.name_table import NameTable

_LETTER, _SPACE, _NEXT, _TIE, _OPEN, _CLOSE, _END, _OTHER = range(8)
_ZERO, _NINE, _BLANK, _NEWLINE, _RETURN = b"09 \n\r"
_ONE = np.uint64(1)  # positions are unsigned, so that indexing need not test for negative ones
_MOST_DIGITS = 9


@dataclass(frozen=True)
class Notation:
    after_count: bytes
    between_places: bytes
    between_tied: bytes = b""
    around_tied: bytes = b""  # the opening and the closing one
    comment_marks: bytes = b""
    numbered: bool = False  # whether candidates are given by number, and not by name
    not_in_names: bytes = b""
    needs_count: bool = True
    ends_in_zero: bool = False

    @cached_property
    def meanings(self) -> NDArray[np.uint8]:
        meanings = np.full(256, _OTHER, np.uint8)
        meanings[slice(_ZERO, _NINE + 1) if self.numbered else slice(_BLANK, None)] = _LETTER
        for characters, meaning in (
            (self.not_in_names + self.after_count, _OTHER),
            (b" ", _SPACE),
            (b"\r\n", _END),
            (self.between_places, _NEXT),
            (self.between_tied, _TIE),
            (self.around_tied[:1], _OPEN),
            (self.around_tied[1:], _CLOSE),
        ):
            meanings[list(characters)] = meaning
        return meanings


class BallotLines(NamedTuple):
    counts: NDArray[np.int32]
    sizes: NDArray[np.int32]  # by ballot: how many marks it has
    marked: NDArray[np.int32]  # by mark: a candidate's number or, with `names`, a position in those
    places: NDArray[np.int32]
    names: NameTable | None
    last_line: int  # that of the last ballot, from 0


def ballot_lines(text: NDArray[np.uint8], num_lines: int, notation: Notation) -> BallotLines | None:
    """`text` ends in a newline."""
    counts, sizes = np.empty((2, num_lines), np.int32)
    marked, places, stops = (np.empty(len(text) // 2 + 1, np.int32) for _ in range(3))
    is_comment = np.isin(np.arange(256), list(notation.comment_marks))
    form = notation.after_count[0], notation.needs_count, notation.numbered, notation.ends_in_zero
    ballots, marks, last_line = _parse(
        text, notation.meanings, is_comment, *form, counts, sizes, marked, stops, places
    )
    if ballots <= 0:
        return None
    names, marked = None if notation.numbered else NameTable(), marked[:marks]
    if names:
        marked = names.numbers(marked.view(np.uint32), stops[:marks].view(np.uint32), text)
    return BallotLines(counts[:ballots], sizes[:ballots], marked, places[:marks], names, last_line)


@kernel
def find_candidates(
    marked: NDArray[np.int32],
    sizes: NDArray[np.int32],
    candidate_of: NDArray[np.int32],
    choices: NDArray[np.int32],
) -> bool:
    """Fill in `choices`. False where a mark is for no candidate, or for one who is on its ballot already."""
    last_ballot, mark = np.full(candidate_of.max() + 1, -1, np.int32), np.uint64(0)
    for ballot in range(len(sizes)):
        for _ in range(sizes[ballot]):
            choice = candidate_of[np.uint32(marked[mark])] if marked[mark] < len(candidate_of) else -1
            if choice < 0 or last_ballot[np.uint32(choice)] == ballot:
                return False
            choices[mark], last_ballot[np.uint32(choice)] = choice, ballot
            mark += _ONE
    return True


@inline
def _number(text: NDArray[np.uint8], at: np.uint64) -> tuple[np.uint64, int]:
    """Where the digits end, and their number, or -1 where they are none, too many or have a 0 in front."""
    start, number = at, 0
    while _ZERO <= text[at] <= _NINE:
        number = number * 10 + int(text[at]) - _ZERO
        at += _ONE
    is_plain = 0 < at - start <= _MOST_DIGITS and (text[start] != _ZERO or at - start == 1)
    return at, number if is_plain else -1


@inline
def _past_spaces(text: NDArray[np.uint8], meanings: NDArray[np.uint8], at: np.uint64) -> np.uint64:
    while meanings[text[at]] == _SPACE:
        at += _ONE
    return at


@kernel
def _parse(
    text: NDArray[np.uint8],
    meanings: NDArray[np.uint8],
    is_comment: NDArray[np.bool_],
    after_count: int,
    needs_count: bool,
    numbered: bool,
    ends_in_zero: bool,
    counts: NDArray[np.int32],
    sizes: NDArray[np.int32],
    marked: NDArray[np.int32],
    stops: NDArray[np.int32],
    places: NDArray[np.int32],
) -> tuple[int, int, int]:
    """Returns the numbers of ballots and marks, and the last ballot's line; or no ballots.

    Where candidates have names, `marked` and `stops` say where each name starts and stops.
    """
    at, mark, ballot, last_line = np.uint64(0), np.uint64(0), 0, 0
    for line in range(len(counts)):
        if is_comment[text[at]]:
            while meanings[text[at]] != _END and text[at]:
                at += _ONE
        elif meanings[text[at]] != _END:
            end, count = _number(text, at)
            if count > 0 and text[end] == after_count:
                at = end + _ONE
            elif needs_count:
                return 0, 0, 0
            else:
                count = -1
            at, first, place, in_tie = _past_spaces(text, meanings, at), mark, 0, False
            goes_on = count < 0 or meanings[text[at]] != _END
            while goes_on:
                if meanings[text[at]] == _OPEN and not in_tie:
                    at, in_tie = _past_spaces(text, meanings, at + _ONE), True
                if numbered:
                    at, number = _number(text, at)
                    if number < 0:
                        return 0, 0, 0
                    marked[mark] = number
                else:
                    if meanings[text[at]] != _LETTER:
                        return 0, 0, 0
                    marked[mark] = at
                    while meanings[text[at]] <= _SPACE:
                        at += _ONE
                    while text[at - _ONE] == _BLANK:
                        at -= _ONE
                    stops[mark] = at
                places[mark] = place
                mark += _ONE
                at = _past_spaces(text, meanings, at)
                if meanings[text[at]] == _CLOSE and in_tie:
                    at, in_tie = _past_spaces(text, meanings, at + _ONE), False
                meaning = meanings[text[at]]
                goes_on = meaning in (_NEXT, _TIE)
                if goes_on:
                    at = _past_spaces(text, meanings, at + _ONE)
                    place += meaning == _NEXT and not in_tie
            if ends_in_zero:
                if (
                    mark == first
                    or marked[mark - _ONE]
                    or (mark - first > 1 and places[mark - _ONE - _ONE] == place)
                ):
                    return 0, 0, 0
                mark -= _ONE
            if in_tie:
                return 0, 0, 0
            counts[ballot], sizes[ballot], last_line = abs(count), mark - first, line
            ballot += 1
        at += np.uint64(text[at] == _RETURN)
        if text[at] != _NEWLINE:
            return 0, 0, 0
        at += _ONE
    return ballot, int(np.int64(mark)), last_line
