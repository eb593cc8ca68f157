"""Tables with rows or columns that cannot all be used: what is asked, and that an answer leads on."""

import pytest

import tallytree as tt
from tests.graphs.formats.graph_text import chosen, offered, read, refusal


def path(size, weight=lambda n: n % 9 + 1):
    return [f"v{n},v{n + 1},{weight(n)}" for n in range(size)]


def table(rows, header="from,to,km"):
    return "\n".join([header, *rows, ""])


@pytest.mark.parametrize("gaps", [[1, 4, 7], [3, 1500, 2900], [5500, 5600, 5900], [3, 1500, 5900]])
def test_rows_that_lack_a_cell_are_offered_all_at_once(gaps):
    rows = path(gaps[-1] + 5)
    for at, row in zip(gaps, ["p,q,", "p,q,NA", ",q,3"], strict=True):
        rows[at] = row
    [reading] = offered(table(rows))
    assert reading == {"skip_lines": [at + 2 for at in gaps]}
    assert read(table(rows), **reading).num_edges == len(rows) - 3


def test_na_among_numbered_vertices_is_asked_about():
    text = table(["1,2,5", "2,NA,3", "2,3,4", "NA,4,1", "3,4,2"])
    assert offered(text) == [{"skip_lines": [3, 5]}, {"skip_lines": ["none"]}]
    assert [read(text, **each).num_vertices for each in offered(text)] == [4, 5]
    assert read(table(["DE,NA,5", "NA,ZA,3", "ZA,FR,4"])).num_vertices == 4


def test_places_that_lack_a_coordinate_are_offered_all_at_once():
    rows = ["a,47.1,15.4", "b,,", "c,48.3,14.3", "d,NA,14.1", "e,48.2,16.4"]
    points = chosen(table(rows, "name,lat,lon"), {"skip_lines": [3, 5]})
    assert points.names.to_pylist() == ["a", "c", "e"]


@pytest.mark.parametrize("header", ["from,to,km", "from,to,Strecke"])
@pytest.mark.parametrize(("size", "gap"), [(9, "NA"), (3000, "")])
def test_edges_do_not_weigh_1_unasked_because_most_weights_are_missing(header, size, gap):
    text = table(path(size, lambda n: 5 if n > size - 3 else gap), header)
    assert all("skip_lines" not in each or len(each["skip_lines"]) == size - 2 for each in offered(text))


def test_edges_do_not_weigh_1_unasked_beside_times_in_words():
    assert offered(table(["a,b,1h 30m", "b,c,2h 10m"], "from,to,time")) == [{"weight": "none"}]


def test_a_late_row_that_starts_as_a_comment_does_is_asked_about():
    text = table([*path(3000), "#7,v0,4", "v0,end,2"])
    assert [read(text, **each).num_edges for each in offered(text)] == [3002, 3001]


@pytest.mark.parametrize("label", ["North,Subtotal", "Subtotal,", "Total,all"])
def test_a_late_subtotal_is_asked_about(label):
    text = table([*path(3000, lambda n: 2), f"{label},6000", "v0,end,2"])
    assert chosen(text, {"skip_lines": [3002]}).num_edges == 3001


@pytest.mark.parametrize("rows", [["mill,3", "barn,4", "well,9"], ["1,3", "3,4", "4,9"]])
@pytest.mark.parametrize("header", ["to,km", "target,weight"])
def test_one_end_and_a_weight_are_not_read_as_edges(header, rows):
    assert {"layout": "edges"} not in offered(table(rows, header))[:1]


def test_names_with_a_category_and_a_number_are_not_read_as_edges():
    assert offered(table(["Graz,Styria,300", "Leoben,Styria,25", "Linz,Danube,200"], "town,state,people"))


def test_one_column_of_numbers_is_offered_as_points():
    for text in ("3\n9\n4\n", "depth\n3\n9\n4\n", "3.5\n9.5\n4.5\n"):
        assert tt.spanning_tree(read(text, **offered(text)[0])).total_weight == 6


def test_one_column_of_names_is_shown_with_the_separators_to_choose_from():
    with pytest.raises(tt.InputError, match="an edge needs two cells") as raised:
        read("mill\nbarn\nmill\n")
    assert (raised.value.option, raised.value.reading.examples[0].cells) == ("delimiter", ["mill"])


@pytest.mark.parametrize(
    ("text", "answer", "count"),
    [
        ("0 1 2 3 4\n1 2 3 4\n2 4\n3 4 5\n4\n5\n", {"layout": "neighbours"}, 10),
        ("1,2,3\n2,3\n3,4,1\n4,1\n", {"layout": "neighbours"}, 5),
        ("a,b,c\nb,c\nc,d,e,f\n", {"layout": "neighbours"}, 6),
        ("a,b,1\nb,c\nc,d,3\nd,e\ne,f,2\n", {"skip_lines": [2, 4]}, 3),
        ("from,to,km\na,b,1\nb,c,2,old\nc,d,3\nd,e,4,new\ne,f,5\n", {"skip_lines": [3, 5]}, 3),
    ],
)
def test_ragged_rows_have_a_way_on(text, answer, count):
    assert chosen(text, answer).num_edges == count


def test_options_for_points_and_for_a_matrix_do_not_go_together():
    assert "metric does not apply" in refusal(",a,b\na,0,5\nb,5,0\n", layout="distances", metric="cosine")
    assert "metric does not apply" in refusal("from,to\na,b\n", layout="edges", metric="hamming")


def test_one_negative_number_in_a_matrix_may_be_no_edge():
    matrix = b"0,4,-1,9\n4,0,2,-1\n-1,2,0,3\n9,-1,3,0\n"
    graphs = (read(matrix, **options) for options in offered(matrix))
    assert [tt.spanning_tree(graph).total_weight for graph in graphs] == [9, 0]


def test_numbered_neighbours_with_weights_are_offered():
    assert offered(b"0 1 7.5 2 6.5\n1 0 7.5 2 9.5\n2 0 6.5 1 9.5\n")[0] == {"layout": "neighbours"}


def test_bases_under_numbered_sites_are_profiles():
    table = b"#ID\t1\t4\t7\t8\ns1\tA\tC\tG\tT\ns2\tA\tC\t0\tA\ns3\tT\tG\tG\tA\n"
    assert tt.spanning_tree(read(table, comment="none")).total_weight == 3


def test_a_matrix_with_a_header_and_two_columns_of_labels():
    rows = [
        "Miles,,Mill,Barn,Well,Gate",
        "Mill,HUB,0",
        "Barn,Lane,7,0",
        "Well,Road,3,6,0",
        "Gate,Way,9,2,8,0",
    ]
    assert tt.spanning_tree(read("\n".join(rows))).total_weight == 11
