"""Writes district.gpkg: a made-up district of 60 by 45 km, with its roads and its villages."""

import numpy as np
import pyarrow as pa
import pyogrio
import shapely

CRS, CORNER, SIZE = "EPSG:32633", np.array([450_000, 5_200_000]), np.array([60_000, 45_000])
LAKE, SHORE, ISLAND = np.array([43_000, 29_000]), 6500, 1500
COST_PER_METRE = {"track": 30, "street": 70}
STARTS = ["Ash", "Birch", "Clay", "Elm", "Fern", "Hazel", "Marl", "Oak", "Reed", "Stone", "Thorn", "Yew"]
ENDS = ["bourne", "by", "combe", "dale", "field", "ford", "ham", "ley", "stead", "wick"]


def on_land(places):
    distance = np.hypot(*((places - LAKE) * (0.8, 1.2)).T)
    return ((places > 0) & (places < SIZE)).all(axis=1) & ((distance > SHORE) | (distance < ISLAND))


def make_villages(rng):
    places = rng.random((300, 2)) * SIZE
    places = np.vstack([places[on_land(places)][: len(STARTS) * len(ENDS)], LAKE])
    return places, [start + end for start in STARTS for end in ENDS] + ["Holm"]


def make_roads(rng, villages):
    """The borders of fields, which are smaller around the villages. Each gets three bends."""
    fields = np.vstack([rng.random((5000, 2)) * SIZE, rng.normal(np.repeat(villages, 40, axis=0), 500)])
    borders = shapely.voronoi_polygons(shapely.multipoints(fields), only_edges=True)
    ends = shapely.get_coordinates(borders).round().reshape(-1, 4)
    ends = np.unique(np.where(ends[:, :1] < ends[:, 2:3], ends, np.roll(ends, 2, axis=1)), axis=0)
    first, last = ends[:, :2], ends[:, 2:]
    first, last = (end[on_land(first) & on_land(last) & (first != last).any(axis=1)] for end in (first, last))
    along = np.linspace(0, 1, 5)[:, None]
    aside = rng.normal(0, 0.07, (len(first), 5, 1)) * (along % 1 > 0)
    run = (last - first)[:, None]
    return first[:, None] + along * run + aside * run[..., ::-1] * (1, -1)


def write(layer, kind, shapes, **columns):
    table = pa.table(columns | {"geom": shapely.to_wkb(shapes)})
    pyogrio.write_arrow(table, "district.gpkg", layer, geometry_name="geom", geometry_type=kind, crs=CRS)
    print(f"{layer}: {len(table):,}")


rng = np.random.default_rng(1)
places, names = make_villages(rng)
roads = shapely.linestrings(CORNER + make_roads(rng, places))
lengths = shapely.length(roads)
surface = np.where(lengths < 200, "street", "track")
cost = np.ceil(lengths * [COST_PER_METRE[own] for own in surface]).astype(int)
write("roads", "LineString", roads, surface=surface, cost=cost)
write("villages", "Point", shapely.points(CORNER + places), name=names)
