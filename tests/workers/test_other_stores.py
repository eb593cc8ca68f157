"""A store that is too old, or whose user lacks a permission, is found at the start."""

import select
import socket
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingUnixStreamServer
from threading import Event, Thread

import pytest
from redis import Redis, ResponseError

from tallytree.jobs.problem import logged_fault
from tallytree.jobs.store_check import ACL_RULES, ping_fault, shortcomings
from tallytree_workers.serve.store import find_server, installed_server
from tests.workers.running import ASYNC, PATIENT, problem, program, run, serving, started, until


@contextmanager
def store(folder, server, rules=None, flags=()):
    """Gives its URL, as the user with these rules."""
    path = folder / "other.sock"
    with started(
        [server, "--port", "0", "--unixsocket", path, "--dir", folder, "--save", "", *flags], folder / "log"
    ):
        redis = Redis.from_url(f"unix://{path}")
        until(lambda: not ping_fault(redis))
        if rules:
            redis.execute_command("ACL", "SETUSER", "votes", "on", ">sesame", *rules.split())
        yield f"unix://{'votes:sesame@' if rules else ''}{path}"


def test_a_store_without_the_commands_of_redis_6_2_is_refused_at_the_start(tmp_path):
    with store(tmp_path, find_server(), flags=["--rename-command", "BLMOVE", ""]) as url:
        for command in (["serve", "--port", 0], ["worker"], ["doctor"]):
            failed = run(*command, "--redis-url", url, "--data-dir", tmp_path)
            assert failed.returncode == 1 and "BLMOVE" in failed.stdout + failed.stderr


def test_an_old_version_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("tallytree.jobs.store_check.LEAST_VERSION", (6, 3))
    with store(tmp_path, program("redis-server", "=6.2", "redis-server")) as url:
        [fault] = shortcomings(Redis.from_url(url))
    assert fault.startswith("the store is Redis 6.2.")


@pytest.mark.parametrize(("version", "is_used"), [("6.0.16", False), ("6.2.5", True), ("10.0.1", True)])
def test_an_old_server_on_the_path_is_passed_over(tmp_path, monkeypatch, version, is_used):
    server = tmp_path / "redis-server"
    server.write_text(f"#!/bin/sh\necho Redis server v={version} sha=00000000:0 bits=64")
    server.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (installed_server() == str(server)) == is_used


@pytest.mark.parametrize(
    ("lacking", "command"),
    [("resetchannels", "PUBLISH"), ("-info", "INFO"), ("resetkeys ~tallytree:*", "BLMOVE")],
)
def test_a_missing_permission_is_named_in_the_stores_own_words(tmp_path, lacking, command):
    with store(tmp_path, find_server(), f"{ACL_RULES} {lacking}") as url:
        first, *_ = shortcomings(Redis.from_url(url))
    assert first.startswith(command) and "permissions" in first and ACL_RULES in first


def test_the_permissions_that_are_asked_for_are_enough_on_the_oldest_redis(tmp_path):
    with store(tmp_path, program("redis-server", "=6.2", "redis-server"), ACL_RULES) as url:
        with serving(tmp_path, redis_url=url) as service:
            job = service.http.post("/v1/elections", content="Ash > Elm", headers=PATIENT).json()
            assert "Elm" in service.http.get(job["links"]["ranking.csv"]).text
            assert service.http.delete(job["links"]["self"]).status_code == 204
        assert {entry["level"] for entry in service.logged()} == {"info"}


def test_the_log_never_quotes_a_refused_command(tmp_path):
    with store(tmp_path, find_server()) as url, pytest.raises(ResponseError, match="Zelkova") as refused:
        Redis.from_url(url).pipeline().set("key", 1).hset("key", "winner", "Zelkova").execute()
    assert "wrong kind of value" in logged_fault(refused.value) and "Zelkova" not in logged_fault(
        refused.value
    )


@contextmanager
def relay(path, to_path, cut_after):
    """A way to the store that breaks before the reply to the bytes in `cut_after`."""
    broken = Event()

    class Connection(BaseRequestHandler):
        def handle(self):
            with socket.socket(socket.AF_UNIX) as onward, suppress(OSError):
                onward.connect(str(to_path))
                asked = b""
                while not broken.is_set():
                    for side in select.select([self.request, onward], [], [], 0.1)[0]:
                        if not (data := side.recv(1 << 16)):
                            return
                        if side is self.request:
                            onward.sendall(asked := data)
                        elif cut_after and cut_after[0] in asked:
                            cut_after.clear()
                            broken.set()
                        else:
                            self.request.sendall(data)

    with ThreadingUnixStreamServer(str(path), Connection) as server:
        server.daemon_threads = True
        Thread(target=server.serve_forever).start()
        try:
            yield broken
        finally:
            server.shutdown()


def test_a_job_that_the_store_took_before_it_went_away_keeps_its_upload(tmp_path):
    request = {"content": "Ash > Elm", "headers": ASYNC | {"Idempotency-Key": "once"}}
    with (
        store(tmp_path, find_server()),
        relay(tmp_path / "relay", tmp_path / "other.sock", cut_after := []) as broken,
        serving(tmp_path, workers=0, redis_url=f"unix://{tmp_path}/relay") as service,
    ):
        cut_after.append(b"EXEC")
        problem(service.http.post("/v1/elections", **request), 503)
        broken.clear()
        again = service.http.post("/v1/elections", **request)
        assert (tmp_path / "files" / again.json()["id"] / "upload").read_text() == "Ash > Elm"
