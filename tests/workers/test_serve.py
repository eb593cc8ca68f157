"""`tallytree serve` and `tallytree worker`: starting and stopping."""

import os
import signal

from tallytree.jobs.connection import store_url
from tests.paths import ROOT
from tests.workers.running import (
    ASYNC,
    PATIENT,
    children,
    descendants,
    living,
    run,
    serving,
    started,
    tallytree,
    until,
    winners,
)


def test_what_stops_a_start_is_said_plainly(tmp_path):
    too_deep_for_a_socket = tmp_path / ("deep folder " * 10).strip()
    with serving(too_deep_for_a_socket, workers=0) as service:
        for flags, words in [
            (["--port", service.http.base_url.port, "--data-dir", tmp_path], "already in use"),
            (["--port", 0, "--data-dir", service.data_dir], "another `tallytree serve`"),
            (["--port", 0, "--redis-url", f"unix://{tmp_path}/absent"], "cannot be reached"),
            (["--port", 0, "--redis-url", "valkey"], "redis_url"),
        ]:
            failed = run("serve", *flags)
            assert failed.returncode and words in failed.stderr and "Traceback" not in failed.stderr


def test_no_process_outlives_serve_and_no_job_is_lost(tmp_path):
    with serving(tmp_path) as service:
        path = service.start_stuck_job()["links"]["self"]
        family = descendants(service.process.pid)
        assert len(family) == 6  # the store, the API, and two workers with their engines
        service.process.send_signal(signal.SIGINT)
        assert service.process.wait(15) == 0
        assert not living(family)
        assert "Traceback" not in service.log.read_text()

    with serving(tmp_path) as service:
        assert service.http.get(path, headers=PATIENT).json()["result"]["winners"] == ["Ash"]
        family = descendants(service.process.pid)
        service.process.kill()
        until(lambda: not living(family), 10)


def test_a_worker_joins_an_api_that_runs_alone_and_holds_jobs_to_its_times(tmp_path):
    with serving(tmp_path, workers=0) as service:
        flags = ["--redis-url", store_url(service.context.settings), "--data-dir", tmp_path]
        assert service.http.get("/readyz").status_code == 503
        assert run("worker", "--check", *flags).returncode == 1
        early = service.http.post("/v1/elections", content="Birch > Ash", headers=ASYNC)
        service.context.queues.reroute(early.json()["id"], "cpu", to="quick")  # as if its worker had left

        with started(
            tallytree("worker", *flags), tmp_path / "worker.log", retention_seconds=2, job_seconds=4
        ) as worker:
            job = service.http.get(early.headers["location"], headers=PATIENT).json()
            assert job["result"]["winners"] == ["Birch"]
            assert winners(service.http) == ["Ash"]
            assert run("worker", "--check", *flags).returncode == 0
            until(lambda: not service.traces(job["id"]), 15)  # it expires, files and all
            os.kill(*children(worker.pid), signal.SIGSTOP)
            stuck = service.http.post("/v1/elections", content="Ash > Elm", headers=ASYNC)
            late = service.http.get(stuck.headers["location"], headers=PATIENT).json()
            assert late["error"]["status"] == 504 and "TALLYTREE_JOB_SECONDS" in late["error"]["detail"]
            engines = until(lambda: children(worker.pid))
            worker.terminate()
            assert worker.wait(10) == 0
        assert not living(engines)
        assert service.http.get("/readyz").status_code == 503


def test_small_jobs_are_answered_while_the_kernels_compile(tmp_path):
    first_start = {"TALLYTREE_WARM_UP": "true", "NUMBA_CACHE_DIR": str(tmp_path / "empty")}
    with serving(tmp_path, variables=first_start) as service:
        http = service.http
        for _ in range(3):
            for path, example, download in [
                ("/v1/elections", "lunch.txt", "report.html"),
                ("/v1/spanning-trees", "cables.csv", "tree.csv"),
            ]:
                job = http.post(
                    path, content=(ROOT / "examples" / example).read_bytes(), headers=PATIENT
                ).json()
                assert http.get(job["links"][download]).status_code == 200
                assert job["result"]["backend_reason"] == "short jobs run on the CPU"
        assert "has loaded its kernels" not in service.log.read_text()
