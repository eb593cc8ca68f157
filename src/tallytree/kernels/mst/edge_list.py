"""A list of edges, and the parallel passes that narrow it. Every pass keeps the order of the edges.

Components are trees in a `parent` array, where a root is its own parent. Weights travel as their 64
bits, so each kernel is compiled once for both types; `key_of` turns them into the order that is wanted.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.intrinsics import prefetch
from tallytree.kernels.jit import inline, kernel, kernel_unless_small, one_pass
from tallytree.kernels.threads import in_parallel

# Unsigned, which spares each look-up Numba's test for a negative index.
Indices = NDArray[np.uint32]

LAST_KEY = 2**63 - 1  # of an infinite weight; no finite float has it, though an integer may
# How many edges ahead a loop asks for memory: enough to cover one cache miss.
LOOK_AHEAD = 16
_INFINITY = 0x7FF << 52
_SAMPLE_SIZE = 2048


class Limit(NamedTuple):
    """The last edge that counts as light: its key, and its position in the list."""

    key: int
    position: int


class EdgeList(NamedTuple):
    sources: Indices
    targets: Indices
    bits: NDArray[np.int64]
    indices: Indices  # in the graph; empty where the list is the whole graph
    floats: bool
    maximum: bool

    @classmethod
    def of(
        cls, sources: NDArray[np.int32], targets: NDArray[np.int32], weights: NDArray[Any], maximum: bool
    ) -> "EdgeList":
        ends = sources.view(np.uint32), targets.view(np.uint32)
        edges = cls(*ends, weights.view(np.int64), np.empty(0, np.uint32), weights.dtype.kind == "f", maximum)
        return edges._sealed()

    @property
    def size(self) -> int:
        return len(self.sources)

    def keys(self) -> NDArray[np.int64]:
        """For each edge a number that is smaller where the edge is preferred."""
        keys = np.empty(self.size, np.int64)
        in_parallel(_write_keys, self.size, 1, self.bits, self.floats, self.maximum, keys)
        return keys

    def sample(self) -> tuple[Indices, NDArray[np.int64]]:
        """Some positions, ascending, and their keys."""
        positions = np.sort(np.random.default_rng(0).integers(self.size, size=_SAMPLE_SIZE, dtype=np.uint32))
        return positions, self.at(positions).keys()

    def up_to(self, limit: Limit) -> "EdgeList":
        """The edges that come no later than the given one, without loops."""
        return self._where(find_light, self.bits, self.floats, self.maximum, *limit)

    def crossing(self, parent: Indices) -> "EdgeList":
        """The edges between two components, with the components' roots as their ends."""
        if self.size > len(parent):
            in_parallel(_flatten, len(parent), 4, parent)
        return self._where(_find_crossing, parent, parent=parent)

    def at(self, positions: Indices, parent: Indices | None = None) -> "EdgeList":
        """The edges at these positions. With `parent`, their ends are replaced by the roots."""
        sources, targets, indices = (np.empty(len(positions), np.uint32) for _ in range(3))
        new = sources, targets, np.empty(len(positions), np.int64), indices
        roots = np.empty(0, np.uint32) if parent is None else parent
        in_parallel(_gather, len(positions), 4, positions, roots, *self[:4], *new)
        return EdgeList(*new, self.floats, self.maximum)._sealed()

    def _where(
        self, find: Callable[..., int], *arguments: object, parent: Indices | None = None
    ) -> "EdgeList":
        found = np.empty(self.size, np.uint32)

        def search(start: int, stop: int) -> Indices:
            return found[start:][: find(start, stop, self.sources, self.targets, found[start:], *arguments)]

        return self.at(np.concatenate(in_parallel(search, self.size, 2)), parent)

    def _sealed(self) -> "EdgeList":
        """A caller's arrays may be read-only. Making all so keeps each kernel to one compiled form."""
        for array in self[:4]:
            array.flags.writeable = False
        return self


@inline
def key_of(bits: int, floats: bool, maximum: bool) -> int:
    key = bits
    if floats:
        magnitude = bits & LAST_KEY
        if magnitude == _INFINITY:
            return LAST_KEY
        key = -magnitude if bits < 0 else magnitude
    return ~key if maximum else key


@inline
def root_of(parent: NDArray[Any], vertex: Any) -> Any:
    """Halves the path on its way. Threads may race here, since each only ever stores an ancestor."""
    above = parent[vertex]
    while parent[above] != above:
        parent[vertex] = parent[above]
        vertex = parent[above]
        above = parent[vertex]
    return above


@kernel_unless_small(one_pass)
def _write_keys(
    start: int, stop: int, bits: NDArray[np.int64], floats: bool, maximum: bool, keys: NDArray[np.int64]
) -> None:
    for edge in range(np.uint64(start), np.uint64(stop)):
        keys[edge] = key_of(bits[edge], floats, maximum)


@kernel
def _flatten(start: int, stop: int, parent: Indices) -> None:
    for vertex in range(np.uint64(start), np.uint64(stop)):
        parent[vertex] = root_of(parent, np.uint32(vertex))


@kernel
def find_light(
    start: int,
    stop: int,
    sources: Indices,
    targets: Indices,
    found: Indices,
    bits: NDArray[np.int64],
    floats: bool,
    maximum: bool,
    last_key: int,
    last_position: int,
) -> int:
    end = 0
    for edge in range(np.uint64(start), np.uint64(stop)):
        key = key_of(bits[edge], floats, maximum)
        light = (key < last_key) | ((key == last_key) & (np.int64(edge) <= last_position))
        found[np.uint64(end)] = edge
        end += light & (sources[edge] != targets[edge])
    return end


@kernel
def _find_crossing(
    start: int, stop: int, sources: Indices, targets: Indices, found: Indices, parent: Indices
) -> int:
    end = 0
    for edge in range(start, stop):
        ahead = min(edge + LOOK_AHEAD, stop - 1)
        prefetch(parent, sources[ahead])
        prefetch(parent, targets[ahead])
        found[np.uint64(end)] = edge
        end += root_of(parent, sources[edge]) != root_of(parent, targets[edge])
    return end


@kernel
def _gather(
    start: int,
    stop: int,
    positions: Indices,
    parent: Indices,
    sources: Indices,
    targets: Indices,
    bits: NDArray[np.int64],
    indices: Indices,
    new_sources: Indices,
    new_targets: Indices,
    new_bits: NDArray[np.int64],
    new_indices: Indices,
) -> None:
    for place in range(np.uint64(start), np.uint64(stop)):
        edge = positions[place]
        new_sources[place] = sources[edge]
        new_targets[place] = targets[edge]
        new_bits[place] = bits[edge]
        new_indices[place] = indices[edge] if len(indices) else edge
    if len(parent):
        for place in range(np.uint64(start), np.uint64(stop)):
            new_sources[place] = root_of(parent, new_sources[place])
            new_targets[place] = root_of(parent, new_targets[place])
