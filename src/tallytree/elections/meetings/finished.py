"""A counted meeting, from which its pages and downloads are made, in the library and on a worker."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.api import count_election, tally_of
from tallytree.elections.count.outcome import Outcome
from tallytree.elections.count.tally import Tally
from tallytree.elections.finished import BALLOTS, PAIRWISE, ROUNDS, RUNS, FinishedElection
from tallytree.elections.meetings.agenda import Agenda, named_question
from tallytree.elections.meetings.report import FIRST_CONTESTS, MeetingReport
from tallytree.elections.method_table import METHODS
from tallytree.elections.report import ElectionReport
from tallytree.elections.result import ElectionResult
from tallytree.kernels.backend import Ran
from tallytree.kernels.contests.batch import Standings
from tallytree.kernels.schulze.head_to_head import head_to_head

IN_A_BATCH = Ran("cpu", "many contests share the CPU's cores")


@dataclass(frozen=True, eq=False)
class FinishedMeeting:
    agenda: Agenda
    # The contests that had a count of their own. A large or stored meeting has only their reports, as JSON.
    alone: Mapping[int, ElectionResult | Callable[[], str]]
    standings: Standings | None  # of all the others
    ran: Ran
    timings: dict[str, float]

    noun: ClassVar[str] = "meeting"

    def __len__(self) -> int:
        return len(self.agenda.questions)

    @property
    def title(self) -> str | None:
        return self.agenda.options.title or self.agenda.origin.filename

    @property
    def traits(self) -> list[str]:
        agenda, together = self.agenda, self.agenda.together
        methods = {agenda.options.method, *(agenda.options_of(at).method for at in agenda.own_options)}
        meets = {
            RUNS: together and together.reading and together.reading.format == "trec",
            ROUNDS: any(METHODS[method].has_rounds for method in methods),
        }
        return [requirement.name for requirement, met in meets.items() if met]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {question: at for at, question in enumerate(self.agenda.questions)}

    def position_of(self, question: str) -> int:
        """Of the contest that has this question, or is the only one with this part of it."""
        return self.positions[named_question(question, self.positions, "question")]

    def report(self, limit: int | None = FIRST_CONTESTS) -> MeetingReport:
        together = self.agenda.together
        return MeetingReport(
            title=self.title,
            num_contests=len(self),
            contests=self.contests(0, limit),
            options=self.agenda.options,
            reading=together.reading if together else None,
            warnings=list(together.warnings) if together else [],
            backend=self.ran.backend,
            backend_reason=self.ran.reason,
            fell_back=self.ran.fell_back,
            timings=self.timings,
        )

    def contests(self, offset: int, limit: int | None) -> list[ElectionReport]:
        return [self.contest_report(contest) for contest in range(len(self))[offset:][:limit]]

    def contest_report(self, contest: int) -> ElectionReport:
        if callable(stored := self.alone.get(contest)):
            return ElectionReport.model_validate_json(stored())
        result = self.result(contest)
        return result.brief().report() if self.agenda.is_large else result.report()

    def result(self, contest: int) -> ElectionResult:
        if isinstance(result := self.alone.get(contest), ElectionResult):
            return result
        known = None if contest in self.alone else partial(self._batched_outcome, contest)
        return count_election(self.agenda.ballots(contest), self.agenda.options_of(contest), {}, known)

    def election(self, contest: int) -> FinishedElection:
        """What one contest's queries and downloads are made from."""
        report, fingerprint = self.contest_report(contest), self.agenda.origin.fingerprint

        def load_tally() -> Tally:
            return tally_of(self.agenda.ballots(contest), report.options, {})[0]

        def load_analysed() -> ElectionReport:
            options = report.options.model_copy(update={"analysis": True, "resamples": None})
            return count_election(self.agenda.ballots(contest), options, {}).report()

        sha256: Callable[[], str | None] = fingerprint or (lambda: None)
        return FinishedElection(
            [PAIRWISE.name, BALLOTS.name],
            report,
            load_tally,
            sha256,
            load_analysed,
            load_rows=lambda: self.result(contest).finished().load_rows(),
        )

    def _batched_outcome(self, contest: int, tally: Tally) -> Outcome:
        together, standings = self.agenda.together, self.standings
        assert together and standings
        own = slice(*together.first_candidates[contest : contest + 2])
        tiers, scores = standings.tiers[own].astype(np.int64), standings.scores[own].copy()
        winners, leaders = tally.names(np.flatnonzero(tiers == 0)), _condorcet_winners(tally, tiers)
        return Outcome(tiers, winners, IN_A_BATCH, leaders, scores=scores if len(scores) else None)


def _condorcet_winners(tally: Tally, tiers: NDArray[np.int64]) -> list[int]:
    """One or none, with no matrix: if it is not the best-placed hopeful, it is among those who beat that."""
    hopeful = np.argsort(tiers, kind="stable")
    while len(hopeful):
        best = int(hopeful[0])
        votes, against = head_to_head(tally.ballots().marks, tally.size, best, tally.unranked == "last")
        if np.count_nonzero(votes > against) == tally.size - 1:
            return [best]
        hopeful = hopeful[(against > votes)[hopeful]]
    return []
