"""Many graphs in one table, held equal to each graph on its own."""

import csv
import io
import json
import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import tallytree as tt
from tallytree.graphs.forest_file import read_edges, read_forest, write_forest
from tallytree.graphs.formats import packed
from tallytree.kernels.mst import many_graphs
from tests.paths import ROOT

FARMS = ROOT / "examples" / "farms.csv"


def tree_of(text, **options):
    return tt.spanning_tree(tt.read_graph(io.BytesIO(text.encode()), **options))


def farms():
    return tree_of(FARMS.read_text(), graph_column="farm")


def random_edges(seed, graphs, edges, named):
    random = np.random.default_rng(seed)
    which = random.permutation(3 * graphs)[random.integers(graphs, size=edges)]
    frame = pd.DataFrame(random.integers(3, 12, (edges, 2)), columns=["source", "target"])
    frame.insert(0, "graph", which if seed % 2 else np.sort(which)[::-1])
    frame = "v" + frame.astype(str) if named else frame
    return frame.assign(weight=random.integers(-3, 9, edges) / (10 if seed % 3 else 1))


def by_networkx(frame, maximum):
    networks = {}
    for graph, source, target, weight in frame.itertuples(index=False):
        networks.setdefault(str(graph), nx.MultiGraph()).add_edge(source, target, weight=weight)
    search = nx.maximum_spanning_edges if maximum else nx.minimum_spanning_edges
    return [
        {
            "graph": graph,
            "vertices": len(network),
            "components": nx.number_connected_components(network),
            "total_weight": math.fsum(edge[-1]["weight"] for edge in search(network)),
        }
        for graph, network in networks.items()
    ]


@pytest.mark.parametrize("seed", range(12))
def test_each_graph_gets_its_own_tree(seed, backend):
    frame, maximum = random_edges(seed, 30, 250, named=seed % 4 > 1), seed > 7
    texts = frame.to_csv(index=False), (records := frame.to_json(orient="records")), f'{{"edges": {records}}}'
    for given in (frame, *(io.BytesIO(text.encode()) for text in texts)):
        tree = tt.spanning_tree(tt.read_graph(given, graph_column="graph"), maximum=maximum, backend=backend)
        assert tree.graph_table().to_pylist() == by_networkx(frame, maximum)
        assert tree.graph_table(7, 11).to_pylist() == by_networkx(frame, maximum)[7:11]
        edges = tree.edge_table().to_pandas().set_index("index")[["graph", "source", "target"]]
        assert tree.to_arrow()["source"].cast("string").to_pylist() == edges.source.tolist()
        assert edges.values.tolist() == frame.iloc[edges.index, :3].astype(str).values.tolist()


@pytest.mark.parametrize("named", [False, True])
def test_a_large_file_is_read_as_a_small_one_is(named, tmp_path):
    frame = random_edges(1 + named, 1500, 120_000, named)
    frame.to_csv(tmp_path / "many.csv", index=False)
    frame.astype({"graph": "category"}).to_parquet(tmp_path / "many.parquet", row_group_size=20_000)
    some = frame[frame.graph.isin(frame.graph.unique()[-40:])]
    for path in tmp_path.iterdir():
        tree = tt.spanning_tree(tt.read_graph(path, graph_column="graph"))
        assert tree.graph_table(-40).to_pylist() == by_networkx(some, False)


def test_sums_are_rounded_once():
    random = np.random.default_rng(0)
    values = random.choice([-1, 1, 1.5, 1 + 2**-52], 6000) * 2.0 ** random.choice(
        [0, -53, -54, -107, 60], 6000
    )
    starts = np.sort(np.append(random.integers(6000, size=1500), [0, 6000]))
    expected = [math.fsum(part) for part in np.split(values, starts[1:-1])]
    assert many_graphs.rounded_sums(values, starts).tolist() == expected


@pytest.mark.parametrize(
    "weights",
    [[2**63 - 1, 2**63 - 1, 5], [2**63 - 1, 7, -(2**63)], [1e308, 1e308, -1e308], [1e308, 1e308, 0.5]],
)
def test_totals_stay_exact_past_the_weights_type(weights, tmp_path):
    rows = "".join(f"a,{at},{at + 1},{weight}\n" for at, weight in enumerate(weights))
    tree = tree_of(f"graph,from,to,weight\n{rows}b,0,1,3\n", graph_column="graph")
    tree.save(tmp_path / "graphs.csv")
    saved = [row["total_weight"] for row in csv.DictReader((tmp_path / "graphs.csv").open())]
    exact = round(sum(map(Fraction, weights)))
    assert [graph.total_weight for graph in tree.report().graphs] == [exact, 3]
    assert [float(total) if "e" in total or "." in total else int(total) for total in saved] == [exact, 3]


@pytest.mark.parametrize(
    "text",
    [
        "graph,source,target\n1,a,b\n2,a,b\n",
        "source,target,weight,NetworkID\na,b,1,x\nc,d,2,y\n",
        "scenario,from,to,km\nwet,a,b,1\ndry,b,a,2\n",
        "graph_id,u,v,w\n" + "".join(f"{n // 3000},{n},{n + 1},1.5\n" for n in range(3001)),
    ],
    ids=range(4),
)
def test_a_column_of_graphs_is_asked_about(text):
    with pytest.raises(tt.InputError, match="several graphs") as refusal:
        tree_of(text)
    assert [tree_of(text, **reading.options).graph.num_graphs for reading in refusal.value.readings] == [2, 1]
    assert ", in graph " in refusal.value.readings[0].examples[0].meaning


