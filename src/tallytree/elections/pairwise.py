"""An election given as its head-to-head counts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike, NDArray

from tallytree.elections.candidates import checked_candidates
from tallytree.elections.frames import aligned_matrix
from tallytree.elections.origin import NO_ORIGIN, Origin
from tallytree.elections.voter_counts import decimal_counts
from tallytree.errors import InputError
from tallytree.io.reading import Reading
from tallytree.labels import column_labels


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Pairwise:
    """An election given as its head-to-head counts.

    Args:
        matrix: `matrix[i, j]` voters prefer candidate i to candidate j. The diagonal is ignored. A frame's
            rows are matched with its columns by their labels.
        candidates: The columns' names. By default a frame's own, and an array's positions from 0.

    `read_ballots` sets `reading`, `warnings` and `origin`, which describe the file. `largest_count` is the
    largest number in the matrix. Counts with decimals are held as whole numbers of their last place, which
    `decimals` gives.

    >>> tt.rank(tt.Pairwise([[0, 6, 4], [3, 0, 7], [5, 2, 0]], ["Ash", "Birch", "Cedar"])).ranking
    [['Ash'], ['Birch'], ['Cedar']]
    """

    matrix: NDArray[Any]
    candidates: tuple[str, ...]
    reading: Reading | None
    warnings: tuple[str, ...]
    origin: Origin
    decimals: int
    largest_count: int = field(init=False)

    def __init__(
        self,
        matrix: ArrayLike,
        candidates: Iterable[object] | None = None,
        *,
        reading: Reading | None = None,
        warnings: Iterable[str] = (),
        origin: Origin = NO_ORIGIN,
        decimals: int = 0,
    ) -> None:
        if column_labels(matrix) is not None:
            matrix, candidates = aligned_matrix(matrix, candidates)
        counts, largest, more = decimal_counts(matrix, "a pairwise matrix")
        if counts.ndim != 2 or counts.shape[0] != counts.shape[1]:
            raise InputError(f"a pairwise matrix must be square, and this one has shape {counts.shape}")
        vars(self).update(
            matrix=counts,
            candidates=checked_candidates(candidates, len(counts)),
            reading=reading,
            warnings=tuple(warnings),
            origin=origin,
            decimals=decimals + more,
            largest_count=largest,
        )

    def __repr__(self) -> str:
        return f"<Pairwise: {len(self.candidates):,} candidates>"
