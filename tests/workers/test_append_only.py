"""A full disk does not leave the store with a file that it cannot load."""

import os
import signal
from contextlib import suppress

import pytest

from tallytree.jobs.store_check import ping_fault
from tallytree_workers.serve.append_only import close_gaps
from tests.workers.running import ASYNC, full_disk, paused, serving_on_a_small_disk, until


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving_on_a_small_disk(tmp_path_factory.mktemp("gaps"), 20, workers=0) as running:
        if running.context.redis.info("server")["redis_version"].startswith("6."):
            pytest.skip("Redis 6 leaves no gaps")
        yield running
    assert "Traceback" not in running.log.read_text()


def rewrite(redis):
    """Only a file that the store began while it ran gets gaps."""
    redis.bgrewriteaof()
    until(lambda: not redis.info("persistence")["aof_rewrite_in_progress"])


def cut_a_write_short(service):
    redis = service.context.redis
    [path] = service.data_dir.rglob("*.incr.aof")
    while path.stat().st_size % 4096 not in range(100, 3000):  # so that its last page takes a part
        redis.incr("padding")
    with full_disk(service):
        redis.set("cut short", "x" * 5000)
        assert ping_fault(redis)
    until(lambda: not ping_fault(redis))


def has_gap(service):
    with suppress(FileNotFoundError):
        return any(bytes(1000) in path.read_bytes() for path in service.data_dir.rglob("*.incr.aof"))
    return True


def submit(service):
    return service.http.post("/v1/elections", content="Ash > Birch", headers=ASYNC).json()


@pytest.mark.parametrize("times", [1, 2])
def test_a_store_that_is_killed_after_a_full_disk_comes_back_with_its_jobs(service, times):
    redis, jobs = service.context.redis, []
    with paused(service.process.pid):
        rewrite(redis)
        for _ in range(times):
            jobs.append(submit(service))
            redis.set("what a second short write spoils", "x" * 5000)
            cut_a_write_short(service)
        jobs.append(submit(service))
        assert has_gap(service)
        os.kill(service.child("-server"), signal.SIGKILL)
    until(lambda: not ping_fault(redis), 20)
    assert [service.http.get(job["links"]["self"]).json()["status"] for job in jobs] == ["queued"] * len(jobs)


def test_a_running_store_writes_a_file_with_a_gap_afresh(service):
    with paused(service.process.pid):
        rewrite(service.context.redis)
        cut_a_write_short(service)
        assert has_gap(service)
    until(lambda: not has_gap(service), 20)


def command(*words):
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(word), word) for word in words)


def test_only_gaps_and_what_they_cut_short_are_taken_out(tmp_path):
    kept = command(b"SET", b"like a gap", b"\r\n\0\0\0" + command(b"FLUSHALL"))
    transaction = command(b"MULTI") + kept + command(b"EXEC")
    path = tmp_path / "appendonly.aof.1.incr.aof"

    def mended(content):
        path.write_bytes(content)
        close_gaps(tmp_path)
        assert list(tmp_path.iterdir()) == [path]
        return path.read_bytes()

    for cut in range(len(transaction)):
        spoilt = transaction[:cut].ljust(len(transaction) + 1, b"\0")
        assert mended(kept + spoilt + transaction + spoilt) == kept + transaction
    for untouched in (b"", transaction, kept + b"other damage\0" + kept, kept[:-9]):
        assert mended(untouched) == untouched
