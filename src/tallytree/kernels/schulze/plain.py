"""The tally and the strongest paths in NumPy, for an election that is too small to repay loading Numba."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.schulze.marks import NO_OPINION, Marks


def place_table(marks: Marks, size: int, unranked_last: bool) -> NDArray[np.float32]:
    """Ballots × candidates. NaN is neither above nor below anything, so it stands for a candidate who is not
    compared."""
    places = np.full((len(marks.counts), size), size if unranked_last else np.nan, np.float32)
    ballots = np.repeat(np.arange(len(places)), np.diff(marks.offsets))
    places[ballots, marks.choices] = np.where(marks.places == NO_OPINION, np.nan, marks.places)
    return places


def tally(marks: Marks, size: int, unranked_last: bool) -> NDArray[np.int64]:
    places = place_table(marks, size, unranked_last)
    return np.array([marks.counts @ (places[:, [own]] < places) for own in range(size)])


def close(cells: NDArray[Any]) -> None:
    for pivot in range(len(cells)):
        np.maximum(cells, np.minimum(cells[:, [pivot]], cells[pivot]), out=cells)
    np.fill_diagonal(cells, 0)
