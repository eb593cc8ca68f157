"""What no worker takes, and what belongs to no job, does not stay."""

import os

from tests.workers.running import ASYNC, PATIENT, problem, serving, until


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
        lasting = {b"rq:queues", b"tallytree:counters", b"tallytree:backlog"}
        until(
            lambda: (
                set(service.context.redis.keys()) - {b"tallytree:deleted", b"tallytree:rewritten"} == lasting
            )
        )
