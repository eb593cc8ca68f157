"""A spanning forest, and what follows from it."""

from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from typing import Any, Unpack

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.arguments import check_slice, checked_path
from tallytree.graphs.base_graph import on_map
from tallytree.graphs.cut import cut
from tallytree.graphs.dendrogram import Dendrogram
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.exports import dendrogram_download, save, tree_download
from tallytree.graphs.finished import BY_WEIGHT, EDGE_LIST, GRAPHS, POSITIONS, FinishedTree
from tallytree.graphs.forest import Forest, edge_table, subgraph
from tallytree.graphs.graph import Graph
from tallytree.graphs.options import TreeOptions, TreeRules
from tallytree.graphs.points import Points
from tallytree.graphs.queries import QUERIES, uniqueness
from tallytree.graphs.queries.bottleneck import Bottleneck, bottleneck
from tallytree.graphs.query_options import ColumnOptions, CutOptions, SaveOptions
from tallytree.graphs.report import (
    EDGES_IN_REPORT,
    GRAPHS_IN_REPORT,
    Completion,
    Measure,
    Sites,
    TreeReport,
    Uniqueness,
    edges_of,
)
from tallytree.graphs.search.density_search import density_forest, is_matrix, with_density
from tallytree.graphs.sites import doubts, sites_of
from tallytree.graphs.totals import graph_table, graph_totals, total_of
from tallytree.io.reading import Reading, assumed_in, caveats
from tallytree.kernels.backend import Backend
from tallytree.keywords import ColumnKeywords, CutKeywords, SaveKeywords
from tallytree.notebook import MOST_ROWS, summary_html
from tallytree.options import lists_options
from tallytree.queries import named
from tallytree.words import counted

