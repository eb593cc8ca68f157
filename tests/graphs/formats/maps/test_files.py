"""The formats of maps, as GDAL and GeoPandas write them."""

import gzip
import io
import sqlite3
import struct
from contextlib import closing

import pyarrow as pa
import pyogrio
import pytest

import tallytree as tt
from tallytree.client.uploads import pack_graph, rewindable
from tests.graphs.formats.maps.drawn import UTM, frame, read, roads, saved, shapefile, tree_of, zipped


def check(graph, format):
    tree = tt.spanning_tree(graph)
    assert (tree.total_weight, tree.weight_unit, tree.reading.format) == (800, "m", format)
    rows = tree.to_arrow().select(["name", "code"]).to_pylist()
    assert sorted(tuple(row.values()) for row in rows) == [("Côte", "12"), *[("Mühlweg", "007")] * 2]


@pytest.mark.parametrize(
    ("name", "format", "options"),
    [
        ("roads.gpkg", "gpkg", {}),
        ("roads.fgb", "flatgeobuf", {}),
        ("roads.geojson", "geojson", {}),
        ("roads.parquet", "geoparquet", {"write_covering_bbox": True}),
        ("roads.parquet", "geoparquet", {"geometry_encoding": "geoarrow"}),
    ],
)
def test_each_format_is_known_by_its_content(name, format, options, tmp_path):
    content = saved(roads(), tmp_path / name, **options).read_bytes()
    for packed in (content, gzip.compress(content), zipped({name: content})):
        check(read(packed), format)
    check(read(content, format=format), format)


def test_a_geodataframe_and_its_arrow_table():
    for given in (roads().rename_geometry("shape").set_index("code"), pa.table(roads().to_arrow())):
        check(tt.read_graph(given), "geoparquet")
    assert tt.spanning_tree(tt.read_graph(roads().geometry)).total_weight == 800
    assert tt.read_graph(roads(), source="name", target="code", weight="none").num_vertices == 6


def test_a_shapefile_by_its_path_or_zipped(tmp_path):
    files = shapefile(roads(), tmp_path)
    check(tt.read_graph(tmp_path / "roads.shp"), "shapefile")
    with rewindable(tmp_path / "roads.shp", pack_graph) as sent:
        check(tt.read_graph(sent), "shapefile")
    nested = {f"Export/{name.upper()}": content for name, content in files.items()}
    check(read(zipped(nested | {"__MACOSX/Export/._ROADS.SHP": b"", "readme.txt": b"roads"})), "shapefile")
    with pytest.raises(tt.InputError, match="in one zip archive"):
        read(files["roads.shp"], filename=str(tmp_path / "roads.shp"))
    with pytest.raises(tt.InputError, match="this is a Shapefile"):
        tt.read_ballots(io.BytesIO(zipped(files)))


def test_a_layer_is_named_without_its_windows_folder(tmp_path):
    files = {f"Export\\{name}": content for name, content in shapefile(roads(), tmp_path).items()}
    check(read(zipped(files), layer="roads"), "shapefile")


def test_a_dbf_may_have_rows_to_spare_but_not_too_few(tmp_path):
    files = shapefile(roads(), tmp_path)
    longer = shapefile(roads().iloc[[0, 1, 2, 0]], tmp_path)["roads.dbf"]
    check(graph := read(zipped(files | {"roads.dbf": longer})), "shapefile")
    assert "4 rows for 3 shapes" in tt.spanning_tree(graph).warnings[0]
    with pytest.raises(tt.InputError, match="damaged"):
        read(zipped(files | {"roads.dbf": shapefile(roads()[:2], tmp_path)["roads.dbf"]}))


def test_many_layers_may_be_read_together_and_a_faulty_one_is_named(tmp_path):
    saved(frame("POLYGON ((0 0, 1 0, 1 1, 0 0))"), path := tmp_path / "plan.gpkg", layer="schools")
    for name in ("roads", "paths", "rails"):
        saved(roads(), path, layer=name)
    with pytest.raises(tt.InputError, match="by repeating layer"):
        tt.read_graph(path)
    with pytest.raises(tt.InputError, match='layer "schools": feature 1 is an area'):
        tt.read_graph(path, layer=["roads", "schools"])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_shapefile_without_its_code_page(encoding, tmp_path):
    files = shapefile(roads(), tmp_path, encoding=encoding)
    check(read(zipped(files)), "shapefile")
    del files["roads.cpg"]
    check(read(zipped(files)), "shapefile")


