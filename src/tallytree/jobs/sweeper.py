"""Removes what has expired or belongs to no job. Each step is safe to do twice, or in two processes."""

import logging
import re
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPStatus
from threading import Event
from time import monotonic
from typing import Any

from redis import ResponseError

from tallytree.jobs.context import Context
from tallytree.jobs.keys import DELETED, DUE, job_key
from tallytree.jobs.problem import Problem, logged_fault
from tallytree.stored_format import LaterFormat

_PAUSE_SECONDS = 1
_RETRY_SECONDS = 30
_BATCH = 2000
_GONE, _UNFINISHED = -2, -1  # what TTL says of a record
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
        now = self._redis.time()[0]
        due: list[Any] = self._redis.zrangebyscore(DUE, 0, now, start=0, num=_BATCH)
        lives = self._seconds_to_live([job_id.decode() for job_id in due])
        gone = [job_id for job_id, left in lives.items() if left == _GONE]
        refused = self._delete_files(gone)  # first, since the store may be waiting for room on the disk
        for job_id in gone:
            if job_id in refused:
                self._redis.zadd(DUE, {job_id: now + _RETRY_SECONDS})
            else:
                self._context.delete(job_id)
        later = {
            job_id: now + 1 + (self._queue_seconds_left(job_id) if left == _UNFINISHED else left)
            for job_id, left in lives.items()
            if left != _GONE
        }
        if later:
            self._redis.zadd(DUE, later, xx=True)

    def _delete_files(self, ids: list[str]) -> set[str]:
        """Gives the jobs whose files the file store would not delete."""
        refused = set()
        for job_id in ids:
            try:
                self._context.delete_files(job_id)
            except PermissionError as failure:
                log.warning("its files are not yet deleted: %s", logged_fault(failure), extra={"job": job_id})
                refused.add(job_id)
        return refused

    def _queue_seconds_left(self, job_id: str) -> float:
        """Fail the job if it has waited too long. Gives the seconds until it should be looked at again."""
        settings = self._context.settings
        with suppress(LaterFormat):  # a later version's record is left to that version
            if record := self._context.jobs.get(job_id, with_result=False):
                left = settings.queue_seconds - (datetime.now(UTC) - record.spec.created).total_seconds()
                # A job still shows as running where its worker died and no other is left to notice.
                running = settings.max_tries * settings.job_seconds if record.status == "running" else 0
                if left + running <= 0:
                    detail = (
                        f"no worker took the job within {settings.queue_seconds:g} s, "
                        "which TALLYTREE_QUEUE_SECONDS sets"
                    )
                    log.warning("no worker took the job", extra={"job": job_id})
                    self._context.fail_queued(record.spec, Problem.of(HTTPStatus.SERVICE_UNAVAILABLE, detail))
                return min(max(left, 0), settings.retention_seconds)
        return 0

    def _delete_orphans(self) -> None:
        """Delete folders that have no job. A recent one is kept: it may belong to another service."""
        files, retention = self._context.files, self._context.settings.retention_seconds
        for job_id, left in self._seconds_to_live(list(filter(_JOB_ID.fullmatch, files.job_ids()))).items():
            if left == _GONE and self._redis.zscore(DUE, job_id) is None and files.age(job_id) > retention:
                log.info("deleting files that belong to no job", extra={"job": job_id})
                files.delete(job_id)

    def _rewrite_log(self) -> None:
        """The store's append-only file holds what was deleted until it is written afresh."""
        if not self._redis.exists(DELETED) or self._redis.exists(_REWRITTEN):
            return
        state = self._redis.info("persistence")
        pause = max(_REWRITE_PAUSE_SECONDS, _REWRITE_PAUSE_FACTOR * state.get("aof_last_rewrite_time_sec", 0))
        if self._redis.set(_REWRITTEN, 1, nx=True, ex=pause) and state.get("aof_enabled"):
            self._redis.delete(DELETED)
            try:
                self._redis.bgrewriteaof()
            except ResponseError:  # one is under way, or a hosted store forbids it
                self._redis.set(DELETED, 1)

    def _seconds_to_live(self, ids: list[str]) -> dict[str, int]:
        with self._redis.pipeline(transaction=False) as pipeline:
            for job_id in ids:
                pipeline.ttl(job_key(job_id))
            return dict(zip(ids, pipeline.execute(), strict=True))
