"""The strength of a vote management: how securely a committee holds all its seats against one outsider.

Each voter's weight may be divided among the members whom that voter prefers to the outsider. The strength is
the most that every member can get at once. By Hall's theorem it is the least, over the subsets of the
committee, of the voters who prefer someone in the subset to the outsider, divided by the subset's size.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from operator import sub

from tallytree.elections.count.methods.committees.committee import Group, joined
from tallytree.elections.count.methods.committees.completion import Completion
from tallytree.elections.count.methods.committees.profile import Profile
from tallytree.elections.report import SeatContest


class VoteManagement:
    def __init__(self, profile: Profile, by_margins: bool = False) -> None:
        self.link: Callable[[Fraction, Fraction], Fraction] = sub if by_margins else winning_votes
        self._voters = Fraction(int(profile.counts.sum()), 10**profile.decimals)
        self._decimals = profile.decimals + 6  # of a strength that is reported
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
        return self.link(*self._sides(others, one, rival))

    def closest_contest(self, others: Group, one: int, names: Sequence[str]) -> Iterator[SeatContest]:
        """`one` against the outsider who comes closest to the seat beside `others`, if there is any."""
        rivals = sorted(set(range(self.size)) - {*others, one}, key=names.__getitem__)
        if rivals:
            rival = min(rivals, key=lambda rival: sub(*self._sides(others, one, rival)))
            votes, against = (
                round(float(side * self._voters), self._decimals) for side in self._sides(others, one, rival)
            )
            yield SeatContest(candidate=names[one], rival=names[rival], votes=votes, against=against)

    def _sides(self, others: Group, one: int, rival: int) -> tuple[Fraction, Fraction]:
        return self.strength(joined(others, one), rival), self.strength(joined(others, rival), one)


def winning_votes(mine: Fraction, theirs: Fraction) -> Fraction:
    """The winner's strength: positive for a win, negative for a loss, and 0 for a tie.

    Margins would elect other committees than Schulze does in two of his worked examples.
    """
    if mine == theirs:
        return Fraction(0)
    return mine if mine > theirs else -theirs
