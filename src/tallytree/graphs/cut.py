"""Clusters: what is left of a tree when its weakest edges are cut, or its dense parts and the noise."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.graphs.base_graph import graphs_at
from tallytree.graphs.forest import Forest
from tallytree.graphs.query_options import CutOptions
from tallytree.kernels.mst.condensed import NOISE, Selection, select
from tallytree.kernels.mst.condensing import condensed
from tallytree.kernels.mst.key_order import stable_order
from tallytree.kernels.mst.union_find import first_vertices

# For the largest clusters. Smaller ones reuse them, and noise or a vertex on its own is faint.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a4fb0", "#8c564b", "#8a9a00")
FAINT = "#9a9a9a"
# The steps add one cluster each at first, and then grow by a constant factor.
_SINGLE_STEPS, _GROWING_STEPS = 40, 60


@dataclass(frozen=True, eq=False, repr=False)
class Cut:
    forest: Forest
    options: CutOptions
    labels: NDArray[np.int64]  # by vertex; clusters count from 0, by falling size and then by first vertex
    sizes: NDArray[np.int64]  # by cluster
    strengths: NDArray[np.float64] | None = None  # by vertex, for clusters by density; their noise is -1

    @property
    def num_kept(self) -> int:
        """How many edges stay, from the start of the forest's merge order."""
        return len(self.labels) - len(self.sizes)

    def table(self, start: int = 0, stop: int | None = None) -> pa.Table:
        vertices = np.arange(*slice(start, stop).indices(len(self.labels)))
        graph = self.forest.graph
        columns = graphs_at(graph.graphs, vertices)
        columns |= {"vertex": graph.names_of(vertices), "cluster": self.labels[vertices]}
        return pa.table(
            columns if self.strengths is None else columns | {"strength": self.strengths[vertices]}
        )

    @property
    def by_density(self) -> bool:
        return self.strengths is not None

    @property
    def splits_a_tie(self) -> bool:
        last, following = self.weights_around()
        return last is not None and last == following

    def colours(self, labels: NDArray[np.int64]) -> NDArray[np.str_]:
        return np.where(np.append(self.sizes, 0)[labels] > 1, np.array(COLOURS)[labels % len(COLOURS)], FAINT)

    @property
    def largest(self) -> NDArray[np.int64]:
        """The clusters that have a colour of their own."""
        return np.arange(min(len(self.sizes), len(COLOURS)))

    def first_members(self, label: int, count: int) -> list[str]:
        return list(self.forest.labels_of(np.flatnonzero(self.labels == label)[:count]).to_pylist())

    def steps(self) -> list[int | float]:
        order = self.forest.merge_order
        num_cut = np.arange(min(len(order), _SINGLE_STEPS + _GROWING_STEPS))
        if len(num_cut) < len(order):
            num_cut[_SINGLE_STEPS:] = np.geomspace(_SINGLE_STEPS, len(order) - 1, _GROWING_STEPS).round()
        weights = set(self.forest.graph.weights[order[-1 - num_cut]].tolist())
        return sorted(map(self.forest.short_threshold, weights))

    def weights_around(self) -> tuple[int | float | None, int | float | None]:
        return (
            (None, None) if self.by_density else (self.weight(self.num_kept - 1), self.weight(self.num_kept))
        )

    def weight(self, merge: int) -> int | float | None:
        order = self.forest.merge_order
        return self.forest.graph.weights[order[merge]].item() if 0 <= merge < len(order) else None


def cut(forest: Forest, options: CutOptions) -> Cut:
    forest.check_by_weight("clusters")
    graph = forest.graph
    for option in ("num_clusters", "min_cluster_size") if graph.num_graphs > 1 else ():
        if getattr(options, option):
            cause = f"this cut would weigh the clusters of {graph.num_graphs:,} graphs against one another"
            raise InputError(cause, option=option, remedy=f"set threshold in place of {option}")
    if options.min_cluster_size:
        groups, strengths = select_by_density(forest.for_density(options.min_cluster_size), options).members()
        return Cut(forest, options, *numbered(groups), strengths)
    kept = np.zeros(graph.num_edges, np.bool_)
    kept[forest.merge_order[: _num_kept(forest, options)]] = True
    firsts = first_vertices(graph.sources[kept], graph.targets[kept], graph.num_vertices)
    return Cut(forest, options, *numbered(firsts))


def numbered(groups: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The labels and the sizes of groups that have any numbers. -1 stays."""
    sizes = np.bincount(groups + 1, minlength=1)[1:]
    firsts = np.zeros(len(sizes) + 1, np.int64)
    firsts[groups[::-1]] = np.arange(len(groups))[::-1]
    used = np.flatnonzero(sizes)
    used = used[stable_order(firsts[used] - sizes[used] * len(groups))]
    numbers = np.full(len(sizes) + 1, NOISE)
    numbers[used] = np.arange(len(used))
    return numbers[groups], sizes[used]


def select_by_density(forest: Forest, options: CutOptions, largest: int | None = None) -> Selection:
    """Density is 1 over the distance. A maximum tree's weights are likenesses, which serve as they are."""
    assert options.min_cluster_size
    (sources, targets, weights), count = forest.merges(), forest.graph.num_vertices
    lowest, epsilon = float(weights.min(initial=0)), options.cluster_selection_epsilon
    with np.errstate(divide="ignore", over="ignore"):
        densities, densest = weights - lowest, epsilon - lowest if epsilon else None
        if np.isinf(densities).any():
            raise InputError("the weights span too wide a range for density clusters; scale them down")
        if not forest.maximum:
            densities, densest = 1 / np.abs(densities), densest and 1 / densest  # -0.0 is no distance either
    return select(
        condensed(sources, targets, densities, count, min(options.min_cluster_size, count + 1)),
        leaves=options.cluster_selection == "leaf",
        single=options.allow_single_cluster,
        densest_birth=densest,
        largest=largest,
    )


def why_all_noise(options: CutOptions, count: int) -> str:
    size = options.min_cluster_size or 0
    if size > count:
        return f"all is noise, since there are only {count:,} points; set min_cluster_size lower"
    remedy = "set allow_single_cluster" + " with eom in place of leaf" * (options.cluster_selection == "leaf")
    if options.allow_single_cluster and options.cluster_selection != "leaf":
        return "all is noise, even with allow_single_cluster; try another min_cluster_size or epsilon"
    return (
        f"all is noise, since the points never part into two dense groups of {size:,} or more; "
        f"if they are one group, {remedy}, and else set min_cluster_size lower"
    )


def _num_kept(forest: Forest, options: CutOptions) -> int:
    graph, wanted = forest.graph, options.num_clusters
    if options.threshold is not None:
        return forest.num_within(options.threshold)
    if wanted is None:
        return graph.num_edges
    if wanted > graph.num_vertices:
        cause = f"{wanted:,} clusters are asked for, and the graph has only {graph.num_vertices:,} vertices"
        raise InputError(cause, option="num_clusters", remedy="set num_clusters lower")
    if wanted < forest.num_components:
        cause = f"the graph has {forest.num_components:,} components, which no edge joins"
        raise InputError(cause, option="num_clusters", remedy="set num_clusters to that many or more")
    return graph.num_vertices - wanted
