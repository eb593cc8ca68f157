"""The ranking as people read it, in a terminal or a notebook."""

from collections.abc import Iterator

from tallytree.elections.method_table import METHODS
from tallytree.elections.report import ElectionReport, Interval


def ranking_table(report: ElectionReport) -> tuple[list[str], Iterator[list[str]]]:
    """The headings and the rows. The last column holds each candidate's status."""
    intervals = {interval.candidate: interval for interval in report.intervals or ()}
    headings, method = ["Place", "Candidate"], METHODS[report.options.method]
    if report.scores:
        headings += [str(method.score_title), *["95% range"] * bool(intervals)]
    headings += ["Likely places", "Chance of first"] * bool(intervals)

    def row(place: int, name: str, status: str) -> list[str]:
        cells = [f"{place}", name, *([score_text(report.scores[name], report)] if report.scores else [])]
        if interval := intervals.get(name):
            cells += [score_range(interval, report)] if report.scores else []
            cells += [place_range(interval), chance(interval.first)]
        return [*cells, status]

    return [*headings, ""], (row(*entry) for entry in report.places())


def score_text(score: float | None, report: ElectionReport) -> str:
    """A score with decimals is a sum of points, and so has those of the counts too."""
    decimals = METHODS[report.options.method].score_decimals
    return f"{score:,.{decimals and decimals + report.count_decimals}f}"


def score_range(interval: Interval, report: ElectionReport) -> str:
    return f"{score_text(interval.low, report)} to {score_text(interval.high, report)}"


def place_range(interval: Interval) -> str:
    return "–".join(f"{place:,}" for place in sorted({interval.best_place, interval.worst_place}))


def chance(share: float) -> str:
    """Rounding must not make the unlikely impossible, or the likely certain."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
