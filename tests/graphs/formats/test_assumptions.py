"""What the sniffer takes as evident, what it asks, and where the offered readings lead."""

import io

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest

import tallytree as tt
from tests.graphs.formats.graph_text import answered, chosen, edges, offered, read, refusal

EDGES = [("10", "20", 1.5), ("20", "30", 2.5), ("10", "30", 9.5), ("30", "40", 4.0)]
ROADS = [("ash", "elm", 3), ("elm", "oak", 4), ("ash", "oak", 9), ("oak", "fir", 5)]
AS_EDGES = {"layout": "edges"}
MATRIX = ",ash,elm,oak\nash,0,3,9\nelm,3,0,4\noak,9,4,0\n"


def table(header, form, rows=EDGES):
    lines = [header, *(form.format(*row, n=n) for n, row in enumerate(rows, 1))]
    return "\n".join(filter(None, lines)) + "\n"


def assumed(content):
    return {each.option: each.value for each in content.reading.assumptions}


@pytest.mark.parametrize(
    ("header", "form", "answer"),
    [
        ("id,from,to,length", "{n},{},{},{}", {}),
        ("u,v,key,osmid,length", "{},{},0,77{n},{}", {}),
        ("level_0,level_1,0", "{},{},{}", {}),
        ("city1,city2,km", "{},{},{}", {}),
        ("source,target,weight,year", "{},{},{},2020", {}),
        ("from,to,km,x1,y1,x2,y2", "{},{},{},1.{n},2.{n},3.{n},4.{n}", {}),
        ("| from | to | km |\n|---|---|---|", "| {} | {} | {} |", {}),
        ("V1,V2,V3", "{},{},{}", AS_EDGES),
        ("", "{2},{0},{1}", AS_EDGES),
        ("V1,V2,V3,V4", "{n},{},{},{}", AS_EDGES),
        ("", "{n} {} {} {}", AS_EDGES),
        ("", "e{n},{},{},{}", AS_EDGES),
        ("Tramo,Inicio,Fin,Longitud", "{n},{},{},{}", AS_EDGES),
        ("person,contact,start,end,minutes", "{},{},2020-03-0{n},2020-04-0{n},{}", AS_EDGES),
        ("from_land,from_port,to_land,to_port,km", "AT,{},DE,{},{}", {"source": "from_port"}),
        ("from,to,capacity,length", "{},{},900,{}", {"weight": "length"}),
        ("from,to,weight_limit,length_km", "{},{},40,{}", {"weight": "length_km"}),
        ("id,from,to,km\n,-,-,-", "{n},{},{},{}", {"skip_lines": [2]}),
    ],
)
def test_edges_are_read_after_this_answer_and_again_by_their_plan(header, form, answer):
    graph = answered(text := table(header, form), answer)
    assert (edges(graph), assumed(graph)) == (EDGES, {})
    assert edges(read(text, **graph.reading.plan, strict=True)) == EDGES


def test_without_a_header_two_columns_that_share_values_are_the_ends_by_convention():
    graph = read(text := table("", "{},{},{}"))
    assert (edges(graph), assumed(graph)) == (EDGES, AS_EDGES)
    assert edges(chosen(text, AS_EDGES, strict=True)) == EDGES


@pytest.mark.parametrize("form", ["{n},1{n},5,road", "{n},{1},5,road", "7,1{n},5,road,old"])
def test_without_a_header_a_wider_table_asks_and_offers_the_first_two_columns(form):
    text = table("", form, [(0, n + 2) for n in range(4)])
    assert any(each["layout"] == "edges" for each in offered(text))
    assert chosen(text, {"source": "1", "target": "2"}, **AS_EDGES).weights.tolist() == [5] * 4


def test_one_end_leads_to_the_other():
    text = table("Zone,Strecke,Von,Nach", "7,{2},{0},{1}")
    for given in ({"source": "Von"}, {"target": "Nach"}):
        likeliest = offered(text, weight="Strecke", **given)[0]
        assert edges(read(text, weight="Strecke", **given, **likeliest)) == EDGES
        assert edges(read(table("Strecke,Von,Nach", "{2},{0},{1}"), weight="Strecke", **given)) == EDGES


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("from,to,year", "{},{},202{n}"),
        ("edge,from,to", "{n},{},{}"),
        ("from,to,notes", "{},{},"),
        ("", "{},{},road"),
    ],
)
def test_a_time_an_id_or_a_text_is_no_weight(header, form):
    graph = read(table(header, form))
    assert (edges(graph), assumed(graph)) == ([(a, b, 1) for a, b, _ in EDGES], {})


