"""An election's result and the answers about it, as the service and `--json` give them."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from tallytree.elections.method_table import METHODS
from tallytree.elections.options import ElectionOptions, Strength, Unranked
from tallytree.elections.wording import outcome_of
from tallytree.errors import Setting
from tallytree.io.reading import Reading
from tallytree.words import counted, in_full

# The most entries in a list of steps.
MOST_STEPS = 1000
# Above this many candidates, each list of names in a report is cut to `MOST_LISTED`.
WHOLLY_LISTED, MOST_LISTED = 131_072, 1000


class Listing(BaseModel, defer_build=True):
    omitted: dict[str, int] = Field(
        {},
        description=f"Above {WHOLLY_LISTED:,} candidates, a list holds only its first {MOST_LISTED:,} names. "
        "This says how many each leaves out. The query `ranking` and `ranking.csv` have all candidates.",
    )


def status_of(seat: str | None, tie_break: str | None, is_tied: bool) -> str:
    """`tie_break` is the one that split the candidate's tier, if any did."""
    broken = {"random_ballot": "by draw", "borda": "by Borda’s count"}.get(tie_break or "")
    return ", ".join(filter(None, [seat, broken, "tied" * (is_tied and seat != "undecided")]))


# A sum of counts. It is whole unless they have decimals, and then exact.
Votes = int | float


class Link(BaseModel, defer_build=True):
    """A head-to-head win."""

    winner: str
    loser: str
    votes: Votes
    against: Votes


class LockedPair(Link):
    fate: Literal["locked", "skipped", "tied"] = Field(
        description="A skipped win contradicts stronger ones. A tied one contradicts equally strong ones."
    )


class SettledTie(BaseModel, defer_build=True):
    """A tie for the fewest votes, or for the largest surplus, that the count went past."""

    candidates: list[str]
    by: Literal["earlier_round", "draw", "either_way"] = Field(
        description="With either_way no seat depends on the lot, and the rounds take the first by name."
    )
    round: int | None = Field(None, description="The earlier round whose votes settled it.")


class Round(BaseModel, defer_build=True):
    number: int
    votes: dict[str, float] = Field(description="Of those who still stand. Equal ranks share their vote.")
    exhausted: Votes = Field(description="The voters who rank none of those.")
    eliminated: list[str]
    tied: list[str] = Field(description="Those between whom a lot must be drawn, where it matters.")
    elected: list[str] = Field([], description="Under STV, those who are elected on this round's votes.")
    quota: float | None = Field(None, description="Under STV, the votes that elect.")
    transfers: dict[str, float] = Field({}, description="What each gained or lost since the round before.")
    surplus_of: list[str] = Field([], description="Those whose surplus the next round passes on.")
    lost_to_rounding: float = Field(0, description="The part of `exhausted` that cut decimals have lost.")
    keep_factors: dict[str, float] = Field({}, description="Meek: the part of a vote that the elected keep.")
    settled_tie: SettledTie | None = None

    def fate_of(self, name: str) -> str:
        """What this round decides for a candidate, if anything."""
        fates = {"elected": self.elected, "out": self.eliminated, "tied": self.tied}
        return next((fate for fate, names in fates.items() if name in names), "")


class SeatContest(BaseModel, defer_build=True):
    """An elected candidate against the rival who came closest to that seat."""

    candidate: str
    rival: str
    votes: float = Field(description="The votes that each member can count on, with the candidate seated.")
    against: float = Field(description="The same with the rival seated instead.")


class Steps(BaseModel, defer_build=True):
    """How the method came to its result. Each is null under the other methods."""

    locked_pairs: list[LockedPair] | None = Field(None, description="Ranked Pairs: the strongest wins first.")
    worst_defeats: list[Link] | None = Field(None, description="Minimax: of each who has one, best first.")
    rounds: list[Round] | None = Field(None, description="Instant runoff, Scottish and Meek STV.")
    seat_contests: list[SeatContest] | None = Field(None, description="Schulze’s committee methods.")


class Interval(BaseModel, defer_build=True):
    """Where a candidate lands in 95% of the resamples."""

    candidate: str
    best_place: int
    worst_place: int
    first: float = Field(description="The share of the resamples in which it led. A tie shares one out.")
    low: float | None = Field(None, description="Of its score, where the method has one.")
    high: float | None = None


class OtherMethod(Listing):
    method: str
    winners: list[str]
    differs: bool = Field(description="Whether the winners are not those of the result.")


class Dropped(BaseModel, defer_build=True):
    """An option that failed against the default option."""

    candidate: str
    rule: Literal["quorum", "majority", "supermajority"]
    votes: Votes = Field(description="The voters who prefer it to the default option.")
    against: Votes
    reason: str


class Alternative(Listing):
    """The outcome with one rule changed."""

    strength: Strength
    unranked: Unranked
    winners: list[str]
    elected: list[str] | None
    undecided: list[str] | None
    differs: bool = Field(description="Whether the winners or, with `seats`, the elected are other people.")


