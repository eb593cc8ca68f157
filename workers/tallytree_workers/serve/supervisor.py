"""Keeps the service's processes running, and stops them in order."""

import logging
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Self

from tallytree_workers.processes import how_it_ended, start_child

_POLL_SECONDS = 0.05
_SILENT_SECONDS = 15
# What a process is given to stop in, beyond the grace of a running job.
_STOP_SECONDS = 5
# A process that keeps dying is restarted ever more slowly, until it has once lived this long.
_STEADY_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 2

log = logging.getLogger("tallytree.serve")


@dataclass(eq=False)
class Child:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str]
    descriptors: Sequence[int] = ()
    orphan_signal: signal.Signals = signal.SIGKILL
    mend: Callable[[], None] | None = None  # after the process has given up, before it starts again

    def __post_init__(self) -> None:
        self.num_deaths = 0
        self._pause = 0.0
        self._restart_at: float | None = None
        self._start()

    def restart_if_ended(self) -> None:
        """Start the process again if it has ended and its pause is over."""
        if (status := self.process.poll()) is None:
            return
        now = time.monotonic()
        if self._restart_at is None:
            log.warning("%s ended with %s; starting it again", self.name, how_it_ended(status))
            self.num_deaths += 1
            if self.mend and status > 0:
                self.mend()
            steady = now - self._started_at > _STEADY_SECONDS
            self._pause = 0 if steady else min(2 * self._pause + 0.25, _LONGEST_PAUSE_SECONDS)
            self._restart_at = now + self._pause
        if now >= self._restart_at:
            self._start()

    def _start(self) -> None:
        self.process = start_child(self.command, self.environment, self.descriptors, self.orphan_signal)
        self._started_at = time.monotonic()
        self._restart_at = None


class Stopped(Exception):
    """A signal asked the service to stop."""


class StartError(Exception):
    """The service cannot start."""


class Supervisor:
    """Leaving its block stops every child: the groups that were added last go first."""

    def __init__(self, grace_seconds: float) -> None:
        self._stop_seconds = grace_seconds + _STOP_SECONDS
        self._groups: list[list[Child]] = []
        self._stopping = False

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup holds
                signal.signal(number, self._ask_to_stop)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        for group in reversed(self._groups):
            deadline = time.monotonic() + self._stop_seconds
            for child in group:
                child.process.terminate()
            for child in group:
                try:
                    child.process.wait(max(0, deadline - time.monotonic()))
                except subprocess.TimeoutExpired:
                    log.warning("%s did not stop, and is killed", child.name)
                    child.process.kill()
                    with suppress(subprocess.TimeoutExpired):
                        child.process.wait(1)
        return kind is Stopped

    def start(self, group: list[Child], awaited: Callable[[], str | None] = lambda: None) -> None:
        """Take charge of a group, and wait until nothing is `awaited`. One that cannot start is an error."""
        self._groups.append(group)
        next_word = time.monotonic() + _SILENT_SECONDS
        while what := awaited():
            self._poll()
            if time.monotonic() > next_word:
                log.info("waiting for %s", what)
                next_word = time.monotonic() + _SILENT_SECONDS
            for child in chain(*self._groups):
                if child.num_deaths > 1:
                    raise StartError(f"{child.name} does not start; its messages are above")

    def watch(self, chore: Callable[[], None]) -> None:
        """Restart whatever ends, until a signal comes."""
        while True:
            chore()
            self._poll()

    def _poll(self) -> None:
        time.sleep(_POLL_SECONDS)
        if self._stopping:
            raise Stopped
        for group in self._groups:
            for child in group:
                child.restart_if_ended()

    def _ask_to_stop(self, *_: object) -> None:
        self._stopping = True
