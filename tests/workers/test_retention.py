"""What no worker takes, and what belongs to no job, does not stay. Nothing goes before its time."""

import os
import time
from contextlib import suppress
from datetime import datetime

from tests.workers.running import ASYNC, PATIENT, problem, serving, until

CLOCK, DAY = "tallytree:clock", 24 * 60 * 60


def reboot(redis, days_later):
    """Leaves the store's clock as a machine finds it that was off for so long."""
    now, date = map(float, redis.hmget(CLOCK, "now", "date"))
    redis.pipeline().delete(CLOCK).hset(
        CLOCK, mapping={"now": now, "date": date - days_later * DAY}
    ).execute()


def rewrite_as_a_second_ends(redis):
    """Gives the seconds that the store says it took: 1, however quick it was."""
    time.sleep(max(0, 0.99 - time.time() % 1))
    redis.bgrewriteaof()
    until(lambda: not redis.info("persistence")["aof_rewrite_in_progress"])
    return redis.info("persistence")["aof_last_rewrite_time_sec"]


def test_delete_removes_every_byte_and_the_next_would_wait_ten_seconds_at_most(tmp_path):
    def holders():
        files = (path for path in tmp_path.rglob("*") if path.is_file())
        with suppress(FileNotFoundError):  # the store is replacing its files
            return {path.suffix for path in files if b"Quxwick" in path.read_bytes()}

    with serving(tmp_path) as service:
        http, redis = service.http, service.context.redis
        until(lambda: rewrite_as_a_second_ends(redis) == 1)
        edges, headers = {"edges": [["Quxwick", "barn", 1]]}, PATIENT | {"Idempotency-Key": "once"}
        job = http.post("/v1/spanning-trees", json=edges, headers=headers).json()
        assert service.traces(job["id"]) and holders()
        assert http.delete(job["links"]["self"]).status_code == 204
        until(lambda: not service.traces(job["id"]) and holders() == set())
        assert redis.ttl("tallytree:rewritten") <= 10
        redis.config_set("rdbcompression", "no")  # so that a dump shows the bytes
        assert not any(job["id"].encode() in (redis.dump(key) or b"") for key in redis.scan_iter())
        for link in job["links"].values():
            problem(http.get(link), 404)
        problem(http.delete(job["links"]["self"]), 404)


def test_a_job_that_nobody_takes_fails_then_expires_and_orphans_are_swept(tmp_path):
    orphan, young, foreign = (tmp_path / "files" / name / "upload" for name in ("a" * 32, "b" * 32, "notes"))
    for file, written in [(orphan, 0), (young, 2**32), (foreign, 0)]:
        file.parent.mkdir(parents=True)
        file.touch()
        os.utime(file, (written, written))

    with serving(tmp_path, workers=0, queue_seconds=3, retention_seconds=1) as service:
        headers = ASYNC | {"Idempotency-Key": "1"}
        path = service.http.post("/v1/elections", content="Ash > Elm", headers=headers).headers["location"]
        assert "TALLYTREE_QUEUE_SECONDS" in service.http.get(path, headers=PATIENT).json()["error"]["detail"]
        until(lambda: service.folders() == {young.parent, foreign.parent})
        problem(service.http.get(path), 404)
        lasting = {b"rq:queues", b"tallytree:counters", b"tallytree:backlog", b"tallytree:clock"}
        until(
            lambda: (
                set(service.context.redis.keys()) - {b"tallytree:deleted", b"tallytree:rewritten"} == lasting
            )
        )


def test_downtime_is_not_waiting(tmp_path):
    with serving(tmp_path, workers=0) as service:
        links = [
            service.http.post("/v1/elections", content="a>b", headers=ASYNC).headers["location"]
            for _ in range(50)
        ]
        reboot(service.context.redis, days_later=30)
    with serving(tmp_path) as service:
        assert {service.http.get(link, headers=PATIENT).json()["status"] for link in links} == {"done"}


def test_a_jump_of_the_clock_expires_nothing_and_time_that_passes_does(tmp_path):
    with serving(tmp_path) as service:
        link = service.http.post("/v1/elections", content="a>b", headers=PATIENT).headers["location"]
        [listed] = service.http.get("/v1/elections").json()["jobs"]
        service.context.redis.hincrbyfloat(CLOCK, "date", -30 * DAY)  # as if the date had jumped since
    with serving(tmp_path, workers=0) as service:
        [again] = service.http.get("/v1/elections").json()["jobs"]
        moved = datetime.fromisoformat(again["expires"]) - datetime.fromisoformat(listed["expires"])
        assert abs(moved.total_seconds()) < 60
        reboot(service.context.redis, days_later=8)
    with serving(tmp_path, workers=0) as service:
        until(lambda: service.http.get(link).status_code == 404 and not service.folders())
