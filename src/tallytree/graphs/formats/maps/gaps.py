"""Dead ends that lie on or next to the lines of another component. They look joined on a map, and are not."""

import numpy as np

from tallytree.graphs.formats.maps.layer import Numbers
from tallytree.graphs.formats.maps.lines import Edges, Lines
from tallytree.graphs.formats.maps.nearest import close_by
from tallytree.kernels.mst.union_find import first_vertices
from tallytree.words import counted

_MOST_ENDS = 5000  # that are looked at, which bounds the time on a large map


def gap_warnings(lines: Lines, edges: Edges, sources: Numbers, targets: Numbers) -> list[str]:
    """`sources` and `targets` are the edges' vertices, and then those of the links, which do not count."""
    sources, targets = sources[: len(edges.starts)], targets[: len(edges.starts)]
    vertices = np.concatenate([sources, targets])
    degrees = np.bincount(vertices)
    components = first_vertices(sources.astype(np.int32), targets.astype(np.int32), len(degrees))[sources]
    sizes = np.bincount(components)
    dead = np.flatnonzero(degrees[vertices] == 1)
    if (count := np.count_nonzero(sizes)) == 1 or not len(dead):
        return []

    def component_at(positions: Numbers) -> Numbers:
        return np.asarray(components[np.searchsorted(edges.starts, positions, "right") - 1])

    in_largest = components[dead % len(sources)] == sizes.argmax()
    tried = dead[np.argsort(in_largest, kind="stable")[:_MOST_ENDS]]
    ends, others = close_by(lines, np.concatenate([edges.starts, edges.stops])[tried])
    if not len(loose := np.unique(ends[component_at(ends) != component_at(others)])):
        return []
    x, y = lines.positions[loose[0], :2].tolist()
    some = "at least " * (len(tried) < len(dead)) + counted(len(loose), "line end")
    return [
        f"the lines fall into {count:,} components, with {some} on or next to a line of another, as at "
        f"{x} {y}; lines meet only where they share a vertex, so to join them, run QGIS's "
        '"Snap geometries to layer" or "Split with lines" on the layer with itself'
    ]
