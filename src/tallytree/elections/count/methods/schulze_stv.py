"""Schulze STV: a Schulze election among all possible committees.

Two committees that differ in one member are linked by their strengths, each against the member that only the
other has. The winners are the committees that none beats by strongest paths.
"""

from itertools import combinations
from math import comb

from tallytree.elections.ballots import Ballots
from tallytree.elections.count.methods import proportional
from tallytree.elections.count.methods.committees.committee import Group, in_all, in_some_only
from tallytree.elections.count.methods.committees.committee import explanation as explanation
from tallytree.elections.count.methods.committees.cost import Cost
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

# The outcomes' part of the running time; the paths take the rest.
_OUTCOMES_SHARE = 0.7


def elect(ballots: Ballots, seats: int, unranked: Unranked = "last", by_margins: bool = False) -> Committee:
    """The committee of `seats` members that Schulze STV elects."""
    _checked_seconds(ballots, seats)
    votes = VoteManagement(profile_of(ballots, unranked == "ignored"), by_margins)
    committees = list(combinations(range(votes.size), seats))
    tied = [committees[node] for node in unbeaten(range(len(committees)), _outcomes(votes, committees))]
    winners = TieBreak(votes).survivors(tied)

    warnings = []
    if len(winners) < len(tied):
        names = listed(sorted(ballots.candidates[candidate] for candidate in in_some_only(tied)))
        warnings.append(
            f"{len(tied):,} committees were tied, differing in {names}, "
            f"and the single-winner order ruled out {len(tied) - len(winners):,}."
        )
    certain = sorted(in_all(winners))
    contests: list[SeatContest] = []
    for member in certain if len(winners) == 1 else ():
        others = tuple(other for other in certain if other != member)
        contests += votes.closest_contest(others, member, ballots.candidates)
    tiers = [certain] if certain else []
    steps = {"seat_contests": contests}
    return Committee(tiers, in_some_only(winners), list(map(list, winners)), warnings, steps)


def estimated_seconds(tally: Tally, seats: int) -> float:
    return _checked_seconds(tally.ballots(), seats)


def _checked_seconds(ballots: Ballots, seats: int) -> float:
    return Cost(ballots, seats).check(_total_seconds, {"proportional": proportional.total_seconds})


def _total_seconds(cost: Cost) -> float:
    size, seats = cost.size, cost.seats
    if seats == size:
        return 0.0
    groups = sum(comb(size, k) * cost.group_seconds(k, k) for k in range(2, seats + 2))
    return groups + comb(size, seats + 1) * comb(seats + 1, 2) * cost.outcome_seconds(seats + 1)


def _outcomes(votes: VoteManagement, committees: list[Group]) -> list[Outcome]:
    """Each group of one candidate too many links the committees that leave one of them out."""
    nodes = {committee: node for node, committee in enumerate(committees)}
    size = len(committees[0]) + 1
    groups = comb(votes.size, size)
    outcomes: list[Outcome] = []
    for done, group in enumerate(combinations(range(votes.size), size)):
        advance(_OUTCOMES_SHARE * done / groups)
        without = {outsider: group[:at] + group[at + 1 :] for at, outsider in enumerate(group)}
        sides = [(nodes[rest], votes.strength(rest, outsider)) for outsider, rest in without.items()]
        outcomes += [(a, b, votes.link(mine, theirs)) for (a, mine), (b, theirs) in combinations(sides, 2)]
    return outcomes
