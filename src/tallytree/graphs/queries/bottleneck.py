"""The tree's path between two vertices. No route in the graph has a stronger weakest edge."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from tallytree.arguments import check_slice
from tallytree.graphs.finished import BY_WEIGHT, FinishedTree
from tallytree.graphs.query_options import Page
from tallytree.graphs.report import EDGES_IN_REPORT, Edge, edges_of
from tallytree.queries import Query

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray

    from tallytree.graphs.forest import Forest


class PathPage(Page, coerce_numbers_to_str=True):
    """The ends of a path, and which of its edges to list."""

    source: str = Field(description="The name of the vertex where the path starts.")
    target: str = Field(description="The name of the vertex where it ends.")
    graph: str | None = Field(None, description="Under graph_column, the graph that both are in.")


class BottleneckReport(BaseModel, defer_build=True):
    source: str
    target: str
    connected: bool
    weakest: Edge | None = Field(description="The path's heaviest edge; in a maximum tree, its lightest.")
    num_edges: int
    offset: int
    edges: list[Edge] = Field(description="A page of the path's edges, in order and turned to follow it.")


@dataclass(frozen=True, eq=False, repr=False)
class Bottleneck:
    """What `SpanningTree.bottleneck` returns: the tree's path from `source` to `target`.

    >>> path = tt.spanning_tree(tt.read_graph("examples/cables.csv")).bottleneck("mill", "gate")
    >>> path.connected, path.weakest.source, path.weakest.target
    (True, 'well', 'orchard')
    """

    source: str
    target: str
    _forest: "Forest"
    _vertices: "NDArray[np.int32]"
    _places: "NDArray[np.int32]"

    @property
    def connected(self) -> bool:
        """Whether any route joins the two vertices."""
        return len(self._vertices) > 0

    @property
    def vertices(self) -> list[str]:
        """The names along the path. Empty where there is no route."""
        return list(self._forest.graph.names_of(self._vertices).to_pylist())

    @property
    def edge_indices(self) -> "NDArray[np.int64]":
        """The edges' positions in the input, in the order of the path."""
        return self._forest.indices[self._places]

    @cached_property
    def weakest(self) -> Edge | None:
        """The heaviest edge, or in a maximum tree the lightest."""
        if not len(self._places):
            return None
        step = self._forest.weakest(self._places)
        return edges_of(self.edge_table(step, step + 1))[0]

    def edge_table(self, start: int = 0, stop: int | None = None) -> "pa.Table":
        """The path's edges in order, as an Arrow table. Each edge is turned to follow the path.

        Args:
            start: The first edge to give, from 0.
            stop: The edge to stop before, as in a slice.

        >>> path = tt.spanning_tree(tt.read_graph("examples/cables.csv")).bottleneck("mill", "gate")
        >>> path.edge_table()["weight"].to_pylist()
        [120, 150, 180, 95]
        """
        check_slice(start, stop)
        table, names_of = self._forest.edge_table(self._places[start:stop]), self._forest.graph.names_of
        table = table.set_column(1, "source", names_of(self._vertices[:-1][start:stop]))
        return table.set_column(2, "target", names_of(self._vertices[1:][start:stop]))

    def report(self, offset: int = 0, limit: int = EDGES_IN_REPORT) -> BottleneckReport:
        """The path as the model that the service gives.

        Args:
            offset: How many of its edges to skip.
            limit: The most edges to list.

        >>> path = tt.spanning_tree(tt.read_graph("examples/cables.csv")).bottleneck("mill", "gate")
        >>> [edge.target for edge in path.report(limit=2).edges]
        ['barn', 'well']
        """
        return BottleneckReport(
            source=self.source,
            target=self.target,
            connected=self.connected,
            weakest=self.weakest,
            num_edges=len(self._places),
            offset=offset,
            edges=edges_of(self.edge_table(offset, offset + limit)),
        )

    def __repr__(self) -> str:
        if not self.connected:
            return f"<Bottleneck: {self.source!r} and {self.target!r} are not connected>"
        return f"<Bottleneck: {len(self._places):,} edges, the weakest {self.weakest!r}>"


def bottleneck(forest: "Forest", source: object, target: object, graph: object) -> Bottleneck:
    forest.check_by_weight("bottlenecks")
    ends = forest.vertex(source, "source", graph), forest.vertex(target, "target", graph)
    return Bottleneck(str(source), str(target), forest, *forest.path(*ends))


def _answer(tree: FinishedTree, asked: PathPage) -> BottleneckReport:
    path = bottleneck(tree.load_forest(), asked.source, asked.target, asked.graph)
    return path.report(asked.offset, asked.limit)


QUERY = Query(
    "bottleneck",
    "Find the route between two vertices whose weakest edge is the strongest",
    PathPage,
    BottleneckReport,
    _answer,
    needs=BY_WEIGHT,
    light=True,
)
