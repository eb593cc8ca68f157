"""The default `tallytree serve` under load, over loopback.

    python benchmarks/http_load.py [TRIAL ...] [--long-ballots N]

small      the time and rate of a 45-voter election, beside the time of /healthz
first      the time from `tallytree serve` to its first answer, with the kernels compiled and without
beside     the same election while a job of about a minute runs, whose progress is sampled too
waiting    500 clients that wait for one job
recovery   the time from `kill -9` of a worker, and of its engine, until their job runs again
rude       the election while another key deletes running jobs, sends joined gzips, or drips uploads
hung       the time to a 503 while the store is frozen

The client shares the machine with the service. Every answer is checked against the method's definition.
"""

import argparse
import gzip
import os
import signal
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from json import loads
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.elections import definition
from tests.workers.running import ASYNC, PATIENT, children, resident_bytes, serving, until
from tests.workers.test_neighbours import RUDE, SLOW

THREADS = len(os.sched_getaffinity(0))
POLITE = {"Authorization": "Bearer polite"}
RANKS = np.random.default_rng(0).permuted(np.tile(np.arange(5), (45, 1)), axis=1)
SMALL = "".join(">".join(f"t{n}" for n in np.argsort(row)) + "\n" for row in RANKS).encode()
TIERS = definition.tiers(definition.paths(definition.pairwise(RANKS, [1] * len(RANKS))))


def small_elections(service, count):
    """The milliseconds that each took, on one connection."""
    times = []
    with closing(HTTPConnection(service.http.base_url.host, service.http.base_url.port)) as connection:
        for _ in range(count):
            started = time.perf_counter()
            connection.request("POST", "/v1/elections", SMALL, POLITE)
            winners = loads(connection.getresponse().read())["result"]["winners"]
            times.append(1000 * (time.perf_counter() - started))
            assert set(winners) == {f"t{n}" for n in np.flatnonzero(TIERS == 0)}
    return times


def health_checks(service, count):
    times = []
    with closing(HTTPConnection(service.http.base_url.host, service.http.base_url.port)) as connection:
        for _ in range(count):
            started = time.perf_counter()
            connection.request("GET", "/healthz")
            assert loads(connection.getresponse().read())["status"] == "ok"
            times.append(1000 * (time.perf_counter() - started))
    return times


def spread(times):
    median, most = np.percentile(times, [50, 99])
    return (
        f"median {median:.2f} ms, 99th percentile {most:.1f} ms, slowest {max(times):.1f} ms, of {len(times)}"
    )


def small(service, _):
    small_elections(service, 20)
    print(f"45 voters, one client: {spread(small_elections(service, 500))}")
    print(f"/healthz, one client: {spread(health_checks(service, 500))}")
    started = time.perf_counter()
    with ThreadPoolExecutor(16) as clients:
        count = sum(map(len, clients.map(small_elections, [service] * 16, [100] * 16)))
    print(f"45 voters, 16 clients: {count / (time.perf_counter() - started):.0f} jobs a second")


def first(*_):
    for cache in ("full", "empty"):
        with tempfile.TemporaryDirectory() as folder:
            variables = {"NUMBA_CACHE_DIR": f"{folder}/kernels"} if cache == "empty" else {}
            started = time.perf_counter()
            with serving(Path(folder), None, variables | {"TALLYTREE_WARM_UP": "true"}) as service:
                small_elections(service, 1)
                answered = time.perf_counter() - started
                until(lambda service=service: service.log.read_text().count("loaded its kernels") > 1, 600)
                loaded = time.perf_counter() - started
        print(f"{cache} cache: the first answer after {answered:.1f} s, all kernels after {loaded:.0f} s")


def beside(service, arguments):
    rng, names = np.random.default_rng(0), np.array([f"t{n}" for n in range(20_000)], object)
    ballots = (rng.choice(names, 2000, replace=False) for _ in range(arguments.long_ballots))
    body = "".join("Ash>" + ">".join(ballot) + "\n" for ballot in ballots)
    job = service.http.post("/v1/elections?backend=cpu", content=body, headers=ASYNC).json()
    started, times, fractions = time.perf_counter(), [], defaultdict(set)
    while job["status"] in ("queued", "running"):
        times += small_elections(service, 1)
        job = service.http.get(job["links"]["self"], headers={"Prefer": "wait=0.2"}).json()
        fractions[job["progress"]["stage"]].add(job["progress"]["fraction"])
    assert job["result"]["winners"] == ["Ash"]
    print(f"45 voters, beside a job of {time.perf_counter() - started:.0f} s: {spread(times)}")
    for stage, seconds in job["result"]["timings"].items():
        print(f"    its {stage} took {seconds:.1f} s, and showed {len(fractions[stage])} different fractions")


