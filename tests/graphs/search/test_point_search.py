import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import tallytree as tt
from tallytree import cores
from tallytree.graphs.points import EARTH_RADIUS_KM
from tallytree.kernels import jit, threads
from tallytree.kernels.points import dispatch, float_filter, kd_tree, point_set
from tallytree.kernels.points.cores import FIRST_SEARCH_SHARE
from tallytree.kernels.points.gpu import GpuTiles
from tallytree.progress import listening

SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "cosine"}


def tree_of_all_pairs(distances, count, maximum=False):
    graph = tt.Graph(*np.triu_indices(count, 1), distances, count)
    indices = tt.spanning_tree(graph, "serial_kruskal", maximum).edge_indices
    return indices, distances[indices]


def assert_tree(points, distances, backend, maximum=False, min_samples=None):
    tree = tt.spanning_tree(points, maximum=maximum, backend=backend, min_samples=min_samples)
    lower, higher = np.triu_indices(points.num_vertices, 1)
    if min_samples:
        core = np.sort(squareform(distances), axis=1)[:, min_samples - 1]
        distances = np.maximum(distances, np.maximum(core[lower], core[higher]))
    graph, (expected, weights) = tree.forest.graph, tree_of_all_pairs(distances, points.num_vertices, maximum)
    np.testing.assert_array_equal(tree.edge_indices, expected)
    np.testing.assert_allclose(graph.weights, weights, rtol=1e-9, atol=1e-14)
    np.testing.assert_array_equal([graph.sources, graph.targets], [lower[expected], higher[expected]])
    assert tree.backend == backend


def lengths(table, metric="euclidean"):
    """Summed in the order of the dimensions, so that the same pairs tie."""
    lower, higher = np.triu_indices(len(table), 1)
    sums = sum(
        np.abs(column[lower] - column[higher]) ** (1 + (metric == "euclidean"))
        for column in table.T.astype(float)
    )
    return np.sqrt(sums) if metric == "euclidean" else sums


def mismatches(table):
    lower, higher = np.triu_indices(len(table), 1)
    return ((table[lower] != table[higher]) & (table[lower] > 0) & (table[higher] > 0)).sum(axis=1)


