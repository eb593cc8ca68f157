"""Saved trees and pictures, read back by other programs."""

import csv
import io
import json
import re

import networkx as nx
import numpy as np
import pyarrow.parquet
import pytest
from defusedxml import ElementTree
from matplotlib.image import imread
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform

from tallytree import Graph, InputError, read_graph, spanning_tree
from tallytree.graphs.points import Points
from tests.graphs.small_graphs import small_graph

NAMES = ["$x$", "<script>&", "שלום", 'it\'s "so", (a:b);', "007", "=1+1"]
HEADER = ["from", "to", "km", "weight", "code"]


@pytest.fixture
def tree():
    text = io.StringIO()
    rows = [[NAMES[0], name, f"{n}.50", 9 - n, f"0{n}"] for n, name in enumerate(NAMES[1:])]
    csv.writer(text).writerows([HEADER, [NAMES[1], NAMES[2], 99, 0, "00"], *rows])
    return spanning_tree(read_graph(io.BytesIO(text.getvalue().encode()), weight="km"))


def texts_of(path):
    return [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]


def test_tables_hold_the_inputs_rows(tree, tmp_path):
    tree.save(tmp_path / "tree.csv")
    tree.save(tmp_path / "tree.parquet")
    rows = list(csv.reader(io.StringIO((tmp_path / "tree.csv").read_text("utf-8-sig"))))
    assert (rows[0], rows[-1], len(rows)) == (HEADER, ["$x$", "'=1+1", "4.50", "5", "04"], 6)
    last = pyarrow.parquet.read_table(tmp_path / "tree.parquet").to_pylist()[-1]
    assert last == dict(zip(HEADER, ["$x$", "=1+1", 4.5, 5, "04"], strict=True))


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("tree.graphml", nx.read_graphml),
        ("tree.json", lambda path: nx.node_link_graph(json.loads(path.read_bytes()), edges="edges")),
    ],
)
def test_networkx_reads_the_graph_formats(tree, tmp_path, name, read):
    tree.save(tmp_path / name)
    network = read(tmp_path / name)
    assert (set(network), network.size("weight")) == (set(NAMES), tree.total_weight)
    edge = network.edges["$x$", "007"]
    assert (edge["index"], edge["weight"], edge["input_weight"], edge["code"]) == (4, 3.5, 6, "03")

    spanning_tree(Points([[0, 0], [0, 1], [5, 5]], names=["a\x07\n", "b", "b"])).save(tmp_path / name)
    network = read(tmp_path / name)
    assert nx.is_tree(network) and network.nodes["b #2"] == {"x": 5, "y": 5}
    spanning_tree(Graph([], [], num_vertices=2)).save(tmp_path / name)
    assert list(read(tmp_path / name)) == ["0", "1"]


def newick_network(text):
    """Each bracket becomes a node, joined to its members by their branches."""
    network, open_nodes, last = nx.Graph(), [], None
    for number, token in enumerate(re.findall(r"'(?:[^']|'')*'|:[^,);]+|[()]", text)):
        if token == "(":
            open_nodes.append(number)
        elif token[0] == ":":
            network.add_edge(last, open_nodes[-1], weight=float(token[1:]))
        else:
            network.add_node(last := open_nodes.pop() if token == ")" else token[1:-1].replace("''", "'"))
    return network


def test_newick_has_the_linkages_heights(tree, tmp_path):
    for each in (tree, spanning_tree(small_graph(3, 30, 25), maximum=True)):
        each.save(tmp_path / "tree.nwk")
        text, names = (tmp_path / "tree.nwk").read_text(), each.cluster_table()["vertex"].to_pylist()
        assert text.count(";\n") == each.num_components
        apart, heights = dict(nx.shortest_path_length(newick_network(text), weight="weight")), each.linkage()
        for a, b in np.argwhere(each.clusters()[:, None] == each.clusters()):
            assert apart[names[a]][names[b]] == pytest.approx(2 * squareform(cophenet(heights))[a, b])


