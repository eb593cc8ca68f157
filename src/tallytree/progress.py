"""Progress of the running job, told to whoever listens, and the time that each stage took."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from time import perf_counter

# Hears the stage's name, and how much of that stage is done, from 0 to 1.
Listener = Callable[[str, float], None]

_QUIET_SECONDS, _SECONDS_BETWEEN = 2.0, 0.25

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_stage: ContextVar[str] = ContextVar("stage", default="")


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the progress of all work inside the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def stage(name: str, timings: dict[str, float]) -> Iterator[None]:
    """Announce a stage, and add its seconds to `timings`."""
    token = _stage.set(name)
    advance(0.0)
    started = perf_counter()
    try:
        yield
    finally:
        timings[name] = timings.get(name, 0.0) + perf_counter() - started
        _stage.reset(token)


def advance(fraction: float) -> None:
    """Say how much of the current stage is done."""
    if listener := _listener.get():
        listener(_stage.get(), fraction)


@contextmanager
def shown_if_long(title: str) -> Iterator[None]:
    """One line on standard error once the block has taken a while, which is wiped at its end."""
    started, line = perf_counter(), ""
    due, highest = started + _QUIET_SECONDS, 0.0

    def show(_: str, fraction: float) -> None:
        nonlocal due, highest, line
        highest = max(highest, fraction)
        if (now := perf_counter()) >= due:
            due, line = now + _SECONDS_BETWEEN, f"{title}: {highest:.0%} after {now - started:,.0f} s"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        with listening(_listener.get() or show) if _is_watched() else nullcontext():
            yield
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)


def _is_watched() -> bool:
    """In a terminal or a notebook, and not as one of several workers, whose lines would mingle."""
    from multiprocessing import parent_process

    in_a_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    in_a_terminal = getattr(sys.stderr, "isatty", bool)()
    is_alone = threading.current_thread() is threading.main_thread() and parent_process() is None
    return is_alone and (in_a_notebook or in_a_terminal)
