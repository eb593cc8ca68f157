"""The picture of a tree: at its coordinates, to the scale of its distances, in named rows, or spread out.

All lengths are in inches.
"""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from tallytree.graphs.cut import Cut
from tallytree.graphs.forest import Forest
from tallytree.graphs.pictures import canvas
from tallytree.graphs.pictures.branches import to_scale
from tallytree.graphs.pictures.colours import Categories
from tallytree.graphs.pictures.drawing import MOST_NAMES, RING, Dots, Drawing
from tallytree.graphs.pictures.labels import Room
from tallytree.graphs.pictures.layouts import Positions, in_rows, spread
from tallytree.graphs.pictures.lettering import Lettering, letter
from tallytree.graphs.pictures.outline import Outline
from tallytree.graphs.pictures.roads import LeftOut, across_the_sides, steps_of
from tallytree.words import counted, in_brief

_SIDE = 9.0
_WIDEST_ROWS, _TALLEST_ROWS = 16.0, 16.0
_BRANCH, _BESIDE_DOT, _MARGIN = 0.35, 0.07, 0.2
_RADIUS, _SITES_LARGER = 0.038, 1.3
# Near a pole, a degree of longitude would shrink to nothing.
_LEAST_COSINE = 0.1
# For a tree to scale. A small one grows until all its names have room, and a large one shrinks to fit.
_RADIUS_OF_ONE, _LEAST_RADIUS, _LARGEST_RADIUS = 0.055, 0.016, 0.5
_ROOM_FOR_A_NAME, _ROOM_WITHOUT = 0.045, 0.01
_GROWTH = 1.12 ** np.arange(7)
_LEAST_SIDE, _SIDE_WITH_NAMES, _SIDE_WITHOUT = 4.5, 30.0, 20.0
_BREAK = np.array([[-0.03 - 0.04j, 0.04j], [-0.04j, 0.03 + 0.04j]])  # two slashes across a branch
_NONE, _NOWHERE = np.arange(0), np.empty((0, 2))


class _Plane(NamedTuple):
    """Dots at their places, with the lines between their rims and the text beside them."""

    drawing: Drawing
    positions: Positions
    radii: NDArray[np.float64]
    scale: float  # of the lines' widths
    lines: Positions
    line_dots: Dots  # the dot that each line leads up from
    breaks: Positions  # the slashes across shortened lines
    colours: NDArray[np.str_]
    lettering: Lettering

    @classmethod
    def of(
        cls,
        drawing: Drawing,
        positions: Positions,
        radii: NDArray[np.float64],
        scale: float,
        shortened: Dots = _NONE,
        stretched: Dots = _NONE,
        routes: tuple[Positions, Dots] | None = None,
    ) -> "_Plane":
        """`routes` has the lines and their dots, where those are not one straight line for each dot."""
        ends = np.column_stack([drawing.children, drawing.outline.parents[drawing.children]])
        lines, dots = routes or (positions[ends], drawing.children)
        if drawing.outline.is_merged:
            runs = lines[:, ::-1] - lines
            lines += runs * np.minimum(radii[ends] / np.linalg.norm(runs, axis=2), 0.5)[..., None]
        weighed = drawing.children if drawing.weighted else np.union1d(shortened, stretched)
        colours = drawing.colours(positions)
        first, last = (lines[np.searchsorted(drawing.children, shortened)] @ (1, 1j)).T
        along = np.exp(1j * np.angle(last - first)) * scale
        slashes = (0.7 * first + 0.3 * last)[:, None, None] + along[:, None, None] * _BREAK
        breaks = np.stack([slashes.real, slashes.imag], axis=-1).reshape(-1, 2, 2)
        ringed = radii + 1.3 * RING * ((np.arange(len(radii)) == drawing.found_dot) | drawing.unreached)
        room = Room(positions, ringed, lines, breaks)
        lettering = letter(drawing, room, colours, weighed if drawing.may_show_weights else weighed[:0])
        return cls(drawing, positions, radii, scale, lines, dots, breaks, colours, lettering)

    def figure(
        self, notes: list[str], margin: float = 0.3, frame: Positions = _NOWHERE
    ) -> tuple[Figure, Axes, Positions, Positions]:
        """Also gives the corner and the size of the part of the plane that is shown, which holds `frame`."""
        drawing, (labels, num_named, numbered, weights_left_out) = self.drawing, self.lettering
        middles = np.vstack([frame, self.positions, *(label.middle for label in labels)])
        halves = np.vstack([0 * frame, np.outer(self.radii, (1, 1)), *(label.half for label in labels)])
        least, greatest = (middles - halves).min(axis=0), (middles + halves).max(axis=0)
        size = np.maximum(greatest - least + 2 * _MARGIN, (canvas.LEAST_WIDTH - 1, 1))
        corner = (least + greatest - size) / 2
        if num_named < (count := int(drawing.marked.sum())) and not drawing.outline.is_summary:
            notes.append(f"{num_named:,} of the {count:,} dots are named, where there is room.")
        if weights_left_out and drawing.weighted:
            notes.append(f"There is no room for {counted(weights_left_out, 'weight')}.")
        figure, axes = drawing.open(size, notes, margin, numbered)
        if drawing.left_out:
            drawing.left_out.plot(axes, corner, size)
        drawing.plot_lines(axes, self.line_dots, self.lines - corner, self.colours, self.scale)
        inks = np.full(len(self.breaks), canvas.QUIET)
        canvas.draw_lines(axes, self.breaks - corner, inks, linewidth=0.8 * self.scale, gid="breaks")
        drawing.plot_dots(axes, self.positions - corner, self.radii, self.colours, self.scale)
        for text, middle, _, looks in labels:
            x, y = middle - corner
            axes.text(x, y, text, ha="center", va="center", zorder=5, gid="label", **looks)
        return figure, axes, corner, size


