"""Borda's count: among n candidates a ballot gives n points for first place, and one for last.

Those whom it leaves level share the points of their places, and whoever it does not compare gets the average.
"""

import numpy as np

from tallytree.elections.count.standings import Ranking
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tie_break import borda_margins
from tallytree.elections.count.tiers import tiers_by
from tallytree.elections.report import ElectionReport
from tallytree.elections.voter_counts import as_vote_array
from tallytree.elections.wording import Shown, shared_votes


def rank(tally: Tally, draw: object) -> Ranking:
    margins, middle = borda_margins(tally), tally.ballots().total_count * (tally.size + 1)
    points = ((margins + middle) / 2).astype(np.float64)
    return Ranking(tiers_by(-margins), scores=as_vote_array(points, tally.decimals))


def reason(tally: Tally, report: ElectionReport, upper: str, lower: str, shown: Shown) -> str:
    first, second = (
        shared_votes((report.scores or {})[name], report.count_decimals) for name in (upper, lower)
    )
    return f"{shown(upper)} has {first} points, and {shown(lower)} has {second}."
