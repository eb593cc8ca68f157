"""What every picture of a tree has: its heading and keys, its lines and its dots. Lengths are in inches."""

import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Wedge
from numpy.typing import NDArray

from tallytree.graphs.cut import COLOURS, FAINT, Cut
from tallytree.graphs.forest import Forest
from tallytree.graphs.pictures import canvas
from tallytree.graphs.pictures.colours import Categories, Colours, cluster_colours, pale
from tallytree.graphs.pictures.layouts import Positions
from tallytree.graphs.pictures.outline import MOST_DOTS, Outline
from tallytree.graphs.pictures.roads import LeftOut
from tallytree.graphs.sites import unreached
from tallytree.words import counted, in_brief

Dots = NDArray[np.integer]

MOST_NAMES = 400
RING = 0.06  # around the dot that is looked for
_MOST_FULL_RINGS, _LEAST_RING = 50, 0.25  # more shrink, down to this share, or they would hide the tree
_MOST_WEIGHTS = 200
_LEGEND_ROW, _SWATCH = 0.22, 0.17
_BAND = 0.075  # the reach of a cluster's pale band
_RIM, _UNREACHED = "#444444", "#d3222a"
_POINTS_ACROSS = 2 * 72  # for each inch of a radius


@dataclass(frozen=True)
class Drawing:
    forest: Forest
    clusters: Cut | None
    outline: Outline
    weighted: bool  # whether the weights are asked for
    categories: Categories | None
    found: int | None  # the vertex that is looked for
    left_out: LeftOut | None = None

    @cached_property
    def children(self) -> Dots:
        """The dots that have a line to a parent."""
        return np.flatnonzero(~self.outline.is_root)

    @cached_property
    def marked(self) -> NDArray[np.bool_]:
        """The dots that a plane shows as such. Among sites, or very many, the others are only junctions."""
        outline, sites = self.outline, self.forest.graph.sites
        if sites is not None:
            return self._holding(sites)
        is_alone: NDArray[np.bool_] = outline.is_root & (
            np.bincount(outline.parents, minlength=len(outline.parents)) == 1
        )
        return is_alone if len(is_alone) > MOST_DOTS else np.ones_like(is_alone)

    @cached_property
    def unreached(self) -> NDArray[np.bool_]:
        """By dot."""
        return self._holding(np.arange(0) if self.forest.graph.sites is None else unreached(self.forest))

    def _holding(self, vertices: Dots) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self.outline.vertices)), self.outline.dots[vertices])

    @property
    def may_show_weights(self) -> bool:
        return len(self.children) <= _MOST_WEIGHTS and not self.outline.is_summary

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        """Each dot's cluster."""
        vertices = self.outline.vertices
        return self.clusters.labels[vertices] if self.clusters else np.zeros(len(vertices), np.int64)

    @property
    def found_dot(self) -> int | None:
        dot = -1 if self.found is None else int(self.outline.dots[self.found])
        return None if dot < 0 else dot

    def weights(self, dots: Dots) -> list[str]:
        return list(map(in_brief, self.forest.graph.weights[self.outline.edges[dots]].tolist()))

    def names(self, dots: Dots) -> list[str]:
        """A dot of several vertices has one's name, and the number of the others."""
        vertices = np.where(dots == self.found_dot, self.found or 0, self.outline.vertices[dots])
        others = self.outline.counts[dots] - 1
        return [
            f"{name} +{more:,}" if more else name
            for name, more in zip(self._names_of(vertices), others, strict=True)
        ]

    def colours(self, positions: Positions) -> Colours:
        """Of each dot's cluster."""
        if self.clusters is None:
            return np.full(len(positions), canvas.PLAIN)
        return cluster_colours(self.clusters, self.labels, self.outline.parents, positions)

    def open(
        self, size: Positions, notes: list[str], margin: float = 0.3, numbered: bool = False
    ) -> tuple[Figure, Axes]:
        """Axes in inches, with `size` free between the legends and the list of the larger dots' vertices.

        `numbered` says that every cluster's number stands beside it.
        """
        width, height = max(size[0], canvas.LEAST_WIDTH - 1), size[1]
        entries, top = [], height + _LEGEND_ROW / 2
        for title, legend in self._legends(numbered):
            own = [("", title), *legend]
            spots = _flowed([words for _, words in own], width)
            top += (spots[-1][1] + 1) * _LEGEND_ROW
            entries += [
                (x, top - (row + 0.5) * _LEGEND_ROW, *entry)
                for (x, row), entry in zip(spots, own, strict=True)
            ]
        members = self._members(width)
        spots = _flowed(members, width)
        foot = (spots[-1][1] + 1) * canvas.ROW if members else 0
        figure, axes = canvas.new_figure(
            width, top + foot, self._title(), [*self._notes(), *notes], margin, margin
        )
        axes.set(xlim=(0, width), ylim=(-foot, top))
        axes.set_axis_off()
        for x, y, colour, words in entries:
            if colour:
                axes.plot(x + _SWATCH / 3, y, "o", color=colour, ms=8, mec=_RIM, mew=0.4, gid="swatch")
                axes.text(x + _SWATCH, y, words, va="center_baseline")
            else:
                axes.text(x, y, words, va="center_baseline", weight="bold")
        for (x, row), line in zip(spots, members, strict=True):
            axes.text(x, -(row + 1) * canvas.ROW, line, color=canvas.QUIET)
        return figure, axes

    def plot_lines(self, axes: Axes, dots: Dots, lines: Positions, colours: Colours, scale: float) -> None:
        """`lines` holds the edge from each of `dots` to its parent."""
        inks, required, edges = colours[dots], self.forest.graph.required, self.outline.edges[dots]
        apart = self.labels[dots] != self.labels[self.outline.parents[dots]]
        if self.forest.has_required and required is not None:
            inks, apart = np.full(len(dots), COLOURS[1]), required[edges]
        if self._has_bands:
            inside = ~apart & (inks != FAINT)
            band = {"linewidth": _POINTS_ACROSS * _BAND * scale, "solid_capstyle": "round", "zorder": 1}
            canvas.draw_lines(axes, lines[inside], pale(inks[inside]), **band)
        inks, width = np.where(apart, FAINT, inks), 0.8 if self._has_bands or self.outline.is_merged else 1.5
        if self.categories and self.categories.by_edge:
            inks, width = self.categories.palette[self.categories.codes[edges]], 1.5
        looks = {"ls": (0, (3, 2)), "lw": max(0.8 * scale, 0.5)} if self.clusters else {"lw": 3 * scale}
        canvas.draw_lines(axes, lines[apart], inks[apart], **looks)
        canvas.draw_lines(axes, lines[~apart], inks[~apart], linewidth=width * scale)

    def plot_dots(
        self, axes: Axes, positions: Positions, radii: NDArray[np.float64], colours: Colours, scale: float
    ) -> None:
        if self._has_bands:
            own = colours != FAINT
            _discs(
                axes, positions[own], radii[own] + _BAND * scale * 0.7, pale(colours[own]), mew=0, zorder=1
            )
        rim: dict[str, object] = {"mew": 0}
        if (categories := self.categories) and categories.by_edge:
            colours = np.full(len(positions), canvas.QUIET)
        elif categories:
            colours = categories.palette[categories.codes[self.outline.vertices]]
            rim = {"mec": _RIM, "mew": 0.5 * scale}
            if self.outline.is_merged:
                _pies(axes, positions, radii, self._shares(categories), categories.palette, scale)
        if self.forest.graph.sites is not None:
            colours = np.where(self.marked & (not categories or categories.by_edge), canvas.INK, colours)
            own = self.unreached
            share = max(_LEAST_RING, (_MOST_FULL_RINGS / max(own.sum(), _MOST_FULL_RINGS)) ** 0.5)
            ring = {"mfc": "none", "mec": _UNREACHED, "mew": 1.5 * share, "zorder": 4, "gid": "unreached"}
            _discs(axes, positions[own], radii[own] + RING * share, colours[own], **ring)
        _discs(axes, positions, radii, colours, gid="dots", **rim)
        if (dot := self.found_dot) is not None:
            figure = axes.get_figure()
            assert figure is not None
            # The web page reads from this name where to look, in shares of the width and the height.
            across, up = (axes.transData - figure.transFigure).transform(positions[dot])
            size, name = _POINTS_ACROSS * (radii[dot] + RING), f"found-{across:.4f}-{1 - up:.4f}"
            axes.plot(*positions[dot], "o", ms=size, mfc="none", mec=canvas.FOUND, mew=2, zorder=4, gid=name)

    @property
    def _has_bands(self) -> bool:
        return bool(self.clusters and (self.categories or self.outline.is_merged))

    def _shares(self, categories: Categories) -> NDArray[np.int64]:
        """Dots × categories."""
        shares = np.zeros((len(self.outline.vertices), len(categories.legend)), np.int64)
        np.add.at(shares, (self.outline.dots, categories.codes), 1)
        return shares

    def _names_of(self, vertices: Dots) -> list[str]:
        return canvas.shown(self.forest.labels_of(vertices).to_pylist())

    def _title(self) -> str:
        forest = self.forest
        if forest.graph.sites is not None:
            return f"Network that joins {counted(len(forest.graph.sites), 'site')}"
        shape = f"forest of {forest.num_components:,} trees" if forest.num_components > 1 else "tree"
        title = f"{'Maximum' if forest.maximum else 'Minimum'} spanning {shape}"
        if forest.has_required:
            title = f"{'Heaviest' if forest.maximum else 'Cheapest'} completion of the required edges"
        return f"{title}, {counted(forest.graph.num_vertices, 'vertex', 'vertices')}"

    def _notes(self) -> list[str]:
        forest, clusters = self.forest, self.clusters
        notes = canvas.cut_notes(clusters, in_grey=not self.categories) + canvas.measure_notes(forest.measure)
        if clusters and clusters.by_density:
            notes[0] += " Edges that leave a cluster are dashed."
        elif clusters and clusters.num_kept < forest.graph.num_edges:
            notes[0] += " Cut edges are dashed."
        if self.weighted and not self.may_show_weights:
            notes.append(f"The weights are left out, since there are more than {_MOST_WEIGHTS} edges.")
        if forest.graph.sites is not None:
            notes.append(self._note_on_sites())
        if forest.has_required:
            inks = "" if self.categories and self.categories.by_edge else " and grey, and new ones orange"
            notes.append(f"Required edges are thick{inks}.")
        if self.found is not None:
            [name] = self._names_of(np.array([self.found]))
            notes.append(f"{name} is {'left out' if self.found_dot is None else 'ringed'}.")
            if clusters:
                label = clusters.labels[self.found]
                notes[-1] += " It is noise." if label < 0 else f" It is in cluster {label}."
        return notes + self.outline.notes(forest.graph.num_vertices)

    def _note_on_sites(self) -> str:
        note = "Sites are the large dots."
        if self.left_out and len(self.left_out.steps):
            note += f" The {'points' if self.left_out.are_points else 'edges'} left out are light grey."
        elif self.forest.graph.positions is None:
            note += " Edges that are left out are not drawn, since the vertices have no positions."
        return note + " No route leads from the others to those with a red ring." * bool(self.unreached.any())

    def _legends(self, numbered: bool) -> list[tuple[str, list[tuple[str, str]]]]:
        """From the lowest up."""
        legends = [(self.categories.column, self.categories.legend)] if self.categories else []
        if (clusters := self.clusters) and not numbered:
            own = zip(COLOURS, enumerate(clusters.sizes[clusters.largest].tolist()), strict=False)
            entries = [(colour, f"{label} ({size:,})") for colour, (label, size) in own if size > 1]
            if self.categories:
                entries = [(str(pale(np.array([colour]))[0]), words) for colour, words in entries]
            legends += [("Cluster", entries)] * bool(entries)
        return legends

    def _members(self, width: float) -> list[str]:
        """The names that the larger dots' labels lack."""
        outline = self.outline
        if not outline.is_merged or len(outline.dots) > MOST_NAMES:
            return []
        names = np.array(self._names_of(np.arange(len(outline.dots))))
        shared = np.flatnonzero(outline.counts > 1)
        shared = shared[np.argsort(-outline.counts[shared], kind="stable")]
        lines: list[str] = []
        for dot, label in zip(shared, self.names(shared), strict=True):
            text = f"{label}: {', '.join(names[outline.dots == dot])}"
            letters = int(0.92 * len(text) * width / canvas.width_of(text))
            lines += textwrap.wrap(text, letters, break_on_hyphens=False)
        return lines


