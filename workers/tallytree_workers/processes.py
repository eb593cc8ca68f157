"""Child processes that do not outlive their parent."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence

_PR_SET_PDEATHSIG = 1


def python_module(name: str, *arguments: object) -> list[str]:
    """The command that runs a module. -P keeps the current folder's files from shadowing packages."""
    return [sys.executable, "-P", "-m", "tallytree_workers.launch", name, *map(str, arguments)]


def tie_to_parent(orphan_signal: signal.Signals = signal.SIGKILL) -> Callable[[], None]:
    """A `preexec_fn`. On Linux the child gets the signal when the calling thread dies, even by SIGKILL."""
    parent = os.getpid()
    prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None

    def tie() -> None:
        if prctl:
            prctl(_PR_SET_PDEATHSIG, int(orphan_signal))
        if os.getppid() != parent:
            os._exit(1)

    return tie


def start_child(
    command: Sequence[str],
    environment: Mapping[str, str],
    descriptors: Sequence[int] = (),
    orphan_signal: signal.Signals = signal.SIGKILL,
) -> subprocess.Popen[bytes]:
    """Start a process that Ctrl-C does not reach, so that its parent decides when it stops.

    The files that it makes are private.
    """
    return subprocess.Popen(
        command,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        pass_fds=descriptors,
        umask=0o077,
        start_new_session=True,
        preexec_fn=tie_to_parent(orphan_signal),
    )


def how_it_ended(status: int) -> str:
    return f"exit status {status}" if status >= 0 else f"signal {-status}, {signal.strsignal(-status)}"
