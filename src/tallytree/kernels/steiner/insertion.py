"""One pass of vertex insertion, on the forest of the key vertices, in which each key path is one edge.

A vertex hangs from its first key neighbour. Its edge to each other one closes a cycle, and replaces the
longest edge there if that is longer. If the forest is then no shorter, all of that is undone.
"""

import numpy as np

from tallytree.kernels.jit import inline, kernel_unless_small
from tallytree.kernels.steiner.key_paths import KeyPaths
from tallytree.kernels.steiner.network import FAR, NONE, Lengths, Marks, Network, a_search

# A longer cycle is passed over, which keeps a pass linear.
_MOST_STEPS = 64
# Vertices compete for the same edges. So each sweep takes only those that gain this share of the most
# that any gained in the one before. The first takes none, and only measures.
_SHARES = (0.75, 0.75, 0.75, 0.5, 0)
# A vertex's row has its parent, the length of the edge to that, and the bottom of that edge's key path.
_UP, _LENGTH, _PATH = range(3)
_OUTSIDE = -2  # as the parent of a vertex that is not in the forest


def inserted(network: Network, paths: KeyPaths) -> Marks:
    """The vertices of a forest that is no longer."""
    keys = np.flatnonzero(paths.bottom == np.arange(len(paths.bottom)))
    tops, rows = paths.parent[paths.head[keys]], np.full((network.num_vertices, 3), _OUTSIDE)
    up = np.where(tops == NONE, NONE, paths.vertex[tops])
    rows[paths.vertex[keys]] = np.column_stack([up, paths.depth[keys] - paths.depth[tops], keys])
    hubs, gains = np.arange(len(rows)), np.zeros(len(rows), np.int64)
    undone = np.empty((len(rows), 4), np.int64)
    for share in (None, *_SHARES):
        least = FAR if share is None else int(gains[hubs[0]] * share)
        _insert(network, hubs, least, rows, gains, undone, *np.full((2, len(rows)), NONE))
        hubs = np.flatnonzero(gains > 0)
        if not len(hubs := hubs[np.argsort(-gains[hubs], kind="stable")]):
            break
    vertices: Marks = rows[:, _UP] != _OUTSIDE
    kept = np.zeros(len(paths.bottom) + 1, np.bool_)  # the last is for NONE
    kept[rows[vertices, _PATH]] = True
    vertices[paths.vertex[kept[paths.bottom]]] = True
    return vertices


@kernel_unless_small(a_search)
def _insert(
    network: Network,
    hubs: Lengths,
    least: int,
    rows: Lengths,
    gains: Lengths,
    undone: Lengths,
    seen_at: Lengths,
    saved_for: Lengths,
) -> None:
    """Inserts each of `hubs` that gains more than `least`, and notes what each gains."""
    _, _, _, starts, heads, _, costs = network
    for hub in hubs:
        gain = num_saved = 0
        for arc in range(starts[hub], starts[hub + 1] if rows[hub, _UP] == _OUTSIDE else 0):
            near, cost = heads[arc], costs[arc]
            if rows[near, _UP] == _OUTSIDE:
                continue
            vertex, above, last = hub, near, hub
            if num_saved:
                vertex, above, last = _longest_on_cycle(rows, seen_at, arc, hub, near)
                if last == NONE or rows[last, _LENGTH] <= cost:
                    continue
                gain += rows[last, _LENGTH]
            gain, path = gain - cost, NONE
            while above != last:  # the way up to the edge that goes now leads down
                following, length, own = rows[vertex, _UP], rows[vertex, _LENGTH], rows[vertex, _PATH]
                if saved_for[vertex] != hub:
                    for column in range(3):
                        undone[num_saved, column] = rows[vertex, column]
                    undone[num_saved, -1], saved_for[vertex], num_saved = vertex, hub, num_saved + 1
                rows[vertex, _UP], rows[vertex, _LENGTH], rows[vertex, _PATH] = above, cost, path
                vertex, above, cost, path = following, vertex, length, own
        gains[hub] = gain
        for at in range(num_saved if gain <= least else 0):
            for column in range(3):
                rows[undone[at, -1], column] = undone[at, column]


@inline
def _longest_on_cycle(
    rows: Lengths, seen_at: Lengths, arc: int, one: int, other: int
) -> tuple[int, int, int]:
    """The end of the arc below the cycle's longest edge, its other end, and the vertex with that edge."""
    climber, waiting, top = one, other, NONE
    for _ in range(_MOST_STEPS):
        if climber != NONE:
            if seen_at[climber] == arc:
                top = climber
                break
            seen_at[climber], climber = arc, rows[climber, _UP]
        climber, waiting = waiting, climber
    below, last = one, NONE
    for side in range(2):
        vertex = start = other if side else one
        while top != NONE and vertex != top:
            if last == NONE or rows[vertex, _LENGTH] > rows[last, _LENGTH]:
                below, last = start, vertex
            vertex = rows[vertex, _UP]
    return below, one + other - below, last
