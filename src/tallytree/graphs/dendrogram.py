"""The single-linkage hierarchy of a forest. Vertices are the nodes below n, and merge i makes node n + i."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.graphs.finished import DENDROGRAM
from tallytree.graphs.forest import Forest


@dataclass(frozen=True, eq=False, repr=False)
class Dendrogram:
    children: NDArray[np.int64]  # merges × 2
    weights: NDArray[Any]  # by merge
    sizes: NDArray[np.int64]  # by node
    base: int | float  # the weight that stands at height 0

    @classmethod
    def of(cls, forest: Forest) -> "Dendrogram":
        from tallytree.kernels.mst.union_find import dendrogram_nodes

        forest.check_by_weight("dendrogram")
        if forest.graph.graphs is not None:
            raise InputError(DENDROGRAM.refusal("tree", "dendrogram"))
        sources, targets, weights = forest.merges()
        children, sizes = dendrogram_nodes(sources, targets, forest.graph.num_vertices)
        first = weights[0].item() if len(weights) else 0
        return cls(children, weights, sizes, first if forest.maximum else min(first, 0))

    @property
    def num_vertices(self) -> int:
        return len(self.sizes) - len(self.children)

    @cached_property
    def heights(self) -> NDArray[np.float64]:
        """By node: its weight's distance from `base`, which rises from 0 in every kind of tree."""
        with np.errstate(over="ignore"):
            heights = np.abs(self.weights.astype(np.float64) - self.base)
        if len(heights) and heights[-1] > np.finfo(np.float64).max / 2:
            raise InputError("the weights span too wide a range for a dendrogram; scale them down")
        return np.concatenate([np.zeros(self.num_vertices), heights])

    @cached_property
    def parents(self) -> NDArray[np.int64]:
        """By node. A root is its own."""
        parents = np.arange(len(self.sizes))
        parents[self.children] = np.arange(self.num_vertices, len(self.sizes))[:, None]
        return parents

    @cached_property
    def roots(self) -> NDArray[np.int64]:
        """One for each component, the largest first."""
        if len(self.children) == self.num_vertices - 1:
            return np.array([len(self.sizes) - 1])
        roots = np.flatnonzero(self.parents == np.arange(len(self.sizes)))
        return roots[np.argsort(-self.sizes[roots], kind="stable")]

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """By node: where its vertices start, when all are put in a row so that no branches cross."""
        from tallytree.kernels.mst.union_find import spread_starts

        starts = np.empty_like(self.sizes)
        starts[self.roots] = np.cumsum(self.sizes[self.roots]) - self.sizes[self.roots]
        spread_starts(self.children, self.sizes, starts)
        return starts

    def linkage(self) -> NDArray[np.float64]:
        """SciPy's matrix. It must end in one cluster, so components merge last, above all edges."""
        count, roots = self.num_vertices, self.roots
        matrix = np.empty((max(count - 1, 0), 4))
        real, apart = np.split(matrix, [len(self.children)])
        real[:, :2], real[:, 2], real[:, 3] = self.children, self.heights[count:], self.sizes[count:]
        if len(apart):
            so_far = np.concatenate([roots[:1], len(self.sizes) + np.arange(len(apart) - 1)])
            apart[:, 0], apart[:, 1] = np.minimum(so_far, roots[1:]), np.maximum(so_far, roots[1:])
            apart[:, 2], apart[:, 3] = 2 * self.heights[-1] or 1, np.cumsum(self.sizes[roots])[1:]
        return matrix
