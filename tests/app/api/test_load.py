"""Limits, retried requests, lists of jobs, and many clients."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.workers.running import ASYNC, PATIENT, children, problem, serving, until, winners

LIMITS = {
    "max_bytes_per_key": 2000,
    "max_jobs_per_key": 2,
    "max_queued_jobs": 3,
    "max_queued_bytes": 1000,
    "max_requests_per_minute": 40,
}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    """It has no worker, so its jobs stay queued."""
    keys = "ash,birch,cedar,elm,fir"
    with serving(tmp_path_factory.mktemp("limited"), workers=0, api_keys=keys, **LIMITS) as service:
        yield service


@pytest.fixture
def post(limited):
    accepted = []

    def post(key, content="Ash > Elm", **headers):
        answer = limited.http.post("/v1/elections", content=content, headers=ASYNC | bearer(key) | headers)
        if answer.status_code == 202:
            accepted.append((answer.headers["location"], key))
        return answer

    yield post
    for path, key in accepted:
        limited.http.delete(path, headers=bearer(key))
    until(lambda: limited.context.admission.size() == (0, 0) and not limited.folders())


def test_unfinished_jobs_are_limited_for_each_key_and_in_all(limited, post):
    first = post("ash", **{"Idempotency-Key": "1"})
    assert post("ash").status_code == 202
    assert "TALLYTREE_MAX_JOBS_PER_KEY" in problem(post("ash"), 429)["detail"]
    assert post("birch").status_code == 202
    assert "TALLYTREE_MAX_QUEUED_JOBS" in problem(post("birch"), 503)["detail"]
    with limited.begin_upload(10, "Authorization: Bearer birch") as client:
        assert client.recv(12) == b"HTTP/1.1 503"
    assert post("ash", **{"Idempotency-Key": "1"}).json() == first.json()
    limited.http.delete(first.headers["location"], headers=bearer("ash"))
    assert post("birch").status_code == 202


def test_queued_bytes_count_uploads_that_are_still_arriving(limited, post):
    with limited.begin_upload(900, "Authorization: Bearer cedar"):
        until(lambda: limited.context.admission.size() == (1, 900))
        for content in (b"x" * 200, [b"x" * 100] * 2):
            assert "TALLYTREE_MAX_QUEUED_BYTES" in problem(post("cedar", content), 503)["detail"]
        problem(post("cedar", b"x" * 1001), 413)
    until(lambda: limited.context.admission.size() == (0, 0))
    assert post("cedar", b"x" * 200).status_code == 202


def test_requests_are_limited_for_each_key(limited):
    answers = [limited.http.get("/v1/elections", headers=bearer("elm")) for _ in range(41)]
    assert {answer.status_code for answer in answers[:40]} == {200}
    assert "TALLYTREE_MAX_REQUESTS_PER_MINUTE" in problem(answers[40], 429)["detail"]
    assert limited.http.get("/v1/elections", headers=bearer("fir")).status_code == 200


def test_a_retried_post_gives_the_same_job(service):
    def post(content="Ash > Elm", **options):
        headers = PATIENT | {"Idempotency-Key": "ballot box 7"}
        return service.http.post("/v1/elections", files={"file": content}, params=options, headers=headers)

    before = service.folders()
    with ThreadPoolExecutor(8) as clients:
        first, *twins = (answer.json() for answer in clients.map(post, ["Ash > Elm"] * 8))
    assert first["status"] == "done" and [*twins, post().json()] == [first] * 8
    assert [folder.name for folder in service.folders() - before] == [first["id"]]
    for other in (post("Elm > Ash"), post(strength="margin")):
        assert "Idempotency-Key" in problem(other, 422)["detail"]
    service.http.delete(first["links"]["self"])
    assert post("Elm > Ash").json()["result"]["winners"] == ["Elm"]


def test_jobs_are_listed_newest_first_in_pages(http):
    made = [http.post("/v1/elections", files={"file": (f"{n}.txt", "Ash > Elm")}).json() for n in range(6)]
    http.get(made[0]["links"]["ranking.csv"])
    http.delete(made.pop(2)["links"]["self"])
    listed, link = [], "/v1/elections?limit=2"
    while link:
        page = http.get(link).json()
        assert 1 <= len(page["jobs"]) <= 2
        listed += page["jobs"]
        link = page["links"].get("next")
    assert [job["id"] for job in listed[:5]] == [job["id"] for job in reversed(made)]
    assert len({job["id"] for job in listed}) == len(listed)
    assert (listed[0]["filename"], listed[0]["status"]) == ("5.txt", "done")
    problem(http.get("/v1/elections?after=yesterday"), 422)


def test_500_waiting_clients_take_few_connections_and_hold_nobody_up(service):
    path = service.start_stuck_job()["links"]["self"]
    with ExitStack() as stack:
        clients = [stack.enter_context(service.connect()) for _ in range(500)]
        for client in clients:
            client.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\nPrefer: wait=120\r\n\r\n".encode())
        assert winners(service.http) == ["Ash"]
        assert service.context.redis.info("clients")["connected_clients"] < 60
        os.kill(*children(service.long_worker()), signal.SIGCONT)
        for client in clients:
            answer = b""
            while b'"status"' not in answer:
                answer += client.recv(4096)
            assert answer.startswith(b"HTTP/1.1 200") and b'"status":"done"' in answer
