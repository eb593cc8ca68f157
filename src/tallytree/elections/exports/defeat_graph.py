"""Lays out the defeat graph: candidates in one column, best first.

A win over someone below is an arc on the right, and a win over someone above is an arc on the left. So every
cycle shows on the left, and names have room at any width.
"""

from collections.abc import Collection
from itertools import permutations
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tallytree.elections.wording import score
from tallytree.short_names import short_names

_BOX_WIDTH, _BOX_HEIGHT, _STEP = 190, 36, 62
# An arc reaches this far from the column, and for each row that it spans, further by half a label or more.
_BULGE, _LEAST_BULGE_PER_ROW = 14, 24
_MARGIN, _DIGIT_WIDTH, _LABEL_PADDING, _ARROW_LENGTH = 6, 7, 8, 8
# The room for a name in a box, in letters of average width.
_LABEL_WIDTH = 23


class Box(NamedTuple):
    name: str
    label: str
    y: float


class Arc(NamedTuple):
    winner: str
    loser: str
    votes: str
    deciding: bool
    curve: str
    x: float  # of its apex
    y: float
    width: int  # of its label, which only a deciding arc has


class DefeatGraph(NamedTuple):
    boxes: list[Box]
    arcs: list[Arc]  # the deciding ones last, so that they lie on top
    left: float
    width: float
    height: float
    box_width: int = _BOX_WIDTH
    box_height: int = _BOX_HEIGHT


def lay_out(names: list[str], counts: NDArray[Any], deciding: Collection[tuple[str, str]]) -> DefeatGraph:
    wins = [(i, j) for i, j in permutations(range(len(names)), 2) if counts[i, j] > counts[j, i]]
    votes = {(i, j): score(counts[i, j], counts[j, i], "–") for i, j in wins}
    widths = {
        (i, j): len(votes[i, j]) * _DIGIT_WIDTH + _LABEL_PADDING
        for i, j in wins
        if (names[i], names[j]) in deciding
    }
    per_row = max([_LEAST_BULGE_PER_ROW, *(width // 2 + 1 for width in widths.values())])
    arcs = []
    for i, j in wins:
        side, edge = (1, _BOX_WIDTH) if i < j else (-1, 0)
        start, end = _port(i, j, wins), _port(j, i, wins)
        reach = side * (_BULGE + per_row * abs(i - j))
        bend, tip = edge + reach * 4 / 3, edge + side * _ARROW_LENGTH
        curve = f"M{edge} {start:.1f}C{bend:.1f} {start:.1f} {bend:.1f} {end:.1f} {tip} {end:.1f}"
        apex = edge + reach, round((start + end) / 2, 1)
        arcs.append(
            Arc(names[i], names[j], votes[i, j], (i, j) in widths, curve, *apex, widths.get((i, j), 0))
        )
    left = min([0, *(arc.x - arc.width / 2 for arc in arcs)]) - _MARGIN
    right = max([_BOX_WIDTH, *(arc.x + arc.width / 2 for arc in arcs)]) + _MARGIN
    labels = short_names(names, _LABEL_WIDTH)
    boxes = [Box(name, labels[row], _top(row)) for row, name in enumerate(names)]
    arcs.sort(key=lambda arc: arc.deciding)
    return DefeatGraph(boxes, arcs, left, right - left, _top(len(names) - 1) + _BOX_HEIGHT + _MARGIN)


def _top(row: int) -> int:
    return _MARGIN + row * _STEP


def _port(row: int, other: int, wins: list[tuple[int, int]]) -> float:
    """Where an arc meets its box. The arcs on one side are spread so that the longer ones lie outside."""
    downward = ((row, other) in wins) == (row < other)
    ends = [i + j - row for i, j in wins if row in (i, j) and (i < j) == downward]
    ends.sort(key=lambda end: (end > row, -end))
    return _top(row) + _BOX_HEIGHT * (ends.index(other) + 1) / (len(ends) + 1)
