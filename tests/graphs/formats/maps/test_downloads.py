"""`tree.gpkg` and `tree.geojson`, as GDAL reads them."""

import io
import json

import geopandas
import pyproj
import pytest
import shapely

import tallytree as tt
from tallytree.graphs.formats import packed
from tests.graphs.formats.maps.drawn import UTM, frame, geojson, read, roads, tree_of
from tests.paths import ROOT, TESTS

BOTH = pytest.mark.parametrize("name", ["tree.gpkg", "tree.geojson"])
OWN_SYSTEM = "+proj=tmerc +lon_0=13.3 +x_0=500000 +ellps=GRS80 +units=m +type=crs"


def layer(tree, path, **options):
    tree.save(path, **options)
    return geopandas.read_file(path)


@BOTH
@pytest.mark.parametrize("crs", [UTM, "EPSG:3857", "ESRI:102013", OWN_SYSTEM])
def test_the_tree_lies_on_its_input(name, crs, tmp_path):
    tree = tt.spanning_tree(tt.read_graph(given := roads(crs)))
    found = layer(tree, tmp_path / name)
    assert found.crs.equals(pyproj.CRS(crs)) and found.union_all().equals(given[:2].union_all())
    assert list(zip(found["name"], found["code"], strict=True)) == [*[("Mühlweg", "007")] * 2, ("Côte", "12")]
    back = tt.spanning_tree(tt.read_graph(tmp_path / name, weight="geometry"))
    assert (back.edge_table(), back.weight_unit) == (tree.edge_table(), tree.weight_unit)


@BOTH
@pytest.mark.parametrize("source", ["utm", "web_mercator", "gda2020"])
def test_so_does_a_tree_of_places(name, source, tmp_path):
    given = geopandas.read_file(path := TESTS / "readings" / "maps" / f"{source}.geojson")
    found = layer(tt.spanning_tree(tt.read_graph(path)), tmp_path / name)
    assert found.crs == given.crs and shapely.extract_unique_points(found.union_all()).equals(
        given.union_all()
    )


def test_a_line_between_places_has_the_attributes_of_both(tmp_path):
    places = frame("POINT (0 0)", "POINT (3 4)", name=["Ash", "Elm"], people=[300, 80])
    found = layer(tt.spanning_tree(tt.read_graph(places)), tmp_path / "tree.gpkg")
    assert found[["source", "source_people", "target_people"]].values.tolist() == [["Ash", 300, 80]]


@BOTH
def test_each_line_has_its_cluster_and_one_that_is_cut_has_none(name, tmp_path):
    tree = tt.spanning_tree(tt.read_graph(ROOT / "examples" / "places.csv"))
    found = layer(tree, tmp_path / name, num_clusters=4)
    cluster = dict(zip(*tree.cluster_table(num_clusters=4).to_pydict().values(), strict=True))
    assert found.crs == "EPSG:4326" and found[tree.edge_table().column_names[:3]].values.tolist() == [
        [edge["index"], edge["source"], edge["target"]] for edge in tree.edge_table().to_pylist()
    ]
    kept = found.dropna()
    assert len(kept) == len(found) - 3 and kept["weight"].max() < found.drop(kept.index)["weight"].min()
    assert list(kept["cluster"]) == [cluster[source] for source in kept["source"]]


@BOTH
def test_awkward_attributes_and_heights_are_kept(name, tmp_path):
    columns = {
        "fid": [7],
        "geom": ["a"],
        "Source": ["b"],
        "cluster": ["c"],
        "tags": [[1, 2]],
        "note": ["[1]"],
    }
    given = frame("MULTILINESTRING Z ((0 0 5, 1 0 6), (1 0 6, 0.1 0.30000000000000004 7))", **columns)
    found = layer(tt.spanning_tree(tt.read_graph(given)), tmp_path / name)
    keys = ["fid", "geom", "input_Source", "input_cluster"]
    assert found[keys].values.tolist() == [[7, "a", "b", "c"]] * 2 and str(found["tags"][0]) in (
        "[1, 2]",
        "[1 2]",
    )
    assert found.geometry[1].coords[:] == [(1, 0, 6), pytest.approx((0.1, 0.3, 7), 1e-15)]


@BOTH
def test_an_edge_across_the_date_line_is_cut_there(name, tmp_path):
    found = layer(tree_of(geojson("MULTIPOINT (179 0, -179 2, -178 2)", crs=None)), tmp_path / name)
    assert found.geometry[0].wkt == "MULTILINESTRING ((179 0, 180 1), (-180 1, -179 2))"


@BOTH
def test_links_are_marked_and_a_tree_may_be_empty(name, tmp_path):
    text = geojson(("LINESTRING (0 0, 9 0)", {"name": "lane"}), "POINT (1 2)", "POINT (8 0)")
    found = layer(tree_of(text, sites="points"), tmp_path / name)
    assert found[["link", "weight"]].values.tolist() == [[False, 7], [True, 2]]
    assert found.geometry.to_wkt().tolist() == ["LINESTRING (1 0, 8 0)", "LINESTRING (1 2, 1 0)"]
    assert layer(tree_of(geojson("POINT (1 2)")), tmp_path / name).empty


@pytest.mark.parametrize(
    "shape", ["LINESTRING (0 8e6, 0 9e6, 1e6 9e6)", "MULTIPOINT (0 8e6, 0 9e6, 1e6 9e6)"]
)
def test_the_client_sends_a_map_that_was_read_with_its_system_and_its_bends(shape, tmp_path):
    packed.write(graph := read(geojson(shape, crs="EPSG:3857")), file := io.BytesIO())
    layers = []
    for tree in (tt.spanning_tree(graph), tree_of(file.getvalue())):
        tree.save(tmp_path / "tree.geojson")
        layers.append((json.loads((tmp_path / "tree.geojson").read_text()), tree.weight_unit))
    assert layers[0] == layers[1]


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
