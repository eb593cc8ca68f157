"""The picture of a tree: at its coordinates, in named rows where it is small, or else spread out."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from tallytree.graphs.cut import COLOURS, FAINT, Cut
from tallytree.graphs.forest import Forest
from tallytree.graphs.pictures import canvas
from tallytree.graphs.pictures.labels import label_positions
from tallytree.graphs.pictures.layouts import Positions, in_rows, spread
from tallytree.graphs.pictures.outline import Outline
from tallytree.words import counted, in_brief

# In inches.
_SIDE = 9.0
_WIDEST_ROWS, _TALLEST_ROWS = 16.0, 16.0
_BRANCH, _BESIDE_DOT, _MARGIN = 0.35, 0.07, 0.45
_MOST_NAMES = 400
_MOST_WEIGHTS = 200
_NAMES_OF_HUBS = 30
# Near a pole, a degree of longitude would shrink to nothing.
_LEAST_COSINE = 0.1
_BACKING = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}
_BEHIND_A_WEIGHT = _BACKING | {"alpha": 1.0}


@dataclass(frozen=True)
class _Drawing:
    forest: Forest
    clusters: Cut | None
    outline: Outline
    weighted: bool  # whether the weights are asked for

    @property
    def shows_weights(self) -> bool:
        return self.weighted and self.forest.graph.num_edges <= _MOST_WEIGHTS

    def weights(self, dots: NDArray[np.int64]) -> list[str]:
        weights = self.forest.graph.weights[self.outline.edges[dots]].tolist()
        return list(map(in_brief, weights))

    def names(self, dots: NDArray[np.int64]) -> list[str]:
        return canvas.shown(self.forest.labels_of(self.outline.vertices[dots]).to_pylist())

    def open(self, width: float, height: float, notes: list[str], margin: float = 0.3) -> tuple[Figure, Axes]:
        forest, count = self.forest, self.forest.graph.num_vertices
        shape = f"forest of {forest.num_components:,} trees" if forest.num_components > 1 else "tree"
        title = f"{'Maximum' if forest.maximum else 'Minimum'} spanning {shape}"
        key = canvas.cut_notes(self.clusters) + canvas.measure_notes(forest.measure)
        if self.clusters and self.clusters.by_density:
            key[0] += " Edges that leave a cluster are dashed."
        elif self.clusters and self.clusters.num_kept < forest.graph.num_edges:
            key[0] += " Cut edges are dashed."
        if self.weighted and not self.shows_weights:
            key.append(f"Weights are shown for {_MOST_WEIGHTS} edges at most.")
        if forest.has_required:
            title = f"{'Heaviest' if forest.maximum else 'Cheapest'} completion of the required edges"
            key.append("Required edges are thick and grey, and new ones orange.")
        title += f", {counted(count, 'vertex', 'vertices')}"
        return canvas.new_figure(
            width, height, title, [*key, *self.outline.notes(count), *notes], margin, margin
        )

    def plot(self, axes: Axes, positions: Positions, dots: NDArray[np.int64], lines: Positions) -> None:
        """`lines` holds the edge from each of `dots` to its parent."""
        outline, required = self.outline, self.forest.graph.required
        scale = float(np.clip(12 / math.sqrt(len(positions)), 0.3, 1))
        colours = canvas.colours_of(self.clusters, outline.vertices)
        inks, apart = colours[dots], np.zeros(len(dots), np.bool_)
        if self.clusters:
            labels = self.clusters.labels[outline.vertices]
            apart = labels[dots] != labels[outline.parents[dots]]
        elif required is not None and required.any():
            inks, apart = np.full(len(dots), COLOURS[1]), required[outline.edges[dots]]
        looks = {"linestyle": (0, (3, 2)), "linewidth": scale} if self.clusters else {"linewidth": 3 * scale}
        canvas.draw_lines(axes, lines[apart], np.full(apart.sum(), FAINT), **looks)
        canvas.draw_lines(axes, lines[~apart], inks[~apart], linewidth=1.5 * scale)
        for line, weight in zip(lines, self.weights(dots), strict=True) if self.shows_weights else ():
            x, y = line[-2:].mean(axis=0)
            axes.text(
                x,
                y,
                weight,
                ha="center",
                va="center",
                size=6.5,
                color="#555555",
                bbox=_BEHIND_A_WEIGHT,
                clip_on=True,
            )
        size = 5.5 * scale**1.3
        canvas.draw_lines(axes, positions[:, None], colours, linestyle="", marker="o", markersize=size, mew=0)


def tree_figure(forest: Forest, clusters: Cut | None, weighted: bool) -> Figure:
    drawing = _Drawing(forest, clusters, Outline.of(forest), weighted)
    if not forest.graph.num_vertices:
        return drawing.open(_SIDE, 1, [])[0]
    if forest.graph.positions is not None:
        positions = forest.graph.positions[drawing.outline.vertices]
        if (positions != positions[0]).any():
            return _on_a_plane(drawing, positions, located=True)
    return _in_rows(drawing) or _on_a_plane(drawing, spread(drawing.outline), located=False)


def _in_rows(drawing: _Drawing) -> Figure | None:
    """From left to right, with every name. None where that would not fit a page."""
    outline = drawing.outline
    if drawing.forest.graph.num_vertices > _MOST_NAMES:
        return None
    rows = in_rows(outline)
    names = drawing.names(np.arange(len(rows)))
    widths = np.array(list(map(canvas.width_of, names))) + 2 * _BESIDE_DOT
    dots, lefts = np.flatnonzero(~outline.is_root), np.full(len(rows), _BESIDE_DOT)
    room = max(map(canvas.width_of, drawing.weights(dots)), default=0) if drawing.shows_weights else 0
    for dot in dots[::-1]:
        lefts[dot] = lefts[outline.parents[dot]] + widths[outline.parents[dot]] + _BRANCH + room
    width, height = (lefts + widths).max(), (rows.max() + 0.5) * canvas.ROW * 1.2
    if width > _WIDEST_ROWS or height > _TALLEST_ROWS:
        return None
    figure, axes = drawing.open(width, height, [])
    positions, parents = np.column_stack([lefts, rows]), outline.parents[dots]
    fork = lefts[dots] - room - _BRANCH / 2
    across = np.column_stack([fork - _BRANCH / 2, fork, fork, lefts[dots]])
    down = np.column_stack([rows[parents], rows[parents], rows[dots], rows[dots]])
    drawing.plot(axes, positions, dots, np.stack([across, down], axis=2))
    for (x, y), name in zip(positions, names, strict=True):
        axes.text(x + _BESIDE_DOT, y, name, va="center_baseline")
    axes.set(xlim=(0, width), ylim=(rows.max() + 0.5, 0))
    axes.set_axis_off()
    return figure


def _on_a_plane(drawing: _Drawing, positions: Positions, located: bool) -> Figure:
    outline, globe = drawing.outline, located and drawing.forest.geographic
    stretch = np.ones(2)
    if globe:
        positions = np.column_stack([_unwrapped(positions[:, 0]), positions[:, 1]])
        middle = (positions[:, 1].min() + positions[:, 1].max()) / 2
        stretch[0] = max(math.cos(math.radians(middle)), _LEAST_COSINE)
    else:
        positions = positions / (np.abs(positions).max() or 1)
    least, spans = positions.min(axis=0), np.ptp(positions, axis=0)
    inches = stretch * _SIDE / ((spans * stretch).max() or 1)
    size = np.maximum(spans * inches + 2 * _MARGIN, (canvas.LEAST_WIDTH - 1, 1))
    corner = least - (size / inches - spans) / 2

    count = drawing.forest.graph.num_vertices
    hubs = np.argsort(-np.bincount(outline.parents, minlength=len(positions)), kind="stable")
    hubs = hubs[: len(hubs) if count <= _MOST_NAMES else _NAMES_OF_HUBS * (len(positions) == count)]
    spots = list(
        label_positions((positions - corner) * inches, outline.parents, hubs, drawing.names(hubs), size)
    )
    notes = [] if located else ["The lengths of edges in this picture mean nothing."]
    if 0 < len(spots) < count:
        notes.append(f"{len(spots):,} of the vertices are named, those with more edges first.")
    figure, axes = drawing.open(size[0], size[1], notes, 0.6 if globe else 0.3)

    dots = np.flatnonzero(~outline.is_root)
    lines = np.stack([positions[dots], positions[outline.parents[dots]]], axis=1)
    if globe:  # an edge that goes the other way round leaves at one side, and comes in at the other
        turns = np.round((lines[:, 1, 0] - lines[:, 0, 0]) / 360) * 360
        lines[:, 1, 0] -= turns
        again = np.flatnonzero(turns)
        dots = np.concatenate([dots, dots[again]])
        lines = np.concatenate([lines, lines[again] + turns[again, None, None] * (1, 0)])
    drawing.plot(axes, positions, dots, lines)
    for spot, name in spots:
        x, y = corner + spot / inches
        axes.text(x, y, name, ha="center", va="center_baseline", bbox=_BACKING)
    far = corner + size / inches
    axes.set(xlim=(corner[0], far[0]), ylim=(corner[1], far[1]))
    if globe:
        axes.xaxis.set_major_formatter(lambda east, _: _degrees((east + 180) % 360 - 180, "WE"))
        axes.yaxis.set_major_formatter(lambda north, _: _degrees(north, "SN") if abs(north) <= 90 else "")
        axes.grid(color="#eeeeee")
    else:
        axes.set_axis_off()
    return figure


def _unwrapped(longitudes: NDArray[np.float64]) -> NDArray[np.float64]:
    """With the widest empty stretch at the picture's sides, so that the date line splits nothing."""
    around = np.sort(longitudes % 360)
    first = around[np.diff(around, prepend=around[-1] - 360).argmax()]
    return np.where(longitudes % 360 < first, longitudes % 360 + 360, longitudes % 360) - 360


def _degrees(angle: float, sides: str) -> str:
    angle = round(angle, 7)
    return f"{abs(angle):.10g}°{sides[int(angle > 0)] if angle % 180 else ''}"
