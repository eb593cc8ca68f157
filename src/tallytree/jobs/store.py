"""Job records in Redis.

A job is one hash, so it expires and is deleted in one step. Every write first checks that the hash is
there and that the job has not ended. So a deleted job stays deleted, and a second run changes nothing.

At `maxmemory`, Redis rejects a script unless its first write frees memory. The scripts that begin, end and
delete a job therefore delete something first, so that jobs still end in a full store, and it can be emptied.
The hash's field `order` holds the `JobSpec`.
"""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import Any

from redis import Redis
from redis.client import Pipeline

from tallytree.jobs.admission import RELEASE
from tallytree.jobs.counters import COUNTERS, Counts
from tallytree.jobs.keys import DELETED, DUE, JOB_EVENTS_CHANNEL, job_key
from tallytree.jobs.problem import Problem
from tallytree.jobs.record import JobSpec, Progress, Record
from tallytree.limits import MIB

CHUNK_BYTES = MIB

Fields = Mapping[str, bytes | str | int]

_NOTHING: Counts = {}

_IF_UNFINISHED = """
local status = redis.call('HGET', KEYS[1], 'status')
if status ~= 'queued' and status ~= 'running' then return false end
"""
_CLEAR_PROGRESS = _IF_UNFINISHED + "redis.call('HDEL', KEYS[1], 'progress')"
_BEGIN = f"""{_CLEAR_PROGRESS}
redis.call('HSET', KEYS[1], 'status', 'running')
return {{redis.call('HGET', KEYS[1], 'order'), redis.call('HINCRBY', KEYS[1], 'tries', 1)}}
"""
# Lua that marks a running job as queued. Unless `lost_try` is '1', that try does not count.
PUT_BACK = f"""
local was_running = redis.call('HGET', KEYS[1], 'status') == 'running'
if was_running then
    redis.call('HDEL', KEYS[1], 'progress')
    redis.call('HSET', KEYS[1], 'status', 'queued')
    if lost_try == '1' then redis.call('HINCRBY', '{COUNTERS}', 'retries', 1)
    else redis.call('HINCRBY', KEYS[1], 'tries', -1) end
end
"""
_WRITE = f"""{_IF_UNFINISHED}
redis.call('HSET', KEYS[1], unpack(ARGV))
return 1
"""
_COUNT = f"""
for name, count in pairs(cjson.decode(ARGV[2])) do redis.call('HINCRBYFLOAT', '{COUNTERS}', name, count) end
"""
# Takes the id, the counts, the retention and the fields.
_END = f"""{_CLEAR_PROGRESS}
redis.call('HSET', KEYS[1], unpack(ARGV, 4))
if redis.call('HGET', KEYS[1], 'status') == 'failed' then
    for _, field in ipairs(redis.call('HKEYS', KEYS[1])) do
        if string.find(field, ':') then redis.call('HDEL', KEYS[1], field) end  -- a chunk of some part
    end
end
redis.call('EXPIRE', KEYS[1], ARGV[3])
redis.call('ZADD', '{DUE}', redis.call('TIME')[1] + ARGV[3] + 1, ARGV[1])
{RELEASE}
{_COUNT}
redis.call('PUBLISH', '{JOB_EVENTS_CHANNEL}', ARGV[1])
return 1
"""
# Marks the job as due for the sweeper, in case the caller dies before it has deleted the job's files.
_DELETE = f"""
local status = redis.call('HGET', KEYS[1], 'status')
redis.call('UNLINK', KEYS[1])
if status == 'queued' or status == 'running' then {_COUNT} end
redis.call('ZADD', '{DUE}', 0, ARGV[1])
redis.call('SET', '{DELETED}', 1)
{RELEASE}
redis.call('PUBLISH', '{JOB_EVENTS_CHANNEL}', ARGV[1])
"""


class JobStore:
    def __init__(self, redis: Redis, retention_seconds: int) -> None:
        self._redis = redis
        self._retention = retention_seconds

    def create(self, spec: JobSpec, pipeline: Pipeline) -> None:
        """The record does not expire until its job has ended."""
        pipeline.hset(job_key(spec.id), mapping={"order": spec.model_dump_json(), "status": "queued"})
        pipeline.zadd(DUE, {spec.id: 0})

    def get(self, job_id: str, *, with_result: bool = True) -> Record | None:
        fields = ["order", "status", "progress", "error", "kept", "traits", "outcome", "result_chunks"]
        stored, status, progress, error, kept, traits, outcome, num_chunks, *first = self.read(
            job_id, [*fields, "result:0"] if with_result else fields
        )
        if stored is None:
            return None
        spec = JobSpec.from_stored(stored)
        result = first[0] if first else None
        if result and int(num_chunks) > 1:
            chunks = self.read(job_id, [f"result:{number}" for number in range(int(num_chunks))])
            if None in chunks:
                return None
            result = b"".join(chunks)
        return Record(
            spec,
            status.decode(),
            Progress.model_validate_json(progress) if progress else None,
            result,
            Problem.model_validate_json(error) if error else None,
            tuple(json.loads(kept or "[]")),
            tuple(json.loads(traits or "[]")),
            outcome.decode() if outcome else None,
        )

    def read(self, job_id: str, fields: Sequence[str]) -> list[Any]:
        """Each field's bytes, or None where it is missing."""
        return list(self._redis.hmget(job_key(job_id), fields))

    def write(self, job_id: str, fields: Fields) -> bool:
        """Like every write, false where the job has ended or is gone."""
        return bool(self._run(_WRITE, job_id, *chain(*fields.items())))

    def begin(self, job_id: str) -> tuple[JobSpec, int] | None:
        """Mark the job as running. Gives its spec, and which try this is."""
        begun = self._run(_BEGIN, job_id)
        return (JobSpec.from_stored(begun[0]), begun[1]) if begun else None

    def advance(self, job_id: str, progress: Progress) -> bool:
        return self.write(job_id, {"status": "running", "progress": progress.model_dump_json()})

    def finish(
        self,
        job_id: str,
        result: bytes,
        kept: Sequence[str],
        traits: Sequence[str] = (),
        counts: Counts = _NOTHING,
        outcome: str = "",
    ) -> bool:
        starts = range(0, len(result), CHUNK_BYTES)
        chunks = {f"result:{n}": result[start : start + CHUNK_BYTES] for n, start in enumerate(starts)}
        parts = {"kept": json.dumps(kept), "traits": json.dumps(traits), "outcome": outcome}
        return self._end(job_id, {"status": "done", **parts, "result_chunks": len(chunks), **chunks}, counts)

    def fail(self, job_id: str, problem: Problem, counts: Counts = _NOTHING) -> bool:
        error = problem.model_copy(update={"job": job_id})
        return self._end(job_id, {"status": "failed", "error": error.model_dump_json()}, counts)

    def exists(self, job_id: str) -> bool:
        return bool(self._redis.exists(job_key(job_id)))

    def expiry(self, job_id: str) -> datetime | None:
        """None until the job has ended."""
        left: Any = self._redis.ttl(job_key(job_id))
        return datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=left) if left >= 0 else None

    def delete(self, job_id: str, counts_if_unfinished: Counts = _NOTHING) -> None:
        self._run(_DELETE, job_id, job_id, json.dumps(counts_if_unfinished))

    def _end(self, job_id: str, fields: Fields, counts: Counts) -> bool:
        arguments = job_id, json.dumps(counts), self._retention, *chain(*fields.items())
        return bool(self._run(_END, job_id, *arguments))

    def _run(self, script: str, job_id: str, *arguments: Any) -> Any:
        return self._redis.eval(script, 1, job_key(job_id), *arguments)
