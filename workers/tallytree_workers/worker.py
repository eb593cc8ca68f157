"""A worker: it takes jobs from its rq queue, and watches while its engine does them.

rq's own loop forks for each job, which loses the compiled kernels and the CUDA context, and takes minutes to
notice a dead worker. A signal only sets a flag, and no wait is long, so the worker always stops between two
whole steps.
"""

import logging
import signal
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from time import monotonic

from redis import RedisError
from rq.suspension import is_suspended

from tallytree.jobs.context import Context
from tallytree.jobs.problem import Problem, logged_fault
from tallytree.jobs.record import JobSpec, Progress
from tallytree.jobs.settings import Settings
from tallytree.jobs.worker_registry import QueueName, Registration, State
from tallytree.stored_format import LaterFormat
from tallytree_workers.engine import Died, Done, Engine, Failed, Outcome, Ready, TooLong
from tallytree_workers.launch import settle
from tallytree_workers.logs import start_logging
from tallytree_workers.outcomes import record_outcome
from tallytree_workers.recovery import Recovery

# How often a running job's progress is stored and its deletion looked for.
_TICK_SECONDS, _QUICK_TICK_SECONDS = 0.2, 0.05
_DEQUEUE_SECONDS = 0.25
_HEARTBEAT_SECONDS = 0.9
# The quick worker passes a job on after this long, even if nobody is waiting.
_QUICK_LIMIT_SECONDS = 10
_ENGINE_STARTS = 3

log = logging.getLogger("tallytree.worker")


class WarmWorker:
    def __init__(self, settings: Settings, queue: QueueName) -> None:
        self._context = Context(settings, "worker")
        self._queue = queue
        self._tick = _QUICK_TICK_SECONDS if queue == "quick" else _TICK_SECONDS
        self._recovery = Recovery(self._context)
        self._registration = Registration(self._context.queues[queue])
        self._engine: Engine | None = None
        self._standing_in = settings.warm_up
        self._successor: Engine | None = None  # warms up meanwhile, which takes a minute the first time
        self._ready = False
        self._store_failing = False
        self._outcomes: Counter[type] = Counter()
        self._last_state: State | None = None
        self._last_beat = 0.0
        self.stop_asked_at: float | None = None

    def work(self) -> None:
        try:
            while self._warm_engine():
                try:
                    self._take_next_job()
                    self._store_failing = False
                except RedisError as failure:  # any lease runs out, and its job is queued again
                    self._wait_for_store(failure)
        finally:
            self._kill_engine()
            if self._successor:
                self._successor.kill()
            with suppress(RedisError):
                self._registration.leave()

    def ask_to_stop(self, *_: object) -> None:
        self.stop_asked_at = self.stop_asked_at or monotonic()

    def _take_next_job(self) -> None:
        context, holder = self._context, (self._queue, self._registration.name)
        if is_suspended(context.redis):
            self._heartbeat("suspended")
            return time.sleep(_DEQUEUE_SECONDS)
        self._heartbeat("idle")
        job_id = context.queues.dequeue(self._queue, _DEQUEUE_SECONDS)
        if not job_id:
            return None
        try:
            begun = context.queues.take(job_id, *holder)
        except LaterFormat as later:
            context.queues.end(job_id, *holder, context.jobs.failed(job_id, Problem.of_later_format(later)))
            return None
        return self._run(*begun) if begun else None

    def _run(self, spec: JobSpec, tries: int) -> None:
        started, name = monotonic(), self._registration.name
        outcome = self._watch(spec) if tries <= self._context.settings.max_tries else Died("its worker lost")
        seconds = monotonic() - started
        self._outcomes[type(outcome)] += 1
        try:
            self._persist(
                lambda: record_outcome(self._context, self._queue, name, spec, outcome, tries, seconds)
            )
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
            log.warning("%s; the %s worker waits for it", logged_fault(failure), self._queue)
        self._store_failing = True
        time.sleep(_TICK_SECONDS)

    def _out_of_grace(self) -> bool:
        asked = self.stop_asked_at
        return asked is not None and monotonic() - asked > self._context.settings.grace_seconds

    def _watch(self, spec: JobSpec) -> Outcome | None:
        """Run the job in the engine. None where it is no longer wanted here, or this worker must stop."""
        assert self._engine
        self._engine.send(spec)
        progress = Progress(stage="running", fraction=0)
        started = last_tick = monotonic()
        allowed = self._context.settings.job_seconds
        outcome: Outcome | None = None
        while outcome is None:
            message = self._engine.receive(self._tick)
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
            elif now - last_tick >= self._tick:
                last_tick = now
                wanted = self._still_wanted(spec.id, progress)
                if self._queue != "quick" and not wanted:
                    break
                # A new quick engine would keep everyone's small jobs waiting for seconds, so this one lives.
                if self._queue == "quick" and (not wanted or self._holds_up_others(spec)):
                    self._engine.ask_to_give_way()
        self._kill_engine()
        return outcome

    def _still_wanted(self, job_id: str, progress: Progress) -> bool:
        self._heartbeat("busy")
        with suppress(RedisError):  # the work goes on while the store restarts
            held = self._context.queues.renew(job_id, self._queue, self._registration.name)
            return held and self._context.jobs.advance(job_id, progress)
        return True

    def _holds_up_others(self, spec: JobSpec) -> bool:
        """A query is left to finish: its cost is known from its job, unlike that of a new upload."""
        with suppress(RedisError):
            others_wait = not spec.about and len(self._context.queues["quick"]) > 0
            return others_wait and bool(self._context.worker_registry.live_queues() - {"quick"})
        return False

    def _warm_engine(self) -> bool:
        """False where the worker must stop."""
        self._relieve_stand_in()
        if self._engine and self._engine.alive:
            return not self.stop_asked_at
        self._kill_engine()
        starts = 0
        while not self.stop_asked_at:
            if self._engine is None:
                self._engine = Engine(self._context.settings, self._queue, stand_in=self._standing_in)
                starts += 1
            self._heartbeat("idle" if self._ready else "started")
            match self._engine.receive(_TICK_SECONDS):
                case Ready():
                    if not self._ready:
                        log.info("the %s worker is ready", self._queue)
                    self._ready = True
                    return True
                case Died(how) if starts == _ENGINE_STARTS:
                    log.error("the %s worker's engine does not start: %s", self._queue, how)
                    return False
                case Died():
                    self._kill_engine()
        return False

    def _relieve_stand_in(self) -> None:
        """Between two jobs. A successor that died is started again like any engine."""
        if not (self._standing_in and self._ready):
            return
        self._successor = self._successor or Engine(self._context.settings, self._queue)
        if message := self._successor.receive(0):
            self._kill_engine()
            self._engine, self._successor, self._standing_in = self._successor, None, False
            if isinstance(message, Ready):
                log.info("the %s worker has loaded its kernels", self._queue)

    def _kill_engine(self) -> None:
        if self._engine:
            self._engine.kill()
        self._engine = None

    def _heartbeat(self, state: State) -> None:
        self._recovery.run()
        if state != self._last_state or monotonic() - self._last_beat > _HEARTBEAT_SECONDS:
            self._last_state, self._last_beat = state, monotonic()
            with suppress(RedisError):
                self._registration.heartbeat(state, self._outcomes[Done], self._outcomes[Failed])


def run_worker(settings: Settings, queue: QueueName) -> int:
    """Work until a signal asks for a stop. Gives the exit status."""
    start_logging(settings)
    worker = WarmWorker(settings, queue)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, worker.ask_to_stop)
    settle()
    worker.work()
    return 0 if worker.stop_asked_at else 1
