import contextlib
import io
import random
import re

import numpy as np
import pandas as pd
import pytest

import tallytree as tt
from tests.damage import read_or_refuse_when_damaged
from tests.graphs.formats.graph_text import chosen, edges, offered, read, refusal

PLACES = "id,Longitude,town,Latitude,people\n1,15.4,Graz,47.1,300\n2,14.3,Linz,48.3,200\n"
POINTS = {"layout": "points"}
FLAT = {"metric": "euclidean"}


def npy(array):
    np.save(file := io.BytesIO(), array)
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize(
    "text",
    [
        PLACES,
        "Towns\n\n" + PLACES.replace(",", ";").replace(".", ","),
        "stop_name,stop_lat,stop_lon\nGraz,47.1,15.4\nLinz,48.3,14.3\n",
        "name\tlng\tLat (deg)\nGraz\t15.4\t47.1\nLinz\t14.3\t48.3\n",
    ],
)
def test_places_need_no_option(text):
    points = read(text)
    assert (points.metric, points.names.to_pylist()) == ("haversine", ["Graz", "Linz"])
    assert points.coordinates.tolist() == [[47.1, 15.4], [48.3, 14.3]]
    assert "haversine" in points.reading.notes[-1]


@pytest.mark.parametrize(
    ("text", "options", "names"),
    [
        ("1.5 2\n3 4\n", FLAT, range(2)),
        ("a,1.5,2\nb,3,4\n", {"metric": "manhattan"}, ["a", "b"]),
        ("point_id,x,y\n8,1.5,2\n5,3,4\n", POINTS, ["8", "5"]),
        ("width,height,class\n1.5,2,0\n3,4,1\n", FLAT, range(2)),
        ("a,b,c,d\n2,9,1.5,7\n4,9,3,8\n", {"coordinates": ["c", "a"], "label": "d", **FLAT}, ["7", "8"]),
        ("name,x,y\nash,1.5,2\nash,3,4\n", POINTS, ["ash", "ash (2)"]),
        ("id,name,x,y\n7,ash,1.5,2\n8,,3,4\n", POINTS, ["ash", "unnamed"]),
        ("name,x,y\nash,1.5,2\nelm,3,4\nTotal,4.5,6\n", {"label": "none"}, range(2)),
    ],
)
def test_columns(text, options, names):
    points = read(text, **options)
    assert points.coordinates.tolist() == [[1.5, 2], [3, 4]]
    assert (points.names if isinstance(names, range) else points.names.to_pylist()) == names


@pytest.mark.parametrize("dimensions", [1, 2, 7])
def test_points_read_back_equal(dimensions):
    array = np.random.default_rng(dimensions).normal(size=(5000, dimensions))
    frame = pd.DataFrame(array)
    texts = [
        frame.to_csv(),
        frame.add_prefix("f").to_csv(index=False),
        frame.to_csv(header=False, index=False),
    ]
    files = [io.BytesIO(text.encode()) for text in texts] + [npy(array), npy(np.asfortranarray(array, ">f8"))]
    for file in files:
        assert np.array_equal(tt.read_graph(file, **FLAT if dimensions == 2 else POINTS).coordinates, array)


def test_a_column_that_counts_the_rows_is_no_coordinate():
    assert read("1 5 6\n2 7 9\n3 1 1\n", **POINTS).coordinates.tolist() == [[5, 6], [7, 9], [1, 1]]


@pytest.mark.parametrize(
    ("text", "coordinates"),
    [
        ("x1,x2,y\n501.5,2.5,0\n503.5,4.5,1\n502.5,1.5,1\n", ["x1", "x2"]),
        ("x1,x2,y\n1,2,0\n2,4,1\n4,1,1\n", ["x1", "x2"]),
        ("x1,x2,y\n501.5,2.5,0.5\n503.5,4.5,1.5\n502.5,1.5,2.5\n", ["x1", "x2"]),
        ("site,a,b\n30,5,6\n10,7,9\n20,1,1\n", ["a", "b"]),
        ("x,y,elevation\n501.5,2.5,7\n503.5,4.5,9\n", ["x", "y", "elevation"]),
    ],
)
def test_a_column_that_may_be_no_coordinate_is_asked_about(text, coordinates):
    assert chosen(text, {"coordinates": coordinates}).reading.plan["coordinates"] == coordinates


