"""Files that would pass for an edge table, and mean something else. Such a reading must prove itself."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from tallytree.errors import InputError, quoted
from tallytree.graphs.formats import metis
from tallytree.graphs.formats.square import Square
from tallytree.graphs.formats.table import counted, matrix
from tallytree.graphs.formats.table.axes import named_axes, named_degrees
from tallytree.graphs.formats.table.cells import table_in
from tallytree.graphs.formats.table.columns import (
    holds_fractions,
    holds_numbers,
    named_ends,
    names_a_weight,
    weighs_pairs,
)
from tallytree.graphs.formats.table.grid import Grid, grid_of, is_value
from tallytree.graphs.formats.table.phylip import phylip_grid
from tallytree.graphs.formats.table.points import points_of
from tallytree.graphs.graph import Graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Points
from tallytree.io.body import Body, words_of
from tallytree.io.numbers import is_number
from tallytree.io.opening import TABLE_MAGIC
from tallytree.io.reading import Findings
from tallytree.io.source import Source
from tallytree.io.table import Row, Table
from tallytree.io.xml_elements import root_tag

_DOT = re.compile(r"(?:\s*+(?://|#)[^\n]*+)*+\s*+(?:strict\s++)?(?:di)?graph\b[^\n{,;]{0,200}\s*+\{")
_SURE_END = re.compile(r"\b(source|from|origin|src)\b")
# WKT's POINT (x y), or two decimals such as "47.07, 15.44".
_POINT = re.compile(r"(?i)(srid=\d+;)?point ?[zm]* ?\(.*\)|[(\[]?[-+]?\d+\.\d+[,; ]+[-+]?\d+\.\d+[)\]]?")
_MOST_TITLE_ROWS = 12


def read_lookalike(source: Source, options: GraphOptions) -> Graph | Points | Table:
    """What the file holds, or its table where that is one of edges."""
    findings, headless = source.findings, not options.header
    text = not source.starts_with(*TABLE_MAGIC)
    if text and (_DOT.match(source.head) or (root_tag(source.head) and re.search("</|/>", source.head))):
        cause = "DOT and this kind of XML are not read; save the graph as GraphML or as a table of edges"
        raise InputError(cause, option="format")
    adjacency = metis.proven_metis(source) if text and headless and not options.weight else None
    if not adjacency and headless and (grid := phylip_grid(source)):
        return matrix.matrix_edges(matrix.square_of(grid, options, findings), options, findings)
    if adjacency and adjacency.num_edges > 3 * adjacency.num_vertices:  # too wide for any other reading
        findings.format = "metis"
        return adjacency
    table = table_in(source, options)
    rows = table.top

    # Each reading that fits, with what it found on the way.
    fits: dict[str, tuple[Graph | Square, Findings] | None] = {}
    if adjacency:
        fits["metis"] = adjacency, replace(findings, format="metis", delimiter=None)
    counts = headless and not table.headed and counted.starts_with_counts(rows)
    if counts or (options.header is None and counted.may_count_pairs(rows)):
        with suppress(InputError):
            fits["counted"] = counted.counted_edges(table, options, found := _scratch(findings)), found
    grid = None if _names_ends(rows) else grid_of(table, options)
    if grid and len(grid.filled) >= (2 if grid.filled.all() or grid.down else 3):
        with suppress(InputError):
            if (square := matrix.square_of(grid, options, found := _scratch(findings))).is_distances():
                fits["matrix"] = square, found
    if fits and _is_plain(rows) and not (grid and _labels_match(grid)):
        fits["table"] = None
    if len(fits) > 1:
        cause = f"the file can be read in more than one way; set format to one of: {', '.join(fits)}"
        raise InputError(cause, option="format", choices=list(fits))
    for content, found in filter(None, fits.values()):
        vars(findings).update(vars(found))
        return content if isinstance(content, Graph) else matrix.matrix_edges(content, options, findings)

    # Nothing is proven, so the likeliest reader says what is wrong.
    if text and headless and _is_ragged(rows) and metis.has_header(source):
        findings.format, findings.delimiter = "metis", None
        return metis.read(source, options)
    if grid and (_labels_match(grid) or _is_wide_square(grid)):
        return matrix.matrix_edges(matrix.square_of(grid, options, findings), options, findings)
    if counts:
        return counted.counted_edges(table, options, findings)
    if _is_ragged(rows):
        cause = "the rows differ in length, and lists of neighbours are read only as METIS"
        raise InputError(f"{cause}; if each row is one edge, set format to table", option="format")
    return points_of(table, options, findings) if _holds_places(table) else table


def refuse_points(body: Body, source: int, target: int) -> None:
    """Refuse ends that look like coordinates."""
    whole = [column for column in (source, target) if _holds_whole_points(body.sample(column))]
    if len(whole) == 1:  # edges may well run from point to point
        raise InputError(
            f"each cell of column {quoted(body.name(whole[0]))} holds a whole point; give each coordinate a "
            "column of its own, such as latitude and longitude, or, if the rows are edges, set layout",
            option="layout",
            choices=["edges"],
        )
    headers = body.header.cells if body.header else []
    axes = None if named_ends(headers) or any(map(names_a_weight, headers)) else named_axes(headers)
    numeric = axes and holds_numbers(body.sample(axes[0]))
    if numeric or (not headers and (holds_fractions(body, source) or holds_fractions(body, target))):
        raise _points_or_edges()


def _holds_whole_points(cells: list[str]) -> bool:
    return 2 * sum(bool(_POINT.fullmatch(cell)) for cell in cells) >= len(cells) > 0


def _points_or_edges() -> InputError:
    cause = "the rows may be points or edges; set layout to points or edges"
    return InputError(cause, option="layout", choices=["points", "edges"])


def _scratch(findings: Findings) -> Findings:
    return replace(findings, repairs=Counter(), notes=list(findings.notes), warnings=list(findings.warnings))


def _is_plain(rows: list[Row]) -> bool:
    """Whether every row has the same two or three cells."""
    return {(len(row.cells), len(row.filled)) for row in rows} in ({(2, 2)}, {(3, 3)})


def _is_ragged(rows: list[Row]) -> bool:
    """Whether the rows are numbers, and differ in length more than a few slips explain."""
    widths = Counter(len(row.cells) for row in rows[1:])
    ragged = len(widths) > 2 and 3 * max(widths.values()) <= 2 * widths.total()
    return ragged and all(cell.isdecimal() for row in rows for cell in row.cells)


def _names_ends(rows: list[Row]) -> bool:
    header = rows[0].cells
    ends = named_ends(header) if len(header) < 100 else None
    return bool(ends and _SURE_END.search(words_of(header[ends[0]])))


def _labels_match(grid: Grid) -> bool:
    shared, cells = len(set(grid.across) & set(grid.down)), grid.cells[:100].to_pylist()
    numeric = any(map(is_number, cells)) and 2 * sum(map(is_value, cells)) > len(cells)
    return numeric and shared > 1 and 2 * shared >= len(grid.down)


def _is_wide_square(grid: Grid) -> bool:
    """Whether it has a matrix's shape, and too many columns without names for an edge table."""
    height, width = grid.filled.shape
    return (
        not grid.across
        and width > 4
        and abs(width - height) < 2
        and all(map(is_value, grid.cells[:width].to_pylist()))
    )


def _holds_places(table: Table) -> bool:
    for at, row in enumerate(table.top[:_MOST_TITLE_ROWS]):
        if named_degrees(row.cells):
            ends = named_ends(row.cells)
            if ends and _SURE_END.search(words_of(row.cells[ends[0]])):
                return False
            if ends or weighs_pairs(Body(table, row, at + 1)):
                raise _points_or_edges()
            return True
    return False
