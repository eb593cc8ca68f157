"""The table of methods. A method's module loads on first use, so the options and the API need no kernel.

The module has the method's name. It defines `estimated_seconds`, and `elect` if the method elects a
committee, or else `rank`. They take and give what the methods of `Method` with those names do.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from tallytree.elections.ballots import Ballots
    from tallytree.elections.methods.committees.committee import Committee
    from tallytree.elections.options import Unranked
    from tallytree.elections.tally import Tally
    from tallytree.kernels.backend import Ran


class Ranking(NamedTuple):
    tiers: "NDArray[np.int64]"  # each candidate's tier, from 0
    ran: "Ran"
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Method:
    """Code outside a method's own module asks for these traits, and never for the name."""

    name: str
    title: str
    # It fills the seats together, and settles its own ties. Any other method ranks all candidates: seats
    # are filled from the top, and `tie_break` may draw the ties.
    elects_committee: bool = False
    needs_seats: bool = False
    needs_ballots: bool = False  # a pairwise matrix is not enough
    uses_strength: bool = False
    uses_unranked: bool = False  # it can count under either rule for the unranked
    takes_default_option: bool = False
    elects_condorcet_winner: bool = False  # whenever there is one, and alone
    ranks_by_paths: bool = False  # so the strongest paths explain its order

    def rank(self, tally: "Tally") -> Ranking:
        ranking: Ranking = self._module().rank(tally)
        return ranking

    def elect(self, ballots: "Ballots", seats: int, unranked: "Unranked") -> "Committee":
        committee: Committee = self._module().elect(ballots, seats, unranked)
        return committee

    def estimated_seconds(self, tally: "Tally", seats: int) -> float:
        """Roughly how long one count takes on the CPU. It may raise the refusal that the count would."""
        return float(self._module().estimated_seconds(tally, seats))

    def _module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.name}")


SCHULZE = Method(
    "schulze",
    "Schulze method",
    uses_strength=True,
    uses_unranked=True,
    takes_default_option=True,
    elects_condorcet_winner=True,
    ranks_by_paths=True,
)

METHODS = {
    method.name: method
    for method in (
        SCHULZE,
        Method("proportional", "Schulze’s proportional ranking", elects_committee=True, needs_ballots=True),
        Method("stv", "Schulze STV", elects_committee=True, needs_ballots=True, needs_seats=True),
    )
}

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[*METHODS]
