"""A job that was accepted ends with its result or a cause, whatever is killed or full."""

import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection

import httpx
import pytest
from redis import RedisError

from tallytree.jobs.connection import store_url
from tallytree.jobs.store_check import ping_fault
from tests.workers.disks import full_disk, serving_on_a_small_disk
from tests.workers.running import (
    ASYNC,
    LARGE_ELECTION,
    PATIENT,
    children,
    living,
    paused,
    problem,
    serving,
    until,
    winners,
)

LARGE_TREE = "source,target,weight\n" + "".join(f"{n},{n + 1},{n * 7919 % 100_003}\n" for n in range(400_000))


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(
        tmp_path_factory.mktemp("faults"),
        header_seconds=60,
        upload_idle_seconds=2,
        max_tries=2,
        lease_seconds=2,
        grace_seconds=20,
        max_stored_edge_bytes=100_000_000,
    ) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    until(lambda: not living([pid]))


def is_ready(http):
    with suppress(httpx.TransportError):  # a connection to an API that was killed
        return http.get("/readyz").status_code == 200


def ended(service, job):
    return service.http.get(job["links"]["self"], headers=PATIENT).json()


@pytest.mark.parametrize("victim", ["worker", "engine"])
def test_a_job_runs_again_after_a_kill(service, victim):
    job, worker = service.start_stuck_job(), service.long_worker()
    [engine] = children(worker)
    kill(worker if victim == "worker" else engine)
    # How soon an engine is warm again depends on the machine's load; how soon the job is free does not.
    until(
        lambda: any(e.get("job") == job["id"] and "queued again" in e["message"] for e in service.logged()),
        10,
    )
    assert ended(service, job)["result"]["winners"] == ["Ash"]
    assert not living([engine])


def test_a_killed_api_loses_no_job_and_leaves_no_half_upload(service):
    job = service.start_stuck_job()
    before = service.folders()
    with service.begin_upload(9_000_000) as client:
        client.sendall(bytes(3_000_000))
        until(lambda: service.folders() - before)
        kill(service.child("tallytree_app.api"))
    os.kill(*children(service.long_worker()), signal.SIGCONT)
    until(lambda: is_ready(service.http))
    assert ended(service, job)["result"]["winners"] == ["Ash"]
    until(lambda: service.folders() == before and service.context.admission.size() == (0, 0))


def test_an_upload_may_be_slow_but_not_silent(service):
    before = service.folders()
    with service.begin_upload(9_000_000) as silent, service.begin_upload(len(LARGE_ELECTION) + 9) as slow:
        silent.sendall(bytes(3_000_000))
        slow.sendall(LARGE_ELECTION.encode())
        for _ in range(9):
            time.sleep(0.5)
            slow.sendall(b"\n")
        assert (silent.recv(12), slow.recv(12)) == (b"HTTP/1.1 408", b"HTTP/1.1 200")
    assert len(service.folders() - before) == 1


def test_an_idle_connection_outlasts_the_five_seconds_for_which_httpx_would_reuse_it(service):
    with closing(HTTPConnection(service.http.base_url.host, service.http.base_url.port)) as client:
        for pause in (0, 5.5):
            time.sleep(pause)
            client.request("GET", "/healthz")
            answer = client.getresponse()
            assert answer.status == 200 and answer.read()


def test_jobs_and_results_outlast_a_killed_store(service):
    http = service.http
    done = http.post("/v1/elections", content="Ash > Birch", headers=PATIENT).json()
    running, worker = service.start_stuck_job(), service.long_worker()
    queued = [http.post("/v1/elections", content=LARGE_ELECTION, headers=ASYNC).json() for _ in range(3)]
    with paused(service.process.pid):
        kill(service.child("-server"))
        os.kill(*children(worker), signal.SIGCONT)
        for answer in (http.get("/readyz"), http.get(done["links"]["self"]), http.post("/v1/elections")):
            assert "store is down" in problem(answer, 503)["detail"]
        assert http.get("/healthz").status_code == 200
    until(lambda: is_ready(http))
    assert http.get(done["links"]["self"]).json() == done
    assert [ended(service, job)["result"]["winners"] for job in (running, *queued)] == [["Ash"]] * 4
    assert winners(http) == ["Ash"] and living([worker])


