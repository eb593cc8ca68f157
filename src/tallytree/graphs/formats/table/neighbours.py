"""A vertex and then its neighbours on each row, with or without a weight after each.

A colon may follow the vertex. An edge that both its ends list alike counts once, where it first appears.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats.table.cells import numbers_in
from tallytree.graphs.formats.table.spellings import respelt
from tallytree.graphs.formats.table.vertices import Vertices, ends_of
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.reading import Findings
from tallytree.io.tables.table import Batch
from tallytree.io.tables.table_body import Body

_Listed = tuple[pa.StringArray, pa.StringArray, pa.StringArray, NDArray[np.int64], NDArray[np.bool_]]


def read_neighbours(body: Body, plan: GraphOptions, findings: Findings) -> BaseGraph:
    plan.refuse_any(("source", "target"), "lists of neighbours have no column for an end")
    step = 1 if plan.unweighted else 2

    def listed_in(batch: Batch) -> _Listed:
        """The ends, the weights and the lines. Each row's vertex is listed first, as its own neighbour."""
        for line in batch.lines[~batch.filled[0]][:1].tolist():
            raise InputError("the row has no vertex; fill it in", line)
        named = np.vstack([batch.filled[:1], batch.filled[1::step]])
        if step == 2:
            weighed = np.vstack([batch.filled[:1], batch.filled[2::2], np.zeros((1, len(batch)), np.bool_)])
            for line in batch.lines[(named != weighed[: len(named)]).any(axis=0)][:1].tolist():
                cause = "each neighbour needs a weight after it; if none has one, set weight to none"
                raise InputError(cause, line, "weight", ["none"])
        rows, places = named.T.nonzero()
        cells, edges = np.maximum(step * (places - 1) + 1, 0) * len(batch) + rows, places > 0
        weights = batch.cells.take(cells[edges] + len(batch)) if step == 2 else batch.cells[:0]
        own, others = (pc.utf8_rtrim(batch.cells.take(at), ":") for at in (rows, cells))
        return own, others, weights, batch.lines[rows[edges]], edges

    vertices, parts = Vertices(), list(body.map(listed_in, findings, ragged=True))
    for part in parts:
        vertices.add(ends_of(part[0], part[1]))
    ends, names = respelt(*vertices.numbered(findings), plan.ignore_case, findings)
    sources, targets = ends.reshape(2, -1)[:, np.concatenate([part[4] for part in parts])]
    weights = np.ones(len(sources), np.int64)
    if step == 2:
        texts, lines = (
            pa.chunked_array(part[2] for part in parts),
            np.concatenate([part[3] for part in parts]),
        )
        weights = numbers_in(texts, "the weight", plan, findings, lambda edge: int(lines[edge]))
    keys = np.column_stack(
        [np.minimum(sources, targets), np.maximum(sources, targets), (weights + 0).view(np.int64)]
    )
    first = np.sort(np.unique(keys, axis=0, return_index=True)[1])
    return BaseGraph(sources[first], targets[first], weights[first], names=names)
