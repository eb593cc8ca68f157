"""The signs by which the header of a graph's table is known."""

import re

from tallytree.errors import unclear
from tallytree.graphs.formats.table import grid
from tallytree.graphs.formats.table.rules import words
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.sniff.header import Signs
from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table import Row, Table
from tallytree.io.tables.table_body import folded

_FEW_ROWS = 200


def is_header(row: Row, below: list[Row], plan: GraphOptions) -> bool | None:
    """Of edges, neighbours and points."""
    cells, others = row.cells, [other for other in below[:_FEW_ROWS] if other.cells != row.cells]
    if others and row.filled == list(map(str, range(len(row.filled)))):  # as pandas names the columns
        if not cells[0] or plan.header:
            return True
        columns = ([other.cell(at).lstrip("-") for other in others] for at in range(len(cells)))
        unlike = any(any(column) and not any(map(str.isdecimal, column)) for column in columns)
        if unlike and (len(others) > 2 or plan.asks_for_points):
            raise unclear("this row may be a header or data", "header", ["true", "false"], row.line)
    if len(row.filled) < 2:
        return None
    names = [folded(cell) for cell in cells if not is_number(cell)]
    options = plan.source, plan.target, plan.weight, plan.graph_column, plan.label, *plan.coordinates
    given = {folded(name) for name in options if name} - {"none"}
    fresh = {cell for other in others for cell in other.cells[:2]}.isdisjoint(filter(None, cells[:2]))
    if fresh and (words.says(cells[0], "name|label|id") or given.intersection(names)):
        return True
    # pandas calls a last column 0 if it has no name.
    if any(map(is_number, cells[:-1] if fresh and cells[-1] == "0" else cells)):
        return None
    weights = (at for at in range(2, min(len(cells), _FEW_ROWS)) if words.says(cells[at], words.MEASURE))
    shapes, ends = _shapes(others), words.named_ends(cells) if fresh else []
    if words.named_degrees(cells) or {"source", "target"} <= set(names):
        return True
    if any(cells[at] not in (other.cell(at) for other in others) for at in weights):
        return True
    if ends and shape_of(cells[ends[0][0]]) not in shapes:
        return True
    # Names such as P04637 that are written as those below are, or any where no edges touch, are data.
    alike = _shapes([row]) <= shapes and any(re.search(r"\d|^.$", cell) for cell in cells)
    wordless = not any(is_number(cell) for other in others for cell in other.cells)
    return False if wordless and (alike or len(others) < 2 or plan.layout == "neighbours") else None


def shape_of(name: str) -> str:
    return "x" if len(name) == 1 else re.sub(r"\d+", "0", name)


def _shapes(rows: list[Row]) -> set[str]:
    return {shape_of(cell) for row in rows for cell in row.cells[:_FEW_ROWS]}


def matrix_signs(table: Table) -> Signs:
    margin = grid.margin_of(table.top)

    def heads_matrix(row: Row, below: list[Row]) -> bool | None:
        cells, *under = (each.cells[margin:] or [""] for each in (row, *below))
        down = [other[0] for other in under]
        if not under or row not in table.top:  # a comment heads it only by naming its rows
            return len(down) > 1 and cells[1 : len(down) + 1] == down and cells[0][:1].isalpha()
        if len(row.filled) == len(cells) == 1 and not grid.is_value(cells[0]):
            # A lone word is a title, unless it labels the empty first row of a triangle.
            triangle = len(under[0]) == 2 and not grid.is_value(under[0][0]) and is_number(under[0][1])
            return False if triangle and under[0][1].strip("0.,") else None
        if grid.mostly_words(cells[1:]):
            return True
        # A header of numbers shows by the labels that repeat it, or by being one row too many.
        if cells[1 : len(down) + 1] == down and not grid.is_value(cells[0]):
            diagonal = any(any(other[at + 1 : at + 2]) for at, other in enumerate(under))
            numbered = all(name.isdecimal() or not grid.is_value(name) for name in down)  # 47, or 47b
            return numbered and (diagonal or grid.counts_up(down) or bool(cells[0]))
        if len(set(cells)) == len(cells) > 1 and (cells[: len(down)] == down or grid.counts_up(cells)):
            return sum(int((batch.lines > row.line).sum()) for batch in table.batches()) == len(cells)
        return None if len(cells) < len(under[0]) - 1 and not grid.is_value(cells[0]) else False

    return Signs(heads_matrix, grid.is_value, square=True)
