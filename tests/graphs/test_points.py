import numpy as np
import pytest
from scipy.spatial.distance import pdist

import tallytree as tt
from tallytree.graphs.points import EARTH_RADIUS_KM, points_tree

SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "cosine"}


def tree_of_all_pairs(distances, count, maximum=False):
    graph = tt.Graph(*np.triu_indices(count, 1), distances, count)
    indices = tt.spanning_tree(graph, "serial_kruskal", maximum).edge_indices
    return indices, distances[indices]


def assert_tree(points, distances, backend, maximum=False):
    graph, indices, _, ran = points_tree(points, maximum, backend)
    expected, weights = tree_of_all_pairs(distances, points.num_vertices, maximum)
    np.testing.assert_array_equal(indices, expected)
    np.testing.assert_allclose(graph.weights, weights, rtol=1e-9, atol=1e-14)
    lower, higher = np.triu_indices(points.num_vertices, 1)
    np.testing.assert_array_equal([graph.sources, graph.targets], [lower[expected], higher[expected]])
    assert ran.backend == backend


@pytest.mark.parametrize("maximum", [False, True])
@pytest.mark.parametrize("metric", SCIPY_NAMES)
@pytest.mark.parametrize("dimensions", [2, 3, 5, 37])
def test_clustered_points(backend, metric, dimensions, maximum):
    rng = np.random.default_rng(dimensions)
    for count in (1, 2, 25, 65, 700):
        table = (
            rng.normal(size=(count, dimensions))
            + 30 * rng.normal(size=(9, dimensions))[rng.integers(0, 9, count)]
        )
        assert_tree(tt.Points(table, metric), pdist(table, SCIPY_NAMES[metric]), backend, maximum)


@pytest.mark.parametrize("maximum", [False, True])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(("dimensions", "side"), [(1, 1), (1, 300), (2, 5), (2, 40), (3, 9), (12, 2)])
def test_ties_and_duplicates_go_by_the_pairs_index(backend, metric, dimensions, side, maximum):
    table = np.random.default_rng(side).integers(0, side, (600, dimensions))
    assert_tree(tt.Points(table, metric), pdist(table, SCIPY_NAMES[metric]), backend, maximum)


def test_sums_that_share_a_square_root_tie(backend):
    table = np.random.default_rng(0).integers(0, 60, (900, 2)) / 10
    assert_tree(tt.Points(table), pdist(table), backend)


def test_places_all_over_the_globe(backend):
    table = np.random.default_rng(1).uniform([-90, -180], [90, 180], (500, 2))
    a, b = (np.radians(table[ends]).T for ends in np.triu_indices(500, 1))
    half = np.sin((a[0] - b[0]) / 2) ** 2 + np.cos(a[0]) * np.cos(b[0]) * np.sin((a[1] - b[1]) / 2) ** 2
    assert_tree(tt.Points(table, "haversine"), 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(half)), backend)


@pytest.mark.parametrize("dimensions", [2, 70])
def test_the_gpu_and_the_cpu_agree_to_the_last_bit(gpu, dimensions):
    points = tt.Points(np.random.default_rng(2).random((9001, dimensions)))
    on_gpu, on_cpu = (points_tree(points, False, backend) for backend in ("cuda", "cpu"))
    np.testing.assert_array_equal(on_gpu[1], on_cpu[1])
    np.testing.assert_array_equal(on_gpu[0].weights, on_cpu[0].weights)


@pytest.mark.parametrize(
    ("table", "metric", "cause"),
    [
        ([[0, 0], [200, 0]], "haversine", "point 1 has the latitude 200"),
        ([[0, 0, 0]], "haversine", "a latitude and a longitude"),
        ([[0, np.nan]], "euclidean", "point 0 has the coordinate nan"),
        ([[1, 1], [0, 0]], "cosine", "point 1 is all zeros"),
        ([[1, 1], [0]], "euclidean", "rows of one length"),
        ([1, 2, 3], "euclidean", "points × dimensions"),
        ([[1]], "taxicab", "manhattan"),
    ],
)
def test_bad_points_are_refused_with_the_cause(table, metric, cause):
    with pytest.raises(tt.InputError, match=cause):
        tt.Points(table, metric)


def test_the_result_says_which_metric_was_applied():
    assert tt.spanning_tree(tt.Points([[0, 0], [1, 1]], "haversine")).report().options.metric == "haversine"
