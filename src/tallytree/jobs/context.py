"""Everything that the API and the workers share, behind one set of settings."""

import time
from http import HTTPStatus
from typing import Any

from redis import RedisError
from redis.client import Pipeline

from tallytree.jobs.admission import Backlog
from tallytree.jobs.connection import connect
from tallytree.jobs.counters import counts_of
from tallytree.jobs.files import FileStore
from tallytree.jobs.index import Catalog, claim_key
from tallytree.jobs.keys import DUE, job_key
from tallytree.jobs.problem import Problem
from tallytree.jobs.queues import Queues, choose_queue
from tallytree.jobs.record import Order, Record
from tallytree.jobs.settings import Settings
from tallytree.jobs.store import JobStore
from tallytree.jobs.worker_registry import Roster


def _questions(job_id: str) -> str:
    """The ids of the questions about a job, by when each was last asked."""
    return f"tallytree:questions:{job_id}"


class Depot:
    def __init__(self, settings: Settings, *, patient: bool = False) -> None:
        self.settings = settings
        self.redis = connect(settings, patient=patient)
        self.jobs = JobStore(self.redis, settings.retention_seconds)
        self.backlog = Backlog(self.redis, settings)
        self.catalog = Catalog(self.redis)
        self.queues = Queues(self.redis)
        self.roster = Roster(self.redis)
        self.files = FileStore(settings.files_location)
        self.errors: tuple[type[Exception], ...] = (RedisError, *self.files.errors)  # of either store

    def submit(self, order: Order) -> bool:
        """Record and queue, in one step, a job whose upload is in the file store.

        False where another job has its idempotency key.
        """
        queue = choose_queue(order, self.roster.attended())
        claims = [claim_key(order.idempotency_key)] if order.idempotency_key else []

        def add(pipeline: Pipeline) -> None:
            if claims and pipeline.exists(*claims):
                return
            pipeline.multi()
            self.queues.enqueue(order, queue, pipeline)
            self.jobs.create(order, pipeline)
            self.catalog.enter(order, pipeline)

        return bool(self.redis.transaction(add, *claims))

    def made_with(self, idempotency_key: str) -> Record | None:
        if (job_id := self.catalog.claimant(idempotency_key)) is None:
            return None
        if (record := self.jobs.get(job_id)) is None:  # it has just expired
            self.catalog.remove(job_id)
        return record

    def ask(self, order: Order) -> Record | None:
        """A question as it stands, which is queued unless it was asked before. None where its job is gone."""
        about = order.about
        assert about
        earlier = self.jobs.get(order.id)
        if earlier and earlier.error and earlier.error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            self.delete(order.id)  # another try may fare better
        self.backlog.admit(order, 0)
        attended = self.roster.attended()
        if order.backend == "cuda" and "gpu" not in attended:
            order = order.model_copy(update={"backend": "auto"})

        def add(pipeline: Pipeline) -> None:
            if not pipeline.exists(job_key(about)):
                return
            is_new = not pipeline.exists(job_key(order.id))
            pipeline.multi()
            pipeline.zadd(_questions(about), {order.id: time.time()})
            if is_new:
                self.queues.enqueue(order, choose_queue(order, attended), pipeline)
                self.jobs.create(order, pipeline)

        self.redis.transaction(add, job_key(about), job_key(order.id))
        for stale in self._question_ids(about, -self.settings.max_answers - 1):
            record = self.jobs.get(stale)
            if record is None or record.ended:
                self.delete(stale)
                self.redis.zrem(_questions(about), stale)
        return self.jobs.get(order.id)

    def give_up(self, order: Order, problem: Problem) -> None:
        """Fail a job that is waiting."""
        self.jobs.fail(order.id, problem, counts_of(order, "failed"))
        self.queues.withdraw(order.id)

    def cancel(self, record: Record) -> None:
        """Delete a job at its owner's wish. It counts as cancelled unless it had ended."""
        self.jobs.delete(record.order.id, counts_of(record.order, "cancelled"))
        self.delete(record.order.id)

    def delete(self, job_id: str) -> None:
        """Remove all that a job stored. A worker that is running it notices, and stops."""
        self.jobs.delete(job_id)
        self.queues.withdraw(job_id)
        self.catalog.remove(job_id)
        for question in self._question_ids(job_id):
            self.delete(question)
        self.redis.delete(_questions(job_id))
        self.files.delete(job_id)
        self.redis.zrem(DUE, job_id)

    def _question_ids(self, job_id: str, last: int = -1) -> list[str]:
        ids: list[Any] = self.redis.zrange(_questions(job_id), 0, last)
        return [question.decode() for question in ids]
