"""Checks of the arguments that public functions take beside their options."""

import os
from contextlib import suppress
from numbers import Integral
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING

from tallytree.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


def wrong_type(value: object, argument: str, expected: str) -> InputError:
    return InputError(f"{argument} must be {expected}, not {type(value).__name__}")


def check_type(value: object, kind: type | UnionType, argument: str, expected: str) -> None:
    if not isinstance(value, kind):
        raise wrong_type(value, argument, expected)


def check_slice(start: object, stop: object) -> None:
    check_type(start, Integral | None, "start", "a whole number")
    check_type(stop, Integral | None, "stop", "a whole number")


def checked_path(path: str | os.PathLike[str]) -> Path:
    check_type(path, str | os.PathLike, "path", "a file's name or a Path")
    return Path(path)


def checked_positions(values: "ArrayLike", count: int, argument: str) -> "NDArray[np.int64]":
    """Positions among `count` things. As in a list, a negative one counts from the end."""
    import numpy as np

    with suppress(TypeError, ValueError, OverflowError):
        positions = np.asarray(values, np.int64)
        if positions.ndim == 1 and (
            not len(positions) or -count <= positions.min() <= positions.max() < count
        ):
            return positions
    raise InputError(f"{argument} must be a list of whole numbers below {count:,}")
