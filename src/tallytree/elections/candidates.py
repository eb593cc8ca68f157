"""The list of an election's candidates."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from unicodedata import normalize

from tallytree.arguments import check_type
from tallytree.errors import InputError, listed, quoted
from tallytree.limits import check_limit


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
    near = get_close_matches(name, candidates, n=1)
    hint = f"did you mean {quoted(near[0])}?" if near else f"the candidates are {listed(candidates)}"
    cause = f"{option.replace('_', ' ')} names {quoted(name)}, who is not a candidate; {hint}"
    raise InputError(cause, option=option)
