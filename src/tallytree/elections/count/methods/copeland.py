"""Copeland's method: a candidate's score is the number of head-to-heads won, less the number lost."""

import numpy as np

from tallytree.elections.count.standings import Ranking
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tiers import tiers_by
from tallytree.elections.report import ElectionReport
from tallytree.elections.wording import Shown


def rank(tally: Tally, draw: object) -> Ranking:
    if tally.is_sparse:
        (won, lost), ran = tally.on_pairs(lambda pairs: pairs.link_counts())
    else:
        strengths, ran = tally.link_strengths()
        won, lost = np.count_nonzero(strengths, axis=1), np.count_nonzero(strengths, axis=0)
    scores = won - lost
    return Ranking(tiers_by(-scores), ran, scores=scores)


def reason(tally: Tally, report: ElectionReport, upper: str, lower: str, shown: Shown) -> str:
    def record(name: str) -> str:
        votes, against = tally.head_to_head(tally.candidates.index(name))
        return f"{shown(name)} wins {np.sum(votes > against):,} and loses {np.sum(votes < against):,}"

    return f"Of their head-to-heads, {record(upper)}, and {record(lower)}."
