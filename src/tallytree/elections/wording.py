"""An election's outcome and its steps in words, which every interface shows alike."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol

from tallytree.words import in_full

# How a name is shown in a sentence.
Shown = Callable[[str], str]

TIE_BREAKERS = {"random_ballot": "the draw", "borda": "Borda’s count"}
MOST_STEPS_SHOWN = 45
_MOST_NAMED = 12
_MOST_NAMED_IN_A_TIE = 6


class Flagged(NamedTuple):
    """A cell with a word that stands out, or with the change that led to its figure."""

    flag: str
    text: str = ""
    change: str = ""

    def __str__(self) -> str:
        return f"{self.flag} {self.text}".strip()


class Explanation(NamedTuple):
    """A method's steps, as the table that the report and the command line show."""

    title: str
    headings: list[str]
    rows: Sequence[Sequence[str | Flagged]]
    numbers: Collection[int]  # the columns that hold them
    notes: Sequence[str] = ()  # sentences, which follow the method's summary
    by_rounds: bool = False  # each column but the first is a round, so the table may be cut into several
    story: Sequence[str] = ()  # what happened in each round, from the first


class Decided(Protocol):
    @property
    def winners(self) -> list[str]: ...
    @property
    def elected(self) -> list[str] | None: ...
    @property
    def undecided(self) -> list[str] | None: ...


def outcome_of(decided: Decided, shown: Shown = str) -> str:
    """Who won, or who takes the seats and between whom the rest are undecided."""
    omitted = getattr(decided, "omitted", {})
    if decided.elected is None:
        title = "Winner" if len(decided.winners) == 1 else "Tied for first place"
        return f"{title}: {named(decided.winners, _MOST_NAMED_IN_A_TIE, shown, omitted.get('winners', 0))}"
    elected = named(decided.elected, _MOST_NAMED, shown, omitted.get("elected", 0))
    tied = named(decided.undecided or [], _MOST_NAMED_IN_A_TIE, shown, omitted.get("undecided", 0))
    if not decided.undecided:
        return f"Elected: {elected}" if decided.elected else "Nobody is elected"
    return f"Elected: {elected}; undecided between {tied}" if decided.elected else f"Undecided between {tied}"


def named(names: Sequence[str], most: int, shown: Shown = str, omitted: int = 0) -> str:
    """`Ash, Birch and Cedar`, or `Ash, Birch and 5 more`. `omitted` more were cut from the list."""
    more = len(names[most:]) + omitted
    parts = [*map(shown, names[:most]), *([f"{more:,} more"] if more else [])]
    return " and ".join([", ".join(parts[:-1]), parts[-1]] if len(parts) > 1 else parts)


def shared_votes(votes: float, decimals: int = 0) -> str:
    """Votes that may have been split into fractions. They get two more decimals than the counts have."""
    return in_full(round(votes, decimals + 2))


def score(votes: float, against: float, between: str = " to ") -> str:
    """A head-to-head."""
    return f"{in_full(votes)}{between}{in_full(against)}"


def left_out(steps: Sequence[object], noun: str) -> list[str]:
    """The note for an explanation that shows only the first `MOST_STEPS_SHOWN`."""
    return [f"Only the first {MOST_STEPS_SHOWN} {noun} are shown."] if len(steps) > MOST_STEPS_SHOWN else []
