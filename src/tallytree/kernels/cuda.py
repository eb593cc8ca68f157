"""The thin face of the CUDA extension, which loads on first use."""

from bisect import bisect_right
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import BackendError
from tallytree.limits import GIB, limits
from tallytree.progress import advance

# What a job costs on the GPU however small it is, and what the first one of a process costs.
_LAUNCH_SECONDS = 0.001
_START_SECONDS = 0.6
# The rest is left for padding, batches and the driver.
_USABLE_SHARE = 0.95

HOW_TO_REBUILD = "run `make install` in the clone, or install again with pip, on the machine that has the GPU"
# Words of CUDA's errors at its start, and what to do about each.
_REMEDIES = {
    "no kernel image": f"this build has no code for this GPU, so {HOW_TO_REBUILD}",
    "unsupported toolchain": "this build has no machine code for this GPU, and the driver is too old to "
    f"compile its PTX, so update the driver, or {HOW_TO_REBUILD}",
    "JIT compil": f"this build has no machine code for this GPU, so {HOW_TO_REBUILD}",
    "driver version is insufficient": f"update the driver, or {HOW_TO_REBUILD}",
}


@cache
def native() -> Any:
    try:
        return import_module("tallytree.kernels._native")
    except ModuleNotFoundError:
        has_driver = Path("/dev/nvidiactl").exists() or Path("/dev/dxg").exists()  # the second under WSL
        hint = f"; to add it, {HOW_TO_REBUILD}" * has_driver
        raise BackendError(f"tallytree was built without CUDA{hint}") from None
    except ImportError as failure:
        raise BackendError(f"the CUDA extension does not load: {failure}") from None


@cache
def obstacle() -> str | None:
    """Why CUDA cannot be used in this process, or None where it can."""
    try:
        device_name()
    except BackendError as failure:
        return str(failure)
    return None


@cache
def device_name() -> str:
    try:
        return str(native().device_name())
    except BackendError as failure:
        remedies = (remedy for words, remedy in _REMEDIES.items() if words in str(failure))
        raise BackendError("; ".join([str(failure), *remedies])) from None


def pays(cpu_seconds: float) -> bool:
    """Whether a GPU would be quicker at work that takes this long on the CPU."""
    started = device_name.cache_info().currsize > 0
    return cpu_seconds > (_LAUNCH_SECONDS if started else _START_SECONDS)


def pays_each(cpu_seconds: float) -> bool:
    """The same for one of many steps, which share the cost of starting CUDA."""
    return cpu_seconds > _LAUNCH_SECONDS


def free_memory() -> int:
    """The bytes that one job may take on the GPU."""
    return min(int(native().free_memory() * _USABLE_SHARE), limits().max_gpu_bytes)


def check_memory(num_bytes: int, what: str) -> None:
    """Refuse work that the GPU has no room for, before any of it is allocated."""
    if num_bytes > (free := free_memory()):
        raise BackendError(
            f"{what} needs {num_bytes / GIB:,.1f} GiB on the GPU, which has {free / GIB:,.1f} GiB free"
        )


def spanning_forest(
    sources: NDArray[np.int32],
    targets: NDArray[np.int32],
    weights: NDArray[Any],
    num_vertices: int,
    maximum: bool,
    algorithm: str,
) -> NDArray[np.int64]:
    """The forest's edge indices, ascending.

    A graph that is larger than the GPU goes through it in pieces: an edge that is not in the forest of a
    part is not in the forest of the whole, so the forest so far and the next piece give the same result.
    """

    def forest_among(edges: slice | NDArray[np.int64], start: int, stop: int) -> NDArray[np.int64]:
        def told(fraction: float) -> None:
            advance((start + fraction * (stop - start)) / count)

        found: NDArray[np.int64] = native().spanning_forest(
            sources[edges], targets[edges], weights[edges], num_vertices, maximum, algorithm, told
        )[0]
        return found

    count = len(sources)
    # Each piece must bring at least as many new edges as the forest so far may hold.
    check_memory(native().forest_bytes(min(count, 2 * num_vertices), num_vertices), "this spanning tree")
    free = free_memory()
    room = (
        bisect_right(range(count + 1), free, key=lambda edges: native().forest_bytes(edges, num_vertices)) - 1
    )
    forest, done = forest_among(slice(room), 0, room), room
    while done < count:
        stop = min(count, done + room - len(forest))
        edges = np.concatenate((forest, np.arange(done, stop)))
        forest, done = edges[forest_among(edges, done, stop)], stop
    return forest
