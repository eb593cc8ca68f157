"""Single-linkage clusters: what is left of a tree when its weakest edges are cut."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.errors import InputError
from tallytree.graphs.forest import Forest
from tallytree.graphs.questions import CutOptions, CutReport, Label
from tallytree.graphs.report import EDGES_IN_REPORT


@dataclass(frozen=True, eq=False, repr=False)
class Cut:
    forest: Forest
    options: CutOptions
    labels: NDArray[np.int64]  # by vertex; clusters count from 0, by falling size and then by first vertex
    sizes: NDArray[np.int64]  # by cluster

    @property
    def num_kept(self) -> int:
        """How many edges stay, from the start of the forest's merge order."""
        return len(self.labels) - len(self.sizes)

    def table(self, start: int = 0, stop: int | None = None) -> pa.Table:
        vertices = np.arange(*slice(start, stop).indices(len(self.labels)))
        return pa.table({"vertex": self.forest.graph.names_of(vertices), "cluster": self.labels[vertices]})

    def report(self, offset: int = 0, limit: int = EDGES_IN_REPORT) -> CutReport:
        graph = self.forest.graph
        last, following = self._weight(self.num_kept - 1), self._weight(self.num_kept)
        ends = self._weight(0), self._weight(graph.num_edges - 1)
        least, greatest = reversed(ends) if self.forest.maximum else ends
        warnings = []
        if last is not None and last == following:
            warnings.append(
                f"the cut falls among edges of the same weight, {last}, and their order in the input "
                "decided it; no threshold gives these clusters"
            )
        return CutReport(
            num_clusters=len(self.sizes),
            num_vertices=graph.num_vertices,
            num_singletons=int((self.sizes == 1).sum()),
            sizes=self.sizes[:EDGES_IN_REPORT].tolist(),
            threshold=last if self.options.threshold is None else self.options.threshold,
            next_weight=following,
            min_weight=least,
            max_weight=greatest,
            offset=offset,
            labels=[Label(**row) for row in self.table(offset, offset + limit).to_pylist()],
            warnings=warnings,
        )

    def _weight(self, merge: int) -> int | float | None:
        order = self.forest.merge_order
        return self.forest.graph.weights[order[merge]].item() if 0 <= merge < len(order) else None


def cut(forest: Forest, options: CutOptions) -> Cut:
    from tallytree.kernels.mst.key_order import stable_order
    from tallytree.kernels.mst.union_find import first_vertices

    forest.check_by_weight("clusters")
    graph = forest.graph
    kept = np.zeros(graph.num_edges, np.bool_)
    kept[forest.merge_order[: _num_kept(forest, options)]] = True
    first = first_vertices(graph.sources[kept], graph.targets[kept], graph.num_vertices)
    sizes = np.bincount(first, minlength=graph.num_vertices)
    leaders = np.flatnonzero(sizes)
    leaders = leaders[stable_order(-sizes[leaders])]
    numbers = np.empty(graph.num_vertices, np.int64)
    numbers[leaders] = np.arange(len(leaders))
    return Cut(forest, options, numbers[first], sizes[leaders])


def _num_kept(forest: Forest, options: CutOptions) -> int:
    graph, wanted = forest.graph, options.num_clusters
    if options.threshold is not None:
        # Python compares an int with a float exactly, and NumPy does not.
        sign = -1 if forest.maximum else 1
        return bisect_right(
            forest.merge_order, sign * options.threshold, key=lambda edge: sign * graph.weights[edge].item()
        )
    if wanted is None:
        return graph.num_edges
    if wanted > graph.num_vertices:
        cause = f"num_clusters is {wanted:,}, and the graph has only {graph.num_vertices:,} vertices"
        raise InputError(cause, option="num_clusters")
    if wanted < forest.num_components:
        cause = f"num_clusters is {wanted:,}, and the graph has {forest.num_components:,} components"
        raise InputError(f"{cause}, which no edge joins; ask for that many or more", option="num_clusters")
    return graph.num_vertices - wanted
