"""Numbers of voters, as users pass them in arrays, and as a result gives them back.

Counts with decimals, such as shares, are held as whole numbers of their last decimal place: 0.45 and 2 are 45
and 200, with `decimals` 2. So all sums are exact, and only a number that is shown is ever divided.
"""

from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallytree.arguments import wrong_type
from tallytree.errors import InputError, LimitError
from tallytree.kernels.sums import exact_sum
from tallytree.kernels.threads import in_parallel

MOST_VOTERS = 2**63 - 1
# A float gives back any decimal number of this many digits, and so does every reader of JSON.
EXACT_DIGITS = 15


def too_many_digits(what: str, line: int | None = None) -> LimitError:
    cause = f"{what} would need more than {EXACT_DIGITS} digits, so the count could not be exact"
    return LimitError(f"{cause}; round the counts to fewer decimals", line)


def as_votes(units: Any, decimals: int) -> int | float:
    """A sum of counts as it is reported: whole where it can be."""
    whole, rest = divmod(int(units), 10**decimals)
    return float(int(units) / 10**decimals) if rest else int(whole)


def as_vote_array(units: NDArray[Any], decimals: int) -> NDArray[Any]:
    return np.asarray(units / 10.0**decimals) if decimals else units


def decimal_counts(values: ArrayLike, what: str) -> tuple[NDArray[Any], int, int]:
    """As `checked_counts` for numbers that may have decimals, and then the fewest decimals that hold all."""
    try:
        counts = np.asarray(values)
    except (TypeError, ValueError):
        raise InputError(f"{what} must have rows of one length") from None
    if counts.ndim == 0 and counts.dtype.kind not in "buif":
        raise wrong_type(values, what, "an array of numbers")
    if counts.dtype.kind == "O" and counts.size and all(isinstance(n, Decimal | int) for n in counts.flat):
        if any(Decimal(repr(float(number))) != number for number in counts.flat if number == number):
            raise too_many_digits(what)
        counts = counts.astype(np.float64)
    decimals = 0
    if counts.dtype.kind == "f" and np.isfinite(counts).all():
        counts, decimals = whole_units(counts, what)
    return *checked_counts(counts, what), decimals


def whole_units(numbers: NDArray[Any], what: str) -> tuple[NDArray[Any], int]:
    """Finite floats in units of their last decimal. Each is taken as the shortest decimal that gives it."""
    parts = np.unique(numbers[numbers != np.floor(numbers)])
    if not len(parts):
        return numbers, 0
    if parts[0] < 0:
        raise InputError(f"{what} cannot hold negative numbers")
    for decimals in range(1, EXACT_DIGITS + 1):
        if float(numbers.max()) * (scale := 10.0**decimals) >= 10**EXACT_DIGITS:
            break
        if ((np.rint(parts.astype(np.float64) * scale) / scale).astype(parts.dtype) == parts).all():
            return np.rint(numbers.astype(np.float64) * scale).astype(np.int64), decimals
    raise too_many_digits(what)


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


def total(counts: NDArray[np.int64], decimals: int = 0) -> int:
    """The exact sum, which must leave the tally room."""
    voters = exact_sum(counts)
    if decimals and voters >= 10**EXACT_DIGITS:
        raise too_many_digits(f"with {decimals} decimals, the total of the counts")
    if voters > MOST_VOTERS:
        raise LimitError(f"the counts add up to more than {MOST_VOTERS:,} voters")
    return voters
