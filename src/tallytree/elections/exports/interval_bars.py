"""Lays out the picture of the intervals: of scores where there are any, and else of places."""

from typing import NamedTuple

from tallytree.elections.report import ElectionReport, Interval


class Bar(NamedTuple):
    """In hundredths of the picture's width. Better is further right."""

    interval: Interval
    left: float
    width: float
    dot: float


def interval_bars(intervals: list[Interval], report: ElectionReport) -> list[Bar]:
    places = {name: place for place, name, _ in report.places()}
    spans = [
        (each.low or 0, each.high or 0, report.scores[each.candidate])
        if report.scores
        else (-each.worst_place, -each.best_place, -places[each.candidate])
        for each in intervals
    ]
    least, most = min(map(min, spans), default=0), max(map(max, spans), default=0)
    scale = 100 / (most - least or 1)
    return [
        Bar(each, *(round(length * scale, 1) for length in (low - least, high - low, own - least)))
        for each, (low, high, own) in zip(intervals, spans, strict=True)
    ]
