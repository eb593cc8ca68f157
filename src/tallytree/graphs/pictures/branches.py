"""Lays out a tree of distances so that the lengths of its branches follow their weights, as GrapeTree does.

From the leaves up, each dot fans out its children's finished subtrees, and gives each the angle that it fills
as seen from that dot. The angles do not overlap, so no dots do and no branches cross. Where they would take
more than there is, the greediest branches are lengthened. All lengths are in inches, from rim to rim.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.graphs.pictures.layouts import Positions, packed, spans
from tallytree.graphs.pictures.outline import Outline

Floats = NDArray[np.float64]

_SHORTEST, _LONGEST, _SHORTENED = 0.2, 0.85, 0.95
_TO_SCALE = 10  # times the lower quartile of the weights; an outbreak's are far below those between lineages
_WIDEST_FAN, _EASY_FAN, _EASY_GAP = np.radians([280, 170, 45])
_STRETCH, _CLEARLY_LONGER = 1.08, 1.2
_GREEDY = 0.7  # of the greatest greed
_FREE_TO_STRETCH = 1.5  # how much sooner a shortened branch gives way, since its length means nothing
_WIDEST = 4  # times the height
_BETWEEN_TREES = 0.9


class Branches(NamedTuple):
    positions: Positions
    longest: float  # the greatest weight that is to scale
    stretched: NDArray[np.intp]  # the dots whose branch is to scale, and yet was clearly lengthened


class _Subtree(NamedTuple):
    """Its dots, the top one first. That lies at 0, and its parent on the negative real axis."""

    dots: NDArray[np.int64]
    places: NDArray[np.complex128]


def to_scale(outline: Outline, weights: Floats, radii: Floats, clearance: float) -> Branches:
    """`weights` and `radii` are by dot. `clearance` is kept free around each dot."""
    is_root, count = outline.is_root, len(radii)
    longest = _longest(weights[~is_root])
    shortened = weights > longest
    lengths = np.where(
        shortened, _SHORTENED, _SHORTEST + (_LONGEST - _SHORTEST) * (weights.clip(0, longest) / longest)
    )
    below: list[list[_Subtree]] = [[] for _ in range(count)]
    points, drawn = np.zeros(count, complex), lengths.copy()
    for dot, parent in enumerate(outline.parents.tolist()):
        own = _Subtree(np.array([dot]), np.zeros(1, complex))
        if children := _balanced(below[dot], lengths):
            below[dot] = []
            tops = np.array([child.dots[0] for child in children])
            rims = radii[dot] + radii[tops]
            fan, drawn[tops] = _fanned(
                children, rims, lengths[tops], shortened[tops], radii + clearance, dot == parent
            )
            own = _Subtree(np.append(own.dots, fan.dots), np.append(own.places, fan.places))
        if dot == parent:
            points[own.dots] = _turned(own.places)
        else:
            below[parent].append(own)
    sizes, _, roots = spans(outline, leaves_only=False)
    gap = _BETWEEN_TREES + 2 * radii.max()
    positions = packed(np.column_stack([points.real, points.imag]), roots, sizes, gap)
    return Branches(positions, longest, np.flatnonzero((drawn > _CLEARLY_LONGER * lengths) & ~shortened))


def _turned(places: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """Lying along its long axis. A chain stands upright instead, so that its names fit beside it."""
    spread = np.square(places - places.mean()).sum()  # its angle is twice that axis's
    places = places * np.exp(-0.5j * np.angle(spread))
    is_chain = np.ptp(places.real) > _WIDEST * max(np.ptp(places.imag), 1)
    return np.asarray(places * (1j if is_chain else 1))


def _longest(weights: Floats) -> float:
    if not len(positive := weights[weights > 0]):
        return 1.0
    limit = _TO_SCALE * float(np.quantile(positive, 0.25, method="lower"))
    return min(limit, float(positive.max()))


def _balanced(children: list[_Subtree], lengths: Floats) -> list[_Subtree]:
    """The largest in the middle, where it carries on from its parent, and then ever smaller and shorter."""
    ranked = sorted(children, key=lambda child: (-len(child.dots), -lengths[child.dots[0]]))
    return ranked[1::2][::-1] + ranked[::2]


def _fanned(
    children: list[_Subtree],
    rims: Floats,
    lengths: Floats,
    shortened: NDArray[np.bool_],
    reaches: Floats,
    all_round: bool,
) -> tuple[_Subtree, Floats]:
    """The children's dots around their parent, and the lengths that their branches got."""
    dots, places = (np.concatenate(parts) for parts in zip(*children, strict=True))
    sizes = np.array([len(child.dots) for child in children])
    starts, reaches = np.cumsum(sizes) - sizes, reaches[dots]
    # Leaves are lengthened together, so that they stay in the order of their weights.
    groups = np.where(sizes == 1, shortened, 2 + np.arange(len(sizes)))
    room = math.tau if all_round else _WIDEST_FAN
    while True:
        seen = places + np.repeat(rims + lengths, sizes)
        angles, widths = np.angle(seen), np.arcsin(reaches / np.maximum(np.abs(seen), reaches))
        highs = np.maximum.reduceat(angles + widths, starts)
        filled = highs - np.minimum.reduceat(angles - widths, starts)
        if filled.sum() <= room and filled.max() <= math.pi:
            break
        gains = np.bincount(groups, filled / (rims + lengths))[groups] / np.bincount(groups)[groups]
        greed = gains * np.where(shortened, _FREE_TO_STRETCH, 1)  # the angle that one more inch would free
        is_greedy = greed >= _GREEDY * greed.max() if filled.sum() > room else filled > math.pi
        lengths = np.where(is_greedy, lengths * _STRETCH, lengths)
    spare = (math.tau if all_round else _EASY_FAN) - filled.sum()
    gap = np.clip(spare / len(sizes), 0, math.tau if all_round else _EASY_GAP)
    ends = np.cumsum(filled + gap)
    turns = ends - gap / 2 - highs - ends[-1] / 2
    return _Subtree(dots, seen * np.repeat(np.exp(1j * turns), sizes)), lengths
