"""A matrix that a job keeps in the file store, with the names of its rows."""

import json
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tallytree.jobs.files import FileStore
from tallytree.stored_format import FORMAT_VERSION, check_format


def keep_matrix(files: FileStore, job_id: str, name: str, names: Sequence[str], matrix: NDArray[Any]) -> None:
    """The file holds one line of JSON with the format and the names, then the matrix in NumPy's format."""
    with files.writing(job_id, name) as file:
        file.write(json.dumps({"version": FORMAT_VERSION, "names": list(names)}).encode() + b"\n")
        np.save(file, matrix, allow_pickle=False)


def read_matrix(files: FileStore, job_id: str, name: str) -> tuple[list[str], NDArray[Any]]:
    with files.open(job_id, name) as file:
        return read_names(file), np.load(file, allow_pickle=False)


def read_names(file: IO[bytes]) -> list[str]:
    """The matrix follows in the file."""
    head = json.loads(file.readline())
    if isinstance(head, list):  # before format 3
        return head
    check_format(head["version"])
    return list(head["names"])
