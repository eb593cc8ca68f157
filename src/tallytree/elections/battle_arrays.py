"""Arrays of winners and losers, as users pass them."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallytree.arguments import check_type
from tallytree.elections.candidates import Numbered, candidates_at, checked_candidates
from tallytree.elections.voter_counts import checked_counts
from tallytree.errors import InputError, listed
from tallytree.kernels.sparse.battles import NONE_TIED, ONE_EACH, attendance, narrowed_positions
from tallytree.kernels.sparse.pairs import Battles
from tallytree.labels import rows_aligned
from tallytree.limits import check_limit

_MOST_NAMED = 100  # more than a message lists


def checked_battles(
    winners: ArrayLike,
    losers: ArrayLike,
    candidates: Iterable[object] | int | None,
    counts: ArrayLike | None,
    tied: ArrayLike | None,
) -> tuple[Sequence[str], Battles]:
    given = {"winners": winners, "losers": losers, "counts": counts, "tied": tied}
    columns, largest = dict[str, NDArray[Any]](), dict[str, int]()
    for name, values in given.items():
        if values is not None or name in ("winners", "losers"):
            aligned = values if name == "winners" else rows_aligned(values, winners)
            columns[name], largest[name] = _checked(aligned, name)
            if columns[name].shape != (columns["winners"].size,):
                raise InputError(f"{name} must be one row of numbers, with one for each battle")
    if largest.get("tied", 0) > 1:
        raise InputError("tied must hold only true and false")
    highest = max(largest["winners"], largest["losers"])
    names = _candidates(highest + 1 if candidates is None else candidates)
    if highest >= len(names):
        raise InputError(f"a battle has position {highest:,}, and there are only {len(names):,} candidates")
    battles = Battles(
        narrowed_positions(columns["winners"]),
        narrowed_positions(columns["losers"]),
        columns["tied"].astype(np.bool_, copy=False) if largest.get("tied") else NONE_TIED,
        columns["counts"].astype(np.int64, copy=False) if "counts" in columns else ONE_EACH,
    )
    return names, battles


def _checked(values: Any, name: str) -> tuple[NDArray[Any], int]:
    """A mask is not widened."""
    if name == "tied" and getattr(values, "dtype", None) == np.bool_:
        values = np.asarray(values).view(np.uint8)
    return checked_counts(values, name)


def _candidates(given: Any) -> Sequence[str]:
    check_type(given, Iterable | Integral, "candidates", "a list of names, or their number")
    if isinstance(given, Integral):
        check_limit("max_candidates", count := max(int(given), 0), "candidates")
        return Numbered(np.arange(count, dtype=np.int32))
    names = list(given)
    return checked_candidates(names, len(names))


def warnings_about(names: Sequence[str], battles: Battles) -> tuple[str, ...]:
    present, alone = attendance(battles, len(names))
    warnings = [f"{alone:,} of the battles have one candidate on both sides, and count as blank"] * (
        alone > 0
    )
    if len(absent := np.flatnonzero(~present)):
        first = listed(candidates_at(names, absent[:_MOST_NAMED]))
        warnings.append(f"{len(absent):,} of the candidates are in no battle, so nobody beats them: {first}")
    return tuple(warnings)
