"""The rows of search runs in, each query's documents and ballots out.

A query's documents are numbered in the order of their names, so nothing depends on the order of the rows.
Sorting costs rows × log rows for each query, and needs no table of all names.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.contests.positional import highest_first
from tallytree.kernels.jit import kernel_unless_small, one_pass

Numbers = NDArray[np.int64]

# What a ballot may have. For each, `findings` gets the first row that shows it.
FINDINGS = ("repeat", "second start", "contradiction", "no order")
REPEAT, SECOND_START, CONTRADICTION, NO_ORDER = range(len(FINDINGS))
DROPPED = -1  # the choice of a repeated mark
_KEY_BYTES = 6  # a float holds them exactly
_STEPS_PER_ROW = 80


class Rows(NamedTuple):
    name_offsets: Numbers
    names: NDArray[np.uint8]
    ranks: NDArray[np.float32]
    scores: NDArray[np.float64]


class Lists(NamedTuple):
    """A stretch is adjacent rows of one ballot. Stretches lie by ballot, and ballots by query."""

    first_rows: Numbers  # by stretch
    first_marks: Numbers  # by stretch, and the end of the last
    first_stretches: Numbers  # by ballot, and the end of the last
    first_ballots: Numbers  # by query, and the end of the last


def _steps(start: int, stop: int, rows: Rows, *_: object) -> float:
    return _STEPS_PER_ROW * len(rows.scores)


@kernel_unless_small(_steps)
def fill_marks(
    start: int,
    stop: int,
    rows: Rows,
    lists: Lists,
    by_rank: bool,
    choices: NDArray[np.int32],
    places: NDArray[np.int32],
    sizes: Numbers,
    findings: Numbers,
) -> Numbers:
    """Fill in these queries' marks, best first, and their `sizes`. Gives a row that names each document."""
    stretches, marks = lists.first_stretches, lists.first_marks
    most = marks[stretches[lists.first_ballots[stop]]] - marks[stretches[lists.first_ballots[start]]]
    naming, num_named = np.empty(most, np.int64), 0
    for query in range(start, stop):
        first, last = lists.first_ballots[query], lists.first_ballots[query + 1]
        base = marks[stretches[first]]
        own = np.empty(marks[stretches[last]] - base, np.int64)
        for stretch in range(stretches[first], stretches[last]):
            for mark in range(marks[stretch], marks[stretch + 1]):
                own[mark - base] = lists.first_rows[stretch] + mark - marks[stretch]
        documents = _numbered_by_name(own, rows.name_offsets, rows.names)
        for at in range(len(own)):
            naming[num_named + documents[at]] = own[at]
        sizes[query] = documents.max() + 1
        num_named += sizes[query]
        marked_by = np.full(sizes[query], -1)
        for ballot in range(first, last):
            begin, end = marks[stretches[ballot]], marks[stretches[ballot + 1]]
            listed, named = own[begin - base : end - base], documents[begin - base : end - base]
            _fill_ballot(
                listed,
                named,
                rows,
                by_rank,
                choices[begin:end],
                places[begin:end],
                marked_by,
                findings,
                ballot,
            )
            findings[ballot, SECOND_START] = _second_start(listed, named, rows, findings[ballot, REPEAT])
    return naming[:num_named].copy()


@kernel_unless_small(one_pass)
def _fill_ballot(
    listed: Numbers,
    documents: Numbers,
    rows: Rows,
    by_rank: bool,
    choices: NDArray[np.int32],
    places: NDArray[np.int32],
    marked_by: Numbers,
    findings: Numbers,
    ballot: int,
) -> None:
    deciding, other, is_sorted = np.empty(len(listed)), np.empty(len(listed)), True  # the highest is best
    for at in range(len(listed)):
        rank, score = -float(rows.ranks[listed[at]]), rows.scores[listed[at]]
        deciding[at], other[at] = (rank, score) if by_rank else (score, rank)
        is_sorted = is_sorted and (at == 0 or deciding[at] <= deciding[at - 1])
    order = np.arange(len(listed)) if is_sorted else highest_first(deciding)
    place, level, worst, worst_above = 0, deciding[order[0]], np.inf, np.inf
    for mark in range(len(order)):
        at = order[mark]
        if marked_by[documents[at]] == ballot:
            choices[mark] = DROPPED
            if findings[ballot, REPEAT] < 0:
                findings[ballot, REPEAT] = listed[at]
            continue
        if deciding[at] != level:
            place, level, worst_above = place + 1, deciding[at], worst
        if other[at] > worst_above and findings[ballot, CONTRADICTION] < 0:
            findings[ballot, CONTRADICTION] = listed[at]
        choices[mark], places[mark], marked_by[documents[at]] = documents[at], place, ballot
        worst = min(worst, other[at])
    if deciding[order[0]] == deciding[order[-1]] and other.min() < other.max():
        findings[ballot, NO_ORDER] = listed[0]


@kernel_unless_small(one_pass)
def _second_start(listed: Numbers, documents: Numbers, rows: Rows, repeat: int) -> int:
    """The row that shows a list to be two under one name: it has the best rank again, and is no tie.

    Where all ranks are equal, only a `repeat` can show that.
    """
    best, has_ranks = 0, False
    for at in range(len(listed)):
        has_ranks = has_ranks or rows.ranks[listed[at]] != rows.ranks[listed[0]]
        if rows.ranks[listed[at]] < rows.ranks[listed[best]]:
            best = at
    if not has_ranks:
        return int(repeat)
    for at in range(best + 1, len(listed)):
        is_tie = rows.scores[listed[at]] == rows.scores[listed[best]] and documents[at] != documents[best]
        if rows.ranks[listed[at]] == rows.ranks[listed[best]] and not is_tie:
            return int(listed[at])
    return -1


@kernel_unless_small(one_pass)
def _numbered_by_name(rows: Numbers, offsets: Numbers, names: NDArray[np.uint8]) -> Numbers:
    """Each row's place among the distinct names. A group is sorted by the first bytes in which it differs."""
    order, keys = np.arange(len(rows)), np.empty(len(rows))
    is_first = np.zeros(len(rows), np.bool_)
    groups = [(0, len(rows), 0)]  # with how many bytes their names are known to share
    while groups:
        start, stop, known = groups.pop()
        first = offsets[rows[order[start]]]
        shared = longest = offsets[rows[order[start]] + 1] - first
        for at in range(start + 1, stop):
            begin = offsets[rows[order[at]]]
            length, same = offsets[rows[order[at]] + 1] - begin, known
            shared, longest = min(shared, length), max(longest, length)
            while same < shared and names[begin + same] == names[first + same]:
                same += 1
            shared = min(shared, same)
        if shared == longest:
            continue
        for at in range(start, stop):
            begin, end, key = offsets[rows[order[at]]] + shared, offsets[rows[order[at]] + 1], 0
            for byte in range(begin, begin + _KEY_BYTES):
                key = 256 * key + (int(names[byte]) if byte < end else 0)
            keys[at] = -key
        own, by_key, begin = order[start:stop].copy(), highest_first(keys[start:stop]), start
        for at in range(start, stop):
            order[at] = own[by_key[at - start]]
            if at + 1 == stop or keys[start + by_key[at - start]] != keys[start + by_key[at + 1 - start]]:
                if at > begin:
                    groups.append((begin, at + 1, shared + _KEY_BYTES))
                is_first[begin], begin = True, at + 1
    numbers, number = np.empty(len(rows), np.int64), 0
    for at in range(len(rows)):
        number += at > 0 and is_first[at]
        numbers[order[at]] = number
    return numbers
