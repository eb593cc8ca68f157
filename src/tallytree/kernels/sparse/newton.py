"""Pairs in, Bradley–Terry's log-odds out, by Newton's method with conjugate gradients.

The back end holds the vectors, and every choice is made here from numbers that are the same on all of them.
It takes under a hundred passes over the pairs, and more where only long chains of pairs join the candidates.
"""

from math import frexp, inf, ldexp, log1p
from typing import NamedTuple

import numpy as np

from tallytree.kernels.schulze.matrix import Advance
from tallytree.kernels.sparse.pairs import Fit, Floats, PairTable

# The last step is this short, and leaves an error of about this much.
_LAST_STEP, _LAST_ERROR = 1e-6, 1e-11
# The share of its error that a step may leave. Far from the answer, a rough step is as good as an exact one.
_ROUGHEST, _FINEST = 0.1, 1e-4
_MOST_STEPS = 200
# A chain takes a pass for each candidate in it. So a small field may have many passes, and a large one few.
_MOST_PASSES, _MOST_CANDIDATE_PASSES = 3000, 4e9


class LogOdds(NamedTuple):
    values: Floats
    anchored: bool  # as they must be where the pairs are not connected
    settled: bool


def log_odds(pairs: PairTable, advance: Advance) -> LogOdds:
    won, lost = pairs.vote_counts()
    anchored = not (won.all() and lost.all() and pairs.is_connected())
    scale = ldexp(1.0, 61 - frexp((won + lost).max() + 1)[1])
    fit = pairs.fit((won + 0.5) / (lost + 0.5), anchored, scale)
    try:
        settled = _settle(fit, max(_MOST_PASSES, _MOST_CANDIDATE_PASSES / len(won)), advance)
        return LogOdds(np.log(fit.odds()), anchored, settled)
    finally:
        fit.free()


def _settle(fit: Fit, passes_left: float, advance: Advance) -> bool:
    before = span = inf
    for done in range(_MOST_STEPS):
        first = error = fit.linearise()
        keep, roughness = 0.0, min(max(span * span / 10, _FINEST), _ROUGHEST)
        while error > first * roughness**2 and passes_left > 0:
            last, error = error, fit.descend(keep, error)
            keep, passes_left = error / last, passes_left - 1
        span = fit.span()
        # Where the last step overshot, shorten this one so that the likelihood is sure to rise.
        fit.move(log1p(span) / span if first > before and span > _LAST_STEP else 1.0)
        if passes_left <= 0 or (span <= _LAST_STEP and span * roughness <= _LAST_ERROR):
            return passes_left > 0
        before = first
        advance(1 - 0.7 ** (done + 1))
    return False