@pytest.mark.parametrize(
    ("column", "cells", "weights"),
    [("label", "{n}", [1, 2, 3, 4]), ("Dauer", "{n}:30", [90, 150, 210, 270]), ("x", "{n}", [1, 2, 3, 4])],
)
def test_edges_do_not_weigh_1_unasked_beside_what_may_be_their_weights(column, cells, weights):
    text = table(f"from,to,{column}", "{},{}," + cells)
    assert offered(text) == [{"weight": column}, {"weight": "none"}]
    assert read(text, weight=column).weights.tolist() == weights


def test_a_last_row_that_adds_up_is_asked_about_in_any_language():
    text = table("von,nach,km", "{},{},{}", ROADS) + "Summe,alle,21\n"
    assert edges(chosen(text, {"skip_lines": [6]})) == ROADS
    assert chosen(text, {"skip_lines": ["none"]}).num_edges == read(text.replace("21", "22")).num_edges == 5


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (MATRIX + "Total,12,7,13\n", {}),
        (MATRIX + "\nMeasured in May\n", {"skip_lines": [6]}),
        (MATRIX.replace("oak\n", "oak\n,km,km,km\n"), {"skip_lines": [2]}),
        (MATRIX.replace("\n", ",checked\n").replace("checked", "Remarks", 1), {}),
        (",ash,elm,oak\n,0,3,9\n,3,0,4\n,9,4,0\n", {}),
        (",tree,ash,elm,oak\n0,ash,0,3,9\n1,elm,3,0,4\n2,oak,9,4,0\n", {}),
    ],
)
def test_what_stands_around_a_matrix_is_left_out(text, answer):
    assert sorted(edges(answered(text, answer))) == sorted(ROADS[:3])


def test_a_matrix_whose_halves_differ_is_not_taken_for_points():
    rows = [",".join(str(abs(a - b) * (1.5 + a)) for b in range(5)) for a in range(5)]
    assert offered("\n".join(["ash,elm,oak,fir,yew", *rows])) == [{"layout": "adjacency"}]


def test_a_matrix_of_similarities_is_not_taken_for_points():
    rows = [",".join(str(1 / (1 + abs(a - b))) for b in range(4)) for a in range(4)]
    assert {"layout": "distances"} in offered("\n".join(["ash,elm,oak,fir", *rows]))


def test_ids_with_a_point_are_not_taken_for_coordinates():
    graph = chosen("von,nach,km\n1.1,1.2,5.5\n1.2,1.3,4\n1.1,1.3,2\n", {"source": "von", "target": "nach"})
    assert graph.weights.tolist() == [5.5, 4, 2]


def test_a_vertex_of_a_matrix_may_be_called_total():
    graph = read(MATRIX.replace("oak", "Total"))
    assert (graph.num_vertices, assumed(graph)) == (3, {})


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("site,easting,northing,homes", "s{n},{},{},7"),
        ("OBJECTID,POINT_X,POINT_Y", "{n},{},{}"),
        ("id,x,y", "{n},{},{}"),
        ("", "{},{}"),
        ("% from MATLAB", "{} {}"),
        ("", "s{n},{},{}"),
        ("", "{n} {} {}"),
        (",UMAP_1,UMAP_2,cluster", "{n},{},{},1"),
        ("Length,Width,species", "{},{},setosa"),
    ],
)
def test_points_are_told_from_edges(header, form):
    places = [[500.5, 300.25], [510.5, 340.25], [590.5, 310.25]]
    points = read(table(header, form, places))
    assert (points.coordinates.tolist(), assumed(points)) == (places, {})


