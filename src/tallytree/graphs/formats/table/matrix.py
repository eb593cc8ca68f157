"""Distance and adjacency matrices in a table: square or one triangle, with or without labels."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats.square import Square
from tallytree.graphs.formats.table.cells import checked_name, numbers_in, other_columns
from tallytree.graphs.formats.table.grid import Grid, blanks_in, grid_of
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.reading import Findings
from tallytree.io.tables.table_body import Body


def read_matrix(body: Body, plan: GraphOptions, findings: Findings) -> BaseGraph:
    if not (grid := grid_of(body)):
        raise InputError(
            "a matrix must be square, and this table is not", option="layout", choices=["edges", "points"]
        )
    graph = square_of(grid, plan, findings).graph(plan, findings)
    vars(graph)["other_columns"] = other_columns(body, grid.others)
    return graph


def square_of(grid: Grid, options: GraphOptions, findings: Findings) -> Square:
    rows, columns = (axis.astype(np.int32) for axis in grid.filled.nonzero())
    kept = ~blanks_in(grid.cells)
    if not kept.any():
        raise InputError("the matrix holds no numbers")
    findings.repairs["marks for an empty cell"] = int(len(kept) - kept.sum())
    if not kept.all():
        rows, columns = rows[kept], columns[kept]
    numbers = numbers_in(
        grid.cells.filter(kept), "the distance", options, findings, lambda cell: int(grid.lines[rows[cell]])
    )
    values = np.zeros(grid.filled.shape, numbers.dtype)
    values[rows, columns] = numbers

    height, size = len(grid.filled), _size(grid, values)
    lines = np.resize(grid.lines, size)
    counts = grid.filled.sum(axis=1)
    if _falls(grid.filled):  # an upper triangle whose rows start at the left edge
        columns = columns + (size - counts).astype(np.int32)[rows]
    elif height < size and _rises(grid.filled):  # a lower triangle without its first, empty row
        rows, lines = rows + 1, np.roll(lines, 1)
    elif grid.short_last_row and (columns < rows).any():
        raise InputError("this row is shorter than the one above; the file may be cut short", int(lines[-1]))
    elif height < size and (columns < rows).any():
        raise _not_square(grid)
    elif len(grid.down) == size and grid.across != grid.down and sorted(grid.across) == sorted(grid.down):
        places = {label: row for row, label in enumerate(grid.down)}
        columns = np.array([places[label] for label in grid.across])[columns]
    values, filled = np.zeros((size, size), numbers.dtype), np.zeros((size, size), np.bool_)
    values[rows, columns], filled[rows, columns] = numbers, True
    return Square(values, filled, _names(grid, size, findings), lines.tolist())


def _rises(filled: NDArray[np.bool_]) -> bool:
    return np.array_equal(filled, np.tri(len(filled), dtype=np.bool_))


def _falls(filled: NDArray[np.bool_]) -> bool:
    height, width = filled.shape
    if width < 2 or height - width not in (0, 1):
        return False
    return np.array_equal(filled[::-1], np.tri(height, width, width - height, dtype=np.bool_))


def _size(grid: Grid, values: NDArray[Any]) -> int:
    """A triangle without its diagonal has one row or one column fewer than there are vertices."""
    height, width = len(values), int(values.shape[1])
    if height == width and (_rises(grid.filled) or _falls(grid.filled)):
        diagonal = values.diagonal() if _rises(grid.filled) else values[:, 0]
        labels_say_so = grid.across and grid.down and grid.across[: len(grid.down)] == grid.down
        if len(grid.across) > height > 1 and labels_say_so and _rises(grid.filled):
            raise _not_square(grid)
        if len(grid.across) > height or (diagonal.any() and not labels_say_so and not _all_named(grid)):
            return height + 1
    size = max(height, width, len(grid.across))
    if height < size - 1 or (grid.across and len(grid.across) < size - 1):
        raise _not_square(grid)
    if width < size - 1 and not (grid.down and grid.across):
        raise _not_square(grid)
    if width < size and np.triu(values, 1).any() and not (_falls(grid.filled) or len(grid.across) == size):
        raise _not_square(grid)
    return size


def _all_named(grid: Grid) -> bool:
    """Whether labels on one side only name every vertex, so that the triangle has its diagonal."""
    return bool(grid.across) != bool(grid.down)


def _not_square(grid: Grid) -> InputError:
    height, width = len(grid.filled), max(grid.filled.shape[1], len(grid.across))
    cause = f"a matrix must be square, and this has {height:,} rows of {width:,} columns"
    return InputError(f"{cause}; it may be cut short", int(grid.lines[-1]))


def _names(grid: Grid, size: int, findings: Findings) -> Sequence[str] | range:
    across, down = grid.across, grid.down
    if not across and not down:
        return range(size)
    if len(down) == size:
        labels = down
        if len(across) == size and set(across) != set(down):
            _check_order(across, down)
            findings.notes.append("The rows and columns are labelled differently; the rows give the names.")
    elif len(across) == size:
        labels = across
    elif across and down:
        labels = [*across[:1], *down] if _rises(grid.filled) else [*down, *across[-1:]]
    else:
        raise _not_square(grid)
    lines = grid.lines.tolist() if labels is down else [None] * size
    names = [checked_name(label, "a label", line) for label, line in zip(labels, lines, strict=False)]
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise InputError(f"the label {quoted(name)} is used twice", lines[names.index(name)])
    return names


def _check_order(across: list[str], down: list[str]) -> None:
    """Labels may be spelt differently above and beside, but one that stands on both sides keeps its place."""
    places = {label: row for row, label in enumerate(down)}
    for column, label in enumerate(across):
        if places.get(label, column) != column and not label.isdecimal():
            raise InputError(
                f"the rows and columns have different labels, and {quoted(label)} is out of place"
            )
