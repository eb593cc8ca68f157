"""The ranking as people read it, in a terminal or a notebook."""

from collections.abc import Iterator

from tallytree.elections.method_table import METHODS
from tallytree.elections.report import ElectionReport, Interval


def ranking_table(report: ElectionReport) -> tuple[list[str], Iterator[list[str]]]:
    """The headings and the rows. The last column holds each candidate's status."""
    intervals = {interval.candidate: interval for interval in report.intervals or ()}
    headings = ["Place", "Candidate"]
    if report.scores:
        headings += [str(METHODS[report.options.method].score_title), *["95% range"] * bool(intervals)]
    headings += ["Likely places", "Chance of first"] * bool(intervals)

    def row(place: int, name: str, status: str) -> list[str]:
        cells = [f"{place}", name, *([f"{report.scores[name]:,.0f}"] if report.scores else [])]
        if interval := intervals.get(name):
            cells += [score_range(interval)] if report.scores else []
            cells += [place_range(interval), chance(interval.first)]
        return [*cells, status]

    return [*headings, ""], (row(*entry) for entry in report.places())


def score_range(interval: Interval) -> str:
    return f"{interval.low:,.0f} to {interval.high:,.0f}"


def place_range(interval: Interval) -> str:
    return "–".join(f"{place:,}" for place in sorted({interval.best_place, interval.worst_place}))


def chance(share: float) -> str:
    """Rounding must not make the unlikely impossible, or the likely certain."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
