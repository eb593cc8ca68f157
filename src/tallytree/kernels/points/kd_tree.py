"""Nearest points in other components, by a k-d tree: about log n steps for each point, in few dimensions.

The tree is complete and splits at medians, so node k has the children 2k and 2k + 1, and its points follow
from its number. A search skips a node that is too far, or whose points are all in the asker's component.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import inline, kernel, kernel_unless_small, one_pass
from tallytree.kernels.points.neighbours import Neighbours
from tallytree.kernels.points.rounds import Indices, Keys, insert, sum_limit
from tallytree.kernels.threads import in_parallel

_LEAF_POINTS = 24
_MIXED = -1
_STEPS_PER_QUERY = 500


class KdTree:
    # The first search lists several neighbours, which spares most searches of the next rounds.
    listed = 5

    def __init__(self, points: NDArray[np.float64], squared: bool) -> None:
        self._points, self._squared = points.copy(), squared
        self.ids = np.arange(len(points), dtype=np.int32)
        levels = ((len(points) - 1) // _LEAF_POINTS).bit_length() + 1
        self._boxes = np.empty((1 << levels, points.shape[1], 2))
        for level in range(levels):
            steps = 10 * len(points) >> level
            in_parallel(
                _split, 1 << level, steps, 1 << level, level + 1 < levels, self._points, self.ids, self._boxes
            )

    def find(self, queries: Indices, component: Indices, bounds: Keys, found: Neighbours) -> None:
        owners = _owners(component, len(self._boxes))
        wanted = self.listed if len(bounds) == len(component) else 1
        tree = self._points, self.ids, self._boxes, owners
        in_parallel(
            _search,
            len(queries),
            _STEPS_PER_QUERY,
            queries,
            *tree,
            component,
            bounds,
            self._squared,
            wanted,
            *found,
        )


@inline
def _span(place: int, nodes_in_level: int, count: int) -> tuple[int, int]:
    return count * place // nodes_in_level, count * (place + 1) // nodes_in_level


@kernel_unless_small(one_pass)
def _split(start: int, stop: int, width: int, divide: bool, points: Keys, ids: Indices, boxes: Keys) -> None:
    """Box some nodes of the level that has `width` nodes, and put each one's lower half first."""
    for place in range(start, stop):
        first, last = _span(place, width, len(points))
        box, axis = boxes[width + place], 0
        for dimension in range(points.shape[1]):
            low, high = np.inf, -np.inf
            for point in range(first, last):
                low, high = min(low, points[point, dimension]), max(high, points[point, dimension])
            box[dimension, 0], box[dimension, 1] = low, high
            if high - low > box[axis, 1] - box[axis, 0]:
                axis = dimension
        if divide:
            _select(points, ids, axis, first, last - 1, _span(2 * place, 2 * width, len(points))[1])


@kernel
def _select(points: Keys, ids: Indices, axis: int, low: int, high: int, middle: int) -> None:
    """Hoare's selection, with pivots from a scrambled position so that no order of the input is slow."""
    while low < high:
        pivot = points[low + ((low * 40503 + high * 2654435761) >> 8) % (high - low + 1), axis]
        i, j = low, high
        while i <= j:
            while points[i, axis] < pivot:
                i += 1
            while points[j, axis] > pivot:
                j -= 1
            if i <= j:
                for dimension in range(points.shape[1]):
                    points[i, dimension], points[j, dimension] = points[j, dimension], points[i, dimension]
                ids[i], ids[j] = ids[j], ids[i]
                i, j = i + 1, j - 1
        if j < middle:
            low = i
        if middle < i:
            high = j


@kernel_unless_small(one_pass)
def _owners(component: Indices, nodes: int) -> Indices:
    """The component that has all of a node's points."""
    owners, leaves = np.empty(nodes, np.int32), nodes // 2
    for leaf in range(leaves):
        first, last = _span(leaf, leaves, len(component))
        owner = component[first]
        for point in range(first, last):
            owner = owner if component[point] == owner else _MIXED
        owners[leaves + leaf] = owner
    for node in range(leaves - 1, 0, -1):
        owners[node] = owners[2 * node] if owners[2 * node] == owners[2 * node + 1] else _MIXED
    return owners


@inline
def _term(difference: float, squared: bool) -> float:
    return difference * difference if squared else abs(difference)


@inline
def _sum_to_box(points: Keys, point: Any, boxes: Keys, node: int, squared: bool) -> float:
    total = 0.0
    for dimension in range(points.shape[1]):
        at = points[point, dimension]
        total += _term(max(max(boxes[node, dimension, 0] - at, at - boxes[node, dimension, 1]), 0.0), squared)
    return total


@kernel_unless_small(lambda start, stop, _, points, *rest: (stop - start) * min(points.size, 300))
def _search(
    start: int,
    stop: int,
    queries: Indices,
    points: Keys,
    ids: Indices,
    boxes: Keys,
    owners: Indices,
    component: Indices,
    bounds: Keys,
    squared: bool,
    wanted: int,
    found: Indices,
    found_keys: Keys,
    floors: Keys,
) -> None:
    """Threads race to lower `bounds`. Whichever key stays there was really found, so it is a true bound."""
    leaves = len(boxes) // 2
    pending, pending_sums = np.empty(64, np.int64), np.empty(64)
    nearest, keys = np.empty(wanted, np.int32), np.empty(wanted)
    for query in queries[start:stop]:
        own, size = component[query], 0
        bound = bounds[own]
        if floors[query] > bound:
            continue
        limit = sum_limit(bound, squared)
        depth, pending[0], pending_sums[0] = 1, 1, 0.0
        while depth:
            depth -= 1
            node, reach = pending[depth], pending_sums[depth]
            while reach <= limit and owners[node] != own and node < leaves:
                left = _sum_to_box(points, query, boxes, 2 * node, squared)
                right = _sum_to_box(points, query, boxes, 2 * node + 1, squared)
                node, reach = 2 * node + (right < left), min(left, right)
                pending[depth], pending_sums[depth] = node ^ 1, max(left, right)
                depth += max(left, right) <= limit
            if reach > limit or owners[node] == own:
                continue
            first, last = _span(node - leaves, leaves, len(points))
            for other in range(first, last):
                total = 0.0
                for dimension in range(points.shape[1]):
                    total += _term(points[query, dimension] - points[other, dimension], squared)
                if total <= limit and component[other] != own:
                    key = np.sqrt(total) if squared else total
                    if key <= bound:
                        size = insert(nearest, keys, ids, size, other, key)
                        if size == wanted:
                            bound = keys[size - 1]
                            limit = sum_limit(bound, squared)
        for place in range(found.shape[1]):
            found[query, place] = nearest[place] if place < size else -1
            found_keys[query, place] = keys[place] if place < size else np.inf
        floors[query] = bound
        if size and keys[0] < bounds[own]:
            bounds[own] = keys[0]
