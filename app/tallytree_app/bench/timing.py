"""Repeats a piece of work, and reports its times."""

import platform
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import TypeVar

from pydantic import BaseModel

from tallytree.cores import num_threads
from tallytree.errors import BackendError
from tallytree.kernels import cuda
from tallytree.kernels.backend import Backend
from tallytree.kernels.jit import always_compile

Result = TypeVar("Result")


class WrongResultError(RuntimeError):
    """A result differs from its independent reference."""


class Measurement(BaseModel):
    work: str
    backend: str
    scope: str
    median_seconds: float
    min_seconds: float
    max_seconds: float
    per_second: float | None  # cells or edges, where the work is a fixed number of them
    verified_by: str


class Benchmark(BaseModel):
    input: str
    hardware: str
    unit: str
    measurements: list[Measurement]


@dataclass(frozen=True)
class Check:
    name: str
    passes: Callable[..., bool]


@dataclass(frozen=True)
class Repeats:
    warmup: int = 1
    repeat: int = 3

    def measure(
        self,
        labels: tuple[str, str, str],
        run: Callable[[], tuple[Result, float]],
        check: Check,
        amount: float | None = None,
    ) -> Measurement:
        """`labels` are the work, the back end and the scope. `run` returns a result and its own seconds."""
        work, backend, scope = labels
        always_compile()
        seconds = []
        for _ in range(self.warmup + self.repeat):
            result, took = run()
            if not check.passes(result):
                raise WrongResultError(f"{work} on {backend} differs from {check.name}")
            seconds.append(took)
            del result
        seconds = seconds[self.warmup :]
        return Measurement(
            work=work,
            backend=backend,
            scope=scope,
            median_seconds=median(seconds),
            min_seconds=min(seconds),
            max_seconds=max(seconds),
            per_second=amount and amount / median(seconds),
            verified_by=check.name,
        )


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = perf_counter()
    result = work()
    return result, perf_counter() - started


def chosen_backends(run_cpu: bool, run_gpu: bool) -> list[Backend]:
    """Those asked for, or else all that this machine has."""
    if run_gpu and (obstacle := cuda.obstacle()):
        raise BackendError(f"--run-gpu needs CUDA: {obstacle}")
    if not run_cpu and not run_gpu:
        run_cpu, run_gpu = True, cuda.obstacle() is None
    wanted: dict[Backend, bool] = {"cpu": run_cpu, "cuda": run_gpu}
    return [backend for backend in wanted if wanted[backend]]


def hardware(backends: list[Backend]) -> str:
    facts = Path("/proc/cpuinfo")
    model = facts.exists() and re.search(r"model name\s*: (.+)", facts.read_text())
    processor = f"{model[1] if model else platform.machine()}, {num_threads()} threads"
    return f"{cuda.device_name()}; {processor}" if "cuda" in backends else processor
