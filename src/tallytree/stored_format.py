"""The one rule for what a job stores: its record and each part carry the format that they were written in.

A release reads every earlier format, and refuses a later one. A part that has no number is older than 3.
"""

import errno

from tallytree import __version__

FORMAT_VERSION = 3


class LaterFormat(Exception):
    """A later release stored this. The service answers 501, and leaves it as it is."""


class NotWhole(OSError):
    """A stored file is shorter than it was written. It is never served."""

    def __init__(self, name: str, remedy: str = "run the job again with from_job") -> None:
        super().__init__(errno.EIO, f"the job's {name} file is not whole; {remedy}")


def with_current_names(stored: bytes) -> bytes:
    """A record's or a result's JSON, in which the method that was `stv` is `schulze_stv`.

    Users' text cannot match, since its quotes are escaped.
    """
    return stored.replace(b'"method":"stv"', b'"method":"schulze_stv"')


def check_format(version: int) -> None:
    if version > FORMAT_VERSION:
        raise LaterFormat(
            f"the job is stored in format {version}, and tallytree {__version__} reads formats up to "
            f"{FORMAT_VERSION}; upgrade the API and all workers"
        )
