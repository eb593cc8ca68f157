"""Instant runoff: in each round the candidate with the fewest votes goes out, until one is left.

A ballot's vote goes to the best of those who still stand, and equal ranks share it. Where a tie for last
place matters, a draw settles it. Without one, every choice is followed, and each candidate gets the best
place that any gives. A seat is sure only where the worst place gives one too.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import num_threads
from tallytree.elections.ballots import Ballots
from tallytree.elections.count.rounds import rounds_table
from tallytree.elections.count.standings import Ranking, Spans
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tiers import Tiers, tiers_by
from tallytree.elections.report import ElectionReport, Round
from tallytree.elections.voter_counts import as_votes
from tallytree.elections.wording import Explanation, Shown, shared_votes
from tallytree.kernels.schulze.first_choices import UNREAD, first_choices
from tallytree.progress import advance, stage

_TIE = "a round has a tie for last place"
_TOO_MANY = "there are too many ways out of it to follow, so those who tied went out together"
_BATTLES = "each vote compares only a few candidates, so its first choice says little under instant runoff"
# Following every choice is given up after this many rounds off the one certain course.
_MOST_FOLLOWED = 300
# The result lists the rounds in which up to this many stand.
_MOST_LISTED = 100
# Far more than rounding can change a sum of shares by.
_ROUNDING = 1e-9
_STEPS_PER_SECOND = 1e8


class _Count(NamedTuple):
    """One round."""

    standing: NDArray[np.intp]
    votes: NDArray[np.float64]  # of those who stand
    last: NDArray[np.intp]
    together: bool  # whether all of the last go out in this round
    certain: bool = True  # whether the count comes here whichever way the ties go
    lot: NDArray[np.intp] | None = None  # those who tied for last, where a draw put them in order


def rank(tally: Tally, draw: Tiers | None) -> Ranking:
    ballots = tally.ballots()
    with stage("rank", tally.timings):
        counts, gave_up = _followed(ballots, draw), False
        if counts is None:
            counts, gave_up = list(_rounds(ballots, None, follow=False)), True
    spans = _spans(counts, tally.size)
    warnings = (_BATTLES,) if ballots.unranked == "ignored" else ()
    ranking = Ranking(tiers_by(spans.best), None, warnings, lots=_lots(counts))
    ranking = ranking._replace(steps=lambda: {"rounds": _listed(ballots, counts)})
    if gave_up:
        return ranking.within(_bounds(ballots), _TIE, _TOO_MANY)
    if all(count.together for count in counts):
        return ranking
    return ranking._replace(inner_tie=_TIE, spans=lambda: spans)


def reason(tally: Tally, report: ElectionReport, upper: str, lower: str, shown: Shown) -> str:
    for each in report.rounds or ():
        if lower in (*each.eliminated, *each.tied) and upper in each.votes:
            fate = "went out" if lower in each.eliminated else "was tied for last place"
            own, other = (shared_votes(each.votes[name], report.count_decimals) for name in (lower, upper))
            return (
                f"In round {each.number}, {shown(lower)} {fate} with {own} of the votes, and "
                f"{shown(upper)} had {other}."
            )
    return f"{shown(upper)} stayed in the count at least as long as {shown(lower)}."


def explanation(report: ElectionReport, shown: Shown) -> Explanation:
    notes = ["Equal ranks share their vote."]
    if any(each.tied for each in report.rounds or ()):
        notes.append("After a tie, only the rounds that come whichever way it goes are shown.")
    return rounds_table(report, shown, 2 + report.count_decimals, "No choice left", notes)


def estimated_seconds(tally: Tally, seats: int) -> float:
    marks = tally.ballots().marks
    steps = tally.size * (len(marks.counts) + tally.size) + len(marks.choices) * np.log2(1 + tally.size)
    return float(steps / _STEPS_PER_SECOND / num_threads())


def _followed(ballots: Ballots, draw: Tiers | None) -> list[_Count] | None:
    counts, uncertain = [], 0
    for count in _rounds(ballots, draw, follow=True):
        if (uncertain := uncertain + (not count.certain)) > _MOST_FOLLOWED:
            return None
        counts.append(count)
    return counts


def _rounds(ballots: Ballots, draw: Tiers | None, follow: bool) -> Iterator[_Count]:
    """Each round that the count can come to, those with the most candidates first."""
    size = len(ballots.candidates)
    waiting = {np.ones(size, np.bool_).tobytes(): np.full(len(ballots), UNREAD, np.int32)}
    while waiting:
        key = max(waiting, key=lambda flags: flags.count(1))
        tops, stands = waiting.pop(key), np.frombuffer(key, np.bool_).copy()
        certain, tops = not waiting, tops.copy() if waiting else tops
        count = _last_of(first_choices(ballots.marks, stands, tops), np.flatnonzero(stands))
        if draw is not None and len(count.last) > 1:
            lot = count.last[np.argsort(draw[count.last], kind="stable")]
            if len(last := lot[draw[lot] == draw[lot[-1]]]) < len(lot):
                count = count._replace(last=last, together=count.together or len(last) == 1, lot=lot)
        count = count._replace(together=count.together or not follow, certain=certain)
        advance(1 - len(count.standing) / size)
        yield count
        for gone in [count.last] if count.together else count.last:
            left = stands.copy()
            left[gone] = False
            if left.any():
                waiting.setdefault(left.tobytes(), tops)


def _spans(counts: list[_Count], size: int) -> Spans:
    best, worst = np.full(size, size), np.ones(size, np.int64)
    for count in counts:
        survivors = len(count.standing) - (len(count.last) if count.together else 1)
        best[count.standing] = np.minimum(best[count.standing], survivors + 1)
        worst[count.last] = np.maximum(worst[count.last], len(count.standing))
    return Spans(best, worst)


def _bounds(ballots: Ballots) -> Spans:
    """Without following any tie. Those who together cannot catch the next go out first in every way, and
    whoever has more than one kth of the votes is not last among k."""
    size = len(ballots.candidates)
    best, worst = np.ones(size, np.int64), np.ones(size, np.int64)
    stands, tops = np.ones(size, np.bool_), np.full(len(ballots), UNREAD, np.int32)
    while stands.any():
        count = _last_of(first_choices(ballots.marks, stands, tops), np.flatnonzero(stands))
        order = np.argsort(count.votes)
        votes = count.votes[order]
        held = np.cumsum(votes) * (1 + _ROUNDING)
        fewest = len(count.last) if count.together else np.append(held[:-1] < votes[1:], True).argmax() + 1
        gone = count.last if count.together else count.standing[order[:fewest]]
        among = np.divide(held[-1], votes, out=np.full(len(votes), np.inf), where=votes > 0)
        best[gone], worst[gone] = len(votes) - fewest + 1, np.minimum(among[:fewest], len(votes))
        stands[gone] = False
    return Spans(best, worst)


def _lots(counts: list[_Count]) -> list[NDArray[np.intp]]:
    """A lot among some of the last one's candidates has the same order, and so is not listed again."""
    lots: list[NDArray[np.intp]] = []
    for count in counts:
        if count.lot is not None and count.certain and not (lots and np.isin(count.lot, lots[-1]).all()):
            lots.append(count.lot)
    return lots


