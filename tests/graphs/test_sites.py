"""Joining sites, against a search of every set of vertices."""

import io
import json
import math
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist

import tallytree as tt
from tallytree.graphs.formats import packed

# The hub is no site, and helps. The shed is of no use, and the isle has no road.
ROADS = b"""from,to,cost
mill,barn,5
barn,well,5
mill,hub,3
barn,hub,3
well,hub,3
hub,shed,1
isle,rock,2
"""
WEIGHTS = {
    "ties": lambda rng, count: rng.integers(0, 4, count),
    "whole": lambda rng, count: rng.integers(1, 100, count),
    "past int64": lambda rng, count: rng.integers(2**60, 2**63 - 1, count),
    "tenths": lambda rng, count: rng.integers(1, 30, count) / 10,
    "far apart": lambda rng, count: 10.0 ** rng.integers(-300, 300, count),
    "with gaps": lambda rng, count: np.where(rng.random(count) < 0.2, np.inf, rng.random(count)),
}


def roads(**options):
    return tt.read_graph(io.BytesIO(ROADS), **options)


def lightest(graph):
    """The vertices to join, and the best forest's number of trees and exact weight."""
    required = [False] * graph.num_edges if graph.required is None else graph.required.tolist()
    rows = zip(graph.sources.tolist(), graph.targets.tolist(), graph.weights.tolist(), required, strict=True)
    edges = sorted((not built, Fraction(w), a, b) for a, b, w, built in rows if w < math.inf and a != b)
    sites = set(graph.sites.tolist()).union(*(edge[2:] for edge in edges if not edge[0]))
    others, found = set(range(graph.num_vertices)) - sites, []
    for size in range(len(others) + 1):
        for extra in combinations(others, size):
            tree, total = {vertex: vertex for vertex in sites.union(extra)}, 0
            for _, weight, a, b in edges:
                if a in tree and b in tree and tree[a] != tree[b]:
                    tree, total = {v: tree[a] if t == tree[b] else t for v, t in tree.items()}, total + weight
            found.append((len({tree[site] for site in sites}), total))
    return sites, *min(found)


@pytest.mark.parametrize("weights", WEIGHTS)
def test_the_bound_and_the_tree_enclose_the_lightest(weights):
    rng, best_found = np.random.default_rng(25), 0
    for case in range(60):
        count, size = int(rng.integers(2, 11)), int(rng.integers(1, 24))
        values = WEIGHTS[weights](rng, size)
        graph = tt.Graph(
            *rng.integers(0, count, (2, size)),
            values,
            count,
            required=(rng.random(size) < 0.15) & np.isfinite(values) if case % 3 == 0 else None,
            sites=rng.integers(0, count, rng.integers(1, 8)),
        )
        tree, (sites, trees, best) = tt.spanning_tree(graph), lightest(graph)
        chosen = [(graph.sources[at], graph.targets[at]) for at in tree.edge_indices]
        total = sum(map(Fraction, graph.weights[tree.edge_indices].tolist()))
        network = nx.MultiGraph(chosen)
        network.add_nodes_from(sites)
        assert nx.is_forest(network)
        assert nx.number_connected_components(network) == trees == tree.num_components
        assert all(degree > 1 or vertex in sites for vertex, degree in network.degree)
        assert best / 2 <= tree.lower_bound <= type(tree.total_weight)(best)  # rounded as the total is
        assert best <= total <= 2 * best
        assert math.isclose(total, best) or not tree.sites.proven_lightest
        assert any("may not be the lightest" in text for text in tree.warnings) != tree.sites.proven_lightest
        best_found += math.isclose(total, best)
    assert best_found >= 57


def test_other_vertices_are_used_only_where_they_help(backend):
    tree = tt.spanning_tree(roads(), sites=["mill", "barn", "well"], backend=backend)
    assert (tree.edge_indices.tolist(), tree.total_weight, tree.lower_bound) == ([2, 3, 4], 9, 9)
    assert (tree.num_components, tree.warnings, tree.sites.names) == (1, [], ["mill", "barn", "well"])


def test_without_sites_there_is_no_bound():
    for tree in tt.spanning_tree(roads()), tt.spanning_tree(roads(sites="mill"), sites="none"):
        assert (tree.total_weight, tree.report().lower_bound, tree.report().sites) == (12, None, None)


