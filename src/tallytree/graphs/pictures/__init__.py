"""Pictures of a tree and of its dendrogram, as SVG and PNG."""

import warnings
from typing import IO

import matplotlib.style
from matplotlib.figure import Figure

from tallytree.graphs.cut import Cut, cut
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.pictures.canvas import style
from tallytree.graphs.pictures.colours import Categories
from tallytree.graphs.pictures.dendrogram import dendrogram_figure
from tallytree.graphs.pictures.network import tree_figure
from tallytree.graphs.pictures.roads import LeftOut
from tallytree.graphs.query_options import CutOptions, PictureOptions

_DOTS_PER_INCH = 150


def draw(format: str, rows: EdgeRows, options: CutOptions, file: IO[bytes]) -> None:
    """The tree where the options are a tree's picture's, and else the dendrogram."""
    forest = rows.forest
    forest.check_room("a picture")
    is_in_parts = forest.num_components > 1 and forest.by_weight
    clusters = cut(forest, options) if options.asked or is_in_parts else None
    with matplotlib.style.context(style(), after_reset=True), warnings.catch_warnings():
        # An SVG keeps its text, for the viewer's fonts. A PNG shows a box for a letter that no font has.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        if isinstance(options, PictureOptions):
            figure = _tree_figure(rows, clusters, options)
        else:
            figure = dendrogram_figure(forest, clusters)
        figure.savefig(file, format=format, dpi=_DOTS_PER_INCH, metadata={"Date": None})


def _tree_figure(rows: EdgeRows, clusters: Cut | None, options: PictureOptions) -> Figure:
    forest, categories = rows.forest.trimmed(), None
    if column := options.colour_by:
        cells, by_edge = rows.column_to_colour(column)
        categories = Categories.of(
            column.removeprefix("#"), cells if by_edge else cells.take(rows.forest.used), by_edge
        )
    found = forest.labelled(options.highlight, "highlight") if options.highlight else None
    left_out = None if options.chosen_only else LeftOut.of(rows)
    return tree_figure(forest, clusters, options.with_weights, categories, found, left_out)
