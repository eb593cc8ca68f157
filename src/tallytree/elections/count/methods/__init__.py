"""What a method's module defines. It loads on first use, and has the name of its row in `method_table.py`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from itertools import chain
from typing import Any, NamedTuple, Protocol, cast

from numpy.typing import NDArray

from tallytree.elections.ballots import Ballots
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tiers import Tiers
from tallytree.elections.method_table import METHODS, Method
from tallytree.elections.options import Unranked
from tallytree.elections.report import ElectionReport, Steps
from tallytree.elections.wording import Explanation, Shown
from tallytree.kernels.backend import Ran


class Ranking(NamedTuple):
    tiers: Tiers
    ran: Ran | None = None  # where the method chose a back end
    warnings: tuple[str, ...] = ()
    scores: NDArray[Any] | None = None
    # A tie along the way that changes the order, which a draw would settle, and what was done without one.
    inner_tie: str | None = None
    undrawn: str = "each candidate has the best place that any way out of it gives"
    steps: Callable[[], Mapping[str, Any]] = dict  # gives the fields of `Steps` that explain the count


@dataclass(frozen=True)
class Committee:
    """Candidates are positions in `Ballots.candidates`. Order inside a tier or a set means nothing."""

    # Those certain of a seat, grouped by the place at which they become certain.
    tiers: list[list[int]]
    # Those tied for the seats that remain.
    undecided: list[int]
    # Every committee that can result: one, unless there is a tie. Empty if they were not followed.
    winning_sets: list[list[int]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    steps: Mapping[str, Any] = field(default_factory=dict)  # the fields of `Steps` that explain the count

    @property
    def elected(self) -> list[int]:
        """Those certain of a seat, in order of election where the method has one."""
        return list(chain.from_iterable(self.tiers))


class MethodModule(Protocol):
    """It has `elect` if it elects a committee, and else `rank`. It has `reason` unless it shows paths."""

    def rank(self, tally: Tally, draw: Tiers | None) -> Ranking:
        """`draw` has each candidate's place in an order that settles the ties along the way."""

    def elect(self, ballots: Ballots, seats: int, unranked: Unranked, **variant: bool) -> Committee:
        """Only a method with `margins_of` is given a variant, which is `by_margins`."""

    def reason(self, tally: Tally, report: ElectionReport, upper: str, lower: str, shown: Shown) -> str:
        """Sentences on why `upper` is not below `lower`."""

    def explanation(self, report: ElectionReport, shown: Shown) -> Explanation:
        """The steps that it put in the report. A method that gives none needs none."""

    def estimated_seconds(self, tally: Tally, seats: int) -> float:
        """Roughly how long one count takes on the CPU. It may raise the refusal that the count would."""


def module_of(method: Method) -> MethodModule:
    return cast(MethodModule, import_module(f"{__name__}.{method.name}"))


def explanation_of(report: ElectionReport, shown: Shown = str) -> Explanation | None:
    if not any(getattr(report, steps) for steps in Steps.model_fields):
        return None
    return module_of(METHODS[report.options.method]).explanation(report, shown)
