"""The ranking as CSV: place, candidate and status, and then any scores and intervals."""

from functools import partial
from typing import Any

import pyarrow as pa

from tallytree.elections.count.ranking_rows import shown
from tallytree.elections.finished import FinishedElection, Writer
from tallytree.elections.report import ElectionReport
from tallytree.errors import LimitError, quoted
from tallytree.io.tables.csv_output import write_table_csv

_ROWS_PER_SECOND = 1e6  # on one core


def prepare(finished: FinishedElection, name: str) -> Writer:
    report = finished.report
    finished.expect(report.num_candidates / _ROWS_PER_SECOND)
    rows = shown(finished.load_rows()) if report.omitted else pa.table(ranking_columns(report))
    return partial(write_table_csv, rows)


def ranking_columns(report: ElectionReport) -> dict[str, list[Any]]:
    if report.omitted:
        cause = f"{quoted(report.question)} has too many candidates to share a ranking with other questions"
        raise LimitError(cause, option="question", remedy="count it alone, by setting question")
    places, names, statuses = map(list, zip(*report.places(), strict=True))
    columns: dict[str, list[Any]] = {"place": places, "candidate": names, "status": statuses}
    if report.scores:
        columns["score"] = [report.scores[name] for name in names]
    if report.intervals:
        fields = [*(["low", "high"] if report.scores else []), "best_place", "worst_place", "first"]
        columns |= {field: [getattr(interval, field) for interval in report.intervals] for field in fields}
    return columns
