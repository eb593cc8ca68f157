"""The pairs that a query has met, with bounds on their sums, until few enough are left to measure.

A sum is that of a length's terms, times the points' scale, and negated for a maximum tree. The bounds are
rounded to float32, which keeps their order.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.intrinsics import prefetch
from tallytree.kernels.jit import inline, kernel
from tallytree.kernels.points.balls import Floats
from tallytree.kernels.points.neighbours import Indices, Keys, insert, term

# The points' values as float32 and as float64, of which one is empty, so that the kernels have one compiled
# form; their divisors and ids; whether terms are squared; and the sign of a key.
Exact = tuple[Floats, Keys, Keys, Indices, bool, float]

# Twice what a step loses in float32.
ROUNDING = 2.0**-23
_HALVINGS = 12
_LOOK_AHEAD = 8


@inline
def sum_of(key: float, scale: float, squared: bool) -> float:
    return key * scale * (abs(key * scale) if squared else 1.0)


@inline
def widened(total: float, underflow: float) -> float:
    """A sum above this has a greater key than `total` has, though that was rounded."""
    return total + abs(total) * ROUNDING + underflow


@kernel
def high_enough(highs: Floats, wanted: int) -> float:
    """A bound that `wanted` of these do not exceed, and few more."""
    if len(highs) < wanted:
        return np.inf
    low = high = highs[0]
    for value in highs:
        low, high = min(low, value), max(high, value)
    for _ in range(_HALVINGS):
        middle, within = np.float32((low + high) / 2), 0
        for at in range(len(highs)):
            within += highs[at] <= middle
        low, high = (low, middle) if within >= wanted else (middle, high)
        if wanted <= within <= wanted + wanted // 8:
            break
    return np.float64(high)


@kernel
def thin(others: Indices, lows: Floats, highs: Floats, limit: float) -> np.uint64:
    """Keep the pairs that may be within the limit, and return their number."""
    kept, most = np.uint64(0), np.float32(limit)
    for at in range(len(others)):
        low = lows[at]
        others[kept], lows[kept], highs[kept] = others[at], low, highs[at]
        kept += np.uint64(low <= most)
    return kept


@kernel
def measure(
    exact: Exact,
    cores: Keys,
    query: Any,
    others: Indices,
    found: Indices,
    keys: Keys,
    size: int,
    floor: float,
) -> tuple[int, float]:
    """Put the pairs into the query's list of `size` by their true keys. Returns its new size and floor."""
    singles, doubles, _, ids, squared, sign = exact
    dimensions = max(singles.shape[1], doubles.shape[1])
    ends, true_keys, last = np.empty((3, dimensions)), np.empty(len(others)), len(others) - 1
    write_point(exact, query, ends[2])
    for first in range(0, len(others), 2):  # two sums at a time, since each term waits for the one before
        for end in range(2):
            ahead = np.int64(ids[others[min(first + end + _LOOK_AHEAD, last)]]) * dimensions
            for k in (ahead, ahead + dimensions // 2, ahead + dimensions - 1):
                prefetch(singles, k) if len(singles) else prefetch(doubles, k)
            write_point(exact, others[min(first + end, last)], ends[end])
        one = two = 0.0
        for k in range(dimensions):
            one, two = (
                one + term(ends[2, k] - ends[0, k], squared),
                two + term(ends[2, k] - ends[1, k], squared),
            )
        true_keys[first], true_keys[min(first + 1, last)] = one, two
    for at, total in enumerate(true_keys):
        true_keys[at] = max(sign * (np.sqrt(total) if squared else total), cores[query], cores[others[at]])
    for at in _rough_order(true_keys):
        if true_keys[at] <= floor:
            size = insert(found, keys, ids, size, others[at], true_keys[at])
    return size, keys[-1] if size == len(found) else floor


@kernel
def _rough_order(keys: Keys) -> NDArray[np.uint32]:
    """By counting, so that each then enters a long list near its end."""
    count, low, high = len(keys), np.inf, -np.inf
    for key in keys:
        low, high = min(low, key), max(high, key)
    places, buckets, order = (
        np.zeros(count + 2, np.uint32),
        np.empty(count, np.uint32),
        np.empty(count, np.uint32),
    )
    for at in range(count):
        buckets[at] = (keys[at] - low) / (high - low) * count if high > low else 0
        places[buckets[at] + 1] += 1
    for at in range(count):
        places[at + 1] += places[at]
    for at, bucket in enumerate(buckets):
        order[places[bucket]] = at
        places[bucket] += 1
    return order


@inline
def write_point(exact: Exact, place: Any, row: Keys) -> None:
    singles, doubles, divisors, ids, _, _ = exact
    point = np.uint32(ids[place])
    for k in range(singles.shape[1]):
        row[k] = singles[point, k]
    for k in range(doubles.shape[1]):
        row[k] = doubles[point, k]
    for k in range(len(row) if len(divisors) else 0):
        row[k] = row[k] / divisors[point, 0] / divisors[point, 1]