def test_names_are_plain_text_in_pictures(tree, tmp_path):
    for save in (tree.save, tree.save_dendrogram):
        save(tmp_path / "picture.svg", num_clusters=2)
        assert set(NAMES) < set(texts_of(tmp_path / "picture.svg"))
        assert "<script" not in (tmp_path / "picture.svg").read_text()
        save(tmp_path / "picture.png", threshold=2)
        assert imread(tmp_path / "picture.png").std() > 0.02
    assert 'id="cut"' in (tmp_path / "picture.svg").read_text()


@pytest.mark.parametrize(
    "graph",
    [
        Graph([], [], num_vertices=1),
        Graph([0, 1], [1, 2], [0, 0], positions=np.ones((3, 2))),
        Graph(np.arange(30_000), np.arange(30_000) + 1),
        Graph(np.zeros(30_000), np.arange(30_000) + 1),
        Graph([0], [1], [-1.5], num_vertices=30_000),
        Points([[-17, 179], [-14, -172], [90, 0]], "haversine"),
    ],
    ids=["vertex", "one spot", "path", "star", "dust", "date line"],
)
def test_any_shape_is_drawn_and_a_summary_says_so(graph, tmp_path):
    tree = spanning_tree(graph)
    for save in (tree.save, tree.save_dendrogram):
        save(tmp_path / "picture.svg", threshold=1)
        assert ("Summarised" in " ".join(texts_of(tmp_path / "picture.svg"))) == (graph.num_vertices > 3)
        assert (tmp_path / "picture.svg").stat().st_size < 2_000_000


def test_captions_say_what_the_weights_and_the_cut_are(tmp_path):
    def caption(tree, dendrogram=False, **options):
        (tree.save_dendrogram if dendrogram else tree.save)(tmp_path / "picture.svg", **options)
        return " ".join(texts_of(tmp_path / "picture.svg"))

    tied = caption(
        spanning_tree(Graph([0, 1, 2], [1, 2, 3], [500, 500, 12345.5])), num_clusters=3, with_weights=True
    )
    assert "at threshold" not in tied and "no threshold gives" in tied and "12,345.5" in tied
    towns = Points([[52.52, 13.405], [48.208, 16.373], [50.075, 14.438]], "haversine")
    assert re.search(
        r"2 clusters at threshold 25\d\.\d{,3} km\.", caption(spanning_tree(towns), num_clusters=2)
    )
    dense = spanning_tree(towns, min_samples=3)
    assert dense.report().headline().startswith("Total mutual reachability: ")
    assert "mutual reachabilities" in caption(dense)
    assert "Mutual reachability at which clusters merge, in km" in caption(dense, dendrogram=True)
    forest = spanning_tree(Graph([0, 2], [1, 3]))
    assert "one for each tree" in caption(forest)
    for cluster in forest.ask("clusters").largest:
        assert cluster.colour in (tmp_path / "picture.svg").read_text()


def test_a_refusal_leaves_an_older_file(tree, tmp_path):
    for name, cause in (("tree.svg", "only 6 vertices"), ("tree.xlsx", ".parquet")):
        (tmp_path / name).write_text("older")
        with pytest.raises(InputError, match=cause):
            tree.save(tmp_path / name, num_clusters=7)
        assert (tmp_path / name).read_text() == "older"


def test_a_files_numbers_are_typed_and_a_tables_text_stays():
    tree = spanning_tree(read_graph(io.BytesIO(b"from;to;km;poles\n1;2;1,5;12\n2;3;2,25;\n"), weight="km"))
    columns = {"from": ["1", "2"], "to": ["2", "3"], "km": [1.5, 2.25], "poles": [12, None]}
    assert tree.to_arrow().to_pydict() == columns
    table = pyarrow.table({"from": ["a"], "to": ["b"], "weight": ["12"]})
    assert spanning_tree(Graph.from_table(table)).to_arrow() == table
