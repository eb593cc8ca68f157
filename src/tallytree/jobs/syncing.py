"""Puts files and folders on the disk itself, so that they outlast a power cut."""

import errno
import os
from pathlib import Path


def sync(*paths: Path) -> None:
    """A new, renamed or deleted file needs its folder synced too."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as failure:
            if failure.errno != errno.EINVAL:  # some network file systems cannot sync a folder
                raise
        finally:
            os.close(descriptor)


def make_folder(folder: Path) -> None:
    """One that only its owner can open, with any that are missing above it."""
    if not folder.is_dir():
        if not folder.parent.exists():
            make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        sync(folder.parent)
