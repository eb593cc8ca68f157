"""The result of an election. What the ranking does not need is computed when it is first asked for."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tallytree.arguments import check_type, checked_path
from tallytree.elections.ballots import Ballots
from tallytree.elections.count import listing
from tallytree.elections.count.outcome import Outcome, tiers_of_names
from tallytree.elections.count.paths import top_sets
from tallytree.elections.count.reasons import path_matrix
from tallytree.elections.count.tally import KEPT_CANDIDATES, Tally
from tallytree.elections.exports import download_for
from tallytree.elections.finished import BALLOTS, PAIRWISE, ROUNDS, SEVERAL_QUESTIONS, FinishedElection
from tallytree.elections.options import ElectionOptions
from tallytree.elections.queries import QUERIES, sensitivity, why
from tallytree.elections.ranking_table import ranking_table
from tallytree.elections.report import (
    Alternative,
    Dropped,
    ElectionReport,
    Interval,
    Link,
    LockedPair,
    OtherMethod,
    Round,
    SeatContest,
    Steps,
    Why,
)
from tallytree.elections.voter_counts import as_vote_array
from tallytree.elections.wording import outcome_of
from tallytree.errors import Message
from tallytree.io.reading import Reading, assumed_in, caveats
from tallytree.kernels.backend import Backend
from tallytree.notebook import MOST_ROWS, summary_html
from tallytree.progress import stage
from tallytree.queries import named

if TYPE_CHECKING:
    import pyarrow as pa

# Up to this size, the other rules are tried without being asked for.
RECOUNTED_CANDIDATES = 500


@dataclass(frozen=True, eq=False, repr=False)
class ElectionResult:
    """What `rank` and `schulze` return. The matrices, sets and alternatives are computed when first read.

    Attributes:
        options: The rules as they were applied, with each default filled in.
        intervals: With `resamples`, how sure each candidate's place is. Otherwise None.

    >>> result = tt.rank(tt.read_ballots("examples/lunch.txt"))
    >>> result.winners, result.condorcet_winner
    (['Curry'], None)
    >>> result.ranking
    [['Curry'], ['Soup', 'Noodles'], ['Tacos']]
    """

    _tally: Tally
    _outcome: Outcome
    options: ElectionOptions
    intervals: list[Interval] | None = None
    _advice: tuple[str, ...] = ()
    _is_brief: bool = False

    @property
    def candidates(self) -> list[str]:
        """Those who stood, in the order of the matrices' rows."""
        return list(self._tally.candidates)

    @property
    def tiers(self) -> NDArray[np.int64]:
        """Each candidate's tier, from 0."""
        return self._outcome.tiers

    @cached_property
    def ranking(self) -> list[list[str]]:
        """Tiers of names, best first. Candidates in one tier are tied."""
        return tiers_of_names(self._tally, self.tiers)

    @property
    def outcome(self) -> str:
        """Who won or is elected, in words."""
        return outcome_of(self)

    @property
    def winners(self) -> list[str]:
        """The winner, or all who tie for first place. Under a committee method, `elected` and `undecided`."""
        return list(self._outcome.winners)

    @property
    def elected(self) -> list[str] | None:
        """Those who are sure of a seat; None without `seats`."""
        return self._outcome.elected

    @property
    def undecided(self) -> list[str] | None:
        """Those who are tied for the seats that are left; None without `seats`."""
        return self._outcome.undecided

    @property
    def ties_broken(self) -> list[list[str]]:
        """Each tie that `tie_break` broke, in its new order."""
        return self._outcome.ties_broken

    @property
    def dropped(self) -> list[Dropped]:
        """The options that Debian's procedure dropped, each with the rule that it failed."""
        return self._outcome.dropped

    @cached_property
    def scores(self) -> dict[str, int | float] | None:
        """Each candidate's score, best first, where the method has scores."""
        if (scores := self._outcome.scores) is None:
            return None
        order = np.argsort(self.tiers, kind="stable")
        return dict(zip(self._tally.names(order), scores[order].tolist(), strict=True))

    @property
    def locked_pairs(self) -> list[LockedPair] | None:
        """Under Ranked Pairs, the head-to-head wins from the strongest down, and whether each was locked."""
        return self._steps.locked_pairs

    @property
    def worst_defeats(self) -> list[Link] | None:
        """Under Minimax, the worst defeat of each candidate who has one."""
        return self._steps.worst_defeats

    @property
    def rounds(self) -> list[Round] | None:
        """Under instant runoff, Scottish and Meek STV, each round's votes, and who is elected or goes out."""
        return self._steps.rounds

    @property
    def seat_contests(self) -> list[SeatContest] | None:
        """Under a committee method, each elected candidate against the closest rival for that seat."""
        return self._steps.seat_contests

    @property
    def title(self) -> str | None:
        """The name on the report: the option, or else the question or the file's name."""
        return self.options.title or self.question or self._tally.election.origin.filename

    @property
    def question(self) -> str | None:
        """The question that was counted, where the file names it."""
        return self._tally.election.origin.question

    @property
    def other_questions(self) -> list[str]:
        """The file's other contests."""
        return [name for name in self._tally.election.origin.questions if name != self.question]

    @property
    def pairwise(self) -> NDArray[Any]:
        """`pairwise[i, j]` voters prefer candidate i to candidate j."""
        return as_vote_array(self._tally.pairwise(), self.count_decimals)

    @cached_property
    def strongest_paths(self) -> NDArray[Any]:
        """In votes or margins; under the other strengths, each strength's place in their order, from 1."""
        return path_matrix(self._tally, self.dropped)

    @cached_property
    def condorcet_winner(self) -> str | None:
        """The candidate who wins every head-to-head, if there is one."""
        for leader in self._outcome.leaders:
            votes, against = self._tally.head_to_head(leader)
            if np.count_nonzero(votes > against) == self.num_candidates - 1:
                return self._tally.candidates[leader]
        return None

    @property
    def smith_set(self) -> list[str]:
        """The fewest candidates who each win head to head against everyone else."""
        return list(self._top_sets[0])

    @property
    def schwartz_set(self) -> list[str]:
        """The members of the smallest groups that no outsider wins against."""
        return list(self._top_sets[1])

    @cached_property
    def alternatives(self) -> list[Alternative]:
        """Who would win under each other strength, and under the other rule for the unranked."""
        with stage("analysis", self._tally.timings):
            condorcet = self.condorcet_winner is not None
            return sensitivity.alternatives(self._tally, self.options, self._outcome, condorcet)

    @cached_property
    def other_methods(self) -> list[OtherMethod]:
        """Who would win by each other single-winner method that applies."""
        with stage("analysis", self._tally.timings):
            return sensitivity.other_methods(self._tally, self.options, self._outcome, self.condorcet_winner)

    @cached_property
    def warnings(self) -> list[str]:
        """Facts that bear on the result, such as another rule that would change the winner."""
        return list(map(str, self._messages))

    @property
    def num_candidates(self) -> int:
        """How many stood, without those who were withdrawn or excluded."""
        return self._tally.size

    @property
    def num_voters(self) -> int | float | None:
        """How many voted, blank ballots included. None for head-to-head counts."""
        election = self._tally.election
        return election.num_voters if isinstance(election, Ballots) else None

    @property
    def num_ballots(self) -> int | None:
        """Where a table's column weighs the ballots, how many carry the `num_voters` votes."""
        election = self._tally.election
        count = str(self.reading.plan.get("count", "none")) if self.reading else "none"
        return len(election) if isinstance(election, Ballots) and count.lower() != "none" else None

    @cached_property
    def num_tied_battles(self) -> int | float | None:
        """Where the `num_voters` votes are battles, how many of them were tied. Otherwise None."""
        election = self._tally.election
        are_battles = isinstance(election, Ballots) and election.are_battles
        return self._tally.votes(self._tally.ballots().tied_count) if are_battles else None

    @property
    def count_decimals(self) -> int:
        """How many decimals the counts have, where they are shares. Otherwise 0."""
        return self._tally.decimals

    @property
    def reading(self) -> Reading | None:
        """How the file was read, and what was assumed. None if there was no file."""
        return self._tally.election.reading

    @property
    def sha256(self) -> str | None:
        """The SHA-256 of the ballot file as it was given. None if there was no file."""
        fingerprint = self._tally.election.origin.fingerprint
        return fingerprint() if fingerprint else None

    @property
    def backend(self) -> Backend:
        """Where the count ran: `cuda` or `cpu`."""
        return self._outcome.ran.backend

    @property
    def backend_reason(self) -> str:
        """Why it ran there."""
        return self._outcome.ran.reason

    @property
    def fell_back(self) -> bool:
        """Whether the CPU took over from a GPU that was too small or failed."""
        return self._outcome.ran.fell_back

    @property
    def timings(self) -> dict[str, float]:
        """The seconds that each stage took."""
        return dict(self._tally.timings)

    def why(self, a: str, b: str) -> Why:
        """Say why one candidate beats another, or does not.

        Args:
            a: One candidate's name.
            b: The other's.

        Returns:
            The head-to-head `votes` and `against`, the strongest `path` and `path_back`, the `winner`, and
            a `sentence` that says it in words.

        >>> result = tt.rank(tt.read_ballots("examples/lunch.txt"))
        >>> why = result.why("Curry", "Soup")
        >>> why.winner, why.votes, why.against
        ('Curry', 17, 8)
        """
        for option, name in (("a", a), ("b", b)):
            check_type(name, str, option, "a candidate's name, as text")
        return why.QUERY.ask(self.finished(), {"a": a, "b": b})

    def ask(self, query: str, /, **parameters: object) -> Any:
        """Answer a query with the model that the service gives, as the client's `ask` does.

        Args:
            query: Its name, such as `why`, `analysis` or `ranking`.
            **parameters: The query's own, such as `a` and `b` for `why`.

        >>> tt.rank(tt.read_ballots("examples/lunch.txt")).ask("why", a="Curry", b="Soup").winner
        'Curry'
        """
        return named(query, QUERIES).ask(self.finished(), parameters)

    def report(self) -> ElectionReport:
        """The result as the model that the service and `--json` give.

        Above 500 candidates it leaves out some of the analysis, unless the count had `analysis=True`.
        Above 131,072 it lists only the first 1,000, and `omitted` says how many more there are.

        >>> result = tt.rank(tt.read_ballots("examples/lunch.txt"))
        >>> result.report().model_dump_json(include={"winners"})
        '{"winners":["Curry"]}'
        """
        is_cheap = self.num_candidates <= KEPT_CANDIDATES and not self._is_brief
        has_sets = self.options.analysis or is_cheap or self.condorcet_winner
        left_out = [] if has_sets else ["smith_set", "schwartz_set"]
        left_out += [] if self._tries_other_rules else ["alternatives", "other_methods"]
        parts = {str(each): each.parts for each in self._messages if isinstance(each, Message)}
        known = {**dict.fromkeys(left_out), "warning_parts": parts, "omitted": {}}
        if is_cut := listing.is_cut(self._tally, self.options):
            known |= listing.top_of(self._tally, self._outcome)
        # `timings` is the last field, and so includes the analysis.
        rest = {name: getattr(self, name) for name in ElectionReport.model_fields if name not in known}
        return ElectionReport(**(listing.shortened(known | rest) if is_cut else known | rest))

    def save(self, path: str | os.PathLike[str], download: str | None = None) -> None:
        """Write the report, the ranking, a matrix or the ballots to a file.

        Args:
            path: The file to write. The end of its name chooses the download, as in `2026-ranking.csv`.
            download: Which download to write, whatever the file's name: `report.html`, `ranking.csv`,
                `pairwise.csv`, `strongest_paths.csv`, `ballots.blt` and so on.

        >>> result = tt.rank(tt.read_ballots("examples/lunch.txt"))
        >>> result.save("report.html")
        >>> result.save("lunch.csv", "ranking.csv")
        """
        path = checked_path(path)
        check_type(download, str | os.PathLike | None, "download", 'a name such as "report.html"')
        wanted = download_for(download or path)
        write = wanted.function(self.finished(), wanted.name)
        with path.open("wb") as file:
            write(file)

    def brief(self) -> "ElectionResult":
        """The same result, whose report is that of a large election. For tallytree's own use."""
        return replace(self, _is_brief=True)

    def finished(self) -> FinishedElection:
        """What the queries and downloads are made from. For tallytree's own use."""
        meets = {
            PAIRWISE: True,
            BALLOTS: self.num_voters is not None,
            ROUNDS: self.rounds,
            SEVERAL_QUESTIONS: self.question and self.other_questions,
        }
        traits = [requirement.name for requirement, met in meets.items() if met]
        analysed = replace(self, options=self.options.model_copy(update={"analysis": True}))
        return FinishedElection(
            traits,
            self.report(),
            self._tally.under,
            lambda: self.sha256,
            analysed.report,
            load_rows=lambda: self._rows,
        )

    def __repr__(self) -> str:
        first = " = ".join(self._tally.names(np.flatnonzero(self.tiers == 0)[:5]))
        return f"<ElectionResult: {first} first of {self.num_candidates:,}{assumed_in(self.reading)}>"

    def _repr_html_(self) -> str:
        cut = [f"These are the first {MOST_ROWS} of {self.num_candidates:,}."]
        notes = cut * (self.num_candidates > MOST_ROWS) + caveats(self.reading, self.warnings)
        headings, rows = ranking_table(self.report())
        return summary_html(self.outcome, headings, islice(rows, MOST_ROWS), notes)

    @property
    def _tries_other_rules(self) -> bool:
        return self.options.analysis or (self.num_candidates <= RECOUNTED_CANDIDATES and not self._is_brief)

    @cached_property
    def _messages(self) -> list[str]:
        others = self.alternatives if self._tries_other_rules else []
        changes = sensitivity.warnings_of(others, self._tally, self.options)
        return [*self._tally.election.warnings, *self._outcome.warnings, *self._advice, *changes]

    @cached_property
    def _rows(self) -> "pa.Table":
        from tallytree.elections.count.ranking_rows import rows_of

        return rows_of(self._tally.candidates, self._outcome)

    @cached_property
    def _steps(self) -> Steps:
        return Steps(**self._outcome.steps())

    @cached_property
    def _top_sets(self) -> list[list[str]]:
        if self.condorcet_winner is not None:
            return [[self.condorcet_winner]] * 2
        with stage("analysis", self._tally.timings):
            sets = top_sets(self._tally)
        return [self._tally.names(found[np.argsort(self.tiers[found], kind="stable")]) for found in sets]
