"""A map reaches nothing but itself, and a broken or oversized one is refused."""

import json
import os
import sqlite3
import struct
import subprocess
import sys
import threading
import zipfile
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pyogrio
import pyproj
import pytest

import tallytree as tt
from tallytree import limits
from tests.graphs.formats.maps.drawn import frame, geojson, read, roads, saved, shapefile, tree_of, zipped
from tests.paths import ROOT

FORMATS = [None, "geojson", "gpkg", "shapefile", "flatgeobuf", "geoparquet"]


@pytest.fixture
def server(monkeypatch):
    """It records every request. It is also the proxy, so none can go anywhere else."""

    class Recorder(BaseHTTPRequestHandler):
        def refuse(self):
            own.asked.append(self.path)
            self.send_error(404)

        do_GET = do_HEAD = do_CONNECT = refuse

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Recorder) as own:
        own.asked, own.url = [], f"http://127.0.0.1:{own.server_port}"
        for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
            for spelling in (name, name.upper()):
                monkeypatch.setenv(spelling, "" if name == "no_proxy" else own.url)
        threading.Thread(target=own.serve_forever, args=[0.01], daemon=True).start()
        yield own
        own.shutdown()


def vrt(target):
    layer = f'<OGRVRTLayer name="secret"><SrcDataSource>{target}</SrcDataSource></OGRVRTLayer>'
    return f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>".encode()


def test_a_file_that_names_another_is_refused_under_any_disguise(server, tmp_path):
    secret, parts = saved(roads(), tmp_path / "secret.gpkg"), shapefile(roads(), tmp_path)
    assert len(pyogrio.read_dataframe(vrt(secret))) == 3  # GDAL alone does follow it
    for target in (secret, f"/vsicurl/{server.url}/secret.gpkg", f"{server.url}/secret.geojson"):
        marks = (
            b"",
            b"fgb\x03fgb\x01",
            b"fgb\x03fgb\x01\x10\0\0\0",
            b"SQLite format 3\0",
            parts["roads.shp"][:100],
        )
        disguises = [mark + vrt(target) for mark in marks] + [str(target).encode()]
        for content in (*disguises, zipped(parts | {"roads.shp": vrt(target)})):
            for format in FORMATS:
                with pytest.raises(tt.InputError):
                    read(content, format=format, filename="roads.vrt")
    for path in (f"/vsicurl/{server.url}/roads.gpkg", f"{server.url}/roads.shp", f"GPKG:{secret}"):
        with pytest.raises(tt.InputError, match="cannot read"):
            tt.read_graph(path)
    assert server.asked == []


def test_a_coordinate_system_is_never_fetched_or_opened(server, tmp_path):
    (own := tmp_path / "systems").write_text("<1> +proj=utm +zone=33 +datum=WGS84 <>")
    line = json.loads(geojson("LINESTRING (0 0, 3 4)"))
    link = {"type": "link", "properties": {"href": f"{server.url}/crs", "type": "proj4"}}
    pyogrio.read_info(json.dumps(line | {"crs": link}).encode())
    assert server.asked  # GDAL alone does fetch it
    server.asked.clear()
    for crs in (
        link,
        {"type": "URL", "properties": {"url": f"{server.url}/crs"}},
        {"type": "name", "properties": {"name": f"{server.url}/crs"}},
        {"type": "name", "properties": {"name": f"+init={own}:1 +type=crs"}},
    ):
        with pytest.raises(tt.InputError, match="system"):
            read(json.dumps(line | {"crs": crs}).encode())
        line["features"][0]["geometry"]["crs"] = crs
        assert read(json.dumps(line).encode()).weights == [5]
    wkt = f'PROJCS["x",PROJECTION["custom_proj4"],EXTENSION["PROJ4","+init={own}:1"]]'
    with pytest.raises(tt.InputError, match="refers to another file"):
        read(zipped(shapefile(roads(), tmp_path) | {"roads.prj": wkt}))
    with pytest.raises(tt.InputError, match="refers to another file"):
        read(changed(tmp_path, f"UPDATE gpkg_spatial_ref_sys SET definition = '{wkt}'"))
    assert server.asked == []


@pytest.mark.parametrize("written", ["srs", "to_wkt", "to_json", "WKT1_GDAL"])
def test_a_system_may_not_name_a_grid(written, tmp_path):
    crs = pyproj.CRS(f"+proj=utm +zone=33 +ellps=GRS80 +nadgrids={tmp_path}/secret +type=crs")
    text = {"srs": crs.srs, "to_wkt": crs.to_wkt(), "to_json": crs.to_json()}.get(written) or crs.to_wkt(
        written
    )
    with pytest.raises(tt.InputError, match="refers to another file"):
        read(geojson("POINT (0 0)", crs=text))


def test_but_heights_may_have_their_usual_one(tmp_path):
    heights = 'VERT_CS["h",VERT_DATUM["d",2005,EXTENSION["PROJ4_GRIDS","egm96_15.gtx"]],UNIT["metre",1]]'
    crs = f'COMPD_CS["both",{pyproj.CRS(32633).to_wkt("WKT1_GDAL")},{heights}]'
    tree_of(geojson("LINESTRING (0 0, 3 4)", crs=crs)).save(tmp_path / "tree.gpkg")
    assert pyogrio.read_info(tmp_path / "tree.gpkg")["crs"] == "EPSG:32633"


WITH_PROJ_ONLINE = """
import sys, tallytree as tt
tt.spanning_tree(tt.read_graph("examples/places.csv")).save(sys.argv[2])
assert not {"pyogrio", "pyproj", "shapely"} & set(sys.modules)
print(tt.read_graph(sys.argv[1], layer=["roads", "sites"], sites="points").num_edges)
import pyproj
assert pyproj.network.is_network_enabled()
"""


