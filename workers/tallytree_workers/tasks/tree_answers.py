"""The answers to questions about a finished spanning tree.

All come from the forest that the job kept. Only the input's own rows and uniqueness read its upload again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from tallytree.graphs.api import estimated_seconds
from tallytree.graphs.cut import cut
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.exports import DOWNLOADS, write
from tallytree.graphs.forest import Forest
from tallytree.graphs.forest_file import read_forest
from tallytree.graphs.graph import Graph
from tallytree.graphs.options import TreeOptions
from tallytree.graphs.points import Points
from tallytree.graphs.queries.bottleneck import bottleneck
from tallytree.graphs.queries.uniqueness import uniqueness
from tallytree.graphs.query_options import (
    BOTTLENECK,
    CLUSTERS,
    UNIQUENESS,
    BottleneckReport,
    CutPage,
    CutReport,
    PathPage,
)
from tallytree.graphs.report import TreeReport, Uniqueness
from tallytree.jobs.files import FOREST
from tallytree.options import Options
from tallytree.queries import Download
from tallytree_workers.tasks.answers import Answers
from tallytree_workers.tasks.job import FinishedJob
from tallytree_workers.tasks.tree_task import HAS_ROWS, input_of

# For each vertex, on one core.
_SECONDS_TO_CUT = 4e-7
_SECONDS_TO_WRITE = 3e-6


def _write_download(download: Download, job: FinishedJob, asked: Options, file: IO[bytes]) -> None:
    forest = _forest(job, _SECONDS_TO_WRITE)
    lacks_coordinates = getattr(asked, "with_coordinates", False) and forest.graph.positions is None
    if download.with_input_rows and (HAS_ROWS in job.traits or lacks_coordinates):
        with _input(job) as graph:
            write(download, EdgeRows(forest, graph), asked, file)
    else:
        write(download, EdgeRows(forest), asked, file)


answers = Answers(DOWNLOADS, _write_download)


@answers.to(CLUSTERS)
def clusters(job: FinishedJob, asked: CutPage) -> CutReport:
    return cut(_forest(job, _SECONDS_TO_CUT), asked).report(asked.offset, asked.limit)


@answers.to(BOTTLENECK)
def bottleneck_path(job: FinishedJob, asked: PathPage) -> BottleneckReport:
    path = bottleneck(_forest(job, _SECONDS_TO_CUT), asked.source, asked.target)
    return path.report(asked.offset, asked.limit)


@answers.to(UNIQUENESS)
def unique(job: FinishedJob, _: Options) -> Uniqueness:
    if (known := job.report(TreeReport).uniqueness) is not None:
        return known
    options = TreeOptions.parse(job.spec.options)
    with _input(job) as graph:
        assert isinstance(graph, Graph)
        job.expect(estimated_seconds(graph, options))
        rules = TreeOptions.parse({"maximum": options.maximum})
        return uniqueness(graph, _forest(job, _SECONDS_TO_CUT), rules)


def _forest(job: FinishedJob, seconds_per_vertex: float) -> Forest:
    job.expect(job.report(TreeReport).num_vertices * seconds_per_vertex)
    with job.file(FOREST) as path:
        return read_forest(path)


@contextmanager
def _input(job: FinishedJob) -> Iterator[Graph | Points]:
    job.expect(job.report(TreeReport).timings["read"])
    with job.upload() as upload:
        yield input_of(job, upload)
