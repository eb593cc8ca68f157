"""The corpus and the cases, over HTTP."""

import json

import pytest

import tallytree as tt
from tests.paths import TESTS
from tests.workers.running import PATIENT

CASES = TESTS / "cases"
ROUTES = {"elections": "/v1/elections", "graphs": "/v1/spanning-trees"}


def entries(folder):
    return json.loads((folder / "expected.json").read_text())


def post(http, folder, entry, backend):
    file = (entry["file"], (folder / entry["file"]).read_bytes())
    options = entry["options"] | {"backend": backend}
    return http.post(ROUTES[folder.name], params=options, files={"file": file}, headers=PATIENT)


def check_result(answer, entry, backend):
    assert answer.status_code == 200 and "error" not in entry, (entry["file"], answer.text)
    result = answer.json()["result"]
    assert result["backend"] == backend, entry["file"]
    if "ranking" in entry:
        assert list(map(set, result["ranking"])) == list(map(set, entry["ranking"])), entry["file"]
    else:
        names = ("num_vertices", "num_components", "num_tree_edges", "total_weight")
        expected = [entry[name.removeprefix("num_")] for name in names]
        assert [result[name] for name in names] == pytest.approx(expected, rel=1e-9), entry["file"]


@pytest.mark.parametrize("file", ["elections/preflib_websearch_1467.soi", "graphs/rome99.gr"])
def test_a_large_election_and_a_road_network(http, corpus, backend, file):
    path = corpus / file
    [entry] = [entry for entry in entries(path.parent) if entry["file"] == path.name]
    check_result(post(http, path.parent, entry, backend), entry, backend)


@pytest.mark.parametrize("kind", ROUTES)
@pytest.mark.parametrize("collection", ["cases", "corpus"])
def test_every_file_gets_its_result_or_the_refusal_of_the_library(request, http, backend, collection, kind):
    folder = (CASES if collection == "cases" else request.getfixturevalue("corpus")) / kind
    read = tt.read_ballots if kind == "elections" else tt.read_graph
    for entry in entries(folder):
        answer = post(http, folder, entry, backend)
        try:
            read(folder / entry["file"], **entry["options"])
        except tt.InputError as refusal:
            assert (answer.status_code, answer.json().get("detail")) == (422, str(refusal)), entry["file"]
        else:
            check_result(answer, entry, backend)
