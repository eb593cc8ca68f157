"""The light edges of a list in sorted order, a run at a time: a sample sort that stays in the cache.

In: edges, and the last one that counts as light. Out: runs of rows (source, target, index), lightest first.
One pass takes a block of edges at a time, and deals its light ones into buckets by weight. Each bucket then
collects its share of every block, and is sorted. So no edge is fetched from a random place in memory, which
would cost more than all the sorting. It takes O(m + k log k) for k light edges.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import in_order
from tallytree.kernels.intrinsics import prefetch
from tallytree.kernels.jit import kernel
from tallytree.kernels.mst.edge_list import EdgeList, Indices, Limit, find_light, key_of
from tallytree.kernels.mst.key_order import stable_order
from tallytree.kernels.threads import in_parallel

Keys = NDArray[np.int64]

# A block and a bucket each fit a core's own cache.
_EDGES_PER_BLOCK = 1 << 15
_EDGES_PER_BUCKET = 1 << 15
# With more buckets, a block's share of one would be too short to read quickly. Their numbers fit a byte.
_MOST_BUCKETS = 256
_CELL_BITS = 14
_KEYS_PER_CACHE_LINE = 8
_ROWS_AHEAD = 96  # a block's share is too short for the processor to see the next one coming


class _Buckets(NamedTuple):
    """The keys' range is cut into equal cells, and a bucket is some cells. Keys outside go to its ends."""

    least: int
    greatest: int
    shift: int
    of_cell: NDArray[np.uint8]


def sorted_runs(edges: EdgeList, limit: Limit) -> Iterator[Indices]:
    """The next runs are sorted on other cores while the caller works on one."""
    buckets = _buckets(edges, limit)
    count = int(buckets.of_cell[-1]) + 1
    keys, rows = np.empty(edges.size, np.int64), np.empty((edges.size, 3), np.uint32)  # mostly untouched
    bounds = np.empty((-(-edges.size // _EDGES_PER_BLOCK), count + 1), np.uint32)
    arguments = (*edges, *limit, *buckets, bounds, keys, rows)
    in_parallel(_deal, len(bounds), 4 * _EDGES_PER_BLOCK, *arguments)

    def run(bucket: int) -> Indices:
        own_keys, positions = _collect(bounds, bucket, keys)
        return _rows_at(rows, positions, stable_order(own_keys))

    return in_order(run, range(count), alone=1)


def _buckets(edges: EdgeList, limit: Limit) -> _Buckets:
    """Of about equal size, as far as a sample tells."""
    sample = edges.sample()[1] if edges.size > _EDGES_PER_BUCKET else np.zeros(0, np.int64)
    if not len(light := np.sort(sample[sample <= limit.key])):
        return _Buckets(0, 0, 0, np.zeros(1, np.uint8))
    least, greatest = int(light[0]), int(light[-1])
    shift = max((greatest - least).bit_length() - _CELL_BITS, 0)
    sizes = np.bincount((light >> shift) - (least >> shift))
    count = min(edges.size * len(light) // len(sample) // _EDGES_PER_BUCKET + 1, _MOST_BUCKETS)
    return _Buckets(least, greatest, shift, ((sizes.cumsum() - sizes) * count // len(light)).astype(np.uint8))


@kernel
def _deal(
    start: int,
    stop: int,
    sources: Indices,
    targets: Indices,
    bits: Keys,
    indices: Indices,
    floats: bool,
    maximum: bool,
    last_key: int,
    last_position: int,
    least: int,
    greatest: int,
    shift: int,
    of_cell: NDArray[np.uint8],
    bounds: Indices,
    keys: Keys,
    rows: Indices,
) -> None:
    """Fills `keys` and `rows` from where the first block starts. `bounds` gets each block's buckets."""
    found, ordered = np.empty(_EDGES_PER_BLOCK, np.uint32), np.empty(_EDGES_PER_BLOCK, np.uint32)
    buckets, places = np.empty(_EDGES_PER_BLOCK, np.uint8), np.empty(bounds.shape[1], np.uint32)
    end = start * _EDGES_PER_BLOCK
    for block in range(start, stop):
        first, last = block * _EDGES_PER_BLOCK, min((block + 1) * _EDGES_PER_BLOCK, len(sources))
        count = find_light(
            first, last, sources, targets, found, bits, floats, maximum, last_key, last_position
        )
        places[:] = 0
        for at in range(count):
            key = min(max(key_of(bits[found[at]], floats, maximum), least), greatest)
            buckets[at] = of_cell[np.uint64((key >> shift) - (least >> shift))]
            places[buckets[at]] += 1
        dealt = 0
        for bucket in range(len(places)):
            bounds[block, bucket], places[bucket], dealt = end + dealt, dealt, dealt + places[bucket]
        for at in range(count):
            ordered[places[buckets[at]]] = found[at]
            places[buckets[at]] += 1
        for at in range(count):
            edge, place = ordered[at], np.uint64(end + at)
            keys[place] = key_of(bits[edge], floats, maximum)
            rows[place, 0], rows[place, 1] = sources[edge], targets[edge]
            rows[place, 2] = indices[edge] if len(indices) else edge
        end += count


@kernel
def _collect(bounds: Indices, bucket: int, keys: Keys) -> tuple[Keys, Indices]:
    """The bucket's keys, and where they were."""
    starts, stops = bounds[:, bucket], bounds[:, bucket + 1]
    size = np.int64(stops.sum() - starts.sum())
    own, positions, at = np.empty(size, np.int64), np.empty(size, np.uint32), np.uint64(0)
    for block in range(len(bounds)):
        ahead = min(block + 1, len(bounds) - 1)
        for place in range(starts[ahead], stops[ahead], _KEYS_PER_CACHE_LINE):
            prefetch(keys, place)
        for place in range(starts[block], stops[block]):
            own[at], positions[at] = keys[place], place
            at += np.uint64(1)
    return own, positions


@kernel
def _rows_at(rows: Indices, positions: Indices, order: Indices) -> Indices:
    """The rows are read in the order in which they lie, and put in their places within the cache."""
    places, taken = np.empty_like(order), np.empty((len(order), 3), np.uint32)
    for at in range(len(order)):
        places[order[at]] = at
    for at in range(len(order)):
        prefetch(rows, 3 * np.int64(positions[min(at + _ROWS_AHEAD, len(order) - 1)]))
        row, place = positions[at], places[at]
        taken[place, 0], taken[place, 1], taken[place, 2] = rows[row, 0], rows[row, 1], rows[row, 2]
    return taken
