"""Exact totals: of a whole forest, and of each of its graphs."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.finished import GRAPHS
from tallytree.graphs.report import GraphTotals
from tallytree.kernels.mst.many_graphs import by_graph, rounded_sums
from tallytree.kernels.sums import exact_sum

# A sum of integers fits int64 where, as a float, it is surely below 2**63.
_SURELY_FITS = 2.0**62


def total_of(weights: NDArray[Any]) -> int | float:
    """Exact for integers, and rounded once for floats. A sum too large for a float is an int."""
    if weights.dtype.kind == "i":
        return exact_sum(weights)
    try:
        return math.fsum(weights.data)
    except OverflowError:
        exact = sum(map(Fraction, weights.data), Fraction())
    try:
        return float(exact)
    except OverflowError:
        return round(exact)


def graph_table(forest: BaseGraph, start: int = 0, stop: int | None = None) -> pa.Table:
    """The columns of `GraphTotals`, for some of the graphs. `forest` has the tree's edges alone."""
    if forest.graphs is None:
        raise InputError(GRAPHS.refusal("tree", "table of graphs"))
    start, stop, _ = slice(start, stop).indices(len(forest.graphs.dictionary))
    wanted = np.arange(start, max(start, stop) + 1, dtype=np.int32)
    of_vertex = forest.graphs.indices.to_numpy()
    of_edge = of_vertex[forest.sources]
    order = by_graph(of_edge)
    vertices, starts = np.diff(of_vertex.searchsorted(wanted)), of_edge[order].searchsorted(wanted)
    columns = {
        "graph": forest.graphs.dictionary[start:stop],
        "vertices": vertices,
        "components": vertices - np.diff(starts),
        "total_weight": _totals(forest.weights[order[starts[0] : starts[-1]]], starts - starts[0]),
    }
    return pa.table(columns)


def graph_totals(table: pa.Table) -> list[GraphTotals]:
    return [GraphTotals(**row) for row in table.to_pylist()]


def _totals(weights: NDArray[Any], starts: NDArray[np.int64]) -> pa.Array:
    """Of the weights from each start to the next. They are text if one does not fit the weights' type."""
    sums = rounded_sums(weights.astype(np.float64, copy=False), starts)
    large = ~np.isfinite(sums)
    if weights.dtype.kind == "i":
        large = np.abs(sums) >= _SURELY_FITS
        sums = np.diff(np.append(0, weights.cumsum())[starts])  # what wraps around comes back
    if not large.any():
        return pa.array(sums)
    totals = sums.tolist()
    for graph in np.flatnonzero(large):
        totals[graph] = total_of(weights[starts[graph] : starts[graph + 1]])
    try:
        return pa.array(np.array(totals, sums.dtype))
    except OverflowError:
        return pa.array(map(str, totals))
