"""Nearest points in many dimensions: float32 tiles rule out nearly all pairs, and float64 settles the rest.

The points are sorted into cells around random pivots, and the cells are cut into balls. A query skips a ball
that is too far, or that lies in its own component. For any other, a tile gives each pair's sum of terms to
within a slack, and the pairs that may be among the nearest go on the query's shortlist.

A Euclidean sum is |q|² + 2 (|x|² / 2 - q·x), with the query q and the point x as offsets from the ball's
centre. A tile holds the bracket, and under the Manhattan norm the whole sum. Each of its steps loses at most
half of `ROUNDING` of the sum of its terms' sizes.

In many dimensions a ball is far thinner, along any one line, than its radius says. So a far ball first meets
the mean of each strip of queries. No query is nearer to a point than it is along the line to that mean.
"""

from math import isqrt

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.intrinsics import trailing_zeros
from tallytree.kernels.jit import inline, kernel
from tallytree.kernels.points.balls import BALL_POINTS, LANES, Balls, Floats
from tallytree.kernels.points.lanes import lanes_up_to, recentre
from tallytree.kernels.points.neighbours import BLOCK, Indices, Keys, Neighbours, batch_of, term
from tallytree.kernels.points.point_set import Norm, PointSet
from tallytree.kernels.points.shortlist import (
    ROUNDING,
    Exact,
    high_enough,
    measure,
    sum_of,
    thin,
    widened,
    write_point,
)
from tallytree.kernels.threads import in_parallel
from tallytree.kernels.tiles import TILE_ROWS, fold_differences, fold_products

_FEWEST_SORTED_PIVOTS = 64
_HORIZON_TURNS = 8  # between two updates
_TERMS_PER_BATCH = 3e10  # on one core
_FINE_ROUNDING = 2.0**-51  # as `ROUNDING`, in float64
# What underflow may take: from a scaled sum in float32, and from the root of a term in float64.
_SCALED_UNDERFLOW, _UNDERFLOW = 1e-30, 1e-161


class FloatFilter:
    # A search costs about the same however many it lists, and long lists spare most later searches.
    listed, listed_again, fewest_scouted = 12, 8, 1024

    def __init__(self, points: PointSet, maximum: bool) -> None:
        self._points, self._sign, self.batch = points, 1.0, batch_of(points, _TERMS_PER_BATCH)
        count, scale = points.count, points.scale()
        random, half = np.random.default_rng(0), isqrt(count)
        pivots = random.permutation(count)[:half]
        # The rest are drawn by their squared lengths, as in k-means++: a group with no pivot swells a ball.
        luck = self._cells(pivots, scale)[1] / np.sqrt(random.exponential(size=count))
        pivots = np.union1d(pivots, np.argpartition(luck, -half)[-half:])
        if len(pivots) > _FEWEST_SORTED_PIVOTS:  # so that a block of queries seldom spans far cells
            pivots = pivots[FloatFilter(points.among(pivots), False).ids]
        cells, lengths = self._cells(pivots, scale)
        self.ids: Indices = np.lexsort((lengths, cells)).astype(np.int32)
        self._balls = Balls.of(points, self.ids, np.bincount(cells), scale)
        self._sign = -1.0 if maximum else 1.0

    def _cells(self, pivots: NDArray[np.int64], scale: float) -> tuple[Indices, Keys]:
        """Each point's nearest pivot, and how far it is. Meanwhile the balls hold the pivots alone."""
        self.ids = np.concatenate((pivots, np.arange(self._points.count)), dtype=np.int32)
        self._balls = Balls.of(self._points, pivots, np.array([len(pivots)]), scale)
        apart, unbounded = np.arange(len(self.ids), dtype=np.int32), np.full(len(self.ids), np.inf)
        cells, lengths, _ = self.nearest(apart[len(pivots) :], apart, -unbounded, unbounded, 1)
        return cells[:, 0], lengths[:, 0]

    def nearest(
        self, queries: Indices, component: Indices, cores: Keys, bounds: Keys, wanted: int
    ) -> Neighbours:
        balls, found = self._balls, Neighbours.empty(len(queries), wanted)
        firsts, packed = balls.firsts[:-1], slice(balls.firsts[-1])
        owners = np.minimum.reduceat(component[packed], firsts)
        owners[owners != np.maximum.reduceat(component[packed], firsts)] = -1
        parts = component, cores, owners, np.minimum.reduceat(cores[packed], firsts), bounds
        homes, steps = firsts.searchsorted(queries[::BLOCK], "right") - 1, BLOCK * balls.strips.size // 8
        in_parallel(_search, len(homes), steps, queries, homes, self._exact(), *balls, *parts, *found)
        return found

    def _exact(self) -> Exact:
        points = self._points
        singles, doubles = (
            points.values.view() if points.values.dtype == dtype else np.empty((0, 0), dtype)
            for dtype in (np.float32, np.float64)
        )
        singles.flags.writeable = doubles.flags.writeable = False  # as a caller's may be
        divisors = np.empty((0, 2)) if points.divisors is None else points.divisors
        return singles, doubles, divisors, self.ids, points.norm == Norm.EUCLIDEAN, self._sign


