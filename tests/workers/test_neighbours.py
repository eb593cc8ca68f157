"""One key's jobs and connections do not hold up another's."""

import gzip
import os
import time

import pytest

from tallytree_workers.interrupts import GIVE_WAY
from tests.workers.running import ASYNC, PATIENT, children, paused, problem, serving, until, winners

RUDE = {"Authorization": "Bearer rude"}
# Small enough for the quick worker, and slow to read.
SLOW = (
    "<graphml><graph>"
    + "".join(f'<edge source="{n}" target="{n + 1}"/>' for n in range(100_000))
    + "</graph></graphml>"
)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    limits = {"max_queued_bytes": 10_000_000, "upload_idle_seconds": 2, "header_seconds": 1}
    with serving(
        tmp_path_factory.mktemp("neighbours"), warm_up=True, api_keys="polite,rude", **limits
    ) as running:
        running.http.headers["Authorization"] = "Bearer polite"
        yield running
    assert "Traceback" not in running.log.read_text()


def quick_engine(service):
    return children(service.child("quick"))


def queued_again_on(service, job):
    """Each process writes the log when it gets to it, so its lines may be late and in any order."""

    def queues():
        entries = (entry for entry in service.logged() if entry.get("job") == job["id"])
        return [entry.get("queue") for entry in entries if entry["message"] == "queued again"]

    return until(queues)


def start_slow_job(service):
    job = service.http.post("/v1/spanning-trees", content=gzip.compress(SLOW.encode()), headers=RUDE | ASYNC)
    until(lambda: service.context.jobs.read(job.json()["id"], ["progress"])[0])
    return job.json()


def test_a_slow_job_gives_way_and_the_quick_engine_lives(service):
    http, [engine] = service.http, quick_engine(service)
    with paused(engine):
        job = start_slow_job(service)
        small = http.post("/v1/elections", content="Ash > Birch", headers=ASYNC).headers["location"]
        os.kill(engine, GIVE_WAY)  # as its worker may by now, though the engine has not begun its first job
    assert http.get(small, headers=PATIENT).json()["result"]["winners"] == ["Ash"]
    assert http.get(job["links"]["self"], headers=RUDE | PATIENT).json()["result"]["num_edges"] == 100_000
    assert queued_again_on(service, job) in (["cpu"], ["gpu"]) and quick_engine(service) == [engine]


def test_a_slow_job_is_deleted_and_the_quick_engine_lives(service):
    http, engine = service.http, quick_engine(service)
    job = start_slow_job(service)
    assert http.delete(job["links"]["self"], headers=RUDE).status_code == 204
    assert winners(http) == ["Ash"] and quick_engine(service) == engine
    until(lambda: not service.traces(job["id"]))


def test_a_gzip_of_several_members_is_measured_whole(service):
    body = gzip.compress(b"Ash > Elm\n" * 500_000) + gzip.compress(b"Elm > Ash\n")
    job = service.http.post("/v1/elections", content=body, headers=RUDE | PATIENT).json()
    assert job["result"]["num_voters"] == 500_001 and queued_again_on(service, job) in (["cpu"], ["gpu"])


def test_uploads_that_drip_fill_only_their_keys_share_and_not_for_long(service):
    http = service.http
    with service.begin_upload(4_999_999, "Authorization: Bearer rude") as dripping:
        until(lambda: service.context.admission.size()[0])
        assert (
            "MAX_BYTES_PER_KEY"
            in problem(http.post("/v1/elections", content="a > b", headers=RUDE), 429)["detail"]
        )
        assert winners(http) == ["Ash"]
        with pytest.raises(ConnectionError):
            for _ in range(100):
                dripping.sendall(b"a")
                time.sleep(0.1)
        assert not service.context.admission.size()[0]
    assert http.post("/v1/elections", content="a > b", headers=RUDE).status_code == 200


@pytest.mark.parametrize("earlier", [b"", b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"])
def test_headers_that_never_end_are_cut_off(service, earlier):
    with service.connect() as client, pytest.raises(ConnectionError):
        client.sendall(earlier + b"POST /v1/elections HTTP/1.1\r\nX-Slow: ")
        for _ in range(100):
            client.sendall(b"a")
            time.sleep(0.1)
