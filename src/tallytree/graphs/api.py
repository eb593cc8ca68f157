"""Finds the spanning forest of a graph, or of all pairs of some points."""

import io
from collections.abc import Iterable

import numpy as np

from tallytree.errors import InputError
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.options import Algorithm, TreeOptions
from tallytree.graphs.points import Points, search_seconds
from tallytree.graphs.read import read_graph
from tallytree.graphs.search import density_search, edge_search, point_search, site_search
from tallytree.graphs.sites import site_names, with_sites
from tallytree.graphs.tree import SpanningTree
from tallytree.io.source import File
from tallytree.kernels.backend import Backend
from tallytree.kernels.jit import always_compile
from tallytree.options import BackendChoice
from tallytree.progress import stage


def spanning_tree(
    graph: Graph | Points,
    algorithm: Algorithm = "auto",
    maximum: bool = False,
    backend: BackendChoice = "auto",
    *,
    min_samples: int | None = None,
    sites: Iterable[str | int] | str | None = None,
) -> SpanningTree:
    """Find the minimum spanning forest, or the maximum one.

    Args:
        graph: From `read_graph`, `Graph` or `Points`.
        algorithm: `auto`, `boruvka`, `kruskal`, `bitonic_kruskal` (CUDA only) or `serial_kruskal` (CPU only).
        maximum: Find the heaviest tree instead of the lightest.
        backend: `auto`, `cuda` or `cpu`.
        min_samples: For points or a matrix of distances, find HDBSCAN's tree: no edge weighs less than the
            distance from either end to its `min_samples`-th nearest point, counting itself.
        sites: The names of the vertices that must be joined, or their numbers if they have no names. Others
            are used only where they help. The tree may then not be the lightest: see its `lower_bound`.

    Among edges of equal weight the lower index wins, so every algorithm and back end returns the same edges.
    Where the graph has required edges, the forest is the best way to complete them.

    >>> tree = tt.spanning_tree(tt.read_graph("examples/cables.csv"))
    >>> tree.edge_indices.tolist(), tree.total_weight
    ([0, 2, 5, 6], 545)
    """
    if not isinstance(graph, Graph | Points):
        raise InputError(
            f"spanning_tree needs a Graph or Points, not {type(graph).__name__}; pass read_graph(it) for "
            "a file or a frame, Points(it) for an array of coordinates, Graph(sources, targets, weights) "
            "for edges, Graph.from_scipy(it) or Graph.from_networkx(it)"
        )
    rules = {"algorithm": algorithm, "maximum": maximum, "backend": backend, "min_samples": min_samples}
    options = TreeOptions.parse(rules if sites is None else rules | {"sites": site_names(sites)})
    return find_tree(with_sites(graph, options.sites), options, {})


def read_tree_input(file: File, options: TreeOptions, timings: dict[str, float]) -> Graph | Points:
    with stage("read", timings):
        return read_graph(file, **GraphOptions.part_of(options).model_dump())


def run_tree(file: File, options: TreeOptions) -> SpanningTree:
    """A whole job, from file to result."""
    timings: dict[str, float] = {}
    return find_tree(read_tree_input(file, options, timings), options, timings)


def find_tree(graph: Graph | Points, options: TreeOptions, timings: dict[str, float]) -> SpanningTree:
    """As `spanning_tree`, for a job that has its options and may have timed earlier stages."""
    with stage("tree", timings):
        algorithm: Algorithm = "boruvka"
        bound = None
        if isinstance(graph, Points):
            options = options.model_copy(update={"metric": graph.metric})
        if graph.sites is not None:
            pairs, indices, algorithm, ran, bound = site_search.search(graph, options)
        elif isinstance(graph, Points):
            pairs, indices, ran = point_search.points_tree(graph, options)
        elif options.min_samples is None:
            pairs, (indices, algorithm, ran) = None, edge_search.search(graph, options)
        else:
            pairs, indices, algorithm, ran = density_search.matrix_tree(graph, options)
    return SpanningTree(
        graph=graph,
        edge_indices=indices,
        options=options,
        algorithm=algorithm,
        backend=ran.backend,
        backend_reason=ran.reason,
        fell_back=ran.fell_back,
        timings=timings,
        lower_bound=bound,
        _pairs=pairs,
    )


def estimated_seconds(graph: Graph | Points, options: TreeOptions) -> float:
    """Roughly how long one CPU core would take."""
    if graph.sites is not None:
        return site_search.estimated_seconds(graph)
    if isinstance(graph, Graph):
        return edge_search.estimated_seconds(graph, options)
    return search_seconds(graph, options, "cpu")


def warm_up(backend: Backend) -> None:
    """Compile or load a back end's spanning-tree kernels and the readers', so that no job waits for that."""
    from tallytree.graphs.formats.table import plain_rows, vertices
    from tallytree.kernels.mst.rooting import connected_groups, rooted

    always_compile()
    # Dense enough to be filtered, with weights so close that the sort takes its second pass.
    edges = np.arange(20_000)
    graph = Graph(edges % 101, edges % 103, np.where(edges % 500 == 0, -1e300, 1 + edges % 7 * 2.0**-52))
    own: Algorithm = "bitonic_kruskal" if backend == "cuda" else "serial_kruskal"
    algorithms: list[Algorithm] = ["boruvka", "kruskal", own]
    for algorithm in algorithms:
        tree = spanning_tree(graph, algorithm, backend=backend)
    tree.clusters()
    spanning_tree(Graph(edges % 101, edges % 103, edges), backend=backend, sites=range(9))
    many = read_graph(io.BytesIO(b"graph,source,target,weight\nnorth,mill,barn,1.5\n"), graph_column="graph")
    spanning_tree(many, backend=backend).graph_table()
    tree.clusters(min_cluster_size=2)
    tree.linkage()
    tree.bottleneck(0, 1)
    connected_groups(*rooted(graph.sources[:0], graph.targets[:0], 1)[:2], 1)
    point_search.warm_up(backend)
    plain_rows.warm_up()
    vertices.warm_up()
