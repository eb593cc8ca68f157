"""GeoJSON, checked with GDAL, and TSPLIB."""

import io
import json
import math

import numpy as np
import pyogrio
import pytest

import tallytree as tt
from tallytree.graphs.formats import tsplib
from tests.paths import ROOT

PLACES = ROOT / "examples" / "places.csv"


def read(text, **options):
    return tt.read_graph(io.BytesIO(text.encode()), **options)


def collection(*features, **more):
    items = [
        {"type": "Feature", "geometry": kind and {"type": kind, "coordinates": at}, "properties": properties}
        for kind, at, properties in features
    ]
    return json.dumps({"type": "FeatureCollection", **more, "features": items})


def through_gdal(path, suffix):
    meta, _, shapes, fields = pyogrio.raw.read(path)
    pyogrio.raw.write(
        again := path.with_name("gdal" + suffix),
        shapes,
        fields,
        meta["fields"],
        crs=meta["crs"],
        geometry_type=meta["geometry_type"],
    )
    return meta, dict(zip(meta["fields"], fields, strict=True)), again


def test_gdal_reads_a_tree_of_places_and_its_copy_is_the_same_network(tmp_path):
    tree = tt.spanning_tree(tt.read_graph(PLACES))
    tree.save(tmp_path / "tree.geojson")
    meta, fields, again = through_gdal(tmp_path / "tree.geojson", ".geojson")
    assert (meta["crs"], meta["geometry_type"]) == ("EPSG:4326", "LineString")
    assert {name: list(values) for name, values in fields.items()} == tree.edge_table().to_pydict()
    latitudes, longitudes = tree.graph.coordinates.T
    bounds = longitudes.min(), latitudes.min(), longitudes.max(), latitudes.max()
    assert pyogrio.read_info(again, force_total_bounds=True)["total_bounds"] == pytest.approx(bounds)
    for options in ({}, {"weight": "geometry"}):
        back = tt.spanning_tree(tt.read_graph(again, **options))
        assert back.total_weight == pytest.approx(tree.total_weight) and back.num_components == 1
        assert back.edge_table()["source"] == tree.edge_table()["source"]
    assert back.weight_unit == "km"


def test_points_are_places(tmp_path):
    points = read(
        collection(
            ("Point", [179, 0, 5], {"name": "East"}), (None, None, {}), ("Point", [-179, 0], {"name": "West"})
        )
    )
    tree = tt.spanning_tree(points)
    assert tree.total_weight == pytest.approx(222.39, abs=0.01) and "no geometry" in tree.warnings[0]
    tree.save(tmp_path / "tree.geojson")
    [feature] = json.loads((tmp_path / "tree.geojson").read_text())["features"]
    assert feature["geometry"]["coordinates"] == [[[179, 0], [180, 0]], [[-180, 0], [-179, 0]]]
    assert (feature["properties"]["source"], feature["properties"]["target"]) == ("East", "West")


def test_lines_meet_at_their_ends_and_keep_their_shapes(tmp_path):
    text = collection(
        ("LineString", [[0, 0], [0, 300], [400, 300]], {"cost": 1, "built": False}),
        ("MultiLineString", [[[0, 0], [400, 300]]], {"cost": 9, "built": True}),
        ("Point", [0, 0], {"name": "mill"}),
        crs={"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::27700"}},
    )
    with pytest.raises(tt.InputError) as asked:
        read(text)
    assert (asked.value.option, asked.value.choices) == ("weight", ("geometry", "cost"))
    assert tt.spanning_tree(read(text, weight="geometry", strict=True)).total_weight == 500
    tt.spanning_tree(read(text, weight="cost")).save(tmp_path / "tree.geojson")
    [feature] = json.loads((tmp_path / "tree.geojson").read_text())["features"]
    assert feature["geometry"]["coordinates"] == [[0, 0], [0, 300], [400, 300]]
    assert feature["properties"] == {
        "source": "mill",
        "target": "400.0 300.0",
        "index": 0,
        "weight": 1,
        "cost": 1,
        "built": False,
    }


