"""Tideman's Ranked Pairs: lock in the wins, strongest first, and skip each that would close a cycle.

Where equally strong wins contradict each other, the order in which they are locked matters. A draw then gives
that order. Without one, every order is followed, and each candidate gets the best place that any gives.
A seat is sure only where the worst place gives one too.
"""

from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.count.paths import strongest_path
from tallytree.elections.count.standings import Ranking, Spans
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tiers import Tiers, places_of, tiers_by, tiers_under
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.report import MOST_STEPS, ElectionReport, LockedPair
from tallytree.elections.wording import MOST_STEPS_SHOWN, Explanation, Flagged, Shown, left_out, score
from tallytree.kernels.schulze.locking import Indices, lock
from tallytree.limits import check_memory
from tallytree.progress import stage

Win = tuple[int, int]
Order = tuple[int, ...]  # for each candidate, a bit for everyone who is locked below

_TIE = "equally strong wins contradict each other"
_TOO_MANY = "there are too many ways to order them, so those that contradict each other were all skipped"
_FATES: dict[str, str | Flagged] = {
    "locked": "locked",
    "skipped": Flagged("skipped"),
    "tied": Flagged("in a tie"),
}
# Following every order is given up past this many candidates, or this many updates of one candidate.
_MOST_FOLLOWED, _MOST_UPDATES = 60, 400_000
_BYTES_PER_CELL = 24
_CELLS_PER_SECOND = 4e6


def rank(tally: Tally, draw: Tiers | None) -> Ranking:
    check_memory(tally.size**2 * _BYTES_PER_CELL, f"Ranked Pairs among {tally.size:,} candidates")
    strengths, ran = tally.link_strengths()
    with stage("rank", tally.timings):
        winners, losers, ends = _wins_in_order(strengths, draw)
        above, contradicted = lock(winners, losers, ends, tally.size)
        orders = _every_order(winners, losers, ends, tally.size) if contradicted else None
        outcomes = above[None] if orders is None else orders
        places, last_places = np.array([places_of(tiers_under(each)) for each in outcomes]).swapaxes(0, 1)

    def steps() -> dict[str, list[LockedPair]]:
        pairs = []
        for a, b in zip(winners[:MOST_STEPS].tolist(), losers[:MOST_STEPS].tolist(), strict=True):
            fate = "locked" if outcomes[:, a, b].all() else "skipped" if outcomes[:, b, a].all() else "tied"
            pairs.append(LockedPair(**vars(tally.link(a, b)), fate=fate))
        return {"locked_pairs": pairs}

    ranking = Ranking(tiers_by(places.min(axis=0)), ran, steps=steps)
    if contradicted and orders is None:
        return ranking.within(_bounds(strengths), _TIE, _TOO_MANY)
    if (places == places[0]).all():
        return ranking
    return ranking._replace(inner_tie=_TIE, spans=lambda: Spans(places.min(axis=0), last_places.max(axis=0)))


def reason(tally: Tally, report: ElectionReport, upper: str, lower: str, shown: Shown) -> str:
    """The wins that were locked are those that lead down the ranking."""
    tier = report.tier_by_name()
    tiers = np.array([tier[name] for name in tally.candidates])
    locked = (tally.pairwise() > tally.pairwise().T) & (tiers[:, None] < tiers)
    counts = tally.pairwise() * (locked | locked.T)
    matrix = Pairwise(counts, tally.candidates, decimals=tally.decimals)
    among = Tally(matrix, tally.strength, tally.unranked, "cpu")
    if not (path := strongest_path(among, upper, lower)):
        return f"No chain of locked wins leads from {shown(upper)} to {shown(lower)}, or back."
    route = " → ".join(map(shown, [upper, *(link.loser for link in path.links)]))
    weakest = score(path.weakest.votes, path.weakest.against)
    if len(path.links) == 1:
        return f"The win of {shown(upper)} over {shown(lower)} was locked in."
    return (
        f"The locked wins {route} put {shown(upper)} above {shown(lower)}. The weakest of them is {weakest}."
    )


def explanation(report: ElectionReport, shown: Shown) -> Explanation:
    pairs = report.locked_pairs or []
    rows = [
        (f"{shown(win.winner)} over {shown(win.loser)}", score(win.votes, win.against, "–"), _FATES[win.fate])
        for win in pairs[:MOST_STEPS_SHOWN]
    ]
    return Explanation("The locked pairs", ["Win", "Votes", "It was"], rows, {1}, left_out(pairs, "wins"))


def estimated_seconds(tally: Tally, seats: int) -> float:
    return tally.matrix_ranking_seconds() + tally.size**2 / _CELLS_PER_SECOND


def _wins_in_order(strengths: NDArray[Any], draw: Tiers | None) -> tuple[Indices, Indices, NDArray[np.int64]]:
    """Winners, losers, and the end of each run of wins that nothing tells apart.

    A draw puts first the win whose winner was drawn earlier, and then the one whose loser was drawn later.
    """
    winners, losers = (each.astype(np.int32) for each in np.nonzero(strengths[:, ::-1]))
    losers = len(strengths) - 1 - losers
    keys = [*([] if draw is None else [-draw[losers], draw[winners]]), ~strengths[winners, losers]]
    order = np.lexsort(keys)
    last = np.any([np.diff(key[order]) != 0 for key in keys], axis=0)
    return winners[order], losers[order], np.append(np.flatnonzero(last) + 1, len(order))


def _every_order(
    winners: Indices, losers: Indices, ends: NDArray[np.int64], size: int
) -> NDArray[np.bool_] | None:
    """For each way out of the ties, whether the row is above the column. None where there are too many."""
    if size > _MOST_FOLLOWED:
        return None
    wins = list(zip(winners.tolist(), losers.tolist(), strict=True))
    orders, updates = {(0,) * size}, 0
    for first, last in pairwise([0, *ends.tolist()]):
        waiting, seen, orders = list(orders), orders, set()
        while waiting:
            order = waiting.pop()
            open_wins = [(a, b) for a, b in wins[first:last] if not (order[a] >> b | order[b] >> a) & 1]
            if (updates := updates + size * (1 + 2 * len(open_wins))) > _MOST_UPDATES:
                return None
            with_all = reduce(_with, open_wins, order)
            if in_cycles := {(a, b) for a, b in open_wins if with_all[b] >> a & 1}:
                certain = reduce(_with, set(open_wins) - in_cycles, order)
                following = {_with(certain, win) for win in in_cycles} - seen
                seen |= following
                waiting += following
            else:
                orders.add(with_all)
    return np.asarray(np.array(list(orders))[:, :, None] >> np.arange(size) & 1, np.bool_)


def _bounds(strengths: NDArray[Any]) -> Spans:
    """A win that is stronger than every path back is locked in every order."""

    def paths(links: NDArray[Any]) -> NDArray[Any]:
        return Tally(Pairwise(links), "winning_votes", "last", "cpu").strongest_paths()

    above = paths((strengths > paths(strengths).T).astype(np.uint8)) > 0
    return Spans(1 + above.sum(axis=0), len(above) - above.sum(axis=1))


def _with(order: Order, win: Win) -> Order:
    a, b = win
    gained = order[b] | 1 << b
    return tuple(below | gained if own == a or below >> a & 1 else below for own, below in enumerate(order))
