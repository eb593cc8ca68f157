"""HDBSCAN's tree of a matrix of distances, and the second search that a cut by density may need."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.graphs.forest import Forest, subgraph
from tallytree.graphs.graph import Graph
from tallytree.graphs.options import Algorithm, TreeRules
from tallytree.graphs.points import Points
from tallytree.graphs.search import edge_search, point_search
from tallytree.io.reading import Reading
from tallytree.kernels.backend import Ran
from tallytree.limits import check_memory

_BYTES_PER_CELL = 24


def is_matrix(reading: Reading | None) -> bool:
    """Whether a graph that was read so has the distances of all its pairs, and not a choice of edges."""
    return reading is not None and (reading.layout == "distances" or reading.format == "tsplib")


def matrix_tree(graph: Graph, rules: TreeRules) -> tuple[Graph, NDArray[np.int64], Algorithm, Ran]:
    """A graph of the tree's edges alone, each raised to its ends' core distances, and their indices."""
    if not is_matrix(graph.reading):
        cause = "density is for points or a matrix of distances, and these are edges"
        raise InputError(cause, option="min_samples", remedy="leave min_samples unset")
    count, samples = graph.num_vertices, rules.min_samples or 1
    point_search.check_samples(samples, count)
    check_memory(count**2 * _BYTES_PER_CELL, f"the densities of {count:,} points")
    sources, targets, weights = graph.sources, graph.targets, graph.weights
    if samples > 1:
        matrix, known = np.full((count, count), weights.max(initial=0)), np.zeros((count, count), np.bool_)
        for ends in ((sources, targets), (targets, sources)):
            np.minimum.at(matrix, ends, weights)
            known[ends] = True
        matrix.partition(samples - 2)
        cores = matrix[:, samples - 2]
        if (lonely := known.sum(axis=1) < samples - 1).any():  # they are never dense, so they join nothing
            cores = np.where(lonely, np.inf, cores)
        weights = np.maximum(weights, np.maximum(cores[sources], cores[targets]))
    raised = Graph(sources, targets, weights, count, names=graph.names, positions=graph.positions)
    indices, algorithm, ran = edge_search.search(raised, rules)
    return subgraph(raised, indices), indices, algorithm, ran


def density_forest(graph: Graph | Points, rules: TreeRules, min_samples: int) -> Forest:
    """The tree that `rules` would have given with `min_samples`."""
    rules = TreeRules.parse({"backend": rules.backend, "min_samples": min_samples})
    if isinstance(graph, Points):
        pairs, indices, _ = point_search.points_tree(graph, rules)
    else:
        pairs, indices, _, _ = matrix_tree(graph, rules)
    return Forest(pairs, indices, maximum=False)


def with_density(forest: Forest, rules: TreeRules, of_edges: bool, search: Callable[[int], Forest]) -> Forest:
    """The forest, told where its clusters by density come from."""
    if of_edges or rules.maximum:
        return replace(forest, lacks_density=True)
    return replace(forest, search_again=search) if rules.min_samples is None else forest
