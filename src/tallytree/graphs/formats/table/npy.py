"""NumPy's .npy: an array of points, one to a row, or a square matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.graphs.base_graph import BaseGraph
from tallytree.graphs.formats.square import Square
from tallytree.graphs.formats.table.rules.points import metric_of_array
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.points import Points
from tallytree.io.npy import array_in
from tallytree.io.sniff.decision import decide, evident
from tallytree.io.source import Source
from tallytree.limits import check_memory

_BYTES_PER_VALUE = 16
_SAMPLE_POINTS = 1000


def read_npy(source: Source, options: GraphOptions) -> BaseGraph | Points:
    array, findings = _array(source.data), source.findings
    findings.notes.append("The file is a NumPy array.")
    options.refuse_any(
        ("label", "coordinates", "source", "target", "weight"), "an array has no named columns"
    )
    height, width = array.shape
    if not options.asks_for_points:
        if height == width and options.layout != "edges":
            values = array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
            square = Square(values, np.ones(array.shape, np.bool_), range(height))
            if options.layout or square.is_distances():
                findings.format = "matrix"
                return square.graph(options, findings)
        if options.layout == "edges" and width in (2, 3):
            findings.format, findings.layout = "table", "edges"
            return BaseGraph(
                array[:, 0].copy(), array[:, 1].copy(), array[:, 2].copy() if width == 3 else None
            )
        if options.layout:
            raise InputError(
                f"an array of {height:,} × {width:,} cannot hold {options.layout}", option="layout"
            )
        if height == width or (width in (2, 3) and (array[:, :2] == np.floor(array[:, :2])).all()):
            choices = ["points", "adjacency" if height == width else "edges"]
            remedy = f"set layout to {' or '.join(choices)}"
            raise InputError("the array can be read in more than one way", None, "layout", choices, remedy)
    findings.format = findings.layout = findings.plan["layout"] = "points"
    proposals = evident(metric="hamming") if options.missing else metric_of_array(array[:_SAMPLE_POINTS])
    metric = decide(proposals, options, findings).metric or "euclidean"
    points = Points(array.copy(), metric, missing=options.missing)
    findings.notes.append(f"The rows were read as points, with the {points.metric} metric.")
    return points


def _array(data: memoryview) -> NDArray[Any]:
    array = array_in(data)
    if array.ndim not in (1, 2):
        raise InputError(f"the array must be rows of numbers, and has the shape {array.shape}")
    check_memory(array.size * _BYTES_PER_VALUE, f"an array of {array.shape}")
    return array.reshape(len(array), -1)
