"""Waiting for jobs to end. All the clients of one API process share one subscription."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from redis import RedisError
from redis.asyncio import Redis

from tallytree.jobs.connection import store_url
from tallytree.jobs.context import Context
from tallytree.jobs.keys import JOB_EVENTS_CHANNEL
from tallytree.jobs.record import Record

# A client that has left, or an event that was missed, is noticed this much later.
_RECHECK_SECONDS = 5
_RECONNECT_SECONDS = 0.5


class JobEvents:
    def __init__(self, context: Context) -> None:
        self._url = store_url(context.settings)
        self._jobs = context.jobs
        self._events: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self._closed = False

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        listener = asyncio.create_task(self._listen())
        try:
            yield
        finally:
            listener.cancel()

    @contextmanager
    def watch(self, job_id: str) -> Iterator[asyncio.Event]:
        """An event that is set when the job ends. Take it before you look at the job, or queue it."""
        event = asyncio.Event()
        self._events[job_id].add(event)
        try:
            yield event
        finally:
            self._events[job_id].discard(event)
            if not self._events[job_id]:
                del self._events[job_id]

    async def wait(self, request: Request, record: Record, event: asyncio.Event, seconds: float) -> Record:
        """The job once it has ended, or as it stands after `seconds`. One that is deleted was cancelled."""
        clock = asyncio.get_running_loop().time
        deadline = clock() + seconds
        while not record.ended and not self._closed and clock() < deadline:
            try:
                async with asyncio.timeout_at(min(deadline, clock() + _RECHECK_SECONDS)):
                    await event.wait()
            except TimeoutError:
                if await request.is_disconnected():
                    break
            event.clear()
            with suppress(RedisError):  # the job was accepted, and outlasts a restart of the store
                found = await run_in_threadpool(self._jobs.get, record.spec.id)
                record = found or Record(record.spec, "cancelled")
        return record

    def close(self) -> None:
        """End all waits, now and from now on."""
        self._closed = True
        self._notify_all()

    def _notify_all(self) -> None:
        for job_id in self._events:
            self._notify(job_id)

    def _notify(self, job_id: str) -> None:
        for event in self._events.get(job_id, ()):
            event.set()

    async def _listen(self) -> None:
        while True:
            with suppress(RedisError, OSError):
                async with Redis.from_url(self._url) as redis, redis.pubsub() as subscription:
                    await subscription.subscribe(JOB_EVENTS_CHANNEL)
                    self._notify_all()  # jobs may have ended while nobody listened
                    while True:
                        message = await subscription.get_message(ignore_subscribe_messages=True, timeout=60)
                        if message:
                            self._notify(message["data"].decode())
            await asyncio.sleep(_RECONNECT_SECONDS)
