"""The tree or its dendrogram as a picture."""

from typing import IO

from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.pictures import draw
from tallytree.graphs.query_options import CutOptions


def write_picture(subject: str, format: str, rows: EdgeRows, options: CutOptions, file: IO[bytes]) -> None:
    draw(subject, format, rows.forest, options, file)
