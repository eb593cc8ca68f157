"""METIS, counted edge lists and matrices, and how they are told apart."""

import io
import itertools
import random
import re

import numpy as np
import pandas as pd
import pytest

import tallytree as tt
from tallytree.io import pieces
from tests.damage import read_or_refuse_when_damaged
from tests.graphs.formats.graph_text import edges, read, refusal


def random_edges(seed, size):
    chance = random.Random(seed)
    pairs = chance.sample(list(itertools.combinations(range(1, size + 1), 2)), size)
    return [(a, b, chance.randint(-5, 99)) for a, b in sorted(pairs)]


@pytest.mark.parametrize("flags", ["", "1", "10", "011 2", "100", "111 3"])
@pytest.mark.parametrize("seed", range(3))
def test_metis_reads_back_equal(flags, seed, monkeypatch):
    monkeypatch.setattr(pieces, "_PIECE_BYTES", 20)
    code, count = [*flags.split(), "1", "1"][:2] if flags else ("0", "1")
    sized, heavy, weighted = map(int, code.zfill(3))
    lines = [[7] * (sized + heavy * int(count)) for _ in range(14)]
    for a, b, weight in (written := random_edges(seed, 12)):
        lines[a - 1] += [b, weight][: 1 + weighted]
        lines[b - 1] += [a, weight][: 1 + weighted]
    graph = read(f"% a\n14 12 {flags}\n% b\n" + "".join(" ".join(map(str, line)) + "\n" for line in lines))
    assert edges(graph) == [(str(a), str(b), weight if weighted else 1) for a, b, weight in written]
    assert (graph.reading.format, graph.num_vertices) == ("metis", 14)


@pytest.mark.parametrize("counts", ["14 12\n", "14\n12\n"])
@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize("shift", [0, 1])
def test_counted_edges_read_back_equal(counts, separator, shift):
    written = [(str(a - shift), str(b - shift), weight) for a, b, weight in random_edges(1, 12)]
    text = counts + "".join(f"{a} {b} {weight}\n" for a, b, weight in written)
    graph = read(text.replace(" ", separator))
    assert (edges(graph), graph.num_vertices, graph.reading.repairs) == (written, 14, [])


SHAPES = {
    "square": lambda row, column: True,
    "no diagonal": lambda row, column: row != column,
    "lower": lambda row, column: row >= column,
    "below": lambda row, column: row > column,
    "upper": lambda row, column: row <= column,
    "above": lambda row, column: row < column,
}
TOWNS = ["Graz", "Linz", "St Veit", "007", "Köln", "Wels"]


def distances(size=6):
    values = np.triu(np.random.default_rng(size).integers(20, 999, (size, size)), 1) / 8
    values[1, 3] = 0
    return values + values.T


def upper_triangle(values, names):
    return [(names[a], names[b], values[a, b]) for a, b in itertools.combinations(range(len(names)), 2)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("header", "index"), list(itertools.product([True, False], repeat=2)))
@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t", "na_rep": "NA"}])
def test_a_matrix_from_pandas_reads_back_equal(shape, header, index, style):
    frame = pd.DataFrame(distances(), TOWNS, TOWNS).where(
        np.fromfunction(SHAPES[shape], (6, 6)) | np.zeros((6, 6), bool)
    )
    graph = read(frame.to_csv(header=header, index=index, **style))
    assert edges(graph) == upper_triangle(distances(), TOWNS if header or index else "012345")


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "no diagonal"])
@pytest.mark.parametrize("form", ["bare", "counted", "phylip", "wrapped", "strict"])
def test_a_matrix_between_spaces_reads_back_equal(shape, form):
    names = {"bare": "012345", "counted": "012345", "strict": [town.ljust(10, "x") for town in TOWNS]}
    names, text = names.get(form, [f"t{town}" for town in TOWNS]), "" if form == "bare" else "    6\n"
    for row, values in enumerate(distances()):
        cells = [f"{value:.4f}" for column, value in enumerate(values) if SHAPES[shape](row, column)]
        cells[2:2] = ["\n"] * (form == "wrapped")
        text += ("" if form in ("bare", "counted") else names[row].ljust(10)) + " ".join(cells) + "\n"
    assert edges(read(text)) == upper_triangle(distances(), names)


