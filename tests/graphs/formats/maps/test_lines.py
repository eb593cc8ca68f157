"""Where lines meet, and how long they are."""

import json
import math
from collections import Counter
from itertools import groupby

import networkx as nx
import numpy as np
import pyproj
import pytest
import shapely

import tallytree as tt
from tests.graphs.formats.maps.drawn import UTM, geojson, read, tree_of
from tests.paths import TESTS

FOLDER = TESTS / "readings" / "maps"
SPHERE = pyproj.Geod(a=6371008.8, f=0)


@pytest.mark.parametrize("entry", json.loads((FOLDER / "expected.json").read_text()), ids=lambda e: e["file"])
def test_readings(entry):
    tree = tt.spanning_tree(tt.read_graph(FOLDER / entry["file"], **entry["options"]))
    assert tree.num_components == entry["components"]
    if "total_weight" in entry:
        assert tree.total_weight == pytest.approx(entry["total_weight"], rel=1e-4)
    if "new_weight" in entry:
        assert tree.completion.new_weight == pytest.approx(entry["new_weight"], rel=1e-4)
    again = tt.spanning_tree(tt.read_graph(FOLDER / entry["file"], **tree.reading.plan, strict=True))
    assert (again.edge_table(), again.reading.plan) == (tree.edge_table(), tree.reading.plan)


WEB_MERCATOR = "+proj=merc +a=6378137 +b=6378137 +lat_ts=0 +lon_0=0 +k=1 +units=m +nadgrids=@null +type=crs"


@pytest.mark.parametrize(
    "crs",
    [
        *(f"EPSG:{code}" for code in (4326, 4258, 4612, 4674, 4807, 4979, 7844, 9518, 3857, 3785, 900913)),
        *("ESRI:102100", WEB_MERCATOR, pyproj.CRS(3857).to_wkt("WKT1_ESRI")),
    ],
    ids=lambda crs: crs[:12],
)
def test_degrees_grads_and_web_mercator_give_kilometres_on_the_sphere(crs):
    east, north = np.array([10, 11, 11.5]), np.array([60, 60, 61.0])
    if pyproj.CRS(crs).is_geographic:
        x, y = np.radians([east, north]) / pyproj.CRS(crs).axis_info[0].unit_conversion_factor
    else:
        x, y = pyproj.Proj(3857)(east, north)
    places = [f"{a} {b}" for a, b in zip(x, y, strict=True)]
    for shape in ("LINESTRING", "MULTIPOINT"):
        tree = tree_of(geojson(f"{shape} ({', '.join(places)})", crs=crs))
        assert tree.total_weight == pytest.approx(SPHERE.line_length(east, north) / 1000)
        assert (tree.weight_unit, tree.warnings) == ("km", [])


@pytest.mark.parametrize(("crs", "unit"), [("EPSG:27700", "m"), ("EPSG:2263", "US ft"), ("EPSG:2222", "ft")])
def test_a_projection_is_measured_in_its_unit(crs, unit):
    for shape in ("LINESTRING", "MULTIPOINT"):
        report = tree_of(geojson(f"{shape} (400000 200000, 400300 200400)", crs=crs)).report()
        assert (report.headline(), report.warnings) == (f"Total distance: 500 {unit}", [])


def test_a_projection_that_stretches_lengths_says_so():
    tree = tree_of(geojson("LINESTRING (0 8362698, 1000 8362698)", crs="EPSG:3395"))
    assert tree.total_weight == 1000 and "by up to 99%" in tree.warnings[0]


