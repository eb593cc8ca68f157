"""Finds jobs by their owner, or by their idempotency key."""

import json
from collections.abc import Iterator
from typing import Any

from redis import Redis
from redis.client import Pipeline

from tallytree.jobs.record import JobSpec

# The index keys of each job, so that they can be removed after its record has expired.
_ENTRIES = "tallytree:entries"
_BATCH = 500

_REMOVE = f"""
local entry = redis.call('HGET', '{_ENTRIES}', ARGV[1])
if not entry then return end
local list, cursor, key = unpack(cjson.decode(entry))
redis.call('ZREM', list, cursor)
if key and redis.call('GET', key) == ARGV[1] then redis.call('DEL', key) end
redis.call('HDEL', '{_ENTRIES}', ARGV[1])
"""


def idempotency_entry(idempotency_key: str) -> str:
    return f"tallytree:claim:{idempotency_key}"


def _list_key(owner: str | None, kind: str) -> str:
    return f"tallytree:list:{kind}:{owner or ''}"


class JobIndex:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def add(self, spec: JobSpec, pipeline: Pipeline) -> None:
        cursor = f"{spec.created:%Y%m%d%H%M%S%f}-{spec.id}"
        entry = [_list_key(spec.owner, spec.kind), cursor]
        pipeline.zadd(entry[0], {cursor: 0})
        if spec.idempotency_key:
            entry.append(idempotency_entry(spec.idempotency_key))
            pipeline.set(entry[-1], spec.id)
        pipeline.hset(_ENTRIES, spec.id, json.dumps(entry))

    def remove(self, job_id: str) -> None:
        self._redis.eval(_REMOVE, 0, job_id)

    def job_id_for_key(self, idempotency_key: str) -> str | None:
        """The id of the job that was made with this key."""
        found: Any = self._redis.get(idempotency_entry(idempotency_key))
        return found.decode() if found else None

    def newest_first(self, owner: str | None, kind: str, after: str) -> Iterator[tuple[str, str]]:
        """Each job's id, and the `after` that goes on from it."""
        while True:
            newest = f"({after}" if after else "+"
            found: list[Any] = self._redis.zrevrangebylex(_list_key(owner, kind), newest, "-", 0, _BATCH)
            for after in map(bytes.decode, found):
                yield after.partition("-")[2], after
            if len(found) < _BATCH:
                return
