"""Schulze STV: a Schulze election among all possible committees.

Two committees that differ in one member are linked by their strengths, each against the member that only the
other has. The winners are the committees that none beats by strongest paths.
"""

from itertools import combinations
from math import comb

from tallytree.elections.ballots import Ballots
from tallytree.elections.committees.committee import Committee, Group, in_all, in_some_only
from tallytree.elections.committees.cost import Cost
from tallytree.elections.committees.paths import Outcome, unbeaten
from tallytree.elections.committees.profile import profile_of
from tallytree.elections.committees.tie_break import TieBreak
from tallytree.elections.committees.vote_management import VoteManagement, winning_votes
from tallytree.elections.options import Unranked
from tallytree.errors import listed
from tallytree.progress import advance

# The outcomes' part of the running time; the paths take the rest.
_OUTCOMES_SHARE = 0.7


def stv(ballots: Ballots, seats: int, unranked: Unranked = "last") -> Committee:
    """The committee of `seats` members that Schulze STV elects."""
    Cost(ballots, seats).check("stv")
    votes = VoteManagement(profile_of(ballots, unranked == "ignored"))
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
    return Committee([certain] if certain else [], in_some_only(winners), list(map(list, winners)), warnings)


def _outcomes(votes: VoteManagement, committees: list[Group]) -> list[Outcome]:
    """Each tally of one candidate too many links the committees that leave one of them out."""
    nodes = {committee: node for node, committee in enumerate(committees)}
    size = len(committees[0]) + 1
    contests = comb(votes.size, size)
    outcomes: list[Outcome] = []
    for done, tally in enumerate(combinations(range(votes.size), size)):
        advance(_OUTCOMES_SHARE * done / contests)
        without = {outsider: tally[:at] + tally[at + 1 :] for at, outsider in enumerate(tally)}
        sides = [(nodes[rest], votes.strength(rest, outsider)) for outsider, rest in without.items()]
        outcomes += [(a, b, winning_votes(mine, theirs)) for (a, mine), (b, theirs) in combinations(sides, 2)]
    return outcomes
