"""Files that would pass for an edge table, and mean something else. Such a reading must prove itself."""

import re
from contextlib import suppress

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats import metis
from tallytree.graphs.formats.table import grid
from tallytree.graphs.formats.table.counted import counted_body, read_counted
from tallytree.graphs.formats.table.matrix import square_of
from tallytree.graphs.formats.table.phylip import phylip_grid
from tallytree.graphs.formats.table.rules import words
from tallytree.graphs.formats.table.rules.edges import plan_of_counted
from tallytree.graphs.formats.table.rules.header import matrix_signs
from tallytree.graphs.graph_options import MATRIX_LAYOUTS, GraphOptions
from tallytree.io.reading import Findings
from tallytree.io.sniff.columns import is_whole
from tallytree.io.sniff.decision import Proposal, question
from tallytree.io.sniff.header import header_of
from tallytree.io.sniff.open_table import TABLE_ALIASES, TABLE_MAGIC
from tallytree.io.source import Source
from tallytree.io.tables.numbers import is_number
from tallytree.io.tables.table import Row, Table
from tallytree.io.tables.table_body import body_of
from tallytree.io.xml_elements import root_tag

_DOT = re.compile(r"(?>\s*+(?://|#)[^\n]*+)*+\s*+(?:strict\s++)?(?:di)?graph\b[^\n{,;]{0,200}\s*+\{")
_FORMATS = {
    "metis": "The file is in METIS format: each line lists one vertex's neighbours.",
    "counted": "The first line counts the vertices and the edges.",
    "matrix": "The table is a matrix of distances.",
    "table": "Each row is an edge.",
}
_FEW_LINES = 1000  # in a longer file, one reading that fits is no coincidence


def is_open(plan: GraphOptions) -> bool:
    """Whether no option says what the file holds. A format such as csv only says how its cells are stored."""
    columns = plan.source or plan.target or plan.required or (plan.weight and not plan.unweighted)
    return not (_names_a_format(plan) or columns or plan.names_graphs or plan.layout or plan.asks_for_points)


def _names_a_format(plan: GraphOptions) -> bool:
    return (plan.format or "csv").lower() not in TABLE_ALIASES


def proven_reading(source: Source, plan: GraphOptions) -> BaseGraph | None:
    """METIS and PHYLIP, which are no tables."""
    findings = source.findings
    if source.starts_with(*TABLE_MAGIC):
        return None
    is_xml = root_tag(source.head) and re.search("</|/>", source.head)
    if is_open(plan) and (is_xml or _DOT.match(source.head)):
        cause = "DOT and this kind of XML are not read; save the graph as GraphML or as a table of edges"
        raise InputError(cause, option="format")
    guessed = is_open(plan) and not plan.header
    if guessed and not plan.weight and (graph := metis.proven_metis(source)):
        if graph.num_vertices <= _FEW_LINES and graph.num_edges <= min(_FEW_LINES, 3 * graph.num_vertices):
            return None  # it may fit another reading too
        findings.format = "metis"
        return graph
    asked = findings.format == "matrix" or plan.layout in MATRIX_LAYOUTS
    if (guessed or asked) and (cells := phylip_grid(source)):
        findings.format = "matrix"
        return square_of(cells, plan, findings).graph(plan, findings)
    return None


def format_of(source: Source, table: Table, plan: GraphOptions) -> str:
    """Which of points, metis, counted, matrix and table the file is."""
    rows, findings = table.top, source.findings
    if plan.layout in MATRIX_LAYOUTS:
        return "matrix"
    if plan.asks_for_points:
        return "points"
    if _names_a_format(plan):
        return findings.format
    headless = not (plan.header or table.headed)
    counts = headless and _starts_with_counts(rows)
    if not is_open(plan):
        return "counted" if counts and plan.layout != "neighbours" else "table"
    cells = _grid(table, plan)
    if cells and _labels_match(cells) and not counts:
        return "matrix"
    may_be_metis = headless and table.delimiter and not plan.weight and metis.has_header(source)
    is_metis = may_be_metis and metis.proven_metis(source)
    # To prove counts reads the whole file, which is needless where they have no other reading.
    may_be_counted = (is_metis or cells) if counts else headless and _may_count_pairs(rows, plan)
    proofs = {
        "metis": is_metis,
        "counted": may_be_counted and _is_counted(table, plan, findings),
        "matrix": cells and not _has_axes(cells) and _is_distances(cells, plan, findings),
        "table": {(len(row.cells), len(row.filled)) for row in rows} in ({(2, 2)}, {(3, 3)}),
    }
    fits = [format for format, proven in proofs.items() if proven]
    if len(fits) > 1:
        raise question([Proposal({"format": format}, _FORMATS[format]) for format in fits])
    if fits:
        return fits[0]
    # Where nothing is proven, the likeliest reader says what is wrong.
    if len({len(row.cells) for row in rows[1:]}) > 2 and all(map(is_whole, rows[0].cells + rows[-1].cells)):
        return "metis" if may_be_metis else "counted" if counts else "table"
    if cells and _is_wide_square(cells):
        return "matrix"
    return "counted" if counts else "table"


