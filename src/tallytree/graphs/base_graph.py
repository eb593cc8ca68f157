"""An undirected, weighted graph, checked and ready for the kernels."""

import operator
from collections.abc import Callable, Iterable, Sequence, Sized
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from tallytree.arguments import check_type, checked_positions
from tallytree.devices import on_host
from tallytree.errors import InputError
from tallytree.graphs.networkx_input import Network
from tallytree.io.reading import Reading
from tallytree.kernels.threads import in_parallel
from tallytree.labels import rows_aligned
from tallytree.limits import check_limit

# From edge indices, in any order, to the input's own rows for those edges.
Rows = Callable[[ArrayLike], pa.Table]


@dataclass(frozen=True)
class OtherColumns:
    """What else a table says of its vertices. A column is read from the file only when it is wanted."""

    names: list[str]
    read: Callable[[str], pa.ChunkedArray]

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """An open file cannot be pickled, so a graph or points travel without it."""
        return type(None), ()


@dataclass(frozen=True, init=False, eq=False, repr=False)
class BaseGraph:
    """What the readers build. `Graph` describes the arguments, and adds the constructors for users."""

    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    weights: NDArray[Any]
    num_vertices: int
    names: range | pa.Array  # by vertex: numbers, or an Arrow array of text or integers
    required: NDArray[np.bool_] | None  # by edge
    positions: NDArray[np.float64] | None  # vertices × 2
    rows: Rows | None
    reading: Reading | None
    warnings: tuple[str, ...]
    sites: NDArray[np.int32] | None = None  # the vertices to join, ascending; None joins all
    other_columns: OtherColumns | None = None  # beside a matrix
    geographic: bool = False  # whether the positions are longitude and latitude
    network: Network | None = None  # where it came from NetworkX
    graphs: pa.DictionaryArray | None = None  # by vertex, where it holds many; its indices never fall
    lines: pa.LargeListArray | None = None  # by edge of a map: each x and y, from its source to its target
    crs: str | None = None  # of a map's positions: an authority's code, or WKT
    unit: str | None = None  # of the weights, where they are lengths on a map

    def __init__(
        self,
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike | None = None,
        num_vertices: int | None = None,
        *,
        names: Sequence[str] | range | pa.Array | None = None,
        required: ArrayLike | None = None,
        positions: ArrayLike | None = None,
        rows: Rows | None = None,
        sites: ArrayLike | None = None,
    ) -> None:
        targets, weights, required = (
            rows_aligned(values, sources) for values in (targets, weights, required)
        )
        check_type(names, Sized | None, "names", "a list of names")
        sources, targets = _numbers(sources, "sources"), _numbers(targets, "targets")
        weights = _checked_weights(np.ones(len(sources), np.int64) if weights is None else weights)
        if not len(sources) == len(targets) == len(weights):
            raise InputError(
                f"there are {len(sources):,} sources, {len(targets):,} targets and {len(weights):,} weights; "
                "each edge needs one of each"
            )
        needed, infinite = _scan(sources, targets, weights)
        sources, targets = np.ascontiguousarray(sources, np.int32), np.ascontiguousarray(targets, np.int32)
        count = _checked_count(num_vertices, names, needed)
        names = vertex_names(names, count)
        warning = f"{infinite:,} of the edges had an infinite weight, which means no edge"
        vars(self).update(
            sources=sources,
            targets=targets,
            weights=weights,
            num_vertices=count,
            names=names,
            required=None if required is None else checked_marks(required, len(sources), "edges"),
            positions=None if positions is None else _checked_positions(positions, count),
            rows=rows,
            sites=None if sites is None else checked_sites(sites, count),
            reading=None,
            warnings=(warning,) if infinite else (),
        )

    @property
    def num_edges(self) -> int:
        """How many edges there are, self-loops and parallel edges included."""
        return len(self.sources)

    @property
    def num_graphs(self) -> int:
        """How many graphs it holds: 1, unless it was read with `graph_column`."""
        return 1 if self.graphs is None else len(self.graphs.dictionary)

    def names_of(self, vertices: ArrayLike) -> pa.Array:
        """The names of some vertices, as an Arrow array of text.

        Args:
            vertices: Their numbers.

        >>> tt.Graph([0], [1], names=["mill", "barn"]).names_of([1, 0]).to_pylist()
        ['barn', 'mill']
        """
        return names_at(self.names, checked_positions(vertices, self.num_vertices, "vertices"))

    def as_read(self, reading: Reading, warnings: Iterable[str]) -> Self:
        """This graph, with the account of the file that it came from. For tallytree's own use."""
        graph = copy(self)
        vars(graph).update(reading=reading, warnings=(*warnings, *self.warnings))
        return graph

    def __repr__(self) -> str:
        many = f", in {self.num_graphs:,} graphs" * (self.num_graphs > 1)
        return f"<Graph: {self.num_vertices:,} vertices, {self.num_edges:,} edges{many}>"


Built = TypeVar("Built", bound=BaseGraph)


def in_graphs(graph: Built, graphs: pa.DictionaryArray | None) -> Built:
    """Tell a graph that was just built which of many graphs each vertex is in."""
    vars(graph)["graphs"] = graphs
    return graph


def on_map(graph: Built, crs: str | None, lines: pa.LargeListArray | None = None) -> Built:
    """Tell a graph that was just built which system its positions are in, and how its edges run."""
    vars(graph).update(crs=crs, lines=lines)
    return graph


def lines_of(offsets: NDArray[Any], positions: NDArray[np.float64]) -> pa.LargeListArray:
    """Line i runs through `positions[offsets[i] : offsets[i + 1]]`."""
    pairs = pa.FixedSizeListArray.from_arrays(positions.ravel(), positions.shape[1])
    return pa.LargeListArray.from_arrays(offsets, pairs)


