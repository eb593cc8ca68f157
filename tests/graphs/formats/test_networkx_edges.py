import io

import networkx as nx
import numpy as np
import pytest

import tallytree as tt
from tests.damage import read_or_refuse_when_damaged
from tests.graphs.formats.graph_text import edges, read, refusal

TEXT = "ash elm {'weight': 3, 'kind': 'a b'}\nelm oak {'weight': 4.5}\n"


@pytest.mark.parametrize("delimiter", " ,\t")
def test_what_networkx_writes_reads_back_equal(delimiter):
    graph = nx.Graph([("ash", 7, {"km": np.float64(1.5), "name": "it's, {long}"}), (7, "oak", {"km": 2})])
    nx.write_edgelist(graph, file := io.BytesIO(), delimiter=delimiter)
    assert edges(read(file.getvalue().decode())) == [("ash", "7", 1.5), ("7", "oak", 2)]


def test_edges_without_attributes_weigh_1():
    assert edges(read("# made today\n0 1 {}\n1 2 {}\n")) == [("0", "1", 1), ("1", "2", 1)]


def test_a_faulty_line_is_refused():
    assert refusal(TEXT.replace("4.5", "f(4.5)")).startswith("line 2")
    read_or_refuse_when_damaged(tt.read_graph, TEXT, "networkx")