def test_a_map_without_a_system_asks_only_if_it_may_be_in_degrees(tmp_path):
    tree = tt.spanning_tree(tt.read_graph(saved(roads(crs=None), tmp_path / "plane.gpkg")))
    assert (tree.total_weight, tree.weight_unit) == (800, None)
    text = zipped(shapefile(frame("LINESTRING (0 0, 1 0)", crs=None), tmp_path))
    with pytest.raises(tt.InputError) as asked:
        read(text)
    totals = [tree_of(text, **each.options).total_weight for each in asked.value.readings]
    assert totals == pytest.approx([111.195, 1])


def test_several_layers_ask_which_and_may_be_read_together(tmp_path):
    villages = frame("POINT (500010 100)", "POINT (499900 300)", name=["Ash", "Elm"]).to_crs(4326)
    saved(roads(), path := tmp_path / "plan.gpkg", layer="roads")
    saved(villages, path, layer="villages")
    pyogrio.write_arrow(pa.table({"style": ["red"]}), path, layer="layer_styles")
    archive = zipped(shapefile(roads(), tmp_path) | shapefile(villages, tmp_path, "villages"))
    for content in (path.read_bytes(), archive):
        with pytest.raises(tt.InputError) as asked:
            read(content)
        assert (asked.value.option, asked.value.choices) == ("layer", ("roads", "villages"))
        both = {"layer": ["roads", "villages"], "sites": ["points"]}
        assert both in [each.options for each in asked.value.readings]
        assert tree_of(content, **both).total_weight == pytest.approx(310)
        assert read(content, layer="villages").names.to_pylist() == ["Ash", "Elm"]
        with pytest.raises(tt.InputError, match='no layer "rivers"'):
            read(content, layer="rivers")


def test_a_geopackage_that_is_open_elsewhere_is_read_with_its_edits(tmp_path):
    path = saved(roads(), tmp_path / "roads.gpkg")
    with closing(sqlite3.connect(path)) as editor:
        editor.executescript("PRAGMA journal_mode = WAL; DELETE FROM roads WHERE code = '12'")
        assert tt.spanning_tree(tt.read_graph(path)).total_weight == 700
        with pytest.raises(tt.InputError, match="open in another program"), rewindable(path, pack_graph):
            pass


def test_curves_are_followed(tmp_path):
    half_circle = struct.pack("<BII6d", 1, 8, 3, 499900, 0, 500000, 100, 500100, 0)
    path, table = tmp_path / "arc.gpkg", pa.table({"geom": [half_circle]})
    pyogrio.write_arrow(table, path, geometry_name="geom", geometry_type="Unknown", crs=UTM)
    assert tt.read_graph(path).weights == pytest.approx(314.16, rel=1e-3)


def test_blank_features_are_left_out_with_a_warning(tmp_path):
    points = tt.read_graph(
        saved(frame("POINT (0 0)", None, "POINT EMPTY", "POINT Z (3 4 9)"), tmp_path / "p.gpkg")
    )
    assert (tt.spanning_tree(points).total_weight, points.warnings[0][:17]) == (5, "2 of the features")


def test_a_geoparquet_file_of_areas_is_offered_as_a_table(tmp_path):
    areas = frame(*["POLYGON ((0 0, 1 1, 1 0, 0 0))"] * 2, latitude=[0.5, 1.5], longitude=[0.5, 0.5])
    with pytest.raises(tt.InputError, match="is an area") as refusal:
        tt.read_graph(path := saved(areas, tmp_path / "areas.parquet"))
    assert tt.read_graph(path, **refusal.value.readings[0].options).metric == "haversine"


def test_a_table_has_no_layers():
    with pytest.raises(tt.InputError, match="layer does not apply"):
        read(b"from,to\nmill,barn\n", layer="roads")
