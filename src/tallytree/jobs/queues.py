"""The three rq queues, and which of them a job belongs on.

The rq job is only a ticket with the job's id. A worker's dequeue moves it to the queue's intermediate
list, where it stays, under a lease, until the job has ended. A ticket there with no lease was abandoned.
"""

from collections.abc import Collection
from typing import Any, get_args

from redis import Redis
from redis.client import Pipeline
from rq import Queue
from rq.job import Job
from rq.serializers import JSONSerializer

from tallytree.jobs.record import Order
from tallytree.jobs.worker_registry import FRESH_SECONDS, QueueName
from tallytree.limits import MIB

QUEUE_NAMES: tuple[QueueName, ...] = get_args(QueueName)
# Any format of this size is read in a fraction of a second.
QUICK_UPLOAD_BYTES = MIB

# Only the one who takes a ticket off its list puts it on another, so it is never doubled.
_MOVE = """
if redis.call('LREM', KEYS[1], 1, ARGV[1]) == 0 or redis.call('EXISTS', KEYS[3]) == 0 then return end
redis.call('HSET', KEYS[3], 'origin', ARGV[2])
redis.call(ARGV[3], KEYS[2], ARGV[1])
"""
# A full store allows a write that follows a removal.
_HOLD = f"redis.call('DEL', KEYS[1]) redis.call('SET', KEYS[1], 1, 'EX', {FRESH_SECONDS})"


def choose_queue(order: Order, attended: Collection[QueueName], *, long: bool = False) -> QueueName:
    """The best queue that has a worker. `long` says that the job is long, however small its upload."""
    if order.backend == "cuda":
        return "gpu"
    preferred: list[QueueName] = ["cpu", "gpu"] if order.backend == "cpu" else ["gpu", "cpu"]
    if order.upload_bytes <= QUICK_UPLOAD_BYTES and not long:
        preferred.insert(0, "quick")
    return next((name for name in preferred if name in attended), "cpu")


def _lease(job_id: str) -> str:
    return f"tallytree:lease:{job_id}"


class Queues:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._queues = {name: Queue(name, redis, serializer=JSONSerializer) for name in QUEUE_NAMES}

    def __getitem__(self, name: QueueName) -> Queue:
        return self._queues[name]

    def enqueue(self, order: Order, name: QueueName, pipeline: Pipeline) -> None:
        self[name].enqueue_call(order.kind, job_id=order.id, pipeline=pipeline)

    def withdraw(self, job_id: str) -> None:
        with self._redis.pipeline(transaction=False) as pipeline:
            for queue in self._queues.values():
                queue.remove(job_id, pipeline)
            pipeline.delete(Job.key_for(job_id))
            pipeline.execute()

    def hold(self, job_id: str) -> None:
        """Take or renew the lease on a dequeued ticket."""
        self._redis.eval(_HOLD, 1, _lease(job_id))

    def settle(self, job_id: str, name: QueueName) -> None:
        """Discard a dequeued ticket, now that its job has ended."""
        with self._redis.pipeline(transaction=False) as pipeline:
            pipeline.lrem(self[name].intermediate_queue_key, 1, job_id)
            pipeline.delete(Job.key_for(job_id), _lease(job_id))
            pipeline.execute()

    def requeue(self, job_id: str, name: QueueName, to: QueueName) -> None:
        """Give up a dequeued ticket: to the front of its own queue, or the back of another."""
        self._redis.delete(_lease(job_id))
        self._move(job_id, self[name].intermediate_queue_key, to, "LPUSH" if to == name else "RPUSH")

    def reroute(self, job_id: str, name: QueueName, to: QueueName) -> None:
        """Move a waiting ticket to another queue."""
        self._move(job_id, self[name].key, to, "RPUSH")

    def abandoned(self) -> set[tuple[str, QueueName]]:
        """Dequeued tickets with no lease. One that was dequeued this instant is among them."""
        found = set()
        for name, queue in self._queues.items():
            ids = queue.intermediate_queue.get_job_ids()
            leases: list[Any] = self._redis.mget([_lease(job_id) for job_id in ids]) if ids else []
            found |= {(job_id, name) for job_id, lease in zip(ids, leases, strict=True) if not lease}
        return found

    def _move(self, job_id: str, from_key: str, to: QueueName, push: str) -> None:
        self._redis.eval(_MOVE, 3, from_key, self[to].key, Job.key_for(job_id), job_id, to, push)
