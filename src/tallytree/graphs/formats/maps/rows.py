"""A map's own attributes and shapes, for the edges of a tree."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import shapely
from numpy.typing import ArrayLike

from tallytree.graphs.formats.maps.layer import Numbers, Shapes
from tallytree.graphs.formats.maps.properties import GEOMETRY


@dataclass(frozen=True)
class MapRows:
    """As a graph's `rows`, it gives the shapes as text: GeoJSON for that format, and else WKT."""

    properties: Callable[[Numbers], pa.Table]
    shapes: Callable[[Numbers], Shapes]
    as_geojson: bool

    def __call__(self, edges: ArrayLike) -> pa.Table:
        indices = np.asarray(edges, np.int64)
        table, shapes = self.properties(indices), self.shapes(indices)
        texts = (
            shapely.to_geojson(shapes) if self.as_geojson else shapely.to_wkt(shapes, rounding_precision=-1)
        )
        names = [f"input_{name}" if name == GEOMETRY else name for name in table.column_names]
        return pa.table([*table.columns, pa.array(texts, pa.large_string())], [*names, GEOMETRY])
