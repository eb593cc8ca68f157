"""The options of a spanning tree: how its file is read, and which tree is wanted."""

from typing import Literal, Self

from pydantic import Field, model_validator

from tallytree.errors import InputError
from tallytree.graphs.graph_options import GraphOptions
from tallytree.options import BackendOptions

Algorithm = Literal["auto", "boruvka", "kruskal", "bitonic_kruskal", "serial_kruskal"]


class TreeRules(BackendOptions):
    algorithm: Algorithm = Field("auto", description="All algorithms return the same tree.")
    maximum: bool = Field(
        False,
        title="Maximum tree: keep the heaviest edges",
        description="Find the heaviest tree instead of the lightest.",
    )
    min_samples: int | None = Field(
        None,
        title="Neighbours that measure density",
        ge=1,
        description="For points or a matrix of distances: no edge is shorter than its ends' distances to "
        "their this-many-th nearest point, themselves included. This gives HDBSCAN's tree.",
    )

    @property
    def required_backend(self) -> Literal["cuda", "cpu"] | None:
        """The back end that the algorithm needs, where only one has it."""
        if self.algorithm == "bitonic_kruskal":
            return "cuda"
        return "cpu" if self.algorithm == "serial_kruskal" else None

    @model_validator(mode="after")
    def _backend_has_algorithm(self) -> Self:
        if self.required_backend and self.backend not in ("auto", self.required_backend):
            raise ValueError(
                f"algorithm={self.algorithm} runs only with backend={self.required_backend}, "
                f"not backend={self.backend}; set either one to auto"
            )
        if self.maximum and (self.min_samples or 1) > 1:
            remedy = "leave min_samples or maximum unset"
            raise InputError("density has no use in a maximum tree", option="min_samples", remedy=remedy)
        return self


class TreeOptions(GraphOptions, TreeRules):
    """All options of a spanning-tree job."""