# Up to this many edges and vertices, a second search adds a millisecond or two to a report.
_LARGEST_CHECKED_UNASKED = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class SpanningTree:
    """What `spanning_tree` returns: one tree for each component, isolated vertices included.

    Attributes:
        graph: The graph or the points that were given.
        edge_indices: The positions of the tree's edges in the input, ascending.
        options: The options as they were applied.
        algorithm: The one that ran.
        backend: Where it ran: `cuda` or `cpu`.
        backend_reason: Why it ran there.
        fell_back: Whether the CPU took over from a GPU that was too small or failed.
        timings: The seconds that each stage took.
        lower_bound: With sites, no tree that joins them is lighter than this. Otherwise None.

    >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
    >>> tree.total_weight, tree.weight_column, tree.num_components
    (545, 'metres', 1)
    """

    graph: Graph | Points
    edge_indices: NDArray[np.int64]  # positions in the input, ascending
    options: TreeOptions
    algorithm: str  # the one that ran
    backend: Backend
    backend_reason: str
    fell_back: bool
    timings: dict[str, float]
    lower_bound: int | float | None = None
    _pairs: Graph | None = None  # for points, and under min_samples: the pairs that the tree joins

    @property
    def num_components(self) -> int:
        """How many separate trees there are. 1 means that the graph is connected, or that its sites are."""
        if self.graph.sites is not None:
            return self.forest.num_components
        return self.graph.num_vertices - len(self.edge_indices)

    @property
    def reading(self) -> Reading | None:
        """How the file was read, and what was assumed. None if there was no file."""
        return self.graph.reading

    @property
    def warnings(self) -> list[str]:
        """What was unusual in the input, and what is not sure of the tree."""
        warnings = [*self.graph.warnings, *doubts(self.sites, self.total_weight, self.lower_bound)]
        if not (self.completion and self.completion.num_spare_edges):
            return warnings
        return [
            *warnings,
            f"{self.completion.num_spare_edges:,} of the required edges close a cycle among the others; "
            "the tree and its total leave them out as spare, and the new edges are the same either way",
        ]

    @cached_property
    def total_weight(self) -> int | float:
        """Exact for integers, and rounded once for floats. A sum too large for a float is an int."""
        if graph := self._edge_list:
            return total_of(graph.weights[self.edge_indices])
        return total_of(self.forest.graph.weights)

    @property
    def weight_column(self) -> str | None:
        """The column or attribute that the total sums, where the file names one."""
        columns = self.reading.columns if self.reading else []
        return next((column.header for column in columns if column.role == "weight"), None) or None

    @property
    def weight_unit(self) -> str | None:
        """`km` for lengths on the globe, a projection's own unit such as `m` or `ft`, and otherwise None."""
        return self.graph.unit

    @cached_property
    def completion(self) -> Completion | None:
        """Where edges are required, or points are joined already: those edges, and the new ones apart."""
        if self.graph.required is None or (built := self.forest.graph.required) is None:
            return None
        graph, weights, spare = self._edge_list or self.forest.graph, self.forest.graph.weights, np.arange(0)
        if graph is self.graph:
            spare = np.setdiff1d(
                np.flatnonzero(self.graph.required), self.edge_indices[built], assume_unique=True
            )
        return Completion(
            new_weight=total_of(weights[~built]),
            num_new_edges=int((~built).sum()),
            required_weight=total_of(weights[built]),
            num_required_edges=int(built.sum()),
            num_spare_edges=len(spare),
            spare_edges=edges_of(edge_table(graph, spare[:EDGES_IN_REPORT], spare[:EDGES_IN_REPORT])),
        )

    @cached_property
    def sites(self) -> Sites | None:
        """With sites: their names, those that cannot be reached, and whether no tree is lighter."""
        return (
            None if self.lower_bound is None else sites_of(self.forest, self.total_weight, self.lower_bound)
        )

    @cached_property
    def forest(self) -> Forest:
        """The tree without the rest of its graph. For tallytree's own use."""
        graph, pairs = self.graph, self._pairs
        if isinstance(graph, Graph):
            own, geographic = pairs or subgraph(graph, self.edge_indices), graph.geographic
        else:
            assert pairs is not None
            own = Graph(
                pairs.sources,
                pairs.targets,
                pairs.weights,
                names=pairs.names,
                required=pairs.required,
                positions=graph.positions,
                sites=graph.sites,
            )
            on_map(own, graph.crs)
            geographic = graph.latitude_first
        forest = Forest(own, self.edge_indices, self.options.maximum, geographic, self._measure)
        of_edges = isinstance(graph, Graph) and not is_matrix(graph.reading)
        return with_density(forest, self.options, of_edges, partial(density_forest, graph, self.options))

    def edge_table(self, start: int = 0, stop: int | None = None) -> pa.Table:
        """The tree's edges as an Arrow table, with the columns index, source, target and weight.

        Under `graph_column`, a column `graph` follows.

        Args:
            start: The first edge to give, from 0.
            stop: The edge to stop before, as in a slice.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> tree.edge_table(stop=1).to_pylist()
        [{'index': 0, 'source': 'mill', 'target': 'barn', 'weight': 120}]
        """
        check_slice(start, stop)
        if graph := self._edge_list:
            return edge_table(graph, self.edge_indices[start:stop], self.edge_indices[start:stop])
        return self.forest.edge_table(slice(start, stop))

    def graph_table(self, start: int = 0, stop: int | None = None) -> pa.Table:
        """Under `graph_column`, an Arrow table of each graph's vertices, components and total_weight.

        Args:
            start: The first graph to give, from 0 in the file's order.
            stop: The graph to stop before, as in a slice.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/farms.csv", graph_column="farm"))
        >>> tree.graph_table(stop=1).to_pylist()
        [{'graph': 'north', 'vertices': 3, 'components': 1, 'total_weight': 270}]
        """
        check_slice(start, stop)
        return graph_table(self.forest.graph, start, stop)

    @lists_options(CutOptions)
    def clusters(self, **options: Unpack[CutKeywords]) -> NDArray[np.int64]:
        """Each vertex's cluster. Clusters count from 0, the largest first.

        Args:
            **options: One of `num_clusters`, `threshold` and `min_cluster_size`. With none, each component
                is a cluster.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> tree.clusters(threshold=150).tolist()
        [0, 0, 0, 1, 1]
        """
        return cut(self.forest, CutOptions.parse(options)).labels

    @lists_options(ColumnOptions)
    def cluster_table(self, **options: Unpack[ColumnKeywords]) -> pa.Table:
        """The clusters as an Arrow table, with the columns vertex and cluster.

        Under `graph_column`, a column `graph` comes first.

        Args:
            **options: As for `clusters`. Under `min_cluster_size`, a third column has the strength with which
                each vertex belongs, up to 1. A list of thresholds gives a column for each.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> tree.cluster_table(num_clusters=2).to_pydict()
        {'vertex': ['mill', 'barn', 'well', 'gate', 'orchard'], 'cluster': [0, 0, 0, 1, 1]}
        >>> tree.cluster_table(threshold=[100, 150]).column_names
        ['vertex', 'cluster_100', 'cluster_150']
        """
        from tallytree.graphs.exports.tables import cluster_columns

        return cluster_columns(
            [cut(self.forest, each) for each in ColumnOptions.parse(options).each(CutOptions)]
        )

    def linkage(self) -> NDArray[np.float64]:
        """The single-linkage matrix, for SciPy's `dendrogram` and `fcluster`.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> tree.linkage()[:, 2].tolist()  # the height of each merge
        [95.0, 120.0, 150.0, 180.0]
        """
        return Dendrogram.of(self.forest).linkage()

    def bottleneck(self, source: str | int, target: str | int, graph: str | int | None = None) -> Bottleneck:
        """The tree's path between two vertices. No route in the graph has a lighter heaviest edge.

        In a maximum tree, no route has a heavier lightest edge.

        Args:
            source: The name of the vertex where the path starts. Without names, its number.
            target: The name of the vertex where it ends.
            graph: Under `graph_column`, the name of the graph that both are in.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> path = tree.bottleneck("mill", "gate")
        >>> path.vertices, path.weakest.weight
        (['mill', 'barn', 'well', 'orchard', 'gate'], 180)
        """
        return bottleneck(self.forest, source, target, graph)

    def uniqueness(self) -> Uniqueness:
        """Check whether another tree has the same total weight. This takes a second search.

        Returns:
            `unique` and, where that is false, a `swap`: an edge to `remove` and one to `add`.

        Raises:
            InputError: The tree is one of points.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> tree.uniqueness().unique
        True
        """
        return uniqueness.QUERY.ask(self.finished(), {})

    def ask(self, query: str, /, **parameters: object) -> Any:
        """Answer a query with the model that the service gives, as the client's `ask` does.

        Args:
            query: Its name, such as `clusters`, `bottleneck` or `uniqueness`.
            **parameters: The query's own, such as `threshold` for `clusters`.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> tree.ask("clusters", threshold=150).sizes
        [3, 2]
        """
        return named(query, QUERIES).ask(self.finished(), parameters)

    def to_arrow(self) -> pa.Table:
        """The input's own rows for the tree's edges as an Arrow table, or `edge_table()` if it had none.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> tree.to_arrow().column_names
        ['from', 'to', 'metres']
        """
        return self.edge_rows.typed()

    def to_pandas(self) -> Any:
        """`to_arrow()` as a DataFrame, indexed by the edges' positions in the input.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> tree.to_pandas()["metres"].to_dict()
        {0: 120, 2: 150, 5: 180, 6: 95}
        """
        return self.to_arrow().to_pandas(ignore_metadata=True).set_axis(self.edge_indices)

    def to_scipy(self) -> Any:
        """A `csr_array` that holds each edge once. An edge of weight 0 is a stored zero.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> matrix = tree.to_scipy()
        >>> matrix.shape, matrix.nnz
        ((5, 5), 4)
        """
        from scipy.sparse import csr_array

        graph = self.forest.graph
        return csr_array((graph.weights, (graph.sources, graph.targets)), shape=(graph.num_vertices,) * 2)

    def to_networkx(self) -> Any:
        """A `networkx.Graph` of all vertices, or with sites of those that are used.

        Each edge has its weight and its row's other values.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> tree.to_networkx()["mill"]["barn"]["weight"]
        120
        """
        return self.edge_rows.to_networkx()

    @lists_options(SaveOptions)
    def save(self, path: str | PathLike[str], **options: Unpack[SaveKeywords]) -> None:
        """Write the tree as a table, a graph file, a map or a picture.

        Args:
            path: The file to write. Its suffix chooses the format: `.csv`, `.parquet`, `.graphml`, `.json`,
                `.gpkg`, `.geojson`, `.nwk`, `.svg`, `.png`, or `.txt` for the edges' indices. Under
                `graph_column`, a name that ends in `graphs.csv` gets `graph_table()`.
            **options: `with_coordinates` is for CSV and Parquet. A map takes a cut, and a picture all others.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> tree.save("plan.csv")
        >>> tree.save("plan.svg", threshold=150, with_weights=True)
        """
        path = checked_path(path)
        download = tree_download(path, self._has_graphs)
        save(download, self.edge_rows, SaveOptions.parse(options), path)

    @lists_options(CutOptions)
    def save_dendrogram(self, path: str | PathLike[str], **options: Unpack[CutKeywords]) -> None:
        """Write the single-linkage dendrogram.

        Args:
            path: The file to write: `.svg` or `.png` for a picture, `.nwk` for Newick, `.csv` for a linkage.
            **options: As for `clusters`. The picture marks that cut.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> tree.save_dendrogram("dendrogram.svg", num_clusters=2)
        """
        path = checked_path(path)
        save(dendrogram_download(path), self.edge_rows, CutOptions.parse(options), path)

    def report(self) -> TreeReport:
        """The result as the model that the service and `--json` give. It lists the first 1,000 edges.

        >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
        >>> tree.report().model_dump_json(include={"total_weight"})
        '{"total_weight":545}'
        """
        graph, checked = self.graph, None
        is_small = max(graph.num_edges, graph.num_vertices) <= _LARGEST_CHECKED_UNASKED
        if self._edge_list and is_small and graph.sites is None:
            rules = TreeRules.parse({"maximum": self.options.maximum, "backend": "cpu"})
            checked = uniqueness.check_uniqueness(self._edge_list, self.forest, rules)
        return TreeReport(
            num_vertices=graph.num_vertices,
            num_edges=graph.num_edges,
            num_components=self.num_components,
            num_tree_edges=len(self.edge_indices),
            total_weight=self.total_weight,
            weight_column=self.weight_column,
            weight_unit=self.weight_unit,
            edges=edges_of(self.edge_table(stop=EDGES_IN_REPORT)),
            num_graphs=self.forest.graph.num_graphs if self._has_graphs else None,
            graphs=graph_totals(self.graph_table(stop=GRAPHS_IN_REPORT)) if self._has_graphs else None,
            completion=self.completion,
            sites=self.sites,
            lower_bound=self.lower_bound,
            uniqueness=checked,
            algorithm=self.algorithm,
            options=self.options,
            reading=self.reading,
            warnings=self.warnings,
            backend=self.backend,
            backend_reason=self.backend_reason,
            fell_back=self.fell_back,
            timings=self.timings,
        )

    def finished(self) -> FinishedTree:
        """What the queries are answered from. For tallytree's own use."""
        meets = {
            EDGE_LIST: self._edge_list is not None and self.graph.sites is None,
            POSITIONS: self.forest.graph.positions is not None,
            BY_WEIGHT: self.forest.by_weight,
            GRAPHS: self._has_graphs,
        }
        traits = [requirement.name for requirement, met in meets.items() if met]
        return FinishedTree(traits, self.options, self.report, lambda: self.forest, lambda: self.graph)

    @property
    def edge_rows(self) -> EdgeRows:
        """For tallytree's own use."""
        return EdgeRows(self.forest, self.graph)

    @property
    def _measure(self) -> Measure:
        size = self.graph.num_vertices, self.graph.num_edges
        return Measure.of(self.options, self.reading, self.weight_column, self.weight_unit, size)

    @property
    def _edge_list(self) -> Graph | None:
        """The input, where the tree's edges and weights are its own."""
        return self.graph if isinstance(self.graph, Graph) and self._pairs is None else None

    @property
    def _has_graphs(self) -> bool:
        return isinstance(self.graph, Graph) and self.graph.graphs is not None

    def _repr_html_(self) -> str:
        count, kind = len(self.edge_indices), "Maximum" if self.options.maximum else "Minimum"
        title = (
            f"Network that joins {counted(self.sites.num_sites, 'site')}"
            if self.sites
            else f"{kind} spanning tree"
        )
        headline = (
            f"{title}: {count:,} edges, "
            f"total {self._measure.name if self._measure.by_density else 'weight'} "
            f"{self.total_weight}{self._measure.unit}"
        )
        edges = self.edge_table(stop=MOST_ROWS)
        notes = [f"These are the first {MOST_ROWS} edges."] * (count > MOST_ROWS)
        whole = f"The {self.forest.graph.num_graphs:,} graphs have" if self._has_graphs else "The graph has"
        notes += [f"{whole} {self.num_components:,} components."] * (
            self.num_components > 1 and not self.sites
        )
        notes += caveats(self.reading, self.warnings)
        return summary_html(headline, edges.column_names, (row.values() for row in edges.to_pylist()), notes)

    def __repr__(self) -> str:
        size = f"{len(self.edge_indices):,} edges, {self.num_components:,} components"
        return f"<SpanningTree: {size}{assumed_in(self.reading)}>"
