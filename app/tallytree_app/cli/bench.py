"""`tallytree bench`: how fast this machine ranks elections and finds trees."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer
from rich.console import Console

from tallytree.errors import InputError, quoted
from tallytree_app.bench.shapes import PBBS_FAMILIES, BallotShape, Family, PointShape, Weights
from tallytree_app.cli.flags import Command, JsonFlag
from tallytree_app.cli.terminal import print_json, table_of

if TYPE_CHECKING:
    from tallytree.kernels.backend import Backend
    from tallytree_app.bench.timing import Measurement

# The triple loop takes about ten minutes here, and eight times as long at twice the size.
_MOST_SERIAL_CANDIDATES = 8192
_PREFIXES = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (0, ""))

RunCpu = Annotated[bool, typer.Option("--run-cpu", help="Run on the CPU. With neither flag, run on all.")]
RunGpu = Annotated[bool, typer.Option("--run-gpu", help="Run on the GPU.")]
NoSerial = Annotated[bool, typer.Option("--no-serial", help="Leave out the plain serial reference.")]
Warmup = Annotated[int, typer.Option(min=0, help="Runs before the timed ones.")]
Repeat = Annotated[int, typer.Option(min=1, help="Timed runs.")]
Seed = Annotated[int, typer.Option(min=0, help="For the generated input.")]
TileSize = Annotated[int | None, typer.Option(help="Pivots in a round, for the kernels alone.")]

bench = typer.Typer(no_args_is_help=True, help="Time the kernels on generated input, with verified results.")


@bench.command(cls=Command)
def schulze(
    num_candidates: Annotated[int, typer.Option(min=1)] = 1024,
    num_voters: Annotated[int, typer.Option(min=0, help="0 means a random pairwise matrix.")] = 2000,
    ballots: Annotated[BallotShape, typer.Option(help="How the voters vote.")] = "random",
    largest_count: Annotated[
        int | None, typer.Option(min=0, max=2**32 - 1, help="In a random matrix. By default, the candidates.")
    ] = None,
    run_cpu: RunCpu = False,
    run_gpu: RunGpu = False,
    no_serial: NoSerial = False,
    no_paths: Annotated[bool, typer.Option("--no-paths", help="Time the ranking alone.")] = False,
    cpu_tile_size: TileSize = None,
    gpu_tile_size: TileSize = None,
    warmup: Warmup = 1,
    repeat: Repeat = 3,
    seed: Seed = 0,
    as_json: JsonFlag = False,
) -> None:
    """Time the ranking and the strongest paths."""
    from tallytree.kernels.schulze.dispatch import DEFAULT_TILE_SIZE, TILE_SIZES
    from tallytree_app.bench.schulze import SchulzeBench
    from tallytree_app.bench.timing import Repeats, chosen_backends

    tile_sizes = {"cpu": cpu_tile_size, "cuda": gpu_tile_size}
    for backend, built in TILE_SIZES.items():
        _check_among(f"--{backend.replace('cuda', 'gpu')}-tile-size", [tile_sizes[backend]], built)
    backends = chosen_backends(run_cpu, run_gpu)
    largest = num_candidates if largest_count is None else largest_count
    work = SchulzeBench(
        num_candidates, num_voters, ballots, largest, seed, Repeats(warmup, repeat), backends[-1]
    )
    measurements = []
    if not no_serial and not no_paths:
        if num_candidates <= _MOST_SERIAL_CANDIDATES:
            measurements.append(work.serial())
        else:
            typer.echo(f"The triple loop is left out above {_MOST_SERIAL_CANDIDATES:,} candidates.", err=True)
    for backend in backends:
        if not no_paths:
            measurements += work.paths(backend, tile_sizes[backend] or DEFAULT_TILE_SIZE)
        measurements.append(work.ranking(backend))
    _show(str(work), backends, "cells", measurements, as_json)


@bench.command(cls=Command)
def mst(
    num_vertices: Annotated[int, typer.Option(min=2)] = 1_000_000,
    num_edges: Annotated[
        int | None, typer.Option(min=1, help="By default five a vertex. A grid has two.")
    ] = None,
    family: Annotated[
        list[str] | None,
        typer.Option(help=f"Any of {', '.join(get_args(Family))}. By default the first three."),
    ] = None,
    weights: Annotated[Weights, typer.Option(help="As float64.")] = "random",
    algorithm: Annotated[list[str] | None, typer.Option(help="By default, each that a back end has.")] = None,
    run_cpu: RunCpu = False,
    run_gpu: RunGpu = False,
    no_serial: NoSerial = False,
    warmup: Warmup = 1,
    repeat: Repeat = 3,
    seed: Seed = 0,
    as_json: JsonFlag = False,
) -> None:
    """Time each spanning-tree algorithm on the graph families of the Problem Based Benchmark Suite."""
    from tallytree_app.bench.graphs import random_graph
    from tallytree_app.bench.mst import ALGORITHMS, TreeBench
    from tallytree_app.bench.timing import Repeats, chosen_backends

    families: Iterable[Any] = family or PBBS_FAMILIES
    _check_among("--family", families, get_args(Family))
    backends = chosen_backends(run_cpu, run_gpu)
    built = [(backend, name) for backend in backends for name in ALGORITHMS[backend]]
    built = [pair for pair in built if not (no_serial and pair[1] == "serial_kruskal")]
    _check_among("--algorithm", algorithm or [], list(dict.fromkeys(name for _, name in built)))
    wanted = [pair for pair in built if not algorithm or pair[1] in algorithm]
    inputs = []
    measurements: list[Measurement] = []
    for name in families:
        graph = random_graph(name, num_vertices, num_edges, weights, seed)
        inputs.append(f"{name}: {graph.num_vertices:,} vertices, {graph.num_edges:,} edges")
        measurements += TreeBench(name, graph, Repeats(warmup, repeat)).measurements(wanted)
    _show("; ".join([*inputs, f"{weights} weights"]), backends, "edges", measurements, as_json)


@bench.command(cls=Command)
def points(
    num_points: Annotated[int, typer.Option(min=100)] = 100_000,
    dimensions: Annotated[int, typer.Option(min=1)] = 2,
    shape: Annotated[PointShape, typer.Option(help="tight is blobs, ten times tighter.")] = "uniform",
    float32: Annotated[bool, typer.Option("--float32", help="Give the coordinates as float32.")] = False,
    min_cluster_size: Annotated[
        int | None, typer.Option(min=2, help="Time HDBSCAN, not only the tree.")
    ] = None,
    peers: Annotated[bool, typer.Option("--peers", help="Also time the peers that are installed.")] = False,
    run_cpu: RunCpu = False,
    run_gpu: RunGpu = False,
    warmup: Warmup = 1,
    repeat: Repeat = 3,
    seed: Seed = 0,
    as_json: JsonFlag = False,
) -> None:
    """Time the tree of random points, or their density clusters."""
    from tallytree_app.bench.points import PointsBench, random_points
    from tallytree_app.bench.timing import Repeats, chosen_backends

    backends = chosen_backends(run_cpu, run_gpu)
    work = PointsBench(
        random_points(shape, num_points, dimensions, float32, seed), min_cluster_size, Repeats(warmup, repeat)
    )
    measurements = [*map(work.own, backends), *(work.peers() if peers else ())]
    _show(f"{num_points:,} × {dimensions:,}, {shape}", backends, "points", measurements, as_json)


def _check_among(flag: str, values: Iterable[object], built: Iterable[object]) -> None:
    for value in values:
        if value is not None and value not in built:
            raise InputError(f"{flag} cannot be {quoted(value)}; choose from {', '.join(map(str, built))}")


def _show(
    given: str, backends: list["Backend"], unit: str, found: list["Measurement"], as_json: bool
) -> None:
    from tallytree_app.bench.timing import Benchmark, hardware

    benchmark = Benchmark(input=given, hardware=hardware(backends), unit=unit, measurements=found)
    if as_json:
        print_json(benchmark)
        return
    rows = [
        (
            row.work,
            row.backend,
            row.scope,
            f"{row.median_seconds * 1e3:,.2f}",
            f"{row.min_seconds * 1e3:,.2f} to {row.max_seconds * 1e3:,.2f}",
            _rate(row.per_second),
        )
        for row in benchmark.measurements
    ]
    rate = f"{benchmark.unit.capitalize()}/s"
    table = table_of(["Work", "On", "Scope", "Median ms", "Spread", rate], rows, {3, 4, 5})
    references = ", ".join(dict.fromkeys(row.verified_by for row in benchmark.measurements))
    console = Console(markup=False, highlight=False, width=None if Console().is_terminal else 120)
    console.print(benchmark.input, benchmark.hardware, table, f"Verified by {references}.", sep="\n")


def _rate(per_second: float | None) -> str:
    if per_second is None:
        return ""
    unit, prefix = next(entry for entry in _PREFIXES if per_second >= entry[0])
    return f"{per_second / (unit or 1):,.2f} {prefix}"
