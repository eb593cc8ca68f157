"""Queries about a finished job, whatever they ask."""

import csv
import io
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

import tallytree as tt
from tallytree.jobs.record import JobSpec
from tests.paths import ROOT
from tests.workers.running import ASYNC, PATIENT, children, problem, resident_bytes, until


@pytest.mark.parametrize(
    ("kind", "file", "query", "parameters"),
    [
        ("elections", "lunch.txt", "why", {"a": "Soup", "b": "Curry"}),
        ("elections", "lunch.txt", "analysis", {}),
        ("spanning_trees", "cables.csv", "clusters", {"threshold": 150, "offset": 1}),
        ("spanning_trees", "cables.csv", "bottleneck", {"source": "mill", "target": "gate", "limit": 2}),
        ("spanning_trees", "cables.csv", "uniqueness", {}),
    ],
)
def test_the_library_and_the_service_give_one_answer(http, kind, file, query, parameters):
    path = ROOT / "examples" / file
    local = tt.rank(tt.read_ballots(path)) if kind == "elections" else tt.spanning_tree(tt.read_graph(path))
    with tt.Client(str(http.base_url)) as client:
        assert getattr(client, kind).submit(path).ask(query, **parameters) == local.ask(query, **parameters)


def test_the_library_refuses_what_the_service_would():
    tree = tt.spanning_tree(tt.Points([[0], [1]]))
    with pytest.raises(tt.InputError, match='no query "why"; choose from clusters'):
        tree.ask("why")
    with pytest.raises(tt.InputError, match="this tree has no uniqueness"):
        tree.ask("uniqueness")
    with pytest.raises(tt.InputError, match="did you mean threshold"):
        tree.ask("clusters", treshold=1)


def test_the_library_gives_the_analysis_that_a_large_report_leaves_out():
    result = tt.rank(tt.Ballots.from_ranks([np.arange(501)]))
    assert result.report().other_methods is None
    assert {tuple(other.winners) for other in result.ask("analysis").other_methods} == {("0",)}


def test_the_api_loads_no_kernel():
    script = "import sys, tallytree_app.api.kinds; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in loaded if name.startswith(("tallytree.kernels", "numba"))] == []


@pytest.mark.parametrize("edges", [[["mill", "barn", 1]], []], ids=["an edge", "no edge"])
def test_an_answer_is_linked_kept_and_deleted_with_its_job(service, edges):
    http = service.http
    job = http.post("/v1/spanning-trees", json={"edges": edges, "vertices": ["mill", "barn"]}).json()
    answer = http.get(job["links"]["tree.csv"])
    rows = csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig")))
    assert [[row["source"], row["target"], int(row["weight"])] for row in rows] == edges
    assert answer.headers["content-disposition"] == 'attachment; filename="tree.csv"'
    assert "default-src 'none'" in answer.headers["content-security-policy"]
    assert answer.headers["x-content-type-options"] == "nosniff"

    again = http.get(job["links"]["tree.csv"], headers={"Prefer": "respond-async"})
    assert (again.status_code, again.content) == (200, answer.content)
    assert http.get(job["links"]["tree.csv"], params={"colour": "red"}).status_code == 422
    http.delete(job["links"]["self"])
    until(lambda: not service.traces(job["id"]))


def test_the_ranking_can_be_downloaded(http):
    job = http.post("/v1/elections", content="Ash > Birch = Cedar > Elm").json()
    rows = csv.DictReader(io.StringIO(http.get(job["links"]["ranking.csv"]).content.decode("utf-8-sig")))
    assert [row["candidate"] for row in rows] == ["Ash", "Birch", "Cedar", "Elm"]


def test_a_slow_answer_is_waited_for_unless_prefer_says_otherwise(service):
    link = service.http.post("/v1/elections", content="Ash > Birch").json()["links"]["ranking.csv"]
    [engine] = children(service.child("quick"))
    os.kill(engine, signal.SIGSTOP)
    with ThreadPoolExecutor() as clients:
        try:
            download = clients.submit(service.http.get, link)
            pending = service.http.get(link, headers={"Prefer": "wait=0.5"})
            assert (pending.status_code, download.done()) == (202, False)
            assert pending.json()["status"] in ("queued", "running")
        finally:
            os.kill(engine, signal.SIGCONT)
        assert "Birch" in download.result().text


def test_a_job_that_failed_has_no_queries(http):
    path = http.post("/v1/elections", content="Ash > Ash", headers=ASYNC).headers["location"]
    assert http.get(path, headers=PATIENT).json()["links"] == {"self": path}
    problem(http.get(path + "/ranking.csv"), 409)


def test_a_job_keeps_only_its_latest_answers(service):
    context = service.context
    job = context.jobs.get(service.http.post("/v1/elections", content="Ash > Birch").json()["id"]).spec
    asked = [
        JobSpec(id=f"{job.id}-{number}", kind=job.kind, about=job.id, question="ranking.csv")
        for number in range(context.settings.max_answers + 3)
    ]
    for spec in asked:
        context.ask(spec)
        until(lambda spec=spec: context.jobs.get(spec.id).status == "done")
    latest = {spec.id for spec in asked[3:]}
    assert {spec.id for spec in asked if context.jobs.exists(spec.id)} == latest
    assert {folder.name for folder in service.data_dir.glob(f"files/{job.id}-*")} == latest


def test_five_million_edges_are_downloaded_with_flat_memory(service):
    count = 5_000_000
    path = pa.table(
        {"source": np.arange(count), "target": np.arange(count) + 1, "weight": np.full(count, 100_000)}
    )
    packed = {"use_dictionary": False, "column_encoding": "DELTA_BINARY_PACKED"}
    pyarrow.parquet.write_table(path, upload := io.BytesIO(), **packed)
    job = service.http.post("/v1/spanning-trees", content=upload.getvalue(), headers=PATIENT).json()
    api = service.child("tallytree_app.api")
    before = most = resident_bytes(api)
    lines = 0
    with service.http.stream("GET", job["links"]["tree.csv"]) as answer:
        for piece in answer.iter_bytes(1 << 20):
            lines += piece.count(b"\n")
            most = max(most, resident_bytes(api))
    service.http.delete(job["links"]["self"])
    assert lines == count + 1 and int(answer.headers["content-length"]) > 100e6
    assert most - before < 50e6
