"""Sums that do not overflow."""

import numpy as np
from numpy.typing import NDArray

_STEP = 1 << 16


def exact_sum(values: NDArray[np.int64]) -> int:
    """The high and the low halves are added apart."""
    steps = (values[start : start + _STEP] for start in range(0, len(values), _STEP))
    return sum((int((step >> 32).sum()) << 32) + int((step & 0xFFFFFFFF).sum()) for step in steps)
