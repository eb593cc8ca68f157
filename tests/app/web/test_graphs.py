"""Graphs on the web page, in a real browser."""

import csv
import io
import re
from pathlib import Path

import geopandas
import networkx as nx
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from tallytree.graphs.pictures.canvas import FOUND
from tests.graphs.formats.maps.drawn import UTM, frame, roads, saved
from tests.graphs.outbreaks import outbreak_table
from tests.paths import ROOT

CABLES = (ROOT / "examples/cables.csv").read_text()


def drawn(tab, expect, title, words):
    """Whether the picture decodes, once an address with these words has been answered."""
    picture = tab.page.get_by_role("img", name=title)
    tab.until(lambda: any(words in request.url for request in tab.requests))
    expect(tab.page.locator(".frame[aria-busy]")).to_have_count(0)
    return picture.evaluate("async image => (await image.decode(), image.naturalWidth)") > 0


def test_a_table_gives_totals_pictures_clusters_a_bottleneck_and_its_rows(visit, expect):
    graph = nx.parse_edgelist(CABLES.splitlines()[1:], delimiter=",", data=[("weight", int)])
    tab = visit()
    tab.page.get_by_role("link", name="Graphs").click()
    tab.upload("cables.csv", CABLES)
    expect(tab.headline).to_have_text(f"Total metres: {nx.minimum_spanning_tree(graph).size('weight'):,.0f}")
    assert drawn(tab, expect, "The tree", "tree.svg")

    expect(tab.field("Threshold")).to_have_value("180")
    tab.field("Move the cut").press("ArrowLeft")
    expect(tab.field("Threshold")).to_have_value("150")
    expect(tab.page.locator(".clusters li")).to_contain_text(["mill, barn, well", "gate, orchard"])
    assert drawn(tab, expect, "The dendrogram", "dendrogram.svg?threshold=150")

    tab.retype("Clusters", "4")
    tab.field("Clusters").press("Enter")
    expect(tab.field("Threshold")).to_have_value("95")
    assert len({row["cluster"] for row in csv.DictReader(io.StringIO(tab.download("Clusters: CSV")[1]))}) == 4
    tab.retype("Clusters", "9")
    tab.field("Clusters").press("Enter")
    expect(tab.page.locator(".fault:visible")).to_have_text(
        "9 clusters are asked for, and the graph has only 5 vertices."
    )
    tab.field("Clusters").fill("")
    tab.refusals = {422}

    tab.field("From").fill("mill")
    tab.field("To").fill("gate")
    tab.field("To").press("Enter")  # the clusters above may move the button from under a click
    expect(tab.page.locator(".answer")).to_contain_text("The bottleneck is well – orchard, of weight 180.")

    tab.page.get_by_label("Maximum tree").check()
    tab.press("Find it again")
    heaviest = nx.maximum_spanning_tree(graph)
    expect(tab.headline).to_have_text(f"Total metres: {heaviest.size('weight'):,.0f}")
    header, *rows = csv.reader(io.StringIO(tab.download("The tree’s rows: CSV")[1]))
    assert header == ["from", "to", "metres"]
    assert {frozenset(row[:2]) for row in rows} == set(map(frozenset, heaviest.edges))
    tab.page.set_viewport_size({"width": 360, "height": 740})
    assert tab.fits()


def test_one_card_settles_the_ends_and_the_weight(visit, expect):
    tab = visit("/#spanning-trees")
    tab.paste("owner,here,there,metres,pounds\nparish,mill,barn,5,70\nestate,barn,well,6,80\n")
    tab.choose('"pounds" is the weight')
    expect(tab.headline).to_have_text("Total pounds: 150")
    expect(tab.page.locator(".scroll tbody tr").first).to_have_text("millbarn70")


def test_a_geopackage_asks_for_its_layers_and_comes_back_as_one(visit, expect, tmp_path):
    saved(roads(), path := tmp_path / "plan.gpkg", layer="roads")
    saved(frame("POINT (500010 100)", "POINT (499900 300)", name=["Ash", "Elm"]), path, layer="villages")
    tab = visit("/#spanning-trees")
    tab.upload("plan.gpkg", path.read_bytes())
    tab.choose("The points are sites")
    expect(tab.headline).to_have_text("Total distance: 310 m")
    assert drawn(tab, expect, "The tree", "tree.svg")
    name, content = tab.download("The tree on a map: GeoPackage", Path.read_bytes)
    (tmp_path / name).write_bytes(content)
    found = geopandas.read_file(tmp_path / name)
    assert (name, found.crs, found.length.sum()) == ("plan-tree.gpkg", UTM, 310)


def test_weights_stay_exact_past_floats(visit, expect):
    tab = visit("/#spanning-trees")
    tab.paste(f"from,to,weight\nmill,barn,{2**53 + 1}\nbarn,well,2\ngate,pond,4\n")
    expect(tab.headline).to_have_text(f"Total weight: {2**53 + 7:,}")
    expect(tab.field("Threshold")).to_have_value(str(2**53 + 1))
    tab.field("From").fill("mill")
    tab.field("To").fill("gate")
    tab.field("To").press("Enter")
    expect(tab.page.locator(".answer")).to_have_text("No route joins mill and gate.")


