"""The fitted points under scikit-learn's metrics and units: their tree, and their distances to new ones."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.graphs.api import spanning_tree
from tallytree.graphs.graph import Graph
from tallytree.graphs.hdbscan.parameters import Parameters
from tallytree.graphs.hdbscan.rows import is_sparse
from tallytree.graphs.points import EARTH_RADIUS_KM, NORMS, Metric, Points
from tallytree.graphs.search import point_search
from tallytree.graphs.tree import SpanningTree
from tallytree.kernels.points.known import least_lengths, nearest_known
from tallytree.kernels.points.point_set import Norm
from tallytree.progress import advance

Floats = NDArray[np.float64]
Names: TypeAlias = range | pa.Array
Measure = Callable[[NDArray[Any]], Floats]

_CELLS_PER_BLOCK = 1 << 21
_ROUNDING = 1e-5  # of a distance, or of 1 where it is 1 less a likeness; in float32 sums of a thousand terms
# New points are searched for among themselves too, so only about as many as there are known ones go at once.
_FEWEST_NEW_AT_ONCE, _MOST_LISTED_AT_ONCE = 2048, 1 << 24
_ALIASES = {
    **{"l2": "euclidean", "nan_euclidean": "euclidean", "l1": "manhattan", "cityblock": "manhattan"},
    **{"infinity": "chebyshev", "p": "minkowski"},
}
_OWN_METRICS: dict[object, Metric] = {
    name: name for name in ("euclidean", "manhattan", "cosine", "haversine", "hamming")
}
_SCALES = {"seuclidean": "V", "mahalanobis": "VI"}  # SciPy would estimate them anew for each block
# For these scikit-learn has no neighbour tree, and without one it divides the core distances by alpha too.
_ONLY_BRUTE = ("precomputed", "cosine", "correlation", "sqeuclidean", "yule", "nan_euclidean")


def blocks(count: int, cells_each: int) -> Iterator[slice]:
    step = _CELLS_PER_BLOCK // max(cells_each, 1) + 1
    return (slice(start, start + step) for start in range(0, count, step))


class Space:
    """Any metric, from all pairs: n² distances, a few rows at a time."""

    unit = 1.0  # the weight in `tree` of a distance of 1

    def __init__(self, table: Any, asked: Parameters) -> None:
        self.table, self.asked = table, asked
        is_brute = asked.algorithm == "brute" or callable(asked.metric) or asked.metric in _ONLY_BRUTE
        self._core_alpha = asked.alpha if is_brute else 1.0

    def measure(self, among: Any = slice(None)) -> Measure:
        """A function from rows like those of `table` to their distances from these fitted points."""
        raise NotImplementedError

    def nearest(self, rows: NDArray[Any], wanted: int) -> tuple[NDArray[Any], Floats]:
        """For each row, the nearest fitted points and their distances, ascending."""
        measure, shape = self.measure(), (len(rows), wanted)
        found, distances = np.empty(shape, np.int64), np.empty(shape)
        for block in blocks(len(rows), self.table.shape[0]):
            own = measure(rows[block])
            nearest = np.argpartition(own, wanted - 1)[:, :wanted]
            order = np.lexsort((nearest, own := np.take_along_axis(own, nearest, 1)))
            found[block], distances[block] = (np.take_along_axis(part, order, 1) for part in (nearest, own))
        return found, distances

    def to_groups(self, rows: NDArray[Any], among: NDArray[np.int64], groups: NDArray[np.int64]) -> Floats:
        """Rows × groups: the distance to the nearest of these fitted points in each. Their groups ascend."""
        measure, starts = self.measure(among), np.unique(groups, return_index=True)[1]
        parts = [np.minimum.reduceat(measure(rows[own]), starts, 1) for own in blocks(len(rows), len(among))]
        return np.concatenate(parts)

    def reach(self, distances: Floats, cores: Floats | float) -> Floats:
        """The least weight of an edge of this length, from an end with this core distance."""
        return np.maximum(distances / self.asked.alpha, cores / self._core_alpha)

    def tree(self, names: Names) -> SpanningTree:
        """By Prim's algorithm."""
        count, measure, last = len(self.table), self.measure(), self.asked.samples - 1
        cores = np.empty(count)
        for own in blocks(count, count):
            advance(own.start / count / 2)
            cores[own] = np.partition(measure(self.table[own]), last)[:, last]
        floors, weights = cores / self._core_alpha, np.full(count, np.inf)
        sources, outside, newest = np.zeros(count, np.int64), np.arange(1, count), 0
        while len(outside):
            advance(1 - len(outside) / count / 2)
            distances = measure(self.table[newest : newest + 1])[0, outside]
            offers = np.maximum(self.reach(distances, cores[newest]), floors[outside])
            better = offers < weights[outside]
            weights[outside[better]], sources[outside[better]] = offers[better], newest
            place = weights[outside].argmin()
            newest, outside = outside[place], np.delete(outside, place)
        return self._tree_of(sources[1:], np.arange(1, count), weights[1:] * self.unit, names)

    def _tree_of(self, sources: Any, targets: Any, weights: Floats, names: Names) -> SpanningTree:
        return spanning_tree(Graph(sources, targets, weights, names=names), backend=self.asked.backend)


