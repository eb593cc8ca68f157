"""The three rq queues, and which of them a job belongs on.

A queue entry is an rq job that holds only the job's id. Dequeuing moves it to the queue's intermediate list,
where it stays until the job has ended. The worker keeps renewing a lease on it, so an entry in that list with
no lease has lost its worker.
"""

from collections.abc import Collection
from typing import Any, get_args

from redis import Redis
from redis.client import Pipeline
from rq import Queue
from rq.job import Job
from rq.serializers import JSONSerializer

from tallytree.jobs.record import JobSpec
from tallytree.jobs.worker_registry import QueueName
from tallytree.limits import MIB

QUEUE_NAMES: tuple[QueueName, ...] = get_args(QueueName)
# Any format of this size is read in a fraction of a second.
QUICK_UPLOAD_BYTES = MIB

# Only the caller that removes an entry from its list adds it to another, so it is never queued twice.
_MOVE = """
if redis.call('LREM', KEYS[1], 1, ARGV[1]) == 0 or redis.call('EXISTS', KEYS[3]) == 0 then return end
redis.call('HSET', KEYS[3], 'origin', ARGV[2])
redis.call(ARGV[3], KEYS[2], ARGV[1])
"""
# At `maxmemory`, Redis rejects a script unless its first write frees memory, so delete first.
_LEASE = "redis.call('DEL', KEYS[1]) redis.call('SET', KEYS[1], 1, 'EX', ARGV[1])"


def choose_queue(spec: JobSpec, live_queues: Collection[QueueName], *, long: bool = False) -> QueueName:
    """The best queue that has a worker. `long` says that the job is long, however small its upload."""
    if spec.backend == "cuda":
        return "gpu"
    preferred: list[QueueName] = ["cpu", "gpu"] if spec.backend == "cpu" else ["gpu", "cpu"]
    if spec.upload_bytes <= QUICK_UPLOAD_BYTES and not long:
        preferred.insert(0, "quick")
    return next((name for name in preferred if name in live_queues), "cpu")


def _lease_key(job_id: str) -> str:
    return f"tallytree:lease:{job_id}"


class Queues:
    def __init__(self, redis: Redis, lease_seconds: int) -> None:
        self._redis = redis
        self._lease_seconds = lease_seconds
        self._queues = {name: Queue(name, redis, serializer=JSONSerializer) for name in QUEUE_NAMES}

    def __getitem__(self, name: QueueName) -> Queue:
        return self._queues[name]

    def enqueue(self, spec: JobSpec, name: QueueName, pipeline: Pipeline) -> None:
        self[name].enqueue_call(spec.kind, job_id=spec.id, pipeline=pipeline)

    def remove(self, job_id: str) -> None:
        with self._redis.pipeline(transaction=False) as pipeline:
            for queue in self._queues.values():
                queue.remove(job_id, pipeline)
            pipeline.delete(Job.key_for(job_id))
            pipeline.execute()

    def lease(self, job_id: str) -> None:
        """Take or renew the lease on a dequeued entry."""
        self._redis.eval(_LEASE, 1, _lease_key(job_id), self._lease_seconds)

    def acknowledge(self, job_id: str, name: QueueName) -> None:
        """Discard a dequeued entry, now that its job has ended."""
        with self._redis.pipeline(transaction=False) as pipeline:
            pipeline.lrem(self[name].intermediate_queue_key, 1, job_id)
            pipeline.delete(Job.key_for(job_id), _lease_key(job_id))
            pipeline.execute()

    def requeue(self, job_id: str, name: QueueName, to: QueueName) -> None:
        """Put back a dequeued entry: to the front of its own queue, or the back of another."""
        self._redis.delete(_lease_key(job_id))
        self._move(job_id, self[name].intermediate_queue_key, to, "LPUSH" if to == name else "RPUSH")

    def reroute(self, job_id: str, name: QueueName, to: QueueName) -> None:
        """Move a waiting entry to another queue."""
        self._move(job_id, self[name].key, to, "RPUSH")

    def abandoned(self) -> set[tuple[str, QueueName]]:
        """Dequeued entries with no lease, including any whose worker is just about to take one."""
        found = set()
        for name, queue in self._queues.items():
            ids = queue.intermediate_queue.get_job_ids()
            leases: list[Any] = self._redis.mget([_lease_key(job_id) for job_id in ids]) if ids else []
            found |= {(job_id, name) for job_id, lease in zip(ids, leases, strict=True) if not lease}
        return found

    def _move(self, job_id: str, from_key: str, to: QueueName, push: str) -> None:
        self._redis.eval(_MOVE, 3, from_key, self[to].key, Job.key_for(job_id), job_id, to, push)
