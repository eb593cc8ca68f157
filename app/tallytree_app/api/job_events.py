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
from tallytree.jobs.context import Depot
from tallytree.jobs.keys import ENDINGS_CHANNEL
from tallytree.jobs.record import Record

# A client that has left, or an ending that was not heard, is noticed this much later.
_RECHECK_SECONDS = 5
_RECONNECT_SECONDS = 0.5


class Endings:
    def __init__(self, depot: Depot) -> None:
        self._url = store_url(depot.settings)
        self._jobs = depot.jobs
        self._bells: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self._closed = False

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        listener = asyncio.create_task(self._listen())
        try:
            yield
        finally:
            listener.cancel()

    @contextmanager
    def bell(self, job_id: str) -> Iterator[asyncio.Event]:
        """An event that is set when the job ends. Take it before you look at the job, or queue it."""
        bell = asyncio.Event()
        self._bells[job_id].add(bell)
        try:
            yield bell
        finally:
            self._bells[job_id].discard(bell)
            if not self._bells[job_id]:
                del self._bells[job_id]

    async def wait(self, request: Request, record: Record, bell: asyncio.Event, seconds: float) -> Record:
        """The job once it has ended, or as it stands after `seconds`. One that is deleted was cancelled."""
        clock = asyncio.get_running_loop().time
        deadline = clock() + seconds
        while not record.ended and not self._closed and clock() < deadline:
            try:
                async with asyncio.timeout_at(min(deadline, clock() + _RECHECK_SECONDS)):
                    await bell.wait()
            except TimeoutError:
                if await request.is_disconnected():
                    break
            bell.clear()
            with suppress(RedisError):  # the job was accepted, and outlasts a restart of the store
                found = await run_in_threadpool(self._jobs.get, record.order.id)
                record = found or Record(record.order, "cancelled")
        return record

    def close(self) -> None:
        """End all waits, now and from now on."""
        self._closed = True
        self._ring_all()

    def _ring_all(self) -> None:
        for job_id in self._bells:
            self._ring(job_id)

    def _ring(self, job_id: str) -> None:
        for bell in self._bells.get(job_id, ()):
            bell.set()

    async def _listen(self) -> None:
        while True:
            with suppress(RedisError, OSError):
                async with Redis.from_url(self._url) as redis, redis.pubsub() as subscription:
                    await subscription.subscribe(ENDINGS_CHANNEL)
                    self._ring_all()  # jobs may have ended while nobody listened
                    while True:
                        message = await subscription.get_message(ignore_subscribe_messages=True, timeout=60)
                        if message:
                            self._ring(message["data"].decode())
            await asyncio.sleep(_RECONNECT_SECONDS)