def tree_figure(
    forest: Forest,
    clusters: Cut | None,
    weighted: bool,
    categories: Categories | None,
    found: int | None,
    left_out: LeftOut | None,
) -> Figure:
    graph, alike = forest.graph, None
    if forest.measure.compares and graph.positions is None and forest.by_weight:
        alike = graph.weights == 0
        if clusters:
            alike &= clusters.labels[graph.sources] == clusters.labels[graph.targets]
    drawing = Drawing(forest, clusters, Outline.of(forest, alike), weighted, categories, found, left_out)
    if not graph.num_vertices:
        return drawing.open(np.array([_SIDE, 1]), [])[0]
    if drawing.outline.is_merged:
        return _to_scale(drawing)
    if graph.positions is not None:
        positions = graph.positions[drawing.outline.vertices]
        if (positions != positions[0]).any() or (left_out and len(left_out.steps)):
            return _at(drawing, positions, located=True)
    return _in_rows(drawing) or _at(drawing, spread(drawing.outline), located=False)


def _to_scale(drawing: Drawing) -> Figure:
    outline, children = drawing.outline, drawing.children
    is_small = len(outline.vertices) <= MOST_NAMES
    weights = np.zeros(len(outline.vertices))
    weights[children] = drawing.forest.graph.weights[outline.edges[children]]
    # A dot's area is its number of vertices, unless the largest would then fill the picture.
    power = min(0.5, math.log(_LARGEST_RADIUS / _RADIUS_OF_ONE) / math.log(outline.counts.max() + 1))
    sizes = outline.counts**power
    positions, longest, stretched = to_scale(
        outline, weights, _RADIUS_OF_ONE * sizes, _ROOM_FOR_A_NAME if is_small else _ROOM_WITHOUT
    )
    shortened = np.flatnonzero(weights > longest)
    side = max(np.ptp(positions, axis=0).max(), _LEAST_SIDE / 2)
    most = (_SIDE_WITH_NAMES if is_small else _SIDE_WITHOUT) / side
    for growth in np.unique(np.minimum(_GROWTH * max(_LEAST_SIDE / side, 1) if is_small else 1, most)):
        radius = float(np.clip(_RADIUS_OF_ONE * growth, _LEAST_RADIUS, _RADIUS_OF_ONE))
        scale = radius / _RADIUS_OF_ONE
        plane = _Plane.of(drawing, positions * growth, radius * sizes, scale, shortened, stretched)
        _, num_named, numbered, weights_left_out = plane.lettering
        if num_named == len(positions) and numbered and not (drawing.weighted and weights_left_out):
            break
    note = "Branches grow with their distance"
    note += ", and are stretched where dots crowd." if len(stretched) else "."
    if len(shortened):
        note += f" Those above {in_brief(longest)} are shortened, and marked with two slashes."
    if outline.counts.max() > 1:
        note += " Vertices that are joined at distance 0 share a dot, which grows with their number."
    return plane.figure([note])[0]


def _scale_for(count: int) -> float:
    return float(np.clip(12 / math.sqrt(count), 0.3, 1))


def _in_rows(drawing: Drawing) -> Figure | None:
    """From left to right, with every name. None where that would not fit a page."""
    outline, dots = drawing.outline, drawing.children
    if drawing.forest.graph.num_vertices > MOST_NAMES:
        return None
    rows = in_rows(outline)
    names = drawing.names(np.arange(len(rows)))
    beside = _BESIDE_DOT * np.where(np.arange(len(rows)) == drawing.found_dot, 2, 1)
    widths = np.array(list(map(canvas.width_of, names))) + beside + _BESIDE_DOT
    weights = drawing.weights(dots) if drawing.weighted and drawing.may_show_weights else []
    room = max(map(canvas.width_of, weights), default=0)
    lefts = np.full(len(rows), 2 * _BESIDE_DOT)
    for dot in dots[::-1]:
        lefts[dot] = lefts[outline.parents[dot]] + widths[outline.parents[dot]] + _BRANCH + room
    width, height = (lefts + widths).max(), (rows.max() + 0.7) * canvas.ROW * 1.2
    if width > _WIDEST_ROWS or height > _TALLEST_ROWS:
        return None
    figure, axes = drawing.open(np.array([width, height]), [])
    rows = height - rows * canvas.ROW * 1.2
    positions, parents = np.column_stack([lefts, rows]), outline.parents[dots]
    fork = lefts[dots] - room - _BRANCH / 2
    across = np.column_stack([fork - _BRANCH / 2, fork, fork, lefts[dots]])
    down = np.column_stack([rows[parents], rows[parents], rows[dots], rows[dots]])
    colours, scale = drawing.colours(positions), _scale_for(len(rows))
    drawing.plot_lines(axes, dots, np.stack([across, down], axis=2), colours, scale)
    drawing.plot_dots(axes, positions, _radii(drawing, _RADIUS * scale, 0.5), colours, scale)
    for x, y, name in zip(lefts + beside, rows, names, strict=True):
        axes.text(x, y, name, va="center_baseline")
    for x, y, weight in zip((fork + lefts[dots] - _RADIUS) / 2, rows[dots] + _RADIUS, weights, strict=False):
        axes.text(x, y, weight, ha="center", size=canvas.WEIGHT_SIZE, color=canvas.QUIET, style="italic")
    return figure


