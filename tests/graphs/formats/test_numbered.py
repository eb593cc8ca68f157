"""Matrix Market, DIMACS and PBBS, and the reader of numbers that they share."""

import io
import math

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import tallytree as tt
from tallytree.errors import LimitError
from tallytree.io import pieces
from tests.damage import read_or_refuse_when_damaged
from tests.graphs.formats.graph_text import edges, read, refusal

ORDER = 6
BANNER = "%%MatrixMarket matrix coordinate real general\n"


def as_mtx(rows):
    return f"{BANNER}{ORDER} {ORDER} {len(rows)}\n" + "".join(f"{u + 1} {v + 1} {w}\n" for u, v, w in rows)


def as_dimacs(rows):
    return f"c towns\np sp {ORDER} {len(rows)}\n" + "".join(f"a {u + 1} {v + 1} {w}\n" for u, v, w in rows)


def as_edge_array(rows):
    return "WeightedEdgeArray\n\n" + "".join(f"{u} {v} {w}\n" for u, v, w in rows)


def as_wrapped_edge_array(rows):
    return "\n".join(as_edge_array(rows).split())


def as_adjacency_graph(rows):
    offsets = [sum(u < vertex for u, _, _ in rows) for vertex in range(ORDER)]
    numbers = [ORDER, len(rows), *offsets, *(v for _, v, _ in rows), *(w for _, _, w in rows)]
    return "\n".join(["WeightedAdjacencyGraph", *map(str, numbers), ""])


BY_LINE = [as_mtx, as_dimacs, as_edge_array]
WRITERS = [*zip(BY_LINE, ["mtx", "dimacs", "pbbs"], strict=True)]
WRITERS += [(as_wrapped_edge_array, "pbbs"), (as_adjacency_graph, "pbbs")]
vertices = st.integers(0, ORDER - 1)
graphs = st.sampled_from([st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False)]).flatmap(
    lambda weights: st.lists(st.tuples(vertices, vertices, weights), min_size=1, max_size=12).map(sorted)
)


@pytest.fixture(params=[24, pieces._PIECE_BYTES], ids=["many blocks", "one block"])
def blocks(request, monkeypatch):
    monkeypatch.setattr(pieces, "_PIECE_BYTES", request.param)


@pytest.mark.parametrize(("write", "format"), WRITERS)
@settings(max_examples=20)
@given(rows=graphs)
def test_a_graph_reads_back_equal(write, format, blocks, rows):
    graph = read(write(rows))
    assert graph.reading.format == format
    assert list(zip(graph.sources, graph.targets, graph.weights.tolist(), strict=True)) == rows


@pytest.mark.parametrize(("write", "format"), WRITERS)
def test_a_damaged_file_is_read_or_refused(write, format):
    read_or_refuse_when_damaged(tt.read_graph, write([(0, 1, 15), (1, 2, -2.5), (4, 3, 7)]), format)


@pytest.mark.parametrize("write", BY_LINE)
@pytest.mark.parametrize(
    "bad", ["5,7", "nan", "0x10", "1_0", "--1", "+-1", "1e999", 2**63, 2**53 + 1, "", "1 2"]
)
def test_a_bad_weight_is_refused_with_its_true_line(write, bad, blocks):
    lines = write([(0, 1, 0.5)] * 9 + [(1, 2, bad), (2, 3, 1)]).split("\n")
    lines[5:5] = ["", " \t"]
    message = refusal("\r\n".join(lines))
    assert message.startswith("line 14: ") and str(bad) in message


@pytest.mark.parametrize(
    ("written", "weight"), [("+5", 5), (".5", 0.5), ("5.", 5), ("1.5D+02", 150), ("-Inf", -math.inf)]
)
def test_ways_to_write_a_number(written, weight):
    assert edges(read(f"{BANNER}2 2 1\n 1.0e0\t 02  {written} ")) == [("1", "2", weight)]


@pytest.mark.parametrize("write", [as_mtx, as_dimacs, as_adjacency_graph])
def test_a_cut_off_file_is_refused(write):
    text = write([(0, 1, 5), (1, 2, 6), (2, 3, 7)])
    for end in range(len(text) - 1):
        assert refusal(text[:end], format=read(text).reading.format)


