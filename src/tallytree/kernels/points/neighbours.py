"""What Borůvka's rounds ask of a search among points, and the steps that all searches share.

A pair's key is the greatest of its length and its ends' core distances or, for a maximum tree, its negated
length. Pairs compare by key, and then by their ends' ids.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import num_threads
from tallytree.kernels.jit import inline
from tallytree.kernels.points.point_set import PointSet

Indices = NDArray[np.int32]
Keys = NDArray[np.float64]

NEVER = 1 << 31
# On the CPU, a block of this many queries stays in the caches beside the points that it meets.
BLOCK = 64


class Neighbours(NamedTuple):
    """For each query, the nearest points that were in other components when it was searched for.

    They ascend by (key, id), and -1 ends a short list. No other such point has a key below the floor.
    """

    points: Indices
    keys: Keys
    floors: Keys

    @classmethod
    def empty(cls, count: int, wanted: int) -> "Neighbours":
        return cls(np.empty((count, wanted), np.int32), np.empty((count, wanted)), np.empty(count))


class Search(Protocol):
    ids: Indices  # a search may reorder the points: these are their positions in the input
    listed: int  # how many neighbours are worth listing at first, and in later rounds
    listed_again: int
    batch: int  # the queries that take a second or so
    fewest_scouted: int  # with this many queries in a round, a few go first to find bounds; or `NEVER`

    def nearest(
        self, queries: Indices, component: Indices, cores: Keys, bounds: Keys, wanted: int
    ) -> Neighbours:
        """Keys above their component's bound may be left out. A key that is found may lower a bound."""


def batch_of(points: PointSet, terms_on_one_core: float) -> int:
    return (int(terms_on_one_core / points.values.size / BLOCK) + 4) * BLOCK * num_threads()


@inline
def insert(points: Indices, keys: Keys, ids: Indices, size: int, point: Any, key: float) -> int:
    """Put a point into a list of `size`, if it is among the nearest. Returns the new size."""
    place = size
    while place > 0 and (
        key < keys[place - 1] or (key == keys[place - 1] and ids[point] < ids[points[place - 1]])
    ):
        if place < len(points):
            points[place], keys[place] = points[place - 1], keys[place - 1]
        place -= 1
    if place < len(points):
        points[place], keys[place] = point, key
    return min(size + 1, len(points))


@inline
def term(difference: float, squared: bool) -> float:
    return difference * difference if squared else abs(difference)
