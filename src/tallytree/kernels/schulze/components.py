"""Strong components and longest chains of a directed graph given as rows of bits, in n² / 64 steps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.intrinsics import trailing_zeros
from tallytree.kernels.jit import CELLS_PER_STEP, inline, is_small, kernel, kernel_unless_small
from tallytree.kernels.threads import in_parallel

Bits = NDArray[np.uint64]
_ONE = np.uint64(1)
# The words in a cache line. Blocks are transposed this many by this many, to read and write whole lines.
_BAND = 8
_LINE = np.uint64(_BAND)


def strong_components(forward: Bits, backward: Bits, size: int) -> tuple[NDArray[np.int32], int]:
    """Kosaraju's method. Components are numbered so that links lead to higher numbers.

    Fills `backward` with the transpose of `forward`, on the other threads while one makes the first search.
    """
    component, finished = np.empty((2, size), np.int32)
    words = forward.shape[1]

    def search_or_transpose(start: int, stop: int) -> None:
        if start == 0:
            _search(forward, np.arange(size, dtype=np.int32), component, finished)
        _transpose(max(start - 1, 0), stop - 1, forward, backward)

    if is_small(64 * forward.size / CELLS_PER_STEP):
        _search(forward, np.arange(size, dtype=np.int32), component, finished)
        links = np.unpackbits(forward.view(np.uint8), axis=1, bitorder="little")
        backward.view(np.uint8)[:] = np.packbits(links.T, axis=1, bitorder="little")
    else:
        in_parallel(search_or_transpose, 1 + -(-words // _BAND), words * _BAND * 256)
    return component, _search(backward, finished[::-1].copy(), component, finished)


@kernel
def longest_chains(backward: Bits, order: NDArray[np.int64], heights: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each block starts, when it must start after all blocks that link to it have ended.

    `order` is topological. The latest end within each word of blocks lets most words be skipped.
    """
    starts, ends = np.zeros(len(order), np.int64), np.zeros(len(order), np.int64)
    latest = np.zeros(backward.shape[1], np.int64)
    deepest = order[0]
    for block in order:
        row = backward[block]
        start = ends[deepest] if row[deepest >> 6] & _bit(deepest) else 0
        for word in range(len(row)):
            remaining = row[word] if latest[word] > start else np.uint64(0)
            while remaining:
                start = max(start, ends[word * 64 + np.int64(trailing_zeros(remaining))])
                remaining &= remaining - _ONE
        starts[block], ends[block] = start, start + heights[block]
        latest[block >> 6] = max(latest[block >> 6], ends[block])
        if ends[block] >= ends[deepest]:
            deepest = block
    return starts


@inline
def _bit(vertex: Any) -> Any:
    return _ONE << np.uint64(vertex & 63)


@inline
def _meet_in_line(row: Bits, unseen: Bits, word: np.uint64) -> Any:
    """One branch for a cache line of words keeps many reads in flight."""
    common = np.uint64(0)
    for step in range(_BAND):
        common |= row[word + np.uint64(step)] & unseen[word + np.uint64(step)]
    return common


@kernel_unless_small(lambda bits, *_: 10 * bits.size)
def _search(
    bits: Bits, roots: NDArray[np.int32], tree: NDArray[np.int32], finished: NDArray[np.int32]
) -> int:
    """Depth-first search from each root in turn. Fills in each vertex's tree and the finishing order, and
    returns the number of trees."""
    size, words = len(roots), bits.shape[1]
    unseen = np.zeros(words, np.uint64)
    for vertex in range(size):
        unseen[vertex >> 6] |= _bit(vertex)
    path, cursor = np.empty(size, np.int64), np.zeros(size, np.int64)
    trees = done = first_word = 0
    for root in roots:
        if not unseen[root >> 6] & _bit(root):
            continue
        unseen[root >> 6] ^= _bit(root)
        depth, path[0] = 0, root
        while depth >= 0:
            vertex = path[depth]
            while first_word < words and not unseen[first_word]:
                first_word += 1
            row, word = bits[vertex], np.uint64(max(cursor[vertex], first_word))
            while word + _LINE <= np.uint64(words) and not _meet_in_line(row, unseen, word):
                word += _LINE
            while word < np.uint64(words) and not row[word] & unseen[word]:
                word += _ONE
            if word < np.uint64(words):
                cursor[vertex] = word
                depth += 1
                path[depth] = np.int64(word) * 64 + np.int64(trailing_zeros(row[word] & unseen[word]))
                unseen[word] ^= _bit(path[depth])
            else:
                tree[vertex], finished[done] = trees, vertex
                depth, done = depth - 1, done + 1
        trees += 1
    return trees


@kernel
def _transpose(start: int, stop: int, bits: Bits, out: Bits) -> None:
    words = bits.shape[1]
    blocks = np.zeros((64, _BAND, _BAND), np.uint64)  # [row in its block, block's column, block's row]
    for left in range(start * _BAND, min(stop * _BAND, words), _BAND):
        for top in range(0, words, _BAND):
            height, width = min(_BAND, words - top), min(_BAND, words - left)
            for down in range(height):
                for i in range(64):
                    for across in range(width):
                        blocks[i, across, down] = bits[
                            np.uint64((top + down) * 64 + i), np.uint64(left + across)
                        ]
            _transpose_blocks(blocks.reshape(64, _BAND * _BAND))
            for across in range(width):
                for i in range(64):
                    for down in range(height):
                        out[np.uint64((left + across) * 64 + i), np.uint64(top + down)] = blocks[
                            i, across, down
                        ]


@kernel
def _transpose_blocks(blocks: Bits) -> None:
    """Each column is a 64 × 64 block, whose ever smaller off-diagonal quarters are swapped."""
    step, mask = 32, np.uint64(0xFFFFFFFF)
    while step:
        for i in range(64):
            if not i & step:
                upper, lower = blocks[i], blocks[i + step]
                for block in range(len(upper)):
                    swap = ((upper[block] >> np.uint64(step)) ^ lower[block]) & mask
                    upper[block] ^= swap << np.uint64(step)
                    lower[block] ^= swap
        step >>= 1
        mask ^= mask << np.uint64(step)
