"""The single transferable vote by the Scottish Local Government Elections Order 2007, rules 45 to 52.

The quota is fixed (46), and whoever reaches it is elected (47). The largest surplus is passed on first (49):
all of that candidate's ballots move on, each at its value times surplus / votes, cut to five decimals (48).
With no surplus left, the lowest candidate is excluded, and those ballots move on at their value (50).
"""

from collections.abc import Hashable
from fractions import Fraction

import numpy as np

from tallytree.elections.ballots import Ballots
from tallytree.elections.count.methods.transfers import account
from tallytree.elections.count.methods.transfers.account import reason as reason
from tallytree.elections.count.methods.transfers.count import count, seconds_for
from tallytree.elections.count.methods.transfers.stages import Counter, Due, Move, Stage
from tallytree.elections.count.standings import Committee
from tallytree.elections.count.tally import Tally
from tallytree.elections.options import Unranked
from tallytree.elections.report import ElectionReport, Round
from tallytree.elections.wording import Explanation, Shown
from tallytree.kernels.transfers import GREGORY_VOTE, NEVER, gregory_votes
from tallytree.words import in_full


def elect(ballots: Ballots, seats: int, unranked: Unranked = "last", seed: int | None = None) -> Committee:
    return count(ballots, seats, _Scottish, seed)


def explanation(report: ElectionReport, shown: Shown) -> Explanation:
    rounds, figure = report.rounds or [], account.figures_of(report)

    def surplus(each: Round) -> str:
        name = each.surplus_of[0]
        votes = each.votes[name]
        return (
            f"The surplus of {shown(name)}, {figure(votes - (each.quota or 0))} of {figure(votes)} votes, is "
            "passed on: each of those ballots moves on with that share of its value."
        )

    figures = sum(rounds[0].votes.values()), rounds[0].quota or 0, 10**-report.count_decimals
    valid, quota, unit = (in_full(round(each, report.count_decimals)) for each in figures)
    seats = report.options.seats or 0
    notes = [
        f"The quota is {quota}: the {valid} valid votes divided by {seats + 1:,}, rounded down, plus {unit}.",
        "A ballot’s value is cut to five decimals at each transfer of a surplus.",
    ]
    if lost := rounds[-1].lost_to_rounding:
        notes.append(f"The {figure(lost)} votes that this loses are among the non-transferable.")
    return account.explanation(report, shown, notes, surplus)


def estimated_seconds(tally: Tally, seats: int) -> float:
    return seconds_for(tally, passes_per_candidate=1)


class _Scottish(Counter):
    decimals = 5

    def after(self, stage: Stage | None, move: Move | None) -> Stage:
        valid = self.preferences.valid
        quota = (valid // (self.seats + 1) + 1) * GREGORY_VOTE
        closed, moved = np.full((2, self.size), NEVER)
        shares = np.ones((self.size, 2), np.int64)
        at_quota, done = [], move
        for earlier in stage.back() if stage else ():
            assert done
            closed[list(earlier.newly_elected)] = earlier.number
            moved[list(done.candidates)] = earlier.number
            if done.excludes:
                closed[list(done.candidates)] = earlier.number
            else:
                (giver,) = done.candidates
                shares[giver] = _short_form(Fraction(earlier.votes[giver] - quota, earlier.votes[giver]))
                at_quota.append(giver)
            done = earlier.move
        *votes, non_transferable = gregory_votes(self.preferences, closed, moved, shares)
        self.passes += 1
        for giver in at_quota:
            votes[giver] = quota
        reached = tuple(each for each in self.continuing_after(stage, move) if votes[each] >= quota)
        elected, continuing = self.seated(stage, move, reached)
        surplus = sum(max(votes[each] - quota, 0) for each in elected)
        rounding = valid * GREGORY_VOTE - sum(votes) - non_transferable
        return Stage(stage, move, votes, quota, elected, continuing, surplus, rounding)

    def due(self, stage: Stage) -> Due:
        if stage.surplus:
            return Due(Move(False, stage.extreme(stage.elected, lowest=False)))
        return Due(Move(True, stage.extreme(stage.continuing, lowest=True)))

    def go_in_any_order(self, stage: Stage, their_votes: int) -> bool:
        """Unless someone reaches the quota on the way, and so takes no more."""
        return max(stage.votes[each] for each in stage.continuing) + their_votes < stage.quota

    def past(self, stage: Stage) -> Hashable:
        """A ballot's value depends on who still took ballots at each election and each surplus."""
        return tuple(
            (each.elected, each.continuing, None if not each.move or each.move.excludes else each.move)
            for each in stage.back()
            if each.newly_elected or (each.move and not each.move.excludes)
        )


def _short_form(share: Fraction) -> tuple[int, int]:
    """The largest fraction that is not above `share` and has a denominator of at most `GREGORY_VOTE`.

    Every value of a ballot is rounded down to the same by both, and this one's products fit 64 bits.
    """
    near = share.limit_denominator(GREGORY_VOTE)
    if near > share:  # so take its neighbour below in the Farey sequence
        top, bottom = near.as_integer_ratio()
        below = GREGORY_VOTE - (GREGORY_VOTE - pow(top, -1, bottom)) % bottom
        return (top * below - 1) // bottom, below
    return near.as_integer_ratio()
