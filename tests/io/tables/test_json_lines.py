import io
import json

import pytest

import tallytree as tt

ROADS = [
    {"source": "mill", "target": "barn", "weight": 2, "tags": ["old"]},
    {"target": 7, "source": "barn", "weight": 0.5},
    {"source": "mill", "target": "7", "weight": 9, "tags": []},
]


def lines(rows, end=""):
    return io.BytesIO(("".join(json.dumps(row) + "\r\n" for row in rows) + end).encode())


def test_each_object_is_a_row():
    graph = tt.read_graph(lines(ROADS, "\n"))
    assert graph.names.to_pylist() == ["mill", "barn", "7"]
    tree = tt.spanning_tree(graph)
    assert tree.total_weight == 2.5
    assert sorted(tree.to_arrow()["weight"].to_pylist()) == [0.5, 2]


def test_battles_are_counted():
    won = [("Ash", "Elm"), ("Ash", "Oak"), ("Elm", "Oak")]
    rows = [{"model_a": a, "model_b": b, "winner": "model_a", "chat": [{"role": "user"}]} for a, b in won]
    assert tt.schulze(tt.read_ballots(lines(rows))).ranking == [["Ash"], ["Elm"], ["Oak"]]


@pytest.mark.parametrize(
    ("end", "cause"),
    [
        ('{"source": "a", "target": "b", "weight": "far"}', "not a number"),
        ('{"source": "a", ', "not valid"),
        ("[1, 2]", "must be a JSON object"),
        ('\n{"source": "a"}', "empty"),
    ],
)
def test_a_refusal_names_the_files_own_line(end, cause):
    with pytest.raises(tt.InputError, match=f"^line 4: .*{cause}"):
        tt.read_graph(lines(ROADS, end))
