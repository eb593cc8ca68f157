"""Minimax: candidates are ranked by their worst head-to-head defeat, mildest first."""

from collections.abc import Iterator

import numpy as np

from tallytree.elections.count.standings import Ranking
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tiers import tiers_by
from tallytree.elections.report import MOST_STEPS, ElectionReport, Link
from tallytree.elections.wording import MOST_STEPS_SHOWN, Explanation, Shown, left_out, score
from tallytree.kernels.schulze.strengths import strength_digits


def rank(tally: Tally, draw: object) -> Ranking:
    if tally.is_sparse:
        worst, ran = tally.on_pairs(lambda pairs: pairs.worst_defeats(tally.strength))
    else:
        strengths, ran = tally.link_strengths()
        worst = strengths.max(axis=0)
    tiers = tiers_by(worst)

    def steps() -> dict[str, list[Link]]:
        losers = np.argsort(tiers, kind="stable")[np.count_nonzero(worst == 0) :][:MOST_STEPS]
        return {"worst_defeats": list(filter(None, _worst_defeats(tally, losers.tolist())))}

    return Ranking(tiers, ran, steps=steps)


def reason(tally: Tally, report: ElectionReport, upper: str, lower: str, shown: Shown) -> str:
    def worst(name: str) -> str:
        [defeat] = _worst_defeats(tally, [tally.candidates.index(name)])
        if not defeat:
            return f"{shown(name)} loses no head-to-head."
        lost = score(defeat.against, defeat.votes)
        return f"The worst defeat of {shown(name)} is {lost}, by {shown(defeat.winner)}."

    return f"{worst(upper)} {worst(lower)}"


def explanation(report: ElectionReport, shown: Shown) -> Explanation:
    defeats = report.worst_defeats or []
    rows = [
        (shown(defeat.loser), shown(defeat.winner), score(defeat.against, defeat.votes, "–"))
        for defeat in defeats[:MOST_STEPS_SHOWN]
    ]
    notes = left_out(defeats, "defeats") or ["Whoever is not listed loses no head-to-head."]
    return Explanation("The worst defeats", ["Candidate", "Loses most heavily to", "Votes"], rows, {2}, notes)


def _worst_defeats(tally: Tally, losers: list[int]) -> Iterator[Link | None]:
    """Of equal defeats, the one by the first name in the alphabet."""
    for loser, (rivals, own, theirs) in zip(losers, tally.records(losers), strict=True):
        votes, against = theirs.astype(np.uint64), own.astype(np.uint64)
        if not len(rows := np.flatnonzero(votes > against)):
            yield None
            continue
        for digit in range(len(digits := strength_digits(votes[rows], against[rows], tally.strength))):
            worst = digits[digit] == digits[digit].max()
            rows, digits = rows[worst], [each[worst] for each in digits]
        winner, row = min(zip(tally.names(rivals[rows]), rows.tolist(), strict=True))
        won, lost = tally.votes(votes[row]), tally.votes(against[row])
        yield Link(winner=winner, loser=tally.candidates[loser], votes=won, against=lost)
