"""Tables as R, pandas and GIS programs save them."""

import datetime
import io

import pyarrow as pa
import pyarrow.parquet
import pytest

import tallytree as tt
from tests.graphs.formats.graph_text import answered, chosen, edges, read, refusal

EDGES = [("10", "20", 1.5), ("20", "30", 2.5), ("10", "30", 9.5)]


def rows(form):
    return "".join(form.format(*edge, n=n) + "\n" for n, edge in enumerate(EDGES, 1))


@pytest.mark.parametrize(
    ("header", "form", "asks"),
    [
        ('"from" "to" "km"', '"{n}" {} {} {}', False),
        ("Pipe,Upstream,Downstream,Length", "P{n},{},{},{}", False),
        ("from_lat,to_lat,from_site,to_site,cost", "4.{n},5.{n},{},{},{}", False),
        # Numbers under headers that name no ends may as well be a point's coordinates.
        ("site\tneighbour\tkm", "{n}\t{}\t{}\t{}", True),
        (",0,1,2", "{n},{},{},{}", True),
        ("0,1,2", "{},{},{}", True),
        ("Link,Site,Neighbour,Cost", "{n},{},{},{}", True),
        ("# no header", "{n},{},{},{}", True),
        ("col0,col1,col2", "{},{},{}", True),
        ("year,exporter,importer,value", "2020,{},{},{}", True),
        ("site,neighbour,lanes,cost", "{},{},2,{}", True),
    ],
)
def test_the_ends_are_found_among_other_columns(header, form, asks):
    text, options = f"{header}\n{rows(form)}", {"header": True} if header == "0,1,2" else {}
    assert edges(answered(text, {"layout": "edges"} if asks else {}, **options)) == EDGES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,2\n" + rows("{},{},{}"), "set header"),
        ("site neighbour\n1 2 5\n2 3 4\n", "line 1: .* lacks a column's name"),
        ("from,to,km\n1,2,1,5\n2,3,2,5\n", "line 2: this row has 4 cells"),
        ("site,neighbour,km,lat,lon\nx,y,1,47.1,15.1\ny,z,2,47.2,15.2\n", '"points" or "edges"'),
        ("0 1 2 3 4\n1 2 3 4\n2 4\n3 4 5\n4\n5\n", 'layout to "neighbours"'),
        ("a,b,9007199254740993\nb,c,inf\n", "line 1: .* too large to be exact"),
        ("a,b,1.5\nb,c,9007199254740993\n", "line 2: .* too large to be exact"),
        ("a,b,inf\nb,c,1e999\n", "line 2: .* does not fit float64"),
        (",a,b,c,d\na,0\nb,1,0\nc,2,3,0\n", "cut short"),
        ("name,lat,lon\nGraz,47°04N,15°26E\n", "line 2: the coordinate"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(text, message):
    with pytest.raises(tt.InputError, match=message):
        read(text)


def test_a_path_from_0_is_no_header():
    assert edges(read("0,1,2\n1,2,3\n2,3,1.5\n3,4,1\n"))[0] == ("0", "1", 2)
    assert "comment" not in refusal("from,to\n")


@pytest.mark.parametrize("respelt", ["100000.0", "1e+05"])
def test_an_id_in_two_spellings_is_asked_about(respelt):
    text = f"from,to\n100000,7\n8,{respelt}\n"
    assert [chosen(text, {"ignore_case": same}).num_vertices for same in (True, False)] == [3, 4]
    assert read(f"from,to\n100001,7\n8,{respelt}\n").num_vertices == 4


@pytest.mark.parametrize(
    "text",
    [
        "Ort;Breite;Länge\nGraz;47,071;15,439\nLinz;48,306;14,286\n",
        "town,CentreLatitude,CentreLongitude\nGraz,47.071,15.439\nLinz,48.306,14.286\n",
        "town,district,cost,lat,lon\nGraz,Styria,5,47.071,15.439\nLinz,Danube,7,48.306,14.286\n",
        "town,stop_lat,lat,lon\nGraz,1,47.071,15.439\nLinz,2,48.306,14.286\n",
        '"lat" "lon"\n"Graz" 47.071 15.439\n"Linz" 48.306 14.286\n',
    ],
)
def test_places_are_found(text):
    (edge,) = tt.spanning_tree(read(text)).edge_table().to_pylist()
    assert (edge["source"], edge["target"], round(edge["weight"])) == ("Graz", "Linz", 162)


def test_rows_from_parquet_keep_their_types():
    table = pa.table(
        {
            "from": [1, 2, 1],
            "to": [2, 3, 3],
            "km": [9.0, 1.0, 2.0],
            "laid": [None, datetime.date(2024, 2, 29), None],
            "buried": [True, False, True],
        }
    )
    pyarrow.parquet.write_table(table, file := io.BytesIO(), row_group_size=2)
    graph = tt.read_graph(io.BytesIO(file.getvalue()))
    assert tt.spanning_tree(graph).to_arrow() == table[1:]
    assert graph.rows([2, 0, 2]) == table.take([2, 0, 2])
