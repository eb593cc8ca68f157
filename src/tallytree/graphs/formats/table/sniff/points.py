"""Which columns of a table of points hold the coordinates and the names, and how distance is measured."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.formats.table.sniff import words
from tallytree.graphs.formats.table.sniff.columns import Column, columns_of, keys
from tallytree.graphs.formats.table.sniff.profiles import holds_calls
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.asides import rough_numbers
from tallytree.io.body import Body
from tallytree.io.plan import Draft
from tallytree.io.reading import Findings


def settle_points(body: Body, draft: Draft[GraphOptions]) -> None:
    draft.settle(layout="points")
    plan, columns = draft.plan, columns_of(body)
    for option in ("source", "target", "weight"):
        if getattr(plan, option):
            raise InputError(f"points have no {option}, so leave it unset", option=option)
    axes = [columns[body.find(name, "coordinates")] for name in plan.coordinates]
    degrees = [columns[at] for at in words.named_degrees(body.headings)]
    plane = [columns[at] for at in words.named_axes(body.headings)]
    wants_the_plane = plane and plan.metric not in (None, "haversine")
    if degrees and (set(axes) == set(degrees) or not (axes or wants_the_plane)):
        axes = degrees
        draft.settle(metric="haversine")
        draft.findings.plan["coordinates"] = keys(degrees)  # their names say which is the latitude
    axes = axes or _unnamed_axes(body, columns, plane, draft)
    draft.settle(coordinates=keys(axes), metric=draft.plan.metric or "euclidean")
    if draft.plan.metric == "haversine":  # degrees have no thousands
        draft.settle(decimal="comma" if any("," in cell for axis in axes for cell in axis.cells) else "point")
    elif len(axes) == 2 and not any(axis.says(".* k?m|easting") for axis in axes):
        doubt_degrees(rough_numbers(body.top, [axis.at for axis in axes]).T, draft.findings)
    elif columns[0].textual and holds_calls(body.top):
        text = (
            "Distances are straight lines. If the numbers name alleles or categories, set metric to hamming."
        )
        draft.assume("metric", "euclidean", ["euclidean", "hamming"], text)
    if not plan.label:
        _settle_label([column for column in columns if column not in axes], len(body.top), draft)


def doubt_degrees(points: NDArray[Any], findings: Findings) -> None:
    if points.shape[1] == 2 and (points % 1 > 0).any() and all(np.sort(abs(points).max(axis=0)) <= (90, 180)):
        text = "Distances are straight lines. If the coordinates are degrees, set metric to haversine."
        findings.assume("metric", "euclidean", ["euclidean", "haversine"], text)


def _unnamed_axes(
    body: Body, columns: list[Column], plane: list[Column], draft: Draft[GraphOptions]
) -> list[Column]:
    label, on_globe = body.find_optional(draft.plan.label, "label"), draft.plan.metric == "haversine"
    no_axis = words.NAME, words.ID, words.CATEGORY, "node|point"
    numbers = [
        column for column in columns if column.numeric and column.at != label and not column.says(*no_axis)
    ]
    numbered = len(numbers) > 2 and numbers[0].at == 0 and numbers[0].counts_rows
    axes = plane or (numbers[1:] if numbered else numbers)
    if not axes or (on_globe and len(axes) != 2):
        what = "the latitude and then the longitude" if on_globe else "columns of numbers"
        cause = (
            f"it is not clear where the points are; set coordinates to {what}, among: {listed(body.keys())}"
        )
        raise InputError(cause, option="coordinates", choices=body.keys())
    if on_globe:
        beyond_the_poles = abs(rough_numbers(body.top, [axis.at for axis in axes])).max(axis=1) > 90
        if beyond_the_poles[0] or (plane and not beyond_the_poles[1]):
            axes = axes[::-1]
        if not beyond_the_poles.any():
            text = (
                f"{quoted(axes[0].key)} was taken as the latitude. If it is the longitude, set coordinates."
            )
            draft.assume("coordinates", keys(axes), body.keys(), text, keys(axes[::-1]))
    elif numbered and not plane:
        text = "The first column counts the rows. If it is a coordinate, set coordinates."
        draft.assume("coordinates", keys(axes), body.keys(), text, keys(numbers))
    return axes


def _settle_label(columns: list[Column], num_rows: int, draft: Draft[GraphOptions]) -> None:
    """The first column of names, text or ids in which most differ. The others hold categories."""
    named = [column for column in columns if column.says(words.NAME) and column.cells]
    texts = [column for column in columns if column.textual and not column.says("geometry|geom|wkt")]
    ids = [c for c in columns if c.says(words.ID, "node|point") or (c.at == 0 and c.counts_rows)]
    ranked = list(dict.fromkeys([*named, *texts[:1], *ids, *texts]))
    labels = [c for c in ranked if len(set(c.cells)) >= (0.5 if c in named else 0.65) * num_rows]
    label = labels[0].key if labels else "none"
    draft.settle(label=label)
    if named and named[0] not in labels:
        taken = f"named from {quoted(label)}" if labels else "numbered"
        text = f"The points were {taken}, since most names under {quoted(named[0].key)} repeat."
        draft.assume("label", label, [*keys(ranked), "none"], f"{text} To use those, set label.")
