"""Points, which stand for the complete graph of their distances."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from tallytree.arguments import check_type
from tallytree.errors import InputError, quoted
from tallytree.graphs.degrees import longitude_first
from tallytree.graphs.graph import Graph, vertex_names
from tallytree.io.reading import Reading
from tallytree.kernels import cuda
from tallytree.kernels.backend import Backend, Ran, run_on
from tallytree.kernels.points.dispatch import cpu_seconds, point_tree, suits_space_tree
from tallytree.labels import column_labels, row_index, rows_aligned
from tallytree.limits import check_limit, check_memory
from tallytree.options import BackendChoice

Metric = Literal["euclidean", "haversine", "manhattan", "cosine"]

EARTH_RADIUS_KM = 6371.0088  # the mean radius of the WGS 84 ellipsoid
# Squares of larger differences would not fit a float.
_LARGEST_COORDINATE = 1e150
# What the kernels need beside the points themselves.
_COPIES = 4
_BYTES_PER_POINT = 200


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Points:
    """One point in each row of `coordinates`.

    Every pair is an edge, and pairs count row by row through the upper triangle. `haversine` takes
    latitude and longitude in degrees, and gives kilometres; a frame's labels may put them in the other
    order. `cosine` is 1 minus the cosine of the angle.
    """

    coordinates: NDArray[np.float64]
    metric: Metric
    names: range | pa.Array
    reading: Reading | None
    warnings: tuple[str, ...]

    def __init__(
        self,
        coordinates: ArrayLike,
        metric: Metric = "euclidean",
        *,
        names: Sequence[str] | range | pa.Array | None = None,
    ) -> None:
        check_type(metric, str, "metric", "a metric's name")
        if metric not in get_args(Metric):
            choices = get_args(Metric)
            raise InputError(
                f"there is no metric {quoted(metric)}; choose from {', '.join(choices)}",
                None,
                "metric",
                choices,
            )
        warnings: list[str] = []
        table = _checked(coordinates, metric, warnings)
        if names is None and (index := row_index(coordinates)) is not None and index.dtype.kind not in "iu":
            warnings.append(
                "the points are named by their positions, from 0, and not by the frame's index; "
                "pass that as names, or use read_graph(frame)"
            )
        names = vertex_names(rows_aligned(names, coordinates), len(table))
        if len(names) != len(table):
            raise InputError(f"{len(names):,} names were given for {len(table):,} points")
        vars(self).update(
            coordinates=table, metric=metric, names=names, reading=None, warnings=tuple(warnings)
        )

    @property
    def num_vertices(self) -> int:
        return len(self.coordinates)

    @property
    def num_edges(self) -> int:
        return self.num_vertices * (self.num_vertices - 1) // 2

    @property
    def positions(self) -> NDArray[np.float64] | None:
        """Where to draw each point, if they lie in a plane or on the globe."""
        if self.coordinates.shape[1] != 2:
            return None
        return self.coordinates[:, ::-1] if self.metric == "haversine" else self.coordinates

    def estimated_seconds(self, maximum: bool = False) -> float:
        """Roughly how long the tree takes on this machine's CPU."""
        return cpu_seconds(self.num_vertices, self.coordinates.shape[1], maximum)

    def as_read(self, reading: Reading, warnings: Iterable[str]) -> "Points":
        """These points, with the account of the file that they came from."""
        points = copy(self)
        vars(points).update(reading=reading, warnings=(*warnings, *self.warnings))
        return points

    def __repr__(self) -> str:
        return f"<Points: {self.num_vertices:,} in {self.coordinates.shape[1]:,} dimensions, {self.metric}>"


def points_tree(
    points: Points, maximum: bool, backend: BackendChoice
) -> tuple[Graph, NDArray[np.int64], Literal["boruvka"], Ran]:
    """A graph of the tree's edges alone, their indices among all pairs, the algorithm, and where it ran."""
    count, dimensions = points.coordinates.shape
    check_memory(
        _COPIES * points.coordinates.nbytes + _BYTES_PER_POINT * count, f"a tree of {count:,} points"
    )
    embedded, squared = _embedded(points), points.metric != "manhattan"
    (lower, higher, lengths), ran = run_on(
        backend,
        lambda where: point_tree(embedded, squared, maximum, where),
        gpu_pays=not suits_space_tree(count, dimensions, maximum)
        and cuda.pays(points.estimated_seconds(maximum)),
    )
    indices = lower * (2 * count - lower - 1) // 2 + higher - lower - 1
    order = np.argsort(indices)
    graph = Graph(lower[order], higher[order], _distances(lengths[order], points.metric), names=points.names)
    return graph, indices[order], "boruvka", ran


def warm_up(backend: Backend) -> None:
    """Compile or load the kernels for few dimensions and for many."""
    for dimensions in (2, 40):
        points_tree(Points(np.random.default_rng(0).random((200, dimensions))), False, backend)


def _checked(coordinates: ArrayLike, metric: Metric, warnings: list[str]) -> NDArray[np.float64]:
    try:
        table = np.ascontiguousarray(coordinates, np.float64)
    except (TypeError, ValueError, OverflowError):
        cause = "coordinates must be numbers in rows of one length"
        raise InputError(f"{cause}; read_graph takes a file, or a frame with other columns") from None
    if table.ndim != 2 or table.size == 0:
        raise InputError(f"coordinates must be points × dimensions, and these have shape {table.shape}")
    check_limit("max_vertices", len(table), "points")
    bounds = [("coordinate", table, _LARGEST_COORDINATE)]
    if metric == "haversine":
        if table.shape[1] != 2:
            raise InputError(f"haversine takes a latitude and a longitude, not {table.shape[1]} coordinates")
        if (labels := column_labels(coordinates)) and longitude_first(labels, warnings):
            table = np.ascontiguousarray(table[:, ::-1])
        bounds = [("latitude", table[:, :1], 90), ("longitude", table[:, 1:], 360)]
    for what, values, bound in bounds:
        if not -bound <= values.min() <= values.max() <= bound:
            row, column = np.argwhere(~(np.abs(values) <= bound))[0]
            raise InputError(
                f"point {row} has the {what} {values[row, column]}, which is not from {-bound:g} to {bound:g}"
            )
    if metric == "cosine" and not (directed := table.any(axis=1)).all():
        raise InputError(f"point {directed.argmin()} is all zeros, so it has no angle to the others")
    return table


def _embedded(points: Points) -> NDArray[np.float64]:
    """On the unit sphere, straight distances are in the same order as angles."""
    table = points.coordinates
    if points.metric == "haversine":
        latitude, longitude = np.radians(table).T
        across = np.cos(latitude)
        return np.column_stack((across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)))
    if points.metric == "cosine":
        table = table / np.abs(table).max(axis=1, keepdims=True)
        table /= np.linalg.norm(table, axis=1, keepdims=True)
    return table


def _distances(lengths: NDArray[Any], metric: Metric) -> NDArray[Any]:
    if metric == "haversine":
        lengths = 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(lengths / 2, 1))
    return lengths**2 / 2 if metric == "cosine" else lengths
