"""The picture of a dendrogram. Of a large one it shows the last merges, whose leaves are groups."""

import numpy as np
from matplotlib.figure import Figure

from tallytree.graphs.cut import FAINT, Cut
from tallytree.graphs.dendrogram import Dendrogram
from tallytree.graphs.forest import Forest
from tallytree.graphs.pictures import canvas
from tallytree.graphs.queries.clusters import cut_report
from tallytree.words import counted

_MOST_ROWS = 150
_SUMMARY_ROWS = 60
_WIDTH = 7.0  # inches


def dendrogram_figure(forest: Forest, clusters: Cut | None) -> Figure:
    if clusters and clusters.options.min_cluster_size:
        forest = forest.for_density(clusters.options.min_cluster_size)
    tree, graph = Dendrogram.of(forest), forest.graph
    count = tree.num_vertices
    leaves, merges, notes = _shown(tree)
    by_start = np.empty(count, np.int64)
    by_start[tree.starts[:count]] = np.arange(count)
    firsts = by_start[tree.starts[leaves]]
    names = [
        name + (f" and {size - 1:,} more" if size > 1 else "")
        for name, size in zip(
            canvas.shown(graph.names_of(firsts).to_pylist()), tree.sizes[leaves], strict=True
        )
    ]
    sign = -1 if forest.maximum else 1
    heights = tree.heights[merges]
    floor = heights.min() - (np.ptp(heights) or heights[0]) / 10 if notes and len(merges) else 0.0
    floor = max(floor, 0.0)
    reach = (heights.max(initial=0) - floor) or max(abs(tree.base), 1)
    floor -= reach / 50  # so that a merge at the very start shows

    rows = {node: float(row) for row, node in enumerate(leaves.tolist())}
    levels = dict.fromkeys(rows, floor)
    lines = np.empty((len(merges), 4, 2))
    for line, node in zip(lines, merges.tolist(), strict=True):
        a, b = tree.children[node - count].tolist()
        rows[node], levels[node] = (rows[a] + rows[b]) / 2, tree.heights[node]
        line[:, 0] = tree.base + sign * np.array([levels[a], levels[node], levels[node], levels[b]])
        line[:, 1] = rows[a], rows[a], rows[b], rows[b]
    colours = canvas.colours_of(clusters, by_start[tree.starts[merges]])
    dots = canvas.colours_of(clusters, firsts)
    key = canvas.cut_notes(clusters)
    if clusters and clusters.by_density:
        changes = np.concatenate(([0], np.cumsum(np.diff(clusters.labels[by_start]) != 0)))
        mixed = changes[tree.starts + tree.sizes - 1] != changes[tree.starts]  # by node
        colours[mixed[merges]], dots[mixed[leaves]] = FAINT, canvas.INK
        if (dots == canvas.INK).any():
            key.append("A black dot holds several clusters, or some noise too.")
    elif clusters:
        colours[merges - count >= clusters.num_kept] = FAINT
        dots[leaves - count >= clusters.num_kept] = canvas.INK
        if (dots == canvas.INK).any():
            key.append("The cut is finer than the picture: a black dot holds several clusters.")
    if forest.num_components > 1:
        notes.append(f"The graph has {forest.num_components:,} components, which never merge.")

    title = f"Single-linkage dendrogram, {counted(count, 'vertex', 'vertices')}"
    left = max(map(canvas.width_of, names), default=0) + 0.4
    height = max(len(leaves) * canvas.ROW, 1.5)
    figure, axes = canvas.new_figure(_WIDTH, height, title, [*key, *notes], left, 0.6)
    canvas.draw_lines(axes, lines, colours, linewidth=1.3)
    near, far = tree.base + sign * floor, tree.base + sign * (floor + 1.06 * reach)
    positions = np.column_stack([np.full(len(leaves), near), np.arange(len(leaves))])
    canvas.draw_lines(axes, positions[:, None], dots, linestyle="", marker="o", markersize=4, clip_on=False)
    if clusters and clusters.options.asked and (mark := _mark(clusters)) is not None:
        mark = min(max(mark, min(near, far)), max(near, far))
        axes.axvline(mark, color=canvas.INK, linestyle=(0, (4, 3)), linewidth=1, clip_on=False, gid="cut")
    name, unit, _ = forest.measure
    name = name if unit or forest.measure.by_density else "weight"
    label = f"{name.capitalize()} at which clusters merge{unit and f', in{unit}'}"
    axes.set(xlim=(near, far), ylim=(max(len(leaves), 1) - 0.5, -0.5), xlabel=label)
    axes.set_yticks(range(len(leaves)), names)
    axes.tick_params(axis="y", length=0, pad=6)
    axes.spines[["left", "top", "right"]].set_visible(False)
    axes.grid(axis="x", color="#eeeeee")
    return figure


def _shown(tree: Dendrogram) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The nodes that get a row, from the top; the merges above them, in order; and what is left out."""
    count, nodes = tree.num_vertices, np.arange(len(tree.sizes))
    notes: list[str] = []
    leaves, merges = nodes[:count], nodes[count:]
    if count > _MOST_ROWS:
        roots = tree.roots[: _SUMMARY_ROWS // 3]
        end = int(tree.sizes[roots].sum())
        merges = merges[tree.starts[merges] < end][len(roots) - _SUMMARY_ROWS :]
        leaves = np.setdiff1d(np.concatenate([roots, tree.children[merges - count].ravel()]), merges)
        notes = [f"Summarised: only the last {len(merges):,} merges are drawn, so a row may be a group."]
        if end < count:
            notes[0] += f" The smallest components, with {count - end:,} vertices, are left out."
    return leaves[np.argsort(tree.starts[leaves])], merges, notes


def _mark(clusters: Cut) -> float | None:
    """The threshold, or else halfway between the last merge and the next."""
    report = cut_report(clusters, limit=0)
    if clusters.options.threshold is not None:
        return clusters.options.threshold
    around = [weight for weight in (report.threshold, report.next_weight) if weight is not None]
    if len(around) == 2:
        return around[0] / 2 + around[1] / 2
    # Before the first merge or after the last: at that end of the axis.
    falling = clusters.forest.maximum != (report.threshold is None)
    return None if not around else -np.inf if falling else np.inf
