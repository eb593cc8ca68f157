"""What a download is made from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from tallytree.elections.count.tally import Tally
from tallytree.elections.report import ElectionReport


@dataclass(frozen=True)
class FinishedElection:
    """The tally and the file's hash may mean reading the file again, so each is loaded only if it is used."""

    report: ElectionReport
    load_tally: Callable[[], Tally]  # only the ballots' downloads need more than its pairwise counts
    load_sha256: Callable[[], str | None]

    @cached_property
    def tally(self) -> Tally:
        return self.load_tally()