def test_points_that_nearly_form_a_square_are_no_matrix():
    array = np.random.default_rng(0).normal(size=(6, 5))
    assert np.array_equal(read(pd.DataFrame(array).to_csv(header=False, index=False)).coordinates, array)


def test_two_places_in_a_row_are_not_taken_for_one_point():
    assert offered("from_lat,from_lon,to_lat,to_lon\n47.1,15.4,48.3,14.3\n48.3,14.3,48.2,16.4\n")


def test_measurements_beside_two_categories_are_offered_as_points():
    rows = "".join(
        f"{kind},{isle},{n}00.5,{n}.5\n" for n, (kind, isle) in enumerate(["ax", "ay", "bx", "by"], 2)
    )
    assert chosen("kind,isle,bill_length,bill_depth\n" + rows, POINTS).coordinates.shape == (4, 2)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (PLACES.replace("48.3", "200"), {}, "line 3.*latitude 200"),
        (PLACES.replace("48.3", ""), {}, 'line 3.*"Latitude" is empty'),
        (PLACES.replace("14.3", "east"), {}, 'line 3.*"east"'),
        (PLACES, {"coordinates": ["height"]}, '"height".*"people"'),
        ("a,b\n1,2\n0,0\n", {"metric": "cosine"}, "line 3.*zeros"),
        ("a,b,c\n1,2,3\n", {"metric": "haversine"}, "set coordinates"),
        ("EdgeArray\n0 1\n", {"metric": "cosine"}, "metric does not apply"),
    ],
)
def test_refusals(text, options, cause):
    assert re.search(cause, refusal(text, **options))


def test_edges_with_a_place_stay_edges():
    text = "from,to,km,lat,lon\na,b,5,47.1,15.4\nb,c,6,47.2,15.5\n"
    assert edges(read(text)) == [("a", "b", 5), ("b", "c", 6)]
    assert chosen(text.replace("b,c", "c,d"), {"layout": "edges"}).weights.tolist() == [5, 6]


def test_arrays_that_are_no_points():
    assert tt.read_graph(npy(np.array([[0, 5], [5, 0]]))).weights.tolist() == [5]
    assert tt.read_graph(npy(np.array([[0, 1, 2.5]])), layout="edges").weights.tolist() == [2.5]
    for array in (np.array([[0, 1, 2.5]]), np.array([{}]), np.ones((2, 2, 2)), np.ones(3, complex)):
        with pytest.raises(tt.InputError, match="array"):
            tt.read_graph(npy(array))


def test_a_damaged_file_is_read_or_refused():
    read_or_refuse_when_damaged(tt.read_graph, PLACES, "points")
    whole, chance = npy(np.full((3, 2), 0.5)).getvalue(), random.Random(0)
    for end in range(len(whole)):
        with pytest.raises(tt.InputError):
            tt.read_graph(io.BytesIO(whole[:end]), format="points", metric="haversine")
        with contextlib.suppress(tt.InputError):
            tt.read_graph(io.BytesIO(whole[:end] + bytes([chance.randrange(256)]) + whole[end + 1 :]))


@pytest.mark.parametrize("header", ["name,x,y", "name,lat,lon"])
def test_a_few_points_under_their_axes_are_no_matrix(header):
    graph = read(f"{header}\na,0,0\nb,1,0\nc,0,1\nd,1,1\n", sites=["a", "c"])
    assert (graph.reading.layout, graph.sites.tolist()) == ("points", [0, 2])
