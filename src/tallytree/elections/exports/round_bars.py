"""The chart of the rounds: a bar for each candidate, with a piece for each round that added to it."""

from typing import NamedTuple

from tallytree.elections.count.rounds import figure, in_order, shown_rounds
from tallytree.elections.report import ElectionReport, Round
from tallytree.elections.wording import Explanation


class Piece(NamedTuple):
    round: int
    votes: str
    width: float  # in hundredths of the chart's


class Bar(NamedTuple):
    name: str
    pieces: list[Piece]
    votes: str  # at its end
    fate: str = ""
    won: bool = False


class Chart(NamedTuple):
    bars: list[Bar]
    quota: str | None
    quota_at: float | None
    caption: str


def round_bars(report: ElectionReport, explanation: Explanation) -> Chart:
    """A bar ends when its candidate is elected or goes out. The last is of the votes that nobody holds."""
    rounds, decimals = shown_rounds(report), report.count_decimals + 2
    quota, names = rounds[-1].quota, in_order(report, rounds)
    won = set(report.winners[: len(report.winners) == 1] if report.elected is None else report.elected)
    most = max(quota or 0, rounds[-1].exhausted, *(max(each.votes.values()) for each in rounds)) or 1

    def bar(name: str, totals: list[float]) -> Bar:
        pieces = [
            Piece(each.number, figure(votes - before, decimals), round((votes - before) / most * 100, 2))
            for each, before, votes in zip(rounds, [0, *totals], totals, strict=False)
            if votes > before or each is rounds[0]
        ]
        return Bar(name, pieces, figure(totals[-1], decimals))

    bars = []
    for name in names:
        end = next((at for at, each in enumerate(rounds) if _fate(name, each)), len(rounds) - 1)
        own = [each for each in rounds[: end + 1] if name in each.votes]
        fate = _fate(name, own[-1])
        bars.append(bar(name, [each.votes[name] for each in own])._replace(fate=fate, won=name in won))
    bars.append(bar(str(explanation.rows[len(names)][0]), [each.exhausted for each in rounds]))
    caption = (
        f"Each bar starts with the votes of round {rounds[0].number}, and has a piece for each later gain."
    )
    if quota is None:
        return Chart(bars, None, None, caption)
    caption += f" The line is the quota{'' if quota == rounds[0].quota else ' of the last round'}."
    return Chart(bars, figure(quota, decimals), round(quota / most * 100, 2), caption)


def _fate(name: str, each: Round) -> str:
    fate = each.fate_of(name)
    return fate and f"{fate} in round {each.number}"
