"""Whether the rows of a table are edges, points or lists of neighbours."""

import re
from dataclasses import replace

from tallytree.errors import InputError, quoted
from tallytree.graphs.formats.table.rules import edges, profiles, words
from tallytree.graphs.formats.table.rules.header import shape_of
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.sniff.columns import Column, columns_of, is_whole
from tallytree.io.sniff.decision import Proposal, in_doubt
from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table_body import Body

# WKT's POINT (x y), or two decimals such as "47.07, 15.44".
_POINT = r"^((srid=\d+;)?point ?[zm]* ?\(.*\)|[(\[]?[-+]?\d+\.\d+[,; ]+[-+]?\d+\.\d+[)\]]?)$"
_EDGES = Proposal({"layout": "edges"}, "Each row is an edge.")
_POINTS = Proposal({"layout": "points"}, "Each row is a point.")
_NEIGHBOURS = Proposal({"layout": "neighbours"}, "Each row is a vertex, and then its neighbours.")
_ADJACENCY = Proposal({"layout": "adjacency"}, "The table is a matrix, in which 0 is no edge.")
_UNCLEAR = "it is not clear what a row stands for"


def layouts(body: Body) -> list[Proposal]:
    columns = columns_of(body)
    named = edges.named_pairs(columns)
    ends = next(iter(named or edges.unnamed_pairs(columns)), ())
    linked = bool(ends) and _are_linked(body, *ends)
    numeric = sum(column.numeric for column in columns)
    weighted = any(column.says(words.MEASURE, words.LENGTH) for column in columns)
    degrees = words.named_degrees(body.headings)
    if edges.named_pairs(columns, sure=True):
        return [_EDGES, *[_POINTS] * bool(degrees and not linked)]
    if degrees or sum(columns[at].numeric for at in words.named_axes(body.headings)) > 1:
        return [_POINTS, *[_EDGES] * bool(named or (weighted and (linked or not degrees)))]
    if all(row.cells[0].endswith(":") for row in body.top):
        return [_NEIGHBOURS]
    if _lists_neighbours(body, columns[0]):
        return in_doubt(_UNCLEAR, _NEIGHBOURS, _EDGES)
    if not ends:
        return in_doubt("no two columns can be an edge's ends", _POINTS) if numeric else [_EDGES]
    fit = all(edges.could_hold_names(end, columns) for end in ends)
    measured = weighted or any(column.says(words.ANY_MEASURE) for column in columns)
    if sum(column.fractional for column in columns) > 1 and not (named or (fit and (linked or measured))):
        dotted_ids = len(columns) == 3 and columns[0].overlap(columns[1]) >= 0.5
        return [_POINTS, *[_EDGES] * dotted_ids]
    _refuse_full_cells(*ends)
    calls = profiles.holds_calls(body.top)
    texts = all(end.textual for end in ends) and not calls
    features = calls or any(end.says(words.FEATURE) for end in ends)
    if edges.is_konect(body) or (named and (texts or weighted or (linked and not features))):
        return [_EDGES]
    # Names that differ in kind are ends where no column is left over, unless one column names the rows.
    bipartite = len(columns) <= 3 and not (body.header and any(end.distinct for end in ends))
    if texts and (linked or bipartite):
        return [_EDGES]
    if not body.header and len(columns) <= 3 and ends == tuple(columns[:2]) and fit and linked:
        text = "The first two columns are each edge's ends" + ", and the third is its weight" * (numeric > 2)
        usual = replace(_EDGES, text=f"{text}.", convention=not _numbers_points(*columns))
        return [usual, *[_POINTS] * (numeric == len(columns) and not body.table.comments)]
    if calls and profiles.names_samples(columns[0]) and not (named or linked):
        return [_POINTS]
    rivals = [_EDGES, _POINTS] if fit and (linked or texts or named) and not features else [_POINTS, _EDGES]
    square = numeric == len(body.top) > 2 and not body.top[-1].cells[-1].strip("0.,")
    return in_doubt(_UNCLEAR, *rivals, *[_ADJACENCY] * square)


def _are_linked(body: Body, one: Column, other: Column) -> bool:
    """Whether they share values. At the top of a long table it is enough that these are written alike."""
    alike = not body.table.is_short and {*map(shape_of, one.values)} & {*map(shape_of, other.values)}
    return bool(one.overlap(other) or (alike and not (one.fractional or other.fractional)))


def _numbers_points(first: Column, *others: Column) -> bool:
    """Whether the first of three columns counts the rows, and the second holds more than their numbers."""
    counted = len(others) == 2 and first.counts_rows and all(map(is_whole, others[0].cells))
    return counted and max(map(int, others[0].cells)) > int(first.cells[-1]) + 1


def _refuse_full_cells(one: Column, other: Column) -> None:
    """Beside a name may stand a whole point, or a whole list of neighbours. No reader splits a cell."""
    names = one.values | other.values
    for end in (one, other) if not one.overlap(other) else ():  # edges may run from point to point
        lists = (c[:2] == "['" or len(names.intersection(re.split("[,;:|] ?| ", c))) > 1 for c in end.cells)
        if end.holds(_POINT) or (end.textual and 2 * sum(lists) > len(end.cells)):
            what = "a whole point" if end.holds(_POINT) else "several names"
            cause = f"each cell of column {quoted(end.key)} holds {what}; split it into columns"
            raise InputError(f"{cause} or, if the rows are edges, set layout", option="layout")


def _lists_neighbours(body: Body, first: Column) -> bool:
    """Whether the names of the first two columns go on past them, or rows of ids differ in length."""
    later = [cell for row in body.top for cell in row.cells[2:] if cell and not is_number(cell)]
    vertices, second = first.values, set(body.sample(1))
    linked = vertices & {*second, *later} and second & {*vertices, *later}
    ragged = not body.header and len({len(row.cells) for row in body.top}) > 1 and first.distinct
    if not first.textual:
        ids = {cell for row in body.top for cell in row.cells[1::2]}
        weighted = not body.header and body.width > 4 and first.distinct and ids <= vertices
        return weighted or (ragged and all(is_whole(cell) for row in body.top for cell in row.cells))
    known = sum(cell in vertices or cell in second for cell in later)
    return bool(later and linked) and (ragged or 2 * known >= len(later))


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
