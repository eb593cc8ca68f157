"""The sparse kernels in plain NumPy: the reference that each back end is held equal to. For small work."""

from math import frexp, ldexp
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.schulze.matrix import Advance
from tallytree.kernels.schulze.plain import close
from tallytree.kernels.schulze.strengths import strength_codes
from tallytree.kernels.sparse.pairs import LEAST_REACH, RIDGE, Battles, Floats, Pairs, moved_odds, total_scale


class PlainPairs:
    def __init__(self, pairs: Pairs, size: int) -> None:
        self._pairs, self._size = pairs, size

    @classmethod
    def tally(cls, battles: Battles, size: int, voters: int, advance: Advance) -> Self:
        winners, losers, tied, counts = battles
        kinds = np.where(tied if len(tied) else False, 2, winners > losers)
        counts = counts if len(counts) else np.ones(len(winners), np.int64)
        said = (winners != losers) & (counts > 0)
        keys = np.minimum(winners, losers).astype(np.int64) * size + np.maximum(winners, losers)
        keys, pair = np.unique(keys[said], return_inverse=True)
        sums = np.zeros((3, len(keys)), np.uint64)
        np.add.at(sums, (kinds[said], pair), counts[said].astype(np.uint64))
        return cls(Pairs((keys // size).astype(np.int32), (keys % size).astype(np.int32), *sums), size)

    def to_host(self) -> Pairs:
        return self._pairs

    def tiers(self, strength: str, advance: Advance) -> NDArray[np.int64]:
        paths = self._links(strength)
        close(paths)
        tiers = np.zeros(self._size, np.int64)
        for candidate in np.argsort((paths < paths.T).sum(axis=1)):
            tiers[candidate] = tiers[paths[candidate] < paths[:, candidate]].max(initial=-1) + 1
        return tiers

    def link_counts(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        links = self._links("margin") > 0
        return links.sum(axis=1), links.sum(axis=0)

    def worst_defeats(self, strength: str) -> NDArray[Any]:
        return np.asarray(self._links(strength).max(axis=0))

    def vote_counts(self) -> tuple[Floats, Floats]:
        first, second, wins, losses, ties = self._pairs
        ends = np.concatenate((first, second))
        won, lost = (np.concatenate(both) + np.tile(ties, 2) / 2 for both in ((wins, losses), (losses, wins)))
        votes, against = np.array([np.bincount(ends, side, self._size) for side in (won, lost)], np.float64)
        return votes, against

    def is_connected(self) -> bool:
        _, _, wins, losses, ties = self._pairs
        return bool(self._reach(wins + ties > 0, losses + ties > 0).all())

    def groups(self) -> NDArray[np.int32]:
        return np.asarray(self._reach(True, True).argmax(axis=1), np.int32)

    def fit(self, odds: Floats, anchored: bool, scale: float) -> "PlainFit":
        return PlainFit(self._pairs, odds, anchored, scale)

    def free(self) -> None:
        del self._pairs

    def _links(self, strength: str) -> NDArray[np.uint32]:
        votes = self._matrix(self._pairs.wins, self._pairs.losses, np.uint64)
        links, won = np.zeros(votes.shape, np.uint32), votes > votes.T
        links[won] = strength_codes(votes[won], votes.T[won], strength)
        return links

    def _reach(self, forth: Any, back: Any) -> NDArray[np.bool_]:
        reach = self._matrix(forth, back, np.bool_)
        close(reach)
        return np.asarray(reach | np.eye(self._size, dtype=np.bool_))

    def _matrix(self, forth: Any, back: Any, dtype: Any) -> NDArray[Any]:
        cells, (first, second, *_) = np.zeros((self._size, self._size), dtype), self._pairs
        cells[first, second], cells[second, first] = forth, back
        return cells


class PlainFit:
    def __init__(self, pairs: Pairs, odds: Floats, anchored: bool, scale: float) -> None:
        self._pairs, self._odds, self._anchored, self._scale = pairs, odds, anchored, scale

    def linearise(self) -> float:
        (first, second, wins, losses, ties), odds, scale = self._pairs, self._odds, self._scale
        won, lost = wins + 0.5 * ties, losses + 0.5 * ties
        share = 1 / (odds[first] + odds[second])
        chance, upset = odds[first] * share, odds[second] * share
        slope = self._spread((won * upset - lost * chance) * scale, -1)
        self._weights = ((won + lost) * (chance * upset)).astype(np.float32)
        curve = self._spread(self._weights.astype(np.float64) * scale, 1)
        share = 1 / (odds + 1) if self._anchored else 0 * odds
        self._own = odds * share * share + RIDGE
        self._rest = slope / scale + (0.5 - odds * share if self._anchored else 0)
        self._diagonal = (curve + 1) / scale + self._own
        self._step, self._direction = np.zeros(len(odds)), np.zeros(len(odds), np.float32)
        return _total(self._rest * (self._rest / self._diagonal))

    def descend(self, keep: float, error: float) -> float:
        first, second, *_ = self._pairs
        narrow = (self._rest / self._diagonal + keep * self._direction.astype(np.float64)).astype(np.float32)
        self._direction, direction = narrow, narrow.astype(np.float64)
        scale = ldexp(self._scale, -frexp(max(np.abs(direction).max(), LEAST_REACH))[1])
        flows = self._weights * (narrow[first] - narrow[second]) * np.float32(scale)
        image = self._spread(flows, -1) / scale + self._own * direction
        curvature = _total(direction * image)
        length = error / curvature if curvature > 0 else 0.0
        self._step += length * direction
        self._rest -= length * image
        return _total(self._rest * (self._rest / self._diagonal))

    def span(self) -> float:
        return float(self._step.max(initial=0) - self._step.min(initial=0))

    def move(self, share: float) -> None:
        self._odds = moved_odds(self._odds, self._step, share)

    def odds(self) -> Floats:
        return self._odds

    def free(self) -> None:
        del self._pairs

    def _spread(self, amounts: NDArray[Any], sign: int) -> NDArray[np.int64]:
        """Each pair's amount, cut toward 0, is added to its first, and with `sign` to its second."""
        sums, whole = np.zeros(len(self._odds), np.int64), amounts.astype(np.int64)
        np.add.at(sums, self._pairs.first, whole)
        np.add.at(sums, self._pairs.second, sign * whole)
        return sums


def _total(terms: Floats) -> float:
    """A sum that does not depend on the order. There are 2²⁴ terms at most."""
    scale = total_scale(np.abs(terms).max())
    return float((terms * scale).astype(np.int64).sum()) / scale
