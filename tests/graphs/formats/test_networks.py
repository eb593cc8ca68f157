"""GraphML, GEXF, GML, node-link JSON and Pajek."""

import io
import json
import random
import re

import networkx as nx
import pytest

import tallytree as tt
from tests.damage import read_or_refuse_when_damaged
from tests.graphs.formats.graph_text import edges, offered, read, refusal

WRITERS = {
    "graphml": lambda graph: "\n".join(nx.generate_graphml(graph)),
    "gexf": lambda graph: "\n".join(nx.generate_gexf(graph)),
    "gml": lambda graph: "\n".join(nx.generate_gml(graph)),
    "pajek": lambda graph: "\n".join(nx.generate_pajek(graph)) + "\n",
    "node-link": lambda graph: json.dumps(nx.node_link_data(graph, edges="links")),
    "cyjs": lambda graph: json.dumps(nx.cytoscape_data(graph)),
}
NAMES = ["007", "7", "NA", "Köln", "a & <b>", "St. Mary's", "森", "x # y", "[z]"]

GRAPHML = """<?xml version="1.0"?><!DOCTYPE graphml SYSTEM "graphml.dtd">
<graphml><key id="k" for="edge" attr.name="km"><default>4</default></key><graph>
<edge source="a" target="b"><data key="k">1.5</data><data key="built">yes</data></edge>
<node id="a"/><node id="b"><graph><node id="c"/></graph></node>
<edge source="b" target="c"/></graph></graphml>"""
YED = """<graphml><graph><node id="n0"><data key="d6"><y:ShapeNode><y:Geometry x="1" y="2"/>
<y:NodeLabel>a<y:Model/></y:NodeLabel></y:ShapeNode></data></node>
<node id="n1"><data key="d6"><y:Geometry x="3" y="4"/><y:NodeLabel>b</y:NodeLabel></data></node>
<edge source="n0" target="n1"><data key="d9"><y:EdgeLabel>7</y:EdgeLabel></data></edge></graph></graphml>"""
GEXF = """<gexf><graph><attributes class="edge"><attribute id="0" title="km"/></attributes>
<nodes><node id="0" label="a"><viz:position x="1" y="2"/></node>
<node id="1" label="b"><viz:position x="3" y="4"/>
</node></nodes><edges><edge source="0" target="1" weight="2"><attvalues><attvalue for="0" value="8"/>
</attvalues></edge><edge source="1" target="0"><attvalue for="0" value="9"/></edge></edges></graph></gexf>"""
GML = """# made by hand
Creator "x" graph [ node [ id 1 label "a" graphics [ x 1 y 2 ] ] node [ id 2 label "b" graphics [ x 3 y 4 ] ]
edge [ source 1 target 2 value 2 ] edge [ source 1 target 2 value -1.5E1 ] ]"""
D3 = '{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0, "value": 2}]}'
PAJEK = '*Vertices 3\n1 "a b" 1 2\n2 c 3 4 0.5\n3 "d" 5 6\n*Arcs :1 "r"\n1 2 c Blue\n*Edgeslist\n3 1 2\n'


@pytest.mark.parametrize("format", WRITERS)
@pytest.mark.parametrize("seed", range(6))
def test_what_networkx_writes_reads_back_equal(format, seed):
    chance, graph = random.Random(seed), nx.MultiDiGraph() if seed % 3 else nx.MultiGraph()
    graph.add_nodes_from(chance.sample(NAMES, len(NAMES)))
    for _ in range(chance.randint(1, 12)):
        weight = chance.randint(-9, 9) if seed % 2 else chance.uniform(-1, 1) * 10 ** chance.randint(-9, 9)
        graph.add_edge(*chance.choices(NAMES, k=2), weight=weight)
    found = read(WRITERS[format](graph))
    assert edges(found) == list(graph.edges(data="weight"))
    assert (found.names.to_pylist(), found.warnings) == (list(graph), ())


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (GRAPHML, {}, [("a", "b", 1.5), ("b", "c", 4)]),
        (GRAPHML, {"weight": "none"}, [("a", "b", 1), ("b", "c", 1)]),
        (YED, {"weight": "label"}, [("a", "b", 7)]),
        (GEXF, {}, [("a", "b", 2), ("b", "a", 1)]),
        (GEXF, {"weight": "KM"}, [("a", "b", 8), ("b", "a", 9)]),
        (GML, {}, [("a", "b", 2), ("a", "b", -15)]),
        (GML.replace('"b"', '"a"'), {}, [("1", "2", 2), ("1", "2", -15)]),
        (D3, {}, [("b", "a", 2)]),
        (D3.replace("name", "id"), {}, [("b", "a", 2)]),
        ('{"nodes": [{"id": 1}, {"id": 0}], "edges": [{"from": 0, "to": 1}]}', {}, [("0", "1", 1)]),
        ('[{"source": {"id": "a"}, "target": "b", "km": "2.5"}]', {}, [("a", "b", 2.5)]),
        ('{"graph": {"nodes": {"a": {}, "b": {}}, "edges": [["a", "b", 3]]}}', {}, [("a", "b", 3)]),
        (PAJEK, {}, [("a b", "c", 1), ("d", "a b", 1), ("d", "c", 1)]),
        ("*Vertices 2\n*Matrix\n0 5\n5 0\n*Partition p\n*Vertices 2\n1\n1\n", {}, [("1", "2", 5)]),
        ("*Vertices 3 1\n*Matrix\n0.0 4\n", {}, [("1", "3", 4)]),
    ],
)
def test_dialects(text, options, expected):
    assert edges(read(text, **options)) == expected


