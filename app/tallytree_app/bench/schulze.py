"""Times the ranking and the strongest paths."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tallytree as tt
from tallytree.kernels.backend import Backend
from tallytree.kernels.schulze import dispatch
from tallytree.kernels.schulze.matrix import cell_bytes_for, to_array
from tallytree.kernels.schulze.serial_paths import serial_strongest_paths
from tallytree.kernels.schulze.strengths import links_of
from tallytree.limits import check_limit, check_memory
from tallytree.progress import advance
from tallytree_app.bench.elections import random_counts, random_ranks
from tallytree_app.bench.shapes import BallotShape
from tallytree_app.bench.spot_check import SpotCheck
from tallytree_app.bench.timing import Check, Measurement, Repeats, timed


@dataclass
class SchulzeBench:
    size: int
    num_voters: int  # 0 for a random pairwise matrix
    shape: BallotShape
    largest_count: int  # in that matrix
    seed: int
    repeats: Repeats
    tally_on: Backend

    def __post_init__(self) -> None:
        check_limit("max_matrix_candidates", self.size, "candidates")
        cell_bytes = cell_bytes_for(self.num_voters) if self.num_voters else 4
        check_memory(self.size * (12 * self.num_voters + 2 * cell_bytes * self.size), "this benchmark")
        self.ranks = (
            random_ranks(self.num_voters, self.size, self.shape, self.seed) if self.num_voters else None
        )
        self._exact: Check | None = None

    def __str__(self) -> str:
        if self.num_voters:
            return f"{self.size:,} candidates, {self.num_voters:,} {self.shape} ballots"
        return f"{self.size:,} candidates, random counts up to {self.largest_count:,}"

    @cached_property
    def counts(self) -> NDArray[Any]:
        if self.ranks is None:
            return random_counts(self.size, self.largest_count, self.seed)
        marks = tt.Ballots.from_ranks(self.ranks).marks
        tallied = dispatch.tally(marks, self.size, self.num_voters, True, self.tally_on, advance)
        return to_array(tallied, f"u{cell_bytes_for(self.num_voters)}")

    @cached_property
    def spots(self) -> SpotCheck:
        return SpotCheck(self.counts, self.ranks, self.seed)

    def serial(self) -> Measurement:
        """Its result then checks every cell of the others."""
        counts = self.counts.astype(np.uint32)
        serial_strongest_paths(counts[:1, :1])  # compiled off the clock
        paths, seconds = timed(lambda: serial_strongest_paths(counts))
        self._exact = Check("the triple loop", lambda found: np.array_equal(found, paths))
        labels = ("serial triple loop", "cpu", "host to host")
        return Repeats(0, 1).measure(labels, lambda: (paths, seconds), self.spots.paths, self.size**3)

    def paths(self, backend: Backend, tile_size: int) -> Iterator[Measurement]:
        def kernels_alone() -> tuple[NDArray[Any], float]:
            largest = self.num_voters or self.largest_count
            links = links_of(dispatch.counts_of_array(self.counts, largest, backend), "winning_votes")
            _, seconds = timed(lambda: links.matrix.close(tile_size, advance))
            return dispatch.decoded(links, f"u{cell_bytes_for(largest)}"), seconds

        def host_to_host() -> tuple[NDArray[Any], float]:
            return timed(lambda: tt.strongest_paths(self.counts, backend))

        for scope, run in (("kernels alone", kernels_alone), ("host to host", host_to_host)):
            check = self._exact or self.spots.paths
            yield self.repeats.measure(("strongest paths", backend, scope), run, check, self.size**3)

    def ranking(self, backend: Backend) -> Measurement:
        def rank() -> NDArray[np.int64]:
            election = tt.Pairwise(self.counts) if self.ranks is None else tt.Ballots.from_ranks(self.ranks)
            return tt.schulze(election, backend=backend).tiers

        labels = (
            "matrix to ranking" if self.ranks is None else "ballots to ranking",
            backend,
            "host to host",
        )
        return self.repeats.measure(labels, lambda: timed(rank), self.spots.tiers)
