"""TSPLIB's rules for making a length a whole number."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Rounding = Literal["nearest", "upward", "pseudo_euclidean", "next"]

_RULES: dict[Rounding, Callable[[NDArray[np.float64]], NDArray[np.float64]]] = {
    "nearest": lambda lengths: lengths + 0.5,
    "upward": np.ceil,
    # Squaring a root may pass a whole square by a rounding error, which must not count.
    "pseudo_euclidean": lambda lengths: np.ceil(np.sqrt(lengths**2 / 10) * (1 - 1e-15)),
    "next": lambda lengths: lengths + 1,
}


def rounded(lengths: NDArray[np.float64], rounding: Rounding) -> NDArray[np.int64]:
    return _RULES[rounding](lengths).astype(np.int64)
