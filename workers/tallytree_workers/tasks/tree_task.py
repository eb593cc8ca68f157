"""What the engine computes and keeps for a spanning tree, and how it answers from that."""

import io
import math
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from tallytree.errors import InputError, LimitError
from tallytree.graphs import api
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.exports import ASKABLE, write
from tallytree.graphs.finished import EDGE_LIST, POSITIONS, FinishedTree
from tallytree.graphs.forest import Forest
from tallytree.graphs.forest_file import read_forest, write_forest
from tallytree.graphs.formats.maps import is_map
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.options import TreeOptions, TreeRules
from tallytree.graphs.points import Points, search_seconds
from tallytree.graphs.query_options import PictureOptions
from tallytree.graphs.report import TreeReport
from tallytree.graphs.search import point_search
from tallytree.graphs.search.density_search import density_forest, is_matrix, with_density
from tallytree.io.reading import Reading
from tallytree.jobs.files import DENSITY_FOREST, FOREST
from tallytree.jobs.rows import keep_rows
from tallytree.kernels import cuda
from tallytree.kernels.backend import Backend
from tallytree.progress import stage
from tallytree.queries import Download, named
from tallytree.stored_format import NotWhole
from tallytree_workers.tasks.job import FinishedJob, Job, Result

_LEAST_BYTES_PER_EDGE = 32
_MARGIN = 2
# For each vertex, on one core.
_SECONDS_TO_CUT = 4e-7
_SECONDS_TO_WRITE = 3e-6
_CUTS_LINES_SINCE = 3  # the stored format
_HAS_ROWS = "rows"  # the trait of a job whose edges can be traced to their rows in its upload


def perform(job: Job) -> Result:
    options = TreeOptions.parse(job.spec.options)
    timings: dict[str, float] = {}
    with job.upload() as upload:
        try:
            graph = api.read_tree_input(upload, options, timings)
        except InputError:  # the release that read it may not have asked
            earlier = job.recounted(GraphOptions)
            if not (earlier and (reading := earlier.report(TreeReport).reading)):
                raise
            graph = input_of(earlier, upload).as_read(reading, ())
    _expect_search(job, graph, options)
    tree = api.find_tree(graph, options, timings)
    with stage("store", timings):
        room = job.context.settings.max_stored_edge_bytes
        if (
            len(tree.edge_indices) * _LEAST_BYTES_PER_EDGE <= room
            and (edges := tree.edge_table()).nbytes <= room
        ):
            keep_rows(job.context.jobs, job.spec.id, "edges", edges)
        with job.context.files.writing(job.spec.id, FOREST) as file:
            write_forest(tree.forest, file)
    has_rows = isinstance(graph, Graph) and graph.rows is not None
    return Result(tree.report(), ("edges",), (*tree.finished().traits, *[_HAS_ROWS] * has_rows))


