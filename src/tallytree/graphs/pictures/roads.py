"""Edges as they run on a map: those of a tree, and those that a tree of sites leaves out."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from tallytree.graphs.base_graph import positions_of
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.graph import Graph
from tallytree.graphs.pictures import canvas
from tallytree.graphs.pictures.layouts import Positions

_INK = "#b4b4b4"
_AROUND_THE_TREE = 0.25  # of its longer side: how far the picture follows what is left out


def steps_of(graph: Graph, edges: NDArray[np.integer[Any]]) -> tuple[Positions, NDArray[np.intp]]:
    """The edges' straight steps, as steps × 2 ends × 2, and which of `edges` each is on.

    The middle step of each edge comes first, in their order.
    """
    assert graph.positions is not None
    own = np.arange(len(edges))
    if graph.lines is None:
        return graph.positions[np.column_stack([graph.sources[edges], graph.targets[edges]])], own
    offsets, places = positions_of(graph.lines.take(edges))
    middles = (offsets[:-1] + offsets[1:] - 2) // 2
    starts = np.append(middles, np.delete(np.arange(len(places)), np.append(middles, offsets[1:] - 1)))
    return places[np.column_stack([starts, starts + 1]), :2], np.repeat(own, np.diff(offsets))[starts]


def across_the_sides(steps: Positions, around: float) -> tuple[Positions, NDArray[np.intp]]:
    """On a map that is `around` wide, a step may leave at one side and come in at the other.

    It is then drawn twice. Also gives which of `steps` each drawn one is.
    """
    turns = np.round((steps[:, 1, 0] - steps[:, 0, 0]) / around) * around if around else np.zeros(len(steps))
    which = np.append(np.arange(len(steps)), again := np.flatnonzero(turns))
    drawn = steps[which]
    drawn[: len(steps), 1, 0] -= turns
    drawn[len(steps) :, 0, 0] += turns[again]
    return drawn, which


class LeftOut(NamedTuple):
    """A point that is left out is a step of no length."""

    steps: Positions
    are_points: bool = False

    @classmethod
    def of(cls, rows: EdgeRows) -> "LeftOut | None":
        forest, graph = rows.forest, rows.input
        if forest.graph.sites is None or forest.graph.positions is None:
            return None
        if graph is None:
            return cls(
                np.delete(forest.graph.positions, forest.used, axis=0)[:, None].repeat(2, axis=1), True
            )
        others = np.isfinite(graph.weights)
        others[forest.indices] = False
        return cls(steps_of(graph, np.flatnonzero(others))[0])

    def frame(self, tree: Positions) -> Positions:
        """The corners of what is shown around a tree that runs through these places."""
        corners = np.array([tree.min(axis=0), tree.max(axis=0)])
        margin = _AROUND_THE_TREE * np.ptp(corners, axis=0).max() or np.inf
        places = np.vstack([corners, self.steps.reshape(-1, 2)])
        return np.array([places.min(axis=0), places.max(axis=0)]).clip(
            corners[0] - margin, corners[1] + margin
        )

    def plot(self, axes: Axes, corner: Positions, size: Positions) -> None:
        steps = self.steps - corner
        steps = steps[((steps.max(axis=1) >= 0) & (steps.min(axis=1) <= size)).all(axis=1)]
        width = float(np.clip(110 / np.sqrt(len(steps) + 1), 0.12, 1))
        looks = {"marker": "o", "ms": 4 * width, "mew": 0} if self.are_points else {"lw": width}
        frame = Rectangle((0, 0), size[0], size[1], transform=axes.transData)
        inks = np.full(len(steps), _INK)
        canvas.draw_lines(axes, steps, inks, zorder=0.5, clip_path=frame, gid="left-out", **looks)