def _flowed(texts: list[str], width: float) -> list[tuple[float, int]]:
    """Where each starts and in which row, when they follow one another as words do."""
    spots, x, row = [], 0.0, 0
    for text in texts:
        if x and x + canvas.width_of(text) + _SWATCH > width:
            x, row = 0.0, row + 1
        spots.append((x, row))
        x += canvas.width_of(text) + 2 * _SWATCH
    return spots


def _discs(
    axes: Axes, positions: Positions, radii: NDArray[np.float64], colours: Colours, **looks: object
) -> None:
    for radius in np.unique(radii[radii > 0])[::-1]:
        own, size = radii == radius, _POINTS_ACROSS * radius
        canvas.draw_lines(
            axes, positions[own, None], colours[own], linestyle="", marker="o", markersize=size, **looks
        )


def _pies(
    axes: Axes,
    positions: Positions,
    radii: NDArray[np.float64],
    shares: NDArray[np.int64],
    palette: Colours,
    scale: float,
) -> None:
    """Over each dot whose vertices differ in their category."""
    is_mixed = np.count_nonzero(shares, axis=1) > 1
    sums = np.cumsum(np.pad(shares, ((0, 0), (1, 0))), axis=1)
    angles = 90 + 360 * sums / sums[:, -1:]
    dots, codes = np.nonzero(shares * is_mixed[:, None])
    wedges = [
        Wedge(positions[dot], radii[dot], *angles[dot, code : code + 2])
        for dot, code in zip(dots, codes, strict=True)
    ]
    looks: dict[str, Any] = {"edgecolor": _RIM, "linewidth": 0.3 * scale, "zorder": 3, "gid": "pies"}
    axes.add_collection(PatchCollection(wedges, facecolor=palette[codes].tolist(), **looks))