def test_a_full_store_refuses_jobs_ends_those_it_took_and_can_be_emptied(service):
    http, redis = service.http, service.context.redis
    kept = http.post("/v1/elections", content="Ash > Birch").json()
    os.kill(engine := service.idle_engine(), signal.SIGSTOP)
    tree = http.post("/v1/spanning-trees", content=LARGE_TREE, headers=ASYNC).json()
    until(lambda: service.context.jobs.get(tree["id"]).status == "running")
    workers, room = children(service.process.pid), redis.config_get("maxmemory")["maxmemory"]
    try:
        redis.config_set("maxmemory", int(redis.info("memory")["used_memory"] * 1.2))
        assert "store is full" in problem(http.post("/v1/elections", content="Ash > Elm"), 503)["detail"]
        assert "Birch" in http.get(kept["links"]["ranking.csv"]).text
        redis.config_set("maxmemory", 1)
        os.kill(engine, signal.SIGCONT)
        assert "store is full" in ended(service, tree)["error"]["detail"]
        assert "store is full" in problem(http.post("/v1/elections", content="Ash > Elm"), 503)["detail"]
        assert http.get(kept["links"]["self"]).json() == kept
        assert http.delete(kept["links"]["self"]).status_code == 204
        assert not service.traces(kept["id"])
    finally:
        redis.config_set("maxmemory", room)
    again = http.post("/v1/spanning-trees", params={"from_job": tree["id"]}, headers=PATIENT).json()
    assert again["result"]["num_tree_edges"] == 400_000 and children(service.process.pid) == workers


def test_a_write_that_the_disk_refuses_fails_with_the_cause_and_can_be_tried_again(service):
    http = service.http
    link = http.post("/v1/spanning-trees", content=LARGE_TREE, headers=PATIENT).json()["links"]["tree.csv"]
    writers, before = (service.idle_engine(), service.child("tallytree_app.api")), service.folders()
    for pid in writers:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (1_000_000, resource.RLIM_INFINITY))
    try:
        for answer in (http.post("/v1/spanning-trees", content=LARGE_TREE), http.get(link)):
            assert "File too large" in problem(answer, 503)["detail"]
        assert not [file for folder in service.folders() - before for file in folder.iterdir()]
    finally:
        for pid in writers:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert http.get(link).text.count("\n") == 400_001


def test_an_upload_that_is_not_whole_is_not_counted(service):
    job = service.start_stuck_job()
    os.truncate(service.data_dir / "files" / job["id"] / "upload", 2000)
    os.kill(*children(service.long_worker()), signal.SIGCONT)
    assert "not whole" in ended(service, job)["error"]["detail"]


def test_uploads_stop_short_of_filling_the_disk(tmp_path):
    with serving_on_a_small_disk(tmp_path, 20, workers=0) as service:

        def post(content):
            return service.http.post("/v1/elections", content=content, headers=ASYNC)

        first = post(bytes(12_000_000))
        for content in (bytes(12_000_000), [bytes(1_000_000)] * 12):
            assert "No space left" in problem(post(content), 503)["detail"]
        assert post(bytes(5_000_000)).status_code == 202  # so nothing was left of those
        assert service.http.delete(first.headers["location"]).status_code == 204
        assert post(bytes(12_000_000)).status_code == 202


def test_a_full_disk_keeps_its_reserve_and_deleting_is_the_way_out(tmp_path):
    with serving_on_a_small_disk(tmp_path, 50, max_stored_edge_bytes=0) as service:
        http, disk = service.http, service.data_dir
        tree = http.post("/v1/spanning-trees", content=LARGE_TREE, headers=PATIENT).json()
        for count in (*range(1, 11), 1):  # their answers are together larger than the disk
            assert http.get(tree["links"]["clusters.csv"], params={"num_clusters": count}).status_code == 200
            assert shutil.disk_usage(disk).free > 4_000_000

        for answer in disk.glob("files/*/answer"):
            answer.unlink()
        store = service.child("-server")
        with full_disk(service):
            until(lambda: not living([store]) and is_ready(http))  # it starts again in the room that was held
            assert "No space left" in problem(http.post("/v1/elections", content="Ash > Elm"), 503)["detail"]
            assert http.delete(tree["links"]["self"]).status_code == 204
            until(lambda: is_ready(http))
            assert winners(http) == ["Ash"]


