"""The sample sort of light edges, held equal to NumPy's stable sort over many blocks and buckets."""

import numpy as np
import pytest

from tallytree.kernels.mst.edge_list import EdgeList, Limit
from tallytree.kernels.mst.sorted_runs import sorted_runs

COUNT = 300_007
WEIGHTS = {
    "uniform": lambda random: random.random(COUNT),
    "both signs": lambda random: random.normal(size=COUNT) * 10.0 ** random.integers(-200, 200, COUNT),
    "few values": lambda random: random.integers(5, size=COUNT),
    "all of int64": lambda random: random.integers(-(2**63), 2**63 - 1, COUNT, endpoint=True),
    "equal": lambda random: np.ones(COUNT),
    "falling": lambda random: -np.arange(COUNT),
}


@pytest.mark.parametrize("maximum", [False, True])
@pytest.mark.parametrize("shape", WEIGHTS)
def test_the_runs_are_the_light_edges_in_order(shape, maximum):
    random = np.random.default_rng(0)
    sources, targets = random.integers(50, size=(2, COUNT), dtype=np.int32)
    weights = WEIGHTS[shape](random)
    edges = EdgeList.of(sources, targets, weights, maximum)
    order = np.lexsort([~weights if maximum and weights.dtype.kind == "i" else weights * (-1) ** maximum])
    for count in (3, COUNT // 2, COUNT):
        light, last = order[:count], int(order[count - 1])
        light = light[sources[light] != targets[light]]
        rows = np.concatenate(list(sorted_runs(edges, Limit(int(edges.keys()[last]), last))))
        assert np.array_equal(rows.T, [sources[light], targets[light], light])
