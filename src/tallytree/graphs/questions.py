"""What can be asked of a finished tree, and the answers as the service and `--json` give them."""

import math
from contextlib import suppress
from typing import Any, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from tallytree.graphs.report import EDGES_IN_REPORT, Edge, Uniqueness
from tallytree.options import Options
from tallytree.questions import Question, Requirement

POINTS_HAVE_NO_UNIQUENESS = (
    "uniqueness is checked against a list of edges, and points have none; give their distances as a matrix"
)
REQUIRED_EDGES_MISLEAD = (
    "it keeps required edges whatever they weigh, so its clusters and bottlenecks would not be the graph's; "
    "find the tree again without required"
)
EDGE_LIST = Requirement("edge_list", POINTS_HAVE_NO_UNIQUENESS)
BY_WEIGHT = Requirement("by_weight", REQUIRED_EDGES_MISLEAD)
_LONGEST_PAGE = 100_000


class CutOptions(Options):
    """With neither option, each component is one cluster."""

    num_clusters: int | None = Field(None, ge=1, description="Cut the tree into this many clusters.")
    threshold: int | float | None = Field(
        None, description="Cut the edges that are heavier than this; in a maximum tree, the lighter ones."
    )

    @property
    def asked(self) -> bool:
        return self.num_clusters is not None or self.threshold is not None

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
        if self.num_clusters is not None and self.threshold is not None:
            raise ValueError("num_clusters and threshold each decide the cut; give only one")
        return self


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
    cluster: int


class CutReport(BaseModel, defer_build=True):
    num_clusters: int
    num_vertices: int
    num_singletons: int = Field(description="How many clusters have one vertex.")
    sizes: list[int] = Field(description=f"Of the first {EDGES_IN_REPORT:,} clusters. The largest is 0.")
    threshold: int | float | None = Field(description="As asked, or else the weakest edge that was kept.")
    next_weight: int | float | None = Field(description="The weight at which two more clusters would merge.")
    min_weight: int | float | None = Field(description="Of the whole tree's edges.")
    max_weight: int | float | None
    offset: int
    labels: list[Label] = Field(description="A page of the vertices, in the graph's order.")
    warnings: list[str]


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
        "Cut the tree into single-linkage clusters",
        CutPage,
        CutReport,
        description="With neither `num_clusters` nor `threshold`, each component is one cluster.",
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