def test_a_store_that_has_no_room_at_all_comes_back_with_its_jobs(tmp_path):
    with serving_on_a_small_disk(tmp_path, 20, workers=0) as service:
        http, links = service.http, []
        for _ in range(2):
            links.append(http.post("/v1/elections", content="Ash > Elm", headers=ASYNC).headers["location"])
            until((room := service.data_dir / "store" / "room").exists)
            with paused(service.process.pid):
                room.unlink()
                with full_disk(service), pytest.raises(RedisError):
                    service.context.redis.set("cut short", "x" * 10_000)
            until(lambda: not ping_fault(service.context.redis))
            assert {http.get(link).json()["status"] for link in links} == {"queued"}


def test_a_store_that_hangs_gives_503_after_one_wait_and_loses_nothing(service):
    http, store = service.http, service.child("-server")
    running, worker = service.start_stuck_job(), service.long_worker()
    with paused(store), ThreadPoolExecutor() as pool:
        asked = [
            pool.submit(http.get, "/readyz", timeout=7),
            pool.submit(http.post, "/v1/elections", content="a>b", timeout=7),
        ]
        assert all("store is down" in problem(answer.result(), 503)["detail"] for answer in asked)
    os.kill(*children(worker), signal.SIGCONT)
    assert ended(service, running)["status"] == "done"
    assert service.context.jobs.read(running["id"], ["tries"]) == [b"1"]
    until(lambda: is_ready(http) and len(service.context.worker_registry.live()) == 2)


def test_rq_info_shows_the_queues_the_workers_and_the_running_job(service):
    running = service.start_stuck_job()
    waiting = service.http.post("/v1/elections?backend=cpu", content=LARGE_ELECTION, headers=ASYNC).json()
    command = [sys.executable, "-m", "rq.cli", "info", "--raw", "--url", store_url(service.context.settings)]
    said = until(lambda: "busy" in (out := subprocess.check_output(command, text=True)) and out)
    assert re.search(r"queue [cg]pu 1, 1 executing", said) and "queue quick 0, 0 executing" in said
    assert re.search(rf"{service.long_worker()}\) busy [cg]pu", said) and ") idle quick" in said
    os.kill(*children(service.long_worker()), signal.SIGCONT)
    assert [ended(service, job)["status"] for job in (running, waiting)] == ["done"] * 2


def test_a_stop_lets_a_running_job_finish(service):
    job, worker = service.start_stuck_job(), service.long_worker()
    [engine] = children(worker)
    os.kill(worker, signal.SIGTERM)
    os.kill(engine, signal.SIGCONT)
    assert ended(service, job)["status"] == "done"
    until(lambda: not living([worker, engine]), 10)
    entries = until(lambda: [entry for entry in service.logged() if entry.get("job") == job["id"]][1:])
    assert [(entry["message"], entry["pid"]) for entry in entries] == [("done", worker)]


def test_a_job_that_kills_its_engine_each_time_fails_and_the_next_one_runs(service):
    slow_to_read = "".join(f"t{n % 997} > t{n % 991 + 997}\n" for n in range(1_000_000))
    deadly, worker = service.start_stuck_job(slow_to_read), service.long_worker()
    kill(*children(worker))
    until(lambda: service.context.jobs.read(deadly["id"], ["tries"]) == [b"2"])
    kill(*children(worker))
    error = ended(service, deadly)["error"]
    assert error["status"] == 500 and "signal 9" in error["detail"] and "try 2 of 2" in error["detail"]
    assert service.idle_engine()
