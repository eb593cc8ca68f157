"""Everything that the API and the workers share, behind one set of settings."""

import time
from http import HTTPStatus
from typing import Any

from redis import RedisError
from redis.client import Pipeline

from tallytree.jobs.admission import Admission
from tallytree.jobs.clock import Clock
from tallytree.jobs.connection import Role, connect
from tallytree.jobs.counters import counts_of
from tallytree.jobs.files import FileStore
from tallytree.jobs.index import JobIndex, idempotency_entry
from tallytree.jobs.keys import DUE, job_key
from tallytree.jobs.problem import Problem
from tallytree.jobs.queues import Queues, choose_queue
from tallytree.jobs.record import JobSpec, Record
from tallytree.jobs.settings import Settings
from tallytree.jobs.shares import Shares
from tallytree.jobs.store import JobStore
from tallytree.jobs.worker_registry import WorkerRegistry


def _queries(job_id: str) -> str:
    """The ids of the queries about a job, by when each was last asked."""
    return f"tallytree:questions:{job_id}"


class Context:
    def __init__(self, settings: Settings, role: Role = "api") -> None:
        self.settings = settings
        self.redis = connect(settings, role)
        self.clock = Clock(self.redis)
        self.jobs = JobStore(self.redis, self.clock, settings.retention_seconds)
        self.admission = Admission(self.redis, self.clock, settings)
        self.index = JobIndex(self.redis)
        self.shares = Shares(self.redis)
        self.queues = Queues(self.redis, settings.lease_seconds)
        self.worker_registry = WorkerRegistry(self.redis)
        self.files = FileStore(settings.files_location)
        self.errors: tuple[type[Exception], ...] = (RedisError, *self.files.errors)  # of either store

    def submit(self, spec: JobSpec) -> bool:
        """Record and queue, in one step, a job whose upload is in the file store.

        False where another job has its idempotency key.
        """
        queue = choose_queue(spec, self.worker_registry.recent_queues())
        watched = [idempotency_entry(spec.idempotency_key)] if spec.idempotency_key else []

        def add(pipeline: Pipeline) -> None:
            if watched and pipeline.exists(*watched):
                return
            pipeline.multi()
            self.queues.enqueue(spec, queue, pipeline)
            self.jobs.create(spec, pipeline)
            self.index.add(spec, pipeline)

        return bool(self.redis.transaction(add, *watched))

    def find_by_key(self, idempotency_key: str) -> Record | None:
        if (job_id := self.index.job_id_for_key(idempotency_key)) is None:
            return None
        if (record := self.jobs.get(job_id)) is None:  # it has just expired
            self.index.remove(job_id)
        return record

    def ask(self, spec: JobSpec) -> Record | None:
        """The query's record. It is queued unless it was asked before. None where its job is gone."""
        about = spec.about
        assert about
        earlier = self.jobs.get(spec.id)
        if earlier and earlier.error and earlier.error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            self.delete(spec.id)  # another try may fare better
        self.admission.admit(spec, 0)
        live_queues = self.worker_registry.live_queues()
        if spec.backend == "cuda" and "gpu" not in live_queues:
            spec = spec.model_copy(update={"backend": "auto"})

        def add(pipeline: Pipeline) -> None:
            if not pipeline.exists(job_key(about)):
                return
            is_new = not pipeline.exists(job_key(spec.id))
            pipeline.multi()
            pipeline.zadd(_queries(about), {spec.id: time.time()})
            if is_new:
                self.queues.enqueue(spec, choose_queue(spec, live_queues), pipeline)
                self.jobs.create(spec, pipeline)

        self.redis.transaction(add, job_key(about), job_key(spec.id))
        for stale in self._query_ids(about, -self.settings.max_answers - 1):
            record = self.jobs.get(stale)
            if record is None or record.ended:
                self.delete(stale)
                self.redis.zrem(_queries(about), stale)
        return self.jobs.get(spec.id)

    def fail_queued(self, spec: JobSpec, problem: Problem) -> None:
        """Fail a job that is waiting."""
        self.jobs.end(self.jobs.failed(spec.id, problem, counts_of(spec, "failed")))
        self.queues.remove(spec.id)

    def cancel(self, record: Record) -> None:
        """Delete a job at its owner's wish. It counts as cancelled unless it had ended.

        The files go first where no worker would miss them. So a job whose files cannot be deleted is still
        there to be deleted again.
        """
        if record.ended:
            for each in (*self._query_ids(record.spec.id), record.spec.id):
                self.files.delete(each)
        self.jobs.delete(record.spec.id, counts_of(record.spec, "cancelled"))
        self.delete(record.spec.id)

    def delete(self, job_id: str) -> None:
        """Remove all that a job stored. A worker that is running it notices, and stops."""
        self.jobs.delete(job_id)
        self.queues.remove(job_id)
        self.index.remove(job_id)
        self.shares.withdraw(job_id)
        for query in self._query_ids(job_id):
            self.delete(query)
        self.redis.delete(_queries(job_id))
        self.files.delete(job_id)
        self.redis.zrem(DUE, job_id)

    def _query_ids(self, job_id: str, last: int = -1) -> list[str]:
        ids: list[Any] = self.redis.zrange(_queries(job_id), 0, last)
        return [query.decode() for query in ids]
