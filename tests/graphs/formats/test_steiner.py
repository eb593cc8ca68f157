import io

import pytest

import tallytree as tt

PACE = """SECTION Graph
Nodes 4
Edges 4
E 1 2 5
E 1 4 2
E 2 4 2
E 3 4 7
END

SECTION Terminals
Terminals 2
T 1
T 2
END

SECTION Tree Decomposition
s td 1 4 4
b 1 1 2 3 4
END

EOF
"""
STEINLIB = (
    '33d32945 STP File, STP Format Version 1.0\n\nSection Comment\nName "Section Graph"\nEnd\n\n'
    + PACE.title().removesuffix("Eof\n")
    + "SECTION Coordinates\nDD 1 0 0\nDD 2 2 0\nDD 4 1 1\nDD 3 1 8.5\nEND\nEOF"
)


def read(text, **options):
    return tt.read_graph(io.BytesIO(text.encode()), **options)


@pytest.mark.parametrize("text", [PACE, STEINLIB, "\ufeff" + STEINLIB.replace("\n", " \r\n")])
def test_the_terminals_are_the_sites(text):
    tree = tt.spanning_tree(read(text, filename="instance.gr"))
    assert (tree.reading.format, tree.sites.names, tree.total_weight) == ("steiner", ["1", "2"], 4)


def test_coordinates_place_the_vertices():
    assert read(STEINLIB).positions.tolist() == [[0, 0], [2, 0], [1, 8.5], [1, 1]]


@pytest.mark.parametrize(("sites", "total"), [("none", 11), ([1, 3], 9)])
def test_the_option_replaces_the_terminals(sites, total):
    assert tt.spanning_tree(read(PACE, sites=sites)).total_weight == total


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("E 3 4 7\n", "", "line 3: .* 4 edges"),
        ("T 2\n", "", "line 11: .* 2 terminals"),
        ("T 2", "T 5", "line 13: the site .* outside 1..4"),
        ("Edges 4", "Arcs 4", "directed arcs"),
        ("T 1\nT 2", "TP 1 3\nTP 2 3", "prizes"),
        (PACE[PACE.index("T 2") :], "", "cut short"),
        (PACE[PACE.index("SECTION Terminals") :], "", "no line SECTION Terminals"),
    ],
)
def test_a_damaged_file_or_another_problem_is_refused(old, new, message):
    with pytest.raises(tt.InputError, match=message):
        read(PACE.replace(old, new))
