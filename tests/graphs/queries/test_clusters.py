"""Clusters, linkage and bottlenecks, against SciPy and the definitions."""

import networkx as nx
import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from tallytree import Graph, InputError, spanning_tree
from tallytree.graphs.cut import cut
from tallytree.graphs.points import Points
from tallytree.graphs.queries.clusters import cut_report
from tallytree.graphs.query_options import CutOptions
from tests.graphs.small_graphs import network_of, partition, parts_of, small_graph

either_way = pytest.mark.parametrize("maximum", [False, True])


@pytest.mark.parametrize("as_points", [False, True])
def test_linkage_and_clusters_are_scipys(as_points):
    places = np.random.default_rng(1).random((80, 3))
    tree = spanning_tree(Points(places) if as_points else Graph(*np.triu_indices(80, 1), pdist(places)))
    theirs = hierarchy.linkage(pdist(places), "single")
    np.testing.assert_allclose(tree.linkage(), theirs)
    for count in (1, 2, 17, 80):
        ours = tree.clusters(num_clusters=count)
        assert partition(ours) == partition(hierarchy.fcluster(theirs, count, "maxclust"))
        assert (np.diff(np.bincount(ours)) <= 0).all()
    assert partition(tree.clusters(threshold=0.2)) == partition(hierarchy.fcluster(theirs, 0.2, "distance"))


@either_way
def test_a_threshold_keeps_what_the_graphs_edges_join(maximum):
    for seed in range(25):
        graph = small_graph(seed, 14, 14)
        tree = spanning_tree(graph, maximum=maximum)
        linkage, weights = tree.linkage(), graph.weights[tree.edge_indices]
        assert hierarchy.is_valid_linkage(linkage) and hierarchy.is_monotonic(linkage)
        assert len(hierarchy.dendrogram(linkage, no_plot=True)["leaves"]) == linkage[-1, 3] == 14
        base = weights.max() if maximum else min(weights.min(), 0)
        for threshold in np.unique(weights):
            kept = graph.weights >= threshold if maximum else graph.weights <= threshold
            expected = parts_of(graph, np.flatnonzero(kept))
            assert partition(tree.clusters(threshold=threshold)) == expected
            assert partition(hierarchy.fcluster(linkage, abs(threshold - base), "distance")) == expected


@either_way
def test_no_route_has_a_stronger_weakest_edge(maximum):
    for seed in range(25):
        graph, sign = small_graph(seed, 9, 10), -1 if maximum else 1
        path = spanning_tree(graph, maximum=maximum).bottleneck(0, "8")
        enough = [
            limit
            for limit in sign * graph.weights
            if nx.has_path(network_of(graph, np.flatnonzero(sign * graph.weights <= limit)), 0, 8)
        ]
        assert path.connected == bool(enough)
        assert (path.weakest and sign * path.weakest.weight) == min(enough, default=None)
        steps = [{str(graph.sources[index]), str(graph.targets[index])} for index in path.edge_indices]
        assert steps == [{edge.source, edge.target} for edge in path.report().edges]
        assert path.vertices[:1] + path.vertices[-1:] == (["0", "8"] if enough else [])


def test_a_threshold_is_exact_past_float64():
    tree = spanning_tree(Graph([0, 1], [1, 2], [2**53, 2**53 + 1]))
    assert tree.clusters(threshold=2**53).tolist() == tree.clusters(threshold=2.0**53).tolist() == [0, 0, 1]
    assert tree.clusters(threshold=np.int64(2**53 + 1)).tolist() == [0, 0, 0]


def test_a_cut_among_equal_weights_says_so():
    forest = spanning_tree(Graph([0, 1, 2], [1, 2, 3], [1, 5, 5])).forest
    tied, clear = (cut_report(cut(forest, CutOptions(num_clusters=count))) for count in (2, 3))
    assert (tied.sizes, len(tied.warnings), clear.sizes, clear.warnings) == ([3, 1], 1, [2, 1, 1], [])


def test_a_deep_tree_needs_no_recursion(tmp_path):
    steps = np.arange(100_000)
    tree = spanning_tree(Graph(steps, steps + 1, steps))
    assert tree.linkage()[-1].tolist() == [100_000, 199_999, 99_999, 100_001]
    assert tree.bottleneck(100_000, 0).edge_indices.tolist() == steps[::-1].tolist()
    tree.save(tmp_path / "deep.nwk")
    assert (tmp_path / "deep.nwk").read_text().count("):1") == 99_999


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda tree: tree.clusters(num_clusters=4), "only 3 vertices"),
        (lambda tree: tree.clusters(num_clusters=1), "2 components"),
        (lambda tree: tree.clusters(num_clusters=2.5), "num_clusters"),
        (lambda tree: tree.clusters(num_clusters=2, threshold=1), "only one"),
        (lambda tree: tree.clusters(threshold=np.nan), "finite"),
        (lambda tree: tree.bottleneck("Mil", "barn"), 'no vertex "Mil"; did you mean "mill"'),
        (lambda tree: tree.bottleneck("mill", "barn"), '2 vertices are named "barn"'),
    ],
)
def test_a_bad_query_is_refused(ask, cause):
    with pytest.raises(InputError, match=cause):
        ask(spanning_tree(Graph([0], [1], names=["mill", "barn", "barn"])))


@either_way
def test_a_threshold_that_is_shown_is_short_and_gives_the_same_clusters(maximum):
    weights = [1050.8627790438811, 1050.8627790438815, 0.1, 12345.5, 7.123456789, 500, 500]
    tree = spanning_tree(Graph(range(7), range(1, 8), weights), maximum=maximum)
    reports = [tree.ask("clusters", num_clusters=count) for count in range(1, 8)]
    [tied] = [report for report in reports if report.short_threshold is None]
    assert tied.threshold == tied.next_weight == 500
    for report in reports:
        if report is not tied:
            assert tree.ask("clusters", threshold=report.short_threshold).labels == report.labels
    assert {0.1, 12345.5, 500, 1050.86 if maximum else 1050.87} < set(tied.steps)


def test_each_threshold_gives_a_column():
    places = np.random.default_rng(3).random((60, 3)) * 10
    tree, theirs = spanning_tree(Points(places)), hierarchy.linkage(places, "single")
    table = tree.cluster_table(threshold=np.array([2, 1.5, 2, 0]))
    assert table.column_names == ["vertex", "cluster_2", "cluster_1.5", "cluster_0"]
    for limit in (2, 1.5, 0):
        ours = table[f"cluster_{limit}"].to_numpy()
        assert partition(ours) == partition(hierarchy.fcluster(theirs, limit, "distance"))
    assert tree.cluster_table(threshold=[2]) == tree.cluster_table(threshold=2)
    for options, cause in (
        ({"threshold": [1, "x"]}, "finite"),
        ({"threshold": range(99)}, "at most 32"),
        ({"threshold": [1, 2], "num_clusters": 2}, "only one"),
    ):
        with pytest.raises(InputError, match=cause):
            tree.cluster_table(**options)
