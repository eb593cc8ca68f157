"""What follows from a fit: scores, centres, and the place of new points while the clusters stay fixed."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.graphs.cut import numbered, select_by_density
from tallytree.graphs.forest import Forest
from tallytree.graphs.graph import Graph
from tallytree.graphs.hdbscan.spaces import Floats, Space, blocks
from tallytree.kernels.mst.condensed import NOISE, Condensed, share_of
from tallytree.kernels.mst.union_find import first_vertices

Labels = NDArray[np.int64]

# Keeps the quotients of a point at its cluster's very peak finite.
_LEAST_GAP, _LEAST_DISTANCE = 1e-8, 1e-300


class Fitted:
    """It knows only the rows that were usable."""

    def __init__(self, space: Space, forest: Forest) -> None:
        self.space, graph, asked = space, forest.graph, space.asked
        if space.unit != 1:
            graph = Graph(graph.sources, graph.targets, graph.weights / space.unit, graph.num_vertices)
            forest = Forest(graph, forest.indices, maximum=False)
        self._edges, self._selection = graph, select_by_density(forest, asked.cut, asked.max_cluster_size)
        self._tree, (clusters, self.strengths) = self._selection.tree, self._selection.members()
        self.labels, sizes = numbered(clusters)
        self._clusters = np.empty(len(sizes) + 1, np.int64)  # by label, with the noise last
        self._clusters[self.labels], self._clusters[NOISE] = clusters, NOISE

    @property
    def num_clusters(self) -> int:
        return len(self._clusters) - 1

    def labels_at(self, distance: float, least: int) -> Labels:
        edges, kept = self._edges, self._edges.weights < distance
        firsts = first_vertices(edges.sources[kept], edges.targets[kept], edges.num_vertices)
        return numbered(np.where(np.bincount(firsts)[firsts] >= least, firsts, NOISE))[0]

    def outlier_scores(self) -> Floats:
        """GLOSH: how far a point's density falls short of the peak of the cluster that it falls out of."""
        return 1 - share_of(self._tree.fell_at, self._finite.peaks()[self._tree.last_clusters])

    def condensed_table(self, rows: Labels, num_rows: int) -> pa.Table:
        """Its points are these `rows` of the input, and its clusters count from `num_rows`."""
        tree = self._tree
        columns = {
            "parent": num_rows + np.concatenate([tree.parents[1:], tree.last_clusters]),
            "child": np.concatenate([num_rows + np.arange(1, len(tree.parents)), rows]),
            "lambda_val": np.concatenate([tree.births[1:], tree.fell_at]),
            "child_size": np.concatenate([tree.sizes[1:], np.ones_like(rows)]),
        }
        return pa.table(columns).sort_by([("parent", "ascending"), ("lambda_val", "ascending")])

    def centroids(self) -> Floats:
        table = self.space.table
        means = [np.average(table[own], 0, self.strengths[own]) for own in self._members()]
        return np.array(means, np.float64).reshape(-1, table.shape[1])

    def medoids(self) -> NDArray[Any]:
        table, medoids = self.space.table, []
        for own in self._members():
            measure, weights = self.space.measure(own), self.strengths[own]
            sums = [measure(table[own[block]]) @ weights for block in blocks(len(own), len(own))]
            medoids.append(own[np.concatenate(sums).argmin()])
        return np.asarray(table[medoids])

    def predict(self, rows: NDArray[Any]) -> Labels:
        """A point is in the cluster of the one that it joins, if it joins before that cluster ends."""
        joined, densities = self._joins(rows)
        clusters = self._selection.chosen[self._tree.last_clusters[joined]]
        labels = np.full(len(self._tree.parents) + 1, NOISE)
        labels[self._clusters[:NOISE]] = np.arange(self.num_clusters)
        return np.where(densities >= self._selection.floors[clusters], labels[clusters], NOISE)

    def memberships(self, rows: NDArray[Any]) -> Floats:
        """Rows × clusters, by the hdbscan package's soft clustering.

        A point's share of each cluster grows with its nearness to the cluster's densest points, and with the
        density at which the two part. The shares add up to how firmly it belongs to any.
        """
        tree, clusters = self._finite, self._clusters[:NOISE]
        shares = np.zeros((len(rows), len(clusters)))
        if not shares.size:
            return shares
        (joined, densities), exemplars = self._joins(rows), self._exemplars
        for block in blocks(len(rows), len(clusters)):
            own = tree.last_clusters[joined[block]]
            distinct, places = np.unique(own, return_inverse=True)
            parting = np.minimum(tree.meeting_densities(distinct, clusters)[places], densities[block, None])
            gaps = np.maximum(1 - share_of(parting, tree.deaths[own, None]), _LEAST_GAP)
            distances = self.space.to_groups(rows[block], exemplars, self.labels[exemplars])
            logs = 2 / gaps - np.log(distances.clip(_LEAST_DISTANCE, 1 / _LEAST_DISTANCE)) / 2
            odds = np.exp(logs - logs.max(axis=1, keepdims=True))
            last = parting.max(axis=1)
            nearest = clusters[np.where(parting == last[:, None], logs, -np.inf).argmax(axis=1)]
            firmness = share_of(last, np.maximum(densities[block], tree.deaths[nearest]))
            shares[block] = odds * (firmness / odds.sum(axis=1))[:, None]
        return shares

    def _joins(self, rows: NDArray[Any]) -> tuple[Labels, Floats]:
        """For each row, the near fitted point to which its edge is lightest, and the density up to which it
        stays with that one. A row that equals a fitted point gets that point's own."""
        if not len(rows):
            return np.zeros(0, np.int64), np.zeros(0)
        samples, everyone = self.space.asked.samples, np.arange(len(rows))
        wanted = max(2 * (samples - 1), 1)  # as many as the hdbscan package looks at
        found, distances = self.space.nearest(rows, min(wanted, len(self.labels)))
        weights = np.maximum(
            self.space.reach(distances, distances[:, samples - 1, None]), self._lightest[found]
        )
        best = weights.argmin(axis=1)
        joined = found[everyone, best]
        with np.errstate(divide="ignore", over="ignore"):
            return joined, np.minimum(1 / weights[everyone, best], self._tree.fell_at[joined])

    @cached_property
    def _finite(self) -> Condensed:
        """Equal points are infinitely dense, beside which all others would be outliers.

        So here a cluster ends at its highest finite density.
        """
        tree = self._tree
        highest, are_finite = tree.births.copy(), np.isfinite(tree.fell_at)
        np.maximum.at(highest, tree.last_clusters[are_finite], tree.fell_at[are_finite])
        return replace(tree, deaths=np.where(np.isfinite(tree.deaths), tree.deaths, highest))

    @cached_property
    def _lightest(self) -> Floats:
        """By point: its lightest edge. Below that it is in no cluster, so this stands for its core."""
        lightest = np.full(len(self.labels), np.inf)
        for ends in (self._edges.sources, self._edges.targets):
            np.minimum.at(lightest, ends, self._edges.weights)
        return lightest

    @cached_property
    def _exemplars(self) -> Labels:
        """The points that last longest in each leaf, in the order of their labels."""
        tree, own = self._tree, self._tree.last_clusters
        in_a_leaf = tree.are_leaves()[own] | (len(tree.parents) == 1)
        points = np.flatnonzero(in_a_leaf & (tree.fell_at == tree.deaths[own]) & (self.labels != NOISE))
        return points[np.argsort(self.labels[points], kind="stable")]

    def _members(self) -> list[Labels]:
        order = np.argsort(self.labels, kind="stable")
        return np.split(order, np.searchsorted(self.labels[order], np.arange(self.num_clusters)))[1:]
