"""Which columns of a table of points hold the coordinates and the names, and how distance is measured."""

import re
from collections import Counter
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.formats.table.rules import words
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.body import Body
from tallytree.io.reading import MOST_READINGS
from tallytree.io.sniff.columns import Column, column_of, columns_of, keys
from tallytree.io.sniff.decision import Proposal, evident, in_doubt
from tallytree.io.sniff.rows import rough_numbers

_STRAIGHT = Proposal({"metric": "euclidean"}, "Distances are straight lines.")
_MAY_BE_DEGREES = "the coordinates may lie in a plane, or be degrees on the globe"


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
    label = body.find_optional(plan.label, "label")
    no_axis = words.NAME, words.ID, words.CATEGORY, "node|point"
    numbers = [
        column for column in columns if column.numeric and column.at != label and not column.says(*no_axis)
    ]
    numbers = plane or numbers[len(numbers) > 2 and numbers[0].at == 0 and numbers[0].counts_rows :]
    if plan.metric == "haversine":
        proposals = [
            each for pair in combinations(numbers[:MOST_READINGS], 2) for each in _on_globe(body, *pair)
        ]
        proposals = (
            in_doubt("it is not clear which column is the latitude", *proposals)
            if proposals[1:]
            else proposals
        )
    else:
        proposals = _with_and_without(numbers, [] if plane else _unlike_the_others(numbers))
    if not proposals:
        what = "the latitude and then the longitude" if plan.metric == "haversine" else "columns of numbers"
        cause = (
            f"it is not clear where the points are; set coordinates to {what}, among: {listed(body.keys())}"
        )
        raise InputError(cause, option="coordinates", choices=body.keys())
    return proposals


def _unlike_the_others(numbers: list[Column]) -> list[Column]:
    """Those beside a series such as x1 and x2, or else whole numbers beside measurements."""
    stems = {column: re.sub(r"\d+", "0", column.heading or "") for column in numbers}
    for stem, uses in Counter(stems.values()).most_common(1):
        if uses > 1 and "0" in stem:
            return [column for column in numbers if stems[column] != stem]
    whole = [column for column in numbers if not column.fractional and not column.holds(r"\d\.\d")]
    return whole if len(whole) < len(numbers) > 2 else []


def _with_and_without(numbers: list[Column], doubted: list[Column]) -> list[Proposal]:
    choices = [[c for c in numbers if c not in some] for some in (doubted, [], doubted[:1], doubted[-1:])]
    proposals = [
        Proposal({"coordinates": keys(some)}, f"The coordinates are {listed(keys(some))}.")
        for some in choices
        if some
    ]
    return in_doubt(f"{listed(keys(doubted))} may be no coordinate", *proposals) if doubted else proposals


def _on_globe(body: Body, one: Column, other: Column) -> list[Proposal]:
    """Each order in which the two can be a latitude and a longitude. On a map, y is the latitude."""
    orders = [(other, one)] * one.says("(.* )?x( .*)?") + [(one, other)] * one.says("(.* )?y( .*)?")
    sizes = dict(
        zip(
            (one, other),
            np.fmax.reduce(abs(rough_numbers(body.top, [one.at, other.at])), axis=1),
            strict=True,
        )
    )
    fitting = [
        pair for pair in ((one, other), (other, one)) if not (sizes[pair[0]] > 90 or sizes[pair[1]] > 360)
    ]
    return [
        Proposal(
            {"metric": "haversine", "coordinates": keys(pair)},
            "Column {} is the latitude, and {} the longitude.".format(*map(quoted, keys(pair))),
        )
        for pair in [pair for pair in fitting if pair in orders] or fitting
    ]


def metric(body: Body, plan: GraphOptions) -> list[Proposal]:
    columns = [column_of(body, body.find(name, "coordinates")) for name in plan.coordinates[:3]]
    if plan.metric == "haversine":  # degrees have no thousands
        return evident(
            decimal="comma" if any("," in cell for axis in columns for cell in axis.cells) else "point"
        )
    if plan.metric:
        return []
    points = rough_numbers(body.top, [axis.at for axis in columns]).T
    if not may_be_degrees(points) or any(axis.says(".* k?m|easting") for axis in columns):
        return [_STRAIGHT]
    on_globe = _on_globe(body, *columns)
    if words.named_axes([axis.heading or "" for axis in columns]):
        return [replace(_STRAIGHT, text="The columns x and y lie in a plane.", convention=True), *on_globe]
    return in_doubt(_MAY_BE_DEGREES, *on_globe, _STRAIGHT)


def metric_of_array(points: NDArray[Any]) -> list[Proposal]:
    if not may_be_degrees(points) or abs(points[:, 0]).max() > 90:
        return [_STRAIGHT]
    return in_doubt(
        _MAY_BE_DEGREES, _STRAIGHT, Proposal({"metric": "haversine"}, "A row is a latitude and a longitude.")
    )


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
    columns = [column_of(body, at) for at in range(body.width) if at not in taken]
    named = [column for column in columns if column.says(words.NAME) and column.cells]
    texts = [column for column in columns if column.textual and not column.says("geometry|geom|wkt")]
    ids = [c for c in columns if c.says(words.ID, "node|point") or (c.at == 0 and c.counts_rows)]
    ranked = [*named, *texts[:1], *ids, *texts]
    labels = [c for c in ranked if len(c.values) >= (0.5 if c in named else 0.65) * len(body.top)]
    return evident(label=labels[0].key if labels else "none")
