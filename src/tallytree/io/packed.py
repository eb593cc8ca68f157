"""The file in which the client sends an object: a magic line, a line of JSON, and then arrays as bytes.

It keeps what no text format does: every name as it is, the order of rows and vertices, and exact weights.
Anyone can upload one, so a reader checks all that it takes.
"""

import json
from collections.abc import Mapping
from typing import IO, Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, NonNegativeInt, ValidationError

from tallytree.errors import InputError
from tallytree.io.pieces import LINE_END
from tallytree.limits import check_limit, check_memory

PACKED_MAGIC = b"\x89tallytree 1\n"

Arrays = dict[str, NDArray[Any]]
_Type = Literal["|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8"]
_COPIES = 2  # the arrays, and what checking them takes


class Header(BaseModel):
    """What a reader needs beside the arrays. Each kind of object adds its own fields."""

    warnings: list[str] = []
    arrays: dict[str, tuple[_Type, NonNegativeInt]] = {}  # the type and length of each, in the file's order


Fields = TypeVar("Fields", bound=Header)


def damaged() -> InputError:
    return InputError("the packed file is damaged, or is for the other kind of job; submit the object again")


def pack(header: Header, arrays: Mapping[str, NDArray[Any] | None], file: IO[bytes]) -> None:
    flat = {
        name: np.ravel(array).astype(array.dtype.newbyteorder("<"), copy=False)
        for name, array in arrays.items()
        if array is not None
    }
    sizes = {name: (array.dtype.str, len(array)) for name, array in flat.items()}
    file.write(PACKED_MAGIC + json.dumps({**header.model_dump(), "arrays": sizes}).encode() + b"\n")
    for array in flat.values():
        file.write(array.data)


def unpack(data: memoryview, model: type[Fields]) -> tuple[Fields, Arrays]:
    """The header, and a copy of each array in one dimension."""
    start = len(PACKED_MAGIC)
    if bytes(data[:start]) != PACKED_MAGIC or not (end := LINE_END.search(data, start)):
        raise damaged()
    check_limit("max_parsed_bytes", end.start(), "bytes in a packed file's header")
    try:
        header = model.model_validate_json(bytes(data[start : end.start()]))
    except ValidationError:
        raise damaged() from None
    if sum(np.dtype(kind).itemsize * size for kind, size in header.arrays.values()) != len(data) - end.end():
        raise damaged()
    check_memory(_COPIES * len(data), "this packed file")
    arrays, start = {}, end.end()
    for name, (kind, size) in header.arrays.items():
        view = np.frombuffer(data, "u1" if kind == "|b1" else kind, size, start)
        arrays[name], start = view.astype(kind), start + view.nbytes
    return header, arrays
