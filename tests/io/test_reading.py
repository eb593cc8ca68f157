"""A reading's columns: all of them, in every format that has any, and in results of earlier releases."""

import io
import json

import pytest

import tallytree as tt
from tallytree.io.reading import Reading, with_current_reading

GML = "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 weight 3 lanes 2 ] ]"
JSON = '{"edges": [{"source": "a", "target": "b", "weight": 3, "lanes": 2}]}'
LINE = {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}
FEATURE = {"type": "Feature", "geometry": LINE, "properties": {"weight": 3, "lanes": 2}}
GEOJSON = json.dumps({"type": "FeatureCollection", "features": [FEATURE]})


def file(text):
    return io.BytesIO(text.encode())


@pytest.mark.parametrize("text", [GML, JSON, GEOJSON])
def test_attributes_are_columns(text):
    graph = tt.read_graph(file(text), weight="weight")
    roles = {column.name: column.role for column in graph.reading.columns}
    assert (roles["weight"], roles["lanes"]) == ("weight", "left out")
    assert tt.spanning_tree(graph).weight_column == "weight"


def test_a_wide_table_has_every_column():
    names = [f"c{at}" for at in range(300)]
    text = f"{','.join(names)},from,to,km\n{'x,' * 300}a,b,1\n{'x,' * 300}b,c,2\n"
    graph = tt.read_graph(file(text), source="from", target="to", weight="km")
    assert graph.reading.used_and_left_out() == (["from", "to", "km"], names)
    assert tt.spanning_tree(graph).weight_column == "km"


def test_no_judge_of_a_wide_table_is_named():
    judges = ",".join(f"judge{at}@example.org" for at in range(300))
    text = f"Candidate,{judges}\nAsh{',1' * 300}\nBirch{',2' * 300}\nCedar{',3' * 300}\n"
    reading = tt.read_ballots(file(text), layout="row_per_candidate", best="lowest").reading
    assert len(reading.columns) == 301 and "@" not in reading.model_dump_json()


@pytest.mark.parametrize("columns", [[], [{"name": "Ash", "header": "Ash", "role": "candidate"}]])
def test_an_earlier_releases_lists_become_columns(columns):
    stored = {
        "format": "table",
        "columns_used": ["Ash", "Elm"],
        "columns_left_out": ["Day"],
        "columns": columns,
    }
    served = json.loads(with_current_reading(json.dumps({"reading": stored}).encode()))["reading"]
    assert "columns_used" not in served
    for fields in (stored, served):
        assert Reading.model_validate(fields).used_and_left_out() == (["Ash", "Elm"], ["Day"])
