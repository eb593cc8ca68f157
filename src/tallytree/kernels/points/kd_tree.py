"""Nearest points in other components, by a k-d tree: about log n steps for each point, in few dimensions.

The tree is complete and splits at medians, so node k has the children 2k and 2k + 1, and its points follow
from its number. A search climbs from the query's own leaf, until all that could matter lies within the node
that it has reached. It skips a node that is too far, or whose points are all in the query's component.
"""

from typing import Any

import numpy as np

from tallytree.kernels.jit import inline, kernel
from tallytree.kernels.points.cylinders import cylinders_of, sum_to_cylinder
from tallytree.kernels.points.neighbours import NEVER, Indices, Keys, Neighbours, term
from tallytree.kernels.points.point_set import Norm, PointSet
from tallytree.kernels.threads import in_parallel

_LEAF_POINTS = 16
_MIXED = -1
_STEPS_PER_QUERY = 500
# Cylinders pay once many queries are left in components of this many points.
_FAR_COMPONENT = 10_000
# A search goes beyond its bound, through this many times the volume. Its floor then outlasts later bounds.
_VOLUME = 2.0
_ONE = np.uint64(1)


class KdTree:
    listed, listed_again, batch, fewest_scouted = 4, 1, 1 << 21, NEVER
    shares_bounds = True  # whether a key that one query finds bounds the others of its component

    def __init__(self, points: PointSet) -> None:
        self._points, self._squared = np.array(points.exact()), points.norm == Norm.EUCLIDEAN
        self.ids = np.arange(points.count, dtype=np.int32)
        levels = ((points.count - 1) // _LEAF_POINTS).bit_length() + 1
        self._boxes, self._cylinders = np.empty((1 << levels, points.dimensions, 2)), np.empty((0, 0))
        # A tuple's length is known to the compiler, which unrolls the loops over two or three dimensions.
        self._known = (0,) * (points.dimensions if points.dimensions in (2, 3) else 1)
        for level in range(levels):
            tree = self._known, self._points, self.ids, self._boxes
            in_parallel(_split, 1 << level, 10 * points.count >> level, level, level + 1 < levels, *tree)

    def nearest(
        self, queries: Indices, component: Indices, cores: Keys, bounds: Keys, wanted: int
    ) -> Neighbours:
        count, found = len(component), Neighbours.empty(len(queries), wanted)
        if (
            self._squared
            and not self._cylinders.size
            and len(queries) > count / 8 > len(bounds) * _FAR_COMPONENT / 8
        ):
            self._cylinders = cylinders_of(self._points, self._boxes)
        tree = self._known, self._points, self.ids, self._boxes, self._cylinders, self._squared
        parts = component, cores, *_summaries(component, cores, len(self._boxes)), bounds, self.shares_bounds
        stretch = _VOLUME ** (1 / self._points.shape[1])
        in_parallel(_search, len(queries), _STEPS_PER_QUERY, queries, *tree, *parts, stretch, *found)
        return found


@inline
def _dimensions(known: tuple[int, ...], points: Keys) -> int:
    return len(known) if len(known) > 1 else int(points.shape[1])


@kernel
def _split(
    start: int,
    stop: int,
    level: int,
    divide: bool,
    known: tuple[int, ...],
    points: Keys,
    ids: Indices,
    boxes: Keys,
) -> None:
    """Box some nodes of a level, and put each one's lower half first."""
    for place in range(start, stop):
        first, last = len(points) * place >> level, len(points) * (place + 1) >> level
        node, axis = (1 << level) + place, 0
        for dimension in range(_dimensions(known, points)):
            low, high = np.inf, -np.inf
            for point in range(np.uint64(first), np.uint64(last)):
                low, high = min(low, points[point, dimension]), max(high, points[point, dimension])
            boxes[node, dimension, 0], boxes[node, dimension, 1] = low, high
            if high - low > boxes[node, axis, 1] - boxes[node, axis, 0]:
                axis = dimension
        if divide:
            _select(known, points, ids, axis, first, last, len(points) * (2 * place + 1) >> level + 1)


@inline
def _select(
    known: tuple[int, ...], points: Keys, ids: Indices, axis: int, low: int, high: int, middle: int
) -> None:
    """Quickselect with no branch to mispredict. Pivots are from scrambled places, so no order is slow."""
    while high - low > 1:
        pivot = points[low + ((low * 40503 + high * 2654435761) >> 8) % (high - low), axis]
        split = _partition(known, points, ids, axis, low, high, pivot)
        if split == low:  # the pivot is the least, so those that equal it are in place
            split = _partition(known, points, ids, axis, low, high, np.nextafter(pivot, np.inf))
            high = low if middle < split else high
        low, high = (split, high) if middle >= split else (low, min(split, high))


@inline
def _partition(
    known: tuple[int, ...], points: Keys, ids: Indices, axis: int, low: int, high: int, pivot: float
) -> int:
    """Put the points that are below the pivot first, and return where they end."""
    split = np.uint64(low)
    for point in range(np.uint64(low), np.uint64(high)):
        is_below = points[point, np.uint64(axis)] < pivot
        for k in range(_dimensions(known, points)):
            points[point, k], points[split, k] = points[split, k], points[point, k]
        ids[point], ids[split] = ids[split], ids[point]
        split += np.uint64(is_below)
    return int(np.int64(split))


@kernel
def _summaries(component: Indices, cores: Keys, nodes: int) -> tuple[Indices, Keys]:
    """For each node, the component that has all of its points, and the least of their cores."""
    owners, least_cores, leaves = np.empty(nodes, np.int32), np.empty(nodes), nodes // 2
    for leaf in range(leaves):
        first, last = len(component) * leaf // leaves, len(component) * (leaf + 1) // leaves
        mixed, least = False, np.inf
        for point in range(np.uint64(first), np.uint64(last)):
            mixed, least = mixed | (component[point] != component[first]), min(least, cores[point])
        owners[leaves + leaf], least_cores[leaves + leaf] = _MIXED if mixed else component[first], least
    for node in range(leaves - 1, 0, -1):
        owners[node] = owners[2 * node] if owners[2 * node] == owners[2 * node + 1] else _MIXED
        least_cores[node] = min(least_cores[2 * node], least_cores[2 * node + 1])
    return owners, least_cores


@inline
def _sum_to_node(
    points: Keys,
    point: Any,
    boxes: Keys,
    cylinders: Keys,
    node: Any,
    dimensions: int,
    squared: bool,
    limit: float,
) -> float:
    """No point of the node has a smaller sum."""
    total = 0.0
    for k in range(dimensions):
        at = points[point, k]
        total += term(max(max(boxes[node, k, 0] - at, at - boxes[node, k, 1]), 0.0), squared)
    if len(cylinders) and total <= limit:
        total = max(total, sum_to_cylinder(points, point, cylinders, node, dimensions))
    return total


@inline
def _sum_limit(key: float, squared: bool) -> float:
    """A sum of terms above this has a key above `key`. Several sums can have one square root."""
    return key * key * (1 + 1e-15) if squared else key


@kernel
def _search(
    start: int,
    stop: int,
    queries: Indices,
    known: tuple[int, ...],
    points: Keys,
    ids: Indices,
    boxes: Keys,
    cylinders: Keys,
    squared: bool,
    component: Indices,
    cores: Keys,
    owners: Indices,
    least_cores: Keys,
    bounds: Keys,
    shares_bounds: bool,
    stretch: float,
    found: Indices,
    keys: Keys,
    floors: Keys,
) -> None:
    """Threads race to lower `bounds`. Whichever key stays there was really found, so it is a true bound."""
    dimensions, leaves, count = _dimensions(known, points), np.uint64(len(boxes) // 2), np.uint64(len(points))
    level, last_place = np.uint64(np.log2(leaves) + 0.5), np.uint64(found.shape[1] - 1)
    pending, pending_sums = np.empty(64, np.uint64), np.empty(64)
    for at in range(np.uint64(start), np.uint64(stop)):
        query = np.uint64(queries[at])
        own, core, size = component[query], cores[query], np.uint64(0)
        bound = bounds[np.uint64(own)] * stretch
        limit = _sum_limit(bound, squared)
        reached = leaves + (((query + _ONE) << level) - _ONE) // count
        depth, pending[0], pending_sums[0] = np.uint64(core <= bound), reached, 0.0
        while depth:
            depth -= _ONE
            node, reach = pending[depth], pending_sums[depth]
            while reach <= limit and owners[node] != own and least_cores[node] <= bound and node < leaves:
                node += node
                left = _sum_to_node(points, query, boxes, cylinders, node, dimensions, squared, limit)
                right = _sum_to_node(points, query, boxes, cylinders, node + _ONE, dimensions, squared, limit)
                node, reach = node + np.uint64(right < left), min(left, right)
                pending[depth], pending_sums[depth] = node ^ _ONE, max(left, right)
                depth += np.uint64(max(left, right) <= limit)
            if reach <= limit and owners[node] != own and node >= leaves:
                for other in range(count * (node - leaves) >> level, count * (node - leaves + _ONE) >> level):
                    total = 0.0
                    for k in range(dimensions):
                        total += term(points[query, k] - points[other, k], squared)
                    if total > limit or component[other] == own:
                        continue
                    key = max(np.sqrt(total) if squared else total, core, cores[other])
                    if key > bound or (
                        size > last_place and key == bound and ids[other] > ids[found[at, last_place]]
                    ):
                        continue
                    place = min(size, last_place)
                    while place and (
                        key < keys[at, place - _ONE]
                        or (key == keys[at, place - _ONE] and ids[other] < ids[found[at, place - _ONE]])
                    ):
                        found[at, place], keys[at, place] = found[at, place - _ONE], keys[at, place - _ONE]
                        place -= _ONE
                    found[at, place], keys[at, place], size = other, key, size + _ONE
                    if size > last_place:
                        bound = keys[at, last_place]
                        limit = _sum_limit(bound, squared)
            while not depth and reached > _ONE:
                margin = np.inf
                for k in range(dimensions):
                    margin = min(
                        margin,
                        points[query, k] - boxes[reached, k, 0],
                        boxes[reached, k, 1] - points[query, k],
                    )
                if term(margin, squared) > limit:
                    break
                node, reached = reached ^ _ONE, reached >> _ONE
                if owners[node] != own:
                    reach = _sum_to_node(points, query, boxes, cylinders, node, dimensions, squared, limit)
                    depth, pending[0], pending_sums[0] = np.uint64(reach <= limit), node, reach
        for unused in range(size, last_place + _ONE):
            found[at, unused] = -1
        floors[at] = bound
        if shares_bounds and size and keys[at, 0] < bounds[np.uint64(own)]:
            bounds[np.uint64(own)] = keys[at, 0]
