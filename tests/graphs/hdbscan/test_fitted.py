"""New points, outlier scores and the condensed tree, against the hdbscan package."""

import hdbscan
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import tallytree as tt
from tallytree.kernels.points.known import nearest_known
from tallytree.kernels.points.point_set import Norm, PointSet
from tests.graphs.clusterings import groups, noisy_blobs


def both(table, size, samples):
    """The package does not count a point among its own neighbours. Also gives its label for each of ours."""
    own = tt.HDBSCAN(size, samples + 1).fit(table)
    theirs = hdbscan.HDBSCAN(size, samples, prediction_data=True, approx_min_span_tree=False).fit(table)
    order = [np.median(theirs.labels_[own.labels_ == label]) for label in range(own.labels_.max() + 1)]
    return own, theirs, np.array(order, int)


@pytest.mark.parametrize("seed", [0, 1])
def test_without_ties_the_condensed_tree_and_the_scores_are_the_packages(seed):
    own, theirs, _ = both(noisy_blobs(seed), 10, 1)
    assert groups(own.labels_) == groups(theirs.labels_)
    assert np.allclose(own.outlier_scores_, theirs.outlier_scores_)

    def rows(model):
        """With each cluster known by its size and its birth."""
        frame = model.condensed_tree_.to_pandas().round(8)
        known = {row.child: (row.child_size, row.lambda_val) for row in frame.itertuples()}
        return {(known.get(row.parent), min(row.child, 600), known[row.child]) for row in frame.itertuples()}

    assert rows(own) == rows(theirs)


@pytest.mark.parametrize(("dimensions", "samples"), [(2, 1), (2, 6), (20, 6)])
def test_new_points_are_placed_as_the_package_places_them(dimensions, samples):
    table = noisy_blobs(2, dimensions)
    own, theirs, order = both(table[::2], 12, samples)
    new = table[1::2]
    labels, expected = own.predict(new), hdbscan.approximate_predict(theirs, new)[0]
    assert (np.append(order, -1)[labels] == expected).mean() > 0.97 and len(set(labels)) > 3
    shares, expected = own.predict_proba(new), hdbscan.membership_vector(theirs, new)[:, order]
    placed = labels >= 0
    assert np.abs(shares - expected)[placed].sum(axis=1).mean() < 0.03
    assert (shares.argmax(axis=1) == labels)[placed].mean() > 0.99
    assert shares.min() >= 0 and shares.sum(axis=1).max() <= 1 + 1e-12
    assert own.predict_proba(new + 1e4).max() < 0.01


def test_from_the_same_core_distances_the_memberships_are_the_packages():
    """For new points it measures the fitted ones' density anew, by one neighbour fewer than its fit did."""
    table = noisy_blobs(2)
    (own, theirs, order), new = both(table[::2], 12, 1), table[1::2]
    theirs.prediction_data_.core_distances = np.sort(cdist(table[::2], table[::2]))[:, 1]
    labels = own.predict(new)
    assert np.array_equal(np.append(order, -1)[labels], hdbscan.approximate_predict(theirs, new)[0])
    expected = hdbscan.membership_vector(theirs, new)[:, order]
    assert np.allclose(own.predict_proba(new)[labels >= 0], expected[labels >= 0], atol=1e-4)


@pytest.mark.parametrize("metric", ["cityblock", "cosine", "hamming"])
def test_precomputed_distances_place_new_points_as_their_metric_does(metric):
    table = noisy_blobs(3, 30) // 6 if metric == "hamming" else noisy_blobs(3, 30)
    known, new = table[::2], table[1::2]
    own = tt.HDBSCAN(12, metric=metric).fit(known)
    given = tt.HDBSCAN(12, metric="precomputed").fit(cdist(known, known, metric))
    shares = own.predict_proba(new)
    assert shares.shape[1] > 3 and np.array_equal(own.labels_, given.labels_)
    assert np.isclose(shares, given.predict_proba(cdist(new, known, metric))).all(axis=1).mean() > 0.95


def test_a_single_cluster_and_a_forest_place_new_points():
    group = np.random.default_rng(0).normal(size=(60, 2))
    single = tt.HDBSCAN(20, allow_single_cluster=True).fit(group)
    assert single.predict([[0, 0], [9, 9]]).tolist() == [0, -1]
    assert np.array_equal(single.predict(group), single.labels_)
    assert single.predict_proba([[0, 0], [90, 90]]).round(1).tolist() == [[1], [0]]
    apart = np.where(np.kron(np.eye(2), np.ones((3, 3))), 1 - np.eye(6), np.inf)
    forest = tt.HDBSCAN(3, metric="precomputed").fit(apart)
    new = np.vstack([apart[[0, 5]], np.full(6, np.inf)])
    assert forest.predict(new).tolist() == [0, 1, -1]
    assert forest.predict_proba(new).tolist() == [[1, 0], [0, 1], [0, 0]]


def test_equal_points_leave_no_score_undefined():
    table = [[0]] * 4 + [[9]] * 8 + [[10], [99]]
    model = tt.HDBSCAN(3).fit(table)
    assert model.outlier_scores_.tolist() == [0] * 13 + [pytest.approx(1 - 1 / 90)]
    assert np.allclose(model.predict_proba([[0], [9]]), [[0, 1], [1, 0]], 0, 1e-12)
    assert model.predict_proba([[99]]).sum() == pytest.approx(1 / 90)


@pytest.mark.parametrize(
    ("norm", "metric", "dimensions"),
    [(Norm.EUCLIDEAN, "euclidean", 2), (Norm.MANHATTAN, "cityblock", 20), (Norm.HAMMING, "hamming", 20)],
)
def test_each_search_finds_the_nearest_known_points(norm, metric, dimensions):
    table = np.random.default_rng(0).integers(1, 30, (1500, dimensions))
    table = table.astype(np.uint16 if norm == Norm.HAMMING else float)
    lengths = (cdist(table[1000:], table[:1000], metric) * (dimensions if norm == Norm.HAMMING else 1)).round(
        9
    )
    found, keys = nearest_known(PointSet(table, norm), 1000, 9)
    assert np.array_equal(found, np.argsort(lengths, kind="stable")[:, :9])
    assert np.allclose(keys, np.sort(lengths)[:, :9])


def test_equal_points_make_no_outliers_of_their_cluster():
    table = np.random.default_rng(0).normal(size=(400, 2)) + np.repeat([0, 10], 200)[:, None]
    model = tt.HDBSCAN(30, 10).fit(np.vstack([table, np.repeat(table[:1], 10, 0)]))
    scores, [label] = model.outlier_scores_, model.predict([[0, 0]])
    assert not scores[400:].any() and scores.max() < 1 and np.median(scores[:200]) < 0.75
    assert model.predict_proba([[0, 0]])[0, label] > 0.4
    assert model.predict_proba(table[:1])[0, label] == pytest.approx(1, abs=0.01)
