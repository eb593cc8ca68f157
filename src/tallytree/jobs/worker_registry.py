"""Which workers are alive. This is rq's own list of workers, so `rq info` shows the same."""

import os
import socket
from time import monotonic
from typing import Any, Literal, NamedTuple, get_args

from redis import Redis
from rq import Queue, Worker
from rq.serializers import JSONSerializer
from rq.worker_registration import clean_worker_registry

QueueName = Literal["quick", "cpu", "gpu"]
State = Literal["started", "idle", "busy", "suspended"]

_FRESH_SECONDS = 5  # a worker whose heartbeat is older than this is taken for dead
_RECENT_SECONDS = 0.1


class WorkerInfo(NamedTuple):
    """A live worker."""

    queue: QueueName
    host: str
    pid: int
    ready: bool  # false while it compiles its kernels


class WorkerRegistry:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._recent: set[QueueName] = set()
        self._recent_until = 0.0

    def live(self) -> list[WorkerInfo]:
        """`Worker.all` gives the same, with two round trips for each worker."""
        keys: Any = self._redis.smembers(Worker.redis_workers_keys)
        with self._redis.pipeline(transaction=False) as pipeline:
            for key in keys:
                pipeline.hmget(key, ["queues", "hostname", "pid", "state"])
            rows = [[field.decode() for field in row] for row in pipeline.execute() if None not in row]
        return [
            WorkerInfo(queue, host, int(pid), state != "started")
            for queue, host, pid, state in rows
            if queue in get_args(QueueName)
        ]

    def live_queues(self) -> set[QueueName]:
        """The queues that have a worker, even one that is still starting."""
        return {info.queue for info in self.live()}

    def recent_queues(self) -> set[QueueName]:
        """The same as of a moment ago, which does for routing: a job on a deserted queue is moved."""
        if monotonic() > self._recent_until:
            self._recent, self._recent_until = self.live_queues(), monotonic() + _RECENT_SECONDS
        return self._recent


class Registration:
    """This process's place in the list."""

    def __init__(self, queue: Queue) -> None:
        self._queue, self._redis = queue, queue.connection
        # With a longer `worker_ttl`, rq would raise the connection's timeout to minutes.
        self._worker = Worker(
            [queue], connection=self._redis, serializer=JSONSerializer, worker_ttl=1, prepare_for_work=False
        )
        self._worker.hostname, self._worker.pid = socket.gethostname(), os.getpid()
        self.name = self._worker.name

    def heartbeat(self, state: State, num_done: int, num_failed: int) -> None:
        worker = self._worker
        if not self._redis.hexists(worker.key, "queues"):  # this is the first, or the last was too long ago
            self._redis.delete(worker.key)
            worker.register_birth()  # type: ignore[no-untyped-call]
            clean_worker_registry(self._queue)
        with self._redis.pipeline() as pipeline:
            worker.set_state(state, pipeline)
            pipeline.hset(
                worker.key, mapping={"successful_job_count": num_done, "failed_job_count": num_failed}
            )
            worker.heartbeat(_FRESH_SECONDS, pipeline)
            pipeline.execute()

    def leave(self) -> None:
        self._worker.register_death()  # type: ignore[no-untyped-call]
