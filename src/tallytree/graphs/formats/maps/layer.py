"""A map's features, taken apart into points and lines."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import shapely
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.graphs.formats.maps.system import Positions, System, system_of
from tallytree.io.tables.csv_output import as_text
from tallytree.limits import check_memory

Shapes = NDArray[Any]  # Shapely's objects, and None for a feature without one
Numbers = NDArray[np.int64]

# What reading and cutting take for each byte of a layer.
_BYTES_PER_BYTE = 8
_LARGEST_COORDINATE = 1e150
_BATCH = 2048  # features; their shapes stay in the cache, which halves the time
_KIND = shapely.GeometryType


class Areas(InputError):
    """The refusal of a shape that is no point and no line."""


@dataclass(frozen=True)
class Parts:
    """Points, or lines. Each part of a feature that has several is one of them."""

    properties: pa.Table  # by feature
    numbers: Numbers  # by feature, its place in its layer, from 1
    features: Numbers  # by part
    offsets: Numbers  # part i has positions[offsets[i] : offsets[i + 1]]
    positions: Positions  # z is NaN where only others have one

    def __len__(self) -> int:
        return len(self.features)

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        """Those of several layers in one system."""
        if len(filled := [each for each in several if each] or several[:1]) == 1:
            return filled[0]
        firsts = np.cumsum([0, *(len(each.numbers) for each in filled)])
        return cls(
            _stacked([each.properties for each in filled]),
            np.concatenate([each.numbers for each in filled]),
            np.concatenate([each.features + first for each, first in zip(filled, firsts, strict=False)]),
            offsets_of(np.concatenate([np.diff(each.offsets) for each in filled])),
            _all_positions([each.positions for each in filled]),
        )


class Layer(NamedTuple):
    points: Parts
    lines: Parts
    system: System
    num_blank: int  # features without a shape


# A file's layers by name, each read when it is called. A format without layers has one, named "".
Layers = Mapping[str, Callable[[], Layer]]


class _Batch(NamedTuple):
    features: Numbers  # by part
    sizes: Numbers  # by part; a point has 1 position, and a line more
    positions: Positions


def layer_of(properties: pa.Table, shapes: Callable[[slice], Shapes], count: int, crs: object) -> Layer:
    """`shapes` gives those of some features. They are made a batch at a time, and let go."""
    system = system_of(crs)
    batches = [_batch(shapes(slice(at, at + _BATCH)), at) for at in range(0, count or 1, _BATCH)]
    features = np.concatenate([batch.features for batch in batches])
    sizes = np.concatenate([batch.sizes for batch in batches])
    positions = _all_positions([batch.positions for batch in batches])

    def parts(chosen: NDArray[np.bool_]) -> Parts:
        own, mixed = features[chosen], not chosen.all()
        first = np.diff(own, prepend=-1) > 0
        rows = properties if first.sum() == count else properties.take(own[first])
        if mixed:  # the other kind's properties are none of these
            rows = rows.select([at for at, cells in enumerate(rows.columns) if cells.null_count < len(cells)])
        at = positions[np.repeat(chosen, sizes)] if mixed else positions
        return Parts(rows, own[first] + 1, np.cumsum(first) - 1, offsets_of(sizes[chosen]), at)

    num_blank = count - np.count_nonzero(np.diff(features, prepend=-1))
    return Layer(parts(sizes == 1), parts(sizes > 1), system, int(num_blank))


def from_wkb(column: pa.ChunkedArray) -> Callable[[slice], Shapes]:
    def shapes(part: slice) -> Shapes:
        found = shapely.from_wkb(column[part].to_numpy(), on_invalid="ignore")
        for at in np.flatnonzero(shapely.is_missing(found) & np.asarray(column[part].is_valid()))[:1]:
            cause = "its shape is damaged, or is a line of one position; mend or delete it"
            raise InputError(f"feature {part.start + at + 1}: {cause}")
        return np.asarray(found)

    return shapes


def check_room(num_bytes: int) -> None:
    check_memory(num_bytes * _BYTES_PER_BYTE, "this map")


def offsets_of(sizes: Numbers) -> Numbers:
    return np.concatenate([[0], np.cumsum(sizes)])


def stretches(starts: Numbers, stops: Numbers) -> tuple[Numbers, Numbers]:
    """The offsets and the positions' numbers of lines that each run from a start to a stop, with both."""
    offsets = offsets_of(sizes := stops - starts + 1)
    return offsets, np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)


def line_shapes(offsets: Numbers, positions: Positions) -> Shapes:
    return np.asarray(shapely.from_ragged_array(_KIND.LINESTRING, positions, (offsets,)))


def _batch(shapes: Shapes, first: int) -> _Batch:
    features = np.arange(len(shapes)) + first
    while (several := (kinds := shapely.get_type_id(shapes)) >= _KIND.MULTIPOINT).any():
        if (kinds > _KIND.GEOMETRYCOLLECTION).any():
            raise NotImplementedError("curves")
        parts, among = shapely.get_parts(shapes[several], return_index=True)
        features = np.concatenate([features[~several], features[several][among]])
        order = np.argsort(features, kind="stable")
        shapes, features = np.concatenate([shapes[~several], parts])[order], features[order]
    sizes = shapely.get_num_coordinates(shapes)
    for feature in features[(kinds == _KIND.POLYGON) & (sizes > 0)][:1]:
        cause = f"feature {feature + 1} is an area, and only points and lines are read"
        raise Areas(f"{cause}; for areas, save their centroids")
    positions = shapely.get_coordinates(shapes, include_z=bool(shapely.has_z(shapes).any()))
    if not (sound := np.abs(positions[:, :2]) < _LARGEST_COORDINATE).all():
        feature = np.repeat(features, sizes)[sound.all(axis=1).argmin()]
        raise InputError(f"feature {feature + 1}: one of its coordinates is no number, or is far too large")
    return _Batch(features[sizes > 0], sizes[sizes > 0].astype(np.int64), positions)


def _all_positions(several: Sequence[Positions]) -> Positions:
    width = max(each.shape[1] for each in several)
    return np.concatenate(
        [each if each.shape[1] == width else np.insert(each, 2, np.nan, axis=1) for each in several]
    )


def _stacked(tables: list[pa.Table]) -> pa.Table:
    """Where the layers' columns cannot share their types, all become text."""
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException:
        texts = [pa.table(list(map(as_text, table.columns)), table.column_names) for table in tables]
        return pa.concat_tables(texts, promote_options="default")
