"""The estimator, against scikit-learn's."""

import pickle
import re
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import tallytree as tt
from tallytree import progress
from tallytree.cores import threads_limited
from tallytree.kernels.threads import in_parallel
from tests.graphs.clusterings import groups, noisy_blobs

pytestmark = pytest.mark.filterwarnings("ignore:all is noise")

BLOBS = noisy_blobs(7, 3)[::2]
NEIGHBOURS = kneighbors_graph(BLOBS, 70, mode="distance")
INPUTS = {
    "blobs": BLOBS,
    "wide": noisy_blobs(7, 30)[::2],
    "radians": np.radians(noisy_blobs(7)[::2] * 5),
    "categories": (noisy_blobs(7, 40)[::2] // 6 % 3).astype(int),
    "distances": cdist(BLOBS, BLOBS),
    "neighbours": NEIGHBOURS.maximum(NEIGHBOURS.T),
    "sparse": sparse.csr_array(BLOBS),
}


def both(table, *arguments, backend="auto", **parameters):
    theirs = cluster.HDBSCAN(*arguments, copy=True, **parameters).fit(table)
    return tt.HDBSCAN(*arguments, backend=backend, **parameters).fit(table), theirs


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("blobs", {"algorithm": "kd_tree", "leaf_size": 10, "n_jobs": 1}),
        ("blobs", {"metric": "l1"}),
        ("blobs", {"metric": "chebyshev"}),
        ("blobs", {"metric": "minkowski", "metric_params": {"p": 3}}),
        ("blobs", {"metric": "seuclidean", "metric_params": {"V": np.array([1.0, 2, 3])}}),
        ("blobs", {"metric": lambda a, b: abs(a[0] - b[0]) + abs(a[1] - b[1])}),
        ("blobs", {"alpha": 1.5}),
        ("blobs", {"alpha": 0.7, "algorithm": "brute"}),
        ("wide", {}),
        ("wide", {"metric": "cosine"}),
        ("radians", {"metric": "haversine"}),
        ("radians", {"metric": "haversine", "alpha": 2}),
        ("categories", {"metric": "hamming"}),
        ("categories", {"metric": "hamming", "alpha": 2}),
        ("distances", {"metric": "precomputed"}),
        ("neighbours", {"metric": "precomputed", "alpha": 2}),
        ("sparse", {}),
    ],
)
def test_the_hierarchy_is_scikit_learns_and_the_clusters_up_to_ties(backend, name, parameters):
    own, theirs = both(INPUTS[name], 12, 5, backend=backend, **parameters)
    for share in (0.3, 0.6, 0.9):
        distance = np.quantile(theirs._single_linkage_tree_["value"], share) * 1.00001
        assert groups(own.dbscan_clustering(distance, 4)) == groups(theirs.dbscan_clustering(distance, 4))
    assert adjusted_rand_score(own.labels_, theirs.labels_) > 0.95 and own.labels_.max() > 1
    assert np.isclose(own.probabilities_, theirs.probabilities_).mean() > 0.9
    assert np.array_equal(own.predict(INPUTS[name]), own.labels_)


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"max_cluster_size": 35},
        {"cluster_selection_method": "leaf"},
        {"min_cluster_size": 200, "allow_single_cluster": True},
        {"min_cluster_size": 200, "allow_single_cluster": True, "cluster_selection_epsilon": 9.0},
    ],
)
def test_without_ties_the_clusters_and_their_centres_are_scikit_learns(parameters):
    own, theirs = both(
        BLOBS, **{"min_cluster_size": 8, "min_samples": 1, "store_centers": "both"} | parameters
    )
    assert groups(own.labels_) == groups(theirs.labels_)
    assert np.allclose(own.probabilities_, theirs.probabilities_)
    order = [theirs.labels_[own.labels_ == label][0] for label in range(own.labels_.max() + 1)]
    assert order and np.allclose(own.centroids_, theirs.centroids_[order])
    assert np.array_equal(own.medoids_, theirs.medoids_[order])


def test_epsilon_is_in_the_metrics_own_unit():
    places = np.array([[0, east] for east in (0, 1, 2, 10, 11, 12, 500, 501, 502)]) / 1000
    for epsilon, count in ((0.007, 3), (0.009, 2)):
        model = tt.HDBSCAN(3, metric="haversine", cluster_selection_epsilon=epsilon).fit(places)
        assert model.labels_.max() + 1 == count


