"""The strength of a vote management: how securely a committee holds all its seats against one outsider.

Each voter's weight may be divided among the members whom that voter prefers to the outsider. The strength is
the most that every member can get at once. By Hall's theorem it is the least, over the subsets of the
committee, of the voters who prefer someone in the subset to the outsider, divided by the subset's size.
"""

from fractions import Fraction
from itertools import combinations

from tallytree.elections.methods.committees.committee import Group, joined
from tallytree.elections.methods.committees.completion import Completion
from tallytree.elections.methods.committees.profile import Profile


class VoteManagement:
    def __init__(self, profile: Profile) -> None:
        self.size = len(profile.places)
        self._completion = Completion(profile)
        self._strengths: dict[tuple[Group, int], Fraction] = {}

    def strength(self, committee: Group, outsider: int) -> Fraction:
        """Schulze's N[committee; outsider], as a share of the voters."""
        known = self._strengths.get((committee, outsider))
        if known is None:
            group = joined(committee, outsider)
            parts, whole = self._completion.shares(group)
            known = Fraction(whole - parts[group.index(outsider)], whole * len(committee))
            if len(committee) > 1:
                smaller = combinations(committee, len(committee) - 1)
                known = min(known, *(self.strength(subset, outsider) for subset in smaller))
            self._strengths[committee, outsider] = known
        return known

    def outcome(self, others: Group, one: int, rival: int) -> Fraction:
        """`one` against `rival`, for the seat beside `others`."""
        mine, theirs = self.strength(joined(others, one), rival), self.strength(joined(others, rival), one)
        return winning_votes(mine, theirs)


def winning_votes(mine: Fraction, theirs: Fraction) -> Fraction:
    """The winner's strength: positive for a win, negative for a loss, and 0 for a tie.

    Margins would elect other committees than Schulze does in two of his worked examples.
    """
    if mine == theirs:
        return Fraction(0)
    return mine if mine > theirs else -theirs
