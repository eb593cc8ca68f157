"""The methods and their traits. The options and the API read this table, so it loads no kernel.

Each row has a module of the same name in `count/methods/`.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal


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
    # It counts by transferable votes: it takes a file's own number of seats, and `tie_break` draws its lots.
    transfers_votes: bool = False
    has_rounds: bool = False
    needs_ballots: bool = False  # a pairwise matrix is not enough
    uses_strength: bool = False
    uses_unranked: bool = False  # it can count under either rule for the unranked
    takes_unranked: bool = False  # that rule bears on it, but it may refuse one, so the other is not tried
    uses_ties: bool = False  # it counts the voters who put a pair level
    can_be_sparse: bool = False  # where the unranked are ignored, it needs only the pairs that met
    takes_default_option: bool = False
    elects_condorcet_winner: bool = False  # whenever there is one, and alone
    ranks_by_paths: bool = False  # so the strongest paths explain its order
    shows_paths: bool = False  # a why gives the strongest paths, and not the module's `reason`
    by_majorities: bool = False  # so a head-to-head says something about two neighbours in its order
    score_title: str | None = None  # what its scores are, if it has any
    score_decimals: int = 0  # with which they are shown
    uses_k: bool = False  # of reciprocal rank fusion
    is_compared: bool = True  # a result by another method says who would win by this one
    margins_of: str | None = None  # what its `elect` can measure `by_margins`, which is tried as another rule


_CONDORCET: dict[str, Any] = {"uses_unranked": True, "elects_condorcet_winner": True, "by_majorities": True}
_SCHULZE_COMMITTEE: dict[str, Any] = {
    "elects_committee": True,
    "needs_ballots": True,
    "takes_unranked": True,
    "shows_paths": True,
    "margins_of": "the links between committees",
}
_TRANSFERS: dict[str, Any] = dict.fromkeys(
    ("elects_committee", "needs_ballots", "needs_seats", "transfers_votes", "has_rounds"), True
)

SCHULZE = Method(
    "schulze",
    "Schulze method",
    "Where majorities run in a circle, the stronger chain of head-to-head wins decides.",
    uses_strength=True,
    can_be_sparse=True,
    takes_default_option=True,
    ranks_by_paths=True,
    shows_paths=True,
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
            can_be_sparse=True,
            uses_strength=True,
            **_CONDORCET,
        ),
        Method(
            "copeland",
            "Copeland",
            "Each candidate scores their head-to-head wins, less their losses.",
            can_be_sparse=True,
            score_title="Wins less losses",
            **_CONDORCET,
        ),
        Method(
            "instant_runoff",
            "Instant runoff",
            "In each round the candidate with the fewest first choices goes out, and those ballots move on.",
            needs_ballots=True,
            has_rounds=True,
        ),
        Method(
            "bradley_terry",
            "Bradley–Terry",
            "Each candidate gets the score that best explains all comparisons. "
            "A lead of 400 points means odds of ten to one.",
            uses_unranked=True,
            uses_ties=True,
            can_be_sparse=True,
            score_title="Score",
        ),
        Method(
            "borda",
            "Borda’s count",
            "Each ballot gives one point for last place, two for the place above, and so on.",
            needs_ballots=True,
            uses_unranked=True,
            score_title="Points",
            score_decimals=1,
            is_compared=False,
        ),
        Method(
            "rrf",
            "Reciprocal rank fusion",
            "Each ballot gives 1 / (k + place) to those whom it ranks, so that the top places count most.",
            needs_ballots=True,
            score_title="Score",
            score_decimals=5,
            uses_k=True,
            is_compared=False,
        ),
        Method(
            "scottish_stv",
            "Scottish STV",
            "Whoever reaches the quota is elected, and the surplus moves on to the next preferences. "
            "With no surplus left, the lowest candidate is excluded. These are the rules of the Scottish "
            "Local Government Elections Order 2007.",
            **_TRANSFERS,
        ),
        Method(
            "meek_stv",
            "Meek STV",
            "Whoever reaches the quota is elected, and passes on a part of every vote. "
            "The lowest candidates are excluded, and the ballots count as if those had never stood.",
            **_TRANSFERS,
        ),
        Method(
            "proportional",
            "Schulze’s proportional ranking",
            "The places are filled one by one, so that the top of the list mirrors the voters.",
            **_SCHULZE_COMMITTEE,
        ),
        Method(
            "schulze_stv",
            "Schulze STV",
            "All possible committees are compared, and the one that best mirrors the voters wins.",
            needs_seats=True,
            **_SCHULZE_COMMITTEE,
        ),
    )
}


def rivals_of(method: Method, has_ballots: bool) -> list[Method]:
    """The other methods whose winners a result is compared with."""
    others = (other for other in METHODS.values() if other is not method and not other.elects_committee)
    return [other for other in others if other.is_compared and (has_ballots or not other.needs_ballots)]


if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[*METHODS]
