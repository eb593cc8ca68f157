"""The memory and the cores that this process may use. In a container, those are less than the machine's."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def usable_memory(root: Path = Path("/")) -> int:
    """In bytes."""
    limits = [*_settings(root, "", "memory.max"), *_settings(root, "memory", "memory.limit_in_bytes")]
    return min([_installed_memory(), *(size for size, *_ in limits)])


def usable_cores(root: Path = Path("/")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    shares = [
        *_settings(root, "", "cpu.max"),
        *_settings(root, "cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    return min([cores, *(math.ceil(quota / period) for quota, period in shares if quota > 0)])


def _installed_memory() -> int:
    if sys.platform == "win32":
        import ctypes

        kibibytes = ctypes.c_uint64()
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kibibytes))
        return 1024 * kibibytes.value or sys.maxsize
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else sys.maxsize


def _settings(root: Path, controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, for each control group that holds this process.

    Version 2 names no controller.
    """
    with suppress(OSError):
        for entry in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = entry.split(":", 2)
            own = Path(group.lstrip("/"))
            # A container sees its own group as the root.
            for folder in (own, *own.parents) if controller in controllers.split(",") else ():
                with suppress(OSError, ValueError):  # no such file, or "max"
                    texts = [
                        (root / "sys/fs/cgroup" / controller / folder / file).read_text() for file in files
                    ]
                    yield list(map(int, " ".join(texts).split()))
