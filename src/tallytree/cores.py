"""How many threads share the work, and a map that keeps them busy."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import chain, islice
from typing import TypeVar

from tallytree.machine import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")


_limit: ContextVar[int | None] = ContextVar("limit", default=None)


@cache
def most_threads() -> int:
    return int(os.environ.get("NUMBA_NUM_THREADS") or usable_cores())


def num_threads() -> int:
    return _limit.get() or most_threads()


@contextmanager
def threads_limited(count: int | None) -> Iterator[None]:
    """For the work that the calling thread starts. As in joblib, -1 is all and -2 all but one."""
    most = most_threads()
    before = _limit.set(count and (min(count, most) if count > 0 else max(most + 1 + count, 1)))
    try:
        yield
    finally:
        _limit.reset(before)


def in_order(work: Callable[[Item], Result], items: Iterable[Item], alone: int = 2) -> Iterator[Result]:
    """As `map`, on all cores. Only a few items are taken ahead, so that few results wait in memory.

    The first few are done `alone`, since a caller may want no more.
    """
    items = iter(items)
    yield from map(work, islice(items, alone))
    if not (following := list(islice(items, 1))):
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    running: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(num_threads())
    try:
        for item in chain(following, items):
            running.append(pool.submit(work, item))
            if len(running) > 2 * num_threads():
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # the garbage collector may get here, on any thread
