"""A tree's total, its table and its report."""

import io
import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tallytree import Graph, read_graph, spanning_tree
from tests.graphs.shapes import FLOAT64, INT64


def path_tree(weights):
    return spanning_tree(Graph(np.arange(len(weights)), np.arange(len(weights)) + 1, weights))


@given(st.lists(st.integers(INT64.min, INT64.max) | st.sampled_from([INT64.min, INT64.max]), min_size=1))
def test_an_integer_total_is_exact(weights):
    total = path_tree(weights).total_weight
    assert (type(total), total) == (int, sum(weights))


@given(st.lists(st.floats(-1e300, 1e300), min_size=1))
def test_a_float_total_is_rounded_once(weights):
    total = path_tree(weights).total_weight
    assert (type(total), total) == (float, float(sum(map(Fraction, weights))))


@pytest.mark.parametrize(
    ("weights", "total"),
    [
        ([FLOAT64.max, FLOAT64.max, FLOAT64.min, FLOAT64.min, 0.5], 0.5),
        ([FLOAT64.max, FLOAT64.max], 2 * int(FLOAT64.max)),
        ([INT64.max, INT64.max], 2**64 - 2),
    ],
    ids=["on_the_way", "float", "integer"],
)
def test_a_total_that_overflows_reaches_json(weights, total):
    assert json.loads(path_tree(weights).report().model_dump_json())["total_weight"] == total


def test_the_table_has_the_users_names():
    tree = spanning_tree(Graph([0, 1, 2], [1, 2, 0], [3.5, 1.0, 2.0], names=["007", "NA", "mill", "gate"]))
    assert tree.edge_table().to_pylist() == [
        {"index": 1, "source": "NA", "target": "mill", "weight": 1.0},
        {"index": 2, "source": "mill", "target": "007", "weight": 2.0},
    ]
    assert tree.num_components == 2


def test_the_report_counts_all_edges_and_lists_the_first():
    report = path_tree([np.inf] + [2.0] * 1500).report()
    assert (report.num_edges, report.num_tree_edges, report.num_components) == (1501, 1500, 2)
    assert [edge.index for edge in report.edges] == list(range(1, 1001))
    assert "infinite" in report.warnings[0]


@pytest.mark.parametrize(
    ("text", "options", "column", "unit"),
    [
        ("from,to,km,toll\na,b,1,2\n", {"weight": 4}, "toll", None),
        ("from,to,km\na,b,1\n", {"weight": "none"}, None, None),
        ("a,b,1\nb,c,2\n", {}, None, None),
        ("name,lat,lon\nOslo,59.9,10.7\nRome,41.9,12.5\n", {}, None, "km"),
        ("name,x,y\nmill,500,10\nbarn,700,12\n", {}, None, None),
        ('{"edges": [{"cost": 2, "source": "a", "target": "b"}]}', {}, "cost", None),
        ('{"edges": [{"u": "a", "v": "b"}]}', {"source": "u", "target": "v"}, None, None),
        ("graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 miles 3 ] ]", {}, "miles", None),
    ],
)
def test_the_report_says_what_the_total_sums(text, options, column, unit):
    report = spanning_tree(read_graph(io.BytesIO(text.encode()), **options)).report()
    assert (report.weight_column, report.weight_unit) == (column, unit)


def test_a_printed_tree_mentions_its_assumptions():
    table = b"1,2,4\n2,3,5\n"
    assert "Assumed: The first two columns" in str(spanning_tree(read_graph(io.BytesIO(table))))
    assert "Assumed" not in str(spanning_tree(read_graph(io.BytesIO(table), layout="edges")))
