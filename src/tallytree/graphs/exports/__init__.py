"""The files that a tree can be saved as. Each module here writes one format.

A download's function takes the tree's `EdgeRows`, then its parameters if it has any, then the file.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING

from tallytree.errors import InputError, quoted
from tallytree.graphs.finished import BY_WEIGHT, DENDROGRAM, GRAPHS, POSITIONS
from tallytree.graphs.queries import QUERIES
from tallytree.graphs.query_options import ColumnOptions, CutOptions, PictureOptions, RowOptions
from tallytree.limits import MIB
from tallytree.options import Options
from tallytree.queries import CSV, JSON, Askable, Download, FileType, deferred, writing

if TYPE_CHECKING:
    from tallytree.graphs.edge_rows import EdgeRows

_DRAFT_IN_MEMORY = 64 * MIB
_PARQUET = FileType("Parquet", "application/vnd.apache.parquet")
_GRAPHML = FileType("GraphML", "application/graphml+xml")
_PICTURE_TYPES = {"svg": FileType("SVG", "image/svg+xml"), "png": FileType("PNG", "image/png")}
_DRAW = deferred("tallytree.graphs.pictures:draw")


def _writer(name: str) -> Callable[..., None]:
    return deferred(f"{__name__}.{name}")


DOWNLOADS = (
    _GRAPHS_CSV := Download(
        "graphs.csv",
        "Each graph’s totals",
        CSV,
        _writer("tables:write_graphs"),
        description="Its vertices, components and total weight, in the file's order.",
        needs=GRAPHS,
        light=True,
    ),
    Download(
        "tree.csv",
        "The tree’s rows",
        CSV,
        _writer("tables:write_csv"),
        parameters=RowOptions,
        with_input_rows=True,
    ),
    Download(
        "tree.parquet",
        "The tree’s rows",
        _PARQUET,
        _writer("tables:write_parquet"),
        parameters=RowOptions,
        with_input_rows=True,
    ),
    Download(
        "tree.graphml",
        "The tree as a graph",
        _GRAPHML,
        _writer("graphml:write_graphml"),
        with_input_rows=True,
    ),
    Download(
        "tree.json",
        "The tree as a graph",
        JSON,
        _writer("node_link:write_node_link"),
        description="In the node-link form.",
        with_input_rows=True,
    ),
    *(
        Download(
            f"tree.{suffix}",
            "The tree on a map",
            FileType(label, media_type),
            _writer(f"maps:write_{label.lower()}"),
            parameters=CutOptions,
            description="A line for each edge, with its attributes and its cluster, in the input's system.",
            needs=POSITIONS,
            with_input_rows=True,
        )
        for suffix, label, media_type in (
            ("gpkg", "GeoPackage", "application/geopackage+sqlite3"),
            ("geojson", "GeoJSON", "application/geo+json"),
        )
    ),
    Download(
        "tree.txt",
        "The tree as a graph",
        FileType("PBBS", "text/plain"),
        _writer("sequence_int:write_sequence_int"),
        description="The edges' indices, as PBBS's sequenceInt.",
        light=True,
    ),
    *(
        Download(
            f"tree.{suffix}",
            "Picture",
            file_type,
            partial(_DRAW, suffix),
            parameters=PictureOptions,
            description="The tree, coloured by cluster.",
            light=True,
        )
        for suffix, file_type in _PICTURE_TYPES.items()
    ),
    CLUSTERS_CSV := Download(
        "clusters.csv",
        "Clusters",
        CSV,
        _writer("tables:write_clusters"),
        parameters=ColumnOptions,
        description="Each vertex's cluster. Repeat `threshold` for a column at each.",
        needs=BY_WEIGHT,
        light=True,
    ),
    *(
        Download(
            f"dendrogram.{suffix}",
            "Dendrogram",
            file_type,
            partial(_DRAW, suffix),
            parameters=CutOptions,
            description="With the cut marked.",
            needs=DENDROGRAM,
            light=True,
        )
        for suffix, file_type in _PICTURE_TYPES.items()
    ),
    Download(
        "tree.nwk",
        "Dendrogram",
        FileType("Newick", "text/plain"),
        _writer("newick:write_newick"),
        needs=DENDROGRAM,
        light=True,
    ),
    Download(
        "linkage.csv",
        "Dendrogram",
        FileType("Linkage", "text/csv"),
        _writer("tables:write_linkage"),
        description="SciPy's linkage matrix.",
        needs=DENDROGRAM,
        light=True,
    ),
)
ASKABLE: tuple[Askable, ...] = (*QUERIES, *DOWNLOADS)


def _by_suffix(fits: Callable[[Download], bool]) -> dict[str, Download]:
    found = {Path(download.name).suffix: download for download in DOWNLOADS if fits(download)}
    return found | dict.fromkeys([".newick", ".tre"], found[".nwk"])


_TREES = _by_suffix(lambda download: download.name.startswith("tree."))
_DENDROGRAMS = _by_suffix(lambda download: download.title == "Dendrogram")
# Whoever asks for one of these does not mean a list of indices.
_NOT_WRITTEN = (
    ".tsv .xlsx .xls .ods .arrow .feather .npy .gexf .gml .net .mtx .gr .dot .xml .pdf .jpg .jpeg .gif .html "
    ".gz .zip .shp .shx .dbf .kml .kmz .gpx .fgb .gdb .topojson .geojsonl .geojsons .wkt "
    ".osm .pbf .dxf .dwg "
    ".mif .tab .tif .tiff .webp .bmp .eps .ps .htm .md .doc .docx .odt .pptx .tex .db .sqlite "
    ".h5 .hdf5 .npz .pkl "
    ".pickle .mat .rds .yaml .yml .jsonl .ndjson .nex .nexus .tsp .sif .gv .tar .bz2 .xz .zst .7z"
)


def tree_download(path: Path, has_graphs: bool) -> Download:
    """The table of many graphs by its name, or the format that the suffix names, or PBBS's sequenceInt."""
    if has_graphs and path.name.lower().endswith(_GRAPHS_CSV.name):
        return _GRAPHS_CSV
    if path.suffix.lower() in _NOT_WRITTEN.split():
        raise InputError(f"a tree cannot be saved as {path.suffix}; end its name in {', '.join(_TREES)}")
    return _TREES.get(path.suffix.lower(), _TREES[".txt"])


def dendrogram_download(path: Path) -> Download:
    if path.suffix.lower() not in _DENDROGRAMS:
        raise InputError(f"a dendrogram's name must end in {', '.join(_DENDROGRAMS)}, unlike {quoted(path)}")
    return _DENDROGRAMS[path.suffix.lower()]


def write(download: Download, rows: "EdgeRows", options: Options, file: IO[bytes]) -> None:
    """The download gets those of the options that it takes."""
    parameters = [download.parameters.part_of(options)] if download.parameters.model_fields else []
    download.function(rows, *parameters, file)


def save(download: Download, rows: "EdgeRows", options: Options, path: Path) -> None:
    """The file is touched only once its content is whole, so a refusal leaves an older one as it was."""
    with writing(path), SpooledTemporaryFile(_DRAFT_IN_MEMORY) as draft:
        write(download, rows, options, draft)
        draft.seek(0)
        with path.open("wb") as file:
            copyfileobj(draft, file)
