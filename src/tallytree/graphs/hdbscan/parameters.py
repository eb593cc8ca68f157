"""The estimator's parameters, as `fit` checks them."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import Field

from tallytree.graphs.query_options import ClusterSelection, CutOptions
from tallytree.options import BackendOptions

Centres = Literal["centroid", "medoid", "both"]
NeighbourSearch = Literal["auto", "brute", "kd_tree", "ball_tree"]


class Parameters(BackendOptions):
    min_cluster_size: int = Field(ge=2)
    min_samples: int | None = Field(ge=1)
    cluster_selection_epsilon: float = Field(ge=0, allow_inf_nan=False)
    max_cluster_size: int | None = Field(ge=1)
    metric: str | Callable[..., float]
    metric_params: dict[str, Any] | None
    alpha: float = Field(gt=0, allow_inf_nan=False)
    algorithm: NeighbourSearch
    leaf_size: int = Field(ge=1)
    n_jobs: int | None
    cluster_selection_method: ClusterSelection
    allow_single_cluster: bool
    store_centers: Centres | None
    copies: bool | Literal["warn"] = Field(alias="copy")  # a model has a method of that name
    prediction_data: bool

    @property
    def samples(self) -> int:
        return self.min_samples or self.min_cluster_size

    @property
    def cut(self) -> CutOptions:
        own = self.model_dump(
            include={"min_cluster_size", "cluster_selection_epsilon", "allow_single_cluster"}
        )
        return CutOptions.parse(own | {"cluster_selection": self.cluster_selection_method})
