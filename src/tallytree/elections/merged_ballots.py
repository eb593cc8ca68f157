"""Ballots in a form that keeps no trace of the file's order: candidates by name, equal ballots as one row."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.cores import in_order
from tallytree.elections.ballots import Ballots
from tallytree.kernels.runs import joined, narrowed
from tallytree.kernels.schulze.marks import NO_OPINION, Marks

# How a mark follows the one before it.
_NEXT_PLACE, _TIED, _ASIDE = range(3)
_SIZE_OF_A_RUN = 1 << 17


def merged(ballots: Ballots) -> Ballots:
    """Rows are sorted mark by mark: a new place before a tie before no opinion, and then by name.

    Each row's marks are in that order too.
    """
    size, marks = len(ballots.candidates), ballots.short_marks
    by_name = sorted(range(size), key=ballots.candidates.__getitem__)
    position, word = np.argsort(by_name), np.min_scalar_type(3 * size).newbyteorder(">")
    # A run's rows, with two numbers below `size`, must fit one 63-bit key.
    runs = runs_of(marks, max(_SIZE_OF_A_RUN >> 63 - 2 * size.bit_length(), 1))
    words = joined(list(in_order(lambda run: _words(run, position).astype(word), runs)), word)
    buffers = [None, pa.py_buffer(marks.offsets * word.itemsize), pa.py_buffer(words.view(np.uint8))]
    rows = pa.Array.from_buffers(pa.large_binary(), len(marks.counts), buffers)
    order = pc.sort_indices(rows).to_numpy()
    order = order[marks.counts[order] > 0]
    rows = rows.take(order)
    firsts = np.flatnonzero(np.append(True, pc.not_equal(rows[1:], rows[:-1])))
    _, ends, text = rows.take(firsts).buffers()
    offsets = np.frombuffer(ends, np.int64, len(firsts) + 1) // word.itemsize
    words = np.frombuffer(text or b"", word, offsets[-1])
    counts = np.add.reduceat(marks.counts[order], firsts)
    decimals = ballots.decimals
    while decimals and not (counts % 10).any():  # as they would be read from a file of these rows
        counts, decimals = counts // 10, decimals - 1
    runs = runs_of(Marks(offsets, words, words, counts))
    choices, places = map(list, zip(*in_order(lambda run: _marks(run, size), runs), strict=True))
    marks = Marks(offsets, joined(choices, np.int32), joined(places, np.int32), counts)
    names = tuple(ballots.candidates[at] for at in by_name)
    return replace(ballots, candidates=names, marks=marks, decimals=decimals)


def runs_of(marks: Marks, size_of_a_row: int = 1) -> Iterator[Marks]:
    """The same ballots, a few at a time."""
    offsets, choices, places, counts = marks
    sizes = offsets + np.arange(len(offsets)) * size_of_a_row
    cuts = np.searchsorted(sizes, np.arange(0, sizes[-1], _SIZE_OF_A_RUN)).tolist()
    for start, stop in pairwise(dict.fromkeys([*cuts, len(counts)])):
        own = slice(offsets[start], offsets[stop])
        yield Marks(offsets[start : stop + 1] - offsets[start], choices[own], places[own], counts[start:stop])


def _words(run: Marks, position: NDArray[np.intp]) -> NDArray[np.int64]:
    """Each mark as one number, of its kind and its candidate's new position."""
    size, bits = len(position), len(position).bit_length()
    rows = np.repeat(np.arange(len(run.counts)), np.diff(run.offsets))
    keys = np.sort(
        (rows << bits | np.where(run.places == NO_OPINION, size, run.places)) << bits | position[run.choices]
    )
    tiers, mask = keys >> bits, (1 << bits) - 1
    kinds = np.where(tiers & mask == size, _ASIDE, np.diff(tiers, prepend=-1) == 0)
    return np.asarray(kinds * size + (keys & mask))


def _marks(run: Marks, size: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The choices and places of a run that holds such numbers instead."""
    kinds, choices = np.divmod(run.choices.astype(np.int32), size)
    opened = np.concatenate(([0], np.cumsum(kinds == _NEXT_PLACE)))
    places = opened[1:] - np.repeat(opened[run.offsets[:-1]], np.diff(run.offsets)) - 1
    return narrowed(choices), narrowed(np.where(kinds == _ASIDE, NO_OPINION, places))
