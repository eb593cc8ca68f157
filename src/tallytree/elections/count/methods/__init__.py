"""The table of methods. A method's module loads on first use, so the options and the API need no kernel.

The module has the method's name, and defines `estimated_seconds`. One that elects a committee defines
`elect`.
Any other defines `rank`, and `reason` unless it ranks by paths. They take and give what the methods of
`Method` with those names do.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from tallytree.elections.ballots import Ballots
    from tallytree.elections.count.methods.committees.committee import Committee
    from tallytree.elections.count.tally import Tally
    from tallytree.elections.options import Unranked
    from tallytree.elections.report import ElectionReport
    from tallytree.kernels.backend import Ran

# How a name is shown in a sentence.
Shown = Callable[[str], str]


class Ranking(NamedTuple):
    tiers: "NDArray[np.int64]"  # each candidate's tier, from 0
    ran: "Ran | None" = None  # where the method chose a back end
    warnings: tuple[str, ...] = ()
    scores: "NDArray[Any] | None" = None
    inner_tie: str | None = None  # a tie along the way that changes the order, which a draw would settle
    steps: Callable[[], Mapping[str, Any]] = dict  # gives the fields of `Steps` that explain the count


@dataclass(frozen=True)
class Method:
    """Code outside a method's own module asks for these traits, and never for the name."""

    name: str
    title: str
    summary: str = ""  # for someone who has not heard of it
    # It fills the seats together, and settles its own ties. Any other method ranks all candidates: seats
    # are filled from the top, and `tie_break` may draw the ties.
    elects_committee: bool = False
    needs_seats: bool = False
    needs_ballots: bool = False  # a pairwise matrix is not enough
    uses_strength: bool = False
    uses_unranked: bool = False  # it can count under either rule for the unranked
    uses_ties: bool = False  # it counts the voters who put a pair level
    takes_default_option: bool = False
    elects_condorcet_winner: bool = False  # whenever there is one, and alone
    ranks_by_paths: bool = False  # so the strongest paths explain its order
    by_majorities: bool = False  # so a head-to-head says something about two neighbours in its order
    score_title: str | None = None  # what its scores are, if it has any

    def rank(self, tally: "Tally", draw: "NDArray[np.int64] | None" = None) -> Ranking:
        """`draw` has each candidate's place in an order that settles the ties along the way."""
        ranking: Ranking = self._module().rank(tally, draw)
        return ranking

    def reason(self, tally: "Tally", report: "ElectionReport", upper: str, lower: str, shown: Shown) -> str:
        """Sentences on why `upper` is not below `lower`."""
        return str(self._module().reason(tally, report, upper, lower, shown))

    def elect(self, ballots: "Ballots", seats: int, unranked: "Unranked", by_margins: bool) -> "Committee":
        committee: Committee = self._module().elect(ballots, seats, unranked, by_margins)
        return committee

    def estimated_seconds(self, tally: "Tally", seats: int) -> float:
        """Roughly how long one count takes on the CPU. It may raise the refusal that the count would."""
        return float(self._module().estimated_seconds(tally, seats))

    def _module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.name}")


_CONDORCET: dict[str, Any] = {"uses_unranked": True, "elects_condorcet_winner": True, "by_majorities": True}
_COMMITTEE: dict[str, Any] = {"elects_committee": True, "needs_ballots": True}

SCHULZE = Method(
    "schulze",
    "Schulze method",
    "Where majorities run in a circle, the stronger chain of head-to-head wins decides.",
    uses_strength=True,
    takes_default_option=True,
    ranks_by_paths=True,
    **_CONDORCET,
)

METHODS = {
    method.name: method
    for method in (
        SCHULZE,
        Method(
            "ranked_pairs",
            "Ranked Pairs",
            "Head-to-head wins are locked in, strongest first. One that contradicts those is skipped.",
            uses_strength=True,
            **_CONDORCET,
        ),
        Method(
            "minimax",
            "Minimax",
            "The candidate whose worst head-to-head defeat is the mildest comes first.",
            uses_strength=True,
            **_CONDORCET,
        ),
        Method(
            "copeland",
            "Copeland",
            "Each candidate scores their head-to-head wins, less their losses.",
            score_title="Wins less losses",
            **_CONDORCET,
        ),
        Method(
            "instant_runoff",
            "Instant runoff",
            "In each round the candidate with the fewest first choices goes out, and those ballots move on.",
            needs_ballots=True,
        ),
        Method(
            "bradley_terry",
            "Bradley–Terry",
            "Each candidate gets the score that best explains all comparisons. "
            "A lead of 400 points means odds of ten to one.",
            uses_unranked=True,
            uses_ties=True,
            score_title="Score",
        ),
        Method(
            "proportional",
            "Schulze’s proportional ranking",
            "The places are filled one by one, so that the top of the list mirrors the voters.",
            **_COMMITTEE,
        ),
        Method(
            "stv",
            "Schulze STV",
            "All possible committees are compared, and the one that best mirrors the voters wins.",
            needs_seats=True,
            **_COMMITTEE,
        ),
    )
}

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[*METHODS]
