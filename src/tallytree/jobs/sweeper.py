"""Removes what has expired or belongs to no job. Each step is safe to do twice, or in two processes."""

import logging
import re
from contextlib import suppress
from http import HTTPStatus
from threading import Event
from time import monotonic
from typing import Any

from redis import ConnectionError as StoreDown
from redis import ResponseError
from redis import TimeoutError as StoreSilent

from tallytree.jobs.context import Context
from tallytree.jobs.keys import DELETED, DUE
from tallytree.jobs.problem import Problem, logged_fault
from tallytree.stored_format import LaterFormat

_PAUSE_SECONDS = 1
_RETRY_SECONDS = 30
# After so long with no sweep, the store was away or the machine asleep.
_GAP_SECONDS = 30
_BATCH = 2000
_JOB_ID = re.compile(r"[0-9a-f]{32}(-[0-9a-f]{32})?")
_ORPHAN_SEARCH_SECONDS = 60 * 60
# Rewrites of the append-only file are this far apart at least, and take about a hundredth of the time.
_REWRITE_PAUSE_SECONDS = 10
_REWRITE_PAUSE_FACTOR = 100
_REWRITTEN = "tallytree:rewritten"

log = logging.getLogger("tallytree.sweeper")


class Sweeper:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._redis = context.redis
        self._next_search = monotonic()
        self._last_sweep = self._up_since = 0.0

    def run(self, stopped: Event) -> None:
        """Sweep until the event is set, whatever fails."""
        last_fault = None
        while not stopped.wait(_PAUSE_SECONDS):
            try:
                self._sweep()
                last_fault = None
            except self._context.errors as failure:
                if logged_fault(failure) != last_fault:
                    last_fault = logged_fault(failure)
                    log.warning("the sweep must wait: %s", last_fault)
                if isinstance(failure, StoreDown | StoreSilent):
                    self._last_sweep = 0
            except Exception:
                log.exception("a fault in tallytree")

    def _sweep(self) -> None:
        with suppress(OSError):
            self._context.files.make_room(0)
        self._look_at_due_jobs()
        self._rewrite_log()
        if monotonic() >= self._next_search:
            self._next_search = monotonic() + min(
                _ORPHAN_SEARCH_SECONDS, self._context.settings.retention_seconds
            )
            self._delete_orphans()

    def _look_at_due_jobs(self) -> None:
        now = self._context.clock.now()
        if now - self._last_sweep > _GAP_SECONDS:
            self._up_since = now
        self._last_sweep = now
        due: list[Any] = self._redis.zrangebyscore(DUE, 0, now, start=0, num=_BATCH)
        ids = [job_id.decode() for job_id in due]
        later = {}
        for job_id, times in zip(ids, self._context.jobs.times(ids), strict=True):
            if times and not times.expires:
                later[job_id] = now + self._queue_seconds_left(
                    job_id, now - max(times.queued, self._up_since)
                )
            elif times and times.expires and times.expires > now:
                later[job_id] = times.expires
            else:
                try:
                    self._context.delete(job_id)
                except PermissionError as failure:
                    fault = logged_fault(failure)
                    log.warning("its files are not yet deleted: %s", fault, extra={"job": job_id})
                    later[job_id] = now + _RETRY_SECONDS
        if later:
            self._redis.zadd(DUE, later, xx=True)

    def _queue_seconds_left(self, job_id: str, waited: float) -> float:
        """Fail the job if it has waited too long. Gives the seconds until it should be looked at again."""
        settings = self._context.settings
        if (left := settings.queue_seconds - waited) > 0:
            return min(left, settings.retention_seconds)
        with suppress(LaterFormat):  # a later version's record is left to that version
            record = self._context.jobs.get(job_id, with_result=False)
            # A job still shows as running where its worker died and no other is left to notice.
            if record and (record.status == "queued" or -left > settings.max_tries * settings.job_seconds):
                detail = (
                    f"no worker took the job within {settings.queue_seconds:g} s, "
                    "which TALLYTREE_QUEUE_SECONDS sets"
                )
                log.warning("no worker took the job", extra={"job": job_id})
                self._context.fail_queued(record.spec, Problem.of(HTTPStatus.SERVICE_UNAVAILABLE, detail))
        return 0

    def _delete_orphans(self) -> None:
        """Delete folders that have no job. A recent one is kept: it may belong to another service."""
        files, retention = self._context.files, self._context.settings.retention_seconds
        ids = list(filter(_JOB_ID.fullmatch, files.job_ids()))
        for job_id, times in zip(ids, self._context.jobs.times(ids), strict=True):
            if not times and self._redis.zscore(DUE, job_id) is None and files.age(job_id) > retention:
                log.info("deleting files that belong to no job", extra={"job": job_id})
                files.delete(job_id)

    def _rewrite_log(self) -> None:
        """The store's append-only file holds what was deleted until it is written afresh."""
        if not self._redis.exists(DELETED) or self._redis.exists(_REWRITTEN):
            return
        state = self._redis.info("persistence")
        # The store counts how often its clock's second changed, which it may do once in the quickest rewrite.
        took_at_least = state.get("aof_last_rewrite_time_sec", 0) - 1
        pause = max(_REWRITE_PAUSE_SECONDS, _REWRITE_PAUSE_FACTOR * took_at_least)
        if self._redis.set(_REWRITTEN, 1, nx=True, ex=pause) and state.get("aof_enabled"):
            self._redis.delete(DELETED)
            try:
                self._redis.bgrewriteaof()
            except ResponseError:  # one is under way, or a hosted store forbids it
                self._redis.set(DELETED, 1)
