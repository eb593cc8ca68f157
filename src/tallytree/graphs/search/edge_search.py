"""The search for a graph's forest, with the algorithm and on the back end that suit it."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import num_threads
from tallytree.errors import BackendError, InputError, quoted
from tallytree.graphs.graph import Graph
from tallytree.graphs.options import Algorithm, TreeRules
from tallytree.kernels import cuda
from tallytree.kernels.backend import Backend, Ran, run_on
from tallytree.limits import check_memory

# What an edge costs on one core. More cores help less than in proportion, since memory is the limit.
_CPU_SECONDS_PER_EDGE = 2.5e-8
# Below this many edges, filtering saves less than it costs.
_FILTER_CROSSOVER_EDGES = 5_000
# Where there are more vertices than this for each edge, the CPU numbers only those with an edge.
_SPARSE_VERTICES_PER_EDGE = 64
# What the CPU kernels need at most, beside the graph itself.
_BYTES_PER_VERTEX = 16
_BYTES_PER_EDGE = 24
# For each edge, on one core.
_SECONDS_FILTERED = 5e-8
_SECONDS_SERIAL = 3e-7


def estimated_seconds(graph: Graph, rules: TreeRules) -> float:
    """Roughly how long one CPU core would take."""
    return graph.num_edges * (_SECONDS_SERIAL if rules.algorithm == "serial_kruskal" else _SECONDS_FILTERED)


def search(graph: Graph, rules: TreeRules) -> tuple[NDArray[np.int64], Algorithm, Ran]:
    """The forest's edge indices, ascending, with what found them."""
    only = rules.required_backend
    if only == "cuda" and rules.backend == "auto" and (obstacle := cuda.obstacle()):
        raise BackendError(f"algorithm={rules.algorithm} needs CUDA: {obstacle}; use algorithm=auto")
    indices, ran = run_on(
        only or rules.backend,
        partial(_forest if graph.required is None else _completed, graph, rules),
        gpu_pays=cuda.pays(graph.num_edges * _CPU_SECONDS_PER_EDGE / math.sqrt(num_threads())),
    )
    if only:
        ran = Ran(ran.backend, f"algorithm={rules.algorithm} runs only there")
    return indices, _algorithm(graph, rules, ran.backend), ran


def _algorithm(graph: Graph, rules: TreeRules, backend: Backend) -> Algorithm:
    if rules.algorithm != "auto":
        return rules.algorithm
    if backend == "cuda":
        return "boruvka"
    return "kruskal" if graph.num_edges >= _FILTER_CROSSOVER_EDGES else "serial_kruskal"


def _completed(graph: Graph, rules: TreeRules, backend: Backend) -> NDArray[np.int64]:
    """The best forest of the required edges, and the best that joins the parts which they make."""
    from tallytree.kernels.mst.union_find import first_vertices

    assert graph.required is not None
    required = np.flatnonzero(graph.required)
    sources, targets, weights = graph.sources[required], graph.targets[required], graph.weights[required]
    if (absent := np.isinf(weights)).any():
        index = required[absent.argmax()]
        ends = map(quoted, graph.names_of([graph.sources[index], graph.targets[index]]).to_pylist())
        cause = f"edge {index}, between {' and '.join(ends)}, is required, and its infinite weight"
        raise InputError(f"{cause} means that there is no such edge; change one or the other")
    check_memory(graph.num_vertices * _BYTES_PER_VERTEX, "completing the required edges")
    built = _forest(Graph(sources, targets, weights, graph.num_vertices), rules, backend)
    part = first_vertices(sources, targets, graph.num_vertices)
    between = Graph(part[graph.sources], part[graph.targets], graph.weights, graph.num_vertices)
    return np.sort(np.concatenate([required[built], _forest(between, rules, backend)]))


def _forest(graph: Graph, rules: TreeRules, backend: Backend) -> NDArray[np.int64]:
    algorithm = _algorithm(graph, rules, backend)
    sources, targets, num_vertices = graph.sources, graph.targets, graph.num_vertices
    if backend == "cuda":
        return cuda.spanning_forest(sources, targets, graph.weights, num_vertices, rules.maximum, algorithm)

    from tallytree.kernels.mst.boruvka import boruvka
    from tallytree.kernels.mst.filter_kruskal import filter_kruskal
    from tallytree.kernels.mst.serial_kruskal import serial_kruskal

    if num_vertices > _SPARSE_VERTICES_PER_EDGE * graph.num_edges:
        used, ends = np.unique(np.concatenate([sources, targets]), return_inverse=True)
        (sources, targets), num_vertices = np.split(ends.astype(np.int32), 2), len(used)
    check_memory(num_vertices * _BYTES_PER_VERTEX + graph.num_edges * _BYTES_PER_EDGE, "this spanning tree")
    kernels = {"boruvka": boruvka, "kruskal": filter_kruskal, "serial_kruskal": serial_kruskal}
    return kernels[algorithm](sources, targets, graph.weights, num_vertices, rules.maximum)
