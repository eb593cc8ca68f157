"""Warnings for ballots that each say little, such as ratings of a few films or battles between two models."""

from collections.abc import Iterator

import numpy as np

from tallytree.elections.ballots import Ballots
from tallytree.elections.count.tally import KEPT_CANDIDATES, Tally
from tallytree.elections.method_table import Method
from tallytree.errors import Message, Setting

# With fewer comparisons than this, a head-to-head between near equals is mostly chance.
_OFTEN = 30
_BY_SCORES = Setting("method", "bradley_terry")


def sparse_ballots(tally: Tally, method: Method) -> Iterator[str]:
    """For a count in which nobody chose the rule for the unranked."""
    ballots = tally.election
    if isinstance(ballots, Ballots) and method.uses_unranked:
        short = 2 * np.diff(ballots.marks.offsets) < tally.size
        blank = ballots.marks.offsets[1:] == ballots.marks.offsets[:-1]
        if ballots.marks.counts[short & ~blank].sum() > ballots.marks.counts[~short].sum():
            yield Message(
                "most ballots leave out most candidates, and those count as last, so the order favours "
                "whoever is marked most often. If a blank means not seen, as in ratings, use ",
                Setting("unranked", "ignored"),
                " with ",
                _BY_SCORES,
                ". If it means not wanted, ",
                Setting("unranked", "last"),
                " confirms that",
            )


def sparse_battles(tally: Tally, method: Method) -> Iterator[str]:
    ballots, pairs = tally.election, tally.size * (tally.size - 1) // 2
    if not (isinstance(ballots, Ballots) and ballots.are_battles and method.by_majorities and pairs > 1):
        return
    if tally.size <= KEPT_CANDIDATES:
        often = int(np.sum(tally.pairwise() + tally.pairwise().T >= _OFTEN * 10**tally.decimals)) // 2
    else:
        often = int(ballots.num_voters) // _OFTEN
    if 2 * often < pairs:
        yield Message(
            f"most pairs have fewer than {_OFTEN} decided battles, so chance settles many head-to-heads; ",
            _BY_SCORES,
            " uses all battles together, and suits such a log better",
        )