def test_rows_that_are_not_finite_are_labelled_as_scikit_learn_does():
    table = BLOBS.copy()
    table[3, 0], table[10, 1], table[20, :2] = np.nan, np.inf, (np.inf, np.nan)
    own, theirs = both(table, 8, 1)
    assert own.labels_[[3, 10, 20]].tolist() == [-3, -2, -3]
    assert groups(own.labels_) == groups(theirs.labels_)
    assert np.allclose(own.probabilities_, theirs.probabilities_, equal_nan=True)
    assert groups(own.dbscan_clustering(1.0)) == groups(theirs.dbscan_clustering(1.0))
    assert np.array_equal(own.predict(table), own.labels_) and own.predict(table[[3]]).tolist() == [-3]
    assert np.isnan(own.outlier_scores_[3]) and np.isnan(own.predict_proba(table)[3]).all()
    assert own.tree_.cluster_table()["vertex"][3].as_py() == "4"


def test_text_is_categories_and_zeros_have_no_angle():
    words = pd.DataFrame([list(word) for word in ("000a", "000b", "000c", "N-xy", "N-xz", "N-xx")])
    model = tt.HDBSCAN(3, metric="hamming").fit(words)
    assert model.labels_.tolist() == [0, 0, 0, 1, 1, 1]
    assert model.predict([list("N-xq"), list("????")]).tolist() == [1, -1]
    arrows = [[0, 0], [9, 0], [9, 1], [0, 9], [1, 9]]
    assert tt.HDBSCAN(2, metric="cosine").fit_predict(arrows).tolist() == [-1, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("table", "parameters", "cause"),
    [
        ([[52.5, 13.4], [48.2, 16.4]], {"metric": "haversine"}, r"latitude 52.5 .*np.radians"),
        ([[0, 1], [2, 0]], {"metric": "precomputed"}, "symmetric"),
        ([[0, np.nan], [np.nan, 0]], {"metric": "precomputed"}, "NaN"),
        (BLOBS, {"metric": "precomputed"}, "square"),
        (sparse.csr_array([[0, 1], [1, 0]]), {"metric": "precomputed"}, "fewer than 2 distances"),
        (INPUTS["distances"], {"metric": "precomputed", "store_centers": "medoid"}, "no coordinates"),
        (BLOBS, {"metric": "crow"}, "crow"),
        (BLOBS, {"metric": "mahalanobis"}, "VI"),
        (BLOBS, {"alpha": 0}, "alpha"),
    ],
)
def test_what_cannot_be_clustered_is_refused(table, parameters, cause):
    with pytest.raises(tt.InputError, match=cause):
        tt.HDBSCAN(2, **parameters).fit(table)


def test_all_noise_says_why():
    with pytest.warns(UserWarning, match="allow_single_cluster"):
        model = tt.HDBSCAN(200).fit(BLOBS)
    assert set(model.predict(BLOBS)) == {-1} and model.predict_proba(BLOBS).shape == (300, 0)


@pytest.mark.filterwarnings("ignore:.*(does not inherit|Skipping check|Can't check)")
def test_scikit_learns_own_checks_pass():
    estimator_checks.check_estimator(tt.HDBSCAN())
    estimator_checks.check_clustering("HDBSCAN", tt.HDBSCAN())
    assert list(tt.HDBSCAN().get_params())[:14] == list(cluster.HDBSCAN.__init__.__code__.co_varnames[1:15])


def test_what_bertopic_does_with_its_model():
    """It passes `y`, reads two attributes, predicts, and pickles."""
    model = tt.HDBSCAN(min_cluster_size=15, cluster_selection_method="eom", prediction_data=True)
    reduced = noisy_blobs(1, 5).astype(np.float32)
    model.fit(reduced, y=None)
    assert model.labels_.min() == -1 and model.probabilities_.shape == (600,)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(reduced), model.labels_)


