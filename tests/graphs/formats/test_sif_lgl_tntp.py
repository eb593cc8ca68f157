"""Formats that look like tables, and the tables that look like them."""

import pytest

import tallytree as tt
from tests.damage import read_or_refuse_when_damaged
from tests.graphs.formats.graph_text import edges, read, refusal

PATH = [("mill", "barn", 1), ("mill", "well", 1), ("well", "gate", 1)]
LGL = "# mill\nbarn 3\nwell 9\n# barn\nwell 4\n# pond\n"
TNTP = (
    "<NUMBER OF NODES> 4\t\t\n<NUMBER OF LINKS> 2\n<END OF METADATA>\n\n"
    "~\tInit node \tTerm node\tCapacity\tLength (km)\tFree Flow Time\t;\n"
    "\t2\t1\t900.5\t6\t1.5e+000\t;\n~\t1\t4\t1\t1\t1\t;\n\t2\t3\t700\t4\t2;\n"
)


@pytest.mark.parametrize(
    "text",
    [
        "mill pp barn well\nwell pd gate\n",
        "mill\tfeeds\tbarn\t\t\r\nmill\tfeeds\twell\r\nwell\tis near\tgate\r\n",
        "# made by hand\nmill  pp barn\nmill pp well\nmill pp barn\n\nwell pd gate",
        '"mill","feeds","barn","well"\n"well","feeds","gate"\n',
        "mill\tpp\tbarn\twell\nwell pp gate\n",
        "```\nmill pp barn well\nwell pd gate\0\n```\n",
        "mill 1 barn well\nwell -1 gate\n",
    ],
)
def test_sif_is_recognised_without_a_name(text):
    graph = read(text)
    assert (graph.reading.format, edges(graph), graph.warnings) == ("sif", PATH, ())


def test_sif_has_lone_nodes_and_with_tabs_spaces_in_names():
    graph = read("old mill\tpp\t#barn\n#barn\tpp\twell\nduck pond\n")
    assert graph.names.to_pylist() == ["old mill", "#barn", "well", "duck pond"] and graph.num_edges == 2


def test_numbers_between_the_ends_are_weights():
    text = "mill\t.5\tbarn\twell\nwell\t-2\tgate\n"
    assert [weight for _, _, weight in edges(read(text))] == [0.5, 0.5, -2]
    assert edges(read(text, weight="none")) == PATH
    assert read("a 1 b\nb -1 c\n", weight="relation").weights.tolist() == [1, -1]


def test_the_suffix_settles_sif_and_a_header_is_no_edge():
    graph = read("A\tINTERACTION_TYPE\tB\tSOURCE\nmill\tbinds\tbarn\tatlas\n", filename="x.sif")
    assert edges(graph) == PATH[:1]
    assert refusal("mill pp barn\nbarn pp\n", filename="x.sif").startswith("line 2: ")
    assert refusal("a\tpp\tb\n\tpp\tb\tc\n", filename="x.sif").startswith("line 2: ")


@pytest.mark.parametrize("relation", ["signals", "typeA", "interacts with"])
def test_a_first_line_with_a_relation_of_its_own_is_an_edge(relation):
    graph = read(f"A\t{relation}\tB\nmill\tpp\tbarn\twell\n", filename="x.sif")
    assert edges(graph) == [("A", "B", 1), *PATH[:2]]


def test_a_first_line_that_may_be_a_header_asks():
    text = "pond interaction gate\nmill pp barn well\n"
    with pytest.raises(tt.InputError) as asked:
        read(text, filename="x.sif")
    assert (asked.value.option, asked.value.choices) == ("skip_lines", ("1", "none"))
    assert [each.options for each in asked.value.readings] == [{"skip_lines": [1]}, {"skip_lines": ["none"]}]
    assert edges(graph := read(text, filename="x.sif", skip_lines=1)) == PATH[:2]
    assert edges(read(text, **graph.reading.plan)) == PATH[:2]
    assert read(text, filename="x.sif", skip_lines="none").num_edges == 3


def test_signs_and_lengths_need_no_assumption():
    assert edges(read("mill 1 barn well\nwell -1 gate\n", strict=True)) == PATH
    assert read(TNTP, strict=True).reading.plan["weight"] == "Length (km)"
    assert "set weight" in refusal(TNTP.replace("\t6\t", "\t4\t"))


