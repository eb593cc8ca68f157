"""Finds room for names beside their dots."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tallytree.graphs.pictures.canvas import ROW, width_of
from tallytree.graphs.pictures.layouts import Positions

# Right, left, above and below, and then the corners.
_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (0.9, 0.9), (-0.9, 0.9), (0.9, -0.9), (-0.9, -0.9)])
_DIRECTIONS = _SIDES / np.hypot(*_SIDES.T)[:, None]
_CLEAR = 0.5  # the cosine of an angle that is wide enough
_GAP = 0.07
_DOT = 0.025


def label_positions(
    positions: Positions,
    parents: NDArray[np.int32],
    dots: NDArray[np.int64],
    names: list[str],
    size: Positions,
) -> Iterator[tuple[Positions, str]]:
    """The middle of each name that covers no dot and no earlier name, in inches from the axes' corner.

    Of the free sides of a dot, it takes the one that is turned most away from the dot's edges.
    """
    middles, halves = positions, np.full_like(positions, _DOT)
    for dot, name in zip(dots, names, strict=True):
        half = np.array([width_of(name) / 2, ROW * 0.4])
        towards = positions[np.append(np.flatnonzero(parents == dot), parents[dot])] - positions[dot]
        towards /= np.maximum(np.hypot(*towards.T), _DOT)[:, None]
        crowding = np.maximum((towards @ _DIRECTIONS.T).max(axis=0), _CLEAR)
        spots = positions[dot] + _SIDES[np.argsort(crowding, kind="stable")] * (half + _GAP)
        covers = (np.abs(spots[:, None] - middles) < half + halves).all(axis=2).any(axis=1)
        inside = ((spots >= half) & (spots <= size - half)).all(axis=1)
        for spot in spots[inside & ~covers][:1]:
            middles, halves = np.vstack([middles, spot]), np.vstack([halves, half])
            yield spot, name
