"""Pictures of roads and of sites, measured as they are rendered."""

import numpy as np
import pytest
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import tallytree as tt
from tests.graphs.formats.maps.drawn import geojson, tree_of

DEGREES = "OGC:CRS84"
BENT, DETOUR = "LINESTRING (0 0, 0 300, 400 300)", "LINESTRING (0 0, 450 -50, 400 300)"
ISLAND = "LINESTRING (200 100, 200 150)"
PLACES = {"Mill": "0 0", "Barn": "400 300", "Holm": "200 100"}


@pytest.fixture
def draw(monkeypatch, tmp_path):
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    return lambda tree, **options: tree.save(tmp_path / "tree.svg", **options) or figures[-1]


def drawn(figure, gid):
    """The places of these dots, or of these lines' ends."""
    places = np.vstack(
        [np.empty((0, 2)), *(n.get_xydata() for n in figure.axes[0].lines if n.get_gid() == gid)]
    )
    return places[np.isfinite(places[:, 0])]


def length(figure, gid=None):
    return shapely.length(shapely.linestrings(drawn(figure, gid).reshape(-1, 2, 2))).sum()


def test_a_bent_road_is_drawn_bent(draw):
    figure = draw(tree_of(geojson(BENT)))
    assert length(figure) / np.hypot(*np.ptp(drawn(figure, "dots"), axis=0)) == pytest.approx(700 / 500)


def test_a_road_goes_straight_on_across_the_date_line(draw):
    figure = draw(tree_of(geojson("LINESTRING (179 0, 179.5 0, -179.5 0, -179 0)", crs=DEGREES)))
    assert length(figure) == pytest.approx(np.ptp(drawn(figure, "dots")[:, 0])) == pytest.approx(9)


def test_sites_the_chosen_roads_and_those_left_out(draw):
    sites = [(f"POINT ({at})", {"name": name}) for name, at in PLACES.items()]
    tree = tree_of(geojson(BENT, DETOUR, ISLAND, *sites), sites="points")
    figure = draw(tree)
    left_out = shapely.length(shapely.from_wkt([DETOUR, ISLAND])).sum()
    assert length(figure, "left-out") / length(figure) == pytest.approx(left_out / 700)
    labels = {text.get_text(): text.get_position() for text in figure.axes[0].texts}
    assert labels.keys() == PLACES.keys() and len(drawn(figure, "dots")) == 3
    [ringed] = drawn(figure, "unreached")
    assert min(labels, key=lambda name: np.hypot(*labels[name] - ringed)) == "Holm"
    assert not len(drawn(draw(tree, chosen_only=True), "left-out"))


def test_points_that_are_not_used_are_faint_and_unnamed(draw):
    points = tt.Points([[0, 0], [4, 0], [2, 4], [2, 1], [2.5, -0.5]], names=list("abcde"))
    figure = draw(tt.spanning_tree(points, sites=list("abc")))
    assert (len(drawn(figure, "dots")), len(np.unique(drawn(figure, "left-out"), axis=0))) == (4, 1)
    assert sorted(text.get_text() for text in figure.axes[0].texts) == list("abc")


@pytest.mark.parametrize("size", [1e-5, 1e-3, 1])
def test_latitudes_and_longitudes_are_whole_and_apart(draw, size):
    line = f"LINESTRING (-123.1 -47.3, {size - 123.1} {size - 47.3})"
    figure = draw(tree_of(geojson(line, crs=DEGREES)))
    (canvas := FigureCanvasAgg(figure)).draw()
    [grid] = figure.axes[0].child_axes
    for side, axis in enumerate([grid.xaxis, grid.yaxis]):
        least, greatest = axis.get_view_interval()
        shown = [text for text in axis.get_ticklabels() if least <= text.get_position()[side] <= greatest]
        boxes = np.array([text.get_window_extent(canvas.get_renderer()).get_points() for text in shown])
        assert len(boxes) > 2 and boxes.min() > 0 and (boxes[1:, 0, side] > boxes[:-1, 1, side]).all()
