"""The three rq queues, and which of them a job belongs on.

A queue entry is an rq job that holds only the job's id. Dequeuing moves it to the queue's intermediate list,
where it stays until the job has ended. One worker holds it and keeps renewing its lease, so an entry in that
list with no lease has lost its worker. Each change of hands is one script, and only this module knows how rq
lays out an entry.
"""

from collections.abc import Collection
from typing import Any, get_args

from redis import Redis
from redis.client import Pipeline
from rq import Queue
from rq.job import Job
from rq.results import Result
from rq.serializers import JSONSerializer

from tallytree.jobs.keys import job_key
from tallytree.jobs.record import JobSpec
from tallytree.jobs.store import BEGIN, END, PUT_BACK, Ending
from tallytree.jobs.worker_registry import QueueName
from tallytree.limits import MIB

QUEUE_NAMES: tuple[QueueName, ...] = get_args(QueueName)
# Any format of this size is read in a fraction of a second.
QUICK_UPLOAD_BYTES = MIB

# KEYS[1] is the job's record. `holder` is the worker that has the entry, or nothing.
_NAMES = """
local entry, lease, waiting, taken, started, failed, results, next_queue = unpack(KEYS, 2)
local id, worker, seconds, to, lost_try = unpack(ARGV)
local holder = redis.call('HGET', entry, 'worker_name') or ''
"""
_IF_HELD = "if holder ~= worker then return false end"
# At `maxmemory`, Redis rejects a script unless its first write frees memory, so delete first.
# rq gives up on a started job when its score has passed, which leaves our own recovery two seconds.
_LEASE = """
redis.call('DEL', lease)
redis.call('SET', lease, worker, 'EX', seconds)
redis.call('HSET', entry, 'worker_name', worker, 'status', 'started')
redis.call('ZADD', started, redis.call('TIME')[1] + seconds + 2, id .. ':' .. worker)
"""
_LET_GO = """
redis.call('DEL', lease, results)
redis.call('LREM', taken, 1, id)
redis.call('ZREM', started, id .. ':' .. holder)
redis.call('ZREM', failed, id)
"""
_QUEUE_AGAIN = f"""{_LET_GO}
if redis.call('EXISTS', entry) == 0 then return end
redis.call('HSET', entry, 'worker_name', '', 'status', 'queued', 'origin', to)
redis.call(next_queue == waiting and 'LPUSH' or 'RPUSH', next_queue, id)
{PUT_BACK}
"""
_IF_UNLEASED = "if redis.call('EXISTS', lease) == 1 or not redis.call('LPOS', taken, id) then return end"
_DISCARD = f"{_LET_GO} redis.call('DEL', entry)"
_TAKE = f"""{_IF_UNLEASED}
if holder ~= '' then return end
local begun = redis.call('EXISTS', entry) == 1 and (function() {BEGIN} end)()
if begun then {_LEASE} else {_DISCARD} end
return begun
"""
_RENEW = f"{_IF_HELD} {_LEASE} return 1"
_END = f"{_IF_HELD} {_DISCARD} local ARGV = {{unpack(ARGV, 6)}} {END}"
_REMOVE = f"redis.call('LREM', waiting, 1, id) {_DISCARD}"
_REQUEUE = f"{_IF_HELD} {_QUEUE_AGAIN} return 1"
# A worker that has just dequeued the entry may lose it so. It then fails to take it, and dequeues it again.
_RECOVER = f"{_IF_UNLEASED} {_QUEUE_AGAIN} return was_running"
_REROUTE = """
if redis.call('LREM', waiting, 1, id) == 0 or redis.call('EXISTS', entry) == 0 then return end
redis.call('HSET', entry, 'origin', to)
redis.call('RPUSH', next_queue, id)
"""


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

    def dequeue(self, name: QueueName, seconds: float) -> str | None:
        """The id of the next job, or None where none comes in that time. `take` it at once."""
        queue = self[name]
        found: Any = self._redis.blmove(queue.key, queue.intermediate_queue_key, seconds)  # type: ignore[arg-type]
        return found.decode() if found else None

    def take(self, job_id: str, name: QueueName, worker: str) -> tuple[JobSpec, int] | None:
        """Hold a dequeued entry, and mark its job as running. Gives its spec, and which try this is.

        None where the job has ended, or the entry has gone back to its queue or to another worker.
        """
        begun = self._run(_TAKE, job_id, name, worker)
        return (JobSpec.from_stored(begun[0]), begun[1]) if begun else None

    def renew(self, job_id: str, name: QueueName, worker: str) -> bool:
        """False where the worker no longer holds the entry. The next two then change nothing either."""
        return bool(self._run(_RENEW, job_id, name, worker))

    def end(self, job_id: str, name: QueueName, worker: str, ending: Ending) -> bool:
        """End the job and discard its entry. False too where the job had ended, or is gone."""
        return bool(self._run(_END, job_id, name, worker, ending=ending))

    def requeue(self, job_id: str, name: QueueName, worker: str, to: QueueName, *, lost_try: bool) -> bool:
        """Put the job back: at the front of its own queue, or the back of another."""
        return bool(self._run(_REQUEUE, job_id, name, worker, to, lost_try))

    def unleased(self) -> list[tuple[str, QueueName]]:
        """The id and the queue of each entry that was dequeued and has no lease."""
        return [
            (job_id, name)
            for name in QUEUE_NAMES
            for job_id in self[name].intermediate_queue.get_job_ids()
            if not self._redis.exists(_lease_key(job_id))
        ]

    def recover(self, unleased: list[tuple[str, QueueName]]) -> list[str]:
        """Put back each of these entries that still has no lease. Gives the jobs that were running."""
        return [job_id for job_id, name in unleased if self._run(_RECOVER, job_id, name)]

    def reroute(self, job_id: str, name: QueueName, to: QueueName) -> None:
        """Move a waiting entry to another queue."""
        self._run(_REROUTE, job_id, name, to=to)

    def remove(self, job_id: str) -> None:
        """Discard the entry, wherever it is."""
        origin: Any = self._redis.hget(Job.key_for(job_id), "origin")
        if origin:
            self._run(_REMOVE, job_id, origin.decode())

    def _run(
        self,
        script: str,
        job_id: str,
        name: QueueName,
        worker: str = "",
        to: QueueName | None = None,
        lost_try: bool = True,
        ending: Ending = (),
    ) -> Any:
        queue, to = self[name], to or name
        keys = [
            job_key(job_id),
            Job.key_for(job_id),
            _lease_key(job_id),
            queue.key,
            queue.intermediate_queue_key,
        ]
        keys += [
            queue.started_job_registry.key,
            queue.failed_job_registry.key,
            Result.get_key(job_id),  # type: ignore[no-untyped-call]
            self[to].key,
        ]
        arguments = job_id, worker, self._lease_seconds, to, int(lost_try), *ending
        return self._redis.eval(_NAMES + script, len(keys), *keys, *arguments)