def awkward(shape, count, dimensions):
    rng = np.random.default_rng(dimensions)
    noise, groups = (
        rng.normal(size=(count, dimensions)),
        rng.normal(size=(7, dimensions))[rng.integers(0, 7, count)],
    )
    return {
        "blobs": (noise + 10 * groups).astype(np.float32),
        "lattice": rng.integers(0, 3 if dimensions > 3 else 12, (count, dimensions)) / 10,
        "copies": noise[rng.integers(0, 60, count) ** 2 // 60],
        "tight and far": noise * 1e-7 + groups * 1e3 + 1e6,
        "an outlier": noise * np.where(np.arange(count) == 5, 1e12, 1)[:, None],
        "tiny": noise * 1e-165 * 10.0 ** rng.integers(0, 8, (count, 1)),
        "huge": noise * 1e148,
        "a constant": np.where(np.arange(dimensions) == 1, 1.1e100, noise + 9 * groups),
        "lines": rng.random((count, 1)) * groups[0] + np.sign(noise[:, :1]) * groups[1, ::-1],
    }[shape]


SHAPES = ["blobs", "lattice", "copies", "tight and far", "an outlier", "tiny", "huge", "a constant", "lines"]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dimensions", [2, 3, 4, 21, 130])
def test_awkward_points_give_the_tree_of_the_definition(backend, shape, dimensions, monkeypatch):
    monkeypatch.setattr(kd_tree, "_FAR_COMPONENT", 1)
    for search in (float_filter.FloatFilter, GpuTiles):
        monkeypatch.setattr(search, "fewest_scouted", 50)
    table = awkward(shape, 333, dimensions)
    for metric in ("euclidean", "manhattan"):
        points, distances = tt.Points(table, metric), lengths(table, metric)
        for min_samples in (None, 2, 7, 50, 333):
            assert_tree(points, distances, backend, min_samples=min_samples)
        assert_tree(points, distances, backend, maximum=True)


@pytest.mark.parametrize("shape", SHAPES[:5])
def test_tiles_and_the_kd_tree_agree_on_many_points(shape, monkeypatch):
    points, trees = tt.Points(awkward(shape, 6000, 7)), []
    for in_few_dimensions in (True, False):
        monkeypatch.setattr(dispatch, "_suits_kd_tree", lambda *_, answer=in_few_dimensions: answer)
        trees.append([tt.spanning_tree(points, backend="cpu", min_samples=k).forest for k in (None, 40)])
    for one, other in zip(*trees, strict=True):
        np.testing.assert_array_equal(one.indices, other.indices)
        np.testing.assert_array_equal(one.graph.weights, other.graph.weights)


@pytest.mark.parametrize("shape", SHAPES)
def test_few_points_give_the_same_tree_without_a_compiled_kernel(shape, monkeypatch):
    monkeypatch.setattr(jit, "_steps_left", 1e12)
    monkeypatch.setattr(jit._Kernel, "__call__", lambda kernel, *arguments: kernel.interpreted()(*arguments))
    for min_samples in (None, 5):
        assert_tree(tt.Points(table := awkward(shape, 70, 3)), lengths(table), "cpu", min_samples=min_samples)


@pytest.mark.parametrize(("columns", "alleles"), [(1, 3), (7, 4), (64, 300), (200, 2**20)])
def test_profiles_with_missing_calls(backend, columns, alleles):
    rng = np.random.default_rng(columns)
    table = rng.integers(1, alleles, (9, columns))[rng.integers(0, 9, 400)]
    table = np.where(rng.random(table.shape) < 0.1, rng.integers(1, alleles, table.shape), table)
    table[rng.random(table.shape) < 0.1] = 0
    points, distances = tt.Points(table, "hamming"), mismatches(table)
    for min_samples in (None, 4, 40):
        assert_tree(points, distances, backend, min_samples=min_samples)
    assert_tree(points, distances, backend, maximum=True)
    assert isinstance(tt.spanning_tree(points).total_weight, int)


@pytest.mark.parametrize("dimensions", [3, 40])
def test_density_by_angle(backend, dimensions):
    table = np.random.default_rng(0).normal(size=(300, dimensions)).astype(np.float32)
    assert_tree(tt.Points(table, "cosine"), pdist(table, "cosine"), backend, min_samples=6)


@pytest.mark.parametrize("metric", SCIPY_NAMES)
def test_float32_is_not_copied_to_float64(metric, monkeypatch):
    monkeypatch.setattr(point_set, "_VALUES_PER_BLOCK", 50_000)
    monkeypatch.setattr(cores, "num_threads", lambda: 2)
    monkeypatch.setattr(threads, "num_threads", lambda: 2)
    table = np.random.default_rng(0).random((4000, 1000), np.float32)
    tt.spanning_tree(tt.Points(table[:999], metric), backend="cpu")
    tracemalloc.start()
    tt.spanning_tree(tt.Points(table, metric), backend="cpu")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * table.nbytes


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


def assert_same_on_both(points, min_samples):
    on_gpu, on_cpu = (
        tt.spanning_tree(points, backend=where, min_samples=min_samples) for where in ("cuda", "cpu")
    )
    np.testing.assert_array_equal(on_gpu.edge_indices, on_cpu.edge_indices)
    np.testing.assert_array_equal(on_gpu.forest.graph.weights, on_cpu.forest.graph.weights)


@pytest.mark.parametrize("min_samples", [None, 10])
@pytest.mark.parametrize("shape", SHAPES[:4])
@pytest.mark.parametrize(
    ("count", "dimensions"), [(200_001, 2), (50_001, 5), (50_001, 6), (9001, 70), (5001, 300)]
)
def test_the_gpu_and_the_cpu_agree_to_the_last_bit(gpu, count, dimensions, shape, min_samples):
    assert_same_on_both(tt.Points(awkward(shape, count, dimensions)), min_samples)


def groups_of_all_sizes(count, dimensions, apart, spreads, whole):
    """Some touch, and some lie far from all others. Whole numbers make lengths tie."""
    rng, shares = np.random.default_rng(dimensions), 1 / np.arange(1, 151)
    group = rng.choice(len(shares), count, p=shares / shares.sum())
    centres = rng.normal(size=(len(shares), dimensions)) * apart ** rng.uniform(0, 2, (len(shares), 1))
    table = (
        centres[group]
        + rng.normal(size=(count, dimensions)) * (spreads ** rng.random(len(shares)))[group, None]
    )
    return table.round() if whole else table


@pytest.mark.parametrize("min_samples", [None, 10])
@pytest.mark.parametrize(
    ("dimensions", "apart", "spreads", "whole"),
    [
        (9, 3, 0.5, True),
        (12, 4, 1, False),
        (33, 1e4, 1e-6, False),
        (129, 2, 0.3, True),
        (260, 30, 0.1, False),
    ],
)
def test_the_gpu_skips_no_tile_that_matters(gpu, dimensions, apart, spreads, whole, min_samples, monkeypatch):
    monkeypatch.setattr(GpuTiles, "fewest_scouted", 500)
    points = tt.Points(groups_of_all_sizes(20_001, dimensions, apart, spreads, whole))
    assert_same_on_both(points, min_samples)


def test_a_card_with_room_for_few_cells_gives_the_same_tree(gpu, set_limit):
    points = tt.Points(groups_of_all_sizes(20_001, 20, 4, 0.5, False))
    set_limit(max_gpu_bytes=425_000_000)
    assert_same_on_both(points, 5)
    set_limit(max_gpu_bytes=410_000_000)
    with pytest.raises(tt.BackendError, match="a tree of 20,001 points needs"):
        tt.spanning_tree(points, backend="cuda")


def test_progress_is_told_after_each_batch_and_never_falls(backend, monkeypatch):
    monkeypatch.setattr(float_filter, "batch_of", lambda *_: 64)
    monkeypatch.setattr(GpuTiles, "batch", 64)
    table, heard = np.random.default_rng(0).normal(size=(640, 40)), []
    table[::2] += 100  # the last round must search from one of the halves
    with listening(lambda stage, share: heard.append((stage, share))):
        tt.spanning_tree(tt.Points(table), backend=backend, min_samples=5)
    assert_tree(tt.Points(table), lengths(table), backend, min_samples=5)
    shares = [share for stage, share in heard if stage == "tree"]
    last_round = 1 - (1 - FIRST_SEARCH_SHARE) * np.log(2) / np.log(640)
    assert shares == sorted(shares) and shares[-1] <= 1
    assert len({share for share in shares if share > last_round}) >= 5


def test_min_samples_is_refused_where_it_has_no_meaning():
    with pytest.raises(tt.InputError, match="there are only 2 points"):
        tt.spanning_tree(tt.Points([[0], [1]]), min_samples=3)
    with pytest.raises(tt.InputError, match="is for points"):
        tt.spanning_tree(tt.Graph([0], [1]), min_samples=2)
    with pytest.raises(tt.InputError, match="maximum tree"):
        tt.spanning_tree(tt.Points([[0], [1]]), maximum=True, min_samples=2)


@pytest.mark.filterwarnings("error")
def test_work_for_hours_says_so_before_it_starts(monkeypatch):
    monkeypatch.setattr(dispatch, "num_threads", lambda: 2)
    with pytest.raises(RuntimeWarning, match="hours on this CPU"):
        tt.spanning_tree(tt.Points(np.zeros((9_000_000, 1), np.float32)), maximum=True, backend="cpu")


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
