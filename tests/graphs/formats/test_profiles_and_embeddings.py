import hashlib
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

import tallytree as tt
from tallytree.graphs.profiles import CALL
from tests.graphs.formats.graph_text import chosen, offered, read

ROWS = ["s1\t1\t2\t3\t4\t5", "s2\t1\t2\t3\t4\t9", "s3\t7\t8\t{}\t4\t9", "s4\t{}\t8\t6\t{}\t9"]
LOCI = "\taroC\tdnaN\themD\thisD\tpurE\n"


def edges(graph):
    return [tuple(row.values())[1:] for row in tt.spanning_tree(graph).edge_table().to_pylist()]


@pytest.mark.parametrize(
    ("corner", "cells", "options"),
    [
        ("#Name", ("0", "7", "-"), {}),
        ("#Name", ("0", "7", "-"), {"metric": "hamming"}),
        ("FILE", ("LNF", "INF-7", "PLOT3"), {}),
        ("FILE", ("PLNF", "inf-7", "NA"), {"metric": "hamming"}),
        ("#Name", ("-1", "7", "-3.0"), {"metric": "hamming"}),
        ("FILE", ("? (not found)", "7", "?"), {}),
        ("sample", ("", "7.0", "x"), {"metric": "hamming", "missing": "x"}),
    ],
)
@pytest.mark.parametrize("separator", "\t,")
def test_profiles_are_read_as_saved(corner, cells, options, separator):
    text = (corner + LOCI + "\n".join(ROWS).format(*cells)).replace("\t", separator)
    points = read(text, **options)
    assert edges(points) == [("s1", "s2", 1), ("s2", "s3", 2), ("s3", "s4", 0)]
    assert not points.reading.assumptions
    assert edges(read(text, **points.reading.plan, strict=True)) == edges(points)


def test_cells_may_be_any_text():
    rows = [["red", "round", "x"], ["red", "flat", None], ["blue", "flat", "y"]]
    assert edges(tt.Points(rows, "hamming")) == [("0", "1", 1), ("1", "2", 1)]
    text = "id,colour,shape,kind\na,red,round,x\nb,red,flat,\nc,blue,flat,y\n"
    assert edges(read(text, metric="hamming")) == [("a", "b", 1), ("b", "c", 1)]


def test_zero_is_a_value_where_it_must_be():
    assert edges(binary := tt.Points([[0, 0, 1], [1, 1, 1]], "hamming")) == [("0", "1", 2)]
    assert "only 0 and 1" in binary.warnings[0]
    assert edges(tt.Points([[0, 2], [1, 2]], "hamming")) == [("0", "1", 0)]
    assert edges(tt.Points([[0, 2], [1, 2]], "hamming", missing=["none"])) == [("0", "1", 1)]


def test_negative_calls_are_missing_unless_the_cells_are_signs():
    assert edges(tt.Points([[-1, 2], [1, 2]], "hamming")) == [("0", "1", 0)]
    assert edges(tt.Points([[-1, 2], [1, 2]], "hamming", missing=["none"])) == [("0", "1", 1)]
    assert edges(tt.Points([[-1, 1], [1, 1]], "hamming")) == [("0", "1", 1)]
    assert edges(tt.Points([["0", "NA"], ["1", "1"]], "hamming")) == [("0", "1", 1)]


def test_a_question_mark_is_missing_and_no_third_value():
    assert edges(tt.Points([["0", "?"], ["1", "1"]], "hamming")) == [("0", "1", 1)]
    assert edges(tt.Points([["2", "?"], ["1", "1"]], "hamming", missing=["none"])) == [("0", "1", 2)]


def test_letter_case_makes_no_second_allele():
    assert edges(tt.Points([["a", "c", "g"], ["A", "C", "T"]], "hamming")) == [("0", "1", 1)]


def test_what_a_call_looks_like():
    hashes = [hashlib.new(name, b"ACGT").hexdigest() for name in ("md5", "sha1", "sha256")]
    for call in ["", "7", "7.0", "-1", "INF-*12", "plnf", "NA", "3735928559", "DEADBEEF", *hashes]:
        assert re.fullmatch(CALL, call)
    assert not any(re.fullmatch(CALL, cell) for cell in ["aroC", "1.5", "2024-01-02", "face"])


