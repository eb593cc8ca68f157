"""A map's lines as a graph. Its points name the vertices that they lie on, or are sites to be joined."""

from functools import partial
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.graphs.arrow_text import joined
from tallytree.graphs.base_graph import BaseGraph, lines_of, on_map, positions_of
from tallytree.graphs.formats.maps import properties
from tallytree.graphs.formats.maps.gaps import gap_warnings
from tallytree.graphs.formats.maps.layer import Numbers, Parts, Shapes, line_shapes, stretches
from tallytree.graphs.formats.maps.lines import Edges, Lines
from tallytree.graphs.formats.maps.links import Links, link
from tallytree.graphs.formats.maps.properties import GEOMETRY
from tallytree.graphs.formats.maps.rows import MapRows
from tallytree.graphs.formats.maps.system import Positions, System
from tallytree.graphs.formats.table.cells import check_lengths
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.reading import Findings, View
from tallytree.io.sniff.decision import Proposal, in_doubt, question
from tallytree.words import counted

_POINTS_MAY_BE = (
    Proposal({"sites": ["points"]}, "The points are sites, to be joined along the lines."),
    Proposal({"layout": "edges"}, "The lines are all to be joined, and the points only name their ends."),
    Proposal({"layout": "points"}, "The points are to be joined in straight lines, without the map's lines."),
)
_LINK = "link"  # the column that tells a straight link from a piece of a line


def read_network(
    parts: Parts, points: Parts, system: System, options: GraphOptions, findings: Findings
) -> BaseGraph:
    required = None if options.required in (None, "", "none") else options.required
    if required:
        properties.check_known(required, "required", parts, points)
    label = properties.label_of(points, options)
    labels = properties.texts(points, label).take(points.features) if label else pa.repeat("", len(points))
    wanted = options.sites or ["points"] * bool(points and required and not options.layout)
    every = not {"points", "none"}.isdisjoint(wanted)
    is_site = every | np.asarray(pc.is_in(labels, pa.array(wanted, labels.type)))
    at_points, lines = system.measurable(points.positions), Lines.of(parts, system)

    connected = properties.marks(points, required)[points.features]
    is_site |= connected
    none = np.zeros(0, np.int64)
    links = Links(lines, none, none, none, np.zeros(0), none > 0)
    if is_site.any():
        links = link(lines, at_points[is_site], connected[is_site])
    lines, count = links.lines, len(links.lines.at)
    touched = np.concatenate([links.sites, links.targets])
    edges = lines.edges(touched[touched < count])

    # The sites follow the lines' positions, and each is a place of its own.
    places = np.concatenate([lines.places, count + np.arange(is_site.sum())])
    positions = np.concatenate([lines.positions, _as_wide(points.positions[is_site], lines.positions)])
    ends = np.column_stack([np.append(edges.starts, links.sources), np.append(edges.stops, links.targets)])
    vertex_at, firsts = _numbered(places, ends.ravel())
    sources, targets = vertex_at[places[ends]].T
    of_points = np.full(len(points), -1)
    if not is_site.all():
        of_points = np.append(vertex_at, -1)[lines.places_of(at_points)]
    of_points[is_site] = vertex_at[places[links.sites]]
    if (apart := np.count_nonzero(of_points < 0)) and not wanted:
        if not options.layout:
            doubt = (
                f"{apart:,} of the points lie off the lines' ends, so it is not clear what is to be joined"
            )
            raise question(in_doubt(doubt, *_POINTS_MAY_BE))
        findings.warnings.append(f"{apart:,} of the points lie off the lines' ends, and were left out")

    weight = properties.weight_of(parts, options)
    weights = _weights(parts, weight, edges, links, options, findings)
    offsets, numbers = stretches(edges.starts, edges.stops)
    offsets = np.append(offsets, offsets[-1] + 2 * np.arange(1, len(links.sources) + 1))
    run = positions[np.append(numbers, ends[len(edges.starts) :])]
    is_shared = weights is not None and weight != GEOMETRY and len(weights) > len(parts.numbers)
    shared = {weight: weights} if is_shared else {}
    named = [*_named_ends(parts, lines.offsets, vertex_at[lines.places]), (labels, of_points)]
    graph = BaseGraph(
        sources,
        targets,
        weights,
        names=_names(positions[firsts], named),
        required=np.append(properties.marks(parts, required)[edges.features], links.required)
        if required
        else None,
        positions=positions[firsts, :2],
        rows=MapRows(
            partial(_properties, parts.properties, edges.features, len(sources), shared),
            partial(_shapes, lines_of(offsets, run)),
            findings.format == "geojson",
        ),
        sites=of_points if "points" in wanted and points else None,
    )
    findings.plan |= {"weight": weight, "sites": wanted} | ({"label": label or "none"} if points else {})
    keys = dict.fromkeys([*parts.properties.column_names, *points.properties.column_names])
    findings.view = View.of_names(keys, {label: "name", weight: "weight", required: "required"})
    _note(parts, edges, links, findings)
    findings.warnings += gap_warnings(lines, edges, sources, targets)
    vars(graph).update(geographic=system.in_degrees, unit=system.unit if weight == GEOMETRY else None)
    return on_map(graph, system.crs, lines_of(offsets, run[:, :2]))


