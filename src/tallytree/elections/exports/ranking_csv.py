"""The ranking as CSV, with the columns place, candidate and status."""

from functools import partial

import pyarrow as pa

from tallytree.elections.exports import Writer
from tallytree.elections.exports.counted import Counted
from tallytree.io.csv_output import write_table_csv


def prepare(counted: Counted, name: str) -> Writer:
    columns = list(map(list, zip(*counted.report.places(), strict=True)))
    return partial(write_table_csv, pa.table(columns, ["place", "candidate", "status"]))
