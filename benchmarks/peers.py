"""Runs other programs beside tallytree, on the same input in the same run, and checks that they agree.

    python benchmarks/peers.py paths --candidates 2048     # the triple loop, and ScalingElections
    python benchmarks/peers.py ballots                     # a vectorised NumPy tally and closure
    python benchmarks/peers.py tree --ecl-mst PROGRAM      # SciPy, and ECL-MST

A peer is used where it can be imported, and is named as missing where it cannot.
"""

import re
import subprocess
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import typer
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

import tallytree as tt
from tallytree.kernels import cuda
from tallytree.kernels.schulze.serial_paths import serial_strongest_paths
from tallytree_app.bench.elections import random_counts, random_ranks
from tallytree_app.bench.graphs import random_graph
from tallytree_app.bench.shapes import PBBS_FAMILIES
from tallytree_app.bench.timing import hardware, timed

app = typer.Typer(help=__doc__, add_completion=False, rich_markup_mode=None)


class Race:
    """Times tallytree, and then each peer against it."""

    def __init__(self, title: str, gpu: bool, ours: Callable[[], Any], repeat: int) -> None:
        print(f"{title}; {hardware(['cuda' if gpu else 'cpu'])}")
        self._expected, self._repeat = ours(), repeat
        self.seconds = self._time("tallytree", ours, max(repeat, 5))
        print()

    def against(self, name: str, theirs: Callable[[], Any]) -> None:
        theirs()
        print(f"  {self._time(name, theirs, self._repeat) / self.seconds:.1f} × tallytree's time")

    def against_module(self, name: str, theirs: Callable[[Any], Any]) -> None:
        try:
            module = import_module(name)
        except ImportError:
            print(f"  {name} is missing")
        else:
            self.against(name, lambda: theirs(module))

    def _time(self, name: str, work: Callable[[], Any], repeat: int) -> float:
        seconds = []
        for _ in range(repeat):
            result, took = timed(work)
            # Some peers keep distances in 32 bits.
            if not (
                np.isclose(result, self._expected, 1e-6)
                if isinstance(result, float)
                else np.array_equal(result, self._expected)
            ):
                raise SystemExit(f"{name} and tallytree disagree")
            seconds.append(took)
        print(f"  {name:18} {median(seconds):9.4f} s ({min(seconds):.4f} to {max(seconds):.4f})", end="")
        return median(seconds)


@app.command()
def paths(candidates: int = 2048, gpu: bool = False, repeat: int = 3) -> None:
    """Strongest paths, host to host."""
    counts = random_counts(candidates, candidates, 0)
    race = Race(
        f"Strongest paths, {candidates:,}",
        gpu,
        lambda: tt.strongest_paths(counts, "cuda" if gpu else "cpu"),
        repeat,
    )
    if not gpu:
        race.against("serial triple loop", lambda: serial_strongest_paths(counts))
    tile = 32 if gpu else 64
    race.against_module(
        "scaling_elections", lambda peer: peer.compute_strongest_paths(counts, allow_gpu=gpu, tile_size=tile)
    )


@app.command()
def ballots(candidates: int = 2000, voters: int = 2000, repeat: int = 1) -> None:
    """Ballots to ranking, on the CPU."""
    ranks = random_ranks(voters, candidates, "random", 0)
    title = f"Ballots to ranking, {voters:,} voters × {candidates:,} candidates"
    race = Race(title, False, lambda: tt.schulze(tt.Ballots.from_ranks(ranks), backend="cpu").tiers, repeat)
    race.against("NumPy", lambda: numpy_tiers(ranks))


def numpy_tiers(ranks: NDArray[Any]) -> NDArray[Any]:
    """Whole-matrix steps in the narrowest types, as a careful NumPy user would write them."""
    size = ranks.shape[1]
    counts = np.zeros((size, size), np.min_scalar_type(len(ranks)))
    for ballot in ranks.astype(np.min_scalar_type(size)):
        counts += ballot[:, None] < ballot
    strongest = np.where(counts > counts.T, counts, 0)
    for pivot in range(size):
        np.maximum(strongest, np.minimum(strongest[:, pivot, None], strongest[pivot]), out=strongest)
    beats, tiers = strongest > strongest.T, np.zeros(size, np.int64)
    for candidate in np.argsort(beats.sum(axis=0)):
        tiers[candidate] = tiers[beats[:, candidate]].max(initial=-1) + 1
    return tiers


@app.command()
def tree(vertices: int = 1_000_000, ecl_mst: Path | None = None, repeat: int = 3) -> None:
    """Arrays to tree: on the CPU beside SciPy, or with ECL-MST's program on the GPU, kernels alone."""
    for family in PBBS_FAMILIES:
        graph = simple(random_graph(family, vertices, None, "random", 0))
        title = f"{family}, {graph.num_vertices:,} vertices, {graph.num_edges:,} edges"
        if ecl_mst:
            beside_ecl_mst(title, graph, ecl_mst, repeat)
        else:
            beside_scipy(title, graph, repeat)


def simple(graph: tt.Graph) -> tt.Graph:
    """Without loops and parallel edges, which the peers do not take."""
    ends = np.minimum(graph.sources, graph.targets), np.maximum(graph.sources, graph.targets)
    upper = coo_array((graph.weights, ends), shape=(graph.num_vertices,) * 2).tocsr().tocoo()
    keep = upper.row != upper.col
    return tt.Graph(upper.row[keep], upper.col[keep], graph.weights[: keep.sum()], graph.num_vertices)


def beside_scipy(title: str, graph: tt.Graph, repeat: int) -> None:
    sources, targets, weights, size = graph.sources, graph.targets, graph.weights, graph.num_vertices

    def ours() -> float:
        return weights[
            tt.spanning_tree(tt.Graph(sources, targets, weights, size), backend="cpu").edge_indices
        ].sum()

    def theirs() -> float:
        return minimum_spanning_tree(csr_array((weights, (sources, targets)), shape=(size, size))).data.sum()

    Race(title, False, ours, repeat).against("SciPy", theirs)


def beside_ecl_mst(title: str, graph: tt.Graph, program: Path, repeat: int) -> None:
    """ECL-MST takes int32 weights, checks its own result, and prints its kernels' time."""
    arrays = graph.sources, graph.targets, graph.weights, graph.num_vertices
    expected = tt.spanning_tree(graph, backend="cpu").edge_indices
    runs = [cuda.native().spanning_forest(*arrays, False, "boruvka", lambda _: None) for _ in range(6)][1:]
    if not all(np.array_equal(indices, expected) for indices, _ in runs):
        raise SystemExit("the GPU and the CPU disagree")
    whole = (graph.weights * 2**30).astype(np.int32) + 1
    upper = csr_array((whole, (graph.sources, graph.targets)), shape=(graph.num_vertices,) * 2)
    both = upper + upper.T
    with tempfile.NamedTemporaryFile() as file:
        for part in ([graph.num_vertices, both.nnz], both.indptr, both.indices, both.data):
            file.write(np.asarray(part, np.int32).data)
        file.flush()
        said = [subprocess.check_output([program, file.name], text=True) for _ in range(repeat)]
    if not all("all good" in text for text in said):
        raise SystemExit("ECL-MST failed its own check")
    ours = median(seconds for _, seconds in runs)
    theirs = median(float(re.findall(r"Dev.: +([\d.]+) s", text)[0]) for text in said)
    print(f"{title}; {cuda.device_name()}\n  tallytree {ours * 1e3:.2f} ms, ECL-MST {theirs * 1e3:.2f} ms")


if __name__ == "__main__":
    app()
