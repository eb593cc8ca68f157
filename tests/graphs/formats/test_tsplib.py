"""TSPLIB."""

import io
import math

import numpy as np
import pytest

import tallytree as tt
from tallytree.graphs.formats import tsplib


def read(text, **options):
    return tt.read_graph(io.BytesIO(text.encode()), **options)


def tsp(kind, count, section, body, more=""):
    return (
        f"NAME : test\nTYPE: TSP\nDIMENSION : {count}\nEDGE_WEIGHT_TYPE: "
        f"{kind}\n{more}{section}\n{body}\nEOF\n"
    )


def pseudo_euclidean(dx, dy):
    length = math.sqrt((dx * dx + dy * dy) / 10)
    return int(length + 0.5) + (int(length + 0.5) < length)


@pytest.mark.parametrize("most_listed", [0, 99])
@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        ("EUC_2D", lambda dx, dy: int(math.hypot(dx, dy) + 0.5)),
        ("CEIL_2D", lambda dx, dy: math.ceil(math.hypot(dx, dy))),
        ("MAN_2D", lambda dx, dy: abs(dx) + abs(dy)),
        ("MAX_2D", lambda dx, dy: max(abs(dx), abs(dy))),
        ("ATT", pseudo_euclidean),
    ],
)
def test_coordinates_follow_tsplibs_rounding(kind, rule, most_listed, monkeypatch):
    monkeypatch.setattr(tsplib, "_MOST_LISTED", most_listed)
    nodes = np.random.default_rng(0).integers(0, 60, (80, 2))
    body = "\n".join(f" {number} {x} {y}" for number, (x, y) in enumerate(nodes, 1))
    lower, higher = np.triu_indices(80, 1)
    weights = [rule(*step) for step in (nodes[lower] - nodes[higher]).tolist()]
    total = tt.spanning_tree(read(tsp(kind, 80, "NODE_COORD_SECTION", body))).total_weight
    assert total == tt.spanning_tree(tt.Graph(lower, higher, weights)).total_weight and isinstance(total, int)


def test_geo_counts_minutes():
    # One and a half degrees of TSPLIB's equator are 166.98 km, to which it adds 1 and drops the rest.
    assert read(tsp("GEO", 2, "NODE_COORD_SECTION", "1 0.00 -0.30\n2 0.00 1.00")).weights.tolist() == [167]


@pytest.mark.parametrize(
    ("form", "body"),
    [
        ("FULL_MATRIX", "0 1 2 3\n1 0 4 5 2 4 0 6\n3 5 6 0"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
    ],
)
def test_explicit_matrices(form, body):
    text = tsp("EXPLICIT", 4, "EDGE_WEIGHT_SECTION", body, f"EDGE_WEIGHT_FORMAT: {form} \n")
    assert read(text.replace("\n", "\r\n")).weights.tolist() == [1, 2, 3, 4, 5, 6]
    with pytest.raises(tt.InputError, match="line 6"):
        read(text.replace(body, body[:-2]))
