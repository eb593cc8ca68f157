"""Job records in Redis.

A job is one hash, so it is deleted in one step. Every write first checks that the hash is
there and that the job has not ended. So a deleted job stays deleted, and a second run changes nothing.

At `maxmemory`, Redis rejects a script unless its first write frees memory. The scripts that begin, end and
delete a job therefore delete something first, so that jobs still end in a full store, and it can be emptied.
The hash's field `order` holds the `JobSpec`.
"""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import Any, NamedTuple

from redis import Redis
from redis.client import Pipeline

from tallytree.jobs.admission import RELEASE
from tallytree.jobs.clock import Clock
from tallytree.jobs.counters import COUNTERS, Counts
from tallytree.jobs.keys import DELETED, DUE, JOB_EVENTS_CHANNEL, job_key
from tallytree.jobs.problem import Problem
from tallytree.jobs.record import JobSpec, Progress, Record
from tallytree.limits import MIB
from tallytree.stored_format import with_current_names

CHUNK_BYTES = MIB
# The sweeper leaves a deletion to its caller for this long. Else it could undo a query that is asked again.
_DELETION_SECONDS = 10

Fields = Mapping[str, bytes | str | int]

# The job's id, its counts, when it expires, and then its last fields, each name before its value.
Ending = Sequence[bytes | str | float]

_NOTHING: Counts = {}

_IF_UNFINISHED = """
local status = redis.call('HGET', KEYS[1], 'status')
if status ~= 'queued' and status ~= 'running' then return false end
"""
_CLEAR_PROGRESS = _IF_UNFINISHED + "redis.call('HDEL', KEYS[1], 'progress')"
# Lua that marks a job as running. It gives its spec, and which try this is.
BEGIN = f"""{_CLEAR_PROGRESS}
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
# Lua that takes an `Ending` as its arguments.
END = f"""{_CLEAR_PROGRESS}
redis.call('HSET', KEYS[1], 'expires', ARGV[3], unpack(ARGV, 4))
if redis.call('HGET', KEYS[1], 'status') == 'failed' then
    for _, field in ipairs(redis.call('HKEYS', KEYS[1])) do
        if string.find(field, ':') then redis.call('HDEL', KEYS[1], field) end  -- a chunk of some part
    end
end
redis.call('ZADD', '{DUE}', ARGV[3], ARGV[1])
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
redis.call('ZADD', '{DUE}', ARGV[3], ARGV[1])
redis.call('SET', '{DELETED}', 1)
{RELEASE}
redis.call('PUBLISH', '{JOB_EVENTS_CHANNEL}', ARGV[1])
"""


class Times(NamedTuple):
    """By the `Clock`."""

    queued: float
    expires: float | None  # None until the job has ended


class JobStore:
    def __init__(self, redis: Redis, clock: Clock, retention_seconds: int) -> None:
        self._clock = clock
        self._redis = redis
        self._retention = retention_seconds

    def create(self, spec: JobSpec, pipeline: Pipeline) -> None:
        state: dict[Any, Any] = {"status": "queued", "queued": self._clock.now()}
        pipeline.hset(job_key(spec.id), "order", spec.model_dump_json(), state)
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
            with_current_names(result) if result and spec.kind == "election" else result,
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

    def advance(self, job_id: str, progress: Progress) -> bool:
        return self.write(job_id, {"status": "running", "progress": progress.model_dump_json()})

    def done(self, job_id: str, result: bytes, fields: Fields, counts: Counts = _NOTHING) -> Ending:
        """`fields` are those that `get` reads, and any small parts."""
        starts = range(0, len(result), CHUNK_BYTES)
        chunks = {f"result:{n}": result[start : start + CHUNK_BYTES] for n, start in enumerate(starts)}
        return self._ending(
            job_id, {"status": "done", **fields, "result_chunks": len(chunks), **chunks}, counts
        )

    def failed(self, job_id: str, problem: Problem, counts: Counts = _NOTHING) -> Ending:
        error = problem.model_copy(update={"job": job_id})
        return self._ending(job_id, {"status": "failed", "error": error.model_dump_json()}, counts)

    def end(self, ending: Ending) -> bool:
        """For a job that no worker holds. A worker ends its job through `Queues.end`."""
        return bool(self._run(END, str(ending[0]), *ending))

    def exists(self, job_id: str) -> bool:
        return bool(self._redis.exists(job_key(job_id)))

    def times(self, ids: Sequence[str]) -> list[Times | None]:
        """None for a job that is gone."""
        with self._redis.pipeline(transaction=False) as pipeline:
            for job_id in ids:
                pipeline.hmget(job_key(job_id), ["status", "queued", "expires"])
                pipeline.ttl(job_key(job_id))
            replies = pipeline.execute()
        now, found = self._clock.now(), []
        for (status, queued, expires), ttl in zip(replies[::2], replies[1::2], strict=True):
            if ttl >= 0:  # before format 3, the store itself let a record expire
                expires = now + ttl + 1
            found.append(Times(float(queued or 0), expires and float(expires)) if status else None)
        return found

    def expiry(self, job_id: str) -> datetime | None:
        """None until the job has ended."""
        [times] = self.times([job_id])
        if not (times and times.expires):
            return None
        left = timedelta(seconds=times.expires - self._clock.now())
        return (datetime.now(UTC) + left).replace(microsecond=0)

    def delete(self, job_id: str, counts_if_unfinished: Counts = _NOTHING) -> None:
        due = self._clock.now() + _DELETION_SECONDS
        self._run(_DELETE, job_id, job_id, json.dumps(counts_if_unfinished), due)

    def _ending(self, job_id: str, fields: Fields, counts: Counts) -> Ending:
        return job_id, json.dumps(counts), self._clock.now() + self._retention, *chain(*fields.items())

    def _run(self, script: str, job_id: str, *arguments: Any) -> Any:
        return self._redis.eval(script, 1, job_key(job_id), *arguments)
