"""What a tree's queries are answered from, in the library and on a worker."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from tallytree.graphs.options import TreeRules
from tallytree.graphs.report import NOT_BY_WEIGHT, TreeReport
from tallytree.queries import Requirement

if TYPE_CHECKING:
    from tallytree.graphs.forest import Forest
    from tallytree.graphs.graph import Graph
    from tallytree.graphs.points import Points

EDGE_LIST = Requirement(
    "edge_list",
    "uniqueness is checked for the tree of all vertices against a list of edges, and points have none; "
    "give edges or a matrix of distances, without min_samples or sites",
)
BY_WEIGHT = Requirement("by_weight", NOT_BY_WEIGHT)
# The same trait, since jobs that are stored already have no other.
DENDROGRAM = Requirement(
    BY_WEIGHT.name,
    "it would not be one graph's by weight alone; find one graph's tree without required, sites "
    "or graph_column",
    unless="graphs",
)
GRAPHS = Requirement("graphs", "it is one graph's; set graph_column to the column that tells several apart")
POSITIONS = Requirement("positions", "its vertices have no positions on a plane or on the globe")


@dataclass(frozen=True)
class FinishedTree:
    """A worker reads each part from what the job stored, so each is loaded only if it is used."""

    traits: Collection[str]
    rules: TreeRules  # for another search
    load_report: Callable[[], TreeReport]
    load_forest: Callable[[], "Forest"]
    load_input: Callable[[], "Graph | Points"]
    # Takes the CPU seconds of the work ahead, so that the quick worker can pass long work on.
    expect: Callable[[float], None] = lambda seconds: None

    noun: ClassVar[str] = "tree"
