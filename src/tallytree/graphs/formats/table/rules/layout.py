"""Whether the rows of a table are edges, points or lists of neighbours."""

import re
from dataclasses import replace

from tallytree.errors import InputError, quoted
from tallytree.graphs.formats.table.rules import words
from tallytree.graphs.formats.table.rules.edges import (
    Pair,
    could_hold_names,
    is_konect,
    named_pairs,
    unnamed_pairs,
)
from tallytree.graphs.formats.table.rules.header import shape_of
from tallytree.graphs.formats.table.rules.profiles import holds_calls
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.body import Body
from tallytree.io.numbers import is_number
from tallytree.io.sniff.columns import Column, columns_of, is_whole
from tallytree.io.sniff.decision import Proposal, in_doubt

# WKT's POINT (x y), or two decimals such as "47.07, 15.44".
_POINT = re.compile(r"(?i)(srid=\d+;)?point ?[zm]* ?\(.*\)|[(\[]?[-+]?\d+\.\d+[,; ]+[-+]?\d+\.\d+[)\]]?")
_EDGES = Proposal({"layout": "edges"}, "Each row is an edge.")
_POINTS = Proposal({"layout": "points"}, "Each row is a point.")
_NEIGHBOURS = Proposal({"layout": "neighbours"}, "Each row is a vertex, and then its neighbours.")
_ADJACENCY = Proposal({"layout": "adjacency"}, "The table is a matrix, in which 0 is no edge.")
_UNCLEAR = "it is not clear what a row stands for"


def layouts(body: Body) -> list[Proposal]:
    columns = columns_of(body)
    named = named_pairs(columns)
    ends = next(iter(named or unnamed_pairs(columns)), None)
    linked = ends is not None and _are_linked(ends, body)
    weighted = any(column.says(words.MEASURE, "w") for column in columns)
    measured = weighted or any(column.says(words.ANY_MEASURE) for column in columns)
    degrees = words.named_degrees(body.headings)
    axes = [at for at in words.named_axes(body.headings) if columns[at].numeric]
    if named_pairs(columns, sure=True):
        return [_EDGES, *[_POINTS] * bool(degrees and not linked)]
    if degrees or len(axes) > 1:
        return [_POINTS, *[_EDGES] * bool(named or (linked and measured) or (weighted and not degrees))]
    if all(row.cells[0].endswith(":") for row in body.top):
        return [_NEIGHBOURS]
    if _lists_neighbours(body, columns):
        return in_doubt(_UNCLEAR, _NEIGHBOURS, _EDGES)
    if not ends or is_konect(body):
        return [_EDGES]
    fit = all(could_hold_names(end, columns) for end in ends)
    if sum(column.fractional for column in columns) > 1 and not (named or (fit and (linked or measured))):
        return in_doubt(_UNCLEAR, _POINTS, _EDGES) if weighted else [_POINTS]
    _refuse_full_cells(ends)
    numeric = sum(column.numeric for column in columns)
    profiles = holds_calls(body.top)
    texts = ends[0].textual and ends[1].textual and not profiles
    if (named and (linked or texts or weighted) and not profiles) or (
        texts and (linked or not ends[0].distinct)
    ):
        return [_EDGES]
    if not body.header and len(columns) <= 3 and fit and linked and not _numbers_points(columns, body):
        text = "The first two columns are each edge's ends" + (
            ", and the third is its weight." if columns[2:] else "."
        )
        rivals = [_POINTS] * (numeric > 1 and not body.table.comments)
        return [replace(_EDGES, text=text, convention=True), *rivals]
    points = [_POINTS] * (numeric > 1 or profiles)
    square = [_ADJACENCY] * (numeric == len(body.top) > 2)
    edges = [_EDGES] * (not (profiles and len(columns) > 2 * len(ends) + 2))
    return in_doubt(
        _UNCLEAR, *((edges + points) if linked and fit and not profiles else (points + edges)), *square
    )


def _are_linked(ends: Pair, body: Body) -> bool:
    """Whether they share values. At the top of a long table it is enough that these are written alike."""
    one, other = ends
    alike = not body.table.is_short and not set(map(shape_of, one.values)).isdisjoint(
        map(shape_of, other.values)
    )
    return bool(one.overlap(other)) or (alike and not (one.fractional or other.fractional))


def _numbers_points(columns: list[Column], body: Body) -> bool:
    """Whether the first of three columns counts the rows, and the second holds more than their numbers."""
    if len(columns) != 3 or not columns[0].counts_rows or not all(map(is_whole, columns[1].cells)):
        return False
    return max(map(int, columns[1].cells)) > int(columns[0].cells[-1]) + 1


def _refuse_full_cells(ends: Pair) -> None:
    """Beside a name may stand a whole point, or a whole list of neighbours. No reader splits a cell."""
    names = {*ends[0].cells, *ends[1].cells}

    def is_list(cell: str) -> bool:
        return cell.startswith("['") or (
            not is_number(cell) and len(names.intersection(re.split("[,;:|] ?| ", cell))) > 1
        )

    def is_point(cell: str) -> bool:
        return bool(_POINT.fullmatch(cell))

    for what, holds in [("a whole point", is_point), ("several names", is_list)]:
        full = [end for end in ends if 2 * sum(map(holds, end.cells)) > len(end.cells)]
        if len(full) == 1 or (full and not ends[0].overlap(ends[1])):  # edges may run from point to point
            raise InputError(
                f"each cell of column {quoted(full[0].key)} holds {what}; split it into columns or, "
                "if the rows are edges, set layout",
                option="layout",
            )


def _lists_neighbours(body: Body, columns: list[Column]) -> bool:
    """Whether the names of the first two columns go on past them."""
    later = [cell for row in body.top for cell in row.cells[2:] if cell and not is_number(cell)]
    vertices, second = set(columns[0].cells), set(body.sample(1))
    linked = vertices & {*second, *later} and second & {*vertices, *later}
    ragged = not body.header and len({len(row.cells) for row in body.top}) > 1 and columns[0].distinct
    known = sum(cell in vertices or cell in second for cell in later)
    return bool(later and linked) and columns[0].textual and (ragged or 2 * known >= len(later))


def weights_of_neighbours(body: Body, plan: GraphOptions) -> list[Proposal]:
    """Whether a weight follows each neighbour."""
    rows = [row.cells for row in body.top if len(row.cells) > 1]
    names = Column(1, "", None, [cells[1] for cells in rows])
    after = Column(2, body.key(2), None, [cell for cells in rows for cell in cells[2::2] if cell])
    weighted = Proposal({"weight": after.key}, "A weight follows each neighbour.")
    unweighted = Proposal({"weight": "none"}, "All are neighbours, and every edge weighs 1.")
    if not (after.numeric and (names.textual or all(len(cells) % 2 for cells in rows))):
        return [unweighted]
    doubt = "every second number may be a weight, or a neighbour"
    return in_doubt(doubt, weighted, unweighted) if names.numeric and not after.fractional else [weighted]
