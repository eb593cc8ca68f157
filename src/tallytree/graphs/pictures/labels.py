"""Finds room for text beside dots and lines. All lengths are in inches.

A label covers no dot and no other label. A dot's label is clearly nearer to it than to any other dot, and a
line's label touches no line. Where there is no such room, there is no label.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.graphs.pictures.layouts import Positions

_GAP = 0.03  # between a label and what it names
_LEAST_CLEARANCE, _AMPLE_CLEARANCE = 0.075, 0.16  # from other dots
_APART = np.array([0.05, 0.012])  # from other labels, so that two in a row do not read as one
# Right, left, above and below come first. From each, the label runs on away from the dot.
_ANGLES = np.radians([0, 180, 90, 270, 30, 150, 330, 210, 60, 120, 300, 240, 90, 90, 270, 270, 90, 270])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).round(9)
_SHIFTS = np.sign(_DIRECTIONS)
_SHIFTS[12:16, 0] = 0.8, -0.8, 0.8, -0.8
_UPRIGHT = np.arange(len(_ANGLES)) >= 16  # these fit between neighbours at the top or the foot of a fan
# What speaks against a spot, beside each line that runs through it, which costs 1.
_COSTS = np.arange(len(_ANGLES)) / 100 + 0.9 * _UPRIGHT
_COST_OF_CROWDING = 0.6
_ALONG_A_LINE = np.array([0.5, 0.35, 0.65, 0.2, 0.8, 0.1])


class Spots(NamedTuple):
    """Where one label may stand, the best first."""

    middles: Positions
    halves: Positions  # of the width and of the height
    upright: NDArray[np.bool_]


class Label(NamedTuple):
    text: str
    middle: Positions
    half: Positions
    looks: dict[str, Any]


class Room:
    def __init__(
        self, positions: Positions, radii: NDArray[np.float64], lines: Positions, marks: Positions
    ) -> None:
        """`lines` and `marks` are lines × 2 ends × 2. A name may cross a line, and never a mark."""
        self.labels: list[Label] = []
        self.positions, self._radii, self.lines = positions, radii, lines
        self._dots = np.flatnonzero(radii)  # a junction that has no dot keeps no label away
        self._line_middles, self._line_halves = lines.mean(axis=1), (lines[:, 1] - lines[:, 0]) / 2
        self._middles, self._halves = marks.mean(axis=1), np.ptp(marks, axis=1) / 2

    def beside_dots(self, dots: NDArray[Any], size: Positions, own: NDArray[Any] | None = None) -> Spots:
        """Beside any of these dots. It may stand as near to the dots that are its `own`."""
        halves = np.where(_UPRIGHT[:, None], size[::-1], size) / 2
        rims = self.positions[dots, None] + _DIRECTIONS * (self._radii[dots, None, None] + _GAP)
        middles = (rims + _SHIFTS * halves).reshape(-1, 2)
        halves, upright = np.tile(halves, (len(dots), 1)), np.tile(_UPRIGHT, len(dots))
        near, gaps = self._gaps(middles, halves)
        is_own = np.isin(near, dots if own is None else own)
        others = gaps[:, ~is_own].min(axis=1, initial=np.inf)
        costs = np.tile(_COSTS, len(dots)) + self._crossings(middles, halves)
        costs += _COST_OF_CROWDING * (others < _AMPLE_CLEARANCE)
        free = np.flatnonzero((others >= _LEAST_CLEARANCE) & (gaps.min(axis=1, initial=np.inf) > _GAP / 2))
        free = free[np.argsort(costs[free], kind="stable")]
        return Spots(middles[free], halves[free], upright[free])

    def beside_line(self, start: Positions, end: Positions, size: Positions) -> Spots:
        """On either side of it, and nearer to it than to any other line."""
        across = (end - start)[::-1] * (-1, 1) / (np.hypot(*end - start) or 1)
        aside = across * (np.abs(across) @ size / 2 + _GAP / 3) * (1 if across[1] >= 0 else -1)
        on = start + _ALONG_A_LINE[:, None] * (end - start)
        middles = np.stack([on + aside, on - aside], axis=1).reshape(-1, 2)
        halves = np.tile(size / 2, (len(middles), 1))
        free = self._gaps(middles, halves)[1].min(axis=1, initial=np.inf) > _GAP / 2
        free &= self._crossings(middles, halves + _GAP) == 1
        return Spots(middles[free], halves[free], np.zeros(free.sum(), np.bool_))

    def take(self, spots: Spots, text: str, **looks: Any) -> bool:
        """The first of the spots that no label has yet."""
        reach = (
            spots.halves[:, None] + self._halves + np.where(spots.upright[:, None, None], _APART[1], _APART)
        )
        taken = (np.abs(spots.middles[:, None] - self._middles) < reach).all(axis=2).any(axis=1)
        if taken.all():
            return False
        middle, half, upright = (part[taken.argmin()] for part in spots)
        self._middles, self._halves = np.vstack([self._middles, middle]), np.vstack([self._halves, half])
        self.labels.append(Label(text, middle, half, looks | {"rotation": 90 * upright}))
        return True

    def _gaps(self, middles: Positions, halves: Positions) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The dots that are near, and how far each box is from each one's rim."""
        dots = self._dots
        near = dots[_near(self.positions[dots], self._radii[dots, None] + _AMPLE_CLEARANCE, middles, halves)]
        outside = np.maximum(np.abs(middles[:, None] - self.positions[near]) - halves[:, None], 0)
        return near, np.linalg.norm(outside, axis=2) - self._radii[near]

    def _crossings(self, middles: Positions, halves: Positions) -> NDArray[np.int64]:
        """How many lines meet each box: no axis of the box, nor the line's own, separates the two."""
        near = _near(self._line_middles, np.abs(self._line_halves), middles, halves)
        runs, apart = self._line_halves[near], middles[:, None] - self._line_middles[near]
        meets = (np.abs(apart) < halves[:, None] + np.abs(runs)).all(axis=2)
        beside = np.abs(apart[..., 0] * runs[:, 1] - apart[..., 1] * runs[:, 0])
        return np.asarray((meets & (beside < halves @ np.abs(runs[:, ::-1]).T)).sum(axis=1))


def _near(places: Positions, reaches: Positions, middles: Positions, halves: Positions) -> NDArray[np.intp]:
    least, greatest = (middles - halves).min(axis=0), (middles + halves).max(axis=0)
    return np.flatnonzero(((places + reaches >= least) & (places - reaches <= greatest)).all(axis=1))
