"""A matrix that a job keeps, with the names of its rows.

It is one line of JSON with the format and the names, then the matrix in NumPy's format. A small one is a
field of the job's record, which saves the syncs that a file costs. Any other is in the file store.
"""

import io
import json
import math
import os
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tallytree.jobs.context import Context
from tallytree.stored_format import FORMAT_VERSION, NotWhole, check_format

_SMALL_BYTES = 4096


def keep_matrix(
    context: Context, job_id: str, name: str, names: Sequence[str], matrix: NDArray[Any]
) -> dict[str, bytes]:
    """Gives the fields that the job must end with."""
    head = json.dumps({"version": FORMAT_VERSION, "names": list(names)}).encode() + b"\n"
    is_small = len(head) + matrix.nbytes <= _SMALL_BYTES
    with io.BytesIO() if is_small else context.files.writing(job_id, name) as file:
        file.write(head)
        np.save(file, np.ascontiguousarray(matrix), allow_pickle=False)
        return {name: file.getvalue()} if isinstance(file, io.BytesIO) else {}


def open_matrix(context: Context, job_id: str, name: str) -> IO[bytes]:
    [small] = context.jobs.read(job_id, [name])
    return io.BytesIO(small) if small else context.files.open(job_id, name)


def read_matrix(context: Context, job_id: str, name: str) -> tuple[list[str], NDArray[Any]]:
    with open_matrix(context, job_id, name) as file:
        names, _ = read_head(file, name)
        file.seek(0)
        file.readline()
        return names, np.load(file, allow_pickle=False)


def read_head(file: IO[bytes], name: str) -> tuple[list[str], np.dtype[Any]]:
    """The names, and the type of the numbers, whose rows follow in the file."""
    try:
        head = json.loads(file.readline())
        if isinstance(head, list):  # before format 3
            head = {"version": 2, "names": head}
        check_format(head["version"])
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    except ValueError:
        raise NotWhole(name) from None
    start = file.tell()
    if file.seek(0, os.SEEK_END) - file.seek(start) < math.prod(shape) * dtype.itemsize:
        raise NotWhole(name)
    return head["names"], dtype
