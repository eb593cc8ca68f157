"""A list of links in, Schulze's tiers out, in O(links × log W) for strengths up to W.

As the threshold falls, strong components join into blocks. The blocks that join at one threshold are ordered
by the stronger links among them, and then act as one block, as many tiers tall as they hold. Bisection finds
the threshold at which each link's ends join, the higher half first, and sends each link to one half only.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import kernel
from tallytree.kernels.mst.edge_list import root_of
from tallytree.kernels.schulze.matrix import Advance
from tallytree.kernels.sparse.components import NO_COMPONENT, Room, Vertices, clear, room_for, search
from tallytree.kernels.sparse.links import LinkList

_ABOVE_ALL = 1 << 32
_LINKS_BETWEEN_REPORTS = 1 << 22


class _Blocks(NamedTuple):
    """A block goes by the name of one member, its leader."""

    parent: Vertices  # a forest whose roots are the leaders
    height: Vertices
    start: Vertices  # among the blocks that it is joining; at other times 0
    tier: Vertices  # a leader's, within its block; another's, less that of the one it went `under`
    under: Vertices
    listed: NDArray[np.bool_]
    members: Vertices  # of the blocks that are joining
    former: Vertices  # those who led once, in the order in which they stopped


def tiers(links: LinkList, size: int, advance: Advance) -> NDArray[np.int64]:
    """Each candidate's tier, from 0. Overwrites `links`."""
    parent, height = np.arange(size, dtype=np.int32), np.ones(size, np.int32)
    start, tier, under, members, former = np.zeros((5, size), np.int32)
    blocks = _Blocks(parent, height, start, tier, under, np.zeros(size, np.bool_), members, former)
    total = len(links.codes)
    room = room_for(size, total)
    # Each task is a range of links whose ends join from a low threshold up to but excluding a high one.
    tasks, joins = [(0, total, 0, _ABOVE_ALL)], 0
    while tasks:
        tasks, joins = _work(np.array(tasks, np.int64), joins, *links, blocks, room)
        advance(1 - sum(stop - first for first, stop, _, _ in tasks) / max(total, 1))
    _add_leaders(blocks, joins)
    return tier.astype(np.int64)


@kernel
def join(parent: Vertices, tails: Vertices, ends: Vertices) -> None:
    """The first of each group comes to lead it."""
    for link in range(len(tails)):
        one, other = root_of(parent, tails[link]), root_of(parent, ends[link])
        parent[max(one, other)] = min(one, other)


@kernel
def _work(
    given: NDArray[np.int64],
    joins: int,
    all_tails: Vertices,
    all_ends: Vertices,
    all_codes: NDArray[np.uint32],
    blocks: _Blocks,
    room: Room,
) -> tuple[list[tuple[int, int, int, int]], int]:
    """Does some of the tasks, and returns those that are left."""
    tasks, work = [(task[0], task[1], task[2], task[3]) for task in given], 0
    while len(tasks) and work < _LINKS_BETWEEN_REPORTS:
        first, stop, low, high = tasks.pop()
        tails, ends, codes = all_tails[first:stop], all_ends[first:stop], all_codes[first:stop]
        work += len(codes)
        weakest, strongest, mean = _by_leaders(tails, ends, codes, high, blocks.parent)
        if high == 1 or (low and weakest == strongest):
            joins = _stack(tails, ends, codes, weakest if low else 0, blocks, room, joins)
            continue
        # Most links are among the weakest, so the mean parts them sooner than the midpoint does.
        middle = min(max(mean, weakest + 1), strongest) if low else 1
        between, kept = _split(tails, ends, codes, middle, room)
        if between:
            tasks.append((first, first + between, low, middle))
        if kept > between:
            tasks.append((first + between, first + kept, middle, high))
    return tasks, joins


@kernel
def _by_leaders(
    tails: Vertices, ends: Vertices, codes: NDArray[np.uint32], high: int, parent: Vertices
) -> tuple[int, int, int]:
    """Makes the links join leaders. Gives the least, greatest and mean of the codes below `high`."""
    weakest, strongest, total, count = high, 0, 0.0, 0
    for link in range(len(codes)):
        tails[link], ends[link] = root_of(parent, tails[link]), root_of(parent, ends[link])
        code = codes[link] + 0  # widened
        if code < high:
            weakest = min(weakest, code)
            strongest = max(strongest, code)
            total += code
            count += 1
    return weakest, strongest, int(total / max(count, 1))


@kernel
def _split(
    tails: Vertices, ends: Vertices, codes: NDArray[np.uint32], least: int, room: Room
) -> tuple[int, int]:
    """Puts first the links between the components at this threshold, and next the strong ones inside them.

    Returns where each kind ends. A weak link inside a component decides nothing.
    """
    count, between, kept = search(tails, ends, codes, least, room), 0, 0
    for link in range(len(codes)):
        tail, end, code = tails[link], ends[link], codes[link]
        if room.label[tail] != room.label[end] or room.label[tail] == NO_COMPONENT:
            tails[kept], ends[kept], codes[kept] = tails[between], ends[between], codes[between]
            tails[between], ends[between], codes[between] = tail, end, code
            between, kept = between + 1, kept + 1
        elif code >= least:
            tails[kept], ends[kept], codes[kept] = tail, end, code
            kept += 1
    clear(room, count)
    return between, kept


@kernel
def _stack(
    tails: Vertices,
    ends: Vertices,
    codes: NDArray[np.uint32],
    level: int,
    blocks: _Blocks,
    room: Room,
    joins: int,
) -> int:
    """Each block starts below all that have a link to it above `level`. Unless that is 0, they then join."""
    parent, height, start, tier, under, listed, members, former = blocks
    count = search(tails, ends, codes, level + 1, room)
    for block in room.order[:count][::-1]:
        for below in room.heads[room.spans[block, 0] : room.spans[block, 1]]:
            start[below] = max(start[below], start[block] + height[block])
        tier[block] += start[block]
        height[block] += start[block]
        start[block] = 0
    clear(room, count)
    if level == 0:
        return joins
    count = 0
    for block in ends:  # each is on a cycle, so a link leads to it
        if not listed[block]:
            listed[block], members[count] = True, block
            count += 1
    join(parent, tails, ends)
    for block in members[:count]:
        listed[block], leader = False, root_of(parent, block)
        if leader != block:
            height[leader] = max(height[leader], height[block])
            tier[block] -= tier[leader]
            under[block], former[joins] = leader, block
            joins += 1
    return joins


@kernel
def _add_leaders(blocks: _Blocks, joins: int) -> None:
    for block in blocks.former[:joins][::-1]:
        blocks.tier[block] += blocks.tier[blocks.under[block]]
