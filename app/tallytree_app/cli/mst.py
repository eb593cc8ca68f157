"""`tallytree mst`: from a graph file to its spanning tree."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from tallytree.errors import InputError, quoted
from tallytree.graphs.exports import CLUSTERS_CSV, dendrogram_download, tree_download
from tallytree.graphs.graph_options import without_ranges
from tallytree.graphs.options import TreeOptions
from tallytree.graphs.query_options import ColumnOptions, CutOptions, SaveOptions
from tallytree.io.reading import OfferedReading
from tallytree_app.cli.flags import (
    FileArgument,
    JsonFlag,
    KeyFlag,
    ServerFlag,
    output_flag,
    refused_as,
    with_option_flags,
)
from tallytree_app.cli.job import LocalTree, run_job
from tallytree_app.cli.mst_report import AnsweredReport, print_tree
from tallytree_app.cli.outputs import check_outputs
from tallytree_app.cli.terminal import print_json, showing_progress

Outputs = Annotated[
    list[Path] | None,
    output_flag(
        "--output",
        "-o",
        help="Save the tree as OUT's suffix says: .csv, .parquet, .graphml, .json, .gpkg, .geojson, .nwk, "
        ".svg or .png; else as PBBS's sequenceInt. With --graph-column, a name that ends in graphs.csv gets "
        "each graph's totals. Repeat the flag for each.",
    ),
]
Dendrograms = Annotated[
    list[Path] | None,
    output_flag("--dendrogram", help="Save the dendrogram as .svg, .png or .nwk, or its linkage as .csv."),
]
Clusters = Annotated[Path | None, output_flag("--clusters", help="Save each vertex's cluster as CSV.")]
Ends = Annotated[
    tuple[str, str] | None,
    typer.Option(metavar="FROM TO", help="Show the best route between two vertices, and its weakest edge."),
]
InGraph = Annotated[
    str | None, typer.Option("--graph", metavar="NAME", help="The graph in which --bottleneck looks.")
]
Unique = Annotated[
    bool, typer.Option("--uniqueness", help="Check for another tree of the same weight, whatever the size.")
]
Rounds = Annotated[
    int | None,
    typer.Option(
        "--rounds", "-r", metavar="ROUNDS", min=1, help="Time this many runs, after one to warm up."
    ),
]


class Saving(ColumnOptions, SaveOptions):
    """Of several thresholds, the pictures and the table on the terminal show the first."""

    def fits(self, offered: OfferedReading, refusal: InputError) -> bool:
        """The column to colour by is no coordinate or locus."""
        used = offered.options.get("coordinates")
        if not (self.colour_by and refusal.reading and isinstance(used, list)):
            return True
        names = without_ranges([column.name for column in refusal.reading.columns], map(str, used))
        return self.colour_by.casefold() not in map(str.casefold, names)


@with_option_flags
def mst(
    file: FileArgument,
    saving: Saving,
    options: TreeOptions,
    as_json: JsonFlag = False,
    output: Outputs = None,
    clusters: Clusters = None,
    dendrogram: Dendrograms = None,
    bottleneck: Ends = None,
    graph: InGraph = None,
    uniqueness: Unique = False,
    rounds: Rounds = None,
    server: ServerFlag = None,
    key: KeyFlag = None,
) -> None:
    """Find the minimum spanning tree of a graph, or one for each of its components."""
    if clusters and clusters.suffix.lower() not in ("", ".csv", ".txt"):
        raise InputError(f"--clusters writes CSV, which {quoted(clusters)} does not suggest")
    if graph is not None and not bottleneck:
        raise InputError("--graph has no use without --bottleneck; for many graphs, give --graph-column")
    files = [
        *([(clusters, CLUSTERS_CSV)] if clusters else []),
        *((path, dendrogram_download(path)) for path in dendrogram or ()),
        *((path, tree_download(path, has_graphs=False)) for path in output or ()),
    ]
    check_outputs([path for path, _ in files], file)
    saves = dict(files)
    with ExitStack() as stack, ExitStack() as bar:
        show = bar.enter_context(showing_progress())
        tree = run_job(LocalTree, file, options, saves.values(), server, key, show, stack, saving.fits)
        report = AnsweredReport(**dict(tree.report()))
        if report.num_graphs:  # the column may have been chosen only when the file was read
            saves |= {path: tree_download(path, has_graphs=True) for path in output or ()}
        if saving.asked or clusters:
            first, *further = saving.each(CutOptions)
            report.clusters = tree.ask("clusters", **dict(first))
            report.further_clusters = [tree.ask("clusters", **dict(each), limit=0) for each in further]
        if bottleneck:
            if graph is None and (report.num_graphs or 1) > 1:
                raise InputError(f"there are {report.num_graphs:,} graphs; name the route's with --graph")
            asked = {"source": bottleneck[0], "target": bottleneck[1]} | ({"graph": graph} if graph else {})
            with refused_as("bottleneck"):
                report.bottleneck = tree.ask("bottleneck", **asked)
        if uniqueness and report.uniqueness is None:
            report.uniqueness = tree.ask("uniqueness")
        for path, download in saves.items():
            tree.save(download, path, saving if download is CLUSTERS_CSV else saving.each(SaveOptions)[0])
        bar.close()  # drawing it would disturb the timing
        if rounds:
            report.timings["tree"] = _median_seconds(tree.time_again, rounds)
    if as_json:
        print_json(report)
    else:
        print_tree(report, list(saves))


def _median_seconds(run: Callable[[], float], rounds: int) -> float:
    seconds = []
    for number in range(1, rounds + 1):
        seconds.append(run())
        typer.echo(f"round {number}: {seconds[-1]:.6f} s", err=True)
    typer.echo(f"median {median(seconds):.6f} s, from {min(seconds):.6f} to {max(seconds):.6f}", err=True)
    return median(seconds)
