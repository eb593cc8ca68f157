"""The column that says which graph each edge is in."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import InputError, quoted
from tallytree.graphs.base_graph import BaseGraph, in_graphs
from tallytree.graphs.formats.table.spellings import respelt
from tallytree.graphs.formats.table.vertices import composed, encoded
from tallytree.io.reading import Findings
from tallytree.io.tables.table import Batch
from tallytree.io.tables.table_body import Body
from tallytree.kernels.mst.many_graphs import number_apart


class GraphColumn:
    """Takes its cells a run at a time. A graph's rows mostly lie together, so few are looked up."""

    def __init__(self) -> None:
        self._names: list[pa.Array] = []
        self._lengths: list[NDArray[np.int32]] = []

    def add(self, run: pa.RunEndEncodedArray) -> None:
        self._names.append(run.values.cast(pa.large_string()))
        self._lengths.append(np.diff(run.run_ends, prepend=np.int32(0)))

    def split(self, whole: BaseGraph, ignore_case: bool | None, findings: Findings) -> BaseGraph:
        """The graph with a vertex for each name in each graph. The ends of `whole` are used up."""
        of_stretches, graphs = respelt(
            *composed(*encoded(self._names), findings), ignore_case, findings, "graph"
        )
        of_edges, names = of_stretches.repeat(np.concatenate(self._lengths)), whole.names
        of_vertices, named = number_apart(whole.sources, whole.targets, of_edges, len(names))
        names = pa.array(named + names.start) if isinstance(names, range) else names.take(named)
        apart = BaseGraph(
            whole.sources, whole.targets, whole.weights, names=names, required=whole.required, rows=whole.rows
        )
        return in_graphs(apart, pa.DictionaryArray.from_arrays(of_vertices, graphs))


def split_by(whole: BaseGraph, graphs: list[str], findings: Findings) -> BaseGraph:
    """For a format that is read an edge at a time, and takes names as they are written."""
    column = GraphColumn()
    column.add(stretches(pa.array(graphs, pa.string())))
    return column.split(whole, False, findings)


def stretches(cells: pa.Array) -> pa.RunEndEncodedArray:
    """These cells as `GraphColumn` takes them."""
    return pc.run_end_encode(cells)


@contextmanager
def naming_the_graph(body: Body, column: int | None) -> Iterator[None]:
    """Where a row is refused, say which graph it is in."""
    try:
        yield
    except InputError as refusal:
        if column is not None and refusal.line and (name := _cell_on(refusal.line, body, column)):
            refusal.cause = f"in graph {quoted(name)}, {refusal.cause}"
        raise


def _cell_on(line: int, body: Body, column: int) -> str:
    def cells_in(batch: Batch) -> list[str]:
        return list(batch.column(column).filter(batch.lines == line).to_pylist())

    with suppress(InputError):  # the line may be no row at all
        return next((cell for cells in body.only([column]).map(cells_in, ragged=True) for cell in cells), "")
    return ""
