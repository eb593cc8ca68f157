"""Schulze's proportional ranking: a list whose first k places are a proportional committee, for every k.

Each place is a Schulze election among those not yet placed, in which b's votes against c are the strength of
the list so far, with b added, against c. Where that and the tie-break leave several winners, each is
followed, so that a seat is certain only if it comes out the same every way.
"""

from itertools import combinations
from math import comb

from tallytree.elections.ballots import Ballots
from tallytree.elections.count.methods.committees.committee import Group, in_all, in_some_only, joined
from tallytree.elections.count.methods.committees.committee import explanation as explanation
from tallytree.elections.count.methods.committees.cost import MOST_SECONDS, Cost
from tallytree.elections.count.methods.committees.paths import Outcome, unbeaten
from tallytree.elections.count.methods.committees.profile import profile_of
from tallytree.elections.count.methods.committees.tie_break import TieBreak
from tallytree.elections.count.methods.committees.vote_management import VoteManagement
from tallytree.elections.count.standings import Committee
from tallytree.elections.count.tally import Tally
from tallytree.elections.options import Unranked
from tallytree.elections.report import SeatContest
from tallytree.errors import listed
from tallytree.progress import advance

# How many ways out of its ties the ranking follows side by side.
_MOST_BRANCHES = 256


def elect(ballots: Ballots, seats: int, unranked: Unranked = "last", by_margins: bool = False) -> Committee:
    """The first `seats` places of the proportional ranking."""
    cost = Cost(ballots, seats)
    total, done = cost.check(total_seconds) or 1.0, 0.0
    votes = VoteManagement(profile_of(ballots, unranked == "ignored"), by_margins)
    tie_break = TieBreak(votes)
    branches: set[Group] = {()}
    certain: set[int] = set()
    tiers: list[list[int]] = []
    warnings: list[str] = []
    contests: list[SeatContest] = []
    steps = {"seat_contests": contests}
    tie_seconds = 0.0

    for place in range(1, seats + 1):
        seconds = _place_seconds(cost, place - 1)
        tie_seconds += (len(branches) - 1) * seconds
        if len(branches) > _MOST_BRANCHES or tie_seconds > MOST_SECONDS:
            warnings.append(
                f"Ties leave {len(branches):,} ways to fill the list up to place {place - 1}, "
                "too many to follow. Everyone not elected by then is reported as undecided, "
                "though some may have no chance."
            )
            return Committee(tiers, sorted(set(range(votes.size)) - certain), [], warnings, steps)
        longer: set[Group] = set()
        passed_over: set[int] = set()
        share = seconds / total / len(branches)
        for number, placed in enumerate(branches):
            tied = _potential_winners(votes, placed, done + number * share, share)
            kept = {winner for (winner,) in tie_break.survivors([(candidate,) for candidate in tied])}
            passed_over |= set(tied) - kept
            longer |= {joined(placed, winner) for winner in kept}
        if passed_over:
            names = listed(sorted(ballots.candidates[candidate] for candidate in passed_over))
            warnings.append(f"Place {place} was tied, and the single-winner order decided against {names}.")
        if len(branches) == len(longer) == 1:
            [placed], [grown] = branches, longer
            [winner] = set(grown) - set(placed)
            contests += votes.closest_contest(placed, winner, ballots.candidates)
        branches, done = longer, done + seconds / total
        if tier := in_all(branches) - certain:
            tiers.append(sorted(tier))
            certain |= tier
    return Committee(tiers, in_some_only(branches), sorted(map(list, branches)), warnings, steps)


def estimated_seconds(tally: Tally, seats: int) -> float:
    return Cost(tally.ballots(), seats).check(total_seconds)


def total_seconds(cost: Cost) -> float:
    return sum(_place_seconds(cost, placed) for placed in range(cost.seats))


def _place_seconds(cost: Cost, placed: int) -> float:
    """The next place. Only groups with the one last placed are new."""
    earlier = max(placed - 1, 0)
    smallest = 3 if placed else 2
    groups = sum(comb(earlier, k) * cost.group_seconds(smallest + k, 2) for k in range(earlier + 1))
    return comb(cost.size - placed, 2) * (groups + cost.outcome_seconds(placed + 2))


def _potential_winners(votes: VoteManagement, placed: Group, start: float, share: float) -> list[int]:
    """Who can take the next place. Progress runs from `start` for `share` of the whole count."""
    left = [candidate for candidate in range(votes.size) if candidate not in placed]
    pairs = list(combinations(left, 2))
    outcomes: list[Outcome] = []
    for one, rival in pairs:
        advance(start + share * len(outcomes) / len(pairs))
        outcomes.append((one, rival, votes.outcome(placed, one, rival)))
    return unbeaten(left, outcomes)
