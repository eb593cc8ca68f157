"""Small maps, and the files that GeoPandas saves them as."""

import io
import json
import warnings
import zipfile

import geopandas
import shapely

import tallytree as tt

UTM = "EPSG:32633"


def geojson(*features, crs=UTM):
    """Each feature is WKT, or WKT and its properties."""
    pairs = [(each, {}) if isinstance(each, str) else each for each in features]
    items = [
        {"type": "Feature", "geometry": shapely.from_wkt(wkt).__geo_interface__, "properties": own}
        for wkt, own in pairs
    ]
    named = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    return json.dumps({"type": "FeatureCollection", **named, "features": items}).encode()


def read(content, **options):
    return tt.read_graph(io.BytesIO(content), **options)


def tree_of(content, **options):
    return tt.spanning_tree(read(content, **options))


def frame(*shapes, crs=UTM, **columns):
    return geopandas.GeoDataFrame(columns, geometry=shapely.from_wkt(list(shapes)), crs=crs)


def roads(crs=UTM):
    """A bent road of 700, a side road of 100 from its bend, and a detour of 900 between its ends."""
    return frame(
        "LINESTRING (500000 0, 500000 300, 500400 300)",
        "LINESTRING (500000 300, 499900 300)",
        "LINESTRING (500000 0, 500500 0, 500500 300, 500400 300)",
        crs=crs,
        name=["Mühlweg", "Côte", "Ring"],
        code=["007", "12", "3"],
    )


def saved(layer, path, /, **options):
    with warnings.catch_warnings(action="ignore"):
        (layer.to_parquet if path.suffix == ".parquet" else layer.to_file)(path, **options)
    return path


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def shapefile(layer, folder, name="roads", **options):
    """Its files' contents, by name."""
    saved(layer, folder / f"{name}.shp", **options)
    return {path.name: path.read_bytes() for path in folder.glob(f"{name}.*")}
