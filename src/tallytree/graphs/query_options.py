"""What can be asked of a finished tree, and the answers as the service and `--json` give them."""

import math
from contextlib import suppress
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from tallytree.graphs.report import EDGES_IN_REPORT, Edge, Uniqueness
from tallytree.options import Options
from tallytree.queries import Question, Requirement

POINTS_HAVE_NO_UNIQUENESS = (
    "uniqueness is checked against a list of edges, and points have none; give their distances as a matrix"
)
REQUIRED_EDGES_MISLEAD = (
    "it keeps required edges whatever they weigh, so its clusters and bottlenecks would not be the graph's; "
    "find the tree again without required"
)
EDGE_LIST = Requirement("edge_list", POINTS_HAVE_NO_UNIQUENESS)
BY_WEIGHT = Requirement("by_weight", REQUIRED_EDGES_MISLEAD)
POSITIONS = Requirement("positions", "its vertices have no positions on a plane or on the globe")
_LONGEST_PAGE = 100_000
_CUTS = ("num_clusters", "threshold", "min_cluster_size")

ClusterSelection = Literal["eom", "leaf"]


class CutOptions(Options):
    """With no option, each component is one cluster."""

    num_clusters: int | None = Field(
        None, title="Clusters", ge=1, description="Cut the tree into this many clusters."
    )
    threshold: int | float | None = Field(
        None, description="Cut the edges that are heavier than this; in a maximum tree, the lighter ones."
    )
    min_cluster_size: int | None = Field(
        None,
        title="Smallest dense cluster",
        ge=2,
        description="Choose clusters of at least this size by density, as HDBSCAN does. Noise is -1.",
    )
    cluster_selection: ClusterSelection | None = Field(
        None,
        description="With min_cluster_size: eom, the default, takes the most stable, and leaf the smallest.",
    )

    @property
    def asked(self) -> bool:
        return any(getattr(self, name) is not None for name in _CUTS)

    @field_validator("threshold", mode="before")
    @classmethod
    def _finite(cls, value: Any) -> int | float | None:
        """Integers stay exact, NumPy's too."""
        if value is None:
            return None
        with suppress(TypeError, ValueError, OverflowError):
            if math.isfinite(number := float(value)):
                with suppress(ValueError):
                    return int(str(value))
                return number
        raise ValueError("it must be a finite number")

    @model_validator(mode="after")
    def _one_cut(self) -> Self:
        if len(given := [name for name in _CUTS if getattr(self, name) is not None]) > 1:
            raise ValueError(f"{' and '.join(given)} each decide the cut; give only one")
        if self.cluster_selection and self.min_cluster_size is None:
            raise ValueError("cluster_selection has no use without min_cluster_size")
        return self


class PictureOptions(CutOptions):
    with_weights: bool = Field(
        False,
        title="Show the weights",
        description="Write each edge's weight beside it, if the tree is small.",
    )


class RowOptions(Options):
    with_coordinates: bool = Field(
        False, title="Add the ends’ coordinates", description="Add the coordinates of each edge's two ends."
    )


class SaveOptions(PictureOptions, RowOptions):
    """All that any download of a tree takes."""


class Page(Options):
    offset: int = Field(0, ge=0, description="How many rows to skip.")
    limit: int = Field(EDGES_IN_REPORT, ge=0, le=_LONGEST_PAGE, description="The most rows to give.")


class CutPage(Page, CutOptions):
    """A cut, and which of its vertices to list."""


class PathPage(Page):
    """The ends of a path, and which of its edges to list."""

    source: str = Field(description="The name of the vertex where the path starts.")
    target: str = Field(description="The name of the vertex where it ends.")


class Label(BaseModel, defer_build=True):
    vertex: str
    cluster: int = Field(description="-1 is noise.")
    strength: float | None = Field(
        None,
        exclude_if=lambda own: own is None,
        description="Under min_cluster_size, how firmly it belongs, to 1.",
    )


class Cluster(BaseModel, defer_build=True):
    size: int
    colour: str = Field(description="As in the pictures.")
    members: list[str] = Field(description="Its first few vertices.")


class CutReport(BaseModel, defer_build=True):
    num_clusters: int
    num_vertices: int
    num_singletons: int = Field(description="How many clusters have one vertex.")
    num_noise: int = Field(0, description="Under min_cluster_size, how many vertices are in no cluster.")
    sizes: list[int] = Field(description=f"Of the first {EDGES_IN_REPORT:,} clusters. The largest is 0.")
    threshold: int | float | None = Field(description="As asked, or else the weakest edge that was kept.")
    next_weight: int | float | None = Field(description="The weight at which two more clusters would merge.")
    min_weight: int | float | None = Field(description="Of the whole tree's edges.")
    max_weight: int | float | None
    offset: int
    labels: list[Label] = Field(description="A page of the vertices, in the graph's order.")
    warnings: list[str]
    largest: list[Cluster] = Field(
        [], description="The first clusters, as many as have a colour of their own."
    )
    steps: list[int | float] = Field(
        [],
        description="Up to 100 thresholds, rising. They lie closest where the clusters are few.",
    )


class BottleneckReport(BaseModel, defer_build=True):
    source: str
    target: str
    connected: bool
    weakest: Edge | None = Field(description="The path's heaviest edge; in a maximum tree, its lightest.")
    num_edges: int
    offset: int
    edges: list[Edge] = Field(description="A page of the path's edges, in order and turned to follow it.")


QUESTIONS = (
    CLUSTERS := Question(
        "clusters",
        "Cut the tree into clusters, by weight or by density",
        CutPage,
        CutReport,
        description=(
            "Without `num_clusters`, `threshold` or `min_cluster_size`, each component is one cluster."
        ),
        needs=BY_WEIGHT,
        light=True,
    ),
    BOTTLENECK := Question(
        "bottleneck",
        "Find the route between two vertices whose weakest edge is the strongest",
        PathPage,
        BottleneckReport,
        needs=BY_WEIGHT,
        light=True,
    ),
    UNIQUENESS := Question(
        "uniqueness", "Say whether another tree has the same weight", Options, Uniqueness, needs=EDGE_LIST
    ),
)