def test_neither_scikit_learn_nor_scipy_is_needed():
    script = """
import sys
sys.modules.update(sklearn=None, scipy=None)
import tallytree as tt
model = tt.HDBSCAN(2, store_centers="both")
assert not hasattr(model, "outlier_scores_")
print(model.fit([[0], [1], [8], [9]]).predict_proba([[9]]).argmax(), *model.centroids_.ravel())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["1", "0.5", "8.5"]


def test_one_job_keeps_the_work_on_the_calling_thread():
    with threads_limited(1):
        assert in_parallel(lambda *_: threading.get_ident(), 1 << 20, 1 << 10) == [threading.get_ident()]


@pytest.mark.parametrize("backend_of_frame", ["numpy_nullable", "pyarrow"])
def test_a_frames_own_missing_value_is_nan(backend_of_frame):
    frame = pd.DataFrame(table := BLOBS.copy()).convert_dtypes(dtype_backend=backend_of_frame).copy()
    frame.iloc[3, 0], table[3, 0] = pd.NA, np.nan
    assert np.array_equal(labels := tt.HDBSCAN(12).fit_predict(frame), tt.HDBSCAN(12).fit_predict(table))
    assert labels[3] == -3


def test_a_copy_is_safe_from_later_changes_and_a_frame_keeps_its_names():
    model = tt.HDBSCAN(12).fit(table := BLOBS.copy())
    table[:] = 0
    assert np.array_equal(model.predict(BLOBS), model.labels_)
    frame = pd.DataFrame(BLOBS, [f"p{row}" for row in range(300)], list("xyz"))
    assert model.fit(frame).feature_names_in_.tolist() == list("xyz")
    assert model.tree_.cluster_table()["vertex"][1].as_py() == "p1"
    with pytest.raises(tt.InputError, match="feature names"):
        model.predict(frame[list("zyx")])


def test_the_estimator_follows_the_conventions():
    model = clone(tt.HDBSCAN(min_cluster_size=20)).set_params(min_samples=4)
    assert model.get_params()["min_samples"] == 4
    frame = pd.DataFrame(noisy_blobs(0))
    pipeline = make_pipeline(StandardScaler(), model)
    labels = pipeline.fit_predict(frame)
    assert np.array_equal(labels, pickle.loads(pickle.dumps(pipeline))[-1].labels_) and labels.max() > 1
    assert np.array_equal(labels, model.tree_.clusters(min_cluster_size=20))
    for wrong in ({"min_cluster_size": 1}, {"min_samples": 601}, {"eps": 1}):
        with pytest.raises(tt.InputError):
            clone(model).set_params(**wrong).fit(frame)


def test_equal_points_make_clusters_of_full_strength():
    model = tt.HDBSCAN(3).fit([[0]] * 4 + [[9]] * 8 + [[99]])
    assert model.labels_.tolist() == [1] * 4 + [0] * 8 + [-1]
    assert model.probabilities_.tolist() == [1] * 12 + [0]


def test_distances_that_rounding_left_below_zero_are_taken():
    table = noisy_blobs(1, 30).astype(np.float32)
    distances = 1 - cosine_similarity(table)
    labels = tt.HDBSCAN(12, metric="precomputed").fit_predict(distances)
    assert (
        distances.min() < 0
        and adjusted_rand_score(labels, tt.HDBSCAN(12, metric="cosine").fit_predict(table)) > 0.98
    )
    with pytest.raises(tt.InputError, match="negative"):
        tt.HDBSCAN(metric="precomputed").fit(distances - 0.01)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("there", "back", "cause"), [(-1, -1, "negative"), (3, 30, "symmetric")])
def test_a_great_distance_excuses_no_fault_in_a_small_one(form, there, back, cause):
    with pytest.raises(tt.InputError, match=cause):
        tt.HDBSCAN(2, metric="precomputed").fit(form([[0, there, 1e9], [back, 0, 5], [1e9, 5, 0]]))


@pytest.mark.parametrize(("is_long", "is_terminal"), [(True, True), (True, False), (False, True)])
def test_only_a_long_fit_in_a_terminal_shows_its_progress(monkeypatch, capsys, is_long, is_terminal):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0 if is_long else 3600)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    tt.HDBSCAN().fit(BLOBS)
    shown = r"(\rHDBSCAN: \d+% after \d+ s)+\r +\r" if is_long and is_terminal else ""
    assert re.fullmatch(shown, capsys.readouterr().err)
