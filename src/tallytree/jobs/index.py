"""The ways to a job other than its id: its owner's list, and its idempotency key."""

import json
from typing import Any

from redis import Redis
from redis.client import Pipeline

from tallytree.jobs.record import Order

# Where each job is entered, which is still needed once its record has expired.
_ENTRIES = "tallytree:entries"

_REMOVE = f"""
local entry = redis.call('HGET', '{_ENTRIES}', ARGV[1])
if not entry then return end
local list, cursor, claim = unpack(cjson.decode(entry))
redis.call('ZREM', list, cursor)
if claim and redis.call('GET', claim) == ARGV[1] then redis.call('DEL', claim) end
redis.call('HDEL', '{_ENTRIES}', ARGV[1])
"""


def claim_key(idempotency_key: str) -> str:
    return f"tallytree:claim:{idempotency_key}"


def _list_key(owner: str | None, kind: str) -> str:
    return f"tallytree:list:{kind}:{owner or ''}"


class Catalog:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def enter(self, order: Order, pipeline: Pipeline) -> None:
        cursor = f"{order.created:%Y%m%d%H%M%S%f}-{order.id}"
        entry = [_list_key(order.owner, order.kind), cursor]
        pipeline.zadd(entry[0], {cursor: 0})
        if order.idempotency_key:
            entry.append(claim_key(order.idempotency_key))
            pipeline.set(entry[-1], order.id)
        pipeline.hset(_ENTRIES, order.id, json.dumps(entry))

    def remove(self, job_id: str) -> None:
        self._redis.eval(_REMOVE, 0, job_id)

    def claimant(self, idempotency_key: str) -> str | None:
        """The id of the job that was made with this key."""
        found: Any = self._redis.get(claim_key(idempotency_key))
        return found.decode() if found else None

    def page(
        self, owner: str | None, kind: str, after: str | None, limit: int
    ) -> tuple[list[str], str | None]:
        """Job ids, newest first, and the `after` of the next page where there is one."""
        newest = f"({after}" if after else "+"
        found: list[Any] = self._redis.zrevrangebylex(_list_key(owner, kind), newest, "-", 0, limit + 1)
        cursors = [cursor.decode() for cursor in found[:limit]]
        return [cursor.partition("-")[2] for cursor in cursors], cursors[-1] if found[limit:] else None
