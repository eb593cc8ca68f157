"""A road map and its sites, from GeoPackage to GeoPackage, beside pyogrio's reading of it.

    python benchmarks/road_map.py [--segments 1000000] [--sites 1000] [--degrees]

The roads are a jittered grid with 100 m between junctions. Each segment is a feature with a bend, a name
and a class. The sites lie anywhere, in a layer of their own. The times are the fastest of three in one warm
process. The saved tree is checked with GEOS and SciPy, off the clock.
"""

import math
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyogrio
import pyproj
import shapely
import typer
from beside_arrow import labelled
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import tallytree as tt

UTM, CORNER, SPACING = "EPSG:32633", (450_000, 5_200_000), 100


def write_map(path, segments, sites, degrees):
    rng, side = np.random.default_rng(0), math.ceil(math.sqrt(segments / 2)) + 1
    grid = np.stack(np.meshgrid(np.arange(side), np.arange(side)), axis=-1) + rng.uniform(
        -0.3, 0.3, (side, side, 2)
    )
    ends = [
        np.stack(pair, axis=2).reshape(-1, 2, 2)
        for pair in ((grid[1:], grid[:-1]), (grid[:, 1:], grid[:, :-1]))
    ]
    ends = np.concatenate(ends)[:segments]
    bends = ends.mean(axis=1) + rng.uniform(-0.1, 0.1, (segments, 2))
    layers = {
        "roads": (shapely.linestrings, np.stack([ends[:, 0], bends, ends[:, 1]], axis=1), "LineString"),
        "sites": (shapely.points, rng.uniform(0, side - 3, (sites, 2)), "Point"),
    }
    for name, (make, at, kind) in layers.items():
        at = CORNER + at * SPACING
        if degrees:
            at = np.stack(pyproj.Proj(UTM)(at[..., 0], at[..., 1], inverse=True), axis=-1)
        columns = {"name": labelled(f"{name}-", np.arange(len(at))), "class": rng.integers(0, 5, len(at))}
        table = pa.table(columns | {"geom": shapely.to_wkb(make(at))})
        crs = "EPSG:4326" if degrees else UTM
        pyogrio.write_arrow(table, path, name, geometry_name="geom", geometry_type=kind, crs=crs)


def run(path):
    """The tree, and the seconds until each stage had ended."""
    clock = [time.perf_counter()]
    graph = tt.read_graph(path, layer=["roads", "sites"], sites="points")
    clock.append(time.perf_counter())
    tree = tt.spanning_tree(graph, backend="cpu")
    clock.append(time.perf_counter())
    tree.save(path.with_name("tree.gpkg"))
    return tree, np.diff([*clock, time.perf_counter()])


def shapes(path, layer):
    return shapely.from_wkb(pyogrio.read_arrow(path, layer)[1]["geom"])


def check(path, total, degrees):
    """It is one tree that reaches every site, it is as long as it says, and it keeps to the roads."""
    saved = pyogrio.read_arrow(path.with_name("tree.gpkg"))[1]
    lines, roads = shapely.from_wkb(saved["geom"]), shapes(path, "roads")
    ends = shapely.get_coordinates(
        np.column_stack([shapely.get_point(lines, 0), shapely.get_point(lines, -1)])
    )
    places, vertices = np.unique(ends, axis=0, return_inverse=True)
    joined = coo_array((np.ones(len(lines)), vertices.reshape(-1, 2).T), shape=(len(places),) * 2)
    sphere = pyproj.Geod(a=6371.0088, f=0)
    length = sum(map(sphere.geometry_length, lines)) if degrees else shapely.length(lines).sum()
    along = ~np.asarray(saved["link"])
    own = roads[np.asarray(saved["fid"].drop_null()) - 1]
    if not (
        connected_components(joined, directed=False)[0] == 1 == len(places) - len(lines)
        and {*map(tuple, shapely.get_coordinates(shapes(path, "sites")))} <= {*map(tuple, places)}
        and math.isclose(length, total, rel_tol=1e-6)
        and shapely.covers(shapely.buffer(own, 1e-9 if degrees else 1e-4), lines[along]).all()
    ):
        raise SystemExit("the saved tree is wrong")


def least_seconds(work):
    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def main(segments: int = 1_000_000, sites: int = 1000, degrees: bool = False):
    with tempfile.TemporaryDirectory() as folder:
        write_map(path := Path(folder, "map.gpkg"), segments, sites, degrees)
        tree, stages = min((run(path) for _ in range(3)), key=lambda result: result[1].sum())
        check(path, tree.total_weight, degrees)
        print(f"{segments:,} segments and {sites:,} sites, {path.stat().st_size / 1e6:,.0f} MB")
        gap = tree.total_weight / tree.lower_bound - 1
        print(f"tree: {len(tree.edge_indices):,} edges, {gap:.1%} above its lower bound")
        print("tallytree: {:.2f} s: read {:.2f}, tree {:.2f}, write {:.2f}".format(stages.sum(), *stages))
        for name, work in (
            ("read_arrow", lambda: pyogrio.read_arrow(path, "roads")),
            ("read_dataframe", lambda: pyogrio.read_dataframe(path, "roads", use_arrow=True)),
        ):
            seconds = least_seconds(work)
            print(f"pyogrio.{name}: {seconds:.2f} s; tallytree takes {stages.sum() / seconds:.1f} times that")


if __name__ == "__main__":
    typer.run(main)