PLANE = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::27700"}}


def test_points_off_the_lines_ask_which_are_meant():
    features = [("LineString", [[0, 0], [0, 3]], {}), ("Point", [0, 0], {"name": "mill"})]
    assert read(collection(*features, crs=PLANE), strict=True).weights.tolist() == [3]
    text = collection(*features, ("Point", [4, 0], {"name": "barn"}), crs=PLANE)
    with pytest.raises(tt.InputError) as asked:
        read(text)
    assert asked.value.option == "layout"
    assert [tt.spanning_tree(read(text, layout=one)).total_weight for one in asked.value.choices] == [3, 4]


def test_lines_are_cut_at_junctions_and_share_their_weight(tmp_path):
    text = collection(
        ("LineString", [[0, 0], [1, 0], [4, 0]], {"weight": 8, "built": True}),
        ("LineString", [[1, 0], [1, 5]], {"weight": 3, "built": False}),
        crs=PLANE,
    )
    tree = tt.spanning_tree(graph := read(text, required="built"))
    assert (graph.weights.tolist(), graph.required.tolist()) == ([2, 6, 3], [True, True, False])
    assert (tree.num_components, sum(tree.to_arrow()["weight"].to_pylist())) == (1, 11)
    tree.save(tmp_path / "tree.geojson")
    saved = json.loads((tmp_path / "tree.geojson").read_text())["features"]
    shapes = sorted(feature["geometry"]["coordinates"] for feature in saved)
    assert shapes == [[[0, 0], [1, 0]], [[1, 0], [1, 5]], [[1, 0], [4, 0]]]


@pytest.mark.parametrize(
    ("parts", "num_edges"),
    [
        ([[[0, 0], [1, 0], [1, 0]], [[1, 0], [2, 0]]], 1),
        ([[[179, 0], [180, 0]], [[-180, 0], [-179, 0]]], 1),
        ([[[0, 0], [1, 0]], [[5, 0], [6, 0]]], 2),
    ],
)
def test_the_parts_of_a_line_are_one_edge_only_where_they_touch(parts, num_edges):
    graph = read(collection(("MultiLineString", parts, {})))
    assert (graph.num_edges, graph.weights.sum()) == (num_edges, pytest.approx(222.39, abs=0.01))


@pytest.mark.parametrize(
    ("feature", "cause"),
    [
        (("Polygon", [[[0, 0], [1, 1], [0, 0]]], {}), "only points and lines"),
        (("Point", [530000, 180000], {}), "WGS 84"),
        (("Point", ["x", 1], {}), "not those of a Point"),
        (("LineString", [], {}), "not those of a LineString"),
    ],
)
def test_other_features_are_refused(feature, cause):
    with pytest.raises(tt.InputError, match=cause):
        read(collection(feature))


def test_a_trees_rows_can_carry_their_ends(tmp_path):
    tt.spanning_tree(tt.Points([[1, 2], [3, 4]], "haversine")).save(
        tmp_path / "tree.csv", with_coordinates=True
    )
    header, row = (tmp_path / "tree.csv").read_text("utf-8-sig").replace('"', "").split()
    assert header.endswith("source_longitude,source_latitude,target_longitude,target_latitude")
    assert list(map(float, row.split(",")[4:])) == [2, 1, 4, 3]
    with pytest.raises(tt.InputError, match="no coordinates"):
        tt.spanning_tree(tt.Graph([0], [1])).save(tmp_path / "tree.csv", with_coordinates=True)


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".KML", ".geojson"])
def test_a_map_that_cannot_be_written_is_refused(suffix, tmp_path):
    with pytest.raises(tt.InputError):
        tt.spanning_tree(tt.Graph([0], [1])).save(tmp_path / f"tree{suffix}")
    assert not list(tmp_path.iterdir())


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
