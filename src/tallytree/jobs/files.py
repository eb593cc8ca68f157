"""The file store: a folder for each job, on a disk or in a bucket.

A file is on the disk before any record names it, and only its owner can read it.
"""

import errno
import io
import math
import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory, TemporaryFile
from typing import IO, Any, cast

import fsspec
from fsspec.implementations.local import LocalFileSystem

from tallytree.errors import InputError
from tallytree.jobs.syncing import make_folder, sync
from tallytree.limits import MIB

UPLOAD = "upload"
ANSWER = "answer"
FOREST = "forest"
DENSITY_FOREST = "density-"  # and its `min_samples`
RANKING = "ranking"

# What a file in a bucket holds in memory. S3 takes 10,000 such parts.
_BLOCK_BYTES = 8 * MIB
# Uploads and answers leave this much of a disk, or a tenth of a small one. The results of jobs that are under
# way may take half of it, and the rest is the store's.
_RESERVE_BYTES = 64 * MIB


class FileStore:
    def __init__(self, url: str) -> None:
        even_parts = {"fixed_upload_size": True} if url.startswith("s3") else {}  # Cloudflare R2 needs them
        try:  # other processes write here, so no listing stays true
            self._system, self._root = fsspec.url_to_fs(url, use_listings_cache=False, **even_parts)
        except (ImportError, ValueError) as failure:
            hint = "; install tallytree[s3]" if url.startswith("s3:") else ""
            raise InputError(f"setting files_url cannot be used: {failure}{hint}") from None
        self._local = isinstance(self._system, LocalFileSystem)
        self.errors: tuple[type[Exception], ...] = (OSError,)  # what this store raises when it fails
        if "s3" in self._system.protocol:
            from botocore.exceptions import BotoCoreError, ClientError  # type: ignore[import-untyped]

            self.errors += (BotoCoreError, ClientError)

    def open(self, job_id: str, name: str) -> IO[bytes]:
        return cast(IO[bytes], self._system.open(self._path(job_id, name), block_size=_BLOCK_BYTES))

    def create(self, job_id: str, name: str) -> IO[bytes]:
        """A file that is written as it arrives. End it with `finish` or `abandon`."""
        if not self._local:
            return cast(IO[bytes], self._system.open(self._path(job_id, name), "wb", block_size=_BLOCK_BYTES))
        return open(self._folder(job_id) / name, "wb", opener=partial(os.open, mode=0o600))

    def finish(self, file: IO[bytes]) -> None:
        file.close()
        if self._local:
            path = Path(file.name)
            sync(path, *path.parents[:2])

    def abandon(self, file: Any) -> None:
        """Close a file that was not written to its end. A bucket drops the parts that it was sent."""
        with suppress(*self.errors):
            if self._local:
                file.close()
            else:
                file.discard()
                file.closed = True

    @contextmanager
    def writing(self, job_id: str, name: str) -> Iterator[IO[bytes]]:
        """A file on a disk, which appears in the store whole or not at all."""
        if not self._local:
            with _scratch_path() as draft:
                with draft.open("wb") as file:
                    yield file
                self._system.put_file(str(draft), self._path(job_id, name), chunksize=_BLOCK_BYTES)
            return
        folder = self._folder(job_id)
        can_be_redone = name.startswith((ANSWER, DENSITY_FOREST))
        make_room = partial(self.make_room, reserve_share=1 if can_be_redone else 0.5)
        with NamedTemporaryFile(dir=folder, delete=False) as named:
            try:
                with io.BufferedWriter(_Metered(named.file, make_room), MIB) as metered:
                    yield metered
                named.close()
                sync(Path(named.name))
                Path(named.name).replace(folder / name)
                sync(folder, folder.parent)
            finally:
                Path(named.name).unlink(missing_ok=True)

    @contextmanager
    def on_disk(self, job_id: str, name: str) -> Iterator[Path]:
        """The file as a path, so that it can be mapped. One in a bucket is fetched first."""
        if not self._system.exists(self._path(job_id, name)):
            cause = f"the job's {name} is missing; the API and workers must share their files"
            raise FileNotFoundError(errno.ENOENT, cause)
        if self._local:
            yield Path(self._path(job_id, name))
            return
        with _scratch_path() as copy:
            self._system.get_file(self._path(job_id, name), str(copy))
            yield copy

    def copy(self, name: str, from_id: str, to_id: str) -> None:
        """Give another job the same file. Either job can then be deleted without harm to the other."""
        if not self._local:
            return cast(None, self._system.cp_file(self._path(from_id, name), self._path(to_id, name)))
        source, folder = Path(self._path(from_id, name)), self._folder(to_id)
        with suppress(OSError):  # not every file system has hard links
            (folder / name).hardlink_to(source)
            return sync(folder, folder.parent)
        with source.open("rb") as file, self.writing(to_id, name) as copy:
            return shutil.copyfileobj(file, copy)

    def delete(self, job_id: str) -> None:
        with suppress(FileNotFoundError):
            if self._local:
                shutil.rmtree(Path(self._root, job_id))
                return sync(Path(self._root))
            for path in self._system.find(f"{self._root}/{job_id}/"):
                self._system.rm_file(path)  # `rm` would not say that the bucket refused
        return None

    def delete_starting(self, job_id: str, start: str) -> None:
        """Those of a job's files whose names start so."""
        for path in self._system.find(f"{self._root}/{job_id}/"):
            if path.rpartition("/")[2].startswith(start):
                self._system.rm_file(path)

    def make_room(self, num_bytes: int, reserve_share: float = 1) -> None:
        """Refuse to write into the disk's reserve.

        Answers can be worked out again, so they give way first.
        """
        if not self._local:
            return
        make_folder(Path(self._root))
        total, _, free = shutil.disk_usage(self._root)
        lacking = num_bytes + reserve_share * min(_RESERVE_BYTES, total // 10) - free
        if not total or lacking <= 0:
            return
        answers = self._answers_by_age()
        if not num_bytes or sum(size for _, size, _ in answers) >= lacking:
            for _, size, path in answers:
                path.unlink(missing_ok=True)
                if (lacking := lacking - size) <= 0:
                    return
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def check_writable(self) -> None:
        """Write and delete a file, so that a store that cannot be used fails now."""
        name = secrets.token_hex(16)
        with self.writing(name, UPLOAD) as file:
            file.write(b"tallytree")
        self.delete(name)

    def job_ids(self) -> list[str]:
        with suppress(FileNotFoundError):
            return [path.rstrip("/").rpartition("/")[2] for path in self._system.ls(self._root, detail=False)]
        return []

    def age(self, job_id: str) -> float:
        """The seconds since a file of this job was last written."""
        times = [self._system.modified(path) for path in self._system.find(f"{self._root}/{job_id}")]
        return time.time() - float(max(times).timestamp()) if times else math.inf

    def _answers_by_age(self) -> list[tuple[float, int, Path]]:
        found = []
        for path in Path(self._root).glob(f"*-*/{ANSWER}"):
            with suppress(FileNotFoundError):
                found.append((path.stat().st_mtime, path.stat().st_size, path))
        return sorted(found)

    def _folder(self, job_id: str) -> Path:
        """It is synced with its first file, since one commit of the disk's journal then serves both."""
        make_folder(Path(self._root))
        (folder := Path(self._root, job_id)).mkdir(mode=0o700, exist_ok=True)
        return folder

    def _path(self, job_id: str, name: str) -> str:
        return f"{self._root}/{job_id}/{name}"


class _Metered(io.RawIOBase):
    """A file that asks for room before each write."""

    def __init__(self, file: IO[bytes], make_room: Callable[[int], None]) -> None:
        self._file, self._make_room = file, make_room

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._make_room(len(data))
        return self._file.write(data)

    def tell(self) -> int:
        return self._file.tell()


@contextmanager
def _scratch_path() -> Iterator[Path]:
    """On Linux the file has no name, so that a process that is killed leaves no ballots behind."""
    if sys.platform == "linux":
        with TemporaryFile() as file:
            yield Path(f"/proc/self/fd/{file.fileno()}")
    else:
        with TemporaryDirectory() as folder:
            yield Path(folder, "file")
