"""Bradley–Terry's fit on the CPU. Each step gives the same bits as that of `plain.PlainFit`.

Each thread takes a range of the pairs, and has sums of its own. Indices are cast to unsigned, which spares
Numba's test for a negative one.
"""

from collections.abc import Callable
from math import frexp, ldexp
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import num_threads
from tallytree.kernels.jit import kernel
from tallytree.kernels.sparse.pairs import LEAST_REACH, RIDGE, Floats, Pairs, moved_odds, total_scale
from tallytree.kernels.threads import in_parallel

Singles = NDArray[np.float32]
Sums = NDArray[np.int64]

# A thread's own sums must be added to the others', so it needs this many pairs for each candidate.
_PAIRS_PER_SUM = 2


class HostFit:
    def __init__(self, pairs: Pairs, odds: Floats, anchored: bool, scale: float) -> None:
        self._pairs, self._odds, self._anchored, self._scale = pairs, odds, anchored, scale
        size, count = len(odds), len(pairs.first)
        lanes = min(max(count // (_PAIRS_PER_SUM * size), 1), num_threads())
        self._cuts = [count * lane // lanes for lane in range(lanes + 1)]
        self._sums, self._curves = np.zeros((2, lanes, size), np.int64)
        self._weights, self._direction = np.empty(count, np.float32), np.empty(size, np.float32)
        self._own, self._rest, self._diagonal, self._step, self._image, self._scaled = np.empty((6, size))

    def linearise(self) -> float:
        def weigh(lane: int, pairs: slice) -> None:
            first, second, wins, losses, ties = (column[pairs] for column in self._pairs)
            sums = self._weights[pairs], self._sums[lane], self._curves[lane]
            _weigh(first, second, wins, losses, ties, self._odds, self._scale, *sums)

        self._over_pairs(weigh)
        self._step[:] = self._direction[:] = 0
        given = self._odds, self._anchored, self._scale, self._sums, self._curves
        self._over_candidates(_set_up, *given, self._own, self._rest, self._diagonal)
        return self._advanced(0.0, self._step)

    def descend(self, keep: float, error: float) -> float:
        reach = max(self._over_candidates(_turn, self._scaled, keep, self._direction))
        scale = ldexp(self._scale, -frexp(max(reach, LEAST_REACH))[1])

        def spread(lane: int, pairs: slice) -> None:
            ends = self._pairs.first[pairs], self._pairs.second[pairs]
            _spread(*ends, self._weights[pairs], self._direction, np.float32(scale), self._sums[lane])

        self._over_pairs(spread)
        given = self._sums, scale, self._own, self._direction
        largest = max(self._over_candidates(_collect, *given, self._image, self._scaled))
        curvature = self._total(self._image, largest)
        return self._advanced(error / curvature if curvature > 0 else 0.0, self._image)

    def span(self) -> float:
        return float(self._step.max(initial=0) - self._step.min(initial=0))

    def move(self, share: float) -> None:
        self._odds = moved_odds(self._odds, self._step, share)

    def odds(self) -> Floats:
        return self._odds

    def free(self) -> None:
        del self._pairs, self._weights

    def _advanced(self, length: float, image: Floats) -> float:
        given = length, self._direction, image, self._diagonal
        largest = max(self._over_candidates(_advance, *given, self._step, self._rest, self._scaled))
        return self._total(self._rest, largest)

    def _total(self, factors: Floats, largest: float) -> float:
        scale = total_scale(largest)
        return float(sum(self._over_candidates(_total, factors, self._scaled, scale))) / scale

    def _over_candidates(self, work: Callable[..., Any], *arguments: object) -> list[Any]:
        return in_parallel(work, len(self._odds), 2, *arguments)

    def _over_pairs(self, work: Callable[[int, slice], None]) -> None:
        def lanes(start: int, stop: int) -> None:
            for lane in range(start, stop):
                work(lane, slice(self._cuts[lane], self._cuts[lane + 1]))

        in_parallel(lanes, len(self._sums), 4 * self._cuts[1])


@kernel
def _weigh(
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    wins: NDArray[Any],
    losses: NDArray[Any],
    ties: NDArray[Any],
    odds: Floats,
    scale: float,
    weights: Singles,
    slopes: Sums,
    curves: Sums,
) -> None:
    for pair in range(len(first)):
        one, other = np.uint32(first[pair]), np.uint32(second[pair])
        won, lost = wins[pair] + 0.5 * ties[pair], losses[pair] + 0.5 * ties[pair]
        share = np.divide(1.0, odds[one] + odds[other])
        chance, upset = odds[one] * share, odds[other] * share
        weights[pair] = weight = np.float32((won + lost) * (chance * upset))
        slope, curve = np.int64((won * upset - lost * chance) * scale), np.int64(weight * scale)
        slopes[one] += slope
        slopes[other] -= slope
        curves[one] += curve
        curves[other] += curve


@kernel
def _set_up(
    start: int,
    stop: int,
    odds: Floats,
    anchored: bool,
    scale: float,
    slopes: Sums,
    curves: Sums,
    own: Floats,
    rest: Floats,
    diagonal: Floats,
) -> None:
    for at in range(start, stop):
        slope = curve = 0
        for lane in range(len(slopes)):
            slope, curve = slope + slopes[lane, at], curve + curves[lane, at]
            slopes[lane, at] = curves[lane, at] = 0
        share = 1 / (odds[at] + 1) if anchored else 0.0
        own[at] = odds[at] * share * share + RIDGE
        rest[at] = slope / scale + (0.5 - odds[at] * share if anchored else 0.0)
        diagonal[at] = (curve + 1) / scale + own[at]


@kernel
def _turn(start: int, stop: int, scaled: Floats, keep: float, direction: Singles) -> float:
    reach = 0.0
    for at in range(np.uint64(start), np.uint64(stop)):
        direction[at] = scaled[at] + keep * direction[at]
        reach = max(reach, abs(direction[at]))
    return reach


@kernel
def _spread(
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    weights: Singles,
    direction: Singles,
    scale: np.float32,
    sums: Sums,
) -> None:
    for pair in range(len(first)):
        one, other = np.uint32(first[pair]), np.uint32(second[pair])
        flow = np.int64(weights[pair] * (direction[one] - direction[other]) * scale)
        sums[one] += flow
        sums[other] -= flow


@kernel
def _collect(
    start: int,
    stop: int,
    sums: Sums,
    scale: float,
    own: Floats,
    direction: Singles,
    image: Floats,
    widened: Floats,
) -> float:
    largest, unit = 0.0, 1 / scale
    for at in range(np.uint64(start), np.uint64(stop)):
        total = 0
        for lane in range(len(sums)):
            total += sums[lane, at]
            sums[lane, at] = 0
        widened[at] = direction[at]
        image[at] = total * unit + own[at] * widened[at]
        largest = max(largest, abs(widened[at] * image[at]))
    return largest


@kernel
def _advance(
    start: int,
    stop: int,
    length: float,
    direction: Singles,
    image: Floats,
    diagonal: Floats,
    step: Floats,
    rest: Floats,
    scaled: Floats,
) -> float:
    largest = 0.0
    for at in range(np.uint64(start), np.uint64(stop)):
        step[at] += length * direction[at]
        rest[at] -= length * image[at]
        scaled[at] = np.divide(rest[at], diagonal[at])
        largest = max(largest, rest[at] * scaled[at])
    return largest


@kernel
def _total(start: int, stop: int, one: Floats, other: Floats, scale: float) -> int:
    total = 0
    for at in range(np.uint64(start), np.uint64(stop)):
        total += int(one[at] * other[at] * scale)
    return total
