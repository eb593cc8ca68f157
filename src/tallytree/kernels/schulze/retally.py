"""The tally of the same ballots under many sets of counts, which resampling needs.

The tally is linear in the counts. So a log of battles takes one step for each row, and dense ballots take a
product of matrices, in floats that hold every sum exactly.
"""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.schulze.dispatch import tally_cells
from tallytree.kernels.schulze.marks import Marks, are_pairs
from tallytree.kernels.schulze.plain import place_table

# The most cells in the ballots' table of places, and in the tallies of one batch.
_MOST_CELLS = 1 << 25


class Retally:
    def __init__(self, marks: Marks, size: int, voters: int, unranked_last: bool) -> None:
        self._marks, self._size = marks, size
        self._of_pairs = not unranked_last and are_pairs(marks)
        dense = (
            not (self._of_pairs or tally_cells(marks, size)[1]) and len(marks.counts) * size <= _MOST_CELLS
        )
        self._places = place_table(marks, size, unranked_last) if dense else None
        self._float = np.float32 if voters < 2**24 else np.float64
        self.applies = (self._of_pairs or dense) and voters < 2**53 and size**2 <= _MOST_CELLS // 32
        self.batch = min(_MOST_CELLS // max(size**2, len(marks.counts)), 250 if dense else 16)

    def __call__(self, counts: NDArray[np.int64], holds: np.ufunc) -> NDArray[np.int64]:
        """For each row of `counts`, the voters for whom `holds(the row's place, the column's)`."""
        size, tallies = self._size, np.empty((len(counts), self._size, self._size), np.int64)
        if self._places is not None:
            weights, truths = counts.astype(self._float), np.empty(self._places.shape, self._float)
            for own in range(size):
                tallies[:, own] = weights @ holds(self._places[:, [own]], self._places, out=truths)
            return tallies
        offsets, choices, places, _ = self._marks
        rivals = np.arange(len(choices)) ^ 1
        chosen = holds(places, places[rivals])
        cells = (choices.astype(np.intp) * size + choices[rivals])[chosen]
        rows = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))[chosen]
        for tally, own_counts in zip(tallies, counts, strict=True):
            tally.ravel()[:] = np.bincount(cells, own_counts[rows], size**2)
        return tallies