def test_edges_already_built_give_the_cost_apart_and_no_clusters(visit, expect):
    tab = visit("/#spanning-trees")
    tab.page.get_by_text("Options", exact=True).click()
    tab.page.get_by_text("Columns of edges").click()
    tab.field("Column of edges already built").fill("built")
    tab.paste("from,to,weight,built\nmill,barn,9,yes\nbarn,well,2,no\nmill,well,3,no\n")
    expect(tab.page.locator(".totals")).to_contain_text("Already built9Left to build2")
    assert drawn(tab, expect, "The tree", "tree.svg")
    expect(tab.page.get_by_role("slider")).to_have_count(0)
    expect(tab.page.get_by_text("would give false clusters")).to_be_visible()


def test_sites_are_joined_and_those_with_no_route_come_first(visit, expect):
    tab = visit("/#spanning-trees")
    tab.page.get_by_text("Options", exact=True).click()
    for site in ("mill", "well", "isle"):
        tab.field("Sites to join").fill(site)
        tab.press("Add to Sites to join")
    tab.paste("from,to,weight\nmill,barn,9\nbarn,well,2\nbarn,shed,3\nisle,rock,1\n")
    expect(tab.page.locator(".totals")).to_contain_text("Network that joins 3 sitesTotal weight: 11")
    expect(tab.page.locator(".totals")).to_contain_text("No other tree that joins these sites is lighter.")
    expect(tab.page.get_by_role("region", name="The sites")).to_contain_text(
        "isleno routemilljoinedwelljoined"
    )
    assert drawn(tab, expect, "The tree", "tree.svg")


def clusters_saved(tab):
    return len({row["cluster"] for row in csv.DictReader(io.StringIO(tab.download("Clusters: CSV")[1]))})


def test_the_cut_is_one_state_that_downloads_fields_and_the_address_follow(visit, expect):
    tab = visit("/#spanning-trees")
    tab.upload("cables.csv", CABLES)
    expect(tab.field("Clusters")).to_have_value("1")
    tab.field("Clusters").fill("3")
    assert clusters_saved(tab) == 3
    expect(tab.field("Threshold")).to_have_value("120")
    tab.field("Threshold").fill("150")
    tab.field("Threshold").press("Tab")
    expect(tab.field("Clusters")).to_have_value("2")

    tab.page.route("**/clusters?*", lambda route: route.fulfill(status=502), times=1)
    tab.field("Clusters").fill("4")
    expect(tab.page.locator(".fault:visible")).to_contain_text("502")
    expect(tab.page.locator(".summary")).to_be_empty()
    tab.field("Clusters").press("Enter")
    expect(tab.page.locator(".summary")).to_contain_text("4 clusters")
    tab.refusals = {502}

    tab.field("Show the weights").check()
    tab.press("Make a link")
    other = visit(tab.field("Link to this result").input_value())
    expect(other.field("Threshold")).to_have_value("95")
    assert drawn(other, expect, "The tree", "tree.svg?num_clusters=4&with_weights=true")


def test_a_large_trees_slider_steps_through_few_clusters_first_and_names_their_members(visit, expect):
    weights = np.sort(np.random.default_rng(1).random(3000)).tolist()
    tab = visit("/#spanning-trees")
    tab.upload(
        "chain.csv", "from,to,km\n" + "".join(f"v{at},v{at + 1},{km}\n" for at, km in enumerate(weights))
    )
    for count in ("1", "2"):
        expect(tab.field("Clusters")).to_have_value(count)
        tab.field("Move the cut").press("ArrowLeft")
    expect(tab.page.locator(".clusters li")).to_contain_text(["v0, v1", "v2999", "v3000"])
    expect(tab.page.locator(".swatch").first).to_have_css("background-color", "rgb(0, 114, 178)")
    printed = tab.page.locator(".summary").inner_text().split("merge at ")[1].split(". ")[0].rstrip(". ")
    tab.field("Threshold").fill(printed)
    expect(tab.field("Clusters")).to_have_value("2")


def test_points_have_dense_clusters_and_rows_with_coordinates(visit, expect):
    rng = np.random.default_rng(2)
    points = [*rng.normal(0, 1, (30, 2)), *rng.normal(40, 1, (30, 2)), (300, -300)]
    tab = visit("/#spanning-trees")
    tab.upload("points.csv", "x,y\n" + "".join(f"{x},{y}\n" for x, y in points))
    tab.field("Smallest dense cluster").fill("20")
    expect(tab.page.locator(".summary")).to_contain_text("2 clusters, and 1 vertex left out as noise")
    assert clusters_saved(tab) == 3  # noise is -1
    tab.field("Smallest dense cluster").fill("35")
    expect(tab.page.locator(".summary")).to_contain_text("0 clusters")
    tab.page.get_by_label("Allow a single cluster").check()
    tab.field("Join clusters closer than").fill("100")
    expect(tab.page.locator(".summary")).to_contain_text("1 cluster, and 1 vertex left out as noise")
    expect(tab.page).to_have_url(re.compile("cluster_selection_epsilon=100&allow_single_cluster=true$"))
    tab.field("Levels in the clusters’ CSV").fill("10, 100")
    assert tab.download("Clusters: CSV")[1].splitlines()[0] == '"vertex","cluster_10","cluster_100"'
    plain = tab.download("The tree’s rows: CSV")[1].splitlines()[0].split(",")
    tab.page.get_by_label("Add the ends’ coordinates").check()
    assert len(tab.download("The tree’s rows: CSV")[1].splitlines()[0].split(",")) == len(plain) + 4


