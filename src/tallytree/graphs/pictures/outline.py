"""The part of a forest that a picture shows: all of a small one, and the outline of a large one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tallytree.graphs.forest import Forest
from tallytree.kernels.mst.rooting import connected_groups, rooted

# More than this many cannot be told apart on a page.
MOST_DOTS = 10_000


@dataclass(frozen=True)
class Outline:
    """Dots, each before its parent. A dot is a vertex, which may stand for a connected group below it."""

    vertices: NDArray[np.int32]
    parents: NDArray[np.int32]  # dots; a root is its own
    edges: NDArray[np.int32]  # in the forest: the first one on the way to the parent
    counts: NDArray[np.int64]  # the vertices that each dot stands for

    @classmethod
    def of(cls, forest: Forest) -> "Outline":
        count = forest.graph.num_vertices
        order, parent, edge = rooted(forest.graph.sources, forest.graph.targets, count)
        top = connected_groups(order, parent, -(-count // MOST_DOTS))
        counts = np.bincount(top, minlength=count)
        kept = counts > 0
        if (excess := int(kept.sum()) - MOST_DOTS) > 0:
            alone = kept & (parent == np.arange(count))
            alone[top[parent[kept & ~alone]]] = False
            lone = np.flatnonzero(alone)
            kept[lone[np.argsort(counts[lone], kind="stable")[:excess]]] = False
        vertices = order[kept[order]]
        dots = np.empty(count, np.int32)
        dots[vertices] = np.arange(len(vertices))
        return cls(vertices, dots[top[parent[vertices]]], edge[vertices], counts[vertices])

    @property
    def is_root(self) -> NDArray[np.bool_]:
        return np.equal(self.parents, np.arange(len(self.parents)))

    def notes(self, num_vertices: int) -> list[str]:
        if len(self.vertices) == num_vertices:
            return []
        note = f"Summarised: {len(self.vertices):,} of {num_vertices:,} vertices are drawn"
        note += ", each for a group of its neighbours, so short branches and small clusters may not show."
        if left_out := num_vertices - int(self.counts.sum()):
            note += f" The smallest components, with {left_out:,} vertices, are left out."
        return [note]
