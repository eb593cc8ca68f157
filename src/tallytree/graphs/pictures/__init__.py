"""Pictures of a tree and of its dendrogram, as SVG and PNG."""

import warnings
from typing import IO

import matplotlib.style

from tallytree.graphs.cut import cut
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.pictures.canvas import style
from tallytree.graphs.pictures.dendrogram import dendrogram_figure
from tallytree.graphs.pictures.network import tree_figure
from tallytree.graphs.query_options import CutOptions, PictureOptions

_DOTS_PER_INCH = 150


def draw(subject: str, format: str, rows: EdgeRows, options: CutOptions, file: IO[bytes]) -> None:
    forest = rows.forest
    forest.check_room("a picture")
    is_in_parts = forest.num_components > 1 and not forest.has_required
    clusters = cut(forest, options) if options.asked or is_in_parts else None
    with matplotlib.style.context(style(), after_reset=True), warnings.catch_warnings():
        # An SVG keeps its text, for the viewer's fonts. A PNG shows a box for a letter that no font has.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        weighted = isinstance(options, PictureOptions) and options.with_weights
        figure = (
            tree_figure(forest, clusters, weighted)
            if subject == "tree"
            else dendrogram_figure(forest, clusters)
        )
        figure.savefig(file, format=format, dpi=_DOTS_PER_INCH, metadata={"Date": None})
