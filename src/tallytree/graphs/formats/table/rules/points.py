"""Which columns of a table of points hold the coordinates and the names, and how distance is measured."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.formats.table.cells import numbers_rows
from tallytree.graphs.formats.table.rules import words
from tallytree.graphs.graph_options import GraphOptions, without_ranges
from tallytree.io.reading import MOST_READINGS
from tallytree.io.sniff.columns import Column, column_of, columns_of, keys
from tallytree.io.sniff.decision import Proposal, evident, in_doubt
from tallytree.io.sniff.rows import rough_numbers
from tallytree.io.tables.table_body import Body

_STRAIGHT = Proposal({"metric": "euclidean"}, "Distances are straight lines.")
_HEIGHT = "(elev(ation)?|alt(itude)?|height|depth)( m)?"
_FLAT = r".* k?m|easting|(pca?|pcoa|umap|t ?sne|n?mds|dim|component) \d"
_MAY_BE_DEGREES = "the coordinates may lie in a plane, or be degrees on the globe"


def ranges(body: Body, plan: GraphOptions) -> list[Proposal]:
    has_one = any(".." in name for name in plan.coordinates)
    return evident(coordinates=without_ranges(body.keys(), plan.coordinates)) if has_one else []


def axes(body: Body, plan: GraphOptions) -> list[Proposal]:
    columns = columns_of(body)
    given = [columns[body.find(name, "coordinates")] for name in plan.coordinates]
    degrees = [columns[at] for at in words.named_degrees(body.headings)]
    plane = [columns[at] for at in words.named_axes(body.headings)]
    wants_the_plane = plane and plan.metric not in (None, "haversine")
    if degrees and (set(given) == set(degrees) or not (given or wants_the_plane)):
        return evident(coordinates=keys(degrees), metric="haversine")  # their names say which is the latitude
    if given:
        return []
    taken = [body.find_optional(getattr(plan, option), option) for option in ("label", "required")]
    no_axis = words.NAME, words.ID, words.CATEGORY, "node|point"
    numbers = [c for c in columns if c.numeric and c.at not in taken and not c.says(*no_axis)]
    numbers = plane or numbers[len(numbers) > 2 and numbers[0].at == 0 and numbers_rows(body, numbers[0]) :]
    if plan.metric == "haversine":
        doubt = "it is not clear which column is the latitude"
        proposals = [p for pair in combinations(numbers[:MOST_READINGS], 2) for p in _on_globe(body, *pair)]
    else:
        heights = [c for c in columns if len(plane) == 2 and c.numeric and c.says(_HEIGHT)]
        doubted = heights if plane else _unlike_the_others(numbers)
        doubt = f"{listed(keys(doubted))} may be no coordinate"
        left_out = [doubted, [], doubted[:1], doubted[-1:]] if doubted else [doubted]
        choices = (keys(c for c in numbers + heights if c not in some) for some in left_out)
        proposals = [Proposal({"coordinates": c}, f"The coordinates are {listed(c)}.") for c in choices if c]
    if not proposals:
        what = "the latitude and then the longitude" if plan.metric == "haversine" else "columns of numbers"
        cause = f"it is not clear where the points are; set coordinates to {what}"
        raise InputError(f"{cause}, among: {listed(body.keys())}", option="coordinates", choices=body.keys())
    return in_doubt(doubt, *proposals) if proposals[1:] else proposals


def _unlike_the_others(numbers: list[Column]) -> list[Column]:
    """Those beside a series such as x1 and x2, or else whole numbers beside measurements, ids and degrees."""
    for stem, uses in Counter(column.series for column in numbers).most_common(1):
        if uses > 1 and "0" in stem:
            return [column for column in numbers if column.series != stem]
    whole = [column for column in numbers if not column.fractional and not column.holds(r"\d\.\d")]
    if whole == numbers:
        whole = [column for column in whole[:1] if column.at == 0 and column.distinct]
    return [c for c in numbers if c in whole or c.says(words.DEGREES)] if len(numbers) > 2 else []


def _on_globe(body: Body, one: Column, other: Column) -> list[Proposal]:
    """Each order in which the two can be a latitude and a longitude. On a map, y is the latitude."""
    size = {c: np.fmax.reduce(abs(rough_numbers(body.top, [c.at])[0])) for c in (one, other)}
    orders = [(a, b) for a, b in permutations(size) if not (size[a] > 90 or size[b] > 360)]
    mapped = [pair for pair in orders if pair[0].says("(.* )?y( .*)?") or pair[1].says("(.* )?x( .*)?")]
    text = "Column {} is the latitude, and {} the longitude."
    return [
        Proposal({"metric": "haversine", "coordinates": pair}, text.format(*map(quoted, pair)))
        for pair in map(keys, mapped or orders)
    ]


def metric(body: Body, plan: GraphOptions) -> list[Proposal]:
    columns = [column_of(body, body.find(name, "coordinates")) for name in plan.coordinates[:3]]
    if plan.metric == "haversine":  # degrees have no thousands
        return evident(decimal="comma" if any("," in "".join(axis.cells) for axis in columns) else "point")
    if plan.metric:
        return []
    points = rough_numbers(body.top, [axis.at for axis in columns]).T
    if not may_be_degrees(points) or any(axis.says(_FLAT) for axis in columns):
        return [_STRAIGHT]
    on_globe = _on_globe(body, *columns)
    if words.named_axes([axis.heading or "" for axis in columns]):
        return [replace(_STRAIGHT, text="The columns x and y lie in a plane.", convention=True), *on_globe]
    return in_doubt(_MAY_BE_DEGREES, *on_globe, _STRAIGHT)


def metric_of_array(points: NDArray[Any]) -> list[Proposal]:
    on_globe = Proposal({"metric": "haversine"}, "A row is a latitude and a longitude.")
    in_range = may_be_degrees(points) and abs(points[:, 0]).max() <= 90
    return in_doubt(_MAY_BE_DEGREES, _STRAIGHT, on_globe) if in_range else [_STRAIGHT]


def may_be_degrees(points: NDArray[Any]) -> bool:
    """Points in the unit square would lie in the Gulf of Guinea."""
    if points.shape[1] != 2 or not (points % 1 > 0).any():
        return False
    lesser, greater = np.sort(np.fmax.reduce(abs(points), axis=0))
    return bool(lesser <= 90 and 1 < greater <= 180)


def label(body: Body, plan: GraphOptions) -> list[Proposal]:
    """The first column of names, text or ids in which most differ. The others hold categories."""
    if plan.label:
        return []
    taken = {body.find(name, "coordinates") for name in plan.coordinates}
    taken |= {at for at in [body.find_optional(plan.required, "required")] if at is not None}
    columns = [column_of(body, at) for at in range(body.width) if at not in taken]
    named = [column for column in columns if column.says(words.NAME) and column.cells]
    texts = [column for column in columns if column.textual and not column.says("geometry|geom|wkt")]
    ids = [c for c in columns if c.says(words.ID, "node|point") or (c.at == 0 and numbers_rows(body, c))]
    ranked = [*named, *texts[:1], *ids, *texts]
    labels = [c for c in ranked if len(c.values) >= (0.5 if c in named else 0.65) * len(body.top)]
    return evident(label=labels[0].key if labels else "none")
