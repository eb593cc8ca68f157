"""Which workers are alive, judged by the age of their heartbeats on the store's clock."""

from typing import Any, Literal

from pydantic import BaseModel, Field
from redis import Redis

QueueName = Literal["quick", "cpu", "gpu"]

_FRESH_SECONDS = 5  # a worker whose heartbeat is older than this is taken for dead
_WORKERS = "tallytree:workers"
_HEARTBEATS = "tallytree:heartbeats"
# At `maxmemory`, Redis rejects a script unless its first write frees memory, so delete first.
_HEARTBEAT = """
redis.call('HDEL', KEYS[1], ARGV[1])
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('ZADD', KEYS[2], ARGV[3], ARGV[1])
"""


class WorkerInfo(BaseModel):
    """A live worker."""

    queue: QueueName
    host: str
    pid: int
    ready: bool = Field(description="False while it compiles its kernels.")


class WorkerRegistry:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def heartbeat(self, name: str, info: WorkerInfo) -> None:
        self._redis.eval(_HEARTBEAT, 2, _WORKERS, _HEARTBEATS, name, info.model_dump_json(), self._now())

    def remove(self, name: str) -> None:
        with self._redis.pipeline(transaction=False) as pipeline:
            pipeline.zrem(_HEARTBEATS, name)
            pipeline.hdel(_WORKERS, name)
            pipeline.execute()

    def live(self) -> list[WorkerInfo]:
        with self._redis.pipeline(transaction=False) as pipeline:
            pipeline.time()
            pipeline.zrange(_HEARTBEATS, 0, -1, withscores=True)
            pipeline.hgetall(_WORKERS)
            (seconds, microseconds), beats, infos = pipeline.execute()
        oldest = seconds + microseconds / 1e6 - _FRESH_SECONDS
        fresh = [name for name, beat in beats if beat >= oldest and name in infos]
        return [WorkerInfo.model_validate_json(infos[name]) for name in fresh]

    def live_queues(self) -> set[QueueName]:
        """The queues that have a worker, even one that is still starting."""
        return {info.queue for info in self.live()}

    def remove_dead(self) -> None:
        dead: list[Any] = self._redis.zrangebyscore(_HEARTBEATS, 0, self._now() - _FRESH_SECONDS)
        for name in dead:
            self.remove(name)

    def _now(self) -> float:
        seconds, microseconds = self._redis.time()
        return seconds + microseconds / 1e6
