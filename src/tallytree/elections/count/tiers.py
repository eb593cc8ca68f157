"""Tiers, which count from 0 for the best, and places, in which a tie counts all in it: 1, 2, 2, 4."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Tiers = NDArray[np.int64]


def tiers_by(values: NDArray[Any]) -> Tiers:
    """The lowest value is the best."""
    return np.unique(values, return_inverse=True)[1].astype(np.int64)


def tiers_under(above: NDArray[np.bool_]) -> Tiers:
    """The unbeaten come first, then the unbeaten among the rest. `above[a, b]` must be transitive."""
    tiers = np.zeros(len(above), np.int64)
    for candidate in np.argsort(-above.sum(axis=1)):
        np.maximum(tiers, tiers[candidate] + 1, out=tiers, where=above[candidate])
    return tiers


def places_of(tiers: Tiers) -> tuple[Tiers, Tiers]:
    """The first and the last of the places that each candidate's tier takes up."""
    sizes = np.bincount(tiers)
    last = np.cumsum(sizes)
    return (last - sizes + 1)[tiers], last[tiers]


def were_split(before: Tiers, after: Tiers) -> NDArray[np.bool_]:
    """For each candidate, whether a tie-break split its tier."""
    return np.asarray(np.bincount(before)[before] > np.bincount(after)[after])
