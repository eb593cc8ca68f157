"""A map's points as sites, and places that are joined already."""

import io
import re

import numpy as np
import pyproj
import pytest
import shapely
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

import tallytree as tt
from tests.graphs.formats.maps.drawn import frame, geojson, read, tree_of

ROADS = ("LINESTRING (0 0, 100 0)", {"built": "no"}), ("LINESTRING (100 0, 100 50)", {"built": "yes"})
VILLAGES = [
    (f"POINT ({at})", {"name": name}) for name, at in (("Ash", "20 5"), ("Elm", "23 9"), ("Oak", "60 0"))
]


def test_points_off_the_lines_ask_what_is_to_be_joined():
    with pytest.raises(tt.InputError) as asked:
        read(text := geojson(*ROADS, *VILLAGES))
    totals = {str(each.options): tree_of(text, **each.options).total_weight for each in asked.value.readings}
    assert totals == {
        "{'sites': ['points']}": 5 + 5 + 40,
        "{'layout': 'edges'}": 150,
        "{'layout': 'points'}": pytest.approx(5 + np.hypot(37, 9)),
    }
    assert "3 of the points" in read(text, layout="edges").warnings[0]


@pytest.mark.parametrize(
    ("options", "total", "sites"),
    [
        ({"sites": ["Elm", "Oak"]}, 9 + 37, ["Elm", "Oak"]),
        ({"sites": ["points", "0.0 0.0"]}, 70, ["0.0 0.0", "Ash", "Elm", "Oak"]),
        ({"required": "built"}, 10 + 80 + 50, ["Ash", "Elm", "Oak"]),
        ({"sites": "none"}, 160, None),
    ],
)
def test_which_points_are_sites(options, total, sites):
    tree = tree_of(geojson(*ROADS, *VILLAGES), **options)
    assert (tree.total_weight, tree.sites and sorted(tree.sites.names)) == (total, sites)


def test_marked_sites_are_joined_already_and_two_may_share_a_place():
    marked = [(shape, own | {"built": own["name"] != "Ash"}) for shape, own in VILLAGES]
    tree = tree_of(geojson(ROADS[0], *marked, ("POINT (60 0)", {"name": "Inn"})), required="built")
    assert (tree.completion.new_weight, tree.sites.num_sites, tree.num_components) == (5, 4, 1)


def test_a_link_gets_the_lines_average_cost():
    tree = tree_of(
        geojson(("LINESTRING (0 0, 100 0)", {"cost": 300}), *VILLAGES), weight="cost", sites="points"
    )
    assert tree.total_weight == pytest.approx(150) and "3 for 1 m" in tree.warnings[0]


def links_of(graph):
    return graph.weights[np.asarray(graph.rows(np.arange(graph.num_edges))["link"])]


@pytest.mark.parametrize("seed", range(5))
def test_the_links_are_the_shortest_that_bring_every_site_to_the_lines(seed):
    rng = np.random.default_rng(seed)
    lines = shapely.linestrings(rng.uniform(0, 100, (4, 1, 2)) + rng.normal(0, 4, (4, 40, 2)).cumsum(axis=1))
    sites = rng.uniform(0, 100, (60, 2))
    graph = tt.read_graph(frame(*shapely.to_wkt([*lines, *shapely.points(sites)], -1)), sites="points")
    between = np.pad(cdist(sites, sites), (0, 1))
    between[-1, :-1] = shapely.distance(shapely.points(sites), shapely.multilinestrings(lines))
    assert links_of(graph).sum() == pytest.approx(minimum_spanning_tree(between).sum())
    assert graph.weights.sum() == pytest.approx(shapely.length(lines).sum() + links_of(graph).sum())
    assert [shapely.LineString(line).length for line in graph.lines.to_pylist()] == pytest.approx(
        graph.weights
    )


@pytest.mark.parametrize("centre", [(20, 70), (180, -17), (0, 0)])
def test_on_the_globe_a_link_goes_to_the_nearest_point_on_the_ground(centre):
    rng, sphere = np.random.default_rng(0), pyproj.Geod(a=6371008.8, f=0)
    for _ in range(10):
        ends, site = centre + rng.uniform(-1, 1, (5, 2, 2)), centre + rng.uniform(-1, 1, 2)
        dense = np.linspace(ends[:, 0], ends[:, 1], 2000).reshape(-1, 2)
        least = sphere.inv(*dense.T, *np.broadcast_to(site, dense.shape).T)[2].min() / 1000
        for x in (ends[..., 0], site[:1]):
            x[x > 180] -= 360
        shapes = shapely.to_wkt([*shapely.linestrings(ends), shapely.Point(site)], -1)
        assert links_of(read(geojson(*shapes, crs=None), sites="points")) == pytest.approx(least, 1e-3, 0.01)


@pytest.mark.parametrize("maximum", [False, True])
def test_places_that_are_joined_already_count_as_one(maximum):
    rng = np.random.default_rng(0)
    at, marked = rng.random((40, 2)) * 1000, rng.random(40) < 0.2
    rows = "".join(f"{x},{y},{int(mark)}\n" for (x, y), mark in zip(at, marked, strict=True))
    points = tt.read_graph(io.BytesIO(f"x,y,connected\n{rows}".encode()), required="connected")
    sign = -1 if maximum else 1
    between = np.where(np.outer(marked, marked), 1, 5000 + sign * cdist(at, at))
    new = minimum_spanning_tree(np.triu(between, 1)).data
    for given in (points, tt.Points(at, required=marked)):
        done = tt.spanning_tree(given, maximum=maximum).completion
        assert done.new_weight == pytest.approx(np.abs(new[new > 1] - 5000).sum())
        assert (done.num_required_edges, done.num_spare_edges) == (marked.sum() - 1, 0)


def test_some_sites_among_places_are_joined_to_those_that_are_marked():
    points = tt.Points([[0, 0], [10, 0], [11, 0], [50, 50]], required=[1, 1, 0, 0])
    assert tt.spanning_tree(points, sites=[2]).completion.new_weight == 1


def test_the_rings_of_many_sites_without_a_route_are_thinner(tmp_path):
    def width_of_rings(count):
        roads = "LINESTRING (0 0, 9000 0)", "LINESTRING (0 900, 9000 900)"
        sites = [f"POINT ({10 * x} {y})" for y, more in ((0, 1), (900, 0)) for x in range(count + more)]
        tree_of(geojson(*roads, *sites), sites="points").save(path := tmp_path / "tree.svg")
        return float(re.search(r"#d3222a; stroke-width: ([\d.]+)", path.read_text())[1])

    assert (width_of_rings(2), width_of_rings(200)) == (1.5, 0.75)
