"""Strong components of a list of links, in time that follows the links and not the candidates.

Tarjan's method with one number for each vertex, after Pearce, "A space-efficient algorithm for finding
strongly connected components". A `Room` is made once and serves many searches.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.intrinsics import prefetch
from tallytree.kernels.jit import kernel
from tallytree.kernels.sparse.links import LinkList

Vertices = NDArray[np.int32]

NO_COMPONENT = 0
_UNSEEN = -1
_FIRST_COMPONENT = 1 << 30  # above every vertex's number


class Room(NamedTuple):
    label: Vertices  # each vertex's component; between searches, `NO_COMPONENT`
    touched: Vertices  # the vertices of the links that were searched
    order: Vertices  # the same, such that links between components lead to earlier ones
    spans: NDArray[np.int64]  # where each vertex's links start and end in `heads`
    heads: Vertices
    path: NDArray[np.int64]  # a row for each step: the vertex, its next link, and its own number
    waiting: Vertices


def room_for(size: int, links: int) -> Room:
    label, touched, order, waiting = np.zeros((4, size), np.int32)
    spans, path = np.zeros((size, 2), np.int64), np.empty((size, 3), np.int64)
    return Room(label, touched, order, spans, np.empty(links, np.int32), path, waiting)


def strong_components(links: LinkList, size: int) -> Vertices:
    """A label for each candidate. All who have no link share `NO_COMPONENT`."""
    room = room_for(size, len(links.codes))
    search(*links, 1, room)
    return room.label


@kernel
def search(tails: Vertices, ends: Vertices, codes: NDArray[np.uint32], least: int, room: Room) -> int:
    """Fills the room from the links of at least `least`, and returns how many vertices they touch."""
    count = _gather(tails, ends, codes, least, room)
    label, touched, order, spans, heads, path, waiting = room
    numbered = done = held = 0
    for root in touched[:count]:
        if label[root] != _UNSEEN:
            continue
        numbered += 1
        depth, label[root] = 0, numbered
        path[0, 0], path[0, 1], path[0, 2] = root, spans[root, 0], numbered
        while depth >= 0:
            vertex, link = path[depth, 0], path[depth, 1]
            lowest, stop = label[vertex], spans[vertex, 1]
            while link < stop and label[heads[link]] != _UNSEEN:
                lowest = min(lowest, label[heads[link]])
                link += 1
            label[vertex] = lowest
            if link < stop:  # this link is read again on the way back
                head, path[depth, 1] = heads[link], link
                numbered += 1
                depth, label[head] = depth + 1, numbered
                path[depth, 0], path[depth, 1], path[depth, 2] = head, spans[head, 0], numbered
                continue
            waiting[held] = vertex
            held += 1
            if lowest == path[depth, 2]:
                while held and label[waiting[held - 1]] >= lowest:
                    held -= 1
                    order[done], label[waiting[held]] = waiting[held], _FIRST_COMPONENT + vertex
                    done += 1
            depth -= 1
            if depth > 4:
                prefetch(heads, path[depth - 4, 1])
    return count


@kernel
def clear(room: Room, count: int) -> None:
    for vertex in room.touched[:count]:
        room.label[vertex], room.spans[vertex, 0], room.spans[vertex, 1] = NO_COMPONENT, 0, 0


@kernel
def _gather(tails: Vertices, ends: Vertices, codes: NDArray[np.uint32], least: int, room: Room) -> int:
    label, touched, spans, heads = room.label, room.touched, room.spans, room.heads
    count = filled = 0
    for link in range(len(codes)):
        if codes[link] >= least:
            spans[tails[link], 1] += 1
            for vertex in (tails[link], ends[link]):
                if label[vertex] == NO_COMPONENT:
                    label[vertex], touched[count] = _UNSEEN, vertex
                    count += 1
    for vertex in touched[:count]:
        degree = spans[vertex, 1]
        spans[vertex, 0] = spans[vertex, 1] = filled
        filled += degree
    for link in range(len(codes)):
        if codes[link] >= least:
            heads[spans[tails[link], 1]] = ends[link]
            spans[tails[link], 1] += 1
    return count