@pytest.mark.parametrize("seed", range(20))
def test_lines_meet_wherever_they_share_a_position(seed):
    """Against NetworkX on the single steps."""
    rng = np.random.default_rng(seed)
    lines = [list(map(tuple, rng.integers(0, 6, (rng.integers(2, 6), 2)).tolist())) for _ in range(8)]
    texts = [f"({', '.join(f'{x} {y}' for x, y in line)})" for line in lines]
    graph = read(
        geojson(*(f"LINESTRING {t}" for t in texts[2:]), f"MULTILINESTRING ({texts[0]}, {texts[1]})")
    )
    steps = nx.MultiGraph()
    for line in lines:
        nx.add_path(steps, line)
    uses = Counter(at for line in lines for at, _ in groupby(line))
    vertices = {at for at in uses if uses[at] > 1} | {line[end] for line in lines for end in (0, -1)}
    assert sorted(map(tuple, graph.positions.tolist())) == sorted(vertices)
    assert graph.weights.sum() == pytest.approx(sum(math.dist(*ends) for ends in steps.edges()))
    assert tt.spanning_tree(graph).num_components == nx.number_connected_components(steps)
    for line, source, target in zip(graph.lines.to_pylist(), graph.sources, graph.targets, strict=True):
        assert [line[0], line[-1]] == graph.positions[[source, target]].tolist()


@pytest.mark.parametrize(
    ("crs", "lines", "components"),
    [
        (None, ["0 1, 2 1", "1 0, 1 2"], 2),  # a bridge
        (None, ["179 5, 180 5", "-180 5, -179 5"], 1),
        (None, ["180 5, 190 5", "-170 5, -160 5"], 1),
        (None, ["1 1, 0 0", "-0.0 -0.0, 1 -1"], 1),
        ("EPSG:3857", ["2e7 5, 20037508.34 5", "-20037508.34 5, -2e7 5"], 1),
        ("EPSG:32633", ["179 5, 180 5", "-180 5, -179 5"], 2),
    ],
)
def test_one_place_may_be_written_in_two_ways(crs, lines, components):
    assert tree_of(geojson(*(f"LINESTRING ({line})" for line in lines), crs=crs)).num_components == components


def test_a_road_drawn_once_for_each_way_has_no_junctions_at_its_bends():
    """As in OSMnx's table of edges. The detour is not needed, and none of it is taken."""
    short, detour = "LINESTRING (0 0, 30 40, 60 0)", "LINESTRING (0 0, 0 -90, 60 -90, 60 0)"
    back = shapely.reverse(shapely.from_wkt([short, detour]))
    graph = read(geojson(short, detour, *shapely.to_wkt(back), detour))
    assert (graph.num_vertices, graph.num_edges, tt.spanning_tree(graph).total_weight) == (2, 5, 100)
    rings = "LINESTRING (0 0, 3 0, 3 4, 0 0)", "LINESTRING (3 0, 3 4, 0 0, 3 0)"
    assert tree_of(geojson(*rings)).num_components == 1


@pytest.mark.parametrize(
    ("crs", "road", "side_road", "example"),
    [
        (UTM, "500000 0, 502000 0", "501000 900, 501000 0", "501000.0 0.0"),
        (UTM, "500000 0, 502000 0", "501000 0.5, 501000 900", "501000.0 0.5"),
        (UTM, "500000 0, 502000 0", "501000 3, 501000 900", None),
        (UTM, "400000 0, 600000 0", "501000 30, 501000 900", "501000.0 30.0"),
        (UTM, "400000 0, 600000 0", "501000 70, 501000 900", None),
        (UTM, "500000 0, 502000 0", "501000 -900, 501000 900", None),  # a bridge
        (None, "10 60, 10.1 60", "10.05 60.000001, 10.05 60.1", "10.05 60.000001"),
        (None, "10 60, 10.1 60", "10.05 60.0001, 10.05 60.1", None),
    ],
)
def test_an_end_on_or_next_to_another_components_line_gets_a_warning(crs, road, side_road, example):
    tree = tree_of(geojson(f"LINESTRING ({road})", f"LINESTRING ({side_road})", crs=crs))
    assert (tree.num_components, len(tree.warnings)) == (2, bool(example))
    if example:
        assert f"1 line end on or next to a line of another, as at {example};" in tree.warnings[0]


