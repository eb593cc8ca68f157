"""Every algorithm on every back end, against NetworkX, SciPy and serial Kruskal."""

import math
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import minimum_spanning_tree

from tallytree import BackendError, Graph, InputError, spanning_tree
from tallytree.kernels import cuda
from tests.graphs.shapes import EXTREME_FLOATS, EXTREME_INTEGERS, INT64, STRUCTURES, WEIGHTS, shaped_graph

ALGORITHMS = {
    "cpu": ["boruvka", "kruskal", "serial_kruskal"],
    "cuda": ["boruvka", "kruskal", "bitonic_kruskal"],
}


def assert_all_find(expected, graph, backend, maximum=False):
    for algorithm in ALGORITHMS[backend]:
        tree = spanning_tree(graph, algorithm, maximum, backend)
        assert (tree.algorithm, tree.backend, tree.edge_indices.dtype) == (algorithm, backend, np.int64)
        np.testing.assert_array_equal(tree.edge_indices, expected, f"{algorithm}, {maximum=}")


def assert_all_match_serial_kruskal(graph, backend):
    for maximum in (False, True):
        assert_all_find(spanning_tree(graph, "serial_kruskal", maximum).edge_indices, graph, backend, maximum)


def by_preference(graph, maximum):
    """The edges that exist, best first, ordered by Python's own exact comparison."""
    weights = graph.weights.tolist()
    present = [edge for edge, weight in enumerate(weights) if math.isfinite(weight)]
    return sorted(present, key=lambda edge: (-weights[edge] if maximum else weights[edge], edge))


def networkx_forest(graph, maximum):
    peer = nx.MultiGraph()
    for place, edge in enumerate(by_preference(graph, maximum)):
        peer.add_edge(graph.sources[edge], graph.targets[edge], key=edge, weight=place)
    return sorted(key for _, _, key in nx.minimum_spanning_edges(peer, data=False))


def scipy_forest(graph, maximum):
    """SciPy sums parallel edges and drops zeros, so it gets each pair's best edge, weighted by place."""
    order = np.array(by_preference(graph, maximum), int)
    ends = np.sort([graph.sources[order], graph.targets[order]], axis=0).astype(np.int64)
    _, places = np.unique(ends[0] * graph.num_vertices + ends[1], return_index=True)
    matrix = coo_matrix((places + 1.0, tuple(ends[:, places])), shape=(graph.num_vertices,) * 2)
    return np.sort(order[minimum_spanning_tree(matrix).data.astype(int) - 1])


@st.composite
def small_graphs(draw):
    num_vertices = draw(st.integers(1, 12))
    vertex = st.integers(0, num_vertices - 1)
    weight = draw(
        st.sampled_from(
            [
                st.integers(-2, 2),
                st.integers(INT64.min, INT64.max),
                st.sampled_from(EXTREME_INTEGERS),
                st.floats(allow_nan=False),
                st.sampled_from(EXTREME_FLOATS),
                st.integers(0, 3).map(lambda steps: 1 + steps * 2.0**-52),
            ]
        )
    )
    edges = draw(st.lists(st.tuples(vertex, vertex, weight), min_size=draw(st.integers(1, 40)), max_size=60))
    return Graph(*zip(*edges, strict=True), num_vertices)


@settings(max_examples=200)
@given(graph=small_graphs(), maximum=st.booleans())
def test_small_graphs_match_networkx(backend, graph, maximum):
    assert_all_find(networkx_forest(graph, maximum), graph, backend, maximum)


@pytest.mark.parametrize("structure", STRUCTURES)
def test_every_structure_with_all_weights_matches_scipy(backend, structure):
    for number, weights in enumerate(WEIGHTS):
        graph = shaped_graph(structure, weights, 3001 + number)
        for maximum in (False, True):
            assert_all_find(scipy_forest(graph, maximum), graph, backend, maximum)


@pytest.mark.parametrize("weights", WEIGHTS)
def test_awkward_weights_on_many_edges(backend, weights):
    assert_all_match_serial_kruskal(shaped_graph("random", weights, 300_007), backend)