def _last_of(levels: NDArray[np.int64], standing: NDArray[np.intp]) -> _Count:
    """Those who tie for last go out together if, with all their votes, none could catch the next."""
    votes = 1 / np.arange(1, len(levels) + 1) @ levels[:, standing]
    close = standing[votes <= votes.min() * (1 + _ROUNDING)]
    exact = [
        sum(Fraction(voters, share) for share, voters in enumerate(column, 1) if voters)
        for column in levels[:, close].T.tolist()
    ]
    last = close[np.array(exact) == min(exact)]
    if len(last) == 1:
        return _Count(standing, votes, last, True)
    others = votes[~np.isin(standing, last)]
    hopeless = len(last) * votes.min() * (1 + _ROUNDING) < (others.min() if len(others) else 0)
    return _Count(standing, votes, last, bool(hopeless or not votes.any()))


def _listed(ballots: Ballots, counts: list[_Count]) -> list[Round]:
    """The round in which only the winner stands is left out, unless nobody else stood."""
    rounds = []
    for number, count in enumerate((count for count in counts if count.certain), 1):
        if len(count.standing) > _MOST_LISTED or (len(count.standing) == 1 and number > 1):
            continue
        names = [ballots.candidates[at] for at in count.standing]
        last = sorted(ballots.candidates[at] for at in count.last)
        goes_out = count.together and len(last) < len(names)
        shown = (round(own / 10**ballots.decimals, 6 + ballots.decimals) for own in count.votes.tolist())
        votes = dict(zip(names, shown, strict=True))
        rounds.append(
            Round(
                number=number,
                votes=dict(sorted(votes.items(), key=lambda own: (-own[1], own[0]))),
                exhausted=as_votes(ballots.total_count - round(count.votes.sum()), ballots.decimals),
                eliminated=last if goes_out else [],
                tied=last if not goes_out and len(last) > 1 else [],
            )
        )
    return rounds
