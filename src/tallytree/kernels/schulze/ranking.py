"""Links in, tiers out, without the path matrix: O(n² log W) for strengths up to W.

a beats b exactly when, at some threshold, a reaches b over links at least that strong and b does not reach
a. So bisect the threshold. Where it splits the candidates into strong components, the order inside each
depends on the higher thresholds alone, and the order between them on the lower ones. A component then acts
as one block, as many tiers tall as it holds. The matrix stays where it is; only its bits come to the host.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.schulze.components import Bits, longest_chains, strong_components
from tallytree.kernels.schulze.matrix import Advance, Matrix, to_array
from tallytree.kernels.schulze.small_ranking import rank_small_groups
from tallytree.kernels.schulze.trimming import UNSETTLED, trimmed_components

Tiers = NDArray[np.int64]

# Up to this many blocks, closing the links costs less than bisecting them.
RANKED_DIRECTLY = 128
# From this many blocks, a GPU settles most components before the host searches for the rest.
TRIMMED_FROM = 4096
# Small components leave the matrix together, about this many blocks at a time.
_BATCH = 1024
# Thresholds are chosen from the links among this many candidates.
_SAMPLED = 1024


def tiers(links: Matrix, strongest: int, advance: Advance) -> Tiers:
    """Each candidate's tier, from 0. No link is above `strongest`. Frees `links`."""
    return _Bisection(links, advance).starts(links, 0, strongest + 1, np.ones(links.size, np.int64))


class _Bisection:
    def __init__(self, links: Matrix, advance: Advance) -> None:
        self._room = np.empty((2, links.padded_size**2 // 64), np.uint64)
        self._advance = advance
        self._joined, self._joins = 0, max(1, links.size - 1)
        self._size = links.size
        self._sample, self._mostly_ordered = np.empty(0, np.uint32), False
        if links.size >= 2 * _SAMPLED:
            sample = _among(links, np.arange(_SAMPLED, dtype=np.int32) * (links.size // _SAMPLED))
            self._sample = np.sort(to_array(sample, np.uint32), axis=None)
            self._mostly_ordered = self._searched(sample, 1)[1] > _SAMPLED // 2

    def starts(self, links: Matrix, low: int, high: int, heights: Tiers) -> Tiers:
        """Each block's first tier. All blocks are strongly connected at `low`, and no two are at `high`."""
        if links.size <= RANKED_DIRECTLY:
            return self._rank_directly(links, np.array([links.size]), heights)
        while True:
            middle = self._middle(low, high) if high - low > 1 else high
            component, count, backward = self._trimmed(links, middle) or self._searched(links, middle)
            if count == 1:
                low = middle
            elif count < links.size:
                return self._split(links, (low, middle, high), component, heights)
            elif middle - low > 1:
                high = middle
            else:
                if backward is None:
                    component, _, backward = self._searched(links, middle)
                links.free()
                self._count_joins(count - 1)
                return longest_chains(backward, np.argsort(component), heights)

    def _middle(self, low: int, high: int) -> int:
        """Components form between one link for each candidate and all links, so bisect the logarithm of
        that number. This finds them in fewer passes than the midpoint, which is left for the last steps."""
        if low == 0 and self._mostly_ordered:
            return 1
        sample = self._sample
        above_low, from_high = len(sample) - np.searchsorted(
            sample, np.array([low, high - 1], np.uint32), "right"
        )
        if above_low > from_high and above_low > (one_each := len(sample) // self._size):
            kept = int((above_low * max(from_high, one_each, 1)) ** 0.5)
            return int(sample[-max(kept, from_high + 1)])
        return 1 if low == 0 and len(sample) else (low + high) // 2

    def _split(
        self, links: Matrix, thresholds: tuple[int, int, int], found: NDArray[np.int32], heights: Tiers
    ) -> Tiers:
        low, middle, high = thresholds
        # Number the components by their first member, so that regrouping reads and writes in one order.
        _, firsts, sizes = np.unique(found, return_index=True, return_counts=True)
        component = np.argsort(np.argsort(firsts)).astype(np.int32)[found]
        by_component = np.argsort(found, kind="stable").astype(np.int32)
        ends = np.cumsum(sizes)
        groups = [by_component[ends[c] - sizes[c] : ends[c]] for c in np.flatnonzero(sizes > 1)]

        inside = np.zeros(len(heights), np.int64)
        for batch in _batches([group for group in groups if len(group) <= RANKED_DIRECTLY]):
            members = np.concatenate(batch)
            inside[members] = self._rank_directly(
                _among(links, members), np.cumsum(list(map(len, batch))), heights[members]
            )
        # The parts together are no larger than the whole, which goes before any of them is split again.
        large = [(group, _among(links, group)) for group in groups if len(group) > RANKED_DIRECTLY]
        between = links.regroup(np.arange(links.size, dtype=np.int32), component, len(sizes))
        links.free()
        for members, part in large:
            inside[members] = self.starts(part, middle, high, heights[members])
        outer_heights = np.zeros(len(sizes), np.int64)
        np.maximum.at(outer_heights, component, inside + heights)
        return self.starts(between, low, middle, outer_heights)[component] + inside

    def _rank_directly(self, links: Matrix, ends: NDArray[np.int64], heights: Tiers) -> Tiers:
        cells = to_array(links, np.uint32)
        links.free()
        self._count_joins(len(heights) - len(ends))
        return rank_small_groups(cells, ends, heights)

    def _trimmed(self, links: Matrix, least: int) -> tuple[NDArray[np.int32], int, None] | None:
        """The strong components in no order, and their count, where the links are on a GPU."""
        if links.size < TRIMMED_FROM or (self._mostly_ordered and least == 1):
            return None
        if (bits := links.bits_at_least(least)) is None:
            return None
        leaders = trimmed_components(bits, links.size, links.padded_size)
        del bits
        rest = np.flatnonzero(leaders == UNSETTLED).astype(np.int32)
        if 2 * len(rest) > links.size:
            return None
        if len(rest):
            among = _among(links, rest)
            leaders[rest] = links.size + self._searched(among, least)[0]
            among.free()
        distinct, component = np.unique(leaders, return_inverse=True)
        return component.astype(np.int32), len(distinct), None

    def _searched(self, links: Matrix, least: int) -> tuple[NDArray[np.int32], int, Bits]:
        """The strong components over links of at least `least`, their count, and those links reversed."""
        side = links.padded_size
        forward, backward = (room[: side * side // 64].reshape(side, -1) for room in self._room)
        links.at_least(least, forward)
        return *strong_components(forward, backward, links.size), backward

    def _count_joins(self, joins: int) -> None:
        self._joined += joins
        self._advance(self._joined / self._joins)


def _among(links: Matrix, members: NDArray[np.int32]) -> Matrix:
    return links.regroup(members, np.arange(len(members), dtype=np.int32), len(members))


def _batches(groups: list[NDArray[np.int32]]) -> Iterator[list[NDArray[np.int32]]]:
    first = blocks = 0
    for last, group in enumerate(groups, 1):
        blocks += len(group)
        if blocks >= _BATCH or last == len(groups):
            yield groups[first:last]
            first, blocks = last, 0
