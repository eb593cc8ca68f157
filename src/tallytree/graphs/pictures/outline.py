"""The part of a forest that a picture shows: all of a small one, and the outline of a large one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tallytree.graphs.forest import Forest
from tallytree.kernels.mst.rooting import connected_groups, rooted
from tallytree.kernels.mst.union_find import first_vertices

# More than this many cannot be told apart on a page.
MOST_DOTS = 10_000


@dataclass(frozen=True)
class Outline:
    """Dots, each before its parent. A dot is a vertex, which may stand for a connected group below it."""

    vertices: NDArray[np.int32]
    parents: NDArray[np.int32]  # dots; a root is its own
    edges: NDArray[np.int32]  # in the forest: the first one on the way to the parent
    counts: NDArray[np.int64]  # the vertices that each dot stands for
    dots: NDArray[np.int32]  # by vertex; -1 for one that is left out
    is_merged: bool  # whether a dot is all the vertices that are alike, and no others

    @classmethod
    def of(cls, forest: Forest, alike: NDArray[np.bool_] | None = None) -> "Outline":
        """`alike` marks the edges whose ends share a dot, as long as that leaves few enough dots."""
        count = forest.graph.num_vertices
        order, parent, edge = rooted(forest.graph.sources, forest.graph.targets, count)
        is_whole = forest.graph.positions is not None and (
            forest.graph.lines is not None or forest.graph.sites is not None
        )
        most = max(count, 1) if is_whole else MOST_DOTS  # roads are drawn as they run, however many
        is_merged = alike is not None and count - int(alike.sum()) <= MOST_DOTS
        if alike is not None and is_merged:
            firsts = first_vertices(forest.graph.sources[alike], forest.graph.targets[alike], count)
            top = np.empty(count, np.int32)
            top[firsts[order]] = order  # the last of a group in this order is its topmost
            top = top[firsts]
        else:
            top = connected_groups(order, parent, -(-count // most))
        counts = np.bincount(top, minlength=count)
        kept = counts > 0
        if (excess := int(kept.sum()) - most) > 0:
            alone = kept & (parent == np.arange(count))
            alone[top[parent[kept & ~alone]]] = False
            lone = np.flatnonzero(alone)
            kept[lone[np.argsort(counts[lone], kind="stable")[:excess]]] = False
        vertices = order[kept[order]]
        dots = np.full(count, -1, np.int32)
        dots[vertices] = np.arange(len(vertices))
        shown = firsts[vertices] if is_merged else vertices
        return cls(shown, dots[top[parent[vertices]]], edge[vertices], counts[vertices], dots[top], is_merged)

    @property
    def is_summary(self) -> bool:
        return not self.is_merged and len(self.vertices) < len(self.dots)

    @property
    def is_root(self) -> NDArray[np.bool_]:
        return np.equal(self.parents, np.arange(len(self.parents)))

    def notes(self, num_vertices: int) -> list[str]:
        if not self.is_summary:
            return []
        note = f"Summarised: {len(self.vertices):,} of {num_vertices:,} vertices are drawn"
        note += ", each for a group of its neighbours, so short branches and small clusters may not show."
        if left_out := num_vertices - int(self.counts.sum()):
            note += f" The smallest components, with {left_out:,} vertices, are left out."
        return [note]