def _at(drawing: Drawing, positions: Positions, located: bool) -> Figure:
    globe, left_out, children = located and drawing.forest.geographic, drawing.left_out, drawing.children
    steps, of_child = (
        positions[np.column_stack([children, drawing.outline.parents[children]])],
        np.arange(len(children)),
    )
    if located and not drawing.outline.is_summary:
        steps, of_child = steps_of(drawing.forest.graph, drawing.outline.edges[children])
    places = np.vstack([positions, steps.reshape(-1, 2)])
    flat = (
        partial(_unwrapped, _emptiest(places[:, 0]))
        if globe
        else partial(_divided, np.abs(places).max() or 1)
    )
    places, stretch = flat(places), np.ones(2)
    frame = np.array([places.min(axis=0), places.max(axis=0)])
    if left_out:
        frame = left_out._replace(steps=flat(left_out.steps)).frame(frame)
    if globe:
        stretch[0] = max(math.cos(math.radians(frame[:, 1].mean())), _LEAST_COSINE)
    least, inches = frame[0], stretch * _SIDE / ((np.ptp(frame, axis=0) * stretch).max() or 1)

    def drawn(own: Positions) -> tuple[Positions, Dots]:
        return across_the_sides((flat(own) - least) * inches, 360 * inches[0] * globe)

    lines, which = drawn(steps)
    if left_out:
        drawing = replace(drawing, left_out=left_out._replace(steps=drawn(left_out.steps)[0]))
    scale = _scale_for(len(positions) if drawing.forest.graph.sites is None else int(drawing.marked.sum()))
    on_roads = located and (drawing.forest.graph.lines is not None or len(positions) > MOST_NAMES)
    radii = _radii(drawing, _RADIUS * scale**1.3, of_junctions=0 if on_roads else 0.5)
    routes = lines, children[of_child[which]]
    plane = _Plane.of(drawing, (flat(positions) - least) * inches, radii, scale, routes=routes)
    notes = [] if located else ["The lengths of edges in this picture mean nothing."]
    # The longest that a latitude or a longitude gets, in a picture at least an inch high.
    longest = canvas.width_of(f"{188:.{max(1 + math.ceil(math.log10(inches[1])), 0)}f}°W") if globe else 0
    figure, axes, corner, size = plane.figure(notes, 0.3 + longest, (frame - least) * inches)
    if globe:
        (west, south), (east, north) = least + corner / inches, least + (corner + size) / inches
        grid = axes.inset_axes((0, 0, size[0], size[1]), transform=axes.transData, zorder=0)
        grid.set(xlim=(west, east), ylim=(south, north))
        grid.locator_params("x", nbins=min(int(size[0] / (longest + _MARGIN)), 9))
        grid.xaxis.set_major_formatter(lambda east, _: _degrees((east + 180) % 360 - 180, "WE"))
        grid.yaxis.set_major_formatter(lambda north, _: _degrees(north, "SN") if abs(north) <= 90 else "")
        grid.grid(color="#eeeeee")
    return figure


def _radii(drawing: Drawing, radius: float, of_junctions: float) -> NDArray[np.float64]:
    """`of_junctions` is the share of the radius that a dot has which is not marked."""
    larger = 1 if drawing.forest.graph.sites is None else _SITES_LARGER
    return radius * np.where(drawing.marked, larger, float(of_junctions))


def _emptiest(longitudes: NDArray[np.float64]) -> float:
    """The middle of the widest empty stretch. With that at the sides, the date line splits nothing."""
    around = np.sort(longitudes % 360)
    gaps = np.diff(around, prepend=around[-1] - 360)
    return float(around[gaps.argmax()] - gaps.max() / 2)


def _unwrapped(side: float, places: Positions) -> Positions:
    return places - np.floor((places[..., :1] - side) / 360) * (360, 0)


def _divided(largest: float, places: Positions) -> Positions:
    return places / largest


def _degrees(angle: float, sides: str) -> str:
    angle = round(angle, 7)
    return f"{abs(angle):.10g}°{sides[int(angle > 0)] if angle % 180 else ''}"
