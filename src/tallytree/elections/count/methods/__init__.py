"""What a method's module defines. It loads on first use, and has the name of its row in `method_table.py`."""

from importlib import import_module
from typing import Protocol, cast

from tallytree.elections.ballots import Ballots
from tallytree.elections.count.standings import Committee, Ranking
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tiers import Tiers
from tallytree.elections.method_table import METHODS, Method
from tallytree.elections.options import Unranked
from tallytree.elections.report import ElectionReport, Steps
from tallytree.elections.wording import Explanation, Shown


class MethodModule(Protocol):
    """It has `elect` if it elects a committee, and else `rank`. It has `reason` unless it shows paths."""

    def rank(self, tally: Tally, draw: Tiers | None) -> Ranking:
        """`draw` has each candidate's place in an order that settles the ties along the way, if it can."""

    def elect(self, ballots: Ballots, seats: int, unranked: Unranked, **variant: int | None) -> Committee:
        """A method with `margins_of` may be given `by_margins`, and one that `transfers_votes` a `seed`."""

    def reason(self, tally: Tally, report: ElectionReport, upper: str, lower: str, shown: Shown) -> str:
        """Sentences on why `upper` is not below `lower`."""

    def explanation(self, report: ElectionReport, shown: Shown) -> Explanation:
        """The steps that it put in the report. A method that gives none needs none."""

    def estimated_seconds(self, tally: Tally, seats: int) -> float:
        """Roughly how long one count takes on the CPU. It may raise the refusal that the count would.

        A method that takes no longer than the head-to-head links do needs none.
        """


def module_of(method: Method) -> MethodModule:
    return cast(MethodModule, import_module(f"{__name__}.{method.name}"))


def seconds_of(method: Method, tally: Tally, seats: int = 1) -> float:
    estimate = getattr(module_of(method), "estimated_seconds", None)
    if estimate:
        return float(estimate(tally, seats))
    return tally.ranking_seconds() if method.can_be_sparse else tally.matrix_ranking_seconds()


def explanation_of(report: ElectionReport, shown: Shown = str) -> Explanation | None:
    if not any(getattr(report, steps) for steps in Steps.model_fields):
        return None
    return module_of(METHODS[report.options.method]).explanation(report, shown)
