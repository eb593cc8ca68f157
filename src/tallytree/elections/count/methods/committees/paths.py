"""Strongest paths over exact fractions, between candidates or between whole committees.

y beats x exactly when, at some threshold, y reaches x over links at least that strong and x does not reach
y. So x is unbeaten when no link enters its strong component at any threshold, and bisecting the thresholds
finds all such x in O(links · log links). Ties and losses are links too: committees that differ in two
members have no link of their own, and may be joined by nothing stronger.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Two nodes, and the winning votes between them: negative if the second wins, 0 if they tie.
Outcome = tuple[int, int, Fraction]


class _Link(NamedTuple):
    tail: int
    head: int
    level: int


def unbeaten(nodes: Sequence[int], outcomes: Sequence[Outcome]) -> list[int]:
    """The nodes that no other beats by strongest paths."""
    links = _links(outcomes)
    top = max((link.level for link in links), default=0)
    beaten = _beaten(links, -top, top)
    return [node for node in nodes if node not in beaten]


def beats(size: int, outcomes: Sequence[Outcome]) -> NDArray[np.bool_]:
    """Whether the row beats the column, given an outcome for every pair."""
    paths = np.zeros((size, size), np.int32)
    for tail, head, level in _links(outcomes):
        paths[tail, head] = level
    for via in range(size):
        np.maximum(paths, np.minimum.outer(paths[:, via], paths[via]), out=paths)
    return paths > paths.T


def _links(outcomes: Sequence[Outcome]) -> list[_Link]:
    """Both directions of each outcome, with small integers in the same order as the fractions."""
    # Rounding keeps order, so the float only spares most comparisons of long fractions.
    sizes = sorted({Fraction(0), *(abs(outcome) for _, _, outcome in outcomes)}, key=lambda s: (float(s), s))
    levels = {size: level for level, size in enumerate(sizes)}
    links: list[_Link] = []
    for one, rival, outcome in outcomes:
        level = levels[outcome] if outcome >= 0 else -levels[-outcome]
        links += _Link(one, rival, level), _Link(rival, one, -level)
    return links


def _beaten(links: list[_Link], low: int, high: int) -> set[int]:
    """The nodes whose strong component is entered at some threshold from `low` to `high`."""
    if not links or low > high:
        return set()
    middle = (low + high) // 2
    leader = _components(links, middle)
    between = [_Link(leader[a], leader[b], level) for a, b, level in links if leader[a] != leader[b]]
    lost = {head for _, head, level in between if level >= middle}
    # A component that alone is not entered reaches all the others, so no lower threshold can beat it.
    if len(set(leader.values()) - lost) > 1:
        lost |= _beaten(between, low, middle - 1)
    inside = [
        link
        for link in links
        if link.level > middle and leader[link.tail] == leader[link.head] and leader[link.head] not in lost
    ]
    return {node for node in leader if leader[node] in lost} | _beaten(inside, middle + 1, high)


def _components(links: list[_Link], threshold: int) -> dict[int, int]:
    """For each end of a link, the node that stands for its strong component (Kosaraju's two passes)."""
    forward: dict[int, list[int]] = {node: [] for link in links for node in link[:2]}
    backward = defaultdict(list)
    for tail, head, level in links:
        if level >= threshold:
            forward[tail].append(head)
            backward[head].append(tail)

    finished, seen = [], set()
    path = [(-1, iter(forward))]
    while path:
        for node in path[-1][1]:
            if node not in seen:
                seen.add(node)
                path.append((node, iter(forward[node])))
                break
        else:
            finished.append(path.pop()[0])

    leader: dict[int, int] = {}
    for root in reversed(finished[:-1]):
        waiting = [root]
        while waiting:
            if (node := waiting.pop()) not in leader:
                leader[node] = root
                waiting += backward[node]
    return leader
