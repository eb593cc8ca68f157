"""Files that would pass for an edge table, and mean something else. Such a reading must prove itself."""

import re
from collections import Counter
from contextlib import suppress
from copy import deepcopy

from tallytree.errors import InputError
from tallytree.graphs.formats import metis
from tallytree.graphs.formats.table import grid
from tallytree.graphs.formats.table.counted import counted_body, read_counted
from tallytree.graphs.formats.table.matrix import square_of
from tallytree.graphs.formats.table.phylip import phylip_grid
from tallytree.graphs.formats.table.sniff import words
from tallytree.graphs.formats.table.sniff.edges import settle_edges
from tallytree.graphs.formats.table.sniff.header import matrix_signs
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.body import body_of
from tallytree.io.header import find_header
from tallytree.io.numbers import is_number
from tallytree.io.opening import TABLE_ALIASES, TABLE_MAGIC
from tallytree.io.plan import Draft, unclear
from tallytree.io.source import Source
from tallytree.io.table import Row, Table
from tallytree.io.xml_elements import root_tag

_DOT = re.compile(r"(?:\s*+(?://|#)[^\n]*+)*+\s*+(?:strict\s++)?(?:di)?graph\b[^\n{,;]{0,200}\s*+\{")
_FEW_LINES = 1000  # in a longer file, one reading that fits is no coincidence


def is_open(plan: GraphOptions) -> bool:
    """Whether no option says what the file holds. A format such as csv only says how its cells are stored."""
    columns = plan.source or plan.target or plan.required or (plan.weight and not plan.unweighted)
    return (plan.format or "csv").lower() in TABLE_ALIASES and not (
        columns or plan.layout or plan.asks_for_points
    )


def proven_reading(source: Source, draft: Draft[GraphOptions]) -> Graph | None:
    """METIS and PHYLIP, which are no tables."""
    plan, findings = draft.plan, source.findings
    if source.starts_with(*TABLE_MAGIC):
        return None
    if is_open(plan) and (
        _DOT.match(source.head) or (root_tag(source.head) and re.search("</|/>", source.head))
    ):
        cause = "DOT and this kind of XML are not read; save the graph as GraphML or as a table of edges"
        raise InputError(cause, option="format")
    guessed = is_open(plan) and not plan.header
    if guessed and not plan.weight and (graph := metis.proven_metis(source)):
        if (
            max(graph.num_vertices, graph.num_edges) <= _FEW_LINES
            and graph.num_edges <= 3 * graph.num_vertices
        ):
            return None  # it may fit another reading too
        findings.format = "metis"
        return graph
    if (guessed or findings.format == "matrix" or plan.layout in ("distances", "adjacency")) and (
        cells := phylip_grid(source)
    ):
        findings.format = "matrix"
        return square_of(cells, plan, findings).graph(plan, findings)
    return None


def format_of(source: Source, table: Table, draft: Draft[GraphOptions]) -> str:
    """Which of points, metis, counted, matrix and table the file is."""
    plan, rows = draft.plan, table.top
    counts = not plan.header and not table.headed and _starts_with_counts(rows)
    if plan.asks_for_points or plan.layout in ("distances", "adjacency"):
        return "points" if plan.asks_for_points else "matrix"
    if (plan.format or "csv").lower() not in TABLE_ALIASES:
        return draft.findings.format
    if not is_open(plan):
        return "counted" if counts and plan.layout != "neighbours" else "table"
    may_be_metis = bool(table.delimiter) and not (plan.header or plan.weight) and metis.has_header(source)
    cells = _grid(table, draft)
    labelled = cells is not None and _labels_match(cells)
    fits = ["metis"] if may_be_metis and metis.proven_metis(source) else []
    if (counts and (fits or cells)) or (plan.header is None and not table.headed and _may_count_pairs(rows)):
        fits += ["counted"] * _is_counted(table, draft)
    fits += ["matrix"] * (cells is not None and (labelled or _is_distances(cells, draft)))
    if fits and not labelled and {(len(row.cells), len(row.filled)) for row in rows} in ({(2, 2)}, {(3, 3)}):
        fits.append("table")
    if len(fits) > 1:
        cause = f"the file can be read in more than one way; set format to one of: {', '.join(fits)}"
        raise InputError(cause, option="format", choices=fits)
    # Where nothing is proven, the likeliest reader says what is wrong.
    fits += ["metis"] * (may_be_metis and _is_ragged(rows)) + ["matrix"] * (
        cells is not None and _is_wide_square(cells)
    )
    if not (fits or counts) and _is_ragged(rows):
        raise unclear(
            "the rows differ in length, as lists of neighbours do", "layout", ["neighbours", "edges"]
        )
    return fits[0] if fits else "counted" if counts else "table"


