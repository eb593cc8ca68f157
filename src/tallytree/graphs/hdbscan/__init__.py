"""HDBSCAN as an estimator with scikit-learn's parameters, which does not need scikit-learn."""

import inspect
import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from tallytree.cores import threads_limited
from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import vertex_names
from tallytree.graphs.cut import why_all_noise
from tallytree.graphs.degrees import longitude_first
from tallytree.graphs.hdbscan.fitted import Fitted
from tallytree.graphs.hdbscan.parameters import Centres, NeighbourSearch, Parameters
from tallytree.graphs.hdbscan.rows import (
    USABLE,
    is_sparse,
    labels_by_row,
    marks_of,
    scores_by_row,
    table_of,
    usable_rows,
)
from tallytree.graphs.hdbscan.spaces import space_of
from tallytree.graphs.points import index_names
from tallytree.graphs.query_options import ClusterSelection
from tallytree.graphs.search.point_search import check_samples
from tallytree.graphs.tree import SpanningTree
from tallytree.labels import column_labels
from tallytree.options import BackendChoice
from tallytree.progress import shown_if_long


class HDBSCAN:
    """Density clusters of points: exact, and the same on every back end and in any order of the rows.

    Args:
        min_cluster_size: The fewest points that make a cluster.
        min_samples: A point's density is measured by its distance to its this-many-th nearest point, itself
            included. By default `min_cluster_size`.
        cluster_selection_epsilon: Clusters that are closer than this stay together.
        max_cluster_size: Under `eom`, a larger cluster gives way to those in it.
        metric: `euclidean`, `manhattan`, `cosine`, `haversine` in radians, or `hamming` as a share of the
            columns; `precomputed` for a dense or sparse matrix of distances; or a name or function that
            SciPy's `cdist` takes.
        metric_params: The metric's own arguments, such as `p`.
        alpha: Divides the distances, as in robust single linkage.
        algorithm: Taken as scikit-learn takes it. The search is chosen by the data, and is always exact.
        leaf_size: Not used.
        n_jobs: The most threads to use. None and -1 mean all, and -2 all but one.
        cluster_selection_method: `eom` takes the most stable clusters, and `leaf` the smallest.
        allow_single_cluster: Lets the densest part of the whole be the only cluster.
        store_centers: `centroid`, `medoid` or `both`, for `centroids_` and `medoids_`.
        copy: Keep a copy of `X` for `predict`. If False, leave yours unchanged. `fit` never changes it.
        backend: `auto`, `cuda` or `cpu`.
        prediction_data: Not used, since every fit can predict. Code for the hdbscan package passes it.

    After `fit`, `labels_` has each point's cluster, from 0 for the largest, or -1 for noise. A row with an
    infinite value gets -2, and one with NaN -3. `probabilities_` says how strongly a point belongs, and
    `tree_` is the spanning tree, which can be cut again.

    >>> tt.HDBSCAN(min_cluster_size=3).fit_predict([[0], [1], [2], [50], [51], [52], [200]]).tolist()
    [0, 0, 0, 1, 1, 1, -1]
    """

    labels_: NDArray[np.int64]
    probabilities_: NDArray[np.float64]
    tree_: SpanningTree
    centroids_: NDArray[np.float64]
    medoids_: NDArray[Any]
    n_features_in_: int
    feature_names_in_: NDArray[Any]

    def __init__(
        self,
        min_cluster_size: int = 5,
        min_samples: int | None = None,
        cluster_selection_epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        metric: str | Callable[..., float] = "euclidean",
        metric_params: dict[str, Any] | None = None,
        alpha: float = 1.0,
        algorithm: NeighbourSearch = "auto",
        leaf_size: int = 40,
        n_jobs: int | None = None,
        cluster_selection_method: ClusterSelection = "eom",
        allow_single_cluster: bool = False,
        store_centers: Centres | None = None,
        copy: bool = True,
        *,
        backend: BackendChoice = "auto",
        prediction_data: bool = False,
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.max_cluster_size = max_cluster_size
        self.metric = metric
        self.metric_params = metric_params
        self.alpha = alpha
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.n_jobs = n_jobs
        self.cluster_selection_method = cluster_selection_method
        self.allow_single_cluster = allow_single_cluster
        self.store_centers = store_centers
        self.copy = copy
        self.backend = backend
        self.prediction_data = prediction_data

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the points, and return this estimator with its `labels_`, `probabilities_` and `tree_`.

        Args:
            X: An array or a frame with one point in each row, or their precomputed distances.
            y: Not used. scikit-learn's pipelines pass it.

        >>> model = tt.HDBSCAN(min_cluster_size=3).fit([[0], [1], [2], [50], [51], [52], [200]])
        >>> model.labels_.tolist()
        [0, 0, 0, 1, 1, 1, -1]
        """
        asked = Parameters.parse(self.get_params())
        with threads_limited(asked.n_jobs), shown_if_long("HDBSCAN"):
            table: Any = X if asked.metric == "precomputed" and is_sparse(X) else _table(X, asked)
            marks = np.full(table.shape[0], USABLE) if is_sparse(table) else marks_of(table, asked.metric)
            # From precomputed distances, `predict` needs nothing.
            rows = usable_rows(table, marks, bool(asked.copies) and asked.metric != "precomputed")
            names = vertex_names(index_names(X, []), len(marks))
            if (count := rows.shape[0]) < 2:
                raise InputError(f"HDBSCAN needs two usable points or more, and X has n_samples={count}")
            check_samples(asked.samples, count)
            space = space_of(rows, asked)
            tree = space.tree(pa.array(names).filter(marks == USABLE) if marks.any() else names)
            fitted = Fitted(space, tree.forest)
            found: dict[str, object] = {"tree_": tree, "n_features_in_": table.shape[1]}
            if asked.store_centers in ("centroid", "both"):
                found["centroids_"] = fitted.centroids()
            if asked.store_centers in ("medoid", "both"):
                found["medoids_"] = fitted.medoids()
        if (features := _feature_names(X)) is not None:
            found["feature_names_in_"] = np.array(features, object)
        for stale in ("centroids_", "medoids_", "feature_names_in_"):
            vars(self).pop(stale, None)
        vars(self).update(found)
        self._fitted, self._marks, self._was_sparse = fitted, marks, is_sparse(X)
        self.labels_ = labels_by_row(fitted.labels.copy(), marks)
        self.probabilities_ = scores_by_row(fitted.strengths, marks)
        if not fitted.num_clusters:
            warnings.warn(why_all_noise(asked.cut, count), stacklevel=2)
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> NDArray[np.int64]:
        """Cluster the points, and return each one's cluster, or -1 for noise.

        Args:
            X: As for `fit`.
            y: Not used. scikit-learn's pipelines pass it.

        >>> tt.HDBSCAN(min_cluster_size=2).fit_predict([[0], [1], [50], [51], [52]]).tolist()
        [1, 1, 0, 0, 0]
        """
        return self.fit(X).labels_

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        """The cluster that each new point would join, or -1 for noise. The clusters stay as they are.

        Args:
            X: A point in each row. Under `precomputed`, its distances to all fitted points.

        >>> model = tt.HDBSCAN(min_cluster_size=3).fit([[0], [1], [2], [50], [51], [52]])
        >>> model.predict([[49], [3], [900]]).tolist()
        [1, 0, -1]
        """
        rows, marks = self._new_rows(X)
        with threads_limited(self._fitted.space.asked.n_jobs):
            return labels_by_row(self._fitted.predict(rows), marks)

    @property
    def predict_proba(self) -> Callable[[ArrayLike], NDArray[np.float64]]:
        """`predict_proba(X)` is each point's membership of each cluster. What a row lacks of 1 is noise.

        `X` is as for `predict`. A model that was fitted to a sparse matrix has no such method, since
        scikit-learn's checks would take it for a classifier.
        """
        if getattr(self, "_was_sparse", False):
            raise AttributeError(
                "there is no predict_proba after a fit to a sparse matrix, since scikit-learn would take the "
                "model for a classifier; fit X.toarray(), or under precomputed an array with inf in the gaps"
            )
        return self._predict_proba

    def _predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        rows, marks = self._new_rows(X)
        with threads_limited(self._fitted.space.asked.n_jobs):
            return scores_by_row(self._fitted.memberships(rows), marks)

    def dbscan_clustering(self, cut_distance: float, min_cluster_size: int = 5) -> NDArray[np.int64]:
        """The labels that DBSCAN would give without its border points, from the fitted tree.

        Args:
            cut_distance: DBSCAN's `eps`. Only lighter edges are kept.
            min_cluster_size: Smaller clusters are noise.

        >>> model = tt.HDBSCAN(min_cluster_size=2).fit([[0], [1], [2], [50], [55], [60]])
        >>> model.dbscan_clustering(3, min_cluster_size=2).tolist()
        [0, 0, 0, -1, -1, -1]
        """
        return labels_by_row(self._after_fit().labels_at(cut_distance, min_cluster_size), self._marks)

    @property
    def outlier_scores_(self) -> NDArray[np.float64]:
        """Each fitted point's GLOSH score, from 0 at the densest part of its cluster to 1 far from it."""
        return scores_by_row(self._after_fit().outlier_scores(), self._marks, fill=1)

    @property
    def condensed_tree_(self) -> pa.Table:
        """An Arrow table of parent, child, lambda_val and child_size, numbered as in the hdbscan package."""
        return self._after_fit().condensed_table(np.flatnonzero(self._marks == USABLE), len(self._marks))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name.

        Args:
            deep: Not used, since this estimator holds no other. scikit-learn passes it.

        >>> tt.HDBSCAN(min_cluster_size=20).get_params()["min_cluster_size"]
        20
        """
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: object) -> Self:
        """Change some of the constructor's arguments for the next `fit`, and return this estimator.

        Args:
            **params: Their new values, by name.

        >>> tt.HDBSCAN().set_params(metric="cosine").metric
        'cosine'
        """
        for name in params.keys() - self.get_params():
            raise InputError(
                f"HDBSCAN has no parameter {quoted(name)}; it has {', '.join(self.get_params())}"
            )
        vars(self).update(params)
        return self

    def _after_fit(self) -> Fitted:
        if not hasattr(self, "_fitted"):
            try:
                from sklearn.exceptions import NotFittedError as Refusal
            except ImportError:
                Refusal = AttributeError
            raise Refusal("this HDBSCAN is not fitted yet; call fit first")
        return self._fitted

    def _new_rows(self, X: ArrayLike) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """The usable ones, and the marks of all."""
        asked, given = self._after_fit().space.asked, _feature_names(X)
        if given and given != (known := list(getattr(self, "feature_names_in_", given))):
            raise InputError(
                f"the feature names should match those of the fit, in their order: {quoted(known)}"
            )
        table = _table(X, asked)
        if (width := table.shape[1]) != (wanted := self.n_features_in_):
            raise InputError(f"X has {width} features, but HDBSCAN is expecting {wanted} features as input")
        marks = marks_of(table, asked.metric)
        return usable_rows(table, marks), marks

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        is_matrix = self.metric == "precomputed"
        takes = InputTags(sparse=True, allow_nan=not is_matrix, pairwise=is_matrix)
        return Tags(estimator_type="clusterer", target_tags=TargetTags(required=False), input_tags=takes)

    def __repr__(self) -> str:
        usual = inspect.signature(type(self)).parameters
        given = {name: repr(value) for name, value in self.get_params().items()}
        changed = [f"{name}={value}" for name, value in given.items() if value != repr(usual[name].default)]
        return f"HDBSCAN({', '.join(changed)})"


def _table(X: ArrayLike, asked: Parameters) -> NDArray[Any]:
    table = table_of(
        X, takes_text=asked.metric == "hamming", gap=np.inf if asked.metric == "precomputed" else 0
    )
    labels = column_labels(X) if asked.metric == "haversine" and table.shape[1] == 2 else None
    return table[:, ::-1] if labels and longitude_first(labels) else table


def _feature_names(X: object) -> list[str] | None:
    """A frame's, if all are text."""
    labels = column_labels(X)
    return labels if labels and all(isinstance(label, str) for label in getattr(X, "columns", ())) else None
