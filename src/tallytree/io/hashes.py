"""Hashes whose sums tell whether two collections are the same, without sorting them."""

import numpy as np
from numpy.typing import NDArray

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # as a share of 2⁶⁴; multiplying by it spreads bits well


def mixed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for _ in range(2):
        bits = (bits ^ bits >> np.uint64(32)) * _GOLDEN_RATIO
    return bits