def test_the_libraries_wait_for_a_map_and_proj_fetches_no_grid(server, tmp_path):
    """From WGS 84 to Britain's grid, the best way needs a file that PROJ would fetch."""
    saved(
        frame("LINESTRING (530000 180000, 531000 180000)", crs=27700),
        path := tmp_path / "a.gpkg",
        layer="roads",
    )
    saved(frame("POINT (-0.12 51.51)", crs=4326), path, layer="sites")
    online = {
        "PROJ_NETWORK": "ON",
        "PROJ_NETWORK_ENDPOINT": server.url,
        "PROJ_USER_WRITABLE_DIRECTORY": tmp_path,
    }
    command = [sys.executable, "-c", WITH_PROJ_ONLINE, path, tmp_path / "tree.csv"]
    done = subprocess.run(command, env=os.environ | online, cwd=ROOT, capture_output=True, text=True)
    assert (done.stdout, done.stderr, server.asked) == ("3\n", "", [])


def changed(folder, statements):
    path = saved(roads(), folder / "changed.gpkg", layer="roads", spatial_index=False)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(statements)
    return path.read_bytes()


ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
AS_LAYER = """
    INSERT INTO gpkg_contents (table_name, data_type, srs_id) VALUES ('other', 'features', 32633);
    INSERT INTO gpkg_geometry_columns VALUES ('other', 'geom', 'LINESTRING', 32633, 0, 0);
"""
VIRTUAL = """
    PRAGMA writable_schema = ON; INSERT INTO sqlite_master VALUES
    ('table', 'other', 'other', 0, 'CREATE VIRTUAL TABLE other USING VirtualOGR(''/vsicurl/{url}/a.gpkg'')');
"""


@pytest.mark.parametrize(
    "program",
    [
        f"CREATE VIEW other AS {ENDLESS} SELECT i AS fid, geom FROM n, roads;",
        "CREATE VIEW other AS SELECT gdal_get_pixel_value('/vsicurl/{url}/a', 1, 'pixel', 0, 0);",
        "CREATE TABLE other (fid INTEGER PRIMARY KEY, geom LINESTRING, big BLOB AS (zeroblob(999999999)));",
        VIRTUAL,
    ],
    ids=["endless", "function", "computed", "virtual"],
)
def test_no_program_in_a_geopackage_runs(program, server, tmp_path):
    content = changed(tmp_path, AS_LAYER + program.format(url=server.url))
    with pytest.raises(tt.InputError, match="only stored ones are read"):
        read(content, layer="other")
    assert (tree_of(content, layer="roads").total_weight, server.asked) == (800, [])


def test_a_geopackages_own_tables_may_not_be_programs_either(tmp_path):
    count = (
        f"CREATE VIEW gpkg_ogr_contents AS {ENDLESS} SELECT 'roads' table_name, max(i) feature_count FROM n"
    )
    trigger = f"CREATE TRIGGER t BEFORE UPDATE ON gpkg_contents BEGIN {ENDLESS} SELECT max(i) FROM n; END"
    assert tree_of(changed(tmp_path, f"DROP TABLE gpkg_ogr_contents; {count}; {trigger}")).total_weight == 800


def test_an_archives_members_cannot_point_elsewhere(tmp_path):
    parts = shapefile(roads(), tmp_path)
    assert tree_of(zipped({f"../../{tmp_path}/out/{n}": c for n, c in parts.items()})).total_weight == 800
    assert not (tmp_path / "out").exists()
    link = zipfile.ZipInfo("roads.dbf")
    link.external_attr = 0o120777 << 16
    del parts["roads.dbf"]
    with pytest.raises(tt.InputError, match="damaged"):
        read(zipped(parts | {link: str(tmp_path / "roads.dbf")}))


def test_an_oversized_map_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    parts = shapefile(roads(), tmp_path)
    for name in ("roads.shp", "roads.dbf", "roads.prj"):
        with pytest.raises(tt.InputError, match="damaged"):
            read(zipped(parts | {name: parts[name] + bytes(2 << 20)}))
    monkeypatch.setattr(limits, "usable_memory", lambda: 4 << 20)
    bomb = bytearray(zipped(parts))
    struct.pack_into("<I", bomb, bomb.rindex(b"PK\x01\x02") + 24, 4_000_000_000)
    repeated = frame(*[f"LINESTRING ({', '.join(f'{x} 0' for x in range(500))})"] * 200)
    for content in (
        bomb,
        *(saved(repeated, tmp_path / f"a.{s}").read_bytes() for s in ("parquet", "gpkg", "fgb")),
    ):
        with pytest.raises(tt.InputError, match="this map would need"):
            read(content)


@pytest.mark.parametrize(
    "name", ["roads.gpkg", "roads.fgb", "roads.parquet", "roads.shp", "roads.shx", "roads.dbf"]
)
def test_a_file_that_is_cut_short_is_refused_and_none_crashes(name, tmp_path):
    rng, parts = np.random.default_rng(0), shapefile(roads(), tmp_path)
    whole = parts.get(name) or saved(roads(), tmp_path / name).read_bytes()

    def attempt(content):
        return tree_of(zipped(parts | {name: content}) if name in parts else content)

    for length in (20, 101, len(whole) // 2, len(whole) - 20):
        with pytest.raises(tt.InputError):
            attempt(whole[:length])
    for _ in range(15):
        content = np.frombuffer(whole, np.uint8).copy()
        content[rng.choice(np.flatnonzero(content), 3)] = rng.integers(0, 256, 3)
        with suppress(tt.InputError):
            attempt(content.tobytes())
