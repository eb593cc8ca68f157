"""An election's outcome in words. The result carries them, so every interface says the same."""

from collections.abc import Callable, Sequence
from typing import Protocol

# How a name is shown in a sentence.
Shown = Callable[[str], str]

_MOST_NAMED = 12
_MOST_NAMED_IN_A_TIE = 6


class Decided(Protocol):
    @property
    def winners(self) -> list[str]: ...
    @property
    def elected(self) -> list[str] | None: ...
    @property
    def undecided(self) -> list[str] | None: ...


def outcome_of(decided: Decided, shown: Shown = str) -> str:
    """Who won, or who takes the seats and between whom the rest are undecided."""
    if decided.elected is None:
        title = "Winner" if len(decided.winners) == 1 else "Tied for first place"
        return f"{title}: {named(decided.winners, _MOST_NAMED_IN_A_TIE, shown)}"
    elected = named(decided.elected, _MOST_NAMED, shown)
    tied = named(decided.undecided or [], _MOST_NAMED_IN_A_TIE, shown)
    if not decided.undecided:
        return f"Elected: {elected}" if decided.elected else "Nobody is elected"
    return f"Elected: {elected}; undecided between {tied}" if decided.elected else f"Undecided between {tied}"


def named(names: Sequence[str], most: int, shown: Shown = str) -> str:
    """`Ash, Birch and Cedar`, or `Ash, Birch and 5 more`."""
    parts = [*map(shown, names[:most]), *([f"{len(names) - most:,} more"] if len(names) > most else [])]
    return " and ".join([", ".join(parts[:-1]), parts[-1]] if len(parts) > 1 else parts)


def shared_votes(votes: float) -> str:
    """Votes that may have been split into fractions."""
    return f"{round(votes, 2):,.15g}"