def test_places_have_a_short_threshold_in_km_and_keep_their_cut_when_found_again(visit, expect):
    tab = visit("/#spanning-trees")
    tab.upload("places.csv", (ROOT / "examples/places.csv").read_text())
    expect(tab.field("Threshold, km")).to_have_value(re.compile(r"^[\d.]{1,7}$"))
    tab.field("Clusters").fill("3")
    tab.field("Neighbours that measure density").fill("4")
    tab.press("Find it again")
    expect(tab.headline).to_contain_text("Total mutual reachability")
    expect(tab.page.locator(".summary")).to_contain_text("3 clusters")


def test_an_outbreak_is_coloured_by_a_column_and_an_isolate_is_found(visit, expect):
    tab = visit("/#spanning-trees")
    tab.upload("outbreak.tsv", outbreak_table(40, loci=80).decode())
    frame = tab.page.get_by_role("region", name="The tree", exact=True)
    assert drawn(tab, expect, "The tree", "tree.svg")
    tab.field("Colour by").select_option("#Source")
    assert drawn(tab, expect, "The tree", "colour_by=%23Source")
    fitted = frame.locator("img").bounding_box()["width"]
    for _ in range(3):
        tab.page.get_by_role("button", name="Zoom in").first.click()
    assert frame.locator("img").bounding_box()["width"] > 4 * fitted

    tab.field("Find a name").fill("LM24-0O17")
    tab.press("Find")
    expect(tab.page.locator(".fault:visible")).to_contain_text("did you mean")
    tab.refusals = {422}
    tab.field("Show the weights").check()
    expect(tab.page.locator(".fault:visible")).to_have_count(0)
    tab.field("Find a name").fill("LM24-0017")
    tab.press("Find")

    def ring_is_in_the_middle():
        pixels = imread(io.BytesIO(frame.screenshot()))[..., :3]
        ring = np.argwhere(np.abs(pixels - to_rgb(FOUND)).max(axis=2) < 0.05)
        return len(ring) and np.linalg.norm(ring - np.divide(pixels.shape[:2], 2), axis=1).min() < 80

    tab.until(ring_is_in_the_middle)
    tab.page.get_by_role("button", name="Fit").first.click()
    assert frame.locator("img").bounding_box()["width"] <= frame.bounding_box()["width"]

    tab.press("Make a link")
    expect(tab.field("Link to this result")).to_be_visible()
    link = tab.field("Link to this result").input_value()
    other = visit(f"{link}&colour_by=%23Source")
    assert "Source" not in link and drawn(other, expect, "The tree", "tree.svg")
    expect(other.field("Colour by")).to_have_count(0)


@pytest.mark.parametrize("slow", ["**/tree.svg", "**/tree.svg?highlight=well"])
def test_a_search_outlives_a_change_that_is_made_while_a_picture_is_on_its_way(visit, expect, slow):
    tab, held = visit("/#spanning-trees"), []
    tab.page.route(slow, lambda route: held.append(route))
    tab.upload("cables.csv", CABLES)
    expect(tab.field("Clusters")).to_have_value("1")
    tab.until(lambda: any(request.url.endswith("tree.svg") for request in tab.requests))
    tab.field("Find a name").fill("well")
    tab.field("Find a name").press("Enter")
    [route] = tab.until(lambda: held)
    tab.field("Show the weights").check()
    route.continue_()
    assert drawn(tab, expect, "The tree", "tree.svg?with_weights=true&highlight=well")
    expect(tab.page.locator(".frame.enlarged")).to_have_count(1)
    with tab.page.expect_response("**/tree.svg?with_weights=true"):
        tab.field("Find a name").fill("")


def test_a_column_of_graphs_is_offered_and_each_graph_gets_its_total(visit, expect):
    tab = visit()
    tab.page.get_by_role("link", name="Graphs").click()
    tab.upload("farms.csv", (ROOT / "examples/farms.csv").read_text().replace("farm,", "network,"))
    tab.choose("says which graph")
    expect(tab.page.get_by_role("region", name="The graphs").locator("tr").nth(2)).to_have_text("south42175")
    expect(tab.page.get_by_role("region", name="The tree’s edges")).to_contain_text("riverwellmill60")
    assert tab.download("Each graph’s totals: CSV")[1].splitlines()[1] == '"north",3,1,270'
    for label, text in {"In graph": "south", "From": "mill", "To": "barn"}.items():
        tab.field(label).fill(text)
    tab.press("Find the route")
    expect(tab.page.locator(".answer")).to_contain_text("of weight 80")