class Analysis(Listing):
    """What large elections give on request. Null stands for not computed, except in `condorcet_winner`."""

    condorcet_winner: str | None = Field(description="Who wins every head-to-head. Null where nobody does.")
    smith_set: list[str] | None = Field(description="The fewest who each win against everyone else.")
    schwartz_set: list[str] | None = Field(description="The smallest groups that no outsider wins against.")
    alternatives: list[Alternative] | None = Field(description="Who would win under each other rule.")
    other_methods: list[OtherMethod] | None = Field(None, description="Who would win by each other method.")


class _Decision(BaseModel, defer_build=True):
    outcome: str = Field("", description="Who won or is elected, in words. It names only the first few.")
    winners: list[str] = Field(
        description="Those whom nobody beats; several names are a tie. "
        "Where a committee method fills seats, those elected or undecided."
    )
    ranking: list[list[str]] = Field(description="Tiers, best first. Candidates in one tier are tied.")
    num_candidates: int
    num_voters: Votes | None = Field(description="Includes blank ballots. A pairwise matrix does not say.")
    num_ballots: int | None = Field(
        None, description="Where a table's column weighs the ballots, how many carry the `num_voters` votes."
    )
    num_tied_battles: Votes | None = Field(
        None, description="Where the `num_voters` votes are battles, how many were tied. Otherwise null."
    )
    count_decimals: int = Field(0, description="How many decimals the counts have, where they are shares.")
    elected: list[str] | None = Field(description="Those who are sure of a seat. Null without `seats`.")
    undecided: list[str] | None = Field(description="Those who are tied for the seats that are left.")
    ties_broken: list[list[str]] = Field(description="Each tie that `tie_break` broke, in its new order.")
    dropped: list[Dropped] = Field(description="The options that failed against `default_option`.")
    scores: dict[str, int | float] | None = Field(None, description="Best first, where the method has them.")
    intervals: list[Interval] | None = Field(None, description="Best first. Null without `resamples`.")


class ElectionReport(Analysis, Steps, _Decision):
    title: str | None = Field(None, description="The option, or else the question or the file's name.")
    question: str | None = Field(None, description="The one that was counted, where the file names it.")
    other_questions: list[str] = Field([], description="The file's other contests, as `question` takes them.")
    options: ElectionOptions = Field(description="The options as they were applied.")
    reading: Reading | None
    warnings: list[str]
    warning_parts: dict[str, list[str | Setting]] = Field(
        {}, description="Each warning that names values of options, as its texts and those settings in order."
    )
    backend: Literal["cuda", "cpu"]
    backend_reason: str
    fell_back: bool = Field(description="Whether a GPU was tried first, and was too small or failed.")
    timings: dict[str, float] = Field(description="Seconds for each stage.")

    @model_validator(mode="after")
    def _has_its_outcome(self) -> Self:
        """A result that an earlier release stored has none."""
        self.outcome = self.outcome or outcome_of(self)
        return self

    def headline(self) -> str:
        """The outcome for a list of jobs, with the contest's name where the file has several."""
        return f"{self.question} · {self.outcome}" if self.question and self.other_questions else self.outcome

    @property
    def are_battles(self) -> bool:
        """A result that an earlier release stored says so only in its reading."""
        return self.num_tied_battles is not None or bool(self.reading and self.reading.layout == "battles")

    def turnout(self) -> str | None:
        """How many voted, in words. A pairwise matrix does not say."""
        if self.num_voters is None:
            return None
        if self.are_battles:
            ties = f" ({in_full(self.num_tied_battles)} tied)" if self.num_tied_battles else ""
            return counted(self.num_voters, "battle") + ties
        if self.num_ballots is None:
            return counted(self.num_voters, "vote" if self.count_decimals else "voter")
        return f"{counted(self.num_ballots, 'ballot')} carrying {counted(self.num_voters, 'vote')}"

    def tier_by_name(self) -> dict[str, int]:
        return {name: tier for tier, names in enumerate(self.ranking) for name in names}

    def places(self) -> Iterator[tuple[int, str, str]]:
        """Each candidate's place, name and status. The place after a tie counts all in it: 1, 2, 2, 4."""
        statuses = {option.candidate: "dropped" for option in self.dropped}
        statuses |= dict.fromkeys(self.elected or (), "elected")
        statuses |= dict.fromkeys(self.undecided or (), "undecided")
        broken = {name: self.options.tie_break for tie in self.ties_broken for name in tie}
        shows_ties = not METHODS[self.options.method].elects_committee
        place = 1
        for tier in self.ranking:
            for name in tier:
                yield (
                    place,
                    name,
                    status_of(statuses.get(name), broken.get(name), len(tier) > 1 and shows_ties),
                )
            place += len(tier)


class Path(BaseModel, defer_build=True):
    links: list[Link]
    weakest: Link = Field(description="The link that sets the path's strength.")


class Why(BaseModel, defer_build=True):
    a: str
    b: str
    votes: Votes = Field(description="The voters who prefer a to b.")
    against: Votes = Field(description="The voters who prefer b to a.")
    path: Path | None = Field(description="A shortest of the strongest paths from a to b, if there is any.")
    path_back: Path | None = Field(description="The same from b to a.")
    winner: str | None = Field(
        description=(
            "The one with the stronger path or, under a method that uses no paths, the one who is placed "
            "higher. Null where they are equal."
        )
    )
    sentence: str
