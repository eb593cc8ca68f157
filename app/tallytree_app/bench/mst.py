"""Times the spanning-tree algorithms."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

import tallytree as tt
from tallytree.graphs.options import Algorithm
from tallytree.kernels import cuda
from tallytree.kernels.backend import Backend
from tallytree_app.bench.timing import Check, Measurement, Repeats, timed

ALGORITHMS: dict[Backend, tuple[Algorithm, ...]] = {
    "cpu": ("serial_kruskal", "kruskal", "boruvka"),
    "cuda": ("boruvka", "kruskal", "bitonic_kruskal"),
}
# Past this size serial Kruskal takes far longer than what is timed, so filter-Kruskal is the reference.
_MOST_SERIAL_EDGES = 5_000_000


@dataclass(frozen=True)
class TreeBench:
    name: str
    graph: tt.Graph
    repeats: Repeats

    def measurements(self, wanted: list[tuple[Backend, Algorithm]]) -> Iterator[Measurement]:
        reference = cache(
            lambda algorithm: tt.spanning_tree(self.graph, algorithm, backend="cpu").edge_indices
        )
        trusted = ALGORITHMS["cpu"][self.graph.num_edges > _MOST_SERIAL_EDGES :]
        for backend, algorithm in wanted:
            other = next(name for name in trusted if (backend, algorithm) != ("cpu", name))
            yield from self._measure(backend, algorithm, other, reference(other))

    def _measure(
        self, backend: Backend, algorithm: Algorithm, other: Algorithm, expected: NDArray[np.int64]
    ) -> Iterator[Measurement]:
        graph = self.graph
        arrays = graph.sources, graph.targets, graph.weights, graph.num_vertices
        check = Check(f"{other} on the CPU", lambda indices: np.array_equal(indices, expected))
        work = f"{self.name}, {algorithm}"

        def from_arrays() -> NDArray[np.int64]:
            return tt.spanning_tree(tt.Graph(*arrays), algorithm, backend=backend).edge_indices

        if (
            backend == "cuda"
            and cuda.native().forest_bytes(graph.num_edges, graph.num_vertices) <= cuda.free_memory()
        ):
            yield self.repeats.measure(
                (work, backend, "kernels alone"),
                lambda: cuda.native().spanning_forest(*arrays, False, algorithm, lambda _: None),
                check,
                graph.num_edges,
            )
        yield self.repeats.measure(
            (work, backend, "host to host"), lambda: timed(from_arrays), check, graph.num_edges
        )
