"""What the sniffer takes as evident, what it assumes, and where the offered choices lead."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tallytree as tt
from tests.graphs.formats.graph_text import edges, read, refusal

EDGES = [("10", "20", 1.5), ("20", "30", 2.5), ("10", "30", 9.5), ("30", "40", 4.0)]
ROADS = [("ash", "elm", 3), ("elm", "oak", 4), ("ash", "oak", 9), ("oak", "fir", 5)]
MATRIX = ",ash,elm,oak\nash,0,3,9\nelm,3,0,4\noak,9,4,0\n"


def table(header, form, rows=EDGES):
    lines = [header, *(form.format(*row, n=n) for n, row in enumerate(rows, 1))]
    return "\n".join(filter(None, lines)) + "\n"


def assumed(content):
    return {each.option: each.value for each in content.reading.assumptions}


@pytest.mark.parametrize(
    ("header", "form", "assumptions"),
    [
        ("id,from,to,length", "{n},{},{},{}", {}),
        ("u,v,key,osmid,length", "{},{},0,77{n},{}", {}),
        ("level_0,level_1,0", "{},{},{}", {}),
        ("V1,V2,V3", "{},{},{}", {}),
        ("", "{2},{0},{1}", {}),
        ("source,target,weight,year", "{},{},{},2020", {}),
        ("V1,V2,V3,V4", "{n},{},{},{}", {"source": "V2"}),
        ("", "{n} {} {} {}", {"source": "2"}),
        ("", "e{n},{},{},{}", {"source": "2"}),
        ("Tramo,Inicio,Fin,Longitud", "{n},{},{},{}", {"source": "Inicio"}),
        ("person,contact,start,end,minutes", "{},{},2020-03-0{n},2020-04-0{n},{}", {}),
        ("from_land,from_port,to_land,to_port,km", "AT,{},DE,{},{}", {"source": "from_port"}),
        ("from,to,capacity,length", "{},{},900,{}", {"weight": "length"}),
        ("from,to,weight_limit,length_km", "{},{},40,{}", {"weight": "length_km"}),
        ("| from | to | km |\n|---|---|---|", "| {} | {} | {} |", {"skip_lines": [2]}),
        ("id,from,to,km\n,-,-,-", "{n},{},{},{}", {"skip_lines": [2]}),
    ],
)
def test_edges_are_read_with_these_assumptions_and_again_by_their_plan(header, form, assumptions):
    graph = read(text := table(header, form))
    assert (edges(graph), assumed(graph)) == (EDGES, assumptions)
    assert edges(read(text, **graph.reading.plan, strict=True)) == EDGES
    for option in assumptions:
        with pytest.raises(tt.InputError, match="strict") as raised:
            read(text, strict=True)
        assert (raised.value.option, [*raised.value.choices]) == (
            option,
            graph.reading.assumptions[0].choices,
        )


@pytest.mark.parametrize("form", ["{n},1{n},5,road", "{n},{1},5,road", "7,1{n},5,road,old"])
def test_without_a_header_the_first_two_columns_stand(form):
    plan = read(table("", form, [(0, n + 2) for n in range(4)])).reading.plan
    assert (plan["source"], plan["target"], plan["weight"]) == ("1", "2", "3")


def test_one_end_is_enough_to_find_the_other():
    text = table("Zone,Strecke,Von,Nach", "7,{2},{0},{1}")
    assert edges(read(text, source="Von", weight="Strecke")) == EDGES
    assert edges(read(text, target="Nach", weight="Strecke")) == EDGES


@pytest.mark.parametrize(
    ("header", "form"), [("from,to,year", "{},{},202{n}"), ("edge,from,to", "{n},{},{}"), ("", "{},{},road")]
)
def test_a_column_that_is_passed_over_as_the_weight_is_named(header, form):
    graph = read(table(header, form))
    assert (graph.weights.tolist(), assumed(graph)) == ([1] * 4, {"weight": "none"})


def test_a_last_row_that_adds_up_is_pointed_out_in_any_language():
    text = table("von,nach,km", "{},{},{}", ROADS) + "Summe,alle,21\n"
    [assumption] = read(text).reading.assumptions
    assert edges(read(text, **{assumption.option: assumption.other})) == ROADS
    assert assumed(read(text.replace("21", "22"))) == {}


@pytest.mark.parametrize(
    "text",
    [
        MATRIX + "Total,12,7,13\n",
        MATRIX + "\nMeasured in May\n",
        MATRIX.replace("oak\n", "oak\n,km,km,km\n"),
        ",tree,ash,elm,oak\n0,ash,0,3,9\n1,elm,3,0,4\n2,oak,9,4,0\n",
    ],
)
def test_what_stands_around_a_matrix_is_left_out(text):
    assert sorted(edges(read(text))) == sorted(ROADS[:3])


def test_a_vertex_of_a_matrix_may_be_called_total():
    graph = read(MATRIX.replace("oak", "Total"))
    assert (graph.num_vertices, assumed(graph)) == (3, {})


@pytest.mark.parametrize(
    ("header", "form", "assumptions"),
    [
        ("site,easting,northing,homes", "s{n},{},{},7", {}),
        ("OBJECTID,POINT_X,POINT_Y", "{n},{},{}", {}),
        ("id,x,y", "{n},{},{}", {}),
        ("", "{},{}", {"layout": "points"}),
        ("", "s{n},{},{}", {"layout": "points"}),
        ("", "{n} {} {}", {"layout": "points", "coordinates": ["2", "3"]}),
        (",UMAP_1,UMAP_2,cluster", "{n},{},{},1", {"layout": "points"}),
        ("Length,Width,species", "{},{},setosa", {"layout": "points"}),
    ],
)
def test_points_are_told_from_edges(header, form, assumptions):
    places = [[500.5, 300.25], [510.5, 340.25], [590.5, 310.25]]
    points = read(table(header, form, places))
    assert (points.coordinates.tolist(), assumed(points)) == (places, assumptions)


def test_whole_numbers_under_x_and_y_may_be_edges():
    text = "id,x,y\n1,5,6\n2,6,9\n"
    assert (read(text).coordinates.tolist(), assumed(read(text))) == ([[5, 6], [6, 9]], {"layout": "points"})
    assert edges(read(text, layout="edges")) == [("5", "6", 1), ("6", "9", 1)]


def test_coordinates_that_could_be_degrees_lead_to_places():
    text = "town,X,Y\nGraz,15.44,47.07\nLinz,14.29,48.31\n"
    assert assumed(read(text)) == {"metric": "euclidean"}
    places = read(text, metric="haversine")
    assert (places.coordinates[0].tolist(), assumed(places)) == ([47.07, 15.44], {"coordinates": ["Y", "X"]})
    assert assumed(read(text.replace("15.44", "115.44"), metric="haversine")) == {}


@pytest.mark.parametrize(
    ("text", "weighted"),
    [
        ("ash,elm,oak\nelm,ash,oak\noak,ash,elm,fir\nfir,oak\n", False),
        ("tree,n1,n2,n3\nash,elm,oak,\nelm,oak,,\noak,fir,ash,elm\n", False),
        ("ash: elm oak\nelm: oak\noak: fir\nfir:\n", False),
        ("ash,elm,3,oak,9\nelm,ash,3,oak,4\noak,fir,5\n", True),
    ],
)
def test_an_edge_that_both_its_ends_list_counts_once(text, weighted):
    graph = read(text)
    assert sorted(edges(graph)) == sorted((a, b, weight if weighted else 1) for a, b, weight in ROADS)
    assert assumed(graph) == {"layout": "neighbours"}


def test_numbered_neighbours_may_have_weights():
    text = "1 2 7 3 8\n2 3 9\n"
    graph = read(text, layout="neighbours")
    assert (edges(graph), assumed(graph)) == ([("1", "2", 7), ("1", "3", 8), ("2", "3", 9)], {"weight": "3"})
    assert read(text, layout="neighbours", weight="none").num_edges == 6


def test_faults_among_neighbours_are_pointed_out():
    text = "ash,elm,3,oak,9\nelm,oak,4\n"
    assert "line 2: each neighbour needs a weight" in refusal(text.replace(",4", ""), layout="neighbours")
    assert '"elm", "ELM"' in read(text.replace("\nelm", "\nELM"), layout="neighbours").warnings[0]
    assert "several names" in refusal('ash,"elm, oak"\nelm,"ash, oak"\noak,"ash, elm"\n')


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("km,to,from\n3,elm,ash\n", "ash to elm weighs 3"),
        ("lon,lat,town\n15.4,47.1,Graz\n", "Graz is at latitude 47.1, longitude 15.4"),
        ("ash,elm,3,oak,9\nelm,oak,4\n", "ash is joined to elm (3), oak (9)"),
    ],
)
def test_an_example_says_what_its_row_means(text, meaning):
    example = read(text).reading.examples[0]
    assert example.meaning == meaning
    assert ",".join(example.cells) in text.splitlines()


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_is_read_as_its_file_is(frame):
    sources, targets, lengths = map(list, zip(*ROADS, strict=True))
    graph = tt.read_graph(frame({"lanes": [2] * 4, "from": sources, "to": targets, "length": lengths}))
    assert (edges(graph), assumed(graph)) == (ROADS, {"weight": "length"})
    places = tt.read_graph(frame({"lon": [15.4, 14.3], "lat": [47.1, 48.3]}))
    assert (places.metric, places.coordinates[0].tolist()) == ("haversine", [47.1, 15.4])
    assert assumed(tt.read_graph(frame({"0": [500.5, 510.5], "1": [1.5, 2.5]}))) == {"layout": "points"}


def test_an_index_of_pandas_is_read_unless_it_only_numbers_the_rows():
    frame = pd.DataFrame(ROADS, [7, 3, 9, 4], ["u", "v", "length"])
    assert edges(tt.read_graph(frame)) == edges(tt.read_graph(frame.set_index(["u", "v"]))) == ROADS
