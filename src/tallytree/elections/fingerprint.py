"""The SHA-256 of a ballot file as it was given, before any unpacking."""

import hashlib
import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from tallytree.io.source import File, Source, sha256_of_mapped
from tallytree.limits import MIB

Fingerprint = Callable[[], str]


def fingerprint_of(source: Source) -> Fingerprint:
    """Hashing costs little beside parsing, and the file may change later, so it is done at once.

    An .npy file is not parsed and stays mapped as the matrix, so it is hashed when that is asked for.
    """
    sha256 = partial(sha256_of_mapped, source.packed)
    return cache(sha256) if source.findings.format == "npy" else partial(str, sha256())


def sha256_of(file: File) -> str:
    if isinstance(file, str | os.PathLike):
        with Path(file).open("rb") as opened:
            return sha256_of(opened)
    digest = hashlib.sha256()
    while piece := file.read(MIB):
        digest.update(piece)
    return digest.hexdigest()
