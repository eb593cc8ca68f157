"""An election's ballots, checked and ready to count."""

from collections.abc import Iterable, Iterator, Sized
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallytree.arguments import check_type, checked_positions
from tallytree.elections.candidates import checked_candidates
from tallytree.elections.counts import checked_counts, total
from tallytree.elections.fingerprint import Fingerprint
from tallytree.elections.frames import aligned_cells, aligned_ranks
from tallytree.elections.options import Unranked
from tallytree.elections.origin import NO_ORIGIN, Origin
from tallytree.errors import InputError
from tallytree.io.reading import Reading
from tallytree.kernels.schulze.marks import NO_OPINION, Marks, with_pairs_merged
from tallytree.labels import rows_aligned


class Ballot(NamedTuple):
    """One ballot, with candidates by their position in `Ballots.candidates`."""

    tiers: list[list[int]]
    no_opinion: list[int]
    voters: int


@dataclass(frozen=True, eq=False, repr=False)
class Ballots:
    """Make them with `read_ballots` or `Ballots.from_ranks`."""

    candidates: tuple[str, ...]
    marks: Marks
    unranked: Unranked | None = None  # the file's own rule, where it states one
    withdrawn: tuple[str, ...] = ()  # candidates that the file itself takes out of the count
    reading: Reading | None = None
    warnings: tuple[str, ...] = ()
    fingerprint: Fingerprint | None = None
    origin: Origin = NO_ORIGIN

    def __post_init__(self) -> None:
        if not isinstance(self.marks, Marks):
            raise InputError("make Ballots with read_ballots, or with Ballots.from_ranks from an array")
        check_type(self.candidates, Sized, "candidates", "a tuple of names")
        if self.num_voters == 0:
            raise InputError("there are no ballots")
        checked_candidates(self.candidates, len(self.candidates))

    @classmethod
    def from_ranks(
        cls,
        ranks: ArrayLike,
        candidates: Iterable[object] | None = None,
        counts: ArrayLike | None = None,
        *,
        no_opinion: ArrayLike | None = None,
    ) -> "Ballots":
        """Ballots from a voters × candidates array: smaller is better, and NaN is unranked.

        `counts` says how many voters cast each row. Where the mask `no_opinion` is true, that
        candidate stays out of that voter's comparisons. Without `candidates`, they are named by their
        positions, even in a frame: `read_ballots` takes a frame's own names.
        """
        from tallytree.kernels.schulze.ranks_to_marks import marks_from_ranks

        ranks, candidates, warnings = aligned_ranks(ranks, candidates)
        counts, no_opinion = rows_aligned(counts, ranks), aligned_cells(no_opinion, ranks)
        try:
            table = np.asarray(ranks)
            if table.dtype.kind not in "iuf":
                table = np.asarray(ranks, dtype=np.float64)
        except (TypeError, ValueError):
            cause = "ranks must be numbers in rows of one length, with NaN for unranked"
            raise InputError(f"{cause}; read_ballots takes a file, or a frame with other columns") from None
        if table.ndim != 2:
            raise InputError(f"ranks must be voters × candidates, and these have shape {table.shape}")
        names = checked_candidates(candidates, table.shape[1])
        weights = np.ones(len(table), np.int64) if counts is None else checked_counts(counts, "counts")[0]
        if weights.shape != (len(table),):
            raise InputError(f"counts must hold one number for each of the {len(table):,} rows of ranks")
        mask = None if no_opinion is None else _checked_mask(no_opinion, table.shape)
        return cls(names, marks_from_ranks(table, mask, weights.astype(np.int64)), warnings=tuple(warnings))

    @cached_property
    def num_voters(self) -> int:
        return total(self.marks.counts)

    @cached_property
    def short_marks(self) -> Marks:
        """The same votes as `marks`, in fewer rows where that is quick to do."""
        return with_pairs_merged(self.marks, len(self.candidates))

    @property
    def are_battles(self) -> bool:
        """Whether they were read from a table with a row for each comparison of two."""
        return self.reading is not None and self.reading.layout == "battles"

    def __len__(self) -> int:
        """The number of rows, each of which may stand for many voters."""
        return len(self.marks.counts)

    def __getitem__(self, row: int) -> Ballot:
        row = range(len(self))[row]
        offsets, choices, places, counts = self.marks
        span = slice(offsets[row], offsets[row + 1])
        by_place: dict[int, list[int]] = {}
        for place, choice in sorted(zip(places[span].tolist(), choices[span].tolist(), strict=True)):
            by_place.setdefault(place, []).append(choice)
        no_opinion = by_place.pop(NO_OPINION, [])
        return Ballot(list(by_place.values()), no_opinion, int(counts[row]))

    def __iter__(self) -> Iterator[Ballot]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        return f"<Ballots: {self.num_voters:,} voters, {len(self.candidates):,} candidates>"

    def recast(self, counts: NDArray[np.int64]) -> "Ballots":
        """The same rows, with the same number of voters shared out among them in another way."""
        recast = copy(self)
        marks = self.marks._replace(counts=counts)
        vars(recast).update(marks=marks, short_marks=marks)
        return recast

    def only(self, positions: ArrayLike) -> "Ballots":
        """The same ballots, had only the candidates at these positions stood, in this order."""
        from tallytree.kernels.schulze.ranks_to_marks import marks_among

        kept = checked_positions(positions, len(self.candidates), "positions")
        names = tuple(self.candidates[position] for position in kept)
        marks = marks_among(self.marks, kept, len(self.candidates))
        return replace(self, candidates=names, marks=marks, withdrawn=())


def _checked_mask(values: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    with suppress(TypeError, ValueError):
        if (mask := np.asarray(values, dtype=np.bool_)).shape == shape:
            return mask
    raise InputError(f"no_opinion must have the shape of ranks, {shape}")