def waiting(service, _):
    path, api = service.start_stuck_job()["links"]["self"], service.child("tallytree_app.api")
    before = resident_bytes(api)
    with ExitStack() as stack:
        address = service.http.base_url.host, service.http.base_url.port
        clients = [stack.enter_context(closing(HTTPConnection(*address))) for _ in range(500)]
        for client in clients:
            client.request("GET", path, headers=PATIENT | POLITE)
        time.sleep(2)
        print(f"45 voters, beside 500 waiting clients: {spread(small_elections(service, 200))}")
        connections = service.context.redis.info("clients")["connected_clients"]
        grown = (resident_bytes(api) - before) / 1e6
        print(f"    {connections} connections to the store; the API grew by {grown:.0f} MB")
        os.kill(*children(service.long_worker()), signal.SIGCONT)
        started = time.perf_counter()
        assert all(loads(client.getresponse().read())["status"] == "done" for client in clients)
        print(f"    all had their answer {time.perf_counter() - started:.2f} s after the job went on")


def recovery(service, _):
    for victim in ("worker", "engine"):
        job_id, worker = service.start_stuck_job()["id"], service.long_worker()
        os.kill(worker if victim == "worker" else children(worker)[0], signal.SIGKILL)
        started = time.perf_counter()
        until(lambda job_id=job_id: service.context.jobs.read(job_id, ["tries"]) == [b"2"])
        print(f"kill -9 of the {victim}: its job ran again after {time.perf_counter() - started:.1f} s")


def rude(service, _):
    slow = gzip.compress(SLOW.encode())
    members = gzip.compress(b"Ash > Elm\n" * 500_000) + gzip.compress(b"Elm > Ash\n")

    def deleting():
        job = service.http.post("/v1/spanning-trees", content=slow, headers=RUDE | ASYNC).json()
        time.sleep(0.05)
        service.http.delete(job["links"]["self"], headers=RUDE)

    def several_members():
        service.http.post("/v1/elections", content=members, headers=RUDE | PATIENT)

    def dripping():
        with ExitStack() as stack, suppress(OSError):
            for _ in range(20):
                stack.enter_context(service.begin_upload(1 << 32, "Authorization: Bearer rude")).sendall(b"a")
            time.sleep(0.5)

    for act in (deleting, several_members, dripping):
        with ThreadPoolExecutor(1) as neighbour:
            acts, times = [neighbour.submit(act) for _ in range(10)], []
            while not acts[-1].done():
                times += small_elections(service, 1)
        print(f"45 voters, beside {act.__name__.replace('_', ' ')}: {spread(times)}")


def hung(service, _):
    os.kill(store := service.child("-server"), signal.SIGSTOP)
    for method, path in (("GET", "/readyz"), ("POST", "/v1/elections")):
        answer = service.http.request(method, path, content=SMALL)
        seconds = answer.elapsed.total_seconds()
        print(f"{method} {path}, with the store frozen: {answer.status_code} after {seconds:.1f} s")
    os.kill(store, signal.SIGCONT)


def main():
    trials = {trial.__name__: trial for trial in (small, first, beside, waiting, recovery, rude, hung)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trials", nargs="*", default=list(trials), metavar="TRIAL")
    parser.add_argument("--long-ballots", type=int, default=4000 * THREADS, help="the size of the long job")
    arguments = parser.parse_args()
    if unknown := set(arguments.trials) - set(trials):
        parser.error(f"there is no trial {unknown.pop()}")
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(
            Path(folder),
            workers=None,
            variables={"NUMBA_NUM_THREADS": str(THREADS)},
            warm_up=True,
            api_keys="polite,rude",
            max_requests_per_minute=10**6,
        ) as service,
    ):
        service.http.headers.update(POLITE)
        for name in arguments.trials:
            trials[name](service, arguments)


if __name__ == "__main__":
    main()
