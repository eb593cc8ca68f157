"""The Schulze method as its paper defines it, in Python's exact numbers. Shares nothing with the kernels."""

import numpy as np

STRENGTHS = {
    "winning_votes": lambda votes, against: votes,
    "margin": lambda votes, against: votes - against,
    "winning_then_losing": lambda votes, against: (votes, -against),
    # Unequal ratios of 64-bit numbers differ within 128 binary places.
    "ratio": lambda votes, against: (0, (votes << 128) // against) if against else (1, votes),
}


def pairwise(ranks, counts, unranked="last", no_opinion=None):
    ranks = np.array(ranks, dtype=float)
    if unranked == "last":
        ranks[np.isnan(ranks)] = np.inf
    if no_opinion is not None:
        ranks[no_opinion] = np.nan
    return sum(int(count) * (row[:, None] < row[None, :]) for row, count in zip(ranks, counts, strict=True))


def paths(counts, strength="winning_votes"):
    wins = counts > counts.T
    pairs = list(zip(counts[wins].tolist(), counts.T[wins].tolist(), strict=True))
    values = {pair: STRENGTHS[strength](*pair) for pair in set(pairs)}
    if strength not in ("winning_votes", "margin"):
        places = {value: place for place, value in enumerate(sorted(set(values.values())), 1)}
        values = {pair: places[value] for pair, value in values.items()}
    result = np.zeros(counts.shape, np.min_scalar_type(max(values.values(), default=0)))  # narrow is quicker
    result[wins] = [values[pair] for pair in pairs]
    for pivot in range(len(result)):
        np.maximum(result, np.minimum(result[:, pivot, None], result[None, pivot]), out=result)
    np.fill_diagonal(result, 0)
    return result.astype(np.int64)


def tiers(paths):
    beats = paths > paths.T
    tier, level = np.full(len(paths), -1), 0
    while (left := tier < 0).any():
        tier[left & ~beats[left].any(axis=0)] = level
        level += 1
    return tier
