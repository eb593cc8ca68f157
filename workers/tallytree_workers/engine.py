"""A worker's handle to its engine: the process that reads and computes.

The engine stays warm between jobs. Native code cannot be interrupted, so to stop a long job is to kill it.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing import Pipe
from subprocess import TimeoutExpired

from tallytree.io.scratch import remove_abandoned
from tallytree.jobs.problem import Problem
from tallytree.jobs.record import JobSpec, Progress
from tallytree.jobs.settings import Settings
from tallytree.jobs.worker_registry import QueueName
from tallytree_workers.interrupts import GIVE_WAY
from tallytree_workers.processes import how_it_ended, python_module, start_child

_DYING_SECONDS = 2


@dataclass(frozen=True)
class Ready:
    """The kernels are compiled and loaded."""


@dataclass(frozen=True)
class Done:
    result: bytes
    kept: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    backend: str = "cpu"
    fell_back: bool = False
    needs_restart: bool = False  # the GPU failed, and a CUDA context does not recover
    headline: str = ""
    small_parts: Mapping[str, bytes] = field(default_factory=dict)  # to keep in the job's record


@dataclass(frozen=True)
class Failed:
    problem: Problem
    needs_restart: bool = False


@dataclass(frozen=True)
class TooLong:
    """The job does not belong on the quick queue."""


@dataclass(frozen=True)
class Died:
    how: str


Outcome = Done | Failed | TooLong | Died


class Engine:
    def __init__(self, settings: Settings, queue: QueueName, *, stand_in: bool = False) -> None:
        """A stand-in does not warm up, and runs small work as Python."""
        self._pipe, theirs = Pipe()
        hidden_gpus = {} if queue == "gpu" else {"CUDA_VISIBLE_DEVICES": ""}
        with theirs:
            command = python_module("tallytree_workers.engine_loop", queue, theirs.fileno(), int(stand_in))
            self._process = start_child(command, settings.environment() | hidden_gpus, [theirs.fileno()])

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, spec: JobSpec) -> None:
        try:
            self._pipe.send(spec)
        except OSError:
            self._process.kill()  # `receive` reports it

    def receive(self, seconds: float) -> Ready | Progress | Outcome | None:
        """The engine's next message, or None where it is silent for that long."""
        try:
            return self._pipe.recv() if self._pipe.poll(seconds) else None
        except (EOFError, OSError):
            return Died(how_it_ended(self._process.wait()))

    def ask_to_give_way(self) -> None:
        """It answers `TooLong` if its job has had its share of time."""
        self._process.send_signal(GIVE_WAY)

    def kill(self) -> None:
        self._process.kill()
        with suppress(TimeoutExpired):  # a GPU's driver can hold on to a process that was killed
            self._process.wait(_DYING_SECONDS)
        self._pipe.close()
        remove_abandoned()
