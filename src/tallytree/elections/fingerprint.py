"""The SHA-256 of a ballot file as it was given, before any unpacking."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from threading import Thread

from tallytree.io.npy import NPY_MAGIC
from tallytree.io.source import Source, sha256_of_mapped

Fingerprint = Callable[[], str]


@contextmanager
def hashing(source: Source) -> Iterator[Fingerprint]:
    """The file may change later, so it is hashed at once, while the block reads it.

    An .npy file is not parsed and stays mapped as the matrix, so it is hashed when that is asked for.
    """
    sha256 = partial(sha256_of_mapped, source.packed)
    if source.starts_with(NPY_MAGIC):
        yield cache(sha256)
        return
    digest: list[str] = []
    thread = Thread(target=lambda: digest.append(sha256()), daemon=True)
    thread.start()
    try:
        yield partial(str.join, "", digest)
    finally:
        thread.join()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
