"""Where an edge table starts: below a title, a header, or neither."""

import re

from tallytree.errors import InputError
from tallytree.graphs.formats.table.columns import named_ends, names_a_weight
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.body import Body, folded
from tallytree.io.delimiter import SPACES
from tallytree.io.numbers import is_number
from tallytree.io.table import Row, Table

_MOST_TITLE_ROWS = 12
_NOT_A_NUMBER = {"nan", "na", "n/a", "null", "none"}


def body_of(table: Table, options: GraphOptions) -> Body:
    rows = table.top
    if table.headed:
        return Body(table, rows[0], 1)
    if options.header is False:
        return Body(table, None, 0)
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if _names_the_ends(row, rows[at + 1 :], options):
            return headed_body(table, at)
        if len(row.filled) > 1 and _recurs(row, rows[at + 1 :]):
            break
    comment = table.commented_header
    if comment and len(comment.cells) == len(rows[0].cells) and _names_the_ends(comment, rows, options):
        return Body(table, comment, 0)
    titles = next((at for at, row in enumerate(rows) if len(row.cells) > 1 or is_number(row.cells[0])), 0)
    indexed = not rows[titles].cells[0] and numbers_its_columns(rows[titles].cells[1:])
    if options.header or indexed or _heads_numbers(rows[titles], rows[titles + 1 :]):
        return headed_body(table, titles)
    if titles and not is_number(rows[titles].cells[0] if len(rows[titles].cells) == 1 else ""):
        raise InputError("this row has one cell, and an edge needs two; start a title with #", rows[0].line)
    if comment and len(comment.cells) == len(rows[0].cells) > 2 and names_a_weight(comment.cells[2]):
        return Body(table, comment, 0)
    return Body(table, None, 0)


def headed_body(table: Table, at: int) -> Body:
    """The rows below row `at`. R's write.table puts no header above the row names that it adds."""
    header, below = table.top[at], table.top[at + 1 :]
    names = [row.cells[0] for row in below]
    short = len(below) > 1 and {len(row.cells) for row in below} == {len(header.cells) + 1}
    # After a comma or a semicolon, an extra cell is more likely a number's or a name's second half.
    if short and table.delimiter in (SPACES, "\t") and len(set(names)) == len(names):
        numbered = all(map(str.isdecimal, names)) and names == sorted(names, key=lambda n: (len(n), n))
        named = not any(map(is_number, names)) and all(is_number(row.cells[1]) for row in below)
        # Two names above three columns may only lack that of the weight.
        whole = len(header.cells) > 2 or any("." in row.cells[1] for row in below)
        if whole and (numbered or (named and not named_ends(header.cells))):
            header = Row(header.line, ["", *header.cells])
    return Body(table, header, at + 1)


def numbers_its_columns(cells: list[str]) -> bool:
    """Whether these are the names that pandas gives to columns without any."""
    return len(cells) > 0 and cells == list(map(str, range(len(cells))))


def may_be_column_numbers(body: Body) -> bool:
    """Whether a first row of 0,1,2 stands above a column that has no whole numbers."""
    first, *below = body.top
    if body.table.delimiter != "," or len(below) < 3 or not numbers_its_columns(first.cells):
        return False
    return any(not any(row.cell(c).lstrip("-").isdecimal() for row in below) for c in range(len(first.cells)))


def may_be_a_header(body: Body) -> bool:
    """Whether a first row that was read as an edge is unlike the rows below it."""
    first, *below = body.top
    shapes = {_shape(cell) for row in below for cell in row.cells}
    rows = [row.cells[:2] for row in below]
    linked = len({name for ends in rows for name in ends}) < 2 * len(rows)
    return linked and not any(is_number(cell) or _shape(cell) in shapes for cell in first.cells)


def _shape(name: str) -> str:
    return "x" if len(name) == 1 else re.sub(r"\d+", "0", name)


def _recurs(row: Row, below: list[Row]) -> bool:
    names = {cell for other in below if other.cells != row.cells for cell in other.cells[:2]}
    return any(cell in names for cell in row.cells[:2] if cell)


def _names_the_ends(row: Row, below: list[Row], options: GraphOptions) -> bool:
    if {"source", "target"} <= set(map(folded, row.cells)) and not any(map(is_number, row.cells)):
        return True
    if len(row.filled) < 2 or _recurs(row, below):
        return False
    given = {folded(name) for name in (options.source, options.target, options.weight) if name}
    if any(folded(cell) in given and not is_number(cell) for cell in row.cells):
        return True
    if any(map(is_number, row.cells)) or not (ends := named_ends(row.cells)):
        return False
    shapes = {_shape(cell) for other in below[:100] if other.cells != row.cells for cell in other.cells}
    return _shape(row.cells[ends[0]]) not in shapes


def _heads_numbers(row: Row, below: list[Row]) -> bool:
    """Whether the row has words where the rows below have numbers."""
    for column, cell in enumerate(row.cells):
        cells = [found for other in below[:100] if (found := other.cell(column))]
        if not cell or is_number(cell) or folded(cell) in _NOT_A_NUMBER:
            continue
        if column > 1 and names_a_weight(cell) and cell not in cells:
            return True
        if 2 * sum(map(is_number, cells)) > len(cells) and not _recurs(row, below):
            return not any(map(is_number, row.cells))
    return False