@pytest.mark.parametrize(
    "text", ["graph,from,to,km\n1,a,b,1\n1,b,c,2\n", "region,from,to,km\nn,a,b,1\ns,b,c,2\n"]
)
def test_one_graph_is_not(text):
    assert tree_of(text).total_weight == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("g,from,to,km\nx,a,b,1\n,a,b,2\ny,a,b,3\n", "line 3: the graph is empty"),
        ("g,from,to,km\nx,a,b,1\nx,a,c,1\ny,a,b,far\n", 'line 4: in graph "y", the weight "far"'),
        ("g,from,to,km\nx,a,b,1\ny,a,,2\nz,a,b,3\n", 'line 3: in graph "y", the target is empty'),
        ("g,from,to,km\nNorth,a,b,1\nnorth,a,b,2\n", "may be one graph"),
        ("p sp 2 1\na 1 2 5\n", "graph column does not apply"),
        ('[{"g": 1, "source": 1, "target": 2}, {"source": 1, "target": 2}]', "link 2: the graph is missing"),
        ("g,x,y\n1,0.5,1.5\n1,1.5,2\n2,0,1\n", "look like points"),
        ("from,to,km\na,b,1\n", 'no column "g"'),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(tt.InputError, match=cause):
        tree_of(text, graph_column="g")


@pytest.mark.parametrize("form", ["{}", '{{"edges": {}}}'])
def test_json_edges_are_asked_about_too(form):
    text = form.format(json.dumps([{"graph": graph, "source": "a", "target": "b"} for graph in (1, 2)]))
    with pytest.raises(tt.InputError, match="several graphs") as refusal:
        tree_of(text)
    assert [tree_of(text, **reading.options).total_weight for reading in refusal.value.readings] == [2, 1]


def test_the_client_does_not_send_many_graphs_as_one():
    with pytest.raises(tt.InputError, match="send its file or frame"):
        packed.write(farms().graph, io.BytesIO())


def test_a_gap_in_a_frame_is_named():
    frame = random_edges(0, 5, 9000, named=True)
    frame.loc[8765, "graph"] = None
    with pytest.raises(tt.InputError, match="row 8765: the graph is empty"):
        tt.Graph.from_table(frame, graph_column="graph")


def test_queries_say_which_graph():
    tree = farms()
    assert tree.bottleneck("mill", "well", graph="north").vertices == ["mill", "barn", "well"]
    assert tree.bottleneck("mill", "well", "river").weakest.graph == "river"
    mills = [row for row in tree.cluster_table(threshold=100).to_pylist() if row["vertex"] == "mill"]
    assert [row["graph"] for row in mills] == ["north", "south", "river"]
    assert len({row["cluster"] for row in mills}) == 3
    assert tree.to_networkx().nodes["south: mill"] == {"graph": "south", "name": "mill"}
    swap = tree_of("g,from,to\nx,a,b\ny,a,b\ny,b,a\n", graph_column="g").uniqueness().swap
    assert (swap.add.graph, swap.remove.graph) == ("y", "y")


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda tree: tree.bottleneck("mill", "well"), "3 graphs"),
        (lambda tree: tree.bottleneck("mill", "well", "south"), 'no vertex "well"'),
        (lambda tree: tree.bottleneck("mill", "well", "nort"), 'no graph "nort"; did you mean "north"'),
        (lambda tree: tree.clusters(num_clusters=5), "threshold"),
        (lambda tree: tree.clusters(min_cluster_size=2), "threshold"),
        (lambda tree: tree.linkage(), "one graph's"),
        (lambda _: tree_of("from,to\na,b\n").graph_table(), "graph_column"),
    ],
)
def test_what_has_no_meaning_is_refused(ask, cause):
    with pytest.raises(tt.InputError, match=cause):
        ask(farms())


def test_files_keep_the_graphs(tmp_path):
    tree = farms()
    for name in ("tree.graphml", "tree.svg", "tree.csv"):
        tree.save(tmp_path / name)
    assert nx.read_graphml(tmp_path / "tree.graphml").nodes["river: gate"]["graph"] == "river"
    assert "river: gate" in (tmp_path / "tree.svg").read_text()
    assert pd.read_csv(tmp_path / "tree.csv").groupby("farm").metres.sum()["river"] == 105
    with (tmp_path / "forest").open("wb") as file:
        write_forest(tree.forest, file)
    assert read_forest(tmp_path / "forest").edge_table() == tree.edge_table()
    assert read_edges(tmp_path / "forest", 1, 3)[0] == tree.edge_table(1, 4)


def test_a_length_is_not_taken_for_a_missing_end():
    with pytest.raises(tt.InputError, match="which columns hold the ends"):
        tt.read_graph(io.BytesIO(b"site,from,km\nnorth,mill,1.5\nnorth,barn,2\n"), graph_column="site")
