"""A pairwise matrix from a square table. A cell counts the voters who prefer its row to its column."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.builder import at_line
from tallytree.elections.formats.table.cells import Cells
from tallytree.elections.formats.table.plan import Columns
from tallytree.elections.formats.table.voters import counts_in
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.spelling import declared_positions, tidy
from tallytree.elections.voter_counts import as_votes
from tallytree.errors import InputError, listed, quoted
from tallytree.io.reading import MOST_CELLS_SHOWN, NUM_EXAMPLES, Example, Findings, View
from tallytree.io.tables.table import Row
from tallytree.io.tables.table_body import Body, folded
from tallytree.limits import check_limit
from tallytree.words import in_full

_MOST_LABEL_COLUMNS = 4


def read_matrix(body: Body, plan: BallotOptions, findings: Findings) -> Pairwise:
    """The header names the columns. The rows have labels, in any order, or lie in the header's order."""
    if not body.header or not body.top:
        cause = "the first row must name the candidates, and a row for each must follow"
        raise InputError(
            f"{cause}; if it does, set header to true", body.table.top[0].line, "header", ["true"]
        )
    header = body.header
    check_limit("max_matrix_candidates", len(header.filled) - 1, "candidates", header.line)
    if max(len(row.cells) for row in body.top) == len(header.filled) + 1 == len(header.cells) + 1:
        header = Row(header.line, ["", *header.cells])  # R leaves the corner out
    body = replace(body, header=header)
    cells = Cells(body, plan, Columns(list(range(body.width)), None, None, None, None), findings)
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
    matrix, decimals = np.zeros((size, size), np.int64), 0
    if size > 1:
        by_text, decimals = counts_in(cells, columns)
        matrix[rows] = by_text[cells.codes[columns]].T
    np.fill_diagonal(matrix, 0)
    examples = [_example(matrix[row], decimals, names, row) for row in range(min(size - 1, NUM_EXAMPLES))]
    roles, shown = dict.fromkeys(columns, "candidate"), body.keys(columns[:MOST_CELLS_SHOWN])
    findings.layout, findings.view = "pairwise", View(body.columns(roles), {}, shown, examples)
    findings.notes.append("A cell counts the voters who prefer its row to its column.")
    return Pairwise(matrix, names, decimals=decimals)


def _example(counts: NDArray[np.int64], decimals: int, names: list[str], row: int) -> Example:
    votes = [as_votes(count, decimals) for count in counts[:MOST_CELLS_SHOWN]]
    meaning = f"{in_full(votes[row + 1])} voters prefer {names[row]} to {names[row + 1]}"
    return Example(cells=list(map(str, votes)), meaning=meaning)


def _refuse_extra_columns(cells: Cells, header: Row) -> None:
    """Where a column's labels name the candidates, refuse other columns. A row index may stand in front."""
    size, end = cells.num_rows, len(header.cells)
    for column in range(min(end - size, _MOST_LABEL_COLUMNS) if size > 1 else 0):
        labels = set(map(folded, cells.texts.at(cells.codes[column])))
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
    for row, label in enumerate(cells.texts.at(cells.codes[column])):
        with at_line(int(cells.lines[row])):
            if rows.setdefault(position_of(label), row) != row:
                raise InputError(f"{quoted(label)} has two rows")
    return np.array(list(rows))
