"""A thin cylinder around each node of a k-d tree whose points lie along a line.

A box around a slanted line is mostly empty, so from afar very many such boxes seem nearer than any point.
A cylinder's row holds a point on its axis, the axis' direction, and then its two ends and its radius.
"""

from typing import Any

import numpy as np

from tallytree.kernels.jit import inline, kernel
from tallytree.kernels.points.neighbours import Keys
from tallytree.kernels.threads import in_parallel

# A thicker cylinder is no better than the box, and gets an infinite radius.
_LEAST_LENGTH_IN_RADII = 16
# Far more than rounding can take from a length, for each dimension.
_ROUNDING = 2e-15


def cylinders_of(points: Keys, boxes: Keys) -> Keys:
    cylinders = np.empty((len(boxes), 2 * points.shape[1] + 3))
    for level in range(len(boxes).bit_length() - 1):
        in_parallel(_wrap, 1 << level, 10 * len(points) >> level, level, points, boxes, cylinders)
    return cylinders


@inline
def _along_and_across(
    points: Keys, point: Any, cylinders: Keys, node: Any, dimensions: int
) -> tuple[float, float]:
    along = across = 0.0
    for k in range(dimensions):
        along += (points[point, k] - cylinders[node, k]) * cylinders[node, dimensions + k]
    for k in range(dimensions):
        across += (points[point, k] - cylinders[node, k] - along * cylinders[node, dimensions + k]) ** 2
    return along, np.sqrt(across)


@inline
def sum_to_cylinder(points: Keys, point: Any, cylinders: Keys, node: Any, dimensions: int) -> float:
    """No point of the node has a smaller sum of squares."""
    first, last, radius = cylinders[node, -3], cylinders[node, -2], cylinders[node, -1]
    if radius == np.inf:
        return 0.0
    along, across = _along_and_across(points, point, cylinders, node, dimensions)
    margin = _ROUNDING * dimensions * (abs(along) + across + last - first) + 1e-150
    return max(max(first - along, along - last) - margin, 0.0) ** 2 + max(across - radius - margin, 0.0) ** 2


@kernel
def _wrap(start: int, stop: int, level: int, points: Keys, boxes: Keys, cylinders: Keys) -> None:
    """The axis joins the node's two points that are furthest apart along its widest side."""
    dimensions = points.shape[1]
    for place in range(start, stop):
        node, begin, end = (
            (1 << level) + place,
            len(points) * place >> level,
            len(points) * (place + 1) >> level,
        )
        side, low, high, length = 0, begin, begin, 0.0
        for k in range(dimensions):
            if boxes[node, k, 1] - boxes[node, k, 0] > boxes[node, side, 1] - boxes[node, side, 0]:
                side = k
        for point in range(begin, end):
            low = point if points[point, side] == boxes[node, side, 0] else low
            high = point if points[point, side] == boxes[node, side, 1] else high
        for k in range(dimensions):
            length += (points[high, k] - points[low, k]) ** 2
        length, first, last, radius = np.sqrt(length), 0.0, 0.0, 0.0 if length > 1e-280 else np.inf
        for k in range(dimensions):
            cylinders[node, k], cylinders[node, dimensions + k] = (
                points[low, k],
                (points[high, k] - points[low, k]) / length,
            )
        for point in range(begin, end):
            if radius * _LEAST_LENGTH_IN_RADII > length:
                radius = np.inf
                break
            along, across = _along_and_across(points, point, cylinders, node, dimensions)
            first, last, radius = min(first, along), max(last, along), max(radius, across)
        cylinders[node, -3], cylinders[node, -2], cylinders[node, -1] = first, last, radius
