"""Lays out the picture of the intervals: of scores where there are any, and else of places."""

import math
from decimal import Decimal
from typing import NamedTuple

from tallytree.elections.report import ElectionReport, Interval

# The figures on the axis: as many fit on a phone.
_MOST_SCORES, _MOST_PLACES = 4, 8


class Bar(NamedTuple):
    """In hundredths of the picture's width. Better is further right."""

    interval: Interval
    left: float
    width: float
    dot: float


class Chart(NamedTuple):
    bars: list[Bar]
    ticks: list[tuple[float, str]]  # of the axis: where each is, and its figure


def interval_chart(intervals: list[Interval], report: ElectionReport) -> Chart | None:
    if not intervals:
        return None
    places = {name: place for place, name, _ in report.places()}
    spans = [
        (each.low or 0, each.high or 0, report.scores[each.candidate])
        if report.scores
        else (-each.worst_place, -each.best_place, -places[each.candidate])
        for each in intervals
    ]
    least, most = min(map(min, spans)), max(map(max, spans))
    scale = 100 / (most - least or 1)
    bars = [
        Bar(each, *(round(length * scale, 1) for length in (low - least, high - low, own - least)))
        for each, (low, high, own) in zip(intervals, spans, strict=True)
    ]
    is_whole = not report.scores or all(isinstance(score, int) for score in report.scores.values())
    step = (most - least) / (_MOST_SCORES if report.scores else _MOST_PLACES)
    ticks = _round_figures(least, most, max(step, is_whole) or 1)
    sign = 1 if report.scores else -1
    return Chart(bars, [(round((float(at) - least) * scale, 1), f"{sign * at + 0:,f}") for at in ticks])


def _round_figures(least: float, most: float, shortest: float) -> list[Decimal]:
    """The multiples in this range of a step that is 1, 2 or 5 times a power of ten."""
    power = Decimal(10) ** math.floor(math.log10(shortest))
    step = next(times * power for times in (1, 2, 5, 10) if times * power >= shortest).normalize()
    return [at * step for at in range(math.ceil(least / float(step)), math.floor(most / float(step)) + 1)]
