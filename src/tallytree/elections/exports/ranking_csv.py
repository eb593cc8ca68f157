"""The ranking as CSV, with the columns place, candidate and status."""

from functools import partial

import pyarrow as pa

from tallytree.elections.exports import Writer
from tallytree.elections.exports.counted import Counted
from tallytree.elections.report import ElectionReport
from tallytree.io.csv_output import write_table_csv


def prepare(counted: Counted, name: str) -> Writer:
    return partial(write_table_csv, ranking_table(counted.report))


def ranking_table(report: ElectionReport) -> pa.Table:
    return pa.table(list(map(list, zip(*report.places(), strict=True))), ["place", "candidate", "status"])