@kernel
def _search(
    start: int,
    stop: int,
    queries: Indices,
    homes: NDArray[np.int64],
    exact: Exact,
    firsts: NDArray[np.int64],
    first_strips: NDArray[np.int64],
    centres: Keys,
    radii: Keys,
    strips: Floats,
    half_squares: Floats,
    scale: float,
    component: Indices,
    cores: Keys,
    owners: Indices,
    least_cores: Keys,
    bounds: Keys,
    found: Indices,
    keys: Keys,
    floors: Keys,
) -> None:
    """A block of queries meets its own ball first, and then all the others in turn.

    Each query is a row. No sum above its limit matters, and so no cell of a tile above its cut. Nothing
    matters to a strip of rows that lies beyond its horizon, which is a length from its mean.
    """
    (squared, sign), dimensions, wanted = exact[-2:], centres.shape[1], found.shape[1]
    lost, finely_lost = ROUNDING * (dimensions + 8), _FINE_ROUNDING * (dimensions + 8)
    underflow, most = _SCALED_UNDERFLOW + dimensions * (_UNDERFLOW * scale) ** 2, 2 * wanted + 8
    own, values = np.zeros((BLOCK // LANES, dimensions, LANES)), np.empty(dimensions)
    offsets, sums = np.empty(own.shape, np.float32), np.empty((BLOCK, BALL_POINTS), np.float32)
    norms, slacks, limits, cuts = np.zeros(BLOCK), np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK)
    mine, sizes, listed = np.empty(BLOCK, np.int32), np.empty(BLOCK, np.uint64), np.empty(BLOCK, np.int64)
    met, zeros = np.empty((BLOCK, most + BALL_POINTS), np.int32), np.zeros(BALL_POINTS, np.float32)
    means, mean_offsets = np.zeros(own[:1].shape), np.empty(own[:1].shape, np.float32)
    mean_norms, from_mean, horizons = np.empty(LANES), np.empty(BLOCK), np.empty(LANES)
    lows, highs = np.empty(met.shape, np.float32), np.empty(met.shape, np.float32)
    for top in range(start * BLOCK, stop * BLOCK, BLOCK):
        block = queries[top : top + BLOCK]
        limits[:], sizes[:], listed[:] = -np.inf, 0, 0
        for row, query in enumerate(block):
            write_point(exact, query, values)
            for k in range(dimensions):
                own[row // LANES, k, row % LANES] = values[k] * scale
            mine[row], floors[top + row] = component[query], bounds[component[query]]
            limits[row] = widened(sum_of(floors[top + row], scale, squared), underflow)
        _average(own, len(block), squared, means, from_mean)
        horizons[:], cuts[:], used = np.inf, -np.inf, -(-len(block) // LANES)
        for turn in range(len(radii)):
            ball, is_last = (homes[top // BLOCK] + turn) % len(radii), turn == len(radii) - 1
            radius, is_near, is_far = radii[ball], False, False
            recentre(means, 0, centres[ball], squared, mean_offsets, mean_norms)
            for strip in range(used):
                is_near |= mean_norms[strip] <= term((horizons[strip] + radius) * (1 + lost), squared)
                is_far |= squared and sign > 0 and mean_norms[strip] > radius * radius
            if not is_near and not is_last:
                continue
            low, high = first_strips[ball], first_strips[ball + 1]
            others, starts = strips[low:high], half_squares[low * LANES :]
            present = ~np.uint64(0) >> np.uint64(BALL_POINTS - firsts[ball + 1] + firsts[ball])
            for strip in range(len(others) if is_far else 0):
                fold_products(sums, 0, strip, mean_offsets, others, zeros, 0, dimensions)
            least_core = sum_of(least_cores[ball], scale, squared)
            for strip in range(used):
                first, apart, depth, along = strip * LANES, _root(mean_norms[strip], squared), radius, 0.0
                if is_far and apart > radius:
                    depth = lost * radius - _least(sums[strip, : len(others) * LANES]) / apart
                    along = 0.5 / apart
                if apart > (horizons[strip] + depth) * (1 + lost):
                    cuts[first : first + LANES] = -np.inf
                    continue
                recentre(own, strip, centres[ball], squared, offsets, norms)
                for row in range(np.uint64(first), np.uint64(first + LANES)):
                    reach = _root(norms[row], squared)
                    slack = lost * (radius * (radius + 2 * reach) if squared else radius + reach)
                    slacks[row] = slack = slack + finely_lost * term(radius + reach, squared) + underflow
                    ahead = ((norms[row] + apart**2) * (1 - 2 * finely_lost) - from_mean[row] ** 2) * along
                    gap = max(reach - sign * radius, ahead - depth, 0.0)
                    least = max(sign * term(gap, squared) - slack, least_core)
                    cut = (limits[row] + slack - sign * norms[row]) / 2 if squared else limits[row] + slack
                    cuts[row] = cut if (least <= limits[row]) & (mine[row] != owners[ball]) else -np.inf
            _fill_tiles(sums, cuts, offsets, others, starts, squared)
            for row in range(np.uint64(len(block))):
                passed = np.uint64(0)
                if cuts[row] > -np.inf:
                    passed = present & lanes_up_to(sums, row, sign, cuts[row])
                if not passed and not is_last:
                    continue
                size, at, own_core = sizes[row], top + np.int64(row), cores[block[row]]
                while passed:
                    lane, passed = trailing_zeros(passed), passed & (passed - np.uint64(1))
                    other = np.uint64(firsts[ball]) + lane
                    total = sign * (norms[row] + 2.0 * sums[row, lane] if squared else sums[row, lane])
                    core = sum_of(max(own_core, cores[other]), scale, squared)
                    met[row, size], lows[row, size] = other, max(total - slacks[row], core)
                    highs[row, size] = max(total + slacks[row], core)
                    size += np.uint64((component[other] != mine[row]) & (core <= limits[row]))
                if size > most or is_last:
                    limits[row] = min(limits[row], widened(high_enough(highs[row, :size], wanted), underflow))
                    size = thin(met[row, :size], lows[row], highs[row], limits[row])
                    if size > most - wanted // 2 or is_last:  # ties, or sums that float32 cannot tell apart
                        so_far = found[at], keys[at], listed[row], floors[at]
                        listed[row], floors[at] = measure(exact, cores, block[row], met[row, :size], *so_far)
                        size = np.uint64(0)
                        limits[row] = min(limits[row], widened(sum_of(floors[at], scale, squared), underflow))
                sizes[row] = size
            if sign > 0 and turn % _HORIZON_TURNS == 1:
                horizons[:] = 0.0
                for row in range(len(block)):
                    horizon = from_mean[row] + _root(limits[row], squared)
                    horizons[row // LANES] = max(horizons[row // LANES], horizon)
        for row in range(len(block)):
            found[top + row, listed[row] :] = -1


@kernel
def _average(own: Keys, count: int, squared: bool, means: Keys, from_mean: Keys) -> None:
    """Each strip's mean goes in a lane of its own. They are as many as a tile has rows."""
    from_mean[:] = 0
    for first in range(0, count, LANES):
        strip, size = first // LANES, min(LANES, count - first)
        for k in range(own.shape[1]):
            origin, total = own[strip, k, 0], 0.0  # as in a ball
            for lane in range(size):
                total += own[strip, k, lane] - origin
            means[0, k, strip] = mean = origin + total / size
            for lane in range(size):
                from_mean[first + lane] += term(own[strip, k, lane] - mean, squared)
    if squared:
        np.sqrt(from_mean, from_mean)


@inline
def _least(values: Floats) -> float:
    least = np.float32(0)
    for at in range(len(values)):
        least = min(least, values[at])
    return np.float64(least)


@inline
def _root(total: float, squared: bool) -> float:
    return float(np.sqrt(total)) if squared else total


@kernel
def _fill_tiles(sums: Floats, cuts: Keys, own: Floats, others: Floats, starts: Floats, squared: bool) -> None:
    """A tile whose rows' cuts are all -inf is skipped."""
    for strip in range(len(others)):
        for top in range(0, BLOCK, TILE_ROWS):
            if max(cuts[top], cuts[top + 1], cuts[top + 2], cuts[top + 3]) == -np.inf:
                continue
            if squared:
                fold_products(sums, top, strip, own, others, starts, 0, own.shape[1])
            else:
                fold_differences(sums, top, strip, own, others, starts, 0, own.shape[1])
