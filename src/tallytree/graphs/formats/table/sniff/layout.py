"""Whether the rows of a table are edges, points or lists of neighbours."""

import re

from tallytree.errors import InputError, quoted
from tallytree.graphs.formats.table.sniff import words
from tallytree.graphs.formats.table.sniff.columns import Column, columns_of
from tallytree.graphs.formats.table.sniff.edges import Pair, could_hold_names, named_pairs, unnamed_pair
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.body import Body
from tallytree.io.numbers import is_number
from tallytree.io.plan import Draft

# WKT's POINT (x y), or two decimals such as "47.07, 15.44".
_POINT = re.compile(r"(?i)(srid=\d+;)?point ?[zm]* ?\(.*\)|[(\[]?[-+]?\d+\.\d+[,; ]+[-+]?\d+\.\d+[)\]]?")
_ROWS = {"edges": "an edge", "points": "a point", "neighbours": "a vertex and its neighbours"}


def settle_layout(body: Body, draft: Draft[GraphOptions]) -> None:
    layout, other = _layouts(body, columns_of(body))
    draft.settle(layout=layout)
    if other:
        text = f"Each row was read as {_ROWS[layout]}. If it is {_ROWS[other]}, set layout to {other}."
        draft.assume("layout", layout, [layout, other], text)


def _layouts(body: Body, columns: list[Column]) -> tuple[str, str | None]:
    """The likeliest layout, and another if that fits too."""
    named = named_pairs(columns)
    ends = named[0] if named else unnamed_pair(columns)
    linked = bool(ends and ends[0].overlap(ends[1]))
    weighted = any(column.says(words.MEASURE, "w") for column in columns)
    measured = weighted or any(column.says(words.ANY_MEASURE) for column in columns)
    degrees = words.named_degrees(body.headings)
    axes = [columns[at] for at in words.named_axes(body.headings) if columns[at].numeric]
    if named_pairs(columns, sure=True):
        return "edges", "points" if degrees and not linked else None
    if degrees and linked and (named or measured):
        cause = "the rows may be points or edges; set layout to points or edges"
        raise InputError(cause, option="layout", choices=["points", "edges"])
    if degrees:
        return "points", "edges" if named else None
    if len(axes) > 1 and not (named or weighted or (linked and measured)):
        return "points", "edges" if axes[0].says("x") and not axes[0].fractional else None
    if _lists_neighbours(body, columns):
        return "neighbours", "edges"
    # Points have several columns of decimals, and no two columns that would do for an edge's ends.
    padded = not body.header and columns[0].counts_rows  # such as 1 565.0 575.0
    decimals = [c for c in columns if c.fractional or (padded and c.numeric and "." in c.cells[0])]
    fit = ends is not None and all(could_hold_names(end, columns) for end in ends)
    if len(decimals) > 1 and not (named or (fit and (linked or measured)) or (linked and weighted)):
        return "points", "edges"
    if not ends:
        return "edges", None
    _refuse_full_cells(ends)
    labels = ends[0].distinct and len(body.top) > 1 and (not linked or (ends[0].counts_rows and not named))
    bare = len(columns) == 2 and ends[0].numeric and not (named or body.table.comments)
    return "edges", "points" if ends[1].numeric and (labels or bare or axes or ends[1].fractional) else None


def _refuse_full_cells(ends: Pair) -> None:
    """Beside a name may stand a whole point, or a whole list of neighbours. No reader splits a cell."""
    names = {*ends[0].cells, *ends[1].cells}

    def is_list(cell: str) -> bool:
        return not is_number(cell) and len(names.intersection(re.split("[,;:|] ?| ", cell))) > 1

    def is_point(cell: str) -> bool:
        return bool(_POINT.fullmatch(cell))

    for what, holds in [("a whole point", is_point), ("several names", is_list)]:
        full = [end for end in ends if 2 * sum(map(holds, end.cells)) > len(end.cells)]
        if len(full) == 1:  # edges may well run from point to point
            raise InputError(
                f"each cell of column {quoted(full[0].key)} holds {what}; split it into columns or, "
                "if the rows are edges, set layout",
                option="layout",
                choices=["edges"],
            )


def _lists_neighbours(body: Body, columns: list[Column]) -> bool:
    """Whether the names of the first two columns go on past them."""
    if all(row.cells[0].endswith(":") for row in body.top):
        return True
    later = [cell for row in body.top for cell in row.cells[2:] if cell and not is_number(cell)]
    vertices, second = set(columns[0].cells), set(body.sample(1))
    linked = vertices & {*second, *later} and second & {*vertices, *later}
    ragged = not body.header and len({len(row.cells) for row in body.top}) > 1 and columns[0].distinct
    known = sum(cell in vertices or cell in second for cell in later)
    return bool(later and linked) and columns[0].textual and (ragged or 2 * known >= len(later))


def settle_neighbours(body: Body, draft: Draft[GraphOptions]) -> None:
    """Whether a weight follows each neighbour."""
    rows = [row.cells for row in body.top if len(row.cells) > 1]
    names = Column(1, "", None, [cells[1] for cells in rows])
    after = Column(2, body.key(2), None, [cell for cells in rows for cell in cells[2::2] if cell])
    weighted = after.numeric and (names.textual or all(len(cells) % 2 for cells in rows))
    draft.settle(weight=after.key if weighted else "none")
    if weighted and names.numeric and not after.fractional:
        text = "Every second number was read as a weight. If all are neighbours, set weight to none."
        draft.assume("weight", after.key, [after.key, "none"], text)