def _is_counted(table: Table, plan: GraphOptions, findings: Findings) -> bool:
    with suppress(InputError):
        aside, body = _aside(findings), counted_body(table)
        return bool(read_counted(body, plan_of_counted(body, plan, aside) if body.top else plan, aside))
    return False


def _grid(table: Table, plan: GraphOptions) -> grid.Grid | None:
    rows = table.top
    labels_recur = len({row.cells[0] for row in rows[1:]}.intersection(rows[0].cells)) > 1
    edges = not labels_recur and words.named_ends(rows[0].cells, sure=True)
    if not (edges or grid.is_too_long(len(rows), max(len(row.cells) for row in rows))):
        with suppress(InputError):
            for likeliest in header_of(table, plan, matrix_signs(table))[:1]:
                plan = plan.model_copy(update=likeliest.options)
            return grid.grid_of(body_of(table, plan))
    return None


def _has_axes(cells: grid.Grid) -> bool:
    """Whether headings such as x and y stand over points. Only bare rows, one for each, could be theirs."""
    name_the_rows = not cells.down and len(cells.across) == len(cells.filled)
    return not name_the_rows and bool(words.named_axes(cells.across) or words.named_degrees(cells.across))


def _is_distances(cells: grid.Grid, plan: GraphOptions, findings: Findings) -> bool:
    with suppress(InputError):
        large = len(cells.filled) >= (2 if cells.filled.all() or cells.down else 3)
        return large and square_of(cells, plan, _aside(findings)).is_distances()
    return False


def _aside(findings: Findings) -> Findings:
    return Findings(given=findings.given, delimiter=findings.delimiter, plan=dict(findings.plan))


def _starts_with_counts(rows: list[Row]) -> bool:
    """Whether the first line is whole numbers, and too few of them to be an edge like those below."""
    if len(rows) < 2 or not all(map(is_whole, rows[0].cells)):
        return False
    widths = [len(row.cells) for row in rows[:3]]
    return widths != [1, 1, 1] and (widths[0] == 1 or widths[0] == 2 < widths[1])


def _may_count_pairs(rows: list[Row], plan: GraphOptions) -> bool:
    """Whether the first of these pairs is large enough to count the others."""
    cells = [cell for row in rows for cell in row.cells]
    if len(rows) < 2 or any(len(row.cells) != 2 for row in rows) or not all(map(is_whole, cells)):
        return False
    return (
        plan.header is None and int(cells[1]) >= len(rows) - 1 and max(map(int, cells[2:])) <= int(cells[0])
    )


def _labels_match(cells: grid.Grid) -> bool:
    shared, some = len(set(cells.across) & set(cells.down)), cells.cells[:100].to_pylist()
    numeric = any(map(is_number, some)) and 2 * sum(map(grid.is_value, some)) > len(some)
    return numeric and shared > 1 and 2 * shared >= len(cells.down)


def _is_wide_square(cells: grid.Grid) -> bool:
    """Whether it is square, and has one value along its diagonal or too many bare columns for edges."""
    height, width = cells.filled.shape
    even = cells.filled.all() and width > 3 and len(cells.cells[:: width + 1].unique()) == 1
    first = cells.cells[:width].to_pylist()
    cut_short = abs(width - height) == 1 and not (cells.filled.all() and "".join(first[:1]).strip("0.,"))
    bare = width > 4 and not cells.across
    return (width == height or cut_short) and (even or bare) and all(map(grid.is_value, first))
