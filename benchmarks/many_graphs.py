"""Many small graphs in one file, from that file to `graphs.csv`, beside Arrow's reading of it.

    python benchmarks/many_graphs.py [--graphs 100000] [--growth]

Each graph has 30 edges among 12 names. The times are the fastest of five in one warm process. SciPy checks
every graph's row, off the clock. `--growth` runs the first file alone, in a fresh process at this size and
at ten times it, and gives the peak memory above that of a small job.
"""

import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import typer
from beside_arrow import as_csv, fastest, labelled
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

import tallytree as tt

NAMES, EDGES = 12, 30
SHAPES = ("numbers", "named graphs", "named graphs and vertices", "shuffled rows")


def write_graphs(path, count, shape):
    """Returns the totals that SciPy finds, in the file's order."""
    rng, pairs = np.random.default_rng(0), np.triu_indices(NAMES, 1)
    chosen = rng.permuted(np.tile(np.arange(len(pairs[0]), dtype=np.uint8), (count, 1)), axis=1)[:, :EDGES]
    order = rng.permutation(count * EDGES) if shape == "shuffled rows" else np.arange(count * EDGES)
    graphs, ends = order // EDGES, [side[chosen.ravel()[order]] for side in pairs]
    weights = rng.integers(1, 10**6, len(order)) / 1000
    columns = [graphs if shape in ("numbers", "shuffled rows") else labelled("graph-", graphs)]
    columns += [labelled("site-", side) if "vertices" in shape else side for side in ends]
    path.write_bytes(as_csv(pa.table([*columns, weights], ["graph", "source", "target", "weight"])))

    vertices = [graphs * NAMES + side for side in ends]
    forest = minimum_spanning_tree(csr_array((weights, vertices), shape=(count * NAMES,) * 2)).tocoo()
    used = np.zeros(count * NAMES, np.bool_)
    used[vertices[0]] = used[vertices[1]] = True
    sizes, owners = used.reshape(count, NAMES).sum(axis=1), forest.row // NAMES
    totals = [sizes, sizes - np.bincount(owners), np.bincount(owners, forest.data)]
    return np.array(totals)[:, np.argsort(np.unique(graphs, return_index=True)[1])]


def run(path, *outputs):
    tree = tt.spanning_tree(tt.read_graph(path, graph_column="graph"), backend="cpu")
    for name in outputs:
        tree.save(path.with_name(name))


def check(path, expected):
    found = pa.csv.read_csv(path.with_name("graphs.csv"))
    in_order = found["graph"].combine_chunks() == pa.csv.read_csv(path)["graph"].unique()
    if not (in_order and np.allclose(found.columns[1:], expected, rtol=1e-12, atol=0)):
        raise SystemExit("SciPy and tallytree disagree")


def measured(path):
    """The seconds, and the megabytes that the job adds to the peak."""
    run(path.with_name("small.csv"), "graphs.csv")
    before = peak_megabytes()
    return fastest(run, path, "graphs.csv", rounds=2), peak_megabytes() - before


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def compare(path, count):
    for shape in SHAPES:
        expected = write_graphs(path, count, shape)
        arrow, own = fastest(pa.csv.read_csv, path), fastest(run, path, "graphs.csv")
        check(path, expected)
        both = fastest(run, path, "graphs.csv", "tree.csv", rounds=3)
        print(
            f"{count:,} graphs, {shape:<26}{path.stat().st_size / 1e6:4.0f} MB  Arrow {arrow:.2f} s  "
            f"tallytree {own:.2f} s, {own / arrow:.1f} ×  with tree.csv {both:.2f} s, {both / arrow:.1f} ×",
            flush=True,
        )


def grow(path, count):
    def apart(work, *arguments):
        """A child starts with its parent's peak, so this process does nothing large itself."""
        with ProcessPoolExecutor(1, get_context("spawn")) as child:
            return child.submit(work, *arguments).result()

    apart(write_graphs, path.with_name("small.csv"), 3000, SHAPES[0])
    for size in (count, 10 * count):
        expected = apart(write_graphs, path, size, SHAPES[0])
        seconds, megabytes = apart(measured, path)
        apart(check, path, expected)
        print(f"{size:>9,} graphs: {seconds:.2f} s, {megabytes:,.0f} MB", flush=True)


def main(graphs: int = 100_000, growth: bool = False):
    with tempfile.TemporaryDirectory() as folder:
        (grow if growth else compare)(Path(folder, "edges.csv"), graphs)


if __name__ == "__main__":
    typer.run(main)
