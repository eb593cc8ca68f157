"""An election's ballots, checked and ready to count."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallytree.arguments import check_type, checked_positions
from tallytree.elections.battle_arrays import checked_battles, warnings_about
from tallytree.elections.candidates import Numbered, candidates_at, checked_candidates
from tallytree.elections.frames import aligned_cells, aligned_ranks
from tallytree.elections.options import Unranked
from tallytree.elections.origin import NO_ORIGIN, Origin
from tallytree.elections.voter_counts import as_votes, decimal_counts, total
from tallytree.errors import InputError
from tallytree.io.reading import Reading
from tallytree.kernels.schulze.marks import NO_OPINION, Marks, with_pairs_merged
from tallytree.kernels.sparse import battles as battle_rows
from tallytree.kernels.sparse.pairs import Battles
from tallytree.kernels.sums import exact_sum
from tallytree.labels import rows_aligned
from tallytree.words import in_full


class Ballot(NamedTuple):
    """One ballot, with candidates by their position in `Ballots.candidates`."""

    tiers: list[list[int]]
    no_opinion: list[int]
    voters: int | float


@dataclass(frozen=True, eq=False, repr=False)
class Ballots:
    """An election's ballots. Make them with `read_ballots`, `from_ranks` or `from_battles`, not directly.

    Attributes:
        candidates: Their names.
        unranked: The file's own rule for candidates that a ballot leaves out, if it states one.
        withdrawn: The candidates that the file itself takes out of the count.
        reading: How the file was read, and what was assumed. None if there was no file.
        warnings: What was unusual in the input.

    `marks`, `decimals` and `origin` are for tallytree's own use. Indexing and iterating give the rows,
    with each candidate as a position in `candidates`.

    >>> ballots = tt.read_ballots("examples/lunch.txt")
    >>> ballots.candidates, ballots.num_voters
    (('Soup', 'Tacos', 'Curry', 'Noodles'), 25)
    >>> ballots[0]
    Ballot(tiers=[[0], [1], [2], [3]], no_opinion=[], voters=8)
    """

    candidates: Sequence[str]
    marks: Marks
    unranked: Unranked | None = None  # the file's own rule, where it states one
    withdrawn: tuple[str, ...] = ()  # candidates that the file itself takes out of the count
    reading: Reading | None = None
    warnings: tuple[str, ...] = ()
    origin: Origin = NO_ORIGIN
    decimals: int = 0  # the marks' counts are in units of this decimal place

    def __post_init__(self) -> None:
        if not isinstance(self.marks, Marks):
            raise InputError("make Ballots with read_ballots, or with Ballots.from_ranks from an array")
        check_type(self.candidates, Sized, "candidates", "a tuple of names")
        if self.total_count == 0:
            raise InputError("there are no ballots")
        if not isinstance(self.candidates, Numbered):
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
        """Make ballots from an array of ranks.

        Args:
            ranks: A row for each voter and a column for each candidate. Smaller is better, equal numbers
                tie, and NaN is unranked.
            candidates: The columns' names. By default a frame's own, and an array's positions from 0.
            counts: How many voters cast each row, or its share of the votes, such as 0.45. By default one.
            no_opinion: A mask of the same shape as `ranks`. Where it is true, that candidate stays out of
                that voter's comparisons.

        >>> ballots = tt.Ballots.from_ranks([[1, 2, 3], [np.nan, 1, 2]], ["Ash", "Birch", "Cedar"], [2, 3])
        >>> tt.rank(ballots).ranking
        [['Birch'], ['Cedar'], ['Ash']]
        """
        from tallytree.kernels.schulze.ranks_to_marks import marks_from_ranks

        ranks, candidates = aligned_ranks(ranks, candidates)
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
        given = np.ones(len(table), np.int64) if counts is None else counts
        weights, _, decimals = decimal_counts(given, "counts")
        if weights.shape != (len(table),):
            raise InputError(f"counts must hold one number for each of the {len(table):,} rows of ranks")
        mask = None if no_opinion is None else _checked_mask(no_opinion, table.shape)
        return cls(names, marks_from_ranks(table, mask, weights.astype(np.int64)), decimals=decimals)

    @property
    def num_voters(self) -> int | float:
        """How many voters cast the ballots, blank ones included. It has decimals where the counts have."""
        return as_votes(self.total_count, self.decimals)

    @classmethod
    def from_battles(
        cls,
        winners: ArrayLike,
        losers: ArrayLike,
        candidates: Iterable[object] | int | None = None,
        counts: ArrayLike | None = None,
        *,
        tied: ArrayLike | None = None,
    ) -> "Ballots":
        """Make ballots from arrays of winners and losers. Each row compares those two and no others.

        Contiguous arrays of `int32` are not copied, so leave them unchanged while the ballots are in use.

        Args:
            winners: Each battle's winner, as a position among the candidates, from 0.
            losers: Each battle's loser.
            candidates: Their names, or how many there are. Without names, each is called by its position,
                and by default they end at the highest that occurs.
            counts: How many times each row happened, or its weight, which may have decimals. By default once.
            tied: True for each row that was a draw.

        >>> ballots = tt.Ballots.from_battles([0, 2, 2], [1, 0, 1], ["Ash", "Birch", "Cedar"])
        >>> tt.rank(ballots).ranking
        [['Cedar'], ['Ash'], ['Birch']]
        """
        decimals = 0
        if counts is not None:
            counts, _, decimals = decimal_counts(rows_aligned(counts, winners), "counts")
        names, battles = checked_battles(winners, losers, candidates, counts, tied)
        return BattleLog.of(names, battles, warnings_about(names, battles), decimals)

    @cached_property
    def total_count(self) -> int:
        """The sum of the marks' counts. For tallytree's own use."""
        return total(self.marks.counts, self.decimals)

    @cached_property
    def short_marks(self) -> Marks:
        """The same votes as `marks`, in fewer rows where that is quick to do. For tallytree's own use."""
        return with_pairs_merged(self.marks, len(self.candidates))

    @cached_property
    def num_battles(self) -> int:
        """How many rows `battles` has. For tallytree's own use."""
        return battle_rows.num_battles(self.marks)

    @cached_property
    def battles(self) -> Battles:
        """The same votes where the unranked are ignored, two marks at a time. For tallytree's own use."""
        return battle_rows.battles_of_marks(self.marks)

    @property
    def are_battles(self) -> bool:
        """Whether they were read from a table with a row for each comparison of two."""
        return self.reading is not None and self.reading.layout == "battles"

    @property
    def tied_count(self) -> int:
        """The sum of the counts of the rows that put two candidates level, and mark no other.

        For tallytree's own use.
        """
        offsets, _, places, counts = self.marks
        pairs = np.flatnonzero(np.diff(offsets) == 2)
        return exact_sum(counts[pairs[places[offsets[pairs]] == places[offsets[pairs] + 1]]])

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
        return Ballot(list(by_place.values()), no_opinion, as_votes(counts[row], self.decimals))

    def __iter__(self) -> Iterator[Ballot]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        return f"<Ballots: {in_full(self.num_voters)} voters, {len(self.candidates):,} candidates>"

    def recast(self, counts: NDArray[np.int64]) -> "Ballots":
        """The same rows, with the voters shared out among them in another way. For tallytree's own use."""
        recast = copy(self)
        marks = self.marks._replace(counts=counts)
        vars(recast).update(marks=marks, short_marks=marks)
        vars(recast).pop("battles", None)
        return recast

    def only(self, positions: ArrayLike) -> "Ballots":
        """The same ballots, as if only some of the candidates had stood.

        Args:
            positions: Those candidates' positions in `candidates`, in the order wanted.

        >>> tt.read_ballots("examples/lunch.txt").only([2, 0]).candidates
        ('Curry', 'Soup')
        """
        from tallytree.kernels.schulze.ranks_to_marks import marks_among

        kept = checked_positions(positions, len(self.candidates), "positions")
        names = candidates_at(self.candidates, kept)
        marks = marks_among(self.marks, kept, len(self.candidates))
        return replace(self, candidates=names, marks=marks, withdrawn=())


