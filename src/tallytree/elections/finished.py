"""What an election's queries and downloads are made from, in the library and on a worker."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, TYPE_CHECKING, ClassVar

from tallytree.elections.report import ElectionReport
from tallytree.queries import Requirement

if TYPE_CHECKING:
    import pyarrow as pa

    from tallytree.elections.count.tally import Tally

PAIRWISE = Requirement(
    "pairwise",
    "it is too large to keep its matrices; count it again with matrices=true, unless it is past "
    "TALLYTREE_MAX_MATRIX_CANDIDATES",
)
BALLOTS = Requirement("ballots", "it was given as a pairwise matrix")
ROUNDS = Requirement("rounds", "it was not counted in rounds")
SEVERAL_QUESTIONS = Requirement("questions", "its file has no other question")
RUNS = Requirement("runs", "its file holds no TREC runs")


def ballots_as(download: str) -> Requirement:
    """A job whose ballots this format cannot hold has a trait that says so."""
    cannot = "the format cannot hold its battles, shares, No opinion marks or names, which ballots.json can"
    return Requirement(BALLOTS.name, f"{BALLOTS.lacking}, or {cannot}", unless=f"no {download}")


Writer = Callable[[IO[bytes]], object]


@dataclass(frozen=True)
class FinishedElection:
    """A worker may have to read the file again for a part, so each is loaded only if it is used."""

    traits: Collection[str]
    report: ElectionReport
    load_tally: Callable[[], "Tally"]  # on a worker, it holds ballots only for what needs `BALLOTS`
    load_sha256: Callable[[], str | None]
    load_analysed: Callable[[], ElectionReport]  # the report as `analysis=True` gives it
    # Takes the CPU seconds of the work ahead, so that the quick worker can pass long work on.
    expect: Callable[[float], None] = lambda seconds: None
    # The whole ranking, as `ranking_rows.py` makes it. Only a report that has `omitted` some needs it.
    load_rows: Callable[[], "pa.Table"] = field(kw_only=True)

    noun: ClassVar[str] = "election"

    @cached_property
    def tally(self) -> "Tally":
        return self.load_tally()
