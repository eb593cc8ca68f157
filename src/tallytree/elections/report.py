"""An election's result and the answers about it, as the service and `--json` give them."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, Field

from tallytree.elections.methods import METHODS
from tallytree.elections.options import ElectionOptions, Strength, Unranked
from tallytree.io.reading import Reading


class Dropped(BaseModel, defer_build=True):
    """An option that failed against the default option."""

    candidate: str
    rule: Literal["quorum", "majority", "supermajority"]
    votes: int = Field(description="The voters who prefer it to the default option.")
    against: int
    reason: str


class Alternative(BaseModel, defer_build=True):
    """The outcome with one rule changed."""

    strength: Strength
    unranked: Unranked
    winners: list[str]
    elected: list[str] | None
    undecided: list[str] | None
    differs: bool = Field(description="Whether the winners or the seats are not those of the result.")


class Analysis(BaseModel, defer_build=True):
    """What large elections give on request. Null stands for not computed, except in `condorcet_winner`."""

    condorcet_winner: str | None = Field(description="Who wins every head-to-head. Null where nobody does.")
    smith_set: list[str] | None = Field(description="The fewest who each win against everyone else.")
    schwartz_set: list[str] | None = Field(description="The smallest groups that no outsider wins against.")
    alternatives: list[Alternative] | None = Field(description="Who would win under each other rule.")


class _Decision(BaseModel, defer_build=True):
    winners: list[str] = Field(
        description="Those whom nobody beats; several names are a tie. "
        "Where a committee method fills seats, those elected or undecided."
    )
    ranking: list[list[str]] = Field(description="Tiers, best first. Candidates in one tier are tied.")
    num_candidates: int
    num_voters: int | None = Field(description="Includes blank ballots. A pairwise matrix does not say.")
    num_ballots: int | None = Field(
        None, description="Where a table's column weighs the ballots, how many carry the `num_voters` votes."
    )
    elected: list[str] | None = Field(description="Those who are sure of a seat. Null without `seats`.")
    undecided: list[str] | None = Field(description="Those who are tied for the seats that are left.")
    ties_broken: list[list[str]] = Field(description="Each tie that the draw broke, in the order drawn.")
    dropped: list[Dropped] = Field(description="The options that failed against `default_option`.")


class ElectionReport(Analysis, _Decision):
    options: ElectionOptions = Field(description="The options as they were applied.")
    reading: Reading | None
    warnings: list[str]
    backend: Literal["cuda", "cpu"]
    backend_reason: str
    fell_back: bool = Field(description="Whether a GPU was tried first, and was too small or failed.")
    timings: dict[str, float] = Field(description="Seconds for each stage.")

    def places(self) -> Iterator[tuple[int, str, str]]:
        """Each candidate's place, name and status. The place after a tie counts all in it: 1, 2, 2, 4."""
        statuses = {option.candidate: "dropped" for option in self.dropped}
        statuses |= dict.fromkeys(self.elected or (), "elected")
        statuses |= dict.fromkeys(self.undecided or (), "undecided")
        drawn = {name for tie in self.ties_broken for name in tie}
        shows_ties = not METHODS[self.options.method].elects_committee
        place = 1
        for tier in self.ranking:
            for name in tier:
                words = [statuses.get(name), "by draw" if name in drawn else None]
                if len(tier) > 1 and shows_ties and words[0] != "undecided":
                    words.append("tied")
                yield place, name, ", ".join(filter(None, words))
            place += len(tier)


class Link(BaseModel, defer_build=True):
    """A head-to-head win."""

    winner: str
    loser: str
    votes: int
    against: int


class Path(BaseModel, defer_build=True):
    links: list[Link]
    weakest: Link = Field(description="The link that sets the path's strength.")


class Why(BaseModel, defer_build=True):
    a: str
    b: str
    votes: int = Field(description="The voters who prefer a to b.")
    against: int = Field(description="The voters who prefer b to a.")
    path: Path | None = Field(description="A shortest of the strongest paths from a to b, if there is any.")
    path_back: Path | None = Field(description="The same from b to a.")
    winner: str | None = Field(description="The one with the stronger path. Null where they are equal.")
    sentence: str