def test_a_sequence_type_is_no_locus():
    points = read("#Name\tST" + LOCI + "a\t11\t1\t2\t3\t4\t5\nb\t12\t1\t2\t3\t4\t6\n", metric="hamming")
    assert edges(points) == [("a", "b", 1)] and points.reading.used_and_left_out()[1] == ["ST"]


@pytest.mark.parametrize("ends", [("\t", "\t"), ("", ""), ("\t", "\tlate")])
def test_a_marked_header_may_end_in_a_column_that_the_first_row_leaves_empty(ends):
    rows = "a\t11\t1\t2\t3\t4\t5{}\nb\t12\t1\t2\t3\t4\t6{}\n".format(*ends)
    assert edges(read("#Name\tST" + LOCI.replace("\n", "\t#Comment\n") + rows)) == [("a", "b", 1)]


@pytest.mark.parametrize("heading", ["Coverage", "Abdeckung", "Q30"])
def test_numbers_under_a_header_unlike_the_loci_are_asked_about(heading):
    loci = "".join(f"\tlmo{number:04}.fasta" for number in range(8))
    text = f"FILE{loci}\t{heading}\n" + "".join(f"s{row}" + "\t1" * 8 + f"\t6{row}\n" for row in range(2))
    assert [edges(read(text, **way))[0][2] for way in offered(text)[:2]] == [0, 1]


def test_profiles_that_lack_most_calls_are_told_by_their_lines():
    text = "FILE" + LOCI + "\n".join([ROWS[0], "poor\t1" + "\tLNF" * 4, ROWS[1]])
    assert read(text).warnings[0].endswith("set skip_lines to 3")
    assert edges(read(text, skip_lines=[3])) == [("s1", "s2", 1)]


def profiles(corner, names, call=str, extra=("", "", "", "")):
    """Three samples in a chain: 1 and then 2 of seven loci differ."""
    calls = [[1, 3, 1, 1, 1, 1, 3], [1, 3, 4, 1, 1, 1, 3], [9, 3, 4, 1, 1, 23, 3]]
    rows = [[corner, "abcZ", "adk", "aroE", "fumC", "gdh", "pdhC", "pgm"]]
    rows += [[name, *map(call, own)] for name, own in zip(names, calls, strict=True)]
    return "".join(
        "\t".join([*row, *filter(None, [more])]) + "\n" for row, more in zip(rows, extra, strict=True)
    )


CHAIN = [("a", "b", 1), ("b", "c", 2)]


@pytest.mark.parametrize("corner", ["FILE", "sample", "Probe"])
def test_a_table_of_hashes_is_profiles(corner):
    text = profiles(corner, "abc", lambda call: hashlib.sha1(bytes([call])).hexdigest())
    assert edges(read(text)) == CHAIN


@pytest.mark.parametrize(("corner", "names"), [("Isolate", "abc"), ("Isolate", "857"), ("ST", "123")])
def test_a_seven_gene_table_is_offered_as_profiles_first(corner, names):
    text = profiles(corner, names)
    likeliest, *others = offered(text)
    assert edges(read(text, **likeliest)) == [(*names[:2], 1), (*names[1:], 2)]
    assert not any("weight" in each for each in others)


@pytest.mark.parametrize("corner", ["#Name", "sample"])
@pytest.mark.parametrize(
    "extra",
    [
        ("year", "2019", "2020", "2021"),
        ("Jahr", "2019", "2020", "2021"),
        ("taken", "2024-01-02", "2024-02-03", "2024-03-04"),
        ("ward", "4", "7", "2"),
        ("Station", "North", "South", "East"),
    ],
)
def test_what_tells_of_the_sample_is_not_compared_unasked(corner, extra):
    text, options = profiles(corner, "abc", extra=extra), {} if corner == "#Name" else {"metric": "hamming"}
    without, with_it = offered(text, **options)
    assert edges(read(text, **options, **without)) == CHAIN
    assert edges(read(text, **options, **with_it)) == [("a", "b", 2), ("b", "c", 3)]


def test_a_year_that_changes_only_below_the_sample_is_asked_about():
    rows = "".join(f"s{n}\t{2019 + n // 3000}\t{n % 7}\t2\t3\t4\t5\n" for n in range(4000))
    assert chosen("#Name\tyear" + LOCI + rows, {"coordinates": LOCI.split()}).coordinates.shape == (4000, 5)


