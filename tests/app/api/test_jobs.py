"""Starting, reading and deleting jobs."""

import gzip
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from tallytree.jobs.keys import job_key
from tests.paths import TESTS
from tests.workers.running import ASYNC, LARGE_ELECTION, PATIENT, children, living, problem, until

# Ash beats Birch 6:3, Birch beats Cedar 7:2 and Cedar beats Ash 5:4, which is the weakest defeat.
BALLOTS = b"4: Ash > Birch > Cedar\n3: Birch > Cedar > Ash\n2: Cedar > Ash > Birch\n"
RANKING = [["Ash"], ["Birch"], ["Cedar"]]


@pytest.mark.parametrize(
    "body",
    [
        {"content": BALLOTS},
        {"content": BALLOTS, "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
        {"content": gzip.compress(BALLOTS), "headers": {"Content-Type": "application/gzip"}},
        {"content": [BALLOTS[:9], BALLOTS[9:]]},
        {"files": {"file": ("../Bäume.txt", BALLOTS)}},
        {"json": {"ballots": [["Ash", "Birch", "Cedar"]]}},
    ],
    ids=["raw", "curl", "gzip", "chunked", "form", "json"],
)
def test_every_kind_of_body_is_answered_at_once(http, body):
    answer = http.post("/v1/elections", **body)
    job = answer.json()
    assert (answer.status_code, job["status"], job["error"]) == (200, "done", None)
    assert job["result"]["ranking"] == RANKING
    assert http.get(job["links"]["self"]).json() == job


def test_pairwise_counts_are_linked(http):
    links = http.post("/v1/elections", content=BALLOTS).json()["links"]
    assert http.get(links["pairwise"]).json() == {
        "candidates": ["Ash", "Birch", "Cedar"],
        "matrix": [[0, 6, 4], [3, 0, 7], [5, 2, 0]],
    }


@pytest.mark.parametrize(("num_candidates", "kept"), [(150, True), (2049, False)])
def test_pairwise_counts_are_kept_up_to_a_size(http, num_candidates, kept):
    ballot = [f"t{number}" for number in range(num_candidates)]
    job = http.post("/v1/elections", json={"candidates": ballot, "ballots": [ballot]}, headers=PATIENT).json()
    answer = http.get(job["links"]["self"] + "/pairwise")
    assert ("pairwise" in job["links"]) == kept
    if kept:
        assert answer.json()["matrix"] == np.triu(np.ones((num_candidates,) * 2), 1).tolist()
    else:
        assert "too large" in problem(answer, 404)["detail"]


def test_from_job_runs_an_upload_again_and_outlives_it(http):
    first = http.post("/v1/elections", files={"file": ("trees.txt", BALLOTS)}).json()
    second = http.post("/v1/elections", params={"from_job": first["id"], "exclude": "Birch"}).json()
    assert second["result"]["ranking"] == [["Cedar"], ["Ash"]]
    assert second["result"]["options"]["filename"] == "trees.txt"
    http.delete(first["links"]["self"])
    third = http.post("/v1/elections", params={"from_job": second["id"], "exclude": ["Ash", "Cedar"]})
    assert third.json()["result"]["ranking"] == [["Birch"]]
    problem(http.post("/v1/elections", params={"from_job": first["id"]}), 404)
    problem(http.post("/v1/spanning-trees", params={"from_job": second["id"]}), 404)
    problem(http.post("/v1/elections", params={"from_job": second["id"]}, content=BALLOTS), 422)


def test_an_ambiguous_file_is_settled_without_a_second_upload(http):
    content = (TESTS / "cases/elections/numbers.csv").read_bytes()
    refusal = problem(http.post("/v1/elections", content=content), 422)
    assert (refusal["option"], set(refusal["choices"])) == (
        "layout",
        {"rank_per_candidate", "candidate_per_rank"},
    )
    again = http.post("/v1/elections", params={"from_job": refusal["job"], "layout": "rank_per_candidate"})
    assert again.json()["result"]["winners"] == ["3"]


def test_a_job_that_fails_later_shows_the_same_problem(http):
    content = "Ash > Birch\nRice > Ash > Rice\n"
    at_once = problem(http.post("/v1/elections", content=content), 422)
    accepted = http.post("/v1/elections", content=content, headers=ASYNC)
    assert accepted.status_code == 202
    job = http.get(accepted.headers["location"], headers=PATIENT).json()
    assert (job["status"], job["result"], at_once["line"]) == ("failed", None, 2)
    assert job["error"] == at_once | {"job": job["id"]}
    problem(http.get(accepted.headers["location"] + "/pairwise"), 409)


@pytest.mark.parametrize(
    ("query", "body", "status", "words"),
    [
        ("?strenght=margin", {"content": BALLOTS}, 422, "did you mean strength"),
        ("?strength=loud", {"content": BALLOTS}, 422, "loud"),
        ("?strength=margin&strength=ratio", {"content": BALLOTS}, 422, "more than once"),
        ("", {}, 422, "empty"),
        ("", {"files": {"ballots": BALLOTS}}, 422, "`file`"),
        ("", {"files": {"file": BALLOTS}, "data": {"strength": "margin"}}, 422, "query parameters"),
        ("", {"files": [("file", BALLOTS), ("file", BALLOTS)]}, 422, "more than one"),
        (
            "",
            {"content": b"--b\r\n?\r\n", "headers": {"Content-Type": "multipart/form-data; boundary=b"}},
            422,
            "damaged",
        ),
        ("", {"content": [bytes(1_000_000)] * 21}, 413, "TALLYTREE_MAX_UPLOAD_BYTES"),
        ("/unknown", {}, 405, "/docs"),
    ],
)
def test_a_refused_request_says_why_and_leaves_no_file(service, query, body, status, words):
    before = service.folders()
    assert words in problem(service.http.post("/v1/elections" + query, **body), status)["detail"]
    assert service.folders() == before


def test_a_form_that_is_cut_short_is_not_counted(http):
    content = b'--b\r\nContent-Disposition: form-data; name="file"\r\n\r\n' + BALLOTS
    answer = http.post(
        "/v1/elections", content=content, headers={"Content-Type": "multipart/form-data; boundary=b"}
    )
    assert "cut short" in problem(answer, 422)["detail"]


@pytest.mark.parametrize("query", ["backend=cuda", "algorithm=bitonic_kruskal"])
def test_cuda_runs_on_a_gpu_worker_or_is_refused_at_once(http, query):
    answer = http.post(f"/v1/spanning-trees?{query}", json={"edges": [["mill", "barn", 1]]})
    if "gpu" in http.get("/readyz").json()["workers"]:
        assert answer.json()["result"]["backend"] == "cuda"
    else:
        assert f"{query} needs CUDA" in problem(answer, 422)["detail"]


def test_a_dropped_upload_leaves_no_file(service):
    before = service.folders()
    with service.begin_upload(9_000_000) as client:
        client.sendall(bytes(3_000_000))
        until(lambda: service.folders() - before)
    until(lambda: service.folders() <= before and service.context.admission.size() == (0, 0))


@pytest.mark.parametrize("prefix", ["", "town "])
def test_the_store_does_not_keep_a_large_trees_edges(service, http, prefix):
    size = 150_000
    content = "".join(f"{prefix}{at + 5},{prefix}{at + 6},{at % 7}\n" for at in range(size))
    job = http.post("/v1/spanning-trees?header=false", files={"file": content}, headers=PATIENT).json()
    page = http.get(job["links"]["edges"], params={"offset": size - 1}).json()
    last = {"source": f"{prefix}{size + 4}", "target": f"{prefix}{size + 5}", "weight": (size - 1) % 7}
    assert (page["num_tree_edges"], page["edges"]) == (size, [{"index": size - 1, **last}])
    assert http.get(job["links"]["edges"], params={"limit": 1000}).json()["edges"] == job["result"]["edges"]
    assert http.get(job["links"]["edges"], params={"offset": 10**30}).json()["edges"] == []
    assert service.context.redis.memory_usage(job_key(job["id"]), samples=0) < 200_000


def test_all_edges_of_a_large_tree_are_paged(http, backend):
    random = np.random.default_rng(0)
    ends, weights = random.integers(40_000, size=(70_000, 2)), random.permutation(70_000)
    rows = [(f"town {a}", f"town {b}", int(weight)) for (a, b), weight in zip(ends, weights, strict=True)]
    content = "source,target,weight\n" + "".join(f"{a},{b},{weight}\n" for a, b, weight in rows)
    answer = http.post(f"/v1/spanning-trees?backend={backend}", files={"file": content}, headers=PATIENT)
    job = answer.json()
    edges, link = [], job["links"]["edges"]
    while link:
        page = http.get(link).json()
        edges += page["edges"]
        link = page["links"].get("next")

    graph = nx.MultiGraph()
    graph.add_weighted_edges_from(rows)
    lightest = {data["weight"] for *_, data in nx.minimum_spanning_edges(graph)}
    assert edges == [
        {"index": index, "source": a, "target": b, "weight": weight}
        for index, (a, b, weight) in enumerate(rows)
        if weight in lightest
    ]
    assert (job["result"]["edges"], job["result"]["backend"]) == (edges[:1000], backend)
    assert http.get(job["links"]["edges"], params={"offset": len(edges)}).json()["edges"] == []
    problem(http.get(job["links"]["edges"], params={"limit": 0}), 422)
    problem(http.get(job["links"]["edges"], params={"page": 2}), 422)


def test_many_clients_at_once_each_get_their_own_answer(http):
    def winners(number):
        return http.post("/v1/elections", content=f"t{number} > Ash", headers=PATIENT).json()["result"][
            "winners"
        ]

    with ThreadPoolExecutor(30) as clients:
        assert list(clients.map(winners, range(90))) == [[f"t{number}"] for number in range(90)]


def test_a_small_file_of_heavy_work_is_passed_on_and_shows_progress(service):
    shuffles = (np.random.default_rng(seed).permutation(12_000) for seed in range(3))
    ballots = "".join("Ash>" + ">".join(f"t{number}" for number in shuffle) + "\n" for shuffle in shuffles)
    path = service.start_stuck_job(ballots)["links"]["self"]
    os.kill(*children(service.long_worker()), signal.SIGCONT)
    until(lambda: service.http.get(path).json()["progress"]["stage"] in ("tally", "links", "rank"))
    assert service.http.get(path, headers=PATIENT).json()["result"]["winners"] == ["Ash"]


def test_the_fraction_of_a_long_tally_moves(http):
    random = np.random.default_rng(0)
    ballots = "".join(
        "Ash>" + ">".join(f"t{n}" for n in random.permutation(8000)[:800]) + "\n" for _ in range(2000)
    )
    job = http.post("/v1/elections?backend=cpu", content=ballots, headers=ASYNC).json()
    fractions = []
    while job["status"] in ("queued", "running"):
        job = http.get(job["links"]["self"], headers={"Prefer": "wait=0.1"}).json()
        if job["progress"]["stage"] == "tally":
            fractions.append(job["progress"]["fraction"])
    assert job["result"]["winners"] == ["Ash"]
    assert fractions == sorted(fractions) and any(0 < fraction < 1 for fraction in fractions)


def test_a_long_job_holds_up_no_short_one_and_can_be_cancelled(service):
    http = service.http
    running = service.start_stuck_job()
    engines = children(service.long_worker())
    with ThreadPoolExecutor() as clients:
        waiting = clients.submit(http.get, running["links"]["self"], headers=PATIENT)
        behind = http.post("/v1/elections", content=LARGE_ELECTION, headers={"Prefer": "wait=1"})
        assert (behind.status_code, behind.json()["status"]) == (202, "queued")
        assert http.post("/v1/elections", content=BALLOTS).json()["result"]["ranking"] == RANKING
        http.delete(behind.headers["location"])
        http.delete(running["links"]["self"])
        assert waiting.result().json()["status"] == "cancelled"
    until(lambda: not living(engines))
    until(lambda: not service.traces(running["id"]) + service.traces(behind.json()["id"]))
    assert service.idle_engine() not in engines


def test_only_engines_load_the_compiler_and_cuda(service):
    def loaded(pid):
        libraries = Path(f"/proc/{pid}/maps").read_text()
        return {name for name in ("llvmlite", "libcuda", "kernels/_native") if name in libraries}

    assert not any(loaded(pid) for pid in (service.process.pid, *children(service.process.pid)))
    assert "llvmlite" in loaded(*children(service.child("quick")))


def test_a_retried_from_job_finds_its_job_after_the_source_is_gone(http):
    source = http.post("/v1/elections", files={"file": ("trees.txt", "Ash > Elm")}).json()
    retried = {"params": {"from_job": source["id"], "seats": 1}, "headers": {"Idempotency-Key": source["id"]}}
    first = http.post("/v1/elections", **retried).json()
    http.delete(source["links"]["self"])
    assert http.post("/v1/elections", **retried).json() == first
    assert first["upload"] == source["id"] and list(first).index("result") < list(first).index("links")
    assert http.post("/v1/elections", params=retried["params"]).status_code == 404


def test_the_list_takes_a_status_and_says_how_each_job_ended(http):
    ids = [http.post("/v1/elections", content=text).headers["location"] for text in ("a>a", "Elm>Ash") * 2]
    page = http.get("/v1/elections", params={"status": "failed", "limit": 1}).json()
    pages = [page, http.get(page["links"]["next"]).json()]
    assert [job["links"]["self"] for page in pages for job in page["jobs"]] == [ids[2], ids[0]]
    done = http.get("/v1/elections?status=done").json()["jobs"][0]
    assert done["outcome"] == "Winner: Elm" and done["expires"] > done["created"]
    assert http.get("/v1/elections?status=lost").status_code == 422


def test_head_works_wherever_get_does(http):
    job = http.post("/v1/elections", content="Ash > Elm").json()
    for path in ("/", "/docs", "/openapi.json", "/healthz", "/static/icon.svg", *job["links"].values()):
        head, whole = http.head(path), http.get(path)
        assert (head.status_code, head.content) == (whole.status_code, b"")
        assert head.headers.get("content-length") == whole.headers.get("content-length")