def _as_wide(positions: Positions, others: Positions) -> Positions:
    """With a z where the others have one."""
    return np.column_stack([positions, np.full(len(positions), np.nan)])[:, : others.shape[1]]


def _numbered(places: Numbers, ends: Numbers) -> tuple[Numbers, Numbers]:
    """Each place's vertex or -1, and each vertex's first position. They count as the edges name them."""
    first = np.full(places.max() + 1, len(ends))
    first[places[ends[::-1]]] = np.arange(len(ends))[::-1]
    firsts = ends[first[places[ends]] == np.arange(len(ends))]
    vertex_at = np.full(len(first), -1)
    vertex_at[places[firsts]] = np.arange(len(firsts))
    return vertex_at, firsts


def _weights(
    parts: Parts, key: str, edges: Edges, links: Links, options: GraphOptions, findings: Findings
) -> NDArray[Any] | None:
    """A feature's own weight is shared among its edges by their lengths."""
    if key in (GEOMETRY, "none"):
        return np.append(edges.lengths, links.lengths) if key == GEOMETRY else None
    whole = weights = properties.weights(parts, key, options, findings)
    if len(whole) < len(edges.features):
        sizes = np.maximum(edges.lengths, np.finfo(np.float64).tiny)
        weights = whole[edges.features] * (sizes / np.bincount(edges.features, sizes)[edges.features])
    if not len(links.lengths):
        return weights
    usable = np.isfinite(weights)
    rate = weights[usable].sum() / (edges.lengths[usable].sum() or 1)
    findings.warnings.append(
        f"the straight links to the sites have no {key}, so each got the lines' average for its length: "
        f"{rate:.6g} for 1 {links.lines.system.unit or 'unit'}"
    )
    return np.append(weights, rate * links.lengths)


def _named_ends(parts: Parts, offsets: Numbers, vertices: Numbers) -> list[tuple[pa.Array, Numbers]]:
    """The lines' own `source` and `target`, with the vertices that they name."""
    firsts = np.searchsorted(parts.features, np.arange(len(parts.numbers) + 1))
    return [
        (properties.texts(parts, key), vertices[at])
        for key, at in (("source", offsets[firsts[:-1]]), ("target", offsets[firsts[1:]] - 1))
        if key in parts.properties.column_names
    ]


def _names(positions: Positions, named: list[tuple[pa.Array, Numbers]]) -> pa.Array:
    """The last name that a vertex was given, or else "x y". A name that several have gets that too."""
    x, y = (_written(axis) for axis in positions[:, :2].T)
    places = joined(x, " ", y)
    texts = pa.concat_arrays([names.cast(pa.large_string()) for names, _ in named])
    vertices = np.concatenate([own for _, own in named])
    given = np.flatnonzero(np.asarray(pc.not_equal(texts, "")) & (vertices >= 0))
    choice = np.full(len(positions), -1)
    choice[vertices[given]] = given
    has_name = choice >= 0
    names = texts.take(choice[has_name])
    if not pc.all(pc.string_is_ascii(names), min_count=0).as_py():
        names = pa.array([normalize("NFC", name) for name in names.to_pylist()], names.type)
    check_lengths(names)
    codes = np.asarray(names.dictionary_encode().indices)
    names = pc.if_else(
        np.bincount(codes)[codes] > 1, joined(names, " (", places.filter(has_name), ")"), names
    )
    return pc.replace_with_mask(places, has_name, names)


def _written(numbers: NDArray[np.float64]) -> pa.Array:
    """As Python writes them."""
    digits = pa.array(numbers).cast(pa.large_string())
    whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < 1e10)
    return pc.if_else(whole, joined(digits, ".0"), digits) if whole.any() else digits


def _properties(
    table: pa.Table, features: Numbers, count: int, shared: dict[str, Any], edges: Numbers
) -> pa.Table:
    """A piece of a line has the line's, with its share of the weight. A link has none."""
    is_link = edges >= len(features)
    rows = table.take(pa.array(features[np.where(is_link, 0, edges)], mask=is_link))
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    columns |= {key: weights[edges] for key, weights in shared.items()}
    if count > len(features):
        columns[f"straight_{_LINK}" if _LINK in columns else _LINK] = is_link
    return pa.table(columns)


def _shapes(lines: pa.LargeListArray, edges: Numbers) -> Shapes:
    """Where only some positions have a z, it is 0 for the others."""
    offsets, positions = positions_of(lines.take(edges))
    return line_shapes(offsets, np.nan_to_num(positions))


def _note(parts: Parts, edges: Edges, links: Links, findings: Findings) -> None:
    if len(edges.starts) > len(parts):
        cut = f"{counted(len(parts), 'line')} became {len(edges.starts):,} edges"
        findings.notes.append(f"Cut at their junctions, {cut}.")
    if count := int((~links.required).sum()):
        findings.notes.append(
            f"The sites that lie off the lines are joined by {counted(count, 'straight link')}."
        )