@pytest.mark.parametrize("header", [BANNER + "{0} {0} {1}\n", "p sp {0} {1}\n", "AdjacencyGraph {0} {1}\n"])
def test_a_declared_size_is_checked_before_the_body(header, monkeypatch):
    for sizes in [(10**12, 1), (5, 10**12)]:
        with pytest.raises(LimitError, match="past the limit"):
            read(header.format(*sizes))
    assert "too short" in refusal(header.format(5, 10**7) + "x\n" * 10**6)
    monkeypatch.setattr("tallytree.limits.usable_memory", lambda: 2**30)
    with pytest.raises(LimitError, match="memory"):
        read(header.format(10**9, 1))


def test_an_undeclared_size_is_limited(set_limit):
    set_limit(max_edges=2, max_vertices=10)
    assert "MAX_EDGES" in refusal("EdgeArray\n0 1\n1 2\n2 3\n")
    assert "MAX_VERTICES" in refusal("EdgeArray\n0 10\n")


@pytest.mark.parametrize("write", BY_LINE)
def test_a_weight_cannot_be_chosen_by_name(write):
    assert '"km"' in refusal(write([(0, 1, 5)]), weight="km")


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
def test_matrices_that_scipy_writes(symmetry):
    upper = np.triu(np.random.default_rng(0).random((5, 5)), 1)
    pairs = [(str(u + 1), str(v + 1), upper[u, v]) for u in range(5) for v in range(u + 1, 5)]
    for matrix in (upper + upper.T, scipy.sparse.coo_array(upper + upper.T)):
        scipy.io.mmwrite(file := io.BytesIO(), matrix, symmetry=symmetry)
        found = edges(read(file.getvalue().decode()))
        assert sorted({(min(u, v), max(u, v), w) for u, v, w in found}) == pairs


@pytest.mark.parametrize(
    ("text", "order", "found"),
    [
        ("%MatrixMarket matrix coordinate Pattern symmetric\n%\n\n3 3 1\n% late\n2 1\n", 3, [("2", "1", 1)]),
        ("p edge 3 1\nn 1 9\ne 1 2\nc end\n", 3, [("1", "2", 1)]),
        ("p max 3 1\nn 1 s\nn 2 t\na 1 2 8\n", 3, [("1", "2", 8)]),
        ("p tw 3 1\n1 2\n", 3, [("1", "2", 1)]),
        ("p sp 3 0\n", 3, []),
        ("EdgeArray 0 2 2 1", 3, [("0", "2", 1), ("2", "1", 1)]),
        ("AdjacencyGraph\n3\n1\n0\n0\n1\n2\n", 3, [("1", "2", 1)]),
    ],
)
def test_other_forms(text, order, found):
    graph = read(text)
    assert (graph.num_vertices, edges(graph)) == (order, found)


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (f"{BANNER}2 3 1\n1 2 1\n", "line 2: the matrix is 2 × 3"),
        (f"{BANNER}2 2 1\n1 2 1\n2 1 1\n", "line 2: the header declares 1 entries"),
        (f"{BANNER}2 2 1\n1.5 2 1\n", 'line 3: the row index is "1.5"'),
        (BANNER.replace("real", "complex") + "2 2 1\n1 2 1 1\n", "line 1: the banner's field"),
        (BANNER.replace("real", "integer") + "2 2 1\n1 2 1.5\n", 'line 3: the value is "1.5"'),
        (BANNER.replace("coordinate", "array") + "2 2\n0\n1\n2\n0\n", "the matrix differs"),
        (BANNER.replace("coordinate", "array") + "2 2\n0\n0\n0\n0\n", "a 0 in this matrix"),
        ("p sp 2 1\na 1 3 1\n", 'line 2: the target is "3", which is outside 1..2'),
        ("p sp 2 2\na 1 2 1\nx 1 2 1\n", 'line 3: this line is "x 1 2 1"'),
        ("p min 2 1\na 1 2 0 4 1\n", 'line 1: the problem "min"'),
        ("WeightedEdgeArray\n0 1\n1 2\n2 3\n", 'line 2: this line is "0 1"'),
        ("WeightedEdgeArray\n0\n1\n2\n3\n", "line 5: the last edge"),
        ("AdjacencyGraph 3 2 0 2 1 1 2", "vertex 2 has the offset 1"),
    ],
)
def test_refusals(text, start):
    assert refusal(text).startswith(start)
