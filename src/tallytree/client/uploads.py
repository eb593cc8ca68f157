"""What `submit` is given, as a file that can be sent again. A file loads neither NumPy nor Arrow."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZipFile

from tallytree.arguments import wrong_type
from tallytree.errors import InputError, quoted
from tallytree.io.sidecars import shapefile_parts, unsaved_edits

# Writes one of the library's objects to a file.
Packer = Callable[[Any, IO[bytes]], None]

_ANY_JOB = "a path, a binary file, a pandas, Polars or Arrow table"


def pack_election(election: object, file: IO[bytes]) -> None:
    from tallytree.elections.ballots import Ballots
    from tallytree.elections.formats.packed import write
    from tallytree.elections.pairwise import Pairwise

    if not isinstance(election, Ballots | Pairwise):
        raise wrong_type(election, "an election", f"{_ANY_JOB}, Ballots or Pairwise")
    write(election, file)


def pack_graph(graph: object, file: IO[bytes]) -> None:
    from tallytree.graphs.formats.packed import write
    from tallytree.graphs.graph import Graph
    from tallytree.graphs.points import Points

    if not isinstance(graph, Graph | Points):
        raise wrong_type(graph, "a graph", f"{_ANY_JOB}, a Graph or Points")
    write(graph, file)


@contextmanager
def _whole(path: Path) -> Iterator[IO[bytes]]:
    """A Shapefile is zipped with its other parts."""
    if unsaved_edits(path):
        raise InputError(f"{quoted(path)} is open in another program, which has edits to it; close it there")
    if ".shp" not in (parts := shapefile_parts(path)):
        with path.open("rb") as file:
            yield file
        return
    with TemporaryFile() as file:
        with ZipFile(file, "w", strict_timestamps=False) as archive:
            for suffix, part in parts.items():
                archive.write(part, path.stem + suffix)
        file.seek(0)
        yield file


@contextmanager
def rewindable(given: Any, pack: Packer) -> Iterator[IO[bytes]]:
    """A retry sends the file again, so a pipe, a frame or an object is first written to disk."""
    if isinstance(given, io.TextIOBase):
        raise InputError('the file is open as text; open it with mode "rb"')
    with ExitStack() as opened:
        if isinstance(given, str | os.PathLike):
            try:
                given = opened.enter_context(_whole(Path(given)))
            except OSError as failure:
                raise InputError(f"cannot read {quoted(given)}: {failure.strerror}") from None
        is_file = callable(getattr(given, "read", None))
        if is_file and hasattr(given, "seekable") and given.seekable():
            yield given
            return
        file = opened.enter_context(TemporaryFile())
        if is_file:
            copyfileobj(given, file)
        elif hasattr(given, "__arrow_c_stream__") or hasattr(given, "iloc") or isinstance(given, dict):
            from tallytree.io.frames import feather_of

            file.write(feather_of(given))
        else:
            pack(given, file)
        file.seek(0)
        yield file