def answer(job: FinishedJob, name: str, parameters: dict[str, Any], file: IO[bytes]) -> None:
    """From the forest that the job kept. Only what needs the input itself reads the upload again."""
    asked, report, uploads = named(name, ASKABLE), job.report(TreeReport), ExitStack()

    def load_forest() -> Forest:
        each = _SECONDS_TO_WRITE if isinstance(asked, Download) else _SECONDS_TO_CUT
        job.expect(report.num_vertices * each)
        with job.context.files.on_disk(job.spec.id, FOREST) as path:
            forest = replace(read_forest(path), measure=report.measure)
        of_edges = EDGE_LIST.name in job.traits and not is_matrix(report.reading)
        return with_density(forest, report.options, of_edges, search_again)

    def search_again(min_samples: int) -> Forest:
        """The latest is kept, since a cut's summary, pictures and labels are asked for one by one."""
        files, kept = job.context.files, f"{DENSITY_FOREST}{min_samples}"
        with suppress(FileNotFoundError, NotWhole), files.on_disk(job.spec.id, kept) as path:
            return read_forest(path)
        graph, rules = load_input(), TreeOptions.parse({"min_samples": min_samples})
        _expect_search(job, graph, rules)
        forest = density_forest(graph, rules, min_samples)
        with suppress(*files.errors):
            files.delete_starting(job.spec.id, DENSITY_FOREST)
            with files.writing(job.spec.id, kept) as copy:
                write_forest(forest, copy)
            if not job.context.jobs.exists(job.spec.id):  # it was deleted meanwhile
                files.delete(job.spec.id)
        return forest

    def load_input() -> Graph | Points:
        job.expect(report.timings["read"])
        return input_of(job, uploads.enter_context(job.upload()))

    with uploads:
        if isinstance(asked, Download):
            options, forest = asked.parameters.parse(parameters), load_forest()
            lacks_coordinates = getattr(options, "with_coordinates", False) and forest.graph.positions is None
            needs_input = asked.with_input_rows and (_HAS_ROWS in job.traits or lacks_coordinates)
            needs_input |= asked.needs == POSITIONS and is_map(report.reading)
            needs_input |= bool(getattr(options, "colour_by", None))
            if isinstance(options, PictureOptions) and report.sites and not options.chosen_only:
                needs_input |= forest.graph.positions is not None
            if asked.with_input_rows and (reading := _of_an_earlier_map(job, report)):
                from tallytree.graphs.exports.earlier_maps import earlier_rows

                job.expect(report.timings["read"])
                rows = earlier_rows(uploads.enter_context(job.upload()), reading, forest)
            else:
                rows = EdgeRows(forest, load_input() if needs_input else None)
            write(asked, rows, options, file)
        else:
            rules = TreeRules.parse({"maximum": report.options.maximum})
            tree = FinishedTree(job.traits, rules, lambda: report, load_forest, load_input, job.expect)
            file.write(asked.ask(tree, parameters).model_dump_json().encode())


def _of_an_earlier_map(job: FinishedJob, report: TreeReport) -> Reading | None:
    reading = report.reading
    return (
        reading if reading and reading.format == "geojson" and job.spec.version < _CUTS_LINES_SINCE else None
    )


def input_of(job: FinishedJob, upload: Path) -> Graph | Points:
    stored = job.report(TreeReport)

    def same_size(graph: Graph | Points) -> bool:
        return (graph.num_vertices, graph.num_edges) == (stored.num_vertices, stored.num_edges)

    def gives_the_result(graph: Graph | Points) -> bool:
        found = api.find_tree(graph, TreeOptions.parse(job.spec.options), {})
        return same_size(graph) and math.isclose(found.total_weight, stored.total_weight)

    return job.read_again(
        lambda options: api.read_tree_input(upload, TreeOptions.parse(options), {}),
        gives_the_result,
        lambda graph: isinstance(graph, Points) or same_size(graph),
    )


def _expect_search(job: Job | FinishedJob, graph: Graph | Points, options: TreeOptions) -> None:
    job.expect(api.estimated_seconds(graph, options))
    if isinstance(graph, Points):
        _check_time(graph, options, job.context.settings.job_seconds)


def _check_time(points: Points, options: TreeOptions, most_seconds: float) -> None:
    """The estimate is rough, so only work that is well past the limit is refused."""
    if search_seconds(points, options, "cpu") > _MARGIN * most_seconds:
        backend: Backend = "cpu" if options.backend == "cpu" or cuda.obstacle() else "cuda"
        if (seconds := search_seconds(points, options, backend)) > _MARGIN * most_seconds:
            limit = f"a job may take {most_seconds:,.0f} s, which TALLYTREE_JOB_SECONDS sets"
            raise LimitError(f"{point_search.long_work(points, seconds, backend)}; {limit}")


def warm_up(backend: Backend) -> None:
    api.warm_up(backend)
    edges = io.BytesIO(b"source,target,weight\nmill,barn,1.5\n")
    api.run_tree(edges, TreeOptions.parse({"backend": backend})).edge_table()