def test_an_end_on_its_own_components_line_gets_no_warning():
    hook, apart = "LINESTRING (0 0, 20 0, 20 10, 10 10, 10 0)", "LINESTRING (0 50, 20 50)"
    assert tree_of(geojson(hook, apart, crs=UTM)).warnings == []


def test_only_so_many_ends_are_looked_at(monkeypatch):
    comb = geojson("LINESTRING (0 0, 90 0)", *(f"LINESTRING ({x} 0, {x} 50)" for x in range(10, 90, 10)))
    assert "9 components, with 8 line ends" in tree_of(comb).warnings[0]
    monkeypatch.setattr("tallytree.graphs.formats.maps.gaps._MOST_ENDS", 3)
    assert "with at least 3 line ends" in tree_of(comb).warnings[0]


def test_a_lines_weight_is_asked_about_and_shared_among_its_pieces():
    text = geojson(
        ("LINESTRING (0 0, 1 0, 4 0)", {"cost": 8, "built": True}),
        ("MULTILINESTRING ((1 0, 1 1), (1 1, 1 3))", {"cost": 3, "built": False}),
        ("POINT (0 0)", {"name": "mill"}),
    )
    with pytest.raises(tt.InputError) as asked:
        read(text)
    assert (asked.value.option, asked.value.choices) == ("weight", ("geometry", "cost"))
    tree = tt.spanning_tree(graph := read(text, weight="cost", required="built", layout="edges"))
    assert (graph.weights.tolist(), graph.required.tolist()) == ([2, 6, 1, 2], [True, True, False, False])
    assert graph.names.to_pylist() == ["mill", "1.0 0.0", "4.0 0.0", "1.0 1.0", "1.0 3.0"]
    assert (tree.to_arrow()["cost"].to_pylist(), tree.weight_unit) == ([2, 6, 1, 2], None)
    assert json.loads(tree.to_arrow()["geometry"][1].as_py())["coordinates"] == [[1, 0], [4, 0]]


def test_coordinates_that_cannot_be_degrees_are_offered_as_a_plane():
    with pytest.raises(tt.InputError, match="WGS 84") as refusal:
        read(text := geojson("LINESTRING (0 0, 300 400)", "POINT (0 0)", crs=None))
    graph = read(text, **refusal.value.readings[0].options)
    assert (graph.weights, graph.unit, graph.crs) == ([500], None, None)


def feature(kind, coordinates):
    return json.dumps({"type": "Feature", "geometry": {"type": kind, "coordinates": coordinates}}).encode()


def test_a_position_may_have_a_height_and_a_time_or_be_text():
    assert read(feature("LineString", [[0, 0, 5, 1.7e9], ["1.0", "0", 9, 1.8e9]])).weights == pytest.approx(
        111.195
    )


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (geojson("POINT (0 0)", "POLYGON ((0 0, 1 1, 1 0, 0 0))"), {}, "feature 2 is an area"),
        (geojson("POINT (530000 180000)", crs=None), {}, "WGS 84"),
        (geojson("POINT (1 1)", crs="EPSG:0"), {}, '"EPSG:0" is not known'),
        (geojson("POINT (1 1)", crs="foo"), {}, '"foo" is not known'),
        (geojson("POINT (1 1)", crs="EPSG:4978"), {}, "not one for maps"),
        (geojson("POINT (1 1)"), {"layer": "roads"}, "no layers"),
        (geojson(("LINESTRING (0 0, 1 1)", {"cost": "dear"})), {"weight": "cost"}, "^feature 1: the weight"),
        (geojson("LINESTRING (0 0, 1 1)"), {"required": "built"}, 'no feature has the property "built"'),
        (feature("Point", ["x", 1]), {}, "feature 1: its geometry"),
        (feature("Point", [1e200, 1]), {}, "far too large"),
        (feature("LineString", [[0, 0]]), {}, "feature 1: its geometry"),
        (feature("LineString", []), {}, "no feature has a geometry"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(text, options, cause):
    with pytest.raises(tt.InputError, match=cause):
        read(text, **options)
