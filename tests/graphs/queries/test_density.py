"""Clusters by density, against scikit-learn's."""

import io
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.cluster._hdbscan._tree import HIERARCHY_dtype, tree_to_labels
from sklearn.metrics import adjusted_rand_score

import tallytree as tt
from tallytree.graphs.cut import cut
from tallytree.graphs.query_options import CutOptions
from tests.graphs.clusterings import groups, noisy_blobs

MOONS = datasets.make_moons(3200, noise=0.08, random_state=0)


def by_the_definition(table, samples, least, leaves, epsilon):
    """Campello, Moulavi and Sander's clusters of points on a grid, from all pairs and in exact fractions."""
    distances = np.abs(table[:, None] - table).sum(axis=2)
    cores = np.sort(distances)[:, samples - 1]
    reach = np.maximum(distances, np.maximum.outer(cores, cores))

    def best(members, birth):
        """The stability and the clusters that are chosen from this one down."""
        stability, parts = 0, [members]
        for level in sorted(set(reach.ravel().tolist()), reverse=True):
            left, density = parts[0], Fraction(1, level) if level else math.inf
            _, labels = connected_components(reach[np.ix_(left, left)] < level)
            parts = [part for label in set(labels) if len(part := left[labels == label]) >= least]
            if leaving := len(left) - (len(parts[0]) if len(parts) == 1 else 0):
                stability += leaving * (density - birth)
            if len(parts) != 1:
                break
        below = [best(part, density) for part in parts]
        theirs = sum(own for own, _ in below)
        if birth and (not below or level < epsilon or (stability >= theirs and not leaves)):
            return max(stability, theirs), {frozenset(members)}
        return theirs, set().union(*(chosen for _, chosen in below))

    return best(np.arange(len(table)), 0)[1]


@pytest.mark.parametrize("epsilon", [0, 3])
@pytest.mark.parametrize("selection", ["eom", "leaf"])
def test_clusters_follow_the_definition_in_any_order_of_the_rows(selection, epsilon):
    rng, found = np.random.default_rng(0), 0
    cut = {"cluster_selection": selection, "cluster_selection_epsilon": epsilon}
    for _ in range(25):
        table, samples, least = rng.integers(0, 14, (60, 2)), rng.integers(1, 5), rng.integers(2, 7)
        expected, strengths = by_the_definition(table, samples, least, selection == "leaf", epsilon), set()
        for _ in range(4):
            order = rng.permutation(len(table))
            tree = tt.spanning_tree(tt.Points(table[order], "manhattan"), min_samples=samples)
            own = tree.cluster_table(min_cluster_size=least, **cut).take(order.argsort())
            assert groups(own["cluster"].to_numpy())[1] == expected
            strengths.add(tuple(own["strength"].to_pylist()))
        assert len(strengths) == 1
        found += len(expected)
    assert found > 50


@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize("selection", ["eom", "leaf"])
@pytest.mark.parametrize(("seed", "size"), [(0, 2), (1, 5), (2, 15), (3, 60), (4, 400)])
def test_without_equal_weights_the_clusters_are_scikit_learns(seed, size, selection, single):
    tree = tt.spanning_tree(tt.Points(noisy_blobs(seed)), min_samples=1)
    merges = np.array(list(map(tuple, tree.linkage())), HIERARCHY_dtype)
    labels, strengths = tree_to_labels(merges, size, selection, single)
    own = tree.cluster_table(
        min_cluster_size=size,
        cluster_selection=selection,
        allow_single_cluster=single,
    )
    assert groups(own["cluster"].to_numpy()) == groups(labels)
    assert np.allclose(strengths, own["strength"])
    assert (np.diff(np.bincount(np.add(own["cluster"], 1))[1:]) <= 0).all()


def matrix_of(distances):
    file = io.BytesIO()
    np.savetxt(file, distances, "%.17g", ",")
    return tt.read_graph(io.BytesIO(file.getvalue().replace(b"nan", b"")), layout="distances")


