"""What the pictures share: the canvas with its heading and key, the colours, and names as plain text."""

import textwrap
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path
from numpy.typing import NDArray

from tallytree.graphs.cut import COLOURS, FAINT, Cut
from tallytree.graphs.queries.clusters import cut_report
from tallytree.graphs.report import Measure
from tallytree.short_names import short_names
from tallytree.words import counted, plain

INK, QUIET, PLAIN, FOUND = "#222222", "#555555", "#33608c", "#c400c4"
NAME_SIZE, WEIGHT_SIZE = 8, 6.5  # in points
ROW = 0.16  # the inches that a line of names takes
LEAST_WIDTH = 7.0  # inches, so that the heading fits

_LONGEST_NAME, _MOST_COMPARED = 36, 1000
_SCRIPTS = ("CJK SC", "CJK JP", "Devanagari", "Bengali", "Tamil", "Thai", "Ethiopic", "Arabic", "Hebrew")
_NOTE_LETTERS_PER_INCH = 15
_MOST_AS_VECTORS = 100_000  # more lines would make an SVG of many megabytes, so it holds them as pixels
_NOTE_LINE = 0.18
_MOST_MEASURED = 1024  # a picture may try its names several times


@cache
def style() -> dict[str, Any]:
    installed = {font.name for font in fontManager.ttflist}
    others = [name for script in _SCRIPTS if (name := f"Noto Sans {script}") in installed]
    return {
        "font.family": ["DejaVu Sans", *others, "sans-serif"],
        "font.size": NAME_SIZE,
        "text.parse_math": False,
        "text.color": INK,
        "axes.edgecolor": FAINT,
        "agg.path.chunksize": 20_000,
        "svg.fonttype": "none",
        "svg.hashsalt": "tallytree",
    }


def new_figure(
    width: float, height: float, title: str, notes: Sequence[str], left: float = 0.3, bottom: float = 0.3
) -> tuple[Figure, Axes]:
    """A figure whose axes measure `width` by `height` inches, below a title and notes."""
    whole_width = max(left + width + 0.3, LEAST_WIDTH)
    letters = int(whole_width * _NOTE_LETTERS_PER_INCH)
    lines = [line for note in notes for line in textwrap.wrap(note, letters)]
    whole_height = bottom + height + 0.65 + len(lines) * _NOTE_LINE
    figure = Figure((whole_width, whole_height), facecolor="white")
    inches = figure.dpi_scale_trans
    figure.text(0.3, whole_height - 0.35, title, transform=inches, size=12, weight="bold")
    for number, line in enumerate(lines):
        figure.text(0.3, whole_height - 0.57 - number * _NOTE_LINE, line, transform=inches, color=QUIET)
    box = left / whole_width, bottom / whole_height, width / whole_width, height / whole_height
    return figure, figure.add_axes(box)


def colours_of(clusters: Cut | None, vertices: NDArray[Any]) -> NDArray[np.str_]:
    if clusters is None:
        return np.full(len(vertices), PLAIN)
    return clusters.colours(clusters.labels[vertices])


def cut_notes(clusters: Cut | None, in_grey: bool = True) -> list[str]:
    if clusters is None:
        return []
    report = cut_report(clusters, limit=0)
    unit, note = clusters.forest.measure.unit, counted(report.num_clusters, "cluster")
    note += f"{report.at_threshold(unit)}." if clusters.options.asked else ", one for each tree."
    apart = "is grey" if in_grey else "has no shading"
    if report.num_noise:
        note += f" Noise {apart} ({report.num_noise:,})."
    if report.num_singletons:
        note += f" A vertex on its own {apart} ({report.num_singletons:,})."
    if report.num_clusters - report.num_singletons > len(COLOURS):
        note += f" The {len(COLOURS)} colours repeat."
    if clusters.splits_a_tie:
        note += " The cut falls among edges of equal weight, so no threshold gives these clusters."
    return [note]


def measure_notes(measure: Measure) -> list[str]:
    note = (
        "Weights are mutual reachabilities: a distance, or either end's core distance where that is greater."
    )
    return [note] if measure.by_density else []


def shown(names: list[str]) -> list[str]:
    """Each name on one line, cut if it is long."""
    return short_names([plain(name[:_MOST_COMPARED]) for name in names], _LONGEST_NAME)


@lru_cache(_MOST_MEASURED)
def width_of(text: str, weight: str = "normal") -> float:
    """In inches. A letter that no font here has may be wider where an SVG is viewed."""
    points = text_to_path.get_text_width_height_descent(text, FontProperties(weight=weight), ismath=False)[0]
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return float(max(points, wide * NAME_SIZE)) / 72


def size_of(text: str, points: float = NAME_SIZE, bold: bool = False) -> NDArray[np.float64]:
    """Its width and its height, in inches. Fitting the letters to pixels may widen them a little."""
    width = width_of(text, "bold" if bold else "normal") * points / NAME_SIZE
    return np.array([1.03 * width, 1.05 * points / 72])


def draw_lines(axes: Axes, lines: NDArray[np.float64], colours: NDArray[np.str_], **looks: Any) -> None:
    """`lines` is lines × points × 2. All of one colour make one path, which keeps an SVG small."""
    broken = np.concatenate([lines, np.full((len(lines), 1, 2), np.nan)], axis=1)
    looks["rasterized"] = len(lines) > _MOST_AS_VECTORS
    for colour in np.unique(colours):
        axes.plot(*broken[colours == colour].reshape(-1, 2).T, color=str(colour), **looks)
