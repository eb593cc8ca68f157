"""Bradley–Terry: the scores under which the comparisons are most likely. A tie is half a win for each.

Such scores exist only where a chain of wins or ties leads from everyone to everyone else. Otherwise each
candidate is also given one tie with an opponent of average strength, which keeps all scores finite.

The size of the field alone chooses the solver, so that the scores are the same to the last digit whether the
tally was dense or sparse.
"""

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.count import tally as tallies
from tallytree.elections.count.standings import Ranking
from tallytree.elections.count.tally import Tally
from tallytree.elections.report import ElectionReport
from tallytree.elections.wording import Shown
from tallytree.errors import listed
from tallytree.kernels.sparse.newton import log_odds
from tallytree.kernels.sparse.pairs import Floats, PairTable
from tallytree.limits import check_memory
from tallytree.progress import advance, stage

_ELO_PER_LOG, _MEAN = 400 / np.log(10), 1000
_DECIMALS = 6
# Newton's method doubles the correct digits, so a step this small leaves an error far below `_LEVEL`.
_LAST_STEP, _MOST_STEPS = 1e-6, 500
_ELIMINATED, _MOST_GRADIENTS = 64, 40  # equations, and steps
_LEVEL = 1e-9  # log-odds that differ by less are a tie
_RIDGE = 1e-12  # keeps the equations solvable where a result is all but certain
_BYTES_PER_CELL = 64
_CELLS_PER_SECOND, _SOLVED_CELLS_PER_SECOND = 1e7, 1e10
_RANKINGS_PER_FIT = 3  # over the pairs that met
_UNSETTLED = (
    "the scores had not settled when the fit had to stop, so they are rough; "
    "that happens where only long chains of battles join the candidates"
)


def rank(tally: Tally, draw: object) -> Ranking:
    if not tally.is_sparse:
        check_memory(tally.size**2 * _BYTES_PER_CELL, f"Bradley–Terry among {tally.size:,} candidates")
    if tally.is_sparse or tally.size > tallies.KEPT_CANDIDATES:
        ranking, ran = tally.on_pairs(lambda pairs: _by_pairs(tally, pairs), _RANKINGS_PER_FIT)
        return ranking._replace(ran=ran)
    wins = tally.pairwise() + tally.ties() / 2
    np.fill_diagonal(wins, 0)
    with stage("rank", tally.timings):
        connected = _reached(wins > 0).all() and _reached(wins.T > 0).all()
        logs = _fitted(wins, anchored=not connected)
    return _ranking(logs, [] if connected else [_warning(tally, _groups(wins))])


def reason(tally: Tally, report: ElectionReport, upper: str, lower: str, shown: Shown) -> str:
    assert report.scores
    own, other = report.scores[upper], report.scores[lower]
    chance = 1 / (1 + 10 ** ((other - own) / 400))
    return (
        f"{shown(upper)} scores {own:,.0f} and {shown(lower)} {other:,.0f}, from all their comparisons. "
        f"So {shown(upper)} is expected to win {chance:.0%} of those between the two."
    )


def estimated_seconds(tally: Tally, seats: int) -> float:
    size = tally.size
    if tally.is_sparse:
        return _RANKINGS_PER_FIT * tally.ranking_seconds()
    solving = size**3 / _SOLVED_CELLS_PER_SECOND if size <= tallies.KEPT_CANDIDATES else 0
    return 2 * tally.ranking_seconds() + size**2 / _CELLS_PER_SECOND + solving


def _by_pairs(tally: Tally, pairs: PairTable) -> Ranking:
    logs, anchored, settled = log_odds(pairs, advance)
    warnings = [_warning(tally, pairs.groups())] if anchored else []
    ranking = _ranking(logs, warnings + [_UNSETTLED] * (not settled))
    return ranking._replace(leader=int(pairs.link_counts()[0].argmax()))


