"""HDBSCAN on awkward and on large points, from the array to the labels, with the time of each stage.

    python benchmarks/point_shapes.py [--backend cuda] [--shrink 10] [--rounds 3] [--only SHAPE]

The times are those of the fastest fit in one warm process. NumPy's own distances check some edges of each
tree, off the clock. The sizes suit a GPU, and `--shrink` divides them.
"""

import time
import warnings
from contextlib import ExitStack
from functools import partial
from pkgutil import resolve_name
from unittest.mock import patch

import numpy as np
import typer

import tallytree as tt
from tallytree.graphs.options import TreeRules
from tallytree.graphs.points import search_seconds
from tallytree.kernels.jit import always_compile
from tallytree_app.bench.points import PointsBench
from tallytree_app.bench.timing import Repeats

# The function of each stage. The searches are a part of the tree.
STAGES = {
    "tree": "tallytree.graphs.search.point_search.points_tree",
    "first search": "tallytree.kernels.points.dispatch.first_search",
    "later searches": "tallytree.kernels.points.dispatch.join_points",
    "clusters": "tallytree.graphs.hdbscan.Fitted",
}


def plain(rng, count, dimensions=32):
    return rng.standard_normal((count, dimensions), np.float32)


def groups(rng, count, dimensions=32, apart=5):
    return plain(rng, count, dimensions) + apart * plain(rng, 20, dimensions)[rng.integers(0, 20, count)]


def near_duplicates(rng, count):
    """A fifth of the points are slightly changed copies of ten others."""
    points = plain(rng, count)
    copies = rng.random(count) < 0.2
    points[copies] = points[rng.integers(0, 10, copies.sum())] + 1e-4 * plain(rng, copies.sum())
    return points


def embeddings(rng, count, dimensions=384, topics=1000):
    """A falling spectrum, a common offset, and topics whose sizes follow Zipf's law."""
    shares = 1 / np.arange(1, topics + 1)
    points = plain(rng, count, dimensions)
    points *= 0.6
    points += plain(rng, topics, dimensions)[rng.choice(topics, count, p=shares / shares.sum())]
    points *= np.arange(1, dimensions + 1, dtype=np.float32) ** -0.5
    points += 0.15 * plain(rng, 1, dimensions)
    return points


# The points, their number, the metric and `min_samples`.
SHAPES = {
    "plain": (plain, 200_000, "euclidean", 10),
    "far-groups": (partial(groups, apart=1000), 200_000, "euclidean", 10),
    "near-duplicates": (near_duplicates, 200_000, "euclidean", 10),
    "many-samples": (plain, 200_000, "euclidean", 500),
    "embeddings": (embeddings, 1_000_000, "cosine", 10),
    "few-dimensions": (partial(groups, dimensions=5), 10_000_000, "euclidean", 10),
}


def timed_fit(model, points):
    """The seconds of each stage that ran, and of the whole fit."""
    seconds = {}

    def timed(stage, work, *arguments):
        start = time.perf_counter()
        result = work(*arguments)
        seconds[stage] = time.perf_counter() - start
        return result

    with ExitStack() as stack:
        for stage, name in STAGES.items():
            stack.enter_context(patch(name, partial(timed, stage, resolve_name(name))))
        timed("fit", model.fit, points)
    return seconds


def main(only: str = "", backend: str = "cpu", shrink: int = 1, rounds: int = 3):
    always_compile()
    warnings.filterwarnings("ignore", "all is noise")  # as plain points are
    for shape in [only] if only else SHAPES:
        make, count, metric, samples = SHAPES[shape]
        table = make(np.random.default_rng(0), count // shrink)
        model = tt.HDBSCAN(samples, metric=metric, backend=backend).fit(table[:2000])
        seconds = min((timed_fit(model, table) for _ in range(rounds)), key=lambda fit: fit["fit"])
        points = tt.Points(table, metric)
        if not PointsBench(points, samples, Repeats()).is_sound(model.tree_):
            raise SystemExit(f"{shape}: NumPy and tallytree disagree")
        estimate = search_seconds(points, TreeRules.parse({"min_samples": samples}), backend)
        stages = ", ".join(f"{stage} {seconds[stage]:.2f}" for stage in STAGES if stage in seconds)
        size = f"{shape:<16}{len(table):>11,} × {table.shape[1]:<4}"
        print(f"{size}{seconds['fit']:6.2f} s: {stages}; tree estimated at {estimate:.2f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
