"""Pictures of a tree and of its dendrogram, as SVG and PNG."""

import warnings
from typing import IO

import matplotlib.style

from tallytree.graphs.cut import cut
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.pictures.canvas import style
from tallytree.graphs.pictures.colours import Categories
from tallytree.graphs.pictures.dendrogram import dendrogram_figure
from tallytree.graphs.pictures.network import tree_figure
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
            column, name = options.colour_by, options.highlight
            categories = (
                Categories.of(column.removeprefix("#"), *rows.column_to_colour(column)) if column else None
            )
            found = forest.labelled(name, "highlight") if name else None
            figure = tree_figure(forest, clusters, options.with_weights, categories, found)
        else:
            figure = dendrogram_figure(forest, clusters)
        figure.savefig(file, format=format, dpi=_DOTS_PER_INCH, metadata={"Date": None})
