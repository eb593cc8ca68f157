"""Which workers live, judged by the age of their heartbeats on the store's clock."""

from typing import Any, Literal

from pydantic import BaseModel, Field
from redis import Redis

QueueName = Literal["quick", "cpu", "gpu"]

FRESH_SECONDS = 5
_WORKERS = "tallytree:workers"
_HEARTBEATS = "tallytree:heartbeats"
# A full store allows a write that follows a removal.
_BEAT = """
redis.call('HDEL', KEYS[1], ARGV[1])
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('ZADD', KEYS[2], ARGV[3], ARGV[1])
"""


class Member(BaseModel):
    """A live worker."""

    queue: QueueName
    host: str
    pid: int
    ready: bool = Field(description="False while it compiles its kernels.")


class Roster:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def beat(self, name: str, member: Member) -> None:
        self._redis.eval(_BEAT, 2, _WORKERS, _HEARTBEATS, name, member.model_dump_json(), self._now())

    def leave(self, name: str) -> None:
        with self._redis.pipeline(transaction=False) as pipeline:
            pipeline.zrem(_HEARTBEATS, name)
            pipeline.hdel(_WORKERS, name)
            pipeline.execute()

    def live(self) -> list[Member]:
        with self._redis.pipeline(transaction=False) as pipeline:
            pipeline.time()
            pipeline.zrange(_HEARTBEATS, 0, -1, withscores=True)
            pipeline.hgetall(_WORKERS)
            (seconds, microseconds), beats, members = pipeline.execute()
        oldest = seconds + microseconds / 1e6 - FRESH_SECONDS
        fresh = [name for name, beat in beats if beat >= oldest and name in members]
        return [Member.model_validate_json(members[name]) for name in fresh]

    def attended(self) -> set[QueueName]:
        """The queues that have a worker, even one that is still starting."""
        return {member.queue for member in self.live()}

    def drop_dead(self) -> None:
        dead: list[Any] = self._redis.zrangebyscore(_HEARTBEATS, 0, self._now() - FRESH_SECONDS)
        for name in dead:
            self.leave(name)

    def _now(self) -> float:
        seconds, microseconds = self._redis.time()
        return seconds + microseconds / 1e6
