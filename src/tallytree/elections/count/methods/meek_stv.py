"""The single transferable vote by Meek's method, in SecurePoll's arithmetic of ten decimals.

Each candidate keeps a part of every vote that reaches them, and passes on the rest: all of it until elected,
none once excluded, and in between just enough to hold the quota. The quota falls as ballots run out. Those
parts are found by repeated counts, and a stage is each count at which someone is elected or excluded.
"""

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
from tallytree.kernels.transfers import MEEK_VOTE, meek_votes

# The quota is a millionth of a vote above an even share.
_ABOVE_THE_SHARE = MEEK_VOTE // 10**6


def elect(ballots: Ballots, seats: int, unranked: Unranked = "last", seed: int | None = None) -> Committee:
    return count(ballots, seats, _Meek, seed)


def explanation(report: ElectionReport, shown: Shown) -> Explanation:
    def surplus(each: Round) -> str:
        return "The elected keep a quota each, and pass on the rest of every vote."

    notes = [
        f"The quota is just over the votes that still count, divided by {(report.options.seats or 0) + 1:,}, "
        "so it falls as ballots run out.",
        "The elected go on receiving votes, and keep only the part of each that leaves them a quota.",
        "The lowest candidate is excluded once the surplus that is left could not lift them past the next.",
        "The count has ten decimals, which rounds.csv gives with the part that each candidate keeps.",
    ]
    return account.explanation(report, shown, notes, surplus)


def estimated_seconds(tally: Tally, seats: int) -> float:
    return seconds_for(tally, passes_per_candidate=2 + seats / 2)


class _Meek(Counter):
    decimals = 10

    def after(self, stage: Stage | None, move: Move | None) -> Stage:
        last = self._counted(stage, move, stage)
        while not (last.newly_elected or self._cannot_catch_up(last) or not last.surplus):
            previous, last = last, self._counted(stage, move, last)
            # Only rounding stops the surplus from shrinking.
            if previous.surplus <= last.surplus < self.preferences.valid * _ABOVE_THE_SHARE:
                break
        return last

    def due(self, stage: Stage) -> Due:
        if stage.newly_elected:
            return Due(Move(False, stage.elected), together=True)
        return Due(Move(True, stage.extreme(stage.continuing, lowest=True)), self._cannot_catch_up(stage))

    def go_in_any_order(self, stage: Stage, their_votes: int) -> bool:
        """Votes go as if the excluded had never stood."""
        return True

    def _counted(self, stage: Stage | None, move: Move | None, last: Stage | None) -> Stage:
        """One count after the move, with the parts that would have left the elected a quota in `last`."""
        continuing, elected = self.continuing_after(stage, move), stage.elected if stage else ()
        keeps = np.zeros(self.size, np.int64)
        keeps[list(continuing)] = MEEK_VOTE
        for each in elected if last else ():
            assert last
            wanted = last.keeps[each] * last.quota // MEEK_VOTE * MEEK_VOTE // max(last.votes[each], 1)
            keeps[each] = min(max(wanted, 1), MEEK_VOTE)
        votes = meek_votes(self.preferences, keeps)
        self.passes += 1
        quota = sum(votes) // (self.seats + 1) + _ABOVE_THE_SHARE
        # What rounding leaves the elected short of the quota must not elect someone else.
        short = sum(max(quota - votes[each], 0) for each in elected)
        slack = self.preferences.valid * len(elected)
        reached = tuple(each for each in continuing if votes[each] >= quota + short)
        elected, continuing = self.seated(stage, move, reached)
        surplus = sum(max(votes[each] - quota, 0) for each in elected)
        return Stage(
            stage, move, votes, quota, elected, continuing, surplus, slack=slack, keeps=keeps.tolist()
        )

    def _cannot_catch_up(self, stage: Stage) -> bool:
        """Whether the lowest, with each other's votes and all the surplus, would still be below the next."""
        lowest = stage.extreme(stage.continuing, lowest=True)
        if len(lowest) > self.spare(stage):
            return False
        following = min(stage.votes[each] for each in stage.continuing if each not in lowest)
        held = sum(stage.votes[each] for each in lowest)
        # SecurePoll compares whole votes. That alone could exclude too early, so both must hold.
        in_whole_votes = held // MEEK_VOTE + stage.surplus // MEEK_VOTE < following // MEEK_VOTE
        return in_whole_votes and held + stage.surplus + stage.slack < following
