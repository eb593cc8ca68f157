"""Numbers of voters, as users pass them in arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallytree.arguments import wrong_type
from tallytree.errors import InputError, LimitError
from tallytree.kernels.sums import exact_sum
from tallytree.kernels.threads import in_parallel

MOST_VOTERS = 2**63 - 1


def checked_counts(values: ArrayLike, what: str) -> tuple[NDArray[Any], int]:
    """Whole numbers from 0 up as a contiguous array, and the largest. An integer array is not copied."""
    try:
        counts = np.asarray(values)
    except (TypeError, ValueError):
        raise InputError(f"{what} must have rows of one length") from None
    if counts.dtype.kind not in "buif":
        if counts.ndim == 0:
            raise wrong_type(values, what, "an array of whole numbers")
        raise InputError(f"{what} must hold whole numbers from 0 to {MOST_VOTERS:,}")
    if counts.dtype.kind == "f" and not (np.isfinite(counts) & (counts == np.floor(counts))).all():
        raise InputError(f"{what} must hold whole numbers")
    flat = np.ravel(counts)
    ranges = in_parallel(lambda a, b: (flat[a:b].min(initial=0), flat[a:b].max(initial=0)), flat.size, 1)
    if min(low for low, _ in ranges) < 0:
        raise InputError(f"{what} cannot hold negative numbers")
    largest = int(max(high for _, high in ranges))
    if largest > MOST_VOTERS:
        raise LimitError(f"{what} cannot hold numbers above {MOST_VOTERS:,}")
    dtype = counts.dtype.newbyteorder("=") if counts.dtype.kind in "ui" else np.dtype(np.int64)
    return flat.astype(dtype, copy=False).reshape(counts.shape), largest


def total(counts: NDArray[np.int64]) -> int:
    """The exact sum, which must leave the tally room."""
    voters = exact_sum(counts)
    if voters > MOST_VOTERS:
        raise LimitError(f"the counts add up to more than {MOST_VOTERS:,} voters")
    return voters
