import re

import pytest

import tallytree as tt
from tests.damage import read_or_refuse_when_damaged
from tests.graphs.formats.graph_text import edges, read, refusal

BOTH = '{"edges": [["mill", "007", 1.5], {"source": 7, "target": "mill", "weight": 2}], "vertices": ["gate"]}'


def test_both_forms_of_an_edge():
    graph = read(BOTH)
    assert edges(graph) == [("mill", "007", 1.5), ("7", "mill", 2.0)]
    assert graph.num_vertices == 4


@pytest.mark.parametrize(
    ("edge", "options", "weight"),
    [
        ('["a", "b"]', {}, 1),
        (f'["a", "b", {2**63 - 1}]', {}, 2**63 - 1),
        ('{"id": 9, "source": "a", "target": "b", "km": 4}', {}, 4),
        (
            '{"from": "a", "to": "b", "km": 4, "fee": 6}',
            {"source": "from", "target": "to", "weight": "fee"},
            6,
        ),
    ],
)
def test_weights(edge, options, weight):
    assert edges(read(f'{{"edges": [{edge}]}}', **options)) == [("a", "b", weight)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"edges": [["a", "b", 1], ["b", "c", NaN]]}', "edge 2.*NaN"),
        ('{"edges": [["a", "b", "5,7"]]}', "edge 1.*not a number"),
        ('{"edges": [["a", "b", true]]}', "edge 1.*not a number"),
        ('{"edges": [["a", "b", 1], ["b", "c"]]}', "edge 2.*no weight"),
        ('{"edges": [["", "b"]]}', "source is empty"),
        (f'{{"edges": [["a", "b", {2**63}]]}}', "int64"),
        (f'{{"edges": [["a", "b", {2**53 + 1}], ["b", "c", 0.5]]}}', "float64"),
        ('{"edges": [{"source": "a", "target": "b", "km": 1, "fee": 2}]}', '"km", "fee".*weight'),
        ('{"edges": []}', "no edges"),
        pytest.param('{"edges": ' + '{"a":' * 100_000, "nested", id="deep"),
    ],
)
def test_refusals(text, cause):
    assert re.search(cause, refusal(text))


def test_spaces_and_unicode_forms_make_no_new_vertex():
    graph = read('{"edges": [["caf\u00e9", "mill"], [" mill ", "cafe\u0301"]]}')
    assert edges(graph) == [("café", "mill", 1), ("mill", "café", 1)]


def test_a_missing_weight_key_is_refused_with_those_that_exist():
    assert re.search('"cost".*"weight"', refusal(BOTH, weight="cost"))


def test_required_edges_and_rows():
    text = '{"edges": [["a", "b", 2], {"source": "b", "target": "c", "weight": 3, "built": true}]}'
    graph = read(text, required="built", weight="none")
    assert (graph.required.tolist(), graph.weights.tolist()) == ([False, True], [1, 1])
    assert graph.rows([0]).to_pylist() == [{"source": "a", "target": "b", "weight": "2", "built": ""}]


def test_node_link_json_is_not_taken_for_this_format():
    text = '{"nodes": [{"id": "a"}, {"id": "b"}, {"id": "c"}], "edges": [{"source": 0, "target": 1}]}'
    assert '"nodes"' in refusal(text, format="json")


def test_a_damaged_file_is_read_or_refused():
    read_or_refuse_when_damaged(tt.read_graph, BOTH, "json")


@pytest.mark.parametrize("links", ["edges", "links"])
def test_half_a_character_in_a_key_is_refused(links):
    text = '{"LINKS": [{"source": "a", "target": "b", "KEY": "x"}]}'.replace("LINKS", links)
    assert "not valid Unicode" in refusal(text.replace("KEY", r"\ud83c"))
    assert read(text.replace("KEY", r"\ud83c\udf33")).reading.used_and_left_out()[1] == ["🌳"]


def test_a_fence_from_markdown_is_passed_over():
    assert edges(read('```json\n{"edges": [["mill", "barn", 2]]}\n```\n')) == [("mill", "barn", 2)]
    assert refusal('```json\n{"edges": [,]}\n```').startswith("line 2: ")


@pytest.mark.parametrize(
    "text", ['{"edges": [["mill", "barn"], ["Mill", "well"]]}', "mill pp barn\nMill pp well\n"]
)
def test_ids_are_exact(text):
    graph = read(text)
    assert (graph.names.to_pylist(), graph.warnings) == (["mill", "barn", "Mill", "well"], ())
