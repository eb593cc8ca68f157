"""An election under its rules, and the kernels' steps that count it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallytree.cores import num_threads
from tallytree.elections.ballots import Ballots
from tallytree.elections.candidates import candidates_at
from tallytree.elections.options import RRF_K, Strength, Unranked
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.report import Link, Votes
from tallytree.elections.voter_counts import as_vote_array, as_votes
from tallytree.errors import InputError
from tallytree.kernels import cuda
from tallytree.kernels.backend import Backend, Ran, run_on
from tallytree.kernels.schulze import dispatch
from tallytree.kernels.schulze.marks import NO_OPINION, Marks
from tallytree.kernels.schulze.matrix import Matrix, to_array
from tallytree.kernels.schulze.strengths import Links, links_of
from tallytree.limits import check_limit, check_memory, limits
from tallytree.options import BackendChoice
from tallytree.progress import advance, stage

if TYPE_CHECKING:
    from tallytree.kernels.sparse.dispatch import Record
    from tallytree.kernels.sparse.pairs import PairTable

# Up to this size the counts are kept from the tally; a larger matrix is tallied again if it is asked for.
# No count of this size is sparse.
KEPT_CANDIDATES = 2048
# What one CPU core does in a second.
_CELLS_PER_SECOND = 4e10
_RANKED_PAIRS_PER_SECOND = 1e8
_MARKS_PER_SECOND = 2e8
_SPARSE_BATTLES_PER_SECOND, _SPARSE_CANDIDATES_PER_SECOND = 1e7, 2e6

Found = TypeVar("Found")


@dataclass(eq=False)
class Tally:
    election: Ballots | Pairwise
    strength: Strength
    unranked: Unranked
    backend: BackendChoice
    timings: dict[str, float] = field(default_factory=dict)
    _pairwise: NDArray[Any] | None = None
    _ties: NDArray[Any] | None = None
    rrf_k: int = RRF_K

    @property
    def candidates(self) -> Sequence[str]:
        return self.election.candidates

    @property
    def size(self) -> int:
        return len(self.candidates)

    @property
    def is_sparse(self) -> bool:
        """Whether the count follows the pairs that met, and makes no matrix. That changes no result."""
        election, size = self.election, self.size
        if not (isinstance(election, Ballots) and self.unranked == "ignored"):
            return False
        if size > limits().max_matrix_candidates:
            return True
        return size > KEPT_CANDIDATES and (
            election.are_battles
            or election.num_battles / _SPARSE_BATTLES_PER_SECOND < size**2 / _RANKED_PAIRS_PER_SECOND
        )

    def check_matrix_limit(self) -> None:
        check_limit("max_matrix_candidates", self.size, "candidates")

    @property
    def decimals(self) -> int:
        """All counts here are whole numbers of this decimal place."""
        return self.election.decimals

    def votes(self, count: Any) -> Votes:
        """One of those counts, as it is reported."""
        return as_votes(count, self.decimals)

    def ballots(self, option: str = "method") -> Ballots:
        """For an option whose value needs them."""
        if not isinstance(self.election, Ballots):
            cause = f"this {option.replace('_', ' ')} needs ballots, and a pairwise matrix has none"
            raise InputError(cause, option=option)
        return self.election

    def names(self, positions: ArrayLike) -> list[str]:
        return list(candidates_at(self.candidates, positions))

    def among(self, positions: ArrayLike) -> "Tally":
        """The tally, had only these candidates stood, in this order."""
        kept = np.asarray(positions, np.int64)
        if np.array_equal(kept, np.arange(self.size)):
            return self
        election, cells = self.election, np.ix_(kept, kept)
        if isinstance(election, Ballots):
            election = election.only(kept)
        else:
            election = replace(election, matrix=election.matrix[cells], candidates=tuple(self.names(kept)))
        counts = None if self._pairwise is None else self._pairwise[cells]
        return replace(self, election=election, _pairwise=counts, _ties=None)

    def under(self, strength: Strength | None = None, unranked: Unranked | None = None) -> "Tally":
        """The same election with timings of its own and any other rules. Counts that still hold are kept."""
        strength, unranked = strength or self.strength, unranked or self.unranked
        counts = self._pairwise if unranked == self.unranked else None
        return Tally(self.election, strength, unranked, self.backend, {}, counts, rrf_k=self.rrf_k)

    def counts_among(self, positions: ArrayLike) -> NDArray[Any]:
        """A few candidates' part of the pairwise matrix, without the rest of it."""
        kept = np.asarray(positions, np.int64)
        if self.is_sparse:
            from tallytree.kernels.sparse.dispatch import counts_among

            return counts_among(self.ballots().battles, self.size, kept)
        return self.among(kept).pairwise() if self._pairwise is None else self._pairwise[np.ix_(kept, kept)]

    def head_to_head(self, position: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """One candidate's row and column of the pairwise matrix, without the rest of it."""
        election = self.election
        if isinstance(election, Pairwise):
            return election.matrix[position], election.matrix[:, position]
        if self.is_sparse:
            [(rivals, *counts)], both = self.records([position]), np.zeros((2, self.size), np.int64)
            both[:, rivals] = counts
            return both[0], both[1]
        if self.size <= KEPT_CANDIDATES:
            return self.pairwise()[position], self.pairwise()[:, position]
        from tallytree.kernels.schulze.head_to_head import head_to_head

        return head_to_head(election.marks, self.size, position, self.unranked == "last")

    def records(self, positions: ArrayLike) -> Iterator["Record"]:
        """For each of these candidates: rivals, among them all whom it met, and the votes for and against."""
        wanted = np.asarray(positions, np.int64)
        if self.is_sparse:
            from tallytree.kernels.sparse.dispatch import records

            ballots = self.ballots()
            return records(ballots.battles, self.size, ballots.total_count, wanted)
        counts, everyone = self.pairwise(), np.arange(self.size)
        return ((everyone, counts[at], counts[:, at]) for at in wanted)

    def on_pairs(self, work: Callable[["PairTable"], Found], passes: float = 1) -> tuple[Found, Ran]:
        """Do `work`, which is as long as this many rankings, on the pairs that met."""
        from tallytree.kernels.sparse.battles import battles_of_matrices
        from tallytree.kernels.sparse.dispatch import table_of

        election = self.election
        voters = election.total_count if isinstance(election, Ballots) else 2 * election.largest_count
        matrices = None if self.is_sparse else (self.pairwise(), self.ties())

        def run(backend: Backend) -> Found:
            with stage("tally", self.timings):
                battles = battles_of_matrices(*matrices) if matrices else self.ballots().battles
                pairs = table_of(battles, self.size, voters, backend, advance)
            try:
                with stage("rank", self.timings):
                    return work(pairs)
            finally:
                pairs.free()

        return run_on(self.backend, run, gpu_pays=cuda.pays(passes * self.ranking_seconds()))

    def links(self, backend: Backend) -> Links:
        """The head-to-head wins with their strengths. The caller frees the matrix."""
        self.check_matrix_limit()
        election, known = self.election, self._pairwise
        if isinstance(election, Ballots) and known is None:
            tallied = self._tally(election, backend)
            if self.size <= KEPT_CANDIDATES:
                self._pairwise = to_array(tallied, self.matrix_type())
        with stage("links", self.timings):
            if isinstance(election, Pairwise):
                counts = dispatch.counts_of_array(election.matrix, election.largest_count, backend)
            elif known is None:
                counts = dispatch.counts_of_tally(tallied, election.total_count, backend)
            else:
                counts = dispatch.counts_of_array(known, election.total_count, backend)
            return links_of(counts, self.strength)

    def on_links(self, work: Callable[[Links], Found]) -> Found:
        """Do `work` on the links, wherever they are best made."""
        return self._on_links(work, self.matrix_ranking_seconds())[0]

    def link_strengths(self) -> tuple[NDArray[Any], Ran]:
        """Each win as a number in the order of the strengths, and 0 where the row does not win."""

        def read(links: Links) -> NDArray[Any]:
            return to_array(links.matrix, self.matrix_type(np.min_scalar_type(max(links.strongest, 256))))

        return self._on_links(read, self.tally_seconds())

    def link(self, winner: int, loser: int) -> Link:
        counts, names = self.pairwise(), self.candidates
        votes, against = self.votes(counts[winner, loser]), self.votes(counts[loser, winner])
        return Link(winner=names[winner], loser=names[loser], votes=votes, against=against)

    def paths_seconds(self) -> float:
        """Roughly how long `strongest_paths` takes on the CPU."""
        return self.tally_seconds() + self.size**3 / _CELLS_PER_SECOND / num_threads()

    def ranking_seconds(self) -> float:
        """Roughly how long ranking by strongest paths takes on the CPU."""
        if self.is_sparse:
            battles = self.ballots().num_battles
            return battles / _SPARSE_BATTLES_PER_SECOND + self.size / _SPARSE_CANDIDATES_PER_SECOND
        return self.matrix_ranking_seconds()

    def matrix_ranking_seconds(self) -> float:
        """The same through the matrix of links, which some methods need even where few pairs met."""
        return self.tally_seconds() + self.size**2 / _RANKED_PAIRS_PER_SECOND / num_threads()

    def pairwise(self) -> NDArray[Any]:
        if self._pairwise is None:
            election, dtype = self.election, self.matrix_type()
            if isinstance(election, Pairwise):
                self._pairwise = election.matrix.astype(dtype)
                np.fill_diagonal(self._pairwise, 0)
            else:
                self._pairwise, _ = run_on(
                    self.backend,
                    lambda backend: to_array(self._tally(election, backend), dtype),
                    gpu_pays=cuda.pays(self.tally_seconds()),
                )
        return self._pairwise

    def ties(self) -> NDArray[Any]:
        """How many voters put each pair level. A pairwise matrix shows none."""
        if self._ties is None:
            election, wins = self.election, self.pairwise()
            self._ties = (
                self._comparisons(election) - wins - wins.T if isinstance(election, Ballots) else 0 * wins
            )
        return self._ties

    def strongest_paths(self, dtype: Any = None) -> NDArray[Any]:
        dtype = self.matrix_type(dtype)

        def close(backend: Backend) -> NDArray[Any]:
            links = self.links(backend)
            with stage("paths", self.timings):
                return dispatch.strongest_paths(links, dtype, advance)

        paths, _ = run_on(self.backend, close, gpu_pays=cuda.pays(self.paths_seconds()))
        return as_vote_array(paths, self.decimals if self.strength in ("winning_votes", "margin") else 0)

    def tally_seconds(self) -> float:
        if isinstance(self.election, Pairwise) or self._pairwise is not None:
            return 0.0
        marks = self.election.short_marks
        cells, _ = dispatch.tally_cells(marks, self.size)
        return (cells / _CELLS_PER_SECOND + len(marks.choices) / _MARKS_PER_SECOND) / num_threads()

    def _on_links(self, work: Callable[[Links], Found], cpu_seconds: float) -> tuple[Found, Ran]:
        def run(backend: Backend) -> Found:
            links = self.links(backend)
            try:
                return work(links)
            finally:
                links.matrix.free()

        return run_on(self.backend, run, gpu_pays=cuda.pays(cpu_seconds))

    def _comparisons(self, ballots: Ballots) -> NDArray[Any]:
        """How many voters compare each pair."""
        offsets, choices, places, counts = ballots.short_marks

        def on_one_ballot(chosen: NDArray[np.bool_]) -> NDArray[Any]:
            """With the chosen marks put in the candidates' own order, each pair of them is one win."""
            marks = Marks(offsets, choices, np.where(chosen, choices, np.int32(NO_OPINION)), counts)
            wins = Tally(replace(ballots, marks=marks), "winning_votes", "ignored", self.backend).pairwise()
            return np.asarray(wins + wins.T)

        if self.unranked == "ignored":
            return on_one_ballot(places != NO_OPINION)
        if not (silent := places == NO_OPINION).any():
            return np.full((self.size, self.size), ballots.total_count)
        alone = np.zeros(self.size, np.int64)
        np.add.at(alone, choices[silent], np.repeat(counts, np.diff(offsets))[silent])
        return np.asarray(ballots.total_count - alone - alone[:, None] + on_one_ballot(silent))

    def matrix_type(self, wanted: Any = None) -> np.dtype[Any]:
        """Signed, so that users can subtract counts, and 32 bits only where a large matrix fits them."""
        self.check_matrix_limit()
        election = self.election
        largest = election.largest_count if isinstance(election, Pairwise) else election.total_count
        narrow = self.size > KEPT_CANDIDATES and largest < 2**31
        dtype = np.dtype(wanted or (np.int32 if narrow else np.int64))
        check_memory(self.size**2 * dtype.itemsize, f"a matrix of {self.size:,} candidates")
        return dtype

    def _tally(self, ballots: Ballots, backend: Backend) -> Matrix:
        with stage("tally", self.timings):
            last = self.unranked == "last"
            return dispatch.tally(ballots.short_marks, self.size, ballots.total_count, last, backend, advance)
