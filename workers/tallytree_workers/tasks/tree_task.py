"""What the engine computes and keeps for a spanning tree."""

import io

from tallytree.graphs import spanning
from tallytree.graphs.forest_file import write_forest
from tallytree.graphs.graph import Graph
from tallytree.graphs.options import TreeOptions
from tallytree.graphs.questions import BY_WEIGHT, EDGE_LIST
from tallytree.graphs.run import read_tree_input, run_tree
from tallytree.jobs.files import FOREST
from tallytree.kernels.backend import Backend
from tallytree.progress import stage
from tallytree_workers.tasks.job import Job, Result

_LEAST_BYTES_PER_EDGE = 32
HAS_ROWS = "rows"  # the trait of a job whose edges can be traced to their rows in its upload


def perform(job: Job) -> Result:
    options = TreeOptions.parse(job.spec.options)
    timings: dict[str, float] = {}
    with job.upload() as upload:
        graph = read_tree_input(upload, options, timings)
    job.expect(spanning.estimated_seconds(graph, options))
    tree = spanning.find_tree(graph, options, timings)
    with stage("store", timings):
        room = job.context.settings.max_stored_edge_bytes
        if (
            len(tree.edge_indices) * _LEAST_BYTES_PER_EDGE <= room
            and (edges := tree.edge_table()).nbytes <= room
        ):
            job.keep_rows("edges", edges)
        with job.keep_file(FOREST) as file:
            write_forest(tree.forest, file)
    traits = {
        EDGE_LIST.name: isinstance(graph, Graph),
        HAS_ROWS: isinstance(graph, Graph) and graph.rows is not None,
        BY_WEIGHT.name: not tree.forest.has_required,
    }
    return Result(tree.report(), ("edges",), tuple(trait for trait, holds in traits.items() if holds))


def warm_up(backend: Backend) -> None:
    spanning.warm_up(backend)
    edges = io.BytesIO(b"source,target,weight\nmill,barn,1.5\n")
    run_tree(edges, TreeOptions.parse({"backend": backend})).edge_table()
