"""Minimax: candidates are ranked by their worst head-to-head defeat, mildest first."""

import numpy as np

from tallytree.elections.count.standings import Ranking
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tiers import tiers_by
from tallytree.elections.report import MOST_STEPS, ElectionReport, Link
from tallytree.elections.wording import MOST_STEPS_SHOWN, Explanation, Shown, left_out
from tallytree.kernels.schulze.strengths import strength_digits


def rank(tally: Tally, draw: object) -> Ranking:
    strengths, ran = tally.link_strengths()
    tiers = tiers_by(strengths.max(axis=0))

    def steps() -> dict[str, list[Link]]:
        defeats = (_worst_defeat(tally, at) for at in np.argsort(tiers, kind="stable")[:MOST_STEPS].tolist())
        return {"worst_defeats": list(filter(None, defeats))}

    return Ranking(tiers, ran, steps=steps)


def reason(tally: Tally, report: ElectionReport, upper: str, lower: str, shown: Shown) -> str:
    def worst(name: str) -> str:
        if not (defeat := _worst_defeat(tally, tally.candidates.index(name))):
            return f"{shown(name)} loses no head-to-head."
        score = f"{defeat.against:,} to {defeat.votes:,}"
        return f"The worst defeat of {shown(name)} is {score}, by {shown(defeat.winner)}."

    return f"{worst(upper)} {worst(lower)}"


def explanation(report: ElectionReport, shown: Shown) -> Explanation:
    defeats = report.worst_defeats or []
    rows = [
        (shown(defeat.loser), shown(defeat.winner), f"{defeat.against:,}–{defeat.votes:,}")
        for defeat in defeats[:MOST_STEPS_SHOWN]
    ]
    notes = left_out(defeats, "defeats") or ["Whoever is not listed loses no head-to-head."]
    return Explanation("The worst defeats", ["Candidate", "Loses most heavily to", "Votes"], rows, {2}, notes)


def _worst_defeat(tally: Tally, loser: int) -> Link | None:
    """Of equal defeats, the one by the first name in the alphabet."""
    counts = tally.pairwise()
    votes, against = counts[:, loser].astype(np.uint64), counts[loser].astype(np.uint64)
    rivals = np.flatnonzero(votes > against)
    if not len(rivals):
        return None
    for digit in range(len(digits := strength_digits(votes[rivals], against[rivals], tally.strength))):
        worst = digits[digit] == digits[digit].max()
        rivals, digits = rivals[worst], [each[worst] for each in digits]
    return tally.link(min(rivals.tolist(), key=tally.candidates.__getitem__), loser)
