"""A `Graph` or `Points`, as the client sends them. A graph's `rows` stay behind."""

from typing import IO, Annotated, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import Field

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph, checked_sites, lines_of, positions_of
from tallytree.graphs.formats import REGISTRY
from tallytree.graphs.formats.declared_size import DeclaredSize
from tallytree.graphs.formats.table.cells import check_lengths
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Metric, Points
from tallytree.graphs.rounding import Rounding
from tallytree.io.packed import PACKED_MAGIC, Arrays, Header, damaged, pack, unpack
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.io.tables.table import strings_of


class _Header(Header):
    num_vertices: Annotated[int, Field(ge=0)]
    first_name: Annotated[int, Field(ge=-(2**62), le=2**62)] = 0  # where the names count up by one
    metric: Metric | None = None
    rounding: Rounding | None = None
    geographic: bool = False
    crs: str | None = None
    unit: Annotated[str, Field(max_length=40)] | None = None


def write(graph: BaseGraph | Points, file: IO[bytes]) -> None:
    if isinstance(graph, BaseGraph) and graph.graphs is not None:
        raise InputError("a Graph of many graphs cannot be sent; send its file or frame, with graph_column")
    header, names = _Header(num_vertices=graph.num_vertices, warnings=list(graph.warnings)), graph.names
    arrays: dict[str, NDArray[Any] | None] = {}
    if isinstance(names, range) and names.step == 1:
        header.first_name = names.start
    elif isinstance(names, range) or (pa.types.is_integer(names.type) and not names.null_count):
        arrays["name_numbers"] = np.asarray(names)
    else:
        texts = names.cast(pa.large_string()).fill_null("")
        offsets = np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1, 8 * texts.offset)
        arrays["name_bytes"] = np.frombuffer(texts.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
        arrays["name_offsets"] = offsets - offsets[0]
    if isinstance(graph, Points):
        header.metric, header.rounding = graph.metric, graph.rounding
        arrays |= {"coordinates": graph.coordinates, "positions": graph.projected}
    else:
        header.geographic = graph.geographic
        arrays |= {name: getattr(graph, name) for name in ("sources", "targets", "weights", "positions")}
        if graph.lines is not None:
            arrays["line_offsets"], arrays["line_positions"] = positions_of(graph.lines)
    header.crs, header.unit = graph.crs, graph.unit
    pack(header, arrays | {"sites": graph.sites, "required": graph.required}, file)


def read(source: Source, options: GraphOptions) -> BaseGraph | Points:
    options.refuse_any(
        ("source", "target", "weight", "required", "label", "coordinates"), "a Graph or Points has no columns"
    )
    header, arrays = unpack(source.data, _Header)
    count = header.num_vertices
    if count:
        DeclaredSize(count, 0, None)
    graph: BaseGraph | Points
    try:
        names, required = _names(header, arrays), arrays.get("required")
        positions = _positions(arrays["positions"], count) if "positions" in arrays else None
        if header.metric:
            table, metric = arrays["coordinates"].reshape(count, -1), options.metric or header.metric
            if header.metric == "hamming" != metric:
                raise InputError(
                    "these Points hold codes of calls, which only hamming compares", option="metric"
                )
            missing = ["0"] if header.metric == "hamming" else options.missing
            graph = Points(table, metric, names=names, missing=missing, required=required)
            graph = graph.rounded(header.rounding)
            if positions is not None:
                vars(graph).update(projected=positions, latitude_first=False)
        else:
            edges = arrays["sources"], arrays["targets"], arrays["weights"]
            graph = BaseGraph(*edges, count, names=names, required=required, positions=positions)
            vars(graph).update(geographic=header.geographic, lines=_lines(arrays, graph.num_edges))
        if options.metric in (None, header.metric):
            vars(graph).update(crs=header.crs, unit=header.unit or graph.unit)
        if "sites" in arrays:
            vars(graph)["sites"] = checked_sites(arrays["sites"], count)
    except InputError:
        raise
    except (KeyError, ValueError):
        raise damaged() from None
    source.findings.warnings += [warning for warning in header.warnings if warning not in graph.warnings]
    return graph


def _positions(values: NDArray[Any], count: int) -> NDArray[np.float64]:
    if not np.isfinite(values).all():
        raise damaged()
    return values.astype(np.float64).reshape(count, 2)


def _lines(arrays: Arrays, num_edges: int) -> pa.LargeListArray | None:
    if "line_offsets" not in arrays:
        return None
    offsets = arrays["line_offsets"].astype(np.int64)
    if len(offsets) != num_edges + 1 or offsets.min() != 0 or (np.diff(offsets) < 2).any():
        raise damaged()
    return lines_of(offsets, _positions(arrays["line_positions"], offsets[-1]))


def _names(header: _Header, arrays: Arrays) -> range | pa.Array:
    if "name_numbers" in arrays:
        if arrays["name_numbers"].dtype.kind not in "iu":
            raise damaged()
        return pa.array(arrays["name_numbers"])
    if "name_offsets" not in arrays:
        return range(header.first_name, header.first_name + header.num_vertices)
    offsets, text = arrays["name_offsets"].astype(np.int64), arrays["name_bytes"]
    if len(offsets) != header.num_vertices + 1:
        raise damaged()
    names = strings_of(offsets, text)
    names.validate(full=True)
    check_lengths(names)
    return names


REGISTRY.register(Format("packed", lambda *_: Match.NO, read, binary=True, magic=(PACKED_MAGIC,)))
