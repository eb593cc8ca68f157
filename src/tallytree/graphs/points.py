"""Points, which stand for the complete graph of their distances."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from tallytree.arguments import check_type
from tallytree.devices import on_host
from tallytree.errors import InputError, quoted, unclear
from tallytree.graphs.base_graph import OtherColumns, checked_marks, vertex_names
from tallytree.graphs.degrees import longitude_first
from tallytree.graphs.graph_options import Metric as Metric
from tallytree.graphs.options import TreeRules
from tallytree.graphs.rounding import Rounding
from tallytree.io.reading import Reading
from tallytree.kernels.backend import Backend
from tallytree.kernels.points import dispatch
from tallytree.kernels.points.point_set import Norm, PointSet
from tallytree.kernels.threads import in_parallel
from tallytree.labels import column_labels, row_index, rows_aligned
from tallytree.limits import check_limit

EARTH_RADIUS_KM = 6371.0088  # the mean radius of the WGS 84 ellipsoid
NORMS = {"manhattan": Norm.MANHATTAN, "hamming": Norm.HAMMING}
# Squares of larger differences would not fit a float.
_LARGEST_COORDINATE = 1e150


class FaultyPoint(InputError):
    """A reader can tell the line from `row`."""

    def __init__(self, row: int, fault: str) -> None:
        super().__init__(f"point {row} {fault}")
        self.row, self.fault = row, fault

    def __reduce__(self) -> tuple[type["FaultyPoint"], tuple[int, str]]:
        return FaultyPoint, (self.row, self.fault)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Points:
    """Points, which stand for the complete graph of their distances.

    Args:
        coordinates: One point in each row. float32 stays float32, and is not copied.
        metric: `euclidean`, `manhattan`, `cosine`, `haversine` or `hamming`.
        names: A name for each point. By default a frame's index, unless that holds integers, or else the
            point's position.
        missing: Under `hamming`, more cell values that mean a missing call.
        required: True for each point that is joined already to the others so marked.

    Every pair is an edge, and pairs count row by row through the upper triangle. `haversine` takes
    latitude and longitude in degrees, and gives kilometres; a frame's labels may put them in the other
    order. `cosine` is 1 minus the cosine of the angle.

    `hamming` counts the columns that differ, except where either cell is a missing call: empty, 0, one of
    GrapeTree's and chewBBACA's marks, or one of `missing`. Its cells may be any text, and `coordinates` then
    holds a code for each.

    >>> tt.spanning_tree(tt.Points([[0, 0], [3, 4], [3, 5]])).total_weight
    6.0
    """

    coordinates: NDArray[Any]
    metric: Metric
    names: range | pa.Array
    reading: Reading | None
    warnings: tuple[str, ...]
    latitude_first: bool
    rounding: Rounding | None = None  # of the weights, where the file asks for it
    other_columns: OtherColumns | None = None
    required: NDArray[np.bool_] | None = None  # by point
    crs: str | None = None  # of a map's positions: an authority's code, or WKT
    unit: str | None = None  # of the weights, where they are lengths on a map or on the globe
    projected: NDArray[np.float64] | None = None  # a map's own x and y, where they were turned into degrees
    sites: NDArray[np.int32] | None = None  # the points to join, ascending; None joins all

    def __init__(
        self,
        coordinates: ArrayLike,
        metric: Metric = "euclidean",
        *,
        names: Sequence[str] | range | pa.Array | None = None,
        missing: Iterable[object] = (),
        required: ArrayLike | None = None,
    ) -> None:
        check_type(metric, str, "metric", "a metric's name")
        if metric not in get_args(Metric):
            raise unclear(f"there is no metric {quoted(metric)}", "metric", get_args(Metric))
        warnings: list[str] = []
        coordinates = on_host(coordinates)
        check_type(missing, Iterable, "missing", "a list of texts")
        marks = [missing] if isinstance(missing, str) else list(map(str, missing))
        if metric == "hamming":
            from tallytree.graphs.profiles import codes_of_array

            table = codes_of_array(coordinates, marks, warnings)
        elif marks:
            raise InputError("missing has a use only with the metric hamming", option="missing")
        else:
            table = _checked(coordinates, metric)
        check_limit("max_vertices", len(table), "points")
        names = index_names(coordinates, warnings) if names is None else names
        names = vertex_names(rows_aligned(names, coordinates), len(table))
        if len(names) != len(table):
            raise InputError(f"{len(names):,} names were given for {len(table):,} points")
        if required is not None:
            required = checked_marks(rows_aligned(required, coordinates), len(table), "points")
        vars(self).update(
            required=required,
            unit="km" if metric == "haversine" else None,
            coordinates=table,
            metric=metric,
            names=names,
            reading=None,
            warnings=tuple(warnings),
            latitude_first=metric == "haversine",
        )

    @property
    def num_vertices(self) -> int:
        """How many points there are."""
        return len(self.coordinates)

    @property
    def num_edges(self) -> int:
        """How many pairs of points there are."""
        return self.num_vertices * (self.num_vertices - 1) // 2

    @property
    def positions(self) -> NDArray[np.float64] | None:
        """Where to draw each point, if they lie in a plane or on the globe."""
        if self.projected is not None:
            return self.projected
        if self.coordinates.shape[1] != 2 or self.metric == "hamming":
            return None
        return np.asarray(self.coordinates[:, :: -1 if self.latitude_first else 1], np.float64)

    def estimated_seconds(self, maximum: bool = False) -> float:
        """Roughly how long the tree takes on this machine's CPU.

        Args:
            maximum: Estimate for the maximum tree.

        >>> tt.Points(np.eye(100)).estimated_seconds() < 60
        True
        """
        return search_seconds(self, TreeRules.parse({"maximum": maximum}), "cpu")

    def as_read(self, reading: Reading, warnings: Iterable[str]) -> "Points":
        """These points, with the account of the file that they came from. For tallytree's own use."""
        points = copy(self)
        vars(points).update(reading=reading, warnings=(*warnings, *self.warnings))
        return points

    def rounded(self, rounding: Rounding | None) -> "Points":
        """These points, with each weight made a whole number. For tallytree's own use."""
        points = copy(self)
        vars(points).update(rounding=rounding)
        return points

    def __repr__(self) -> str:
        return f"<Points: {self.num_vertices:,} in {self.coordinates.shape[1]:,} dimensions, {self.metric}>"


