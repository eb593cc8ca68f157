"""The layouts of a graph's table. To add one, write its reader, a row here, and its rules in `rules/`."""

from collections.abc import Callable
from dataclasses import dataclass

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats.table.counted import counted_body, read_counted
from tallytree.graphs.formats.table.edges import read_edges
from tallytree.graphs.formats.table.matrix import read_matrix
from tallytree.graphs.formats.table.neighbours import read_neighbours
from tallytree.graphs.formats.table.points import read_points
from tallytree.graphs.graph_options import ROLES, GraphOptions
from tallytree.graphs.points import Points
from tallytree.io.reading import MOST_CELLS_SHOWN, NUM_EXAMPLES, Example, Findings, View
from tallytree.io.tables.table import Row, Table
from tallytree.io.tables.table_body import Body, body_of

_LONGEST_CELL = 200
_MOST_NAMED = 6  # coordinates or neighbours, in an example's meaning

Roles = dict[int, str]


@dataclass(frozen=True)
class Layout:
    read: Callable[[Body, GraphOptions, Findings], BaseGraph | Points]
    roles: dict[str, str]  # each with the option that gives it to a column
    meaning: Callable[[Row, Roles, GraphOptions], str]


def _cells(row: Row, used: Roles, role: str) -> list[str]:
    return [row.cell(column) for column, own in used.items() if own == role]


def _some(texts: list[str]) -> str:
    return ", ".join(texts[:_MOST_NAMED]) + ", …" * (len(texts) > _MOST_NAMED)


def _edge(row: Row, used: Roles, plan: GraphOptions) -> str:
    source, target, weight = ("".join(_cells(row, used, role)) for role in ("source", "target", "weight"))
    where = "".join(f", in graph {graph}" for graph in _cells(row, used, "graph"))
    return f"{source} to {target} weighs {weight or 1}{where}"


def _point(row: Row, used: Roles, plan: GraphOptions) -> str:
    name, place = "".join(_cells(row, used, "name")) or "A point", _cells(row, used, "coordinate")
    if plan.metric == "hamming":
        return f"{name} has the calls {_some(place)}"
    return f"{name} is at " + (
        "latitude {}, longitude {}".format(*place) if plan.metric == "haversine" else f"({_some(place)})"
    )


def _neighbours(row: Row, used: Roles, plan: GraphOptions) -> str:
    vertex, *others = row.filled
    if not plan.unweighted:
        others = [f"{name} ({weight})" for name, weight in zip(others[::2], others[1::2], strict=False)]
    return f"{vertex.rstrip(':')} is joined to {_some(others) or 'no other'}"


def _distances(row: Row, used: Roles, plan: GraphOptions) -> str:
    return f"One vertex's edges; a 0 is {'no edge' if plan.layout == 'adjacency' else 'an edge'}"


_MATRIX = Layout(read_matrix, {}, _distances)
_LAYOUTS = {
    "edges": Layout(read_edges, ROLES["edges"], _edge),
    "points": Layout(read_points, ROLES["points"], _point),
    "neighbours": Layout(read_neighbours, {}, _neighbours),
    "distances": _MATRIX,
    "adjacency": _MATRIX,
}


def _layout_of(plan: GraphOptions, format: str) -> Layout:
    return _MATRIX if format == "matrix" else _LAYOUTS[plan.layout or "edges"]


def graph_body(table: Table, plan: GraphOptions, format: str) -> Body:
    return counted_body(table) if format == "counted" else body_of(table, plan)


def read_by_plan(body: Body, plan: GraphOptions, findings: Findings) -> BaseGraph | Points:
    findings.layout = plan.layout
    read = read_counted if findings.format == "counted" else _layout_of(plan, findings.format).read
    return read(body, plan, findings)


def _roles(body: Body, layout: Layout, plan: GraphOptions) -> Roles:
    if not layout.roles:
        return dict.fromkeys(range(body.width), "neighbours" if plan.layout == "neighbours" else "matrix")
    used: Roles = {}
    for role, option in layout.roles.items():
        names = getattr(plan, option)
        found = (body.find_optional(name, option) for name in (names if isinstance(names, list) else [names]))
        used |= {column: role for column in found if column is not None}
    return used


def view_of(body: Body, plan: GraphOptions, format: str, read: BaseGraph | Points | None) -> View:
    """Each column's role, and the first rows. In a refused file they have no meaning."""
    layout, shown = _layout_of(plan, format), range(min(body.width, MOST_CELLS_SHOWN))
    try:
        used = _roles(body, layout, plan)
    except InputError:
        if read:
            raise
        used = {}  # the plan is at fault itself
    for name in read.other_columns.names if read and read.other_columns and format == "matrix" else ():
        del used[body.keys().index(name)]
    examples = [
        Example(
            cells=[row.cell(column)[:_LONGEST_CELL] for column in shown],
            meaning=layout.meaning(row, used, plan)[: 2 * _LONGEST_CELL] if read else "",
        )
        for row in body.top[:NUM_EXAMPLES]
    ]
    return View(body.columns(used), layout.roles, body.keys(shown), examples)