@pytest.mark.parametrize("weights", ["uniform", "equal", "ascending"])
@pytest.mark.parametrize("structure", [name for name in STRUCTURES if name != "random"])
def test_awkward_structures_on_many_edges(backend, structure, weights):
    assert_all_match_serial_kruskal(shaped_graph(structure, weights, 270_001), backend)


@pytest.mark.parametrize("power", [1, 5, 8, 10, 11, 12, 16])
def test_sizes_around_a_power_of_two(backend, power):
    for size in (2**power - 1, 2**power, 2**power + 1):
        assert_all_match_serial_kruskal(shaped_graph("random", "lowest_float_bits", size), backend)
        assert_all_match_serial_kruskal(shaped_graph("cycle", "few", size), backend)


def test_total_weight_matches_scipy_on_the_weights_themselves(backend):
    graph = shaped_graph("grid", "uniform", 50_000)
    matrix = coo_matrix((graph.weights, (graph.sources, graph.targets)), shape=(graph.num_vertices,) * 2)
    assert spanning_tree(graph, backend=backend).total_weight == math.fsum(minimum_spanning_tree(matrix).data)


@pytest.mark.parametrize(
    "graph",
    [
        Graph([], []),
        Graph([], [], [], num_vertices=5),
        Graph([0, 1, 1], [0, 1, 1]),
        Graph([0, 1], [1, 2], [np.inf, -np.inf]),
    ],
    ids=["nothing", "vertices", "loops", "infinite"],
)
def test_graphs_without_a_usable_edge(backend, graph):
    assert_all_find([], graph, backend)
    tree = spanning_tree(graph, backend=backend)
    assert (tree.num_components, tree.total_weight) == (graph.num_vertices, 0)


def test_few_edges_among_very_many_vertices(backend):
    last = 50_000_000
    assert_all_find([1, 2], Graph([0, last, 7], [last, 7, 0], [3, 2, 1]), backend)


def test_the_callers_arrays_are_left_as_they_were(backend):
    graph = shaped_graph("random", "signed", 5000)
    arrays = [array.copy() for array in (graph.sources, graph.targets, graph.weights)]
    arrays[0].flags.writeable = False
    assert_all_find(scipy_forest(graph, True), Graph(*arrays), backend, True)
    assert [array.flags.writeable for array in arrays] == [False, True, True]
    assert all(map(np.array_equal, arrays, (graph.sources, graph.targets, graph.weights)))


def test_threads_may_find_trees_at_once(backend):
    graphs = [
        shaped_graph(structure, "uniform", 100_000) for structure in ("random", "grid", "star", "dense")
    ]
    with ThreadPoolExecutor(len(graphs)) as pool:
        list(pool.map(assert_all_match_serial_kruskal, graphs, [backend] * len(graphs)))


def test_auto_follows_the_size_and_the_machine():
    cuda.obstacle()  # starts the GPU where there is one, after which less work repays it
    assert spanning_tree(Graph([0], [1])).backend == "cpu"
    large = spanning_tree(shaped_graph("random", "uniform", 2_000_000))
    assert (large.backend, large.algorithm) == (
        ("cpu", "kruskal") if cuda.obstacle() else ("cuda", "boruvka")
    )
    assert not large.fell_back


def test_auto_follows_an_algorithm_that_one_back_end_has():
    graph = shaped_graph("random", "uniform", 100_000)
    assert spanning_tree(graph, "serial_kruskal").backend == "cpu"
    if cuda.obstacle():
        with pytest.raises(BackendError, match="bitonic_kruskal needs CUDA"):
            spanning_tree(graph, "bitonic_kruskal")
    else:
        assert spanning_tree(Graph([0], [1]), "bitonic_kruskal").backend == "cuda"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "bitonic_kruskal", "backend": "cpu"}, "only with backend=cuda"),
        ({"algorithm": "serial_kruskal", "backend": "cuda"}, "only with backend=cpu"),
        ({"algorithm": "prim"}, "boruvka"),
        ({"backend": "tpu"}, "cuda"),
    ],
)
def test_impossible_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        spanning_tree(Graph([0], [1]), **options)
