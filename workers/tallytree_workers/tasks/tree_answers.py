"""The answers to questions about a finished spanning tree.

All come from the forest that the job kept. Only the input's own rows and uniqueness read its upload again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from tallytree.graphs.analysis.bottleneck import bottleneck
from tallytree.graphs.analysis.clusters import cut
from tallytree.graphs.analysis.uniqueness import uniqueness
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.exports import WRITERS
from tallytree.graphs.forest import Forest
from tallytree.graphs.forest_file import read_forest
from tallytree.graphs.graph import Graph
from tallytree.graphs.options import TreeOptions
from tallytree.graphs.questions import CutOptions, CutPage, PathPage
from tallytree.graphs.report import TreeReport
from tallytree.graphs.run import read_tree_input
from tallytree.graphs.spanning import estimated_seconds
from tallytree.options import Options
from tallytree_workers.tasks.job import Answer, FinishedJob
from tallytree_workers.tasks.tree_task import FOREST

_WITH_ROWS = ("tree.csv", "tree.parquet", "tree.graphml", "tree.json")
_PICTURES = ("tree.svg", "tree.png", "dendrogram.svg", "dendrogram.png")
_WITH_CUT = ("clusters.csv", *_PICTURES)
# For each vertex, on one core.
_SECONDS_TO_CUT = 4e-7
_SECONDS_TO_WRITE = 3e-6


def clusters(job: FinishedJob, asked: CutPage, file: IO[bytes]) -> None:
    report = cut(_forest(job, _SECONDS_TO_CUT), asked).report(asked.offset, asked.limit)
    file.write(report.model_dump_json().encode())


def bottleneck_path(job: FinishedJob, asked: PathPage, file: IO[bytes]) -> None:
    path = bottleneck(_forest(job, _SECONDS_TO_CUT), asked.source, asked.target)
    file.write(path.report(asked.offset, asked.limit).model_dump_json().encode())


def unique(job: FinishedJob, _: Options, file: IO[bytes]) -> None:
    answer = job.report(TreeReport).uniqueness
    if answer is None:
        options = TreeOptions.parse(job.spec.options)
        with _input(job) as graph:
            job.expect(estimated_seconds(graph, options))
            rules = TreeOptions.parse({"maximum": options.maximum})
            answer = uniqueness(graph, _forest(job, _SECONDS_TO_CUT), rules)
    file.write(answer.model_dump_json().encode())


def download(name: str, job: FinishedJob, asked: Options, file: IO[bytes]) -> None:
    forest, options = _forest(job, _SECONDS_TO_WRITE), CutOptions.part_of(asked)
    if name in _WITH_ROWS and "rows" in job.traits:
        with _input(job) as graph:
            WRITERS[name](EdgeRows(forest, graph), options, file)
    else:
        WRITERS[name](EdgeRows(forest), options, file)


def _forest(job: FinishedJob, seconds_per_vertex: float) -> Forest:
    job.expect(job.report(TreeReport).num_vertices * seconds_per_vertex)
    with job.file(FOREST) as path:
        return read_forest(path)


@contextmanager
def _input(job: FinishedJob) -> Iterator[Graph]:
    job.expect(job.report(TreeReport).timings["read"])
    with job.upload() as upload:
        graph = read_tree_input(upload, TreeOptions.parse(job.spec.options), {})
        assert isinstance(graph, Graph)
        yield graph


# Each question's name, with the model of its parameters and the function that answers it.
ANSWERS: dict[str, tuple[type[Options], Answer]] = {
    "clusters": (CutPage, clusters),
    "bottleneck": (PathPage, bottleneck_path),
    "uniqueness": (Options, unique),
    **{name: (CutOptions if name in _WITH_CUT else Options, partial(download, name)) for name in WRITERS},
}
