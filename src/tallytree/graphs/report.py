"""A spanning tree's result, as the service and `--json` give it."""

from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from tallytree.graphs.options import TreeOptions
from tallytree.io.reading import Reading

if TYPE_CHECKING:
    import pyarrow as pa

EDGES_IN_REPORT = 1000
GRAPHS_IN_REPORT = 100
_FEWEST_OF_ALL_PAIRS = 10  # a smaller network may have them all by chance
_REACHABILITY = "mutual reachability"
NOT_BY_WEIGHT = (
    "it keeps required edges whatever they weigh, or joins sites alone, so its clusters and bottlenecks "
    "would not be the graph's; find the tree again without required or sites"
)

InGraph = Annotated[
    str | None,
    Field(exclude_if=lambda name: name is None, description="Under graph_column, the graph that it is in."),
]


class Measure(NamedTuple):
    """What a tree's weights are."""

    name: str = "weight"
    unit: str = ""  # with a space in front
    compares: bool = False  # whether they say how far two samples differ, so that 0 means the same

    @property
    def by_density(self) -> bool:
        return self.name == _REACHABILITY

    def with_density(self) -> "Measure":
        return self._replace(name=_REACHABILITY)

    @classmethod
    def of(
        cls,
        options: TreeOptions,
        reading: Reading | None,
        column: str | None,
        unit: str | None,
        size: tuple[int, int],
    ) -> "Measure":
        """`size` is the graph's number of vertices and of edges."""
        name = "distance" if unit else column or "weight"
        by_density = (options.min_samples or 1) > 1
        layout = reading and reading.layout
        is_matrix = layout == "distances" or (layout == "edges" and _are_all_pairs(*size))
        compares = options.metric == "hamming" or is_matrix
        return cls(
            _REACHABILITY if by_density else name,
            f" {unit}" if unit else "",
            compares and not options.maximum,
        )


def _are_all_pairs(count: int, num_edges: int) -> bool:
    """As in a matrix that is written a cell to a row: whole or one triangle, with or without its diagonal."""
    pairs = count * (count - 1) // 2
    return count >= _FEWEST_OF_ALL_PAIRS and num_edges in (pairs, pairs + count, 2 * pairs, 2 * pairs + count)


class Edge(BaseModel, defer_build=True):
    index: int = Field(description="The edge's position in the input, from 0.")
    source: str
    target: str
    weight: int | float
    graph: InGraph = None
    required: bool | None = Field(
        None, exclude_if=lambda mark: mark is None, description="Present where the graph marks edges so."
    )


def edges_of(table: "pa.Table") -> list[Edge]:
    return [Edge(**row) for row in table.to_pylist()]


class Swap(BaseModel, defer_build=True):
    """Two edges of equal weight, whose exchange gives another tree."""

    remove: Edge
    add: Edge


class Uniqueness(BaseModel, defer_build=True):
    unique: bool = Field(description="False where another tree has the same total weight.")
    swap: Swap | None

    def __bool__(self) -> bool:
        return self.unique


class Completion(BaseModel, defer_build=True):
    """The edges that were required, and what it takes to complete them."""

    new_weight: int | float = Field(description="The weight of the tree's edges that were not required.")
    num_new_edges: int
    required_weight: int | float = Field(description="The weight of the tree's required edges.")
    num_required_edges: int = Field(description="How many of the tree's edges were required.")
    num_spare_edges: int = Field(description="Required edges that close a cycle, and so are in no tree.")
    spare_edges: list[Edge] = Field(description=f"The first {EDGES_IN_REPORT:,} of those.")


class Sites(BaseModel, defer_build=True):
    """The vertices that had to be joined."""

    num_sites: int
    names: list[str] = Field(description=f"The first {EDGES_IN_REPORT:,} of them.")
    num_unreached: int = Field(description="How many have no route to the largest group of sites.")
    unreached: list[str] = Field(description=f"The first {EDGES_IN_REPORT:,} of those.")
    proven_lightest: bool = Field(
        description="Whether lower_bound meets the total: exactly for integers, to nine digits for floats."
    )


class GraphTotals(BaseModel, defer_build=True):
    """One graph of many, and its forest."""

    graph: str
    vertices: int
    components: int
    total_weight: int | float


class TreeReport(BaseModel, defer_build=True):
    num_vertices: int
    num_edges: int
    num_components: int
    num_tree_edges: int
    total_weight: int | float
    weight_column: str | None = Field(
        None, description="The column or attribute that the total sums, where the file names one."
    )
    weight_unit: str | None = Field(
        None, description="Of lengths: km on the globe, or a projection's own unit, such as m or ft."
    )
    edges: list[Edge] = Field(description=f"The tree's first {EDGES_IN_REPORT:,} edges, by index.")
    num_graphs: int | None = Field(None, description="Under graph_column. The other totals cover all graphs.")
    graphs: list[GraphTotals] | None = Field(
        None, description=f"Under graph_column, the first {GRAPHS_IN_REPORT} graphs, in the file's order."
    )
    completion: Completion | None = Field(None, description="Where the graph marks required edges.")
    sites: Sites | None = Field(None, description="Where only some vertices had to be joined.")
    lower_bound: int | float | None = Field(
        None, description="With sites: no tree that joins them, and keeps any required edges, is lighter."
    )
    uniqueness: Uniqueness | None = Field(None, description="For a small graph; ask for it of a large one.")
    algorithm: str = Field(description="The algorithm that ran.")
    options: TreeOptions = Field(description="The options as they were applied.")
    reading: Reading | None
    warnings: list[str]
    backend: Literal["cuda", "cpu"]
    backend_reason: str
    fell_back: bool = Field(description="Whether a GPU was tried first, and was too small or failed.")
    timings: dict[str, float] = Field(description="Seconds for each stage.")

    @property
    def measure(self) -> Measure:
        size = self.num_vertices, self.num_edges
        return Measure.of(self.options, self.reading, self.weight_column, self.weight_unit, size)

    def headline(self) -> str:
        """The outcome in a few words."""
        total = (
            f"{self.total_weight:,}" if isinstance(self.total_weight, int) else f"{self.total_weight:,.8g}"
        )
        return f"Total {self.measure.name}: {total}{self.measure.unit}"
