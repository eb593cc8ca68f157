"""A matrix below its size, as PHYLIP and mothur write it: each row has a name, and may go on over lines."""

import re

import numpy as np
import pyarrow as pa

from tallytree.errors import InputError
from tallytree.graphs.formats.table.grid import Grid
from tallytree.io.sniff.open_table import TABLE_MAGIC
from tallytree.io.source import Source
from tallytree.io.tables.numbers import is_number
from tallytree.limits import check_memory

_SIZE = re.compile(r"\s*+(\d{1,9})[ \t]*+\n\s*+([^\n]++)\n\s*+([^\n]*+)\s*+([^\n]*+)")
_NAME_WIDTH = 10  # in strict PHYLIP, where a number may follow the name without a space
_JOINED_ZERO = re.compile(r".{10}0\.0+")
_BYTES_PER_CELL = 100


def phylip_grid(source: Source) -> Grid | None:
    """None where the file does not start with a size and then the rows of such a matrix."""
    if source.starts_with(*TABLE_MAGIC) or not (top := _SIZE.match(source.head)) or (size := int(top[1])) < 2:
        return None
    first, second, third = (top[row].split() for row in (2, 3, 4))
    named = not all(map(is_number, first))
    if not named and abs(len(first) - size) > 1 and (len(first), len(second), len(third) or 3) != (1, 2, 3):
        return None  # such as the counts of an edge list
    lines = list(source.lines())[1:]
    for strict in [True] if _JOINED_ZERO.fullmatch(first[0]) else [False, True][: 1 + named]:
        rows = _rows(lines, size, named, strict)
        if not named and len(rows) == size - 1:  # the empty row of a triangle
            rows.insert(0 if len(first) == 1 else size, (rows[0][0], []))
        if len(rows) == size:
            check_memory(size * size * _BYTES_PER_CELL, f"a matrix of {size:,} rows")
            if grid := _shaped(rows, named):
                return grid
    if named and (len(first) == 1 or (is_number(first[-1]) and len(first) > 3)):
        cause = f"this declares a matrix of {size:,} rows, and the {len(rows):,} below do not form one"
        raise InputError(f"{cause}; the file may be cut short", source.head.count("\n", 0, top.start(1)) + 1)
    return None


def _rows(lines: list[tuple[int, str]], size: int, named: bool, strict: bool) -> list[tuple[int, list[str]]]:
    """The line and the words of each row."""
    rows: list[tuple[int, list[str]]] = []
    for line, text in lines:
        words = text.split()
        if rows and named and len(lines) > size and is_number(words[0]):
            rows[-1][1].extend(words)
        else:
            rows.append(
                (line, [text[:_NAME_WIDTH].strip(), *text[_NAME_WIDTH:].split()] if strict else words)
            )
    return rows


def _shaped(rows: list[tuple[int, list[str]]], named: bool) -> Grid | None:
    """The fullest shape that leaves each row a name, or none of them."""
    size = len(rows)
    lower, below = np.tri(size, dtype=np.bool_), np.tri(size, k=-1, dtype=np.bool_)
    for filled in (lower | lower.T, lower, lower.T, below, below.T):
        cuts = [
            len(words) - count for (_, words), count in zip(rows, filled.sum(axis=1).tolist(), strict=True)
        ]
        if min(cuts) < named or (not named and not min(cuts) == max(cuts) < 2):
            continue
        values = [words[cut:] for (_, words), cut in zip(rows, cuts, strict=True)]
        diagonal = (values[row][filled[row, :row].sum()] for row in np.flatnonzero(filled.diagonal()))
        if any(cell.strip("-+0.,eE") for cell in diagonal) or not all(is_number(v[0]) for v in values if v):
            continue
        labels = [words[:cut] for (_, words), cut in zip(rows, cuts, strict=True) if cut]
        if any(map(_holds_distances, labels)):
            continue
        names = list(map(" ".join, labels))
        cells = pa.chunked_array([pa.array(row, pa.string()) for row in values])
        return Grid(names, names, filled, cells, np.array([line for line, _ in rows]), False)
    return None


def _holds_distances(label: list[str]) -> bool:
    """A name may hold a whole number, as in "Site 2", but no more."""
    numbers = list(filter(is_number, label[1:]))
    return len(numbers) > 1 or not all(map(str.isdecimal, numbers))