def _ranking(logs: Floats, warnings: list[str]) -> Ranking:
    order = np.argsort(-logs)
    ordered, tiers = logs[order], np.empty(len(logs), np.int64)
    tiers[order] = levels = np.concatenate(([0], np.cumsum(-np.diff(ordered) > _LEVEL)))
    means = np.bincount(levels, ordered) / np.bincount(levels)
    scores = (_MEAN + _ELO_PER_LOG * (means - ordered.mean())).round(_DECIMALS)
    return Ranking(tiers, warnings=tuple(warnings), scores=scores[tiers])


def _fitted(wins: Floats, anchored: bool) -> Floats:
    """Each candidate's log-odds, by Newton's method.

    Shortening a step that spans s by log(1 + s) / s makes sure that the likelihood rises (Sun and
    Tran-Dinh, "Generalized self-concordant functions").
    """
    minus_games, won, size = -wins - wins.T, wins.sum(axis=1), len(wins)
    logs = np.log((won + 0.5) / (wins.sum(axis=0) + 0.5))
    for done in range(_MOST_STEPS):
        odds = np.exp((logs - logs.mean()).clip(-300, 300))
        chances = odds[:, None] / (odds[:, None] + odds)
        slope = np.einsum("ij,ji->i", wins, chances) - np.einsum("ij,ji->j", wins, chances)
        curve = minus_games * chances
        curve *= chances.T
        diagonal = -curve.sum(axis=1)
        if anchored:
            against_average = 1 / (1 + np.exp(-logs))
            slope += 0.5 - against_average
            diagonal += against_average * (1 - against_average)
        else:  # only differences matter, so hold the mean
            curve += (diagonal.mean() + 1) / size
        curve.flat[:: size + 1] += diagonal * (1 + _RIDGE) + _RIDGE
        step = _solved(curve, slope)
        span = max(step.max(), 0) - min(step.min(), 0)
        logs += step * (np.log1p(span) / span if span > _LAST_STEP else 1)
        if span <= _LAST_STEP:
            break
        advance(1 - 0.7 ** (done + 1))
    return np.asarray(logs)


def _solved(matrix: Floats, target: Floats) -> Floats:
    """Where most pairs have met, a few steps of conjugate gradients are far quicker than elimination."""
    rest, solution = target, np.zeros(len(target))
    direction = rest / matrix.diagonal()
    first = error = rest @ direction
    for _ in range(_MOST_GRADIENTS if len(target) > _ELIMINATED else 0):
        if error <= first * 1e-16:
            return solution
        image = np.einsum("ij,j", matrix, direction)
        length = error / (direction @ image)
        solution, rest = solution + length * direction, rest - length * image
        before, error = error, rest @ (scaled := rest / matrix.diagonal())
        direction = scaled + error / before * direction
    return np.asarray(np.linalg.solve(matrix, target))


def _reached(links: NDArray[np.bool_], start: int = 0) -> NDArray[np.bool_]:
    reached = newest = np.arange(len(links)) == start
    while newest.any():
        newest = links[newest].any(axis=0) & ~reached
        reached = reached | newest
    return np.asarray(reached)


def _groups(wins: Floats) -> NDArray[np.int32]:
    """As `PairTable.groups`."""
    met, groups = (wins + wins.T) > 0, np.full(len(wins), -1, np.int32)
    while groups[first := int(groups.argmin())] < 0:
        groups[_reached(met, first)] = first
    return groups


def _warning(tally: Tally, groups: NDArray[np.int32]) -> str:
    sizes = np.bincount(groups)
    if (count := np.count_nonzero(sizes)) > 1:
        members = np.flatnonzero(sizes[groups] == sizes[sizes > 0].min())
        _, first = min(zip(tally.names(members), members.tolist(), strict=True))
        smallest = sorted(tally.names(np.flatnonzero(groups == groups[first])))
        return (
            f"the candidates fall into {count:,} groups that never met, so scores can be compared only "
            f"within a group; the smallest group is {listed(smallest)}"
        )
    return (
        "some candidates never lost to the rest, so the data sets no limit to their lead; "
        "to keep the scores finite, everyone was given one tie with an average opponent"
    )
