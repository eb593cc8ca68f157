"""The rq worker. It hands each job to its engine and watches; it computes nothing itself.

rq's stock worker forks for each job, which loses the compiled kernels and the CUDA context, and its
registries take minutes to notice a dead worker. So this one keeps rq's loop and replaces those steps.
A signal only sets a flag, and no wait is long, so the worker always stops between two whole steps.
"""

import logging
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from time import monotonic
from types import FrameType

from redis import RedisError
from redis.client import Pipeline
from rq import Queue, SimpleWorker
from rq.exceptions import DequeueTimeout
from rq.job import Job
from rq.serializers import JSONSerializer

from tallytree.jobs.context import Context
from tallytree.jobs.problem import Problem, Refusal, storage_fault
from tallytree.jobs.record import JobSpec, Progress
from tallytree.jobs.settings import Settings
from tallytree.jobs.worker_registry import QueueName, WorkerInfo
from tallytree_workers.engine import Died, Done, Engine, Failed, Outcome, Ready, TooLong
from tallytree_workers.logs import start_logging
from tallytree_workers.outcomes import record_outcome
from tallytree_workers.recovery import Recovery

# How often a running job's progress is stored and its deletion looked for.
_TICK_SECONDS = 0.2
_DEQUEUE_SECONDS = 0.5
_HEARTBEAT_SECONDS = 0.9
# The quick worker passes a job on after this long, whatever the estimate said.
_QUICK_LIMIT_SECONDS = 10
_ENGINE_STARTS = 3

log = logging.getLogger("tallytree.worker")