def _is_counted(table: Table, draft: Draft[GraphOptions]) -> bool:
    with suppress(InputError):
        trial, body = deepcopy(draft), counted_body(table)
        if body.top:
            settle_edges(body, trial, known=True)
        return bool(read_counted(body, trial.plan, trial.findings))
    return False


def _grid(table: Table, draft: Draft[GraphOptions]) -> grid.Grid | None:
    rows = table.top
    labels_recur = len({row.cells[0] for row in rows[1:]}.intersection(rows[0].cells)) > 1
    edges = not labels_recur and words.named_ends(rows[0].cells, sure=True)
    if not (edges or grid.is_too_long(len(rows), max(len(row.cells) for row in rows))):
        with suppress(InputError):
            find_header(table, trial := deepcopy(draft), matrix_signs(table))
            return grid.grid_of(body_of(table, trial.plan))
    return None


def _is_distances(cells: grid.Grid, draft: Draft[GraphOptions]) -> bool:
    with suppress(InputError):
        large = len(cells.filled) >= (2 if cells.filled.all() or cells.down else 3)
        return large and square_of(cells, draft.plan, deepcopy(draft.findings)).is_distances()
    return False


def _starts_with_counts(rows: list[Row]) -> bool:
    """Whether the first line is whole numbers, and too few of them to be an edge like those below."""
    first = rows[0].cells
    return (
        len(rows) > 1
        and all(map(_is_whole, first))
        and (len(first) == 1 or len(first) == 2 < len(rows[1].cells))
    )


def _may_count_pairs(rows: list[Row]) -> bool:
    """Whether the first of these pairs is large enough to count the others."""
    cells = [cell for row in rows for cell in row.cells]
    if len(rows) < 2 or any(len(row.cells) != 2 for row in rows) or not all(map(_is_whole, cells)):
        return False
    return int(cells[1]) >= len(rows) - 1 and max(map(int, cells[2:])) <= int(cells[0])


def _is_whole(cell: str) -> bool:
    return cell.isascii() and cell.isdecimal() and len(cell) < 19


def _is_ragged(rows: list[Row]) -> bool:
    """Whether the rows are numbers, and differ in length more than a few slips explain."""
    widths = Counter(len(row.cells) for row in rows[1:])
    ragged = len(widths) > 2 and 3 * max(widths.values()) <= 2 * widths.total()
    return ragged and all(cell.isdecimal() for row in rows for cell in row.cells)


def _labels_match(cells: grid.Grid) -> bool:
    shared, some = len(set(cells.across) & set(cells.down)), cells.cells[:100].to_pylist()
    numeric = any(map(is_number, some)) and 2 * sum(map(grid.is_value, some)) > len(some)
    return numeric and shared > 1 and 2 * shared >= len(cells.down)


def _is_wide_square(cells: grid.Grid) -> bool:
    """Whether it has a matrix's shape, and too many columns without names for an edge table."""
    height, width = cells.filled.shape
    square = not cells.across and width > 4 and abs(width - height) < 2
    return square and all(map(grid.is_value, cells.cells[:width].to_pylist()))
