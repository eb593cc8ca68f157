"""Temporary folders, for libraries that need a file to have a name.

A process that is killed leaves its folder behind, with a user's data in it. So a folder is locked while it
is in use, and the next process to look removes those that are not.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory, gettempdir

_PREFIX = "tallytree-scratch-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    remove_abandoned()
    with TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder, _locked(folder, 0):
        yield Path(folder)


def remove_abandoned() -> None:
    """An empty one may be about to be locked."""
    for folder in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError), _locked(folder, fcntl.LOCK_NB):
            if any(folder.iterdir()):
                rmtree(folder)


@contextmanager
def _locked(folder: str | Path, flags: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield
    finally:
        os.close(descriptor)