class BattleLog(Ballots):
    """Ballots that are held as battles. Marks take four times the room, so are made only when read."""

    @classmethod
    def of(
        cls, candidates: Sequence[str], battles: Battles, warnings: tuple[str, ...], decimals: int = 0
    ) -> "BattleLog":
        log, rows = object.__new__(cls), len(battles.winners)
        voters = total(battles.counts, decimals) if len(battles.counts) else rows
        if voters == 0:
            raise InputError("there are no battles")
        vars(log).update(candidates=candidates, unranked="ignored", warnings=warnings)
        vars(log).update(battles=battles, num_battles=rows, total_count=voters, decimals=decimals)
        return log

    @cached_property
    def marks(self) -> Marks:
        return battle_rows.marks_of(self.battles)

    @cached_property
    def short_marks(self) -> Marks:
        if self._has_marks or len(self) < 4 * len(self.candidates) ** 2:
            return with_pairs_merged(self.marks, len(self.candidates))
        return battle_rows.marks_of(battle_rows.merged(self.battles, len(self.candidates)))

    @property
    def are_battles(self) -> bool:
        return True

    @property
    def tied_count(self) -> int:
        winners, losers, tied, counts = self.battles
        rows = np.flatnonzero(tied)
        rows = rows[winners[rows] != losers[rows]]
        return exact_sum(counts[rows]) if len(counts) else len(rows)

    def __len__(self) -> int:
        return super().__len__() if self._has_marks else self.num_battles

    def only(self, positions: ArrayLike) -> Ballots:
        if self._has_marks:
            return super().only(positions)
        kept = checked_positions(positions, size := len(self.candidates), "positions")
        names = candidates_at(self.candidates, kept)
        if np.count_nonzero(np.bincount(kept % size)) != max(len(kept), 1):
            checked_candidates(names, len(names))  # which says who is there twice, or that nobody is
        return self.of(names, battle_rows.among(self.battles, kept, size), self.warnings, self.decimals)

    @property
    def _has_marks(self) -> bool:
        """A copy that `replace` makes has nothing else."""
        return "marks" in vars(self)


def _checked_mask(values: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    with suppress(TypeError, ValueError):
        if (mask := np.asarray(values, dtype=np.bool_)).shape == shape:
            return mask
    raise InputError(f"no_opinion must have the shape of ranks, {shape}")
