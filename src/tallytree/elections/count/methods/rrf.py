"""Reciprocal rank fusion (Cormack and others, 2009): a ballot gives 1 / (k + place) to each mark."""

from tallytree.elections.count.standings import Ranking
from tallytree.elections.count.tally import Tally
from tallytree.elections.report import ElectionReport
from tallytree.elections.voter_counts import as_vote_array
from tallytree.elections.wording import Shown
from tallytree.kernels.contests.positional import reciprocal_ranks, tiers_of_sums


def rank(tally: Tally, draw: object) -> Ranking:
    sums = reciprocal_ranks(tally.ballots().marks, tally.size, tally.rrf_k)
    tiers = tiers_of_sums(sums)
    return Ranking(tiers, scores=as_vote_array(sums, tally.decimals))


def reason(tally: Tally, report: ElectionReport, upper: str, lower: str, shown: Shown) -> str:
    first, second = ((report.scores or {})[name] for name in (upper, lower))
    return f"{shown(upper)} scores {first:.6g}, and {shown(lower)} scores {second:.6g}."