class WarmWorker(SimpleWorker):
    def __init__(self, settings: Settings, queue: QueueName) -> None:
        self._context = Context(settings)
        self._queue = queue
        self._recovery = Recovery(self._context)
        self._engine: Engine | None = None
        self._ready = False
        self._store_failing = False
        self._last_beat = -_HEARTBEAT_SECONDS
        self.stop_asked_at: float | None = None
        super().__init__(
            [self._context.queues[queue]],
            connection=self._context.redis,
            serializer=JSONSerializer,
            worker_ttl=1,  # or rq would raise the connection's timeout to minutes
            prepare_for_work=False,
        )

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[Job, Queue] | None:
        """The next job, once the engine is warm. None where the worker must stop."""
        while self._warm_engine():
            self.heartbeat()
            self._recovery.run()
            try:
                return Queue.dequeue_any(
                    self.queues,
                    _DEQUEUE_SECONDS,  # type: ignore[arg-type]
                    self.connection,
                    serializer=JSONSerializer,
                )
            except DequeueTimeout:
                self._store_failing = False
            except RedisError as failure:
                self._wait_for_store(failure)
        return None

    def execute_job(self, job: Job, queue: Queue) -> None:
        context = self._context
        try:
            context.queues.lease(job.id)
            try:
                begun = context.jobs.begin(job.id)
            except Refusal as refusal:
                context.jobs.fail(job.id, refusal.problem)
                begun = None
            if begun:
                self._run(*begun)
            else:
                context.queues.acknowledge(job.id, self._queue)
        except RedisError as failure:  # the lease runs out, and the job is queued again
            log.warning(storage_fault(failure), extra={"job": job.id})

    def _run(self, spec: JobSpec, tries: int) -> None:
        started = monotonic()
        outcome = self._watch(spec) if tries <= self._context.settings.max_tries else Died("its worker lost")
        seconds = monotonic() - started
        try:
            self._persist(lambda: record_outcome(self._context, self._queue, spec, outcome, tries, seconds))
        finally:
            if isinstance(outcome, Done | Failed) and outcome.needs_restart:
                log.warning("replacing the engine, since its GPU failed", extra={"job": spec.id})
                self._kill_engine()

    def _persist(self, write: Callable[[], None]) -> None:
        """Keep trying while the store is away, so that finished work is not done again."""
        while True:
            try:
                return write()
            except RedisError as failure:
                if self._out_of_grace():
                    raise
                self._wait_for_store(failure)

    def _wait_for_store(self, failure: RedisError) -> None:
        if not self._store_failing:
            log.warning("%s; the %s worker waits for it", storage_fault(failure), self._queue)
        self._store_failing = True
        time.sleep(_TICK_SECONDS)

    def _out_of_grace(self) -> bool:
        asked = self.stop_asked_at
        return asked is not None and monotonic() - asked > self._context.settings.grace_seconds

    def _watch(self, spec: JobSpec) -> Outcome | None:
        """Run the job in the engine. None where it was deleted, or where this worker must stop."""
        assert self._engine
        self._engine.send(spec)
        progress = Progress(stage="running", fraction=0)
        started = last_tick = monotonic()
        allowed = self._context.settings.job_seconds
        outcome: Outcome | None = None
        while outcome is None:
            message = self._engine.receive(_TICK_SECONDS)
            if isinstance(message, Done | Failed | TooLong):
                return message
            now = monotonic()
            if isinstance(message, Progress):
                progress = message
            if isinstance(message, Died):
                outcome = message
            elif now - started > allowed:
                detail = f"the job ran past the limit of {allowed:g} s, which TALLYTREE_JOB_SECONDS sets"
                outcome = Failed(Problem.of(HTTPStatus.GATEWAY_TIMEOUT, detail))
            elif self._queue == "quick" and now - started > _QUICK_LIMIT_SECONDS:
                outcome = TooLong()
            elif self._out_of_grace():
                break
            elif now - last_tick >= _TICK_SECONDS:
                last_tick = now
                if not self._still_wanted(spec.id, progress):
                    break
        self._kill_engine()
        return outcome

    def _still_wanted(self, job_id: str, progress: Progress) -> bool:
        self.heartbeat()
        with suppress(RedisError):  # the work goes on while the store restarts
            self._context.queues.lease(job_id)
            return self._context.jobs.advance(job_id, progress)
        return True

    def _warm_engine(self) -> bool:
        """False where the worker must stop."""
        if self._engine and self._engine.alive:
            return not self._stop_requested
        self._kill_engine()
        starts = 0
        while not self._stop_requested:
            if self._engine is None:
                self._engine, starts = Engine(self._context.settings, self._queue), starts + 1
            match self._engine.receive(_TICK_SECONDS):
                case Ready():
                    self._report_ready()
                    return True
                case Died(how) if starts == _ENGINE_STARTS:
                    log.error("the %s worker's engine does not start: %s", self._queue, how)
                    return False
                case Died():
                    self._kill_engine()
            self.heartbeat()
            self._recovery.run()
        return False

    def _report_ready(self) -> None:
        if not self._ready:
            self._ready, self._last_beat = True, -_HEARTBEAT_SECONDS
            self.heartbeat()
            log.info("the %s worker is ready", self._queue)

    def _kill_engine(self) -> None:
        if self._engine:
            self._engine.kill()
        self._engine = None

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        if monotonic() - self._last_beat < _HEARTBEAT_SECONDS:
            return
        self._last_beat = monotonic()
        info = WorkerInfo(queue=self._queue, host=socket.gethostname(), pid=os.getpid(), ready=self._ready)
        with suppress(RedisError):
            self._context.worker_registry.heartbeat(self.name, info)

    def bootstrap(self, *_: object, **__: object) -> None:
        """`WorkerRegistry` replaces rq's list of workers, and deleting a job replaces its commands."""

    def check_for_suspension(self, burst: bool) -> None:
        """Nothing suspends a worker."""

    def run_maintenance_tasks(self) -> None:
        """`Recovery` replaces these."""

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        self._stop_requested, self.stop_asked_at = True, self.stop_asked_at or monotonic()

    def teardown(self) -> None:
        self._kill_engine()
        with suppress(RedisError):
            self._context.worker_registry.remove(self.name)


def run_worker(settings: Settings, queue: QueueName) -> int:
    """Work until a signal asks for a stop. Gives the exit status."""
    start_logging(settings)
    worker = WarmWorker(settings, queue)
    worker.work()
    return 0 if worker.stop_asked_at else 1
