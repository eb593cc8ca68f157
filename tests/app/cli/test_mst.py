"""`tallytree mst`, run as a user runs it."""

import csv
import json

import pytest

from tests.paths import ROOT, TESTS

EXAMPLES = ROOT / "examples"
CASES = TESTS / "cases" / "graphs"
CABLES = EXAMPLES / "cables.csv"


def test_the_table_lists_the_tree(tallytree):
    out, err = tallytree("mst", CABLES)
    assert out.startswith('Minimum spanning tree: 4 edges, total weight 545 (the sum of "metres")\n')
    assert ["6", "gate", "orchard", "95"] in [line.split() for line in out.splitlines()]
    assert not err


def test_a_maximum_forest_from_standard_input(tallytree):
    out, _ = tallytree("mst", "-", "--maximum", "--json", stdin=(EXAMPLES / "graph.json").read_bytes())
    result = json.loads(out)
    assert ([edge["index"] for edge in result["edges"]], result["num_components"]) == ([1, 2], 2)


def test_warnings_are_shown(tallytree):
    out, _ = tallytree("mst", "-", "--no-header", stdin=b"mill,barn,1\nbarn,well,inf\n")
    assert any(line.startswith("Warning") and "infinite" in line for line in out.splitlines())


def test_a_refusal_names_the_flag(tallytree):
    _, err = tallytree("mst", CASES / "no_such_weight.csv", "--weight", "cost", status=2)
    assert all(word in err for word in ("cost", "km", "price", "--weight"))


def test_the_column_to_colour_by_is_not_asked_about(tallytree, tmp_path):
    (tmp_path / "calls.csv").write_text("#Name,a,b,c,d,ward\nx,1,1,1,1,4\ny,1,1,1,2,7\n")
    assert "may be no locus" in tallytree("mst", "calls.csv", status=2)[1]
    assert json.loads(tallytree("mst", "calls.csv", "--colour-by", "Ward", "--json")[0])["total_weight"] == 1


def test_rounds_are_timed_and_the_output_is_pbbs(tallytree, tmp_path):
    out, err = tallytree("mst", "-o", "tree", "-r", 3, CABLES, "--json")
    assert (tmp_path / "tree").read_text() == "sequenceInt\n0\n2\n5\n6\n"
    assert [line.split(":")[0] for line in err.splitlines()[:3]] == ["round 1", "round 2", "round 3"]
    assert f"median {json.loads(out)['timings']['tree']:.6f} s" in err


def test_csv_has_every_edge_and_no_formula(tallytree, tmp_path):
    names = ["=1+1", "@cell", "+A1", "-A1", "-7", 'say "well", twice', "007", *map(str, range(1500))]
    edges = [["hub", name, -0.1] for name in names]
    out, _ = tallytree("mst", "-", "-o", "tree.CSV", stdin=json.dumps({"edges": edges}).encode())
    with (tmp_path / "tree.CSV").open(newline="") as saved:
        rows = list(csv.DictReader(saved))
    assert [row["target"] for row in rows] == ["'=1+1", "'@cell", "'+A1", "'-A1", *names[4:]]
    assert rows[0] == {"index": "0", "source": "hub", "target": "'=1+1", "weight": "-0.1"}
    assert "the first 50 edges" in out


@pytest.mark.parametrize(
    ("output", "cause"),
    [("./cables.csv", "is the input file"), ("gone/tree", "no folder"), (".", "a folder")],
)
def test_an_output_that_cannot_be_used_is_refused(tallytree, tmp_path, output, cause):
    (tmp_path / "cables.csv").write_bytes(CABLES.read_bytes())
    assert cause in tallytree("mst", "cables.csv", "-o", output, status=2)[1]
    assert (tmp_path / "cables.csv").read_bytes() == CABLES.read_bytes()


def test_queries_are_answered_and_saved(tallytree, tmp_path):
    flags = "--threshold 150 --bottleneck mill gate --clusters c.csv --dendrogram d.png -o t.json -o t.svg"
    result = json.loads(tallytree("mst", CABLES, "--json", *flags.split())[0])
    assert (result["clusters"]["sizes"], result["bottleneck"]["weakest"]["weight"]) == ([3, 2], 180)
    assert {path.name for path in tmp_path.iterdir()} == {"c.csv", "d.png", "t.json", "t.svg"}
    assert "2 clusters" in (tmp_path / "t.svg").read_text()


def test_each_threshold_gives_a_column_and_the_picture_shows_the_first(tallytree, tmp_path):
    flags = "--threshold 150 --threshold 95 --clusters c.csv -o t.svg"
    out, err = tallytree("mst", CABLES, *flags.split())
    assert "2 at threshold 150" in out and "4 at threshold 95" in out and not err
    assert (tmp_path / "c.csv").read_text().splitlines()[:2] == [
        '"vertex","cluster_150","cluster_95"',
        '"mill",0,1',
    ]
    assert "2 clusters at threshold 150" in (tmp_path / "t.svg").read_text()


def test_thresholds_with_a_comma_are_told_the_way(tallytree):
    assert "repeat threshold for several" in tallytree("mst", CABLES, "--threshold", "5,2", status=2)[1]


def test_vertices_that_are_not_connected(tallytree):
    out, _ = tallytree("mst", "-", "--bottleneck", "a", "d", stdin=b"from,to,km\na,b,1\nc,d,1\n")
    assert '"a" and "d" are not connected' in out


def test_a_bad_query_saves_nothing(tallytree, tmp_path):
    _, err = tallytree("mst", CABLES, "--num-clusters", 9, "-o", "tree.csv", status=2)
    assert "only 5 vertices" in err and not list(tmp_path.iterdir())


def test_many_graphs(tallytree, tmp_path):
    farms = "mst", EXAMPLES / "farms.csv", "--graph-column", "farm"
    out, _ = tallytree(*farms, "-o", "graphs.csv", "-o", "plan.csv")
    assert ["south", "4", "2", "175"] in [line.split() for line in out.splitlines()]
    assert (tmp_path / "graphs.csv").read_text().splitlines()[2] == '"south",4,2,175'
    assert (tmp_path / "plan.csv").read_text().startswith('"farm","from"')
    assert "--graph" in tallytree(*farms, "--bottleneck", "mill", "barn", status=2)[1]
    assert "at weight 80" in tallytree(*farms, "--bottleneck", "mill", "barn", "--graph", "south")[0]
