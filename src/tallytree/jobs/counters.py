"""Running totals of the jobs that have ended. They are in the store, so every API gives the same ones."""

from collections import defaultdict
from collections.abc import Mapping
from math import inf
from typing import Any

from redis import Redis

from tallytree.jobs.record import JobSpec, Status

COUNTERS = "tallytree:counters"
DURATION_BOUNDS = (0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300, 1800, inf)

# What to add to each counter. A counter's name is its family and its labels, with spaces between.
Counts = Mapping[str, float]


def counts_of(
    spec: JobSpec,
    status: Status,
    backend: str = "none",
    seconds: float | None = None,
    fell_back: bool = False,
) -> Counts:
    """What a job adds as it ends."""
    kind = f"{spec.kind}_question" if spec.about else spec.kind
    counts: dict[str, float] = {f"jobs {kind} {backend} {status}": 1, f"fallbacks {kind}": int(fell_back)}
    if seconds is not None:
        bound = next(bound for bound in DURATION_BOUNDS if seconds <= bound)
        counts |= {f"seconds {kind} {backend}": seconds, f"durations {kind} {backend} {bound}": 1}
    return counts


def read_counters(redis: Redis) -> defaultdict[str, dict[tuple[str, ...], float]]:
    """Each family's totals by their labels."""
    families: defaultdict[str, dict[tuple[str, ...], float]] = defaultdict(dict)
    stored: dict[Any, Any] = redis.hgetall(COUNTERS)
    for name, total in sorted(stored.items()):
        family, *labels = name.decode().split()
        families[family][tuple(labels)] = float(total)
    return families
