"""The GeoJSON of a job in stored format 1 or 2, where each line was one edge and no system was kept."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tallytree.errors import InputError
from tallytree.graphs.base_graph import on_map
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.forest import Forest
from tallytree.graphs.formats.maps.geojson import crs_of, features_of, properties_of, shapes_of
from tallytree.graphs.formats.maps.rows import MapRows
from tallytree.graphs.formats.maps.system import system_of
from tallytree.graphs.graph import as_graph
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.json_document import load_value
from tallytree.io.reading import Reading
from tallytree.io.source import Source


def earlier_rows(upload: Path, reading: Reading, forest: Forest) -> EdgeRows:
    document = load_value(Source(upload, GraphOptions.parse({"encoding": reading.encoding})).text())
    with suppress(InputError):  # those releases took any text for a system
        forest = replace(forest, graph=on_map(as_graph(forest.graph), system_of(crs_of(document)).crs))
    lines = [f for f in features_of(document) if "LineString" in (f["geometry"] or {}).get("type", "")]
    if reading.layout == "points":
        return EdgeRows(forest)
    given = forest.graph.as_read(reading, ())
    vars(given)["rows"] = MapRows(
        properties_of(lines).take, lambda edges: shapes_of([lines[at] for at in edges]), True
    )
    return EdgeRows(forest, given)
