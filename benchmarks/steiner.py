"""Joining sites on track 3 of PACE 2018, beside NetworkX's Mehlhorn.

    python benchmarks/steiner.py FOLDER [--no-peer] [--parts 32 --part 0]

FOLDER is a clone of github.com/PACE-challenge/SteinerTree-PACE-2018-instances (CC0), whose track3.csv has the
best known weights. Each program runs once on each graph, which it holds in memory already. NetworkX is slow,
so a run can take every 32nd instance. Each tree is checked off the clock, against the file itself.
"""

import csv
import time
from pathlib import Path

import networkx as nx
import numpy as np
import typer

import tallytree as tt
from tallytree.kernels.jit import always_compile


def plain_reading(path):
    rows = [line.split() for line in path.read_text().splitlines()]
    edges = [tuple(map(int, row[1:])) for row in rows if row[:1] == ["E"]]
    return edges, [int(row[1]) for row in rows if row[:1] == ["T"]]


def checked_weight(edges, sites):
    tree = nx.MultiGraph([edge[:2] for edge in edges])
    if not (nx.is_tree(tree) and set(sites) <= set(tree)):
        raise SystemExit("this is no tree that joins the sites")
    return sum(edge[2] for edge in edges)


def timed(work, *arguments, **options):
    start = time.perf_counter(), time.process_time()
    return work(*arguments, **options), [time.perf_counter() - start[0], time.process_time() - start[1]]


def ours(path, edges, sites, best):
    tree, seconds = timed(tt.spanning_tree, tt.read_graph(path), backend="cpu")
    weight = checked_weight([edges[index] for index in tree.edge_indices], sites)
    if weight != tree.total_weight or tree.lower_bound > best:
        raise SystemExit(f"{path.name}: the total or the bound is wrong")
    return [weight / best - 1, *seconds, 1 - tree.lower_bound / best]


def theirs(edges, sites, best):
    graph = nx.Graph()
    graph.add_weighted_edges_from(sorted(edges, key=lambda edge: -edge[2]))  # the lightest of parallel ones
    tree, seconds = timed(nx.approximation.steiner_tree, graph, sites, method="mehlhorn")
    return [checked_weight(list(tree.edges(data="weight")), sites) / best - 1, *seconds]


def summary(name, rows):
    above, (seconds, cpu) = rows[:, 0], rows[:, 1:3].sum(axis=0)
    return (
        f"{name}: above the best known by {above.mean():.2%} on average, median {np.median(above):.2%}, "
        f"worst {above.max():.1%}; {seconds:.1f} s, and {cpu:.1f} s of CPU"
    )


def main(folder: Path, peer: bool = True, parts: int = 1, part: int = 0):
    with (folder / "track3.csv").open() as file:
        bests = {row["paceName"].strip(): int(row["upper"]) for row in csv.DictReader(file)}
    paths = sorted((folder / "Track3").glob("*.gr"))
    always_compile()
    tt.spanning_tree(tt.read_graph(paths[0]), backend="cpu")
    own, others = [], []
    for path in paths[part::parts]:
        instance = *plain_reading(path), bests[path.name]
        own.append(ours(path, *instance))
        others += [theirs(*instance)] if peer else []
    own, others = np.array(own), np.array(others)
    print(f"{len(own)} instances", summary("tallytree", own), sep="\n")
    below = own[:, 3]
    print(f"its lower bound: below the best known by {below.mean():.2%} on average, worst {below.max():.1%}")
    if peer:
        print(summary(f"NetworkX {nx.__version__}", others))
        print(f"tallytree is quicker on {(own[:, 1] < others[:, 1]).sum()} instances")


if __name__ == "__main__":
    typer.run(main)