def positions_of(lines: pa.LargeListArray) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """What `lines_of` takes."""
    offsets, values = lines.offsets.to_numpy(), lines.flatten().flatten().to_numpy()
    return offsets - offsets[0], values.reshape(-1, lines.type.value_type.list_size)


def graphs_at(graphs: pa.Array | pa.ChunkedArray | None, vertices: ArrayLike) -> dict[str, pa.Array]:
    """The column `graph` for a table about these vertices, if there are many graphs."""
    return {} if graphs is None else {"graph": graphs.take(vertices).cast(pa.large_string())}


def names_at(names: range | pa.Array, vertices: NDArray[np.int64]) -> pa.Array:
    own = pa.array(names.start + vertices * names.step) if isinstance(names, range) else names.take(vertices)
    return own.cast(pa.large_string())


def vertex_names(names: Sequence[str] | range | pa.Array | None, count: int) -> range | pa.Array:
    """Names as graphs and points hold them. Without any, the vertices go by their numbers."""
    if names is None:
        return range(count)
    check_type(names, Iterable, "names", "a list of names")
    return names if isinstance(names, range | pa.Array) else pa.array(map(str, names), pa.large_string())


def _numbers(values: ArrayLike, what: str) -> NDArray[Any]:
    refusal = InputError(f"{what} must be a one-dimensional array of numbers that fit 64 bits")
    try:
        array = np.asarray(on_host(values))
    except (TypeError, ValueError):
        raise refusal from None
    if array.ndim != 1 or array.dtype.kind not in "buif" or array.itemsize > 8:
        raise refusal
    check_limit("max_edges", len(array), "edges")
    return array


def _scan(sources: NDArray[Any], targets: NDArray[Any], weights: NDArray[Any]) -> tuple[int, int]:
    """The vertices that the edges need, and the number of infinite weights.

    Sound arrays are read once, on all cores: on a GPU this check is a large part of the whole search.
    """

    def scan(start: int, stop: int) -> tuple[int, int]:
        last = max(
            _last_vertex(sources, "sources", start, stop), _last_vertex(targets, "targets", start, stop)
        )
        part = weights[start:stop]
        with np.errstate(all="ignore"):
            if part.dtype.kind != "f" or np.isfinite(part.sum()):
                return last, 0
        if (missing := np.isnan(part)).any():
            raise InputError(f"weights[{start + missing.argmax()}] is NaN, which is not a number")
        return last, int(np.isinf(part).sum())

    parts = in_parallel(scan, len(sources), 1) if len(sources) else [(-1, 0)]
    needed = max(last for last, _ in parts) + 1
    check_limit("max_vertices", needed, "vertices")
    return needed, sum(infinite for _, infinite in parts)


def _last_vertex(ends: NDArray[Any], what: str, start: int, stop: int) -> int:
    part = ends[start:stop]
    # Seen as unsigned, a negative number is above all others, so one maximum finds both.
    if part.dtype == np.int32 and (last := int(part.view(np.uint32).max())) < 2**31:
        return last
    if part.dtype.kind == "f" and not (whole := np.isfinite(part) & (part == np.floor(part))).all():
        at = start + whole.argmin()
        raise InputError(f"{what}[{at}] is {ends[at]}, which is not a whole number")
    if part.min() < 0:
        raise InputError(f"{what}[{start + part.argmin()}] is {part.min()}, and vertices count from 0")
    return int(part.max())


def _checked_weights(values: ArrayLike) -> NDArray[Any]:
    weights = _numbers(values, "weights")
    if weights.dtype == np.uint64 and weights.max(initial=0) > np.iinfo(np.int64).max:
        raise InputError(f"weights[{weights.argmax()}] is {weights.max()}, which does not fit int64")
    return np.ascontiguousarray(weights, np.float64 if weights.dtype.kind == "f" else np.int64)


def checked_marks(values: ArrayLike, count: int, what: str) -> NDArray[np.bool_]:
    marks = _numbers(values, "required")
    if len(marks) != count or (marks.dtype.kind != "b" and not np.isin(marks, (0, 1)).all()):
        raise InputError(f"required must hold true or false for each of the {count:,} {what}")
    return np.ascontiguousarray(marks, np.bool_)


def checked_sites(values: ArrayLike, num_vertices: int) -> NDArray[np.int32]:
    if not len(sites := np.unique(checked_positions(values, num_vertices, "sites") % max(num_vertices, 1))):
        raise InputError("sites is empty; give at least one vertex, or None to join all")
    return sites.astype(np.int32)


def _checked_positions(values: ArrayLike, num_vertices: int) -> NDArray[np.float64]:
    with suppress(ValueError, TypeError):
        positions = np.asarray(values, np.float64)
        if positions.shape == (num_vertices, 2) and np.isfinite(positions).all():
            return positions
    raise InputError(f"positions must hold a finite x and y for each of the {num_vertices:,} vertices")


def _checked_count(declared: int | None, names: Sequence[object] | pa.Array | None, needed: int) -> int:
    try:
        count = (needed if names is None else len(names)) if declared is None else operator.index(declared)
    except TypeError:
        raise InputError(f"num_vertices must be a whole number, not {declared!r}") from None
    if count < needed:
        raise InputError(f"num_vertices is {count:,}, and the edges need at least {needed:,}")
    if names is not None and len(names) != count:
        raise InputError(f"{len(names):,} names were given for {count:,} vertices")
    check_limit("max_vertices", count, "vertices")
    return count
