"""Which columns of a table of points hold the coordinates and the names, and how distance is measured."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError, listed, quoted
from tallytree.graphs.formats.table.sniff import words
from tallytree.graphs.formats.table.sniff.edges import counts_rows
from tallytree.graphs.formats.table.sniff.weights import holds_numbers
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.asides import rough_numbers
from tallytree.io.body import Body
from tallytree.io.plan import Draft
from tallytree.io.reading import Findings


def settle_points(body: Body, draft: Draft[GraphOptions]) -> None:
    draft.settle(layout="points")
    plan, headers = draft.plan, body.headings
    for option in ("source", "target", "weight"):
        if getattr(plan, option):
            raise InputError(f"points have no {option}, so leave it unset", option=option)
    numeric = [column for column in range(body.width) if holds_numbers(body.sample(column)[:100])]
    degrees, plane = words.named_degrees(headers), words.named_axes(headers)
    axes = [body.find(name, "coordinates") for name in plan.coordinates]
    if degrees and (
        set(axes) == set(degrees) or not (axes or (plane and plan.metric not in (None, "haversine")))
    ):
        axes = degrees
        draft.settle(metric="haversine")
        draft.findings.plan["coordinates"] = body.keys(degrees)  # their names say which is the latitude
    axes = axes or _unnamed_axes(body, numeric, plane, draft)
    draft.settle(coordinates=body.keys(axes), metric=draft.plan.metric or "euclidean")
    if draft.plan.metric == "haversine":  # degrees have no thousands
        draft.settle(
            decimal="comma" if any("," in cell for axis in axes for cell in body.sample(axis)) else "point"
        )
    elif len(axes) == 2 and not any(words.says(body.heading(axis), ".* k?m|easting") for axis in axes):
        doubt_degrees(rough_numbers(body.top, axes).T, draft.findings)
    if not plan.label:
        _settle_label(body, [column for column in range(body.width) if column not in axes], numeric, draft)


def doubt_degrees(points: NDArray[Any], findings: Findings) -> None:
    if (
        points.shape[1] == 2
        and (points % 1 > 0).any()
        and (np.sort(np.abs(points).max(axis=0)) <= (90, 180)).all()
    ):
        text = (
            "Distances were measured in a straight line. "
            "If the coordinates are degrees, set metric to haversine."
        )
        findings.assume("metric", "euclidean", ["euclidean", "haversine"], text)


def _unnamed_axes(body: Body, numeric: list[int], plane: list[int], draft: Draft[GraphOptions]) -> list[int]:
    label, on_globe = body.find_optional(draft.plan.label, "label"), draft.plan.metric == "haversine"
    aside = (words.NAME, words.ID, words.CATEGORY)
    possible = [
        c for c in numeric if c != label and not (body.header and words.says(body.heading(c), *aside))
    ]
    numbered = len(possible) > 2 and possible[0] == 0 and counts_rows(body.sample(0))
    axes, other = plane or possible[numbered:], possible
    if not axes or (on_globe and len(axes) != 2):
        what = "the latitude and then the longitude" if on_globe else "columns of numbers"
        cause = (
            f"it is not clear where the points are; set coordinates to {what}, among: {listed(body.keys())}"
        )
        raise InputError(cause, option="coordinates", choices=body.keys())
    text = (
        f"The coordinates are {listed(map(body.name, axes))}, without "
        f"{listed(body.name(c) for c in possible if c not in axes)}."
    )
    if on_globe:
        beyond_the_poles = np.abs(rough_numbers(body.top, axes)).max(axis=1) > 90
        axes = axes[::-1] if beyond_the_poles[0] or (plane and not beyond_the_poles[1]) else axes
        other = axes if beyond_the_poles.any() else axes[::-1]
        text = (
            f"The column {quoted(body.name(axes[0]))} was taken as the latitude, and "
            f"{quoted(body.name(axes[1]))} as the longitude."
        )
    if other != axes and (on_globe or set(other) - set(axes)):
        draft.assume(
            "coordinates",
            body.keys(axes),
            body.keys(),
            f"{text} If that is wrong, set coordinates.",
            body.keys(other),
        )
    return axes


def _settle_label(body: Body, columns: list[int], numeric: list[int], draft: Draft[GraphOptions]) -> None:
    """The first column of names, text or ids in which most differ. The others hold categories."""
    named, ids = (
        [c for c in columns if body.header and words.says(body.heading(c), said)]
        for said in (words.NAME, words.ID)
    )
    texts = [column for column in columns if column not in numeric and body.sample(column)]
    ids += [column for column in columns[:1] if column == 0 and counts_rows(body.sample(0))]
    ranked = list(dict.fromkeys([*named, *texts[:1], *ids, *texts]))
    distinct = {column: len(set(body.sample(column))) for column in ranked}
    labels = [c for c in ranked if distinct[c] >= (0.5 if c in named else 0.65) * len(body.top)]
    label = body.key(labels[0]) if labels else "none"
    draft.settle(label=label)
    if passed := [column for column in named[:1] if distinct[column] and column not in labels]:
        taken = f"named from {quoted(label)}" if labels else "numbered"
        text = (
            f"The points were {taken}, since most names under {quoted(body.name(passed[0]))} repeat. "
            "To use those, set label."
        )
        draft.assume("label", label, [*body.keys(ranked), "none"], text)
