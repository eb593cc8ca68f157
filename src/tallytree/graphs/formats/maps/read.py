"""From a map's layers to places or a network."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np
import pyarrow as pa

from tallytree.errors import InputError, listed, quoted, unclear
from tallytree.graphs.base_graph import BaseGraph, OtherColumns
from tallytree.graphs.formats.maps import properties
from tallytree.graphs.formats.maps.layer import Layer, Layers, Parts
from tallytree.graphs.formats.maps.network import read_network
from tallytree.graphs.formats.maps.system import WGS_84, System, may_be_degrees
from tallytree.graphs.formats.table.points import distinct_names
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Points
from tallytree.io.reading import Findings, View
from tallytree.io.sniff.decision import Proposal, in_doubt, question
from tallytree.io.source import Source

Opener = Callable[[Source, GraphOptions], AbstractContextManager[Layers]]

_MOST_STRETCH = 0.01  # of lengths, by a projection; UTM and national grids stay far below
_MOST_READ_TOGETHER = 3  # in a reading that is offered
_DEGREES_OR_NOT = (
    Proposal({"metric": "haversine"}, "The coordinates are longitudes and latitudes."),
    Proposal({"metric": "euclidean"}, "The coordinates lie in a plane."),
)


def read_map(opener: Opener, source: Source, options: GraphOptions) -> BaseGraph | Points:
    findings = source.findings
    options.refuse_any(("source", "target", "coordinates"), "a feature's geometry says where it is")
    with opener(source, options) as layers:
        names = _chosen(list(layers), options, findings)
        for name in names:  # a question's readings are tried on the same layers
            try:
                source.tables[name] = source.tables.get(name) or layers[name]()
            except InputError as refusal:
                if len(names) > 1:
                    refusal.cause = f"layer {quoted(name)}: {refusal.cause}"
                raise
    points, lines, system = _together([source.tables[name] for name in names], findings)
    if not (points or lines):
        raise InputError("no feature has a geometry")
    if (
        options.metric
        and system.in_degrees
        and not all(may_be_degrees(own.positions) for own in (points, lines))
    ):
        system = System()  # it was never the map's own
    has_metric = bool(options.metric and system.crs and not options.layout)
    as_points = bool(points) and (not lines or options.layout == "points" or has_metric)
    findings.layout = findings.plan["layout"] = "points" if as_points else "edges"
    if system.crs is None:
        system = _unknown_system(points if as_points else lines, options)
    elif not as_points:
        options.refuse_any(["metric"], "the map's coordinate system says how long its lines are")
    content: BaseGraph | Points
    if as_points:
        content = _places(points, system, options, findings)
    else:
        content = read_network(lines, points, system, options, findings)
    if system.crs and (unit := content.unit):
        how = "in kilometres on the globe" if system.on_globe else f"in its plane, in {unit}"
        findings.notes.append(
            f"The coordinates are in {quoted(system.name)}, and lengths are measured {how}."
        )
        if (stretch := system.stretch((points if as_points else lines).positions)) > _MOST_STRETCH:
            findings.warnings.append(
                f"here the map's projection changes lengths by up to {stretch:.0%}; "
                "for lengths on the ground, save the layer in WGS 84"
            )
    return content


def _chosen(names: list[str], options: GraphOptions, findings: Findings) -> list[str]:
    if names == [""]:
        options.refuse_any(["layer"], "this file has no layers")
        return names
    for unknown in (name for name in options.layer if name not in names):
        raise unclear(f"there is no layer {quoted(unknown)}", "layer", names)
    if not options.layer and len(names) > 1:
        each = [Proposal({"layer": [name]}, f"Read the layer {quoted(name)}.") for name in names]
        doubt = f"the file has {len(names):,} layers"
        if len(names) <= _MOST_READ_TOGETHER:
            each.append(Proposal({"layer": names}, f"Read the layers {listed(names)} as one map."))
        else:
            doubt += ", of which several may be read as one map by repeating layer"
        raise question(in_doubt(doubt, *each))
    chosen = findings.plan["layer"] = list(dict.fromkeys(options.layer or names))
    return chosen


def _together(layers: list[Layer], findings: Findings) -> tuple[Parts, Parts, System]:
    """Their points and their lines, in the system of the first that has lines."""
    system = next((layer for layer in layers if layer.lines), layers[0]).system
    for other in dict.fromkeys(layer.system for layer in layers if layer.system.crs != system.crs):
        findings.notes.append(f"A layer in {quoted(other.name)} was brought into {quoted(system.name)}.")
    if blank := sum(layer.num_blank for layer in layers):
        findings.warnings.append(f"{blank:,} of the features have no geometry, and were left out")

    def moved(parts: Parts, own: System) -> Parts:
        return replace(parts, positions=system.from_system(own, parts.positions))

    points = Parts.joined([moved(layer.points, layer.system) for layer in layers])
    return points, Parts.joined([moved(layer.lines, layer.system) for layer in layers]), system


def _unknown_system(parts: Parts, options: GraphOptions) -> System:
    """As that of a Shapefile without its .prj."""
    if options.metric is None and may_be_degrees(parts.positions):
        doubt = "the map names no coordinate system, and its coordinates may be degrees"
        raise question(in_doubt(doubt, *_DEGREES_OR_NOT))
    if options.metric not in (None, "haversine", "euclidean") and len(parts) < len(parts.positions):
        raise unclear(f"lines are not measured by {options.metric}", "metric", ["haversine", "euclidean"])
    return WGS_84 if options.metric == "haversine" else System()


def _places(points: Parts, system: System, options: GraphOptions, findings: Findings) -> Points:
    if not options.unweighted:
        options.refuse_any(["weight"], "points have no weights")
    label, names, required = properties.label_of(points, options), None, None
    if label is not None:
        names = distinct_names(properties.texts(points, label).take(points.features), label, findings)
    if options.required and options.required != "none":
        properties.check_known(options.required, "required", points)
        required = properties.marks(points, options.required)[points.features]
    metric = options.metric or ("haversine" if system.on_globe else "euclidean")
    if metric == "haversine" and not system.on_globe:
        cause = f"the coordinates are in {quoted(system.name)}, and are no degrees"
        raise InputError(cause, option="metric", remedy="leave metric unset")
    keys = points.properties.column_names
    findings.view = View.of_names(keys, {label: "name", options.required: "required"})
    findings.plan |= {"label": label or "none", "metric": metric}
    flat = points.positions[:, :2]
    coordinates = system.measurable(flat)[:, ::-1] if metric == "haversine" else flat
    places = Points(coordinates, metric, names=names, required=required)

    def column(key: str) -> pa.ChunkedArray:
        return points.properties[key].take(points.features)

    if metric in ("euclidean", "manhattan") and not system.on_globe:
        vars(places)["unit"] = system.unit
    vars(places).update(crs=system.crs, other_columns=OtherColumns([k for k in keys if k != label], column))
    if metric == "haversine" and not system.in_degrees:
        vars(places).update(projected=flat, latitude_first=False)
    if "points" in options.sites:
        vars(places)["sites"] = np.arange(len(points), dtype=np.int32)
    return places
