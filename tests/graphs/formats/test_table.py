import contextlib
import json
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

import tallytree as tt
from tallytree.io import pieces
from tests.graphs.formats.graph_text import chosen, edges, offered, read

CLEAN = "source,target,weight\nGraz,Köln,2.5\nKöln,Wels,1200\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\r\n") + ",,,,\r\n",
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "   "),
        CLEAN.replace("ö", "o\u0308", 1),
        CLEAN.replace("1200", '"1,200"'),
        "Roads\nExported,2024\n\n" + CLEAN,
        "sep=;\nFROM;TO;KM\nGraz;Köln;2,5\nKöln;Wels;1.200\n",
        "Weight,Id,Target,Source\n2.5,1,Köln,Graz\n1200,2,Wels,Köln\n",
        ",town,neighbour,km\n0,Graz,Köln,2.5\n1,Köln,Wels,1200\n",
        "road,city1,city2,km\nA,Graz,Köln,2.5\nB,Köln,Wels,1200\n",
        "# Roads\n#node1\tnode2\tscore\nGraz\tKöln\t2.5\nKöln\tWels\t1.2e3\n",
        "% sym positive\n% 2 3 3\nGraz Köln  2.5 1700000000\nKöln Wels 1200 1700000001\n",
        CLEAN.replace("Köln,Wels", "source,target,weight\nKöln,Wels"),
        CLEAN + "Total,,1202.5\n",
        "Graz,Köln,2.5\n\n# a comment\nKöln,Wels,+1200",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert edges(read(text)) == [("Graz", "Köln", 2.5), ("Köln", "Wels", 1200)]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (CLEAN.replace("weight\n", "weight\n,,km\n"), {"skip_lines": [2]}),
        (CLEAN + "Total,,1202.5\n\nMeasured in May\n", {"skip_lines": [4, 6]}),
        ("Roads\nGraz,Köln,2.5\nKöln,Wels,1200\n", {"skip_lines": [1]}),
        ("Graz,Köln,2.5\nKöln,Graz,2.5,Wels,1200\nWels,Köln,1200\n", {"layout": "neighbours"}),
    ],
)
def test_rows_that_may_be_no_edges_are_asked_about(text, answer):
    assert edges(chosen(text, answer)) == [("Graz", "Köln", 2.5), ("Köln", "Wels", 1200)]


@pytest.mark.parametrize("name", ["007", "+7", "7.0", "0x7", "-7", "NA", "1" * 23, "9" * 18, "4000000000"])
def test_names_come_back_as_written(name):
    assert edges(read(f"7,1\n{name},7\n", ignore_case=False if name == "7.0" else None)) == [
        ("7", "1", 1),
        (name, "7", 1),
    ]


@pytest.mark.parametrize(
    ("text", "options", "weights"),
    [
        (f"a,b,{2**63 - 1}\nb,c,{-(2**63)}\n", {}, [2**63 - 1, -(2**63)]),
        (f"a,b,+{2**53 + 1}\n", {}, [2**53 + 1]),
        ("a,b,inf\nb,c,1\n", {}, [np.inf, 1]),
        ("a;b;1,234\n", {"decimal": "comma"}, [1.234]),
        ("a;b;1,234\n", {"decimal": "point"}, [1234]),
        ("Source,Target,Id\na,b,5\n", {}, [1]),
        ("from,to,km,price\na,b,5,6\n", {"weight": "Price"}, [6]),
        ("from,to,km,price\na,b,5,6\n", {"weight": "none"}, [1]),
        ("a,b,5,6\n", {"weight": "4"}, [6]),
        ("a,b\nc,d\nd,e\ne,c\n", {}, [1] * 4),
        ("n1,n2\nn3,n4\n", {}, [1] * 2),
        ("Person,Friend\nAnn,Bo\nBo,Cy\n", {"header": True}, [1] * 2),
        ("0,1,2\n1,0,3\n2,3,0\n", {"format": "table"}, [2, 3, 0]),
    ],
)
def test_weights(text, options, weights):
    assert read(text, **options).weights.tolist() == weights


