"""A list of links in, who reaches whom out: single strongest paths, and the Smith and Schwartz sets."""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel
from tallytree.kernels.sparse.components import Vertices, strong_components
from tallytree.kernels.sparse.links import LinkList

Positions = NDArray[np.intp]


class Routes:
    """Gives the same paths as `schulze.reach`."""

    def __init__(self, links: LinkList, size: int) -> None:
        self._strongest = int(links.codes.max(initial=0))
        self._starts = np.concatenate(([0], np.cumsum(np.bincount(links.winners, minlength=size))))
        self._losers, self._codes = np.empty_like(links.losers), np.empty_like(links.codes)
        _by_winner(*links, self._starts.copy(), self._losers, self._codes)

    def strongest_path(self, start: int, end: int) -> tuple[int, list[int]]:
        """The strength's code and a shortest path that has it, or 0 and no path."""
        low, high, middle = 0, self._strongest + 1, 1
        best: list[int] = []
        while high - low > 1:
            if path := self._shortest_path(start, end, middle):
                low, best = middle, path
            else:
                high = middle
            middle = (low + high) // 2
        return low, best

    def _shortest_path(self, start: int, end: int, least: int) -> list[int]:
        steps, before, queue = np.zeros((3, len(self._starts) - 1), np.int32)
        _search(self._starts, self._losers, self._codes, start, end, least, steps, before, queue)
        path = [end]
        for _ in range(steps[end] - 1):
            path.append(int(before[path[-1]]))
        return path[::-1] if steps[end] else []


def top_sets(links: LinkList, size: int) -> tuple[Positions, Positions]:
    """The Smith set and the Schwartz set."""
    won, lost = (np.bincount(side, minlength=size) for side in links[:2])
    # Those who beat all others have the most wins. Their wins and losses among themselves cancel out.
    order, counts = np.argsort(-won), np.arange(1, size + 1)
    smith = order[: np.argmax(np.cumsum((won - lost)[order]) == counts * (size - counts)) + 1]
    label = strong_components(links, size)
    entered = label[links.losers[label[links.winners] != label[links.losers]]]
    return np.sort(smith), np.flatnonzero(~np.isin(label, entered))


@kernel
def _by_winner(
    winners: Vertices,
    losers: Vertices,
    codes: NDArray[np.uint32],
    filled: NDArray[np.int64],
    sorted_losers: Vertices,
    sorted_codes: NDArray[np.uint32],
) -> None:
    for link in range(len(codes)):
        at = filled[winners[link]]
        sorted_losers[at], sorted_codes[at], filled[winners[link]] = losers[link], codes[link], at + 1


@kernel
def _search(
    starts: NDArray[np.int64],
    losers: Vertices,
    codes: NDArray[np.uint32],
    start: int,
    end: int,
    least: int,
    steps: Vertices,
    before: Vertices,
    queue: Vertices,
) -> None:
    """Breadth first. `steps` counts from 1, and of several who lead on to a candidate, the first is kept."""
    queue[0], steps[start], taken, queued = start, 1, 0, 1
    while taken < queued and steps[queue[taken]] != steps[end]:
        winner = queue[taken]
        taken, further = taken + 1, steps[winner] + 1
        for link in range(starts[winner], starts[winner + 1]):
            if codes[link] >= least:
                loser = losers[link]
                if not steps[loser]:
                    queue[queued], steps[loser], before[loser] = loser, further, winner
                    queued += 1
                elif steps[loser] == further:
                    before[loser] = min(before[loser], winner)
