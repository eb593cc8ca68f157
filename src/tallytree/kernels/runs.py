"""Arrays that a reader collects a run at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.threads import in_parallel


def joined(runs: list[NDArray[Any]], dtype: Any) -> NDArray[Any]:
    """The runs as one array. Each is dropped once it is copied, so that they are never held twice."""
    ends = np.cumsum([0, *map(len, runs)])
    whole, waiting = np.empty(ends[-1], dtype), dict(enumerate(runs))
    runs.clear()

    def copy(start: int, stop: int) -> None:
        for run in range(start, stop):
            whole[ends[run] : ends[run + 1]] = waiting.pop(run)

    in_parallel(copy, len(waiting), len(whole) // len(ends))
    return whole


def narrowed(numbers: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers from -1 up, in the narrowest type that holds them."""
    return numbers.astype(np.min_scalar_type(-1 - max(int(numbers.max(initial=0)), 0)))
