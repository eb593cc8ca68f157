"""Where to draw a forest that has no coordinates. The lengths of its edges mean nothing."""

import math

import numpy as np
from numpy.typing import NDArray

from tallytree.graphs.pictures.outline import Outline

Positions = NDArray[np.float64]

_COMPONENT_GAP = 1.5  # in edges
_DEEPEST_SHALLOW = 25


def in_rows(outline: Outline) -> Positions:
    """Each leaf has a row of its own, and a parent lies in the middle of its leaves' rows."""
    leaves, starts, _ = spans(outline, leaves_only=True)
    return starts + leaves / 2


def spread(outline: Outline) -> Positions:
    """Each branch gets a wedge in proportion to its size. Components are packed in rows.

    In a shallow tree a branch runs down the middle of its wedge from its parent, which is Felsenstein's
    method of equal angles. That would make needles of a deep tree, so there each depth gets a ring.
    """
    sizes, starts, roots = spans(outline, leaves_only=False)
    directions = np.exp(2j * math.pi * (starts - starts[roots] + sizes / 2) / sizes[roots])
    room = np.bincount(outline.parents, minlength=len(sizes)) ** 0.5 / 2  # for a dot's many children
    steps = directions * (np.maximum(room[outline.parents], 1) + room * (room > 1))
    points, depths = np.zeros(len(sizes), complex), np.zeros(len(sizes), np.int64)
    for dot in np.flatnonzero(~outline.is_root)[::-1]:
        parent = outline.parents[dot]
        points[dot], depths[dot] = points[parent] + steps[dot], depths[parent] + 1
    for root in np.unique(roots[depths > _DEEPEST_SHALLOW]):
        dots = roots == root
        inside = np.concatenate([[0], np.cumsum(np.bincount(depths[dots]))])
        points[dots] = directions[dots] * np.sqrt(inside[depths[dots]])
    return packed(np.column_stack([points.real, points.imag]), roots, sizes, _COMPONENT_GAP)


def spans(outline: Outline, leaves_only: bool) -> tuple[NDArray[np.int64], ...]:
    """By dot: how many leaves or dots it holds, where they start in a row of all, and its root."""
    parents, count = outline.parents.tolist(), len(outline.parents)
    sizes, starts, roots = [0] * count, [0] * count, list(range(count))
    for dot, parent in enumerate(parents):
        sizes[dot] = max(sizes[dot], 1) if leaves_only else sizes[dot] + 1
        if parent != dot:
            starts[dot] = sizes[parent]
            sizes[parent] += sizes[dot]
    end = 0
    for root in sorted(np.flatnonzero(outline.is_root), key=lambda root: -sizes[root]):
        starts[root], end = end, end + sizes[root]
    for dot in np.flatnonzero(~outline.is_root)[::-1]:
        parent = parents[dot]
        starts[dot], roots[dot] = starts[dot] + starts[parent], roots[parent]
    return tuple(np.array(values, np.int64) for values in (sizes, starts, roots))


def packed(positions: Positions, roots: NDArray[np.int64], sizes: NDArray[np.int64], gap: float) -> Positions:
    """Components that each lie around 0, moved into rows."""
    least, greatest = np.zeros_like(positions), np.zeros_like(positions)
    np.minimum.at(least, roots, positions)
    np.maximum.at(greatest, roots, positions)
    boxes, order = greatest - least + gap, np.unique(roots)
    order = order[np.lexsort((-sizes[order], -boxes[order, 1]))]
    width = max(boxes[order, 0].max(), 1.2 * math.sqrt(boxes[order].prod(axis=1).sum()))
    corners, x, y, row_height = np.zeros_like(positions), 0.0, 0.0, boxes[order[0], 1]
    for root in order:
        if x + boxes[root, 0] > width:
            x, y, row_height = 0.0, y - row_height, boxes[root, 1]
        corners[root] = x - least[root, 0], y - greatest[root, 1]
        x += boxes[root, 0]
    return np.add(positions, corners[roots])