def test_sites_that_cannot_be_reached_are_named():
    report = tt.spanning_tree(roads(sites=["isle", "mill", "shed"])).report()
    assert (report.sites.unreached, report.num_components, report.total_weight) == (["isle"], 2, 4)
    assert report.warnings == ['no route leads from the other sites to 1 site: "isle"']


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_points_are_joined_as_their_complete_graph(metric):
    rng = np.random.default_rng(3)
    places, sites = rng.random((40, 3)), list(range(0, 40, 4))
    pairs = tt.Graph(*np.triu_indices(40, 1), pdist(places, metric.replace("manhattan", "cityblock")))
    tree, expected = (tt.spanning_tree(given, sites=sites) for given in (tt.Points(places, metric), pairs))
    assert tree.total_weight == pytest.approx(expected.total_weight)
    assert tree.edge_table()["weight"].to_numpy() == pytest.approx(pairs.weights[tree.edge_indices])


def test_a_graph_keeps_its_sites_when_it_is_sent():
    packed.write(roads(sites=["well", "mill"]), file := io.BytesIO())
    assert tt.spanning_tree(tt.read_graph(io.BytesIO(file.getvalue()))).sites.names == ["mill", "well"]


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (roads(), {"sites": ["mil"]}, 'did you mean "mill"'),
        (roads(), {"sites": "mill,barn"}, "repeat sites"),
        (roads(), {"sites": "points"}, "a map.s points"),
        (roads(), {"sites": []}, "no sites"),
        (roads(), {"sites": ["mill"], "maximum": True}, "leave maximum unset"),
        (tt.Points(np.eye(3)), {"sites": [0, 1], "min_samples": 2}, "leave min_samples unset"),
        (tt.Points(np.zeros((3001, 2))), {"sites": [0, 1]}, "3,000 at most"),
        (tt.Graph([0, 1], [1, 2], [1, -1]), {"sites": [0, 1]}, "weights of 0 or more"),
        (tt.Graph([0], [1], names=["a", "a"]), {"sites": ["a"]}, "2 vertices are named"),
    ],
)
def test_what_has_no_meaning_is_refused(graph, options, message):
    with pytest.raises(tt.InputError, match=message):
        tt.spanning_tree(graph, **options)


def test_what_holds_only_for_a_spanning_tree_is_refused(tmp_path):
    tree = tt.spanning_tree(roads(sites=["mill", "well"]))
    assert tree.report().uniqueness is None
    for ask in (
        tree.clusters,
        tree.linkage,
        tree.uniqueness,
        lambda: tree.bottleneck("mill", "well"),
        lambda: tree.save(tmp_path / "tree.nwk"),
        lambda: tree.save(tmp_path / "tree.svg", num_clusters=2),
    ):
        with pytest.raises(tt.InputError, match="sites"):
            ask()


def grid(rng, side, num_sites, weights):
    numbers = np.arange(side**2).reshape(side, side)
    sources = np.concatenate([numbers[:, :-1], numbers[:-1]], axis=None)
    targets = np.concatenate([numbers[:, 1:], numbers[1:]], axis=None)
    return tt.Graph(sources, targets, weights(rng, len(sources)), sites=rng.choice(side**2, num_sites))


@pytest.mark.parametrize("weights", ["ties", "whole"])
def test_many_moves_at_once_leave_one_tree_that_is_near_the_bound(weights):
    rng, totals = np.random.default_rng(5), []
    for num_sites in (3, 10, 30, 100, 300) * 2:
        graph = grid(rng, 30, num_sites, WEIGHTS[weights])
        tree, whole = tt.spanning_tree(graph), nx.Graph()
        whole.add_weighted_edges_from(np.column_stack([graph.sources, graph.targets, graph.weights]).tolist())
        peer = nx.approximation.steiner_tree(whole, graph.sites.tolist(), method="mehlhorn")
        own = nx.Graph(np.column_stack([graph.sources, graph.targets])[tree.edge_indices].tolist())
        assert nx.is_tree(own) and set(graph.sites) <= set(own)
        totals.append([tree.lower_bound, tree.total_weight, peer.size("weight")])
    bound, total, mehlhorn = np.sum(totals, axis=0)
    assert bound <= total < min(1.04 * bound, 0.98 * mehlhorn)


def test_graph_files_hold_only_the_vertices_that_are_used(tmp_path):
    tree = tt.spanning_tree(roads(sites=["mill", "shed", "isle"]))
    tree.save(tmp_path / "tree.graphml")
    tree.save(tmp_path / "tree.json")
    links = nx.node_link_graph(json.loads((tmp_path / "tree.json").read_text()), edges="edges")
    for saved in links, nx.read_graphml(tmp_path / "tree.graphml"):
        assert dict(saved.nodes(data="site")) == {"mill": True, "hub": False, "shed": True, "isle": True}
        assert nx.utils.edges_equal(saved.edges, [("mill", "hub"), ("hub", "shed")])
    assert set(tree.to_networkx()) == set(links)
    path = tt.spanning_tree(tt.Graph.from_networkx(nx.path_graph(9)), sites=[2, 4]).to_networkx()
    assert set(path) == {2, 3, 4}
