"""Which columns of a table of points hold the coordinates, and which may name the points."""

import re

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.formats.table.columns import counts_rows, holds_numbers
from tallytree.graphs.formats.table.header import headed_body, numbers_its_columns
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Metric
from tallytree.io.body import Body, words_of
from tallytree.io.numbers import is_number
from tallytree.io.table import Table

_LATITUDE = "lat|latitude|latitud|latitudine|breitengrad|breite"
_LONGITUDE = "lon|lng|long|longitude|longitud|longitudine|längengrad|länge"
_UNIT = "( (deg|degrees?|dd|decimal|wgs 84|n|e))*"
# "lat" comes before "school lat".
_DEGREES = [
    [re.compile(f"{before}({axis}){_UNIT}") for axis in (_LATITUDE, _LONGITUDE)] for before in ("", "(.* )?")
]
_AXES = [
    re.compile(rf"((pos|position|coord) )?({axis})( (coord|coordinate|pos|m|km))?")
    for axis in ("x|easting", "y|northing", "z")
]
_NAME = re.compile(r"(.* )?(name|label|title)")
_ID = re.compile(
    r"(.* )?(id|index|idx|key|code|no|nr)|id .*|#|unnamed 0|index level 0|"
    r"[fgou]u?id|objectid|rownames?|node|point|"
)
_CATEGORY = re.compile(r"class|cluster|target|group|species|category|type")
_MOST_TITLE_ROWS = 12
_MOST_LABELS_TRIED = 3


def points_body(table: Table, options: GraphOptions) -> Body:
    rows = table.top
    if table.headed or options.header is False:
        return _with_rows(Body(table, rows[0], 1) if table.headed else Body(table, None, 0))
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if named_degrees(row.cells):
            return _with_rows(headed_body(table, at))
    first = next(
        (at for at, row in enumerate(rows[:_MOST_TITLE_ROWS]) if _mostly_like(rows[-1].cells, row.cells)), 0
    )
    widest = max(range(first), key=lambda at: (len(rows[at].filled), at), default=None)
    if widest is not None and len(rows[widest].filled) >= min(len(rows[first].filled), 2):
        return _with_rows(headed_body(table, widest))
    cells = rows[first].cells
    if options.header or (not cells[0] and numbers_its_columns(cells[1:])):
        return _with_rows(headed_body(table, first))
    below = rows[first + 1 :]
    if numbers_its_columns(cells) and below and all("." in row.cells[0] for row in below):
        cause = "this row may be a header or a point; set header to true or false"
        raise InputError(cause, rows[first].line, option="header", choices=["true", "false"])
    comment = table.commented_header
    headed = (
        comment
        and not first
        and len(comment.cells) == len(cells)
        and all(map(str.isidentifier, comment.cells))
    )
    return Body(table, comment if headed else None, first)


def _mostly_like(last: list[str], cells: list[str]) -> bool:
    """Whether a row has numbers where the last one has."""
    numeric = [column for column, cell in enumerate(last) if is_number(cell)]
    return 2 * sum(column < len(cells) and is_number(cells[column]) for column in numeric) >= len(numeric) > 0


def _with_rows(body: Body) -> Body:
    if not body.top:
        raise InputError("there are no points")
    return body


def named_degrees(headers: list[str]) -> list[int] | None:
    """The columns of the latitude and the longitude, where there is one of each."""
    return next((columns for names in _DEGREES if len(columns := _named(headers, names)) == 2), None)


def named_axes(headers: list[str]) -> list[int] | None:
    columns = _named(headers, _AXES)
    return columns if len(columns) > 1 else None


def _named(headers: list[str], patterns: list[re.Pattern[str]]) -> list[int]:
    words, columns = list(map(words_of, headers)), []
    for pattern in patterns:
        if len(found := [column for column, word in enumerate(words) if pattern.fullmatch(word)]) != 1:
            break
        columns += found
    return columns


def axes_of(body: Body, options: GraphOptions, warnings: list[str]) -> tuple[Metric, list[int], list[int]]:
    """The metric, the coordinates' columns, and the columns that may name the points, best first."""
    for option in ("source", "target", "weight"):
        if getattr(options, option):
            raise InputError(f"points have no {option}, so leave it unset", option=option)
    headers = body.header.cells if body.header else []
    given = [body.find(options.label, "label")] if options.label else []
    words = list(map(words_of, headers))
    named = [column for column, word in enumerate(words) if _NAME.fullmatch(word)]
    ids = [column for column, word in enumerate(words) if _ID.fullmatch(word)]
    numeric = {column for column in range(body.width) if holds_numbers(body.sample(column))}
    degrees, plane = named_degrees(headers), named_axes(headers)

    axes = [body.find(name, "coordinates") for name in options.coordinates]
    if len(set(axes)) < len(axes):
        raise InputError("coordinates names a column twice", option="coordinates")
    if degrees and (
        set(axes) == set(degrees) or not (axes or (plane and options.metric not in (None, "haversine")))
    ):
        metric, axes = options.metric or "haversine", degrees
    else:
        metric = options.metric or "euclidean"
    if not axes:
        others = {*given, *named, *ids, *(c for c, word in enumerate(words) if _CATEGORY.fullmatch(word))}
        if len(numeric - others) > 2 and 0 not in others and counts_rows(body.sample(0)):
            warnings.append(
                f"column {quoted(body.name(0))} counts the rows, so it was not read as a coordinate"
            )
            ids.append(0)
        axes = sorted(numeric - others - set(ids))
        if plane and set(axes) - set(plane):
            left = listed(body.name(column) for column in axes if column not in plane)
            warnings.append(f"the coordinates are {listed(map(body.name, plane))}, without {left}")
        axes = plane or axes
        if not axes or (metric == "haversine" and (headers or len(axes) != 2)):
            what = "the latitude and then the longitude" if metric == "haversine" else "columns of numbers"
            cause = f"it is not clear where the points are; set coordinates to {what}"
            raise InputError(
                f"{cause}, among: {listed(body.names)}", option="coordinates", choices=body.names
            )
    texts = [column for column in range(body.width) if column not in numeric and body.sample(column)]
    labels = [column for column in dict.fromkeys([*named, *texts[:1], *ids, *texts]) if column not in axes]
    distinct = [column for column in labels if len(set(body.sample(column))) == len(body.top)]
    return metric, axes, given or distinct[:_MOST_LABELS_TRIED]
