"""The list of an election's candidates."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import overload
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallytree.arguments import check_type
from tallytree.errors import InputError, listed, quoted
from tallytree.limits import check_limit

_MOST_SEARCHED = 1 << 17  # names, for one that is like a mistyped one
_MOST_DIGITS = 9


class Numbered(Sequence[str]):
    """Candidates who go by their numbers. A name is made only when it is read."""

    def __init__(self, numbers: NDArray[np.int32]) -> None:
        self.numbers = numbers

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> "Numbered": ...
    def __getitem__(self, at: int | slice) -> "str | Numbered":
        return Numbered(self.numbers[at]) if isinstance(at, slice) else str(self.numbers[at])

    def __iter__(self) -> Iterator[str]:
        return map(str, self.numbers.tolist())

    def __contains__(self, name: object) -> bool:
        return len(self._positions(name)) > 0

    def index(self, name: object, start: int = 0, stop: int | None = None) -> int:
        for position in self._positions(name):
            if position in range(len(self))[start:stop]:
                return position
        raise ValueError(f"{name!r} is not a candidate")

    def __repr__(self) -> str:
        return f"<{len(self):,} numbered candidates>"

    def _positions(self, name: object) -> list[int]:
        is_number = isinstance(name, str) and name.isdecimal() and len(name) <= _MOST_DIGITS
        if not is_number or name != str(number := int(str(name))):
            return []
        if number < len(self) and self.numbers[number] == number:
            return [number]
        return list(np.flatnonzero(self.numbers == number).tolist())


def candidates_at(candidates: Sequence[str], positions: ArrayLike) -> Sequence[str]:
    if isinstance(candidates, Numbered):
        return Numbered(candidates.numbers[np.asarray(positions, np.intp)])
    return tuple(map(candidates.__getitem__, np.asarray(positions).tolist()))


def positions_by_name(candidates: Sequence[str], names: Collection[str]) -> dict[str, int]:
    if isinstance(candidates, Numbered):
        return {name: candidates.index(name) for name in names}
    wanted = set(names)
    return {name: at for at, name in enumerate(candidates) if name in wanted}


def checked_candidates(names: Iterable[object] | None, count: int) -> tuple[str, ...]:
    """`count` distinct names; "0", "1" and so on where none are given."""
    if count == 0:
        raise InputError("there are no candidates")
    check_limit("max_candidates", count, "candidates")
    check_type(names, Iterable | None, "candidates", "a list of names")
    candidates = tuple(map(str, range(count) if names is None else names))
    if len(candidates) != count:
        raise InputError(f"{len(candidates):,} names were given for {count:,} candidates")
    if "" in candidates:
        raise InputError(f"candidate {candidates.index('') + 1} has an empty name")
    check_limit("max_name_length", max(map(len, candidates)), "characters in a name")
    if len(set(candidates)) != count:
        raise InputError(f"two candidates are named {quoted(Counter(candidates).most_common(1)[0][0])}")
    return candidates


def position_of(name: str, candidates: Sequence[str], option: str) -> int:
    """Where the candidate that an option names stands in the list."""
    check_type(name, str, option, "a candidate's name, as text")
    for spelling in (name, normalize("NFC", name.strip())):
        if spelling in candidates:
            return candidates.index(spelling)
    near = get_close_matches(name, candidates, n=1) if len(candidates) <= _MOST_SEARCHED else []
    hint = f"did you mean {quoted(near[0])}?" if near else f"the candidates are {listed(candidates)}"
    cause = f"{option.replace('_', ' ')} names {quoted(name)}, who is not a candidate; {hint}"
    raise InputError(cause, option=option)
