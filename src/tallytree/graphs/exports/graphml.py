"""The tree as GraphML: each of its vertices under its name, and each edge with its row's values."""

from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from tallytree.graphs.arrow_text import all_spelled_out, joined, slices, write_lines
from tallytree.graphs.edge_rows import EdgeRows
from tallytree.io.tables.csv_output import as_text

_NOT_IN_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
# A parser would turn these three kinds of white space into plain spaces.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_TYPES = {"boolean": pa.types.is_boolean, "long": pa.types.is_integer, "double": pa.types.is_floating}


def write_graphml(rows: EdgeRows, file: IO[bytes]) -> None:
    forest = rows.forest.trimmed()
    graph, ids = forest.graph, _escaped(forest.distinct_names())
    nodes, edges = forest.vertex_table(), rows.attributes()
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    file.write(b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for owner, table in (("node", nodes), ("edge", edges)):
        headers = [name or "unnamed" for name in table.column_names]  # an attribute's name cannot be blank
        names = _escaped(pa.array(headers, pa.string())).to_pylist()
        for number, (name, kind) in enumerate(zip(names, table.schema.types, strict=True)):
            word = next((word for word, fits in _TYPES.items() if fits(kind)), "string")
            key = f'<key id="{owner}{number}" for="{owner}" attr.name="{name}" attr.type="{word}"/>\n'
            file.write(key.encode())
    file.write(b'<graph edgedefault="undirected">\n')
    for part in slices(graph.num_vertices):
        write_lines(joined('<node id="', ids[part], '">', *_data("node", nodes[part]), "</node>\n"), file)
    for part in slices(graph.num_edges):
        source, target = ids.take(graph.sources[part]), ids.take(graph.targets[part])
        opening = '<edge source="', source, '" target="', target, '">'
        write_lines(joined(*opening, *_data("edge", edges[part]), "</edge>\n"), file)
    file.write(b"</graph>\n</graphml>\n")


def _data(owner: str, table: pa.Table) -> list[pa.Array]:
    texts = (c if pa.types.is_primitive(c.type) else _escaped(as_text(c)) for c in table.columns)
    return [joined(f'<data key="{owner}{n}">', text, "</data>").fill_null("") for n, text in enumerate(texts)]


def _escaped(texts: pa.Array) -> pa.Array:
    texts = all_spelled_out(texts, _NOT_IN_XML)
    for character, escape in _ESCAPES.items():
        texts = pc.replace_substring(texts, character, escape)
    return texts
