"""What the features' properties say: their names, their weights, and which are built."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted, unclear
from tallytree.graphs.formats.maps.layer import Parts
from tallytree.graphs.formats.table.cells import marks_in, numbers_in
from tallytree.graphs.formats.table.rules import words
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.reading import Findings
from tallytree.io.sniff.columns import Column
from tallytree.io.tables.csv_output import as_text

GEOMETRY = "geometry"  # as a weight, a line's length; in a tree's rows, the column of shapes

_SAMPLE = 100


def check_known(key: str, option: str, *among: Parts) -> None:
    keys = dict.fromkeys(name for parts in among for name in parts.properties.column_names)
    if key not in keys:
        own = [GEOMETRY] * (option == "weight")
        raise unclear(f"no feature has the property {quoted(key)}", option, [*own, *keys, "none"])


def texts(parts: Parts, key: str) -> pa.Array:
    """By feature. Empty where it has none."""
    cells = pa.chunked_array(as_text(parts.properties[key])).combine_chunks()
    return pc.utf8_trim_whitespace(cells.fill_null(""))


def label_of(points: Parts, options: GraphOptions) -> str | None:
    """The first property of names, or else of text or ids, in which most differ."""
    if options.label == "none":
        return None
    if options.label:
        check_known(options.label, "label", points)
        return options.label
    columns = [c for c in _samples(points) if c.key != options.required]
    named = [c for c in columns if c.says(words.NAME)]
    ids = [c for c in columns if c.textual or c.says(words.ID)]
    for column in named + sorted(ids, key=lambda c: c.key == "fid"):  # which a GeoPackage adds
        cells = texts(points, column.key)
        if 2 * len(pc.unique(cells.filter(pc.not_equal(cells, "")))) > len(cells):
            return column.key
    return None


def weight_of(lines: Parts, options: GraphOptions) -> str:
    """The property `weight`, or the lines' lengths where no property is named like a measure."""
    if options.weight:
        if options.weight != GEOMETRY and not options.unweighted:
            check_known(options.weight, "weight", lines)
        return "none" if options.unweighted else options.weight
    measures = [c.key for c in _samples(lines) if c.numeric and c.says(words.MEASURE, words.ANY_MEASURE)]
    if "weight" in measures and texts(lines, "weight").index("").as_py() < 0:
        return "weight"
    if measures:
        raise unclear("a line may weigh its length (geometry) or a property", "weight", [GEOMETRY, *measures])
    return GEOMETRY


def weights(lines: Parts, key: str, options: GraphOptions, findings: Findings) -> NDArray[Any]:
    """By feature."""
    column = lines.properties[key]
    is_plain = column.type == pa.float64() or pa.types.is_signed_integer(column.type)
    if is_plain and not pc.any(pc.is_null(column, nan_is_null=True)).as_py():
        return np.asarray(column)
    with _by_feature():
        cells = pa.chunked_array([texts(lines, key).cast(pa.string())])
        return numbers_in(cells, f"the weight {quoted(key)}", options, findings, lines.numbers.item)


def marks(parts: Parts, key: str | None) -> NDArray[np.bool_]:
    """By feature. None is marked if they lack the property."""
    if key is None or key not in parts.properties.column_names:
        return np.zeros(len(parts.numbers), np.bool_)
    with _by_feature():
        return marks_in(pa.chunked_array([texts(parts, key)]), parts.numbers.item)


def _samples(parts: Parts) -> Iterator[Column]:
    for key, column in zip(parts.properties.column_names, parts.properties.columns, strict=True):
        if not (pa.types.is_nested(column.type) or "binary" in str(column.type)):
            cells = as_text(column.drop_null()[:_SAMPLE]).to_pylist()
            yield Column(0, key, key, list(filter(None, map(str.strip, cells))))


@contextmanager
def _by_feature() -> Iterator[None]:
    """The readers of cells name a line of a table, which here is a feature."""
    try:
        yield
    except InputError as refusal:
        if refusal.line:
            refusal.cause, refusal.line = f"feature {refusal.line}: {refusal.cause}", None
        raise
