"""A pairwise matrix from a square table. A cell counts the voters who prefer its row to its column."""

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.ranks import counts_in
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.spelling import declared_positions, tidy
from tallytree.errors import InputError, listed, quoted
from tallytree.io.body import Body, folded
from tallytree.io.numbers import is_number
from tallytree.io.reading import Findings
from tallytree.io.table import Row, Table
from tallytree.limits import check_limit

_MOST_LABEL_COLUMNS = 4


def read_matrix(table: Table, options: BallotOptions, findings: Findings) -> Pairwise:
    """The header names the columns. The rows have labels, in any order, or lie in the header's order."""
    if len(table.top) < 2:
        raise InputError("a pairwise matrix needs a header of names, and a row for each of them")
    width = max(len(row.filled) for row in table.top)
    at = next((at for at, row in enumerate(table.top[:-1]) if len(row.filled) >= max(width - 1, 2)), 0)
    header = table.top[at]
    check_limit("max_candidates", len(header.filled) - 1, "candidates", header.line)
    if options.header is False or (
        len(header.cells) == width and all(map(is_number, header.cells)) and not options.header
    ):
        raise InputError(
            "the first row must name the candidates; if it does, set header to true", header.line, "header"
        )
    if max(len(row.cells) for row in table.top) == len(header.filled) + 1 == len(header.cells) + 1:
        header = Row(header.line, ["", *header.cells])  # R leaves the corner out
    cells = Cells(Body(table, header, at + 1), [], findings)
    size, end = cells.num_rows, len(header.cells)
    _refuse_extra_columns(cells, header)
    if len(header.filled) not in (size, size + 1) or not all(header.cells[-size:]):
        raise InputError(
            f"the matrix must be square, and has {size:,} rows below {len(header.filled):,} headers",
            header.line,
        )
    names = [tidy(name) for name in header.cells[-size:]]
    columns, rows = list(range(end - size, end)), np.arange(size)
    if end > size and cells.codes[end - size - 1].any():
        rows = _rows(cells, end - size - 1, names, findings)
    # The diagonal may hold anything, so it takes the text of a cell that must be a count.
    spare = cells.codes[columns[(rows[0] + 1) % size], 0]
    cells.codes[np.array(columns)[rows], np.arange(size)] = spare
    matrix = np.zeros((size, size), np.int64)
    if size > 1:
        matrix[rows] = counts_in(cells, columns, options)[cells.codes[columns]].T
    np.fill_diagonal(matrix, 0)
    findings.layout, findings.columns_used = "pairwise", names
    findings.notes.append("A cell counts the voters who prefer its row to its column.")
    return Pairwise(matrix, names)


def _refuse_extra_columns(cells: Cells, header: Row) -> None:
    """Where a column's labels name the candidates, refuse other columns. A row index may stand in front."""
    size, end = cells.num_rows, len(header.cells)
    for column in range(min(end - size, _MOST_LABEL_COLUMNS) if size > 1 else 0):
        labels = set(map(folded, cells.texts.take(cells.codes[column]).to_pylist()))
        others = [at for at in range(end) if at != column and folded(header.cells[at]) not in labels]
        extra = [at for at in others if at > column or (header.cells[at] and len(header.filled) > size + 1)]
        if len(others) == end - size - 1 and extra:
            raise InputError(
                f"the matrix has no row for {listed(map(cells.body.name, extra))}; keep one column of labels "
                "and remove any other that is no candidate, or add the missing rows",
                header.line,
            )


def _rows(cells: Cells, column: int, names: list[str], findings: Findings) -> NDArray[np.intp]:
    """Each row's candidate."""
    position_of = declared_positions(names, findings)
    rows: dict[int, int] = {}
    for row, label in enumerate(cells.texts.take(cells.codes[column]).to_pylist()):
        try:
            if rows.setdefault(position_of(label), row) != row:
                raise InputError(f"{quoted(label)} has two rows")
        except InputError as refusal:
            refusal.line = cells.line(row)
            raise
    return np.array(list(rows))
