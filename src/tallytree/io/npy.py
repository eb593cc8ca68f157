"""An array of numbers as NumPy saves it."""

import io
import math
import warnings
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.limits import MIB

NPY_MAGIC = b"\x93NUMPY"


def array_in(data: memoryview) -> NDArray[Any]:
    """A view of the file's bytes. Nothing is copied or unpickled."""
    head = io.BytesIO(data[:MIB])
    try:
        read = npy.read_array_header_1_0 if npy.read_magic(head)[0] == 1 else npy.read_array_header_2_0
        with warnings.catch_warnings(action="ignore"):
            shape, fortran, dtype = read(head)
    except (ValueError, TypeError, SyntaxError, TokenError, RecursionError):
        raise InputError("the .npy file's header is damaged") from None
    if dtype.kind not in "buif":
        raise InputError("the .npy array must hold plain numbers")
    held = len(data) - head.tell()
    if min(shape, default=1) <= 0 or math.prod(shape) * dtype.itemsize != held:
        raise InputError(f"the .npy file declares the shape {shape}, which its {held:,} bytes do not fill")
    return np.frombuffer(data, dtype, offset=head.tell()).reshape(shape, order="F" if fortran else "C")
