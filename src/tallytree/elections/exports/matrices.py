"""The pairwise and path matrices as JSON, CSV or .npy. Rows and columns are in the candidates' order."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.elections.count.reasons import path_matrix
from tallytree.elections.count.sparse import check_matrices
from tallytree.elections.exports.matrix_json import json_pieces, rows_per_piece
from tallytree.elections.finished import FinishedElection, Writer
from tallytree.elections.voter_counts import as_vote_array
from tallytree.io.tables.csv_output import write_table_csv

# Each slice costs a step for every column, so it needs many rows.
_CSV_ROWS = 1024


def prepare(finished: FinishedElection, name: str) -> Writer:
    tally, report = finished.tally, finished.report
    check_matrices(tally)
    which, suffix = name.split(".")
    is_counts = which == "pairwise"
    matrix = (
        as_vote_array(tally.pairwise(), tally.decimals) if is_counts else path_matrix(tally, report.dropped)
    )
    if suffix == "npy":
        return partial(np.save, arr=matrix, allow_pickle=False)
    if suffix == "csv":
        return partial(write_table_csv, _slices(tally.candidates, matrix))
    step = rows_per_piece(len(matrix))
    bands = (matrix[start : start + step] for start in range(0, len(matrix), step))
    return lambda file: file.writelines(json_pieces(tally.candidates, bands))


def _slices(candidates: Sequence[str], matrix: NDArray[Any]) -> Iterator[pa.Table]:
    for start in range(0, len(matrix), _CSV_ROWS):
        rows = slice(start, start + _CSV_ROWS)
        yield pa.table([list(candidates[rows]), *np.ascontiguousarray(matrix[rows].T)], ["", *candidates])
