"""The real service, started as a user starts it, for tests to talk to."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tallytree.jobs.context import Context
from tallytree.jobs.settings import Settings
from tallytree_workers.processes import tie_to_parent
from tallytree_workers.serve.store import install

ASYNC = {"Prefer": "respond-async"}
PATIENT = {"Prefer": "wait=120"}
# Too many bytes for the quick worker.
LARGE_ELECTION = "Ash > Birch > Cedar\n" * 60_000
# Too many candidates for the job's record to hold their counts.
WIDE = " > ".join(f"t{n}" for n in range(50))


def until(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return value


def tallytree(*words):
    return [sys.executable, "-m", "tallytree_app", *map(str, words)]


def environment(**settings):
    """The test's environment with these settings and no others. Engines start cold, which is quicker."""
    settings = {"warm_up": False} | settings
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TALLYTREE_")}
    given = {f"TALLYTREE_{name.upper()}": str(value) for name, value in settings.items()}
    return kept | given | {"NUMBA_NUM_THREADS": "2"}  # so that the same jobs are long on every machine


def run(*words, **settings):
    command, variables = tallytree(*words), environment(**settings)
    return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)


def http_client(url):
    """It reuses no connection that the API may be closing, however short a test makes `header_seconds`."""
    return httpx.Client(
        base_url=url, timeout=150, limits=httpx.Limits(keepalive_expiry=0.25), trust_env=False
    )


def problem(answer, status):
    assert answer.status_code == status, answer.text
    assert answer.headers["content-type"] == "application/problem+json"
    assert answer.json()["status"] == status
    assert status not in (429, 503) or int(answer.headers["retry-after"]) > 0
    return answer.json()


def winners(http):
    return http.post("/v1/elections", content="Ash > Birch", headers=PATIENT).json()["result"]["winners"]


@contextmanager
def paused(pid):
    """While `serve` itself is paused, it restarts nothing."""
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def program(package, version, name):
    """From conda-forge. Where it cannot be had the test is skipped, or fails in CI."""
    try:
        return install(package + re.sub(r"[^\d.]", "", version), package + version) / name
    except Exception as failure:  # rattler's errors share no base class
        if os.environ.get("CI"):
            raise
        pytest.skip(f"{package} could not be installed from conda-forge: {failure}")


def free_ports(count):
    with ExitStack() as stack:
        bound = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in bound]


def resident_bytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def _parents():
    """The parent of each process that is not a zombie."""
    parents = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # any look inside fails where the process has just gone
            state, parent = (folder / "stat").read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                parents[int(folder.name)] = int(parent)
    return parents


def children(pid):
    return [child for child, parent in _parents().items() if parent == pid]


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


def living(pids):
    return set(pids) & set(_parents())


class Service:
    def __init__(self, process, data_dir, log):
        self.process = process
        self.data_dir = data_dir
        self.log = log
        self.context = Context(Settings(data_dir=data_dir, redis_url=None, files_url=None))
        self.http = http_client(until(self._address, 240))

    def _address(self):
        assert self.process.poll() is None, self.log.read_text()
        found = re.search(r"ready at (\S+)", self.log.read_text())
        return found and found[1]

    def child(self, word):
        """The child whose command has this word in it."""
        commands = {pid: Path(f"/proc/{pid}/cmdline").read_text() for pid in children(self.process.pid)}
        return next(pid for pid, command in commands.items() if word in command)

    def long_worker(self):
        """The one worker that takes long jobs."""
        listed = [info.pid for info in self.context.worker_registry.live() if info.queue != "quick"]
        [pid] = living(listed)  # one that was killed stays listed for a few seconds
        return pid

    def start_stuck_job(self, ballots=LARGE_ELECTION):
        """A job that runs for as long as the test needs, since its engine is frozen until SIGCONT."""
        os.kill(self.idle_engine(), signal.SIGSTOP)
        job = self.http.post("/v1/elections?backend=cpu", content=ballots, headers=ASYNC).json()
        until(lambda: self._is_with_long_worker(job["id"]))
        return job

    def idle_engine(self):
        """The long worker's engine, once it has shown that it is warm."""
        job = self.http.post("/v1/elections", content=LARGE_ELECTION, headers=PATIENT).json()
        assert job["status"] == "done"
        until(lambda: len(children(self.long_worker())) == 1, 280)  # its stand-in has gone
        return children(self.long_worker())[0]

    def _is_with_long_worker(self, job_id):
        taken = [self.context.queues[name].intermediate_queue.get_job_ids() for name in ("cpu", "gpu")]
        return any(job_id in ids for ids in taken) and self.context.jobs.get(job_id).status == "running"

    def connect(self):
        return socket.create_connection((self.http.base_url.host, self.http.base_url.port), timeout=60)

    def begin_upload(self, stated_bytes, *headers):
        """A connection that has sent the head of a POST."""
        head = ["POST /v1/elections HTTP/1.1", "Host: localhost", f"Content-Length: {stated_bytes}", *headers]
        client = self.connect()
        client.sendall("\r\n".join([*head, "", ""]).encode())
        return client

    def folders(self):
        return set(self.data_dir.glob("files/*"))

    def logged(self):
        """The whole lines of the log, each of which must be JSON."""
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    def traces(self, job_id):
        """Every key and file that bears the job's id."""
        return [*self.context.redis.keys(f"*{job_id}*"), *self.data_dir.glob(f"files/{job_id}*")]


@contextmanager
def started(command, log, variables=(), **settings):
    """The process stops with the block, or with the tests if they are killed."""
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            env=environment(**settings) | dict(variables),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            preexec_fn=tie_to_parent(signal.SIGTERM),
        )
    try:
        yield process
    finally:
        process.send_signal(signal.SIGTERM)
        try:
            process.wait(30)
        finally:
            process.kill()


@contextmanager
def serving(data_dir, workers=1, variables=(), wrapper=(), port=0, **settings):
    """`workers=None` leaves their number to `serve`. `wrapper` is a command that runs it."""
    data_dir.mkdir(parents=True, exist_ok=True)
    log = data_dir / "serve.log"
    flags = ["--port", port, "--data-dir", data_dir, *([] if workers is None else ["--workers", workers])]
    with started([*wrapper, *tallytree("serve", *flags)], log, variables, **settings) as process:
        service = Service(process, data_dir, log)
        if settings.get("warm_up"):
            num_workers = log.read_text().count("worker is ready")
            until(lambda: log.read_text().count("has loaded its kernels") >= num_workers, 280)
        with service.http:
            yield service
        family = descendants(process.pid)
    until(lambda: not living(family), 10)
    assert "did not stop" not in log.read_text()