@pytest.mark.parametrize(("text", "up"), [(YED, -1), (GEXF, 1), (GML, 1), (PAJEK, -1)])
def test_positions(text, up):
    graph = read(text, weight="none" if text == YED else None)
    assert graph.positions[:2].tolist() == [[1, 2 * up], [3, 4 * up]]


def test_attributes_come_back_as_rows_and_marks():
    graph = read(GRAPHML, required="built")
    assert graph.required.tolist() == [True, False]
    assert graph.rows([1]).to_pylist() == [{"source": "b", "target": "c", "km": "4", "built": None}]


def test_a_declared_encoding_holds():
    text = '<?xml version="1.0" encoding="ISO-8859-2"?><graphml><node id="Łódź"/></graphml>'
    assert tt.read_graph(io.BytesIO(text.encode("iso-8859-2"))).names.to_pylist() == ["Łódź"]


def test_a_node_that_is_not_listed_is_named():
    assert '"3"' in read(GML.replace("target 2", "target 3")).warnings[0]


def test_an_edge_without_its_weight_asks():
    text = GML.replace("value 2", "")
    with pytest.raises(tt.InputError) as asked:
        read(text)
    assert (asked.value.option, asked.value.choices) == ("weight", ("value", "none"))
    assert "weigh 1" in read(text, weight="value").warnings[0]


def test_a_pajek_section_with_fewer_edges_than_it_counts_is_refused():
    assert refusal("*Vertices 3\n*Edges 2\n1 2\n").startswith("line 2: this line declares 2 edges")
    assert "the file holds 2" in read("*Vertices 3\n*Edges 1\n1 2\n2 3\n").warnings[0]


def test_numbers_that_label_the_edges_are_offered_as_weights():
    assert offered(YED) == [{"weight": "label"}, {"weight": "none"}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE graphml [<!ENTITY a "b">]><graphml><node id="&a;"/></graphml>', "entities"),
        ('<!DOCTYPE gexf [<!ENTITY a SYSTEM "a.txt">]><gexf>&a;</gexf>', "entities"),
        pytest.param("<graphml>" + "<graph>" * 10**5, "NESTING", id="deep XML"),
        pytest.param("graph [ " * 10**5, "NESTING", id="deep GML"),
        pytest.param('{"nodes": ' + "[" * 10**5, "NESTING", id="deep JSON"),
        (GRAPHML[:-3], "line 5.*cut short"),
        (GRAPHML.replace("1.5", "NaN"), "line 3.*NaN"),
        (GRAPHML.replace("<default>4</default>", ""), 'line 5.*no "km"'),
        (GRAPHML.replace('id="a"', 'id=" "'), "line 4.*empty"),
        ("<graphml><graph/><graph/></graphml>", "second graph"),
        ("<graphml><graph><hyperedge/></graph></graphml>", "hyperedge"),
        (GEXF.replace("km", "Weight").replace('"8"/>', '"8"/><attvalue for="0" value="7"/>'), "over time"),
        (GML[:-1], "line 2.*cut short"),
        (GML.replace("value 2", "km 2 price 3").replace("value", "km"), '"km" or "price"'),
        (D3.replace('"target"', '"goal"'), 'link 1 needs "target"'),
        (D3.replace("2}", "NaN}"), "^link 1.*NaN"),
        ("*Vertices 2\n*Edges\n1 3\n", "line 3.*from 1 to 2"),
        ("*Vertices 2\n*Edges\n1 2 heavy\n", "line 3.*not a number"),
        ("*Vertices 2\n1 a\n", "cut short"),
        ("*Vertices 2\n*Matrix\n0 1\n", "cut short"),
        (f"*Vertices {10**12}\n*Edges\n", "past the limit"),
        ("digraph {\na -> b\n}\n", "DOT"),
        ('<graph>\n<node id="a"/>\n</graph>\n', "kind of XML"),
    ],
)
def test_refusals(text, cause):
    assert re.search(cause, refusal(text))


@pytest.mark.parametrize(
    ("format", "text"),
    [("graphml", GRAPHML), ("gexf", GEXF), ("gml", GML), ("node-link", D3), ("pajek", PAJEK)],
)
def test_a_damaged_file_is_read_or_refused(format, text):
    read_or_refuse_when_damaged(tt.read_graph, text, format)