def index_names(values: object, warnings: list[str]) -> list[str] | None:
    """A frame's index, unless that holds integers or repeats."""
    if (index := row_index(values)) is None or index.dtype.kind in "iu":
        return None
    if not index.is_unique:
        warnings.append("the frame's index repeats, so the points are named by their positions, from 0")
        return None
    return list(map(str, index))


def on_the_sphere(degrees: NDArray[np.float64]) -> NDArray[np.float64]:
    """From latitude and longitude. On the unit sphere, straight distances are in the same order as angles."""
    latitude, longitude = np.radians(degrees).T
    across = np.cos(latitude)
    return np.column_stack((across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)))


def search_seconds(points: Points, rules: TreeRules, backend: Backend) -> float:
    """Roughly how long their tree takes."""
    shape = points.num_vertices, 3 if points.metric == "haversine" else points.coordinates.shape[1]
    alike = PointSet(np.broadcast_to(0.0, shape), NORMS.get(points.metric, Norm.EUCLIDEAN))
    return dispatch.estimated_seconds(alike, rules.maximum, rules.min_samples or 1, backend)


def _checked(coordinates: ArrayLike, metric: Metric) -> NDArray[Any]:
    try:
        table = np.asarray(coordinates)
        if table.dtype == object and table.ndim == 1:  # a column of embeddings
            table = np.array(table.tolist())
        table = np.ascontiguousarray(table, np.float32 if table.dtype == np.float32 else np.float64)
    except (TypeError, ValueError, OverflowError):
        cause = "coordinates must be numbers in rows of one length"
        raise InputError(f"{cause}; read_graph takes a file, or a frame with other columns") from None
    if table.ndim != 2 or table.size == 0:
        raise InputError(f"coordinates must be points × dimensions, and these have shape {table.shape}")
    bounds = [("coordinate", table, _LARGEST_COORDINATE)]
    if metric == "haversine":
        if table.shape[1] != 2:
            raise InputError(f"haversine takes a latitude and a longitude, not {table.shape[1]} coordinates")
        if (labels := column_labels(coordinates)) and longitude_first(labels):
            table = np.ascontiguousarray(table[:, ::-1])
        bounds = [("latitude", table[:, :1], 90), ("longitude", table[:, 1:], 360)]
    for what, values, bound in bounds:
        if not _largest(values) <= bound:
            row, column = np.argwhere(~(np.abs(values) <= np.float64(bound)))[0]
            raise FaultyPoint(
                row, f"has the {what} {values[row, column]}, which is not from {-bound:g} to {bound:g}"
            )
    if metric == "cosine":
        parts = in_parallel(lambda start, stop: table[start:stop].any(axis=1), len(table), table.shape[1])
        if not (directed := np.concatenate(parts)).all():
            raise FaultyPoint(int(directed.argmin()), "is all zeros, so it has no angle to the others")
    return table


def _largest(values: NDArray[Any]) -> float:
    """The size of the value that is furthest from 0, or NaN."""
    ends = in_parallel(
        lambda start, stop: (-values[start:stop].min(), values[start:stop].max()),
        len(values),
        values.shape[1],
    )
    return float(np.max(ends))
