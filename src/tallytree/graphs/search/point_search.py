"""The tree of some points: their metric as the kernels' lengths, and those as the tree's weights."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.graphs.graph import Graph
from tallytree.graphs.options import TreeRules
from tallytree.graphs.points import EARTH_RADIUS_KM, NORMS, Metric, Points, on_the_sphere, search_seconds
from tallytree.graphs.rounding import rounded
from tallytree.graphs.search import edge_search
from tallytree.kernels import cuda
from tallytree.kernels.backend import Backend, Ran, run_on
from tallytree.kernels.points import dispatch
from tallytree.kernels.points.plain import all_lengths
from tallytree.kernels.points.point_set import Norm, PointSet
from tallytree.kernels.threads import in_parallel
from tallytree.limits import check_memory

# What the kernels need beside the points themselves.
_BYTES_PER_VALUE, _BYTES_PER_POINT = 12, 500
_HOUR = 3600
_GPU_ROUNDS_SECONDS = 0.01  # however few the points are


def points_tree(points: Points, rules: TreeRules) -> tuple[Graph, NDArray[np.int64], Ran]:
    """A graph of the tree's edges alone, their indices among all pairs, and where it ran."""
    count, samples = points.num_vertices, rules.min_samples or 1
    if rules.algorithm not in ("auto", "boruvka"):
        cause = f"algorithm={rules.algorithm} needs a list of edges, and points have none"
        raise InputError(cause, option="algorithm", choices=["auto", "boruvka"])
    check_samples(samples, count)
    if points.required is not None and samples > 1:
        cause = "density has no use where some points are joined already"
        raise InputError(cause, option="min_samples", remedy="leave min_samples or required unset")
    check_memory(
        _BYTES_PER_VALUE * points.coordinates.size + _BYTES_PER_POINT * count, f"a tree of {count:,} points"
    )

    def run(backend: Backend) -> dispatch.TreeEdges:
        if (seconds := search_seconds(points, rules, backend)) > _HOUR:
            warnings.warn(long_work(points, seconds, backend), RuntimeWarning, stacklevel=2)
        every = embedded(points)
        edges = dispatch.point_tree(every, rules.maximum, samples, backend)
        return edges if points.required is None else _completed(edges, every, points.required, rules, backend)

    saved = search_seconds(points, rules, "cpu") - search_seconds(points, rules, "cuda")
    gpu_pays = cuda.pays(saved - _GPU_ROUNDS_SECONDS)
    (lower, higher, lengths), ran = run_on(rules.backend, run, gpu_pays=gpu_pays)
    indices = np.empty(count - 1, np.int64)

    def number(start: int, stop: int) -> None:
        for first in range(start, stop, 1 << 16):
            own = slice(first, min(first + (1 << 16), stop))
            row = lower[own].astype(np.int64)
            indices[own] = (row * (2 * count - 3 - row) >> 1) + higher[own] - 1

    in_parallel(number, count - 1, 4)
    return (
        Graph(
            lower,
            higher,
            _weights(lengths, points),
            names=points.names,
            required=_are_joined(points, lower, higher),
        ),
        indices,
        ran,
    )


def _completed(
    edges: dispatch.TreeEdges, points: PointSet, joined: NDArray[np.bool_], rules: TreeRules, backend: Backend
) -> dispatch.TreeEdges:
    """The tree of the points that are `joined`, and what completes it. That is a part of the tree of all."""
    if len(marked := np.flatnonzero(joined).astype(np.int32)) < 2:
        return edges
    one, other, built = dispatch.point_tree(points.among(marked), rules.maximum, 1, backend)
    lower, higher = np.append(marked[one], edges[0]), np.append(marked[other], edges[1])
    lengths = np.append(built, edges[2])
    both = Graph(lower, higher, lengths, required=np.arange(len(lower)) < len(built))
    kept = edge_search.search(both, TreeRules.parse({"maximum": rules.maximum, "backend": "cpu"}))[0]
    kept = kept[np.lexsort((higher[kept], lower[kept]))]
    return lower[kept], higher[kept], lengths[kept]


def all_pairs(points: Points) -> Graph:
    """The complete graph that the points stand for."""
    lower, higher = np.triu_indices(points.num_vertices, 1)
    weights = _weights(all_lengths(embedded(points))[lower, higher], points)
    return Graph(
        lower,
        higher,
        weights,
        names=points.names,
        required=_are_joined(points, lower, higher),
        sites=points.sites,
    )


def _are_joined(points: Points, one: NDArray[Any], other: NDArray[Any]) -> NDArray[np.bool_] | None:
    return None if points.required is None else points.required[one] & points.required[other]


def _weights(lengths: NDArray[np.float64], points: Points) -> NDArray[Any]:
    weights = distances_of(lengths, points.metric)
    return rounded(weights, points.rounding) if points.rounding else weights


def check_samples(samples: int, count: int) -> None:
    if samples > count:
        cause = f"there are only {count:,} points, and density is measured among {samples:,}"
        raise InputError(cause, option="min_samples", remedy="set min_samples lower")


def long_work(points: Points, seconds: float, backend: Backend) -> str:
    count, dimensions = points.coordinates.shape
    time = f"{seconds / _HOUR:,.1f} hours" if seconds > _HOUR else f"{seconds:,.0f} seconds"
    where, others = ("CPU", "a GPU, fewer") if backend == "cpu" else ("GPU", "fewer")
    return (
        f"the tree of {count:,} points in {dimensions:,} dimensions will take roughly {time} "
        f"on this {where}; {others} points or fewer dimensions would be quicker"
    )


def warm_up(backend: Backend) -> None:
    """Compile or load the kernels for few dimensions and for many."""
    rng, rules = np.random.default_rng(0), TreeRules.parse({"backend": backend, "min_samples": 2})
    for dimensions in (2, 3, 4, 40):
        points_tree(Points(rng.random((200, dimensions))), rules)
    points_tree(Points(rng.integers(0, 9, (200, 7)), "hamming"), rules)


def embedded(points: Points) -> PointSet:
    given = PointSet(points.coordinates, NORMS.get(points.metric, Norm.EUCLIDEAN))

    def divisors(rows: slice) -> NDArray[np.float64]:
        """The first keeps the squares in the second from overflowing."""
        largest = np.abs(block := given.exact(rows)).max(axis=1, keepdims=True)
        return np.column_stack((largest, np.linalg.norm(block / largest, axis=1)))

    if points.metric == "haversine":
        blocks = given.by_blocks(lambda rows: on_the_sphere(given.exact(rows)))
        return PointSet(np.concatenate(list(blocks)), Norm.EUCLIDEAN)
    if points.metric == "cosine":
        return PointSet(given.values, Norm.EUCLIDEAN, np.concatenate(list(given.by_blocks(divisors))))
    return given


def distances_of(lengths: NDArray[np.float64], metric: Metric) -> NDArray[Any]:
    if metric == "haversine":
        return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(lengths / 2, 1)))
    if metric == "hamming":
        return lengths.astype(np.int64)
    return lengths**2 / 2 if metric == "cosine" else lengths
