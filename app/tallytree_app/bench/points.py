"""Times trees of points and their density clusters, beside the peers that can be imported."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tallytree as tt
from tallytree.kernels.backend import Backend
from tallytree.kernels.threads import in_parallel
from tallytree_app.bench.shapes import PointShape
from tallytree_app.bench.timing import Check, Measurement, Repeats, timed

_BLOBS = 100
_SAMPLED = 8
_ROWS_PER_STEP = 1 << 13


def random_points(shape: PointShape, count: int, dimensions: int, float32: bool, seed: int) -> tt.Points:
    rng, dtype = np.random.default_rng(seed), np.float32 if float32 else np.float64
    if shape == "profiles":  # 100 lineages, in which a profile has 2% of its own calls and lacks 1%
        table = rng.integers(1, 200, (_BLOBS, dimensions), np.uint16)[rng.integers(0, _BLOBS, count)]
        for share, low, high in ((0.02, 1, 1000), (0.01, 0, 1)):
            cells = rng.integers(0, table.size, int(share * table.size))
            table.ravel()[cells] = rng.integers(low, high, len(cells))
        return tt.Points(table, "hamming")
    if shape == "uniform":
        return tt.Points(rng.random((count, dimensions), dtype))
    if shape == "lines":
        offsets = rng.integers(0, 2, (count, 1)) * np.eye(dimensions)[0] / 10
        return tt.Points((rng.random((count, 1)) + offsets).astype(dtype))
    spread = rng.standard_normal((count, dimensions), dtype) / (10 if shape == "tight" else 1)
    spread += (20 * rng.random((_BLOBS, dimensions), dtype) - 10)[rng.integers(0, _BLOBS, count)]
    return tt.Points(spread)


def _cosine_distances(rows: NDArray[np.float64], own: NDArray[np.float64]) -> NDArray[np.float64]:
    squares = np.einsum("ij,ij->i", rows, rows) * (own @ own)
    return np.asarray(1 - np.einsum("ij,j", rows, own) / np.sqrt(squares))


class PointsBench:
    def __init__(self, points: tt.Points, min_cluster_size: int | None, repeats: Repeats) -> None:
        self._points, self._size, self._repeats = points, min_cluster_size, repeats
        self._work = "HDBSCAN" if min_cluster_size else "tree"
        self._tree: tt.SpanningTree | None = None
        self._known: dict[int, NDArray[np.float64]] = {}

    def own(self, backend: Backend) -> Measurement:
        def run() -> tt.SpanningTree:
            given = self._points
            points = tt.Points(given.coordinates, given.metric)
            tree = tt.spanning_tree(points, backend=backend, min_samples=self._size)
            if self._size:
                tree.clusters(min_cluster_size=self._size)
            return tree

        check = Check(f"NumPy's distances from the ends of {_SAMPLED} edges", self.is_sound)
        return self._repeats.measure(
            (self._work, backend, "host to host"), partial(timed, run), check, self._points.num_vertices
        )

    def peers(self) -> Iterator[Measurement]:
        """Call it after `own`, whose result each must share."""
        table, size = self._points.coordinates, self._size
        runs: dict[str, Callable[[Any], Any]] = {"quitefastmst": lambda peer: peer.mst_euclid(table)[0]}
        check = Check("tallytree's total", self._has_the_total)
        if size:
            runs = {
                "sklearn.cluster": lambda peer: peer.HDBSCAN(size, copy=True).fit_predict(table),
                # These two do not count a point among its own neighbours.
                "hdbscan": lambda peer: peer.HDBSCAN(size, size - 1).fit_predict(table),
                "fast_hdbscan": lambda peer: peer.HDBSCAN(
                    min_cluster_size=size, min_samples=size - 1
                ).fit_predict(table),
            }
            check = Check("tallytree's share of noise, to 5 points in 100", self._has_the_noise)
        for name, run in runs.items():
            if self._points.metric == "euclidean" and find_spec(name.partition(".")[0]):
                work = partial(timed, partial(run, import_module(name)))
                yield self._repeats.measure((self._work, "cpu", name), work, check, len(table))

    def _has_the_total(self, weights: NDArray[Any]) -> bool:
        assert self._tree
        return bool(np.isclose(weights.sum(dtype=np.float64), self._tree.total_weight, 1e-5))

    def _has_the_noise(self, labels: NDArray[Any]) -> bool:
        assert self._tree
        return bool(
            abs(np.mean(labels < 0) - np.mean(self._tree.clusters(min_cluster_size=self._size) < 0)) < 0.05
        )

    def is_sound(self, tree: tt.SpanningTree) -> bool:
        """Each sampled edge has its weight, and nothing across the cut that it bridges is nearer to its
        ends."""
        if self._tree is not None:
            return np.array_equal(tree.edge_indices, self._tree.edge_indices)
        from tallytree.kernels.mst.union_find import first_vertices

        graph, self._tree = tree.forest.graph, tree
        by_weight = tree.forest.merge_order
        for edge in by_weight[np.geomspace(1, len(by_weight), _SAMPLED).astype(np.intp) * -1]:
            kept, weight = np.arange(graph.num_edges) != edge, graph.weights[edge]
            side = first_vertices(graph.sources[kept], graph.targets[kept], graph.num_vertices)
            a, b = int(graph.sources[edge]), int(graph.targets[edge])
            if side[a] == side[b] or not np.isclose(self._key(a, b), weight, 1e-12):
                return False
            for end in (a, b):
                nearer = np.flatnonzero((self._lengths(end) < weight * (1 - 1e-12)) & (side != side[end]))
                if any(self._key(end, int(other)) < weight * (1 - 1e-12) for other in nearer[:2]):
                    return False
            self._known.clear()
        return True

    def _key(self, a: int, b: int) -> float:
        place = (self._size or 1) - 1
        return float(
            max(self._lengths(a)[b], *(np.partition(self._lengths(end), place)[place] for end in (a, b)))
        )

    def _lengths(self, point: int) -> NDArray[np.float64]:
        table = self._points.coordinates
        own = table[point].astype(np.float64)

        def among(start: int, stop: int) -> NDArray[np.float64]:
            blocks = (table[at : min(at + _ROWS_PER_STEP, stop)] for at in range(start, stop, _ROWS_PER_STEP))
            if self._points.metric == "hamming":
                return np.concatenate(
                    [((rows != own) & (rows > 0) & (own > 0)).sum(axis=1) for rows in blocks]
                )
            if self._points.metric == "cosine":
                return np.concatenate([_cosine_distances(rows.astype(np.float64), own) for rows in blocks])
            return np.concatenate([np.linalg.norm(rows - own, axis=1) for rows in blocks])

        if point not in self._known:
            self._known[point] = np.concatenate(in_parallel(among, len(table), table.shape[1]))
        return self._known[point]