ABC = [("a", "b", 5), ("a", "c", 6), ("b", "c", 7)]
NAMED_LIKE_BLANKS = [("NA", "c"), ("x", "d"), ("d", "NA"), ("x", "NA")]
NUMBERED = [("0", "1", 5), ("0", "2", 6), ("1", "2", 7)]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a b c\na 0 5 6\nb 5 0 7\nc 6 7 0\n", {}, ABC),
        ("Roads\n\n,km,a,b,c\n,a,-,5,6\n,b,5,-,7\n,c,6,7,-\n", {}, ABC),
        ("  a b\nb 5\nc 6 7\n", {}, ABC),
        (",c,a,b\na,6,0,5\nb,7,5,0\nc,0,6,7\n", {}, ABC),
        ('"","V1","V2","V3"\na,0,5,6\nb,5,0,7\nc,6,7,0\n', {"format": "csv"}, ABC),
        (",a,b,c\na,1,5,6\nb,5,1,7\nc,6,7,1\n", {"layout": "distances"}, ABC),
        (",0,1,2\n0,0,5,6\n1,5,0,7\n2,6,7,0\n", {}, NUMBERED),
        ("0,1,2\n0,5,6\n5,0,7\n6,7,0\n", {"format": "matrix"}, NUMBERED),
        ("0 5 6\n0 0 7\n0 0 0\n", {"layout": "distances"}, NUMBERED),
        ("0 5 6\n5.0000000000001 0 7\n6 7 0\n", {"format": "matrix"}, NUMBERED),
        (",a,b,c\na,0,5,\nb,5,0,7\nc,,7,0\n", {}, ABC[::2]),
        (",a,b,c\na,0,5,0\nb,5,0,7\nc,0,7,0\n", {"layout": "adjacency"}, ABC[::2]),
        (",a,b\na,0,5\nb,6,0\n", {"layout": "adjacency"}, [("a", "b", 5), ("b", "a", 6)]),
        ("3 1\n2\n1\n", {"filename": "a.graph"}, [("1", "2", 1)]),
        ("3 2\n1 2\n2 3\n", {"format": "counted"}, [("1", "2", 1), ("2", "3", 1)]),
        ("3 3\n1 2\n2 3\n", {}, [("3", "3", 1), ("1", "2", 1), ("2", "3", 1)]),
        ("3 1\n1 2 5 6\n", {"weight": "4"}, [("1", "2", 6)]),
        ("a,b\nNA,c\nx,d\nd,NA\nx,NA\n", {"header": True}, [(*ends, 1) for ends in NAMED_LIKE_BLANKS]),
        ("3 2\na b 5\nb c 7\n", {}, ABC[::2]),
    ],
)
def test_other_forms(text, options, expected):
    assert edges(read(text, **options)) == expected


@pytest.mark.parametrize("save", [pd.DataFrame.to_parquet, pd.DataFrame.to_excel])
def test_a_matrix_in_a_workbook_or_parquet(save):
    save(pd.DataFrame(distances(), TOWNS, TOWNS), file := io.BytesIO())
    assert edges(tt.read_graph(io.BytesIO(file.getvalue()))) == upper_triangle(distances(), TOWNS)


def test_a_matrix_in_several_batches():
    values, file = distances(300), io.BytesIO()
    np.savetxt(file, values)
    assert read(file.getvalue().decode()).weights.tolist() == values[np.triu_indices(300, 1)].tolist()


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("0,1,2\n1,0,3\n2,3,0\n", {}, 'format to "matrix" or "table"'),
        ("3 2\n1 2\n2 3\n", {}, 'format to "counted" or "table"'),
        ("3 3\n2 3\n1 3\n1 2\n", {}, 'format to "metis" or "counted" or "table"'),
        ("3 3\n1 2 5\n2 3 6\n", {}, "line 1.*3 edges.*cut short"),
        ("3 2\n1 2 5\n2 4 6\n", {}, "line 3.*outside 1..3"),
        ("3\n1 2 5\n2 3 6\n", {}, "two counts"),
        (f"{10**12} 1\n1 2 5\n", {}, "past the limit"),
        ("3 2\n2\n1 3\n", {"format": "metis"}, "3 vertices.*cut short"),
        ("2 1 1\n2 5\n1 6\n", {"format": "metis"}, "vertex 1 lists an edge to 2"),
        ("2 1 1\n2 5\n1\n", {"format": "metis"}, "line 3.*lacks"),
        ("2 1\n2\n1\n1\n", {"format": "metis"}, "line 4.*past"),
        ("2 2\n2\n1\n", {"format": "metis"}, "2 edges"),
        ("0 1 0 1\n1 0 1 0\n0 1 0 1\n1 0 1 0\n", {}, "layout to distances.*adjacency"),
        (",a,b,c\na,0,5,6\nb,0,0,7\nc,0,0,0\n", {}, "triangle.*layout"),
        (",a,b\na,0,5\nb,6,0\n", {}, 'line 3.*"a" to "b" is 5'),
        (",a,b\na,1,5\nb,5,1\n", {}, "line 2.*itself"),
        (",a,b\na,0,NaN\nb,5,0\n", {}, "line 2.*NaN"),
        (",a,b,c\na,0,5,6\nb,5,0,7\n", {}, "cut short"),
        (",a,b,c\na,0\nb,5,0\nc,6\n", {}, "line 4.*cut short"),
        (",a,b,a\na,0,5,6\nb,5,0,7\na,6,7,0\n", {}, "twice"),
        ("#REF!,0.5,6.5\n0.5,0,7\n6.5,7,0\n", {"format": "matrix"}, "line 1.*not a number"),
        ("3\na\nb 5\n", {}, "cut short"),
    ],
)
def test_refusals(text, options, cause):
    assert re.search(cause, refusal(text, **options))


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("metis", "4 2 11\n1 2 5\n1 1 5 3 6\n1 2 6\n1\n"),
        ("counted", "4\n2\n0 1 0.5\n1 3 2\n"),
        ("matrix", ",a,b,c\na,0,5,6\nb,5,0,7.5\nc,6,7.5,0\n"),
        ("matrix", "3\na\nb 5\nc d 6 7\n"),
    ],
)
def test_a_damaged_file_is_read_or_refused(format, text):
    read_or_refuse_when_damaged(tt.read_graph, text, format)
