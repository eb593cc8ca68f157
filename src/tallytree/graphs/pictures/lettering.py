"""The names, clusters' numbers and weights in a picture of a tree on a plane, as far as there is room."""

from typing import NamedTuple

import numpy as np

from tallytree.graphs.cut import FAINT
from tallytree.graphs.pictures import canvas
from tallytree.graphs.pictures.colours import Colours
from tallytree.graphs.pictures.drawing import MOST_NAMES, Dots, Drawing
from tallytree.graphs.pictures.labels import Label, Room
from tallytree.graphs.pictures.layouts import Positions

_NAMES_OF_HUBS = 30
_MOST_NUMBERS = 60
_RIM = np.exp(1j * np.radians(np.arange(0, 360, 30)))  # a cluster's number is tried at its outermost dots


class Lettering(NamedTuple):
    labels: list[Label]
    num_named: int
    numbered: bool  # whether all clusters are
    weights_left_out: int


def letter(drawing: Drawing, room: Room, colours: Colours, weighed: Dots) -> Lettering:
    """`weighed` are the dots whose edge's weight is wanted."""
    outline, found, positions = drawing.outline, drawing.found_dot, room.positions
    is_small = drawing.marked.sum() <= MOST_NAMES
    hubs = np.lexsort(
        (-np.bincount(outline.parents, minlength=len(positions)), -outline.counts, ~drawing.unreached)
    )
    hubs = hubs[(hubs != found) & drawing.marked[hubs]][
        : MOST_NAMES if is_small else _NAMES_OF_HUBS * (not outline.is_summary)
    ]
    hubs = hubs if found is None else np.append(hubs, found)
    names = dict(zip(hubs.tolist(), drawing.names(hubs), strict=True))
    num_named = 0
    if found is not None:
        name = names.pop(found)
        spots = room.beside_dots(np.array([found]), canvas.size_of(name, bold=True))
        num_named += room.take(spots, name, color=canvas.FOUND, weight="bold")
    # In a small tree all names are wanted, the hardest first. In a large one, clusters matter more.
    numbered = not is_small and _number(room, drawing, positions, colours)
    choices = [(room.beside_dots(np.array([dot]), canvas.size_of(name)), name) for dot, name in names.items()]
    choices.sort(key=lambda choice: len(choice[0].middles) * is_small)
    num_named += sum(room.take(spots, name) for spots, name in choices)
    numbered = _number(room, drawing, positions, colours) if is_small else numbered
    left_out = 0
    for dot, weight in zip(weighed, drawing.weights(weighed), strict=True):
        ends = room.lines[np.searchsorted(drawing.children, dot)]
        spots = room.beside_line(ends[0], ends[1], canvas.size_of(weight, canvas.WEIGHT_SIZE))
        left_out += not room.take(spots, weight, color=canvas.QUIET, size=canvas.WEIGHT_SIZE, style="italic")
    return Lettering(room.labels, num_named, numbered, left_out)


def _number(room: Room, drawing: Drawing, positions: Positions, colours: Colours) -> bool:
    wanted = np.unique(drawing.labels[colours != FAINT]) if drawing.clusters else np.arange(0)
    taken = 0
    for label in wanted[:_MOST_NUMBERS]:
        own, text = np.flatnonzero(drawing.labels == label), f"Cluster {label}"
        rim = own[np.unique(((positions[own] @ (1, 1j))[:, None] * _RIM).real.argmax(axis=0))]
        spots = room.beside_dots(rim, canvas.size_of(text, bold=True), own)
        taken += room.take(spots, text, color=str(colours[own[0]]), weight="bold")
    return taken == len(wanted)
