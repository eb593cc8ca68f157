"""The ranking as CSV: place, candidate and status, and then any scores and intervals."""

from functools import partial
from typing import Any

import pyarrow as pa

from tallytree.elections.finished import FinishedElection, Writer
from tallytree.elections.report import ElectionReport
from tallytree.io.tables.csv_output import write_table_csv


def prepare(finished: FinishedElection, name: str) -> Writer:
    return partial(write_table_csv, pa.table(ranking_columns(finished.report)))


def ranking_columns(report: ElectionReport) -> dict[str, list[Any]]:
    places, names, statuses = map(list, zip(*report.places(), strict=True))
    columns: dict[str, list[Any]] = {"place": places, "candidate": names, "status": statuses}
    if report.scores:
        columns["score"] = [report.scores[name] for name in names]
    if report.intervals:
        fields = [*(["low", "high"] if report.scores else []), "best_place", "worst_place", "first"]
        columns |= {field: [getattr(interval, field) for interval in report.intervals] for field in fields}
    return columns
