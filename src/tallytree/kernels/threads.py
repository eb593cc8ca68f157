"""One pool of threads for all kernels.

Kernels release the GIL and share out ranges here, rather than through Numba's `prange`: that compiles
several times faster, may be called from many threads at once, and survives a fork.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import most_threads, num_threads

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Handing a range to a thread costs about as much as this many simple steps.
_STEPS_PER_HANDOVER = 1 << 17
# Long work has more ranges than threads, so that a slow range does not leave the others idle.
_STEPS_PER_SPARE_RANGE = 1 << 21
_MOST_RANGES_PER_THREAD = 4


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(most_threads(), thread_name_prefix="tallytree")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def in_parallel(
    work: Callable[Concatenate[int, int, Arguments], Result],
    count: int,
    steps_each: int,
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> list[Result]:
    """Call `work(start, stop, ...)` on ranges that cover `count` items, and return the results in order.

    `steps_each` is the rough cost of one item: little work stays on the calling thread. The ranges
    depend on `count` and `steps_each` alone.
    """
    steps, threads = count * steps_each, num_threads()
    each = min(max(steps // threads // _STEPS_PER_SPARE_RANGE, 1), _MOST_RANGES_PER_THREAD)
    parts = min(count, steps // _STEPS_PER_HANDOVER, threads * each)
    if parts <= 1 or threads == 1:
        return [work(0, count, *args, **kwargs)]
    waiting = iter(range(parts))
    results: dict[int, Result] = {}

    def take_ranges() -> None:
        for part in waiting:
            results[part] = work(count * part // parts, count * (part + 1) // parts, *args, **kwargs)

    running = [_pool().submit(take_ranges) for _ in range(min(parts, threads) - 1)]
    take_ranges()
    for future in running:
        if not future.cancel():  # it has started
            future.result()
    return [results[part] for part in range(parts)]


def taken(values: NDArray[Any], places: NDArray[Any]) -> NDArray[Any]:
    """`values[places]`, on all cores."""
    found = np.empty(len(places), values.dtype)

    def take(start: int, stop: int) -> None:
        found[start:stop] = values[places[start:stop]]

    in_parallel(take, len(places), 4)
    return found
