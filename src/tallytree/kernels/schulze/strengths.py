"""Pairwise counts in, links out, each coded in as few bits as keep the order of their strengths.

Paths only compare strengths, so any code in the same order gives the same result. Votes and margins are
their own code where they fit 16 bits. Otherwise a strength's code is its place among the distinct ones.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.schulze.matrix import Matrix, Measure, cell_bytes_for

Integers = NDArray[np.uint64]

_PLAIN_MEASURES = {"winning_votes": Measure.VOTES, "margin": Measure.MARGIN}
_MOST_NARROW_CODES = 2**16 - 1
_MOST_CODES = 2**32 - 1


@dataclass(frozen=True)
class Counts:
    """Pairwise counts up to `largest`. Given `values`, each cell is a position in that ascending array."""

    matrix: Matrix
    largest: int
    values: Integers | None = None


@dataclass(frozen=True)
class Links:
    """Codes up to `strongest`, with 0 for no link. Given `values`, code c stands for `values[c]`."""

    matrix: Matrix
    strongest: int
    values: Integers | None = None


def links_of(counts: Counts, strength: str) -> Links:
    """The cells of `counts` have 32 bits at most."""
    measure = (
        _PLAIN_MEASURES.get(strength, Measure.BOTH_VOTES) if counts.values is None else Measure.BOTH_VOTES
    )
    keys = None
    if measure == Measure.BOTH_VOTES:
        keys = counts.matrix.distinct(measure, _MOST_CODES)
    elif counts.largest > _MOST_NARROW_CODES:
        keys = counts.matrix.distinct(measure, _MOST_NARROW_CODES)
    if keys is None or len(keys) == 0:
        no_keys, no_codes = np.empty(0, np.uint64), np.empty(0, np.uint32)
        strongest = counts.largest if keys is None else 0
        return Links(counts.matrix.links(measure, no_keys, no_codes, cell_bytes_for(strongest)), strongest)

    keys.sort()
    digits = [keys]
    if measure == Measure.BOTH_VOTES:
        votes, against = keys >> np.uint64(32), keys & np.uint64(_MOST_CODES)
        if counts.values is not None:
            votes, against = counts.values[votes], counts.values[against]
        digits = strength_digits(votes, against, strength)
    codes = _places(digits)
    strongest = int(codes.max())
    values = None
    if strength in _PLAIN_MEASURES:
        values = np.zeros(strongest + 1, np.uint64)
        values[codes] = digits[0]
    return Links(counts.matrix.links(measure, keys, codes, cell_bytes_for(strongest)), strongest, values)


def strength_digits(votes: Integers, against: Integers, strength: str) -> list[Integers]:
    """Arrays that order these wins from weak to strong, when compared one after the other."""
    if strength == "winning_votes":
        return [votes]
    if strength == "margin":
        return [votes - against]
    if strength == "winning_then_losing":
        return [votes, ~against]
    # Two different ratios of b-bit numbers differ by more than 2⁻²ᵇ, so a long division to 2b binary places
    # orders them exactly as cross-multiplication does. An unopposed win is above all others.
    bits, kind = (32, np.uint64) if votes.max() <= _MOST_CODES else (64, object)
    divisor: NDArray[Any] = np.maximum(against, 1).astype(kind)
    rest: NDArray[Any] = votes.astype(kind)
    digits = [(against == 0).astype(np.uint64)]
    for _ in range(3):
        digits.append((rest // divisor).astype(np.uint64))
        rest = rest % divisor << bits
    return digits


def strength_codes(votes: Integers, against: Integers, strength: str) -> NDArray[np.uint32]:
    """Each of these wins' place, from 1, among their distinct strengths."""
    return _places(strength_digits(votes, against, strength)) if len(votes) else np.empty(0, np.uint32)


def _places(digits: list[Integers]) -> NDArray[np.uint32]:
    """Each entry's place, from 1, among the distinct entries."""
    order = np.lexsort(digits[::-1])
    rises = np.any([digit[order[1:]] != digit[order[:-1]] for digit in digits], axis=0)
    places = np.ones(len(order), np.uint32)
    places[order[1:]] += np.cumsum(rises, dtype=np.uint32)
    return places