@pytest.mark.parametrize(
    ("text", "line", "option"),
    [
        ("a,b,1\n\n# note\nb,c,NaN\n", 4, "skip_lines"),
        ("a,b,1\nb,c,0x10\n", 2, None),
        ("a,b,1\nb,c\n", 2, "skip_lines"),
        (f"a,b,1\nb,c,{2**63}\n", 2, None),
        ("from,to,km\na,b,1\nb,c,2,5\n", 3, "skip_lines"),
        ("from,to,km\na,b,2 km\n", 2, None),
        ("a;b;1,234\nb;c;5\n", 1, "decimal"),
        ("a;b;5\nb;c;1.234\n", 2, "decimal"),
        ("a;b;1,5\nb;c;2,5\nc;d;3.5\n", 3, "decimal"),
        ("from,to,km,price\na,b,1,2\n", None, "weight"),
        ("target,weight\na,1\n", None, "layout"),
        ("Person,Friend\nAnn,Bo\nBo,Cy\n", 1, "header"),
        ("source,target\n", None, None),
    ],
)
def test_refusals_name_the_line_and_the_option(text, line, option):
    with pytest.raises(tt.InputError) as refusal:
        read(text)
    assert (refusal.value.line, refusal.value.option) == (line, option)


MARKED = "from,to,cost,built,note\na,b,1.50,Yes,old\nb,c,2,,\nc,a,3,x,007\n"


def test_required_edges():
    assert read(MARKED, required="built").required.tolist() == [True, False, True]
    assert read("a,b,5,1\nb,c,6,0\n", required="4").weights.tolist() == [5, 6]
    with pytest.raises(tt.InputError, match='line 4: "maybe"'):
        read(MARKED.replace(",x,", ",maybe,"), required="built")
    with pytest.raises(tt.InputError, match="required does not apply"):
        read("EdgeArray\n0 1\n", required="built")


def test_rows_come_back_as_written_in_any_order():
    rows = read(MARKED).rows([2, 0, 2])
    assert rows.column_names == ["from", "to", "cost", "built", "note"]
    assert rows.select(["cost", "note"]).to_pydict() == {
        "cost": ["3", "1.50", "3"],
        "note": ["007", "old", "007"],
    }


def test_an_arrow_table_is_read_as_a_file_is():
    table = pa.table(
        {"tags": [[1], []], "km": [1.0, 2.0], "to": [7, 8], "from": [9, 7], "old": [True, False]}
    )
    graph = tt.read_graph(table, required="old")
    assert (edges(graph), graph.weights.dtype) == ([("9", "7", 1), ("7", "8", 2)], np.float64)
    assert graph.required.tolist() == [True, False]
    assert graph.rows([1]) == table.slice(1)
    with pytest.raises(tt.InputError, match=r"^row 1: the weight"):
        tt.read_graph(table.set_column(1, "km", pa.array([1.0, np.nan])))


def test_many_names_are_numbered_as_they_first_appear():
    ids = np.random.default_rng(2).integers(0, 90_000, (150_000, 2)).tolist()
    pairs = [
        (str(a), str(b)) if row < 30_000 else (f"é{a}" * (a % 3 + 1), str(b))
        for row, (a, b) in enumerate(ids)
    ]
    graph = read("source,target\n" + "".join(f"{a},{b}\n" for a, b in pairs))
    assert graph.names.to_pylist() == list(dict.fromkeys(name for pair in pairs for name in pair))
    assert edges(graph) == [(a, b, 1) for a, b in pairs]


def test_the_two_sides_of_a_bipartite_graph_stay_apart():
    assert read("% bip unweighted\n1 1\n1 2\n").num_vertices == 3


@pytest.mark.parametrize("other", ["GRAZ", "Graz.", "Gra z"])
def test_names_that_look_alike_are_asked_about(other):
    text = f"Graz,Linz,1\n{other},Wels,2\n"
    assert offered(text) == [{"ignore_case": True}, {"ignore_case": False}]
    assert edges(read(text, ignore_case=True)) == [("Graz", "Linz", 1), ("Graz", "Wels", 2)]
    assert edges(read(text, ignore_case=False)) == [("Graz", "Linz", 1), (other, "Wels", 2)]


