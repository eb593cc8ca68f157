"""HDBSCAN as an estimator by scikit-learn's conventions, which does not need scikit-learn."""

import inspect
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallytree.errors import InputError, quoted
from tallytree.graphs.api import spanning_tree
from tallytree.graphs.cut import cut
from tallytree.graphs.points import Metric, Points
from tallytree.graphs.query_options import ClusterSelection, CutOptions
from tallytree.graphs.tree import SpanningTree
from tallytree.options import BackendChoice


class HDBSCAN:
    """Density clusters of points, exact and the same on every back end.

    Args:
        min_cluster_size: The fewest points that make a cluster.
        min_samples: A point's density is measured by its distance to its this-many-th nearest point, itself
            included. By default `min_cluster_size`.
        metric: As for `Points`.
        backend: `auto`, `cuda` or `cpu`.
        cluster_selection: `eom` takes the most stable clusters, and `leaf` the smallest.

    After `fit`, `labels_` has each point's cluster, from 0 for the largest, or -1 for noise. `probabilities_`
    says how strongly it belongs there, and `tree_` is the spanning tree, which can be cut again.

    >>> tt.HDBSCAN(min_cluster_size=3).fit_predict([[0], [1], [2], [50], [51], [52], [200]]).tolist()
    [0, 0, 0, 1, 1, 1, -1]
    """

    labels_: NDArray[np.int64]
    probabilities_: NDArray[np.float64]
    tree_: SpanningTree
    n_features_in_: int

    def __init__(
        self,
        min_cluster_size: int = 5,
        min_samples: int | None = None,
        metric: Metric = "euclidean",
        backend: BackendChoice = "auto",
        *,
        cluster_selection: ClusterSelection = "eom",
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.metric = metric
        self.backend = backend
        self.cluster_selection = cluster_selection

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the points, and return this estimator with its `labels_`, `probabilities_` and `tree_`.

        Args:
            X: An array or a frame with one point in each row.
            y: Not used. scikit-learn's pipelines pass it.

        >>> model = tt.HDBSCAN(min_cluster_size=3).fit([[0], [1], [2], [50], [51], [52], [200]])
        >>> model.labels_.tolist()
        [0, 0, 0, 1, 1, 1, -1]
        """
        cutting = CutOptions.parse(
            {"min_cluster_size": self.min_cluster_size, "cluster_selection": self.cluster_selection}
        )
        points = Points(X, self.metric)
        min_samples = self.min_cluster_size if self.min_samples is None else self.min_samples
        self.tree_ = spanning_tree(points, backend=self.backend, min_samples=min_samples)
        clusters = cut(self.tree_.forest, cutting)
        assert clusters.strengths is not None
        self.labels_, self.probabilities_ = clusters.labels, clusters.strengths
        self.n_features_in_ = points.coordinates.shape[1]
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> NDArray[np.int64]:
        """Cluster the points, and return each one's cluster, or -1 for noise.

        Args:
            X: An array or a frame with one point in each row.
            y: Not used. scikit-learn's pipelines pass it.

        >>> tt.HDBSCAN(min_cluster_size=2).fit_predict([[0], [1], [50], [51], [52]]).tolist()
        [1, 1, 0, 0, 0]
        """
        return self.fit(X).labels_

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

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type="clusterer", target_tags=TargetTags(required=False))

    def __repr__(self) -> str:
        return f"HDBSCAN({', '.join(f'{name}={value!r}' for name, value in self.get_params().items())})"