class _OwnMetric(Space):
    """One that `Points` has, and so the fast searches."""

    def __init__(self, table: NDArray[Any], asked: Parameters, metric: Metric) -> None:
        super().__init__(table, asked)
        self._metric, self._categories = metric, np.unique(table) if metric == "hamming" else np.empty(0)
        self.unit = {"haversine": EARTH_RADIUS_KM, "hamming": table.shape[1]}.get(metric, 1.0)

    def tree(self, names: Names) -> SpanningTree:
        if self.asked.alpha != 1:
            return super().tree(names)
        points = self._points(self.table, names)
        return spanning_tree(points, backend=self.asked.backend, min_samples=self.asked.samples)

    def measure(self, among: Any = slice(None)) -> Measure:
        columns = np.ascontiguousarray(self._embedded(self.table[among]).T)
        return lambda rows: self._least(self._embedded(rows), np.arange(len(rows)), columns)

    def to_groups(self, rows: NDArray[Any], among: NDArray[np.int64], groups: NDArray[np.int64]) -> Floats:
        return self._least(self._embedded(self.table[among]), groups, self._embedded(rows).T).T

    def nearest(self, rows: NDArray[Any], wanted: int) -> tuple[NDArray[Any], Floats]:
        known, parts = len(self.table), []
        step = min(max(known, _FEWEST_NEW_AT_ONCE), _MOST_LISTED_AT_ONCE // wanted + 1)
        for start in range(0, len(rows), step):
            both = self._points(np.concatenate([self.table, rows[start : start + step]]))
            parts.append(nearest_known(point_search.embedded(both), known, wanted))
        found, lengths = map(np.concatenate, zip(*parts, strict=True))
        return found, self._distances(lengths)

    def _embedded(self, rows: NDArray[Any]) -> Floats:
        return point_search.embedded(self._points(rows)).exact()

    def _least(self, rows: Floats, groups: NDArray[np.int64], columns: Floats) -> Floats:
        return self._distances(least_lengths(rows, groups, columns, NORMS.get(self._metric, Norm.EUCLIDEAN)))

    def _distances(self, lengths: Floats) -> Floats:
        return np.asarray(point_search.distances_of(lengths, self._metric) / self.unit)

    def _points(self, rows: NDArray[Any], names: Names | None = None) -> Points:
        if self._metric == "hamming":  # codes from 2 up are their own, and none is a missing call
            places = np.searchsorted(self._categories, rows)
            rows = np.where(self._categories.take(places, mode="clip") == rows, places + 3, 2)
        elif self._metric == "haversine":
            rows = _in_degrees(rows)
        return Points(rows, self._metric, names=names)


class _SciPyMetric(Space):
    def __init__(self, table: NDArray[Any], asked: Parameters, metric: object) -> None:
        super().__init__(table, asked)
        self._metric, self._arguments = metric, asked.metric_params or {}
        if metric == "mahalanobis" and "V" in self._arguments:  # scikit-learn's trees take the covariance
            self._arguments = {"VI": np.linalg.inv(self._arguments["V"])}
        if (scale := _SCALES.get(str(metric))) and scale not in self._arguments:
            cause = f"the metric {metric} needs its {scale}"
            raise InputError(cause, option="metric_params", remedy=f"put {scale} in metric_params")

    def measure(self, among: Any = slice(None)) -> Measure:
        known = np.ascontiguousarray(self.table[among], np.float64)

        def distances(rows: NDArray[Any]) -> Floats:
            try:
                from scipy.spatial.distance import cdist

                found: Floats = cdist(rows, known, self._metric, **self._arguments)
            except (ImportError, TypeError, ValueError) as error:
                cause = f"the metric {quoted(self._metric)} is left to SciPy, which failed: {error}"
                raise InputError(
                    cause, option="metric", choices=[*_OWN_METRICS.values(), "precomputed"]
                ) from error
            return _checked(found)

        return distances


class _Precomputed(Space):
    """A row holds a point's distances to all fitted ones."""

    def __init__(self, table: Any, asked: Parameters) -> None:
        if len(table.shape) != 2 or table.shape[0] != table.shape[1]:
            raise InputError(f"precomputed distances must be square, and their shape is {table.shape}")
        if asked.store_centers:
            cause = "precomputed distances have no coordinates for a centre"
            raise InputError(cause, option="store_centers", remedy="leave store_centers unset")
        if is_sparse(table):
            table = table.tocsr().astype(np.float64)
            table.sum_duplicates()
            table.data = _checked(table.data)
            beyond = abs(table - table.T) - _ROUNDING * table.maximum(table.T)
            is_symmetric = beyond.max() <= _ROUNDING * min(table.max(), 1)
        elif not (is_symmetric := np.array_equal(table := _checked(table), table.T)):
            is_symmetric = np.allclose(table, table.T, _ROUNDING, _ROUNDING * min(table.max(), 1))
            table = np.minimum(table, table.T)
        if not is_symmetric:
            raise InputError(
                "precomputed distances must be symmetric; add their transpose, or take the maximum"
            )
        super().__init__(table, asked)

    def measure(self, among: Any = slice(None)) -> Measure:
        return lambda rows: _checked(np.asarray(rows[:, among], np.float64))

    def tree(self, names: Names) -> SpanningTree:
        """Of a sparse matrix only the stored entries count, those on the diagonal too, as in scikit-learn."""
        if not is_sparse(self.table):
            return super().tree(names)
        entries, starts, samples = self.table.tocoo(), self.table.indptr, self.asked.samples
        farthest, enough = (self.asked.metric_params or {}).get("max_distance"), np.diff(starts) >= samples
        if not (farthest or enough.all()):
            cause = f"row {enough.argmin()} of the sparse matrix has fewer than {samples:,} distances"
            remedy = "set min_samples lower, or put max_distance in metric_params"
            raise InputError(cause, option="min_samples", remedy=remedy)
        ascending, cores = entries.data[np.lexsort((entries.data, entries.row))], np.full(len(enough), np.inf)
        cores[enough] = ascending[starts[:-1][enough] + samples - 1]
        weights = self.reach(entries.data, np.maximum(cores[entries.row], cores[entries.col]))
        weights[np.isinf(weights)] = farthest or np.inf
        return self._tree_of(entries.row, entries.col, weights, names)


def space_of(table: Any, asked: Parameters) -> Space:
    metric, arguments = asked.metric, asked.metric_params or {}
    if metric == "precomputed":
        return _Precomputed(table, asked)
    metric = _ALIASES.get(metric, metric) if isinstance(metric, str) else metric
    if metric == "minkowski" and arguments in ({}, {"p": 1}, {"p": 2}):
        metric, arguments = "manhattan" if arguments.get("p") == 1 else "euclidean", {}
    if metric in _OWN_METRICS and not arguments:
        return _OwnMetric(table, asked, _OWN_METRICS[metric])
    return _SciPyMetric(table, asked, "cityblock" if metric == "manhattan" else metric)


def _checked(distances: Floats) -> Floats:
    """Rounding leaves some a little below 0, as in 1 - cosine_similarity(X). Those become 0."""
    if (least := distances.min(initial=0)) >= 0:
        return distances
    if not least >= -_ROUNDING:
        raise InputError(f"a distance is {least}; none may be negative or NaN, and inf means no edge")
    return np.maximum(distances, 0)


def _in_degrees(radians: NDArray[Any]) -> Floats:
    degrees: Floats = np.degrees(radians, dtype=np.float64)
    if degrees.shape[1] != 2:  # `Points` refuses them
        return degrees
    limits = np.array([90, 360])
    if (beyond := np.abs(degrees) > limits * (1 + 1e-6)).any():  # float32's π is above π
        row, column = np.argwhere(beyond)[0]
        what, limit = ("longitude", "2π") if column else ("latitude", "π/2")
        raise InputError(
            f"haversine takes a latitude and a longitude in radians, and the {what} {radians[row, column]} "
            f"is beyond ±{limit}; convert degrees with np.radians(X)"
        )
    return np.clip(degrees, -limits, limits, out=degrees)
