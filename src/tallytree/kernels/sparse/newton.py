"""Pairs in, Bradley–Terry's log-odds out, by Newton's method with conjugate gradients.

The back end holds the vectors, and every choice is made here from numbers that are the same on all of them.
It takes about a hundred passes over the pairs, and more where only long chains of pairs join the candidates.
"""

from math import frexp, inf, ldexp, log1p

import numpy as np

from tallytree.kernels.schulze.matrix import Advance
from tallytree.kernels.sparse.pairs import Floats, PairTable

_LAST_STEP, _MOST_STEPS = 1e-6, 200


def log_odds(pairs: PairTable, advance: Advance) -> tuple[Floats, bool]:
    """Also whether they are anchored, as they must be where the pairs are not connected."""
    won, lost = pairs.vote_counts()
    anchored = not (won.all() and lost.all() and pairs.is_connected())
    scale = ldexp(1.0, 61 - frexp((won + lost).max() + 1)[1])
    fit, before = pairs.fit((won + 0.5) / (lost + 0.5), anchored, scale), inf
    try:
        for done in range(_MOST_STEPS):
            first = error = fit.linearise()
            keep = 0.0
            for _ in range(10 * len(won)):
                if error <= first * 1e-6:
                    break
                last, error = error, fit.descend(keep, error)
                keep = error / last
            span = fit.span()
            fit.move(log1p(span) / span if first > before and span > _LAST_STEP else 1.0)
            if span <= _LAST_STEP:
                break
            before = first
            advance(1 - 0.7 ** (done + 1))
        return np.log(fit.odds()), anchored
    finally:
        fit.free()
