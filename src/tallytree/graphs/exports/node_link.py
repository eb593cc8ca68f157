"""The tree as node-link JSON, as NetworkX and D3 read it: `nodes` with an `id`, and `edges` between ids."""

from collections.abc import Iterable
from typing import IO

import pyarrow as pa
from pydantic_core import to_json

from tallytree.graphs.arrow_text import slices
from tallytree.graphs.edge_rows import EdgeRows


def write_node_link(rows: EdgeRows, file: IO[bytes]) -> None:
    forest = rows.forest.trimmed()
    graph, ids = forest.graph, forest.distinct_names()
    places, values = forest.vertex_table(), rows.attributes()
    nodes = pa.table([ids, *places.columns], ["id", *places.column_names])
    ends = [ids.take(graph.sources), ids.take(graph.targets)]
    edges = pa.table([*ends, *values.columns], ["source", "target", *values.column_names])
    file.write(b'{"directed":false,"multigraph":false,"graph":{},\n"nodes":[')
    file.writelines(_items(nodes))
    file.write(b'],\n"edges":[')
    file.writelines(_items(edges))
    file.write(b"]}\n")


def _items(table: pa.Table) -> Iterable[bytes]:
    for part in slices(len(table)):
        items = to_json(table[part].to_pylist(), inf_nan_mode="null", bytes_mode="hex", fallback=str)[1:-1]
        yield b",\n" + items if part.start else items
