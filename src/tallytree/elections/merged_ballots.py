"""Ballots in a form that keeps no trace of the file's order: candidates by name, equal ballots as one row."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tallytree.elections.ballots import Ballots
from tallytree.kernels.schulze.marks import NO_OPINION, Marks

# How a mark follows the one before it.
_NEXT_PLACE, _TIED, _ASIDE = range(3)
_KIND_SHIFT = 30


def merged(ballots: Ballots) -> Ballots:
    """Rows are sorted mark by mark: a new place before a tie before no opinion, and then by name."""
    by_name = sorted(range(len(ballots.candidates)), key=ballots.candidates.__getitem__)
    offsets, choices, places, counts = ballots.marks
    choices = np.argsort(by_name).astype(np.int32)[choices]
    rows = np.repeat(np.arange(len(counts)), np.diff(offsets))
    order = np.lexsort((choices, places.view(np.uint32), rows))
    choices, places = choices[order], places[order]
    tied = (np.diff(places, prepend=0) == 0) & (np.diff(rows, prepend=-1) == 0)
    kinds = np.where(places == NO_OPINION, _ASIDE, np.where(tied, _TIED, _NEXT_PLACE))
    text = (kinds << _KIND_SHIFT | choices).astype(">u4").tobytes()

    voters: Counter[bytes] = Counter()
    for (start, stop), count in zip(pairwise((offsets * 4).tolist()), counts.tolist(), strict=True):
        if count:
            voters[text[start:stop]] += count
    distinct = sorted(voters)
    marks = _marks(distinct, [voters[row] for row in distinct])
    return replace(ballots, candidates=tuple(ballots.candidates[at] for at in by_name), marks=marks)


def _marks(rows: list[bytes], counts: list[int]) -> Marks:
    lengths = np.array([len(row) // 4 for row in rows], np.int64)
    offsets = np.concatenate(([0], np.cumsum(lengths)))
    kinds, choices = np.divmod(np.frombuffer(b"".join(rows), ">u4"), 1 << _KIND_SHIFT)
    opened = np.concatenate(([0], np.cumsum(kinds == _NEXT_PLACE)))
    places = np.where(kinds == _ASIDE, NO_OPINION, opened[1:] - np.repeat(opened[offsets[:-1]], lengths) - 1)
    return Marks(offsets, choices.astype(np.int32), places.astype(np.int32), np.array(counts, np.int64))