def test_the_tree_does_not_pass_through_a_zone():
    links = [(1, 3, 2), (1, 4, 1), (4, 1, 1), (3, 4, 10), (1, 2, 0), (2, 3, 5)]
    body = "<END OF METADATA>\n" + "".join(f"{a} {b} 900 {length} ;\n" for a, b, length in links)
    tree = tt.spanning_tree(read("<FIRST THRU NODE> 3\n" + body))
    assert (sorted(tree.edge_indices.tolist()), tree.total_weight) == ([1, 3, 5], 16)
    assert len(tree.warnings) == 1 and "3 links" in tree.warnings[0]
    assert tt.spanning_tree(read("<FIRST THRU NODE> 1\n" + body)).total_weight == 3


def test_lgl():
    graph = read(LGL)
    assert edges(graph) == [("mill", "barn", 3), ("mill", "well", 9), ("barn", "well", 4)]
    assert (graph.reading.format, graph.num_vertices, graph.warnings) == ("lgl", 4, ())
    assert edges(read("#mill\nbarn\nwell\n#well\ngate\n")) == PATH
    assert edges(read("# 0\n1 5\n# 1\n2 7\n")) == [("0", "1", 5), ("1", "2", 7)]
    assert edges(read("# 0\n1 5\n", filename="x.lgl")) == [("0", "1", 5)]
    assert "1 of the edges" in read(LGL + "gate\n", weight="weight").warnings[0]
    assert refusal(LGL + "old gate 3\n", filename="x.lgl").startswith("line 7: ")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("# edges\n1 2\n2 3\n", {}),
        ("# train\n1 2\n# test\n2 3\n", {}),
        ("# north\nmill barn\n# south\nbarn well\n", {}),
        ("# north\nmill,barn\n# south\nbarn,well\n", {}),
        ("ann chess 3\nbob chess 4\ncat chess 5\n", {}),
        ("source,target,kind\nmill,barn,road\nwell,barn,road\ngate,barn,rail\n", {}),
        ("from,km,to\nmill,3,barn\nbarn,3,well\n", {}),
        ("mill barn 3\nbarn well 4\n", {"filename": "x.sif"}),
        ("mill barn\nbarn well\n", {"filename": "x.sif"}),
        (
            "mill pp barn\nbarn pp well\n",
            {"filename": "x.sif", "source": "1", "target": "3", "weight": "none"},
        ),
        ("mill barn 3\nbarn well 4\n", {"filename": "x.lgl"}),
        ("From\tTo\tCost\n1\t2\t4.5\n2\t3\t1.5\n", {"filename": "x_flow.tntp"}),
    ],
)
def test_a_table_stays_a_table(text, options):
    assert read(text, **options).reading.format == "table"


def test_tntp():
    graph = read(TNTP)
    assert (edges(graph), graph.warnings) == ([("2", "1", 6), ("2", "3", 4)], ())
    assert graph.names.to_pylist() == ["1", "2", "3", "4"]
    assert read(TNTP, weight="free flow time").weights.tolist() == [1.5, 2]
    assert edges(read("Roads of 2031\n" + TNTP.replace("\t", ","))) == edges(graph)
    bare = "<NUMBER OF NODES> -1\n70\t80\t9\t5\t1\n80\t90\t9\t6\t2;\n70\t90\t\t7\t1\n"
    assert edges(read(bare)) == [("70", "80", 5), ("80", "90", 6), ("70", "90", 7)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TNTP.replace("LINKS> 2", "LINKS> 3"), "line 2: this line declares 3 edges"),
        (TNTP.replace("\t4\t2;", ""), "line 8: this link has 3 fields"),
        (TNTP.replace("NODES> 4", "NODES> 4000000000"), "past the limit"),
        ("<NUMBER OF ZONES> 2\n<END OF METADATA>\nOrigin 1\n2 : 5.0;\n", "table of trips"),
    ],
)
def test_tntp_refusals(text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(
    ("text", "format"), [("a\t.5\tb\tc\nb\t2\tc\nd\n", "sif"), (LGL, "lgl"), (TNTP, "tntp")]
)
def test_damage(text, format):
    read_or_refuse_when_damaged(tt.read_graph, text, format)