@pytest.mark.parametrize("samples", [None, 1, 4])
def test_points_and_their_matrix_are_cut_as_the_estimator_cuts(samples):
    table = (noisy_blobs(3)[::4] * 10).round()
    model = tt.HDBSCAN(8, samples, metric="manhattan").fit(table)
    for graph in (tt.Points(table, "manhattan"), matrix_of(cdist(table, table, "cityblock"))):
        tree = tt.spanning_tree(graph, min_samples=samples)
        tree.clusters(min_cluster_size=3)
        own = pickle.loads(pickle.dumps(tree.forest)) if isinstance(graph, tt.Points) else tree.forest
        assert np.array_equal(cut(own, CutOptions(min_cluster_size=8)).labels, model.labels_)
        assert tree.ask("clusters", min_cluster_size=8).warnings == []
        if samples:
            assert tree.report().total_weight == model.tree_.total_weight
            assert sum(tree.to_arrow()["weight"].to_pylist()) == model.tree_.total_weight


def test_a_vertex_with_too_few_distances_is_noise():
    distances = cdist(*[[[0], [1], [2], [3], [50], [51], [52]]] * 2)
    distances[3, [0, 1, 4, 5, 6]] = distances[[0, 1, 4, 5, 6], 3] = np.nan
    tree = tt.spanning_tree(matrix_of(distances))
    assert tree.clusters(min_cluster_size=3).tolist() == [
        0,
        0,
        0,
        -1,
        1,
        1,
        1,
    ]


def test_one_tight_group_is_noise_and_says_why():
    tree = tt.spanning_tree(tt.Points(np.random.default_rng(0).normal(size=(60, 2))))
    [warning] = tree.ask("clusters", min_cluster_size=20).warnings
    assert "two dense groups of 20" in warning and "set allow_single_cluster" in warning
    single = tree.ask("clusters", min_cluster_size=20, allow_single_cluster=True)
    assert single.num_clusters == 1 and single.sizes[0] >= 20 and not single.warnings
    assert "only 60 points" in tree.ask("clusters", min_cluster_size=61).warnings[0]


def test_noisy_moons_need_density():
    tree = tt.spanning_tree(tt.Points(MOONS[0]))
    assert "a minimum cluster size, may serve better" in tree.ask("clusters", num_clusters=2).warnings[0]
    labels = tt.HDBSCAN(100, 10).fit_predict(MOONS[0])
    assert set(labels) == {-1, 0, 1} and adjusted_rand_score(labels, MOONS[1]) > 0.95


@pytest.mark.parametrize("maximum", [False, True])
def test_any_forest_can_be_cut_by_density(maximum):
    weights = np.array([1, 1, 8, 1, 1, 30, 2, 2])
    graph = tt.Graph(
        [0, 1, 2, 3, 4, 5, 7, 8], [1, 2, 3, 4, 5, 6, 8, 9], 31 - weights if maximum else weights, 11
    )
    labels = tt.spanning_tree(graph, maximum=maximum).clusters(min_cluster_size=3, cluster_selection="leaf")
    assert labels.tolist() == [0, 0, 0, 1, 1, 1, -1, 2, 2, 2, -1]
    assert "plain tree" in tt.spanning_tree(graph).ask("clusters", min_cluster_size=3).warnings[0]


def test_pictures_show_noise_in_grey_and_weights_on_request(tmp_path):
    tree = tt.spanning_tree(tt.Points([[0, 0], [0, 1], [1, 0], [50, 0], [50, 1], [51, 0], [51, 777]]))
    tree.save(tmp_path / "tree.svg", min_cluster_size=3, with_weights=True)
    tree.save_dendrogram(tmp_path / "merges.svg", min_cluster_size=3)
    for name in ("tree.svg", "merges.svg"):
        assert "2 clusters. Noise is grey (1)." in (tmp_path / name).read_text()
    assert ">776.001<" in (tmp_path / "tree.svg").read_text()


def test_results_show_themselves_in_a_notebook():
    tree = tt.spanning_tree(tt.Graph([0], [1], [2.5], names=["<b>", "mill"]))._repr_html_()
    assert "total weight 2.5" in tree and "<td>&lt;b&gt;</td>" in tree
    election = tt.schulze(tt.Ballots.from_ranks([[1, 2]], ["<i>", "Elm"]))._repr_html_()
    assert "Winner: &lt;i&gt;" in election and "<td>2</td><td>Elm</td>" in election
