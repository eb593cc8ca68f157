"""A forest as one file, which a job keeps: a line of JSON, then Arrow streams of its edges and vertices."""

import json
import mmap
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from tallytree.graphs.base_graph import graphs_at, in_graphs, names_at, on_map
from tallytree.graphs.forest import Forest
from tallytree.graphs.graph import Graph
from tallytree.stored_format import FORMAT_VERSION, NotWhole, check_format

_ALIGNMENT = 64  # of the streams, so that they can be used where they are mapped
_END = b"\xff" * 4 + bytes(4)  # of a stream


def write_forest(forest: Forest, file: IO[bytes]) -> None:
    graph, names = forest.graph, forest.graph.names
    head = {
        "version": FORMAT_VERSION,
        "maximum": forest.maximum,
        "geographic": forest.geographic,
        "crs": graph.crs,
        "numbers": [names.start, names.stop, names.step] if isinstance(names, range) else None,
    }
    edges = {name: getattr(graph, name) for name in ("sources", "targets", "weights", "required", "lines")}
    vertices = {"name": None if isinstance(names, range) else names, "graph": graph.graphs}
    if graph.positions is not None:
        vertices |= {"x": graph.positions[:, 0], "y": graph.positions[:, 1]}
    if graph.sites is not None:
        head["sites"] = graph.sites.tolist()
    line = json.dumps(head).encode()
    file.write(line + b" " * (~len(line) % _ALIGNMENT) + b"\n")
    for columns in (edges | {"index": forest.indices}, vertices):
        table = pa.table({name: column for name, column in columns.items() if column is not None})
        with pa.ipc.new_stream(file, table.schema) as stream:
            stream.write_table(table)


def read_edges(path: Path, offset: int, limit: int) -> tuple[pa.Table, int]:
    """Some rows of the forest's `edge_table`, and the number of all. No others are read."""
    head, edges, vertices = _mapped(path)
    page = edges.slice(min(offset, len(edges)), limit)
    names = range(*head["numbers"]) if head["numbers"] else vertices["name"]
    columns = {
        "index": page["index"],
        "source": names_at(names, np.asarray(page["sources"], np.int64)),
        "target": names_at(names, np.asarray(page["targets"], np.int64)),
        "weight": page["weights"],
        **graphs_at(_graphs_in(vertices), page["sources"]),
    }
    required = {"required": page["required"]} if "required" in page.column_names else {}
    return pa.table(columns | required), len(edges)


def _graphs_in(vertices: pa.Table) -> pa.DictionaryArray | None:
    return vertices["graph"].chunk(0) if "graph" in vertices.column_names else None


def _mapped(path: Path) -> tuple[dict[str, Any], pa.Table, pa.Table]:
    with path.open("rb") as file:
        line = file.readline()
        if not line.endswith(b"\n"):
            raise NotWhole("forest")
        head = json.loads(line)
        check_format(head["version"])
        mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))[len(line) :]
    streams = pa.BufferReader(mapped)
    try:
        edges, vertices = (pa.ipc.open_stream(streams).read_all() for _ in range(2))
    except (pa.ArrowInvalid, OSError):
        raise NotWhole("forest") from None
    if mapped[-len(_END) :] != _END:  # Arrow takes a stream that stops between two messages for whole
        raise NotWhole("forest")
    return head, edges, vertices


def read_forest(path: Path) -> Forest:
    head, edges, vertices = _mapped(path)
    lines = edges["lines"].combine_chunks() if "lines" in edges.column_names else None
    columns = {
        name: np.require(edges[name].to_numpy(), requirements=["A", "W"])
        for name in edges.column_names
        if name != "lines"
    }
    indices = columns.pop("index")
    names = range(*head["numbers"]) if head["numbers"] else vertices["name"].combine_chunks()
    positions = np.column_stack([vertices["x"], vertices["y"]]) if "x" in vertices.column_names else None
    graph = Graph(**columns, names=names, positions=positions, sites=head.get("sites"))
    graph = on_map(in_graphs(graph, _graphs_in(vertices)), head.get("crs"), lines)
    return Forest(graph, indices, head["maximum"], head["geographic"])
