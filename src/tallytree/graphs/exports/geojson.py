"""The tree as GeoJSON: a line for each edge, with its properties."""

import json
import math
from typing import IO, Any

from tallytree.errors import InputError
from tallytree.graphs.arrow_text import slices
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.graphs.finished import POSITIONS
from tallytree.graphs.formats.geojson import GEOMETRY


def write_geojson(rows: EdgeRows, file: IO[bytes]) -> None:
    graph = rows.forest.graph
    if graph.positions is None:
        raise InputError(POSITIONS.refusal("tree", "map"))
    table, ends = rows.attributes(), rows.forest.edge_table().select(["source", "target"])
    has_shapes = bool(rows.input and rows.input.reading and rows.input.reading.format == "geojson")
    file.write(b'{"type": "FeatureCollection", "features": [')
    for part in slices(graph.num_edges):
        lines = zip(
            graph.positions[graph.sources[part]].tolist(),
            graph.positions[graph.targets[part]].tolist(),
            strict=True,
        )
        for at, (names, values, line) in enumerate(
            zip(ends[part].to_pylist(), table[part].to_pylist(), lines, strict=True)
        ):
            shape = (
                json.loads(values.pop(GEOMETRY)) if has_shapes else _straight(*line, rows.forest.geographic)
            )
            feature = {
                "type": "Feature",
                "properties": names | {k: _plain(v) for k, v in values.items()},
                "geometry": shape,
            }
            text = json.dumps(feature, ensure_ascii=False, default=str)
            file.write((b",\n" if at or part.start else b"\n") + text.encode(errors="replace"))
    file.write(b"\n]}\n")


def _plain(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _straight(start: list[float], end: list[float], geographic: bool) -> dict[str, Any]:
    """An edge across the date line is cut there, or a map would draw it the long way round."""
    if geographic:
        start, end = ([x if abs(x) <= 180 else x - math.copysign(360, x), y] for x, y in (start, end))
    if not geographic or abs(start[0] - end[0]) <= 180:
        return {"type": "LineString", "coordinates": [start, end]}
    side = math.copysign(180, start[0])
    north = start[1] + (end[1] - start[1]) * (side - start[0]) / ((end[0] + 2 * side - start[0]) or 1)
    return {"type": "MultiLineString", "coordinates": [[start, [side, north]], [[-side, north], end]]}