@pytest.mark.parametrize("shortcut_bytes", [0, 2**40])
@pytest.mark.parametrize("last", [("5", "6", 0.1 + 0.2), ("007", "7", 5), ("4000000000", "0", -7)])
def test_a_large_file_is_read_whole(last, shortcut_bytes, monkeypatch):
    monkeypatch.setattr(pieces, "_LARGE_BYTES", shortcut_bytes)
    rows = np.random.default_rng(1).integers(0, 500_000, (70_000, 3)).tolist()
    expected = [*((str(a), str(b), weight) for a, b, weight in rows), last]
    text = "".join(f"{a} {b} {weight}\n" for a, b, weight in expected)
    assert edges(read(text)) == expected
    assert edges(read("".join(f"{a}\t{b}\r\n" for a, b, _ in expected))) == [
        (a, b, 1) for a, b, _ in expected
    ]
    for faulty in ("1 2 1e", "1 2 ", "1 2 3 4"):
        with pytest.raises(tt.InputError, match="line 70002:"):
            read(f"{text}{faulty}\n")


def test_a_damaged_table_gives_a_graph_or_a_refusal():
    chance, graphs = random.Random(1), []
    for _ in range(120):
        text = list(chance.choice([CLEAN, "# a b\n1 2 3\n2 3 4\n", '"a";b;1,5\n']))
        for _ in range(3):
            text[chance.randrange(len(text))] = chance.choice(["", *'",;\t\n\r #%0.-é\0'])
        with contextlib.suppress(tt.InputError):
            graphs.append(read("".join(text), format="table"))
    assert 0 < len(graphs) < 120


def weighed(weights, delimiter="\t"):
    return "".join(delimiter.join([f"v{at}", f"v{at + 1}", f"{w}\n"]) for at, w in enumerate(weights))


@pytest.mark.parametrize("delimiter", "\t;")
@pytest.mark.parametrize("above", [0, 3000])
def test_points_that_may_separate_thousands_need_decimal(delimiter, above):
    text = weighed(["7"] * above + ["1.200", "950", "12.000"], delimiter)
    with pytest.raises(tt.InputError) as refusal:
        read(text)
    assert (refusal.value.line, refusal.value.option) == (above + 1, "decimal")
    assert read(text, decimal="comma").weights[above:].tolist() == [1200, 950, 12000]
    assert read(text, decimal="point").weights[above:].tolist() == [1.2, 950, 12]


@pytest.mark.parametrize(
    "weights", ["0.125 1.250 2.500", "1.250 2.500 3.000", "1.125 950 2.375", "0.120 950 1.200", "1.200 9 2.5"]
)
def test_ordinary_decimals_between_tabs_are_read(weights):
    assert read(weighed(weights.split())).weights.tolist() == list(map(float, weights.split()))


@pytest.mark.parametrize("header", ["", "name,geometry\n"])
@pytest.mark.parametrize("point", ["POINT ({} 47)", '"47.07, {}.44"', '"(-47.07,{}.5)"'])
def test_whole_points_beside_names_are_no_edges(header, point):
    text = header + f"Graz,{point.format(15)}\nLinz,{point.format(14)}\n"
    with pytest.raises(tt.InputError, match="holds a whole point"):
        read(text)
    assert read(text, layout="edges", header=bool(header)).num_edges == 2
    assert read(f"from,to\n{point.format(15)},{point.format(14)}\n").num_edges == 1


def test_a_blank_header_stays_blank_in_downloads(tmp_path):
    (tmp_path / "roads.csv").write_text(",from,to,km\n0,a,b,1\n1,b,c,2\n")
    tree = tt.spanning_tree(tt.read_graph(tmp_path / "roads.csv"))
    for suffix in ("csv", "parquet", "json", "graphml"):
        tree.save(tmp_path / f"tree.{suffix}")
    assert (tmp_path / "tree.csv").read_text().startswith('"","from",')
    assert pyarrow.parquet.read_table(tmp_path / "tree.parquet").column_names == ["", "from", "to", "km"]
    assert json.loads((tmp_path / "tree.json").read_text())["edges"][1][""] == 1
    assert 'attr.name="unnamed"' in (tmp_path / "tree.graphml").read_text()
