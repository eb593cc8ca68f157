"""How the quick engine drops a job without dying: a signal interrupts it, as Ctrl-C would in a notebook."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from time import process_time
from traceback import walk_stack
from types import FrameType

GIVE_WAY = signal.SIGUSR1

# On the processor's clock, so that a busy machine does not make a small job look long.
_SHARE_SECONDS = 0.15
# An import or a compilation that was cut short could break later jobs. It is done once, and is not the job's
# cost.
_UNINTERRUPTED = ("importlib", "numba", "llvmlite")


class GaveWay(BaseException):
    """No reader may take this for a fault in its file."""


@contextmanager
def giving_way() -> Iterator[None]:
    since = process_time()

    def interrupt(_: int, frame: FrameType | None) -> None:
        nonlocal since
        if any(
            each.f_globals.get("__name__", "").startswith(_UNINTERRUPTED) for each, _ in walk_stack(frame)
        ):
            since = process_time()
        elif process_time() - since > _SHARE_SECONDS:
            since = process_time()  # so that the next signal does not cut the cleaning up short
            raise GaveWay

    signal.signal(GIVE_WAY, interrupt)
    try:
        yield
    finally:
        signal.signal(GIVE_WAY, signal.SIG_IGN)