def wide_profiles(**about):
    """The chain of three samples among 100 loci, and then these columns."""
    calls = {f"lmo{at:04}": [1, 1 + (at == 0), 1 + (at < 3)] for at in range(100)}
    return pd.DataFrame({"FILE": list("abc"), **calls, **about}).to_csv(sep="\t", index=False)


def test_among_many_loci_a_source_or_a_date_is_left_out_unasked():
    points = read(wide_profiles(source=["food", "patient", "farm"], date=["1/2/2024"] * 3))
    assert edges(points) == CHAIN and points.reading.used_and_left_out()[1] == ["source", "date"]


def test_many_columns_about_the_samples_are_left_out_by_one_range():
    about = {f"remark{letter}{other}": ["red", "green", "blue"] for letter in "abcdef" for other in "abcdef"}
    text = wide_profiles(Barcode=["x7", "y8", "z9"], tube=[5, 6, 7], **about)
    assert offered(text)[0] == {"coordinates": ["lmo0000..lmo0099"]}
    assert edges(read(text, coordinates="lmo0000..lmo0099")) == CHAIN
    assert edges(read(wide_profiles(**{f"#{name}": cells for name, cells in about.items()}))) == CHAIN


def test_a_columns_own_name_is_no_range():
    text = "a,b,c,a..c\n0,0,0,0\n1,2,2,7\n"
    assert (
        edges(read(text, coordinates="a..c"))[0][2] == 7
        and edges(read(text, coordinates="b..c"))[0][2] == 8**0.5
    )


@pytest.mark.parametrize("corner", ["FILE", "#Name", "dist"])
@pytest.mark.parametrize("names", ["a b c d e", "2 3 5 8a 8b"])
def test_distances_are_no_profiles_whatever_heads_them(corner, names):
    places, names = np.array([0, 1, 3, 7, 15]), names.split()
    text = pd.DataFrame(abs(places - places[:, None]), names, names).to_csv(sep="\t", index_label=corner)
    assert edges(read(text)) == [(names[at], names[at + 1], 2**at) for at in range(4)]


@pytest.mark.parametrize("order", ["a b c ward day", "ward day a b c", "ward a b c #day"])
def test_columns_beside_a_matrix_are_left_out(order):
    columns = {"a": [0, 1, 3], "b": [1, 0, 2], "c": [3, 2, 0], "ward": ["N", "S", "E"], "day": [4, 5, 6]}
    frame = pd.DataFrame({name: columns[name.lstrip("#")] for name in order.split()}, list("abc"))
    graph = read(frame.to_csv())
    assert edges(graph) == CHAIN and len(graph.reading.used_and_left_out()[1]) == 2
    assert edges(read(frame.rename(columns=str.upper).to_csv(lineterminator=",\n"))) == CHAIN
    with pytest.raises(tt.InputError):
        read(frame[:2].to_csv())


VECTORS = np.array([[0, 0], [3, 4], [3, 5]], np.float32)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_column_of_lists_holds_embeddings(library, tmp_path):
    frame = library.DataFrame({"id": ["a", "b", "c"], "text": ["x", "y", "z"], "vector": list(VECTORS)})
    (frame.to_parquet if library is pd else frame.write_parquet)(tmp_path / "vectors.parquet")
    for given in (frame, tmp_path / "vectors.parquet"):
        points = tt.read_graph(given)
        assert edges(points) == [("a", "b", 5), ("b", "c", 1)] and points.coordinates.dtype == np.float32
        assert edges(tt.read_graph(given, **points.reading.plan, strict=True)) == edges(points)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"v": [[1.0, 2], [1.0]]}, "row 1: .* has 1 numbers, and the first has 2"),
        ({"v": [[1.0, 2], None]}, "row 1: .* is empty"),
        ({"v": [[1.0, 2], [1.0, None]]}, "point 1 has the coordinate nan"),
        ({"v": [[1.0], [2.0]], "w": [[1.0], [2.0]]}, "set coordinates"),
    ],
)
def test_bad_embeddings_are_refused(columns, cause):
    with pytest.raises(tt.InputError, match=cause):
        tt.read_graph(pd.DataFrame(columns))