def test_whole_numbers_under_x_and_y_are_points_unless_a_weight_follows():
    text = "id,x,y\n1,5,6\n2,6,9\n"
    assert read(text).coordinates.tolist() == [[5, 6], [6, 9]]
    assert edges(read(text, layout="edges")) == [("5", "6", 1), ("6", "9", 1)]
    assert edges(chosen("x,y,weight\n5,6,2\n6,9,3\n", AS_EDGES)) == [("5", "6", 2), ("6", "9", 3)]


def test_coordinates_that_could_be_degrees_lead_to_places():
    text = "town,X,Y\nGraz,15.44,47.07\nLinz,14.29,48.31\n"
    assert assumed(read(text)) == {"metric": "euclidean"}
    places = read(text, metric="haversine")
    assert (places.coordinates[0].tolist(), assumed(places)) == ([47.07, 15.44], {})
    assert chosen(text.replace("X,Y", "O,N"), {"coordinates": ["N", "O"]}).metric == "haversine"
    assert read(text.replace("X,Y", "PC1,PC2"), strict=True).metric == "euclidean"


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
    graph = answered(text, {} if ":" in text else {"layout": "neighbours"})
    assert sorted(edges(graph)) == sorted((a, b, weight if weighted else 1) for a, b, weight in ROADS)


def test_numbered_neighbours_may_have_weights():
    text = "1 2 7 3 8\n2 3 9\n"
    graph = chosen(text, {"weight": "3"}, layout="neighbours")
    assert edges(graph) == [("1", "2", 7), ("1", "3", 8), ("2", "3", 9)]
    assert chosen(text, {"weight": "none"}, layout="neighbours").num_edges == 6


def test_faults_among_neighbours_are_pointed_out():
    text = "ash,elm,3,oak,9\nelm,oak,4\n"
    assert "line 2: each neighbour needs a weight" in refusal(text.replace(",4", ""), layout="neighbours")
    assert '"elm", "ELM"' in refusal(text.replace("\nelm", "\nELM"), layout="neighbours")
    assert "several names" in refusal('ash,"elm, oak"\nelm,"ash, oak"\noak,"ash, elm"\n', header=False)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("km,to,from\n3,elm,ash\n", "ash to elm weighs 3"),
        ("lon,lat,town\n15.4,47.1,Graz\n", "Graz is at latitude 47.1, longitude 15.4"),
        ("ash:,elm,3,oak,9\nelm:,oak,4\n", "ash is joined to elm (3), oak (9)"),
    ],
)
def test_an_example_says_what_its_row_means(text, meaning):
    example = read(text).reading.examples[0]
    assert example.meaning == meaning
    assert ",".join(example.cells) in text.splitlines()


def outcome(file):
    try:
        content = tt.read_graph(file)
    except tt.InputError as refusal:
        return [reading.options for reading in refusal.readings]
    if isinstance(content, tt.Graph):
        return edges(content), assumed(content)
    return content.coordinates.tolist(), content.metric, list(map(str, content.names)), assumed(content)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    "text",
    [
        table("lanes,from,to,length", "2,{},{},{}", ROADS),
        table("from,to,km,price", "{},{},{},{n}", ROADS),
        table("Ort,Nachbar,Strecke", "{},{},{}", ROADS),
        table("V1,V2,V3", "{},{},{}"),
        table("from,to,km", "{},{},{}", ROADS) + "fir,yew,\n",
        "lon,lat\n15.4,47.1\n14.3,48.3\n",
        "name,x,y\nash,15.4,47.1\nelm,14.3,48.3\n",
        "f,g\n500.5,1.5\n510.5,2.5\n",
        "x1,x2,y\n500.5,1.5,0\n510.5,2.5,1\n",
        "ST,a,b,c,d\n1,1,1,2,1\n2,1,3,2,1\n",
    ],
)
def test_a_frame_is_read_as_its_file_is(frame, text):
    columns = pyarrow.csv.read_csv(io.BytesIO(text.encode())).to_pydict()
    assert outcome(frame(columns)) == outcome(io.BytesIO(text.encode())) != []


def test_an_index_of_pandas_is_read_unless_it_only_numbers_the_rows():
    frame = pd.DataFrame(ROADS, [7, 3, 9, 4], ["u", "v", "length"])
    assert edges(tt.read_graph(frame)) == edges(tt.read_graph(frame.set_index(["u", "v"]))) == ROADS
