"""Whether the rows of a table are points, lists of neighbours or edges."""

import re

from tallytree.errors import InputError, quoted
from tallytree.graphs.formats.table.sniff import words
from tallytree.graphs.formats.table.sniff.edges import counts_rows, holds_fractions, share_names
from tallytree.graphs.formats.table.sniff.weights import holds_numbers
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.body import Body
from tallytree.io.numbers import is_number
from tallytree.io.plan import Draft

# WKT's POINT (x y), or two decimals such as "47.07, 15.44".
_POINT = re.compile(r"(?i)(srid=\d+;)?point ?[zm]* ?\(.*\)|[(\[]?[-+]?\d+\.\d+[,; ]+[-+]?\d+\.\d+[)\]]?")
_ROWS = {"edges": "an edge", "points": "a point", "neighbours": "a vertex and its neighbours"}
_MOST_COMPARED = 60  # columns


def _assume_layout(draft: Draft[GraphOptions], layout: str, other: str) -> None:
    text = f"Each row was read as {_ROWS[layout]}. If it is {_ROWS[other]}, set layout to {other}."
    draft.assume("layout", layout, [layout, other], text)


def holds_points(body: Body, draft: Draft[GraphOptions]) -> bool:
    headers, columns = body.headings[:_MOST_COMPARED], range(min(body.width, _MOST_COMPARED))
    if words.named_ends(headers, sure=True):
        return False
    texts = [column for column in columns if body.sample(column) and not holds_numbers(body.sample(column))]
    fractions = [column for column in columns if holds_fractions(body, column)]
    ends, weighted = words.named_ends(headers), any(map(words.names_a_weight, headers))
    if words.named_degrees(headers):
        weighted |= any(words.says(header, words.OTHER_MEASURE) for header in headers)
        if not ends and not (weighted and any(share_names(body, c, c + 1) for c in texts if c + 1 in texts)):
            return True
    elif not (ends or weighted) and (axes := words.named_axes(headers)) and axes[0] not in texts:
        if len(texts) == 1 or (axes[0] in fractions and not texts):
            _assume_layout(draft, "points", "edges")
            return True
    else:
        # An edge's ends are written alike, and are no fractions.
        dotted = {
            all("." in cell for cell in body.sample(column)) for column in columns[:2] if column not in texts
        }
        unlike = {0, 1}.intersection(fractions) or (len(dotted) > 1 and not share_names(body, 0, 1))
        if not (len(fractions) > len(columns) - 2 > 0 if headers else unlike):
            return False
    cause = "the rows may be points or edges; set layout to points or edges"
    raise InputError(cause, option="layout", choices=["points", "edges"])


def holds_neighbours(body: Body, draft: Draft[GraphOptions]) -> bool:
    """Whether the names of the first two columns go on past them."""
    if words.named_ends(body.headings, sure=True) or holds_numbers(body.sample(0)):
        return False
    vertices, known = set(body.sample(0)), {cell for row in body.top for cell in row.cells[:2]}
    later = [cell for row in body.top for cell in row.cells[2:] if cell and not is_number(cell)]
    ragged = (
        not body.header and len({len(row.cells) for row in body.top}) > 1 and len(vertices) == len(body.top)
    )
    second = body.sample(1)
    listed = not (vertices.isdisjoint([*later, *second]) or vertices.union(later).isdisjoint(second))
    if found := bool(later) and listed and (ragged or 2 * sum(cell in known for cell in later) >= len(later)):
        _assume_layout(draft, "neighbours", "edges")
    return found


def settle_neighbours(body: Body, draft: Draft[GraphOptions]) -> None:
    rows = [row.cells for row in body.top if len(row.cells) > 1]
    after, numbered = (
        [cell for cells in rows for cell in cells[2::2] if cell],
        holds_numbers([c[1] for c in rows]),
    )
    weighted = holds_numbers(after) and not (numbered and any(len(cells) % 2 == 0 for cells in rows))
    draft.settle(layout="neighbours", weight=body.key(2) if weighted else "none")
    if weighted and numbered and all(map(str.isdecimal, after)):
        text = "Every second number was read as a weight. If all are neighbours, set weight to none."
        draft.assume("weight", body.key(2), [body.key(2), "none"], text)


def doubt_edges(body: Body, ends: tuple[int, int], draft: Draft[GraphOptions]) -> None:
    """Unnamed ends that are numbers may be a point's label and coordinates."""
    whole = [
        c for c in ends if 2 * sum(bool(_POINT.fullmatch(cell)) for cell in body.sample(c)) >= len(body.top)
    ]
    if len(whole) == 1:  # edges may well run from point to point
        raise InputError(
            f"each cell of column {quoted(body.name(whole[0]))} holds a whole point; give each coordinate a "
            "column of its own, such as latitude and longitude, or, if the rows are edges, set layout",
            option="layout",
            choices=["edges"],
        )
    names = body.sample(ends[0])
    labels = len(set(names)) == len(names) > 1 and (counts_rows(names) or not share_names(body, *ends))
    bare = body.width == 2 and holds_numbers(names) and not body.table.comments
    if (labels or bare) and holds_numbers(body.sample(ends[1])) and not words.named_ends(body.headings):
        _assume_layout(draft, "edges", "points")
