"""Equal points, which leave the search, since no bound could tell them apart.

Each edge of a later copy has a twin at the first copy, with the same key and a lower index. So the later
copies are leaves, and their edges follow from the tree of the distinct points.
"""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.mst.key_order import stable_order
from tallytree.kernels.points.neighbours import Indices, Keys
from tallytree.kernels.points.point_set import PointSet


def first_copies(points: PointSet) -> Indices:
    """For each point, the first that has the same bytes."""
    words = points.values.view(np.uint16)
    factors = np.random.default_rng(0).integers(2**64, size=words.shape[1], dtype=np.uint64)
    hashes = np.concatenate(list(points.by_blocks(lambda rows: np.einsum("ij,j", words[rows], factors))))
    first = np.arange(points.count, dtype=np.int32)
    ordered = np.sort(hashes)
    is_new = np.append(True, ordered[1:] != ordered[:-1])
    if not is_new.all():
        order = stable_order((hashes ^ np.uint64(2**63)).view(np.int64))
        likely = np.empty_like(first)
        likely[order] = order[is_new][np.cumsum(is_new) - 1]
        same = points.by_blocks(lambda rows: (words[rows] == words[likely[rows]]).all(axis=1))
        first = np.where(np.concatenate(list(same)), likely, first)
    return first


def hosts_of_copies(lower: Indices, higher: Indices, keys: Keys, cores: Keys) -> NDArray[np.int32]:
    """For each distinct point, the one that its copies hang on: the first within its core distance."""
    hosts, within = np.arange(len(cores), dtype=np.int32), keys == cores[higher]
    np.minimum.at(hosts, higher[within], lower[within])
    return hosts
