"""Lines, cut into edges wherever they share a position."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.graphs.formats.maps.layer import Numbers, Parts
from tallytree.graphs.formats.maps.system import Positions, System
from tallytree.io.hashes import mixed

# In degrees; a centimetre. Web Mercator's edge is often written with two decimals.
_NEAR_THE_DATE_LINE = 1e-7


class Edges(NamedTuple):
    """Each runs through the positions from its start to its stop."""

    starts: Numbers
    stops: Numbers
    features: Numbers
    lengths: NDArray[np.float64]


@dataclass(frozen=True)
class Lines:
    system: System
    features: Numbers  # by line
    offsets: Numbers
    positions: Positions  # as the file has them
    at: Positions  # as they are measured
    steps: NDArray[np.float64]  # by position, the length to the line's next one, or 0
    repeats: NDArray[np.bool_]  # by line, whether an earlier one is the same, in either direction

    @classmethod
    def of(cls, parts: Parts, system: System) -> Self:
        at = system.measurable(parts.positions)
        steps = np.append(system.distances(at[:-1], at[1:]), 0)
        steps[parts.offsets[1:] - 1] = 0
        return cls(
            system, parts.features, parts.offsets, parts.positions, at, steps, _repeats(at, parts.offsets)
        )

    @cached_property
    def _places(self) -> pa.DictionaryArray:
        return self._keys(self.at).dictionary_encode()

    @property
    def places(self) -> NDArray[np.int32]:
        """By position, a number that equal ones share."""
        return np.asarray(self._places.indices)

    def places_of(self, at: Positions) -> Numbers:
        """-1 for one that no line has."""
        return np.asarray(pc.index_in(self._keys(at), self._places.dictionary).fill_null(-1), np.int64)

    def _keys(self, at: Positions) -> pa.Array:
        """180 degrees east and west are one meridian, and so are 190 east and 170 west."""
        keys = np.add(at, 0.0, order="C")  # which makes -0.0 the same as 0.0
        if self.system.on_globe:
            east = keys[:, 0]
            east[np.abs(np.abs(east) - 180) < _NEAR_THE_DATE_LINE] = 180
            east[east > 180] -= 360
            east[east < -180] += 360
        return pa.FixedSizeBinaryArray.from_buffers(pa.binary(16), len(keys), [None, pa.py_buffer(keys)])

    def with_positions(self, after: Numbers, shares: NDArray[np.float64]) -> tuple[Self, Numbers]:
        """With a position at each share of the step that follows `after`, and those positions' numbers.

        The lines stay as long as they were.
        """
        inner = (shares > 0) & (shares < 1)
        added, which = np.unique(np.column_stack([after[inner], shares[inner]]), axis=0, return_inverse=True)
        before, share = added[:, 0].astype(np.int64), added[:, 1]
        way = self.positions[before + 1] - self.positions[before]
        way[:, 0] = shorter_way(way[:, 0], self.system.turn)
        new = self.positions[before] + share[:, None] * way
        beyond = np.abs(way[:, 0] - (self.positions[before + 1, 0] - self.positions[before, 0])) > 0
        new[beyond, 0] = shorter_way(new[beyond, 0], self.system.turn)

        old = after + (shares >= 1)
        numbers = old + np.searchsorted(before, old)
        numbers[inner] = (inserted := before + 1 + np.arange(len(before)))[which]
        steps = np.insert(self.steps, before + 1, self.steps[before] * (1 - share))
        steps[inserted - 1] -= steps[inserted]
        lines = replace(
            self,
            offsets=self.offsets + np.searchsorted(before, self.offsets),
            positions=np.insert(self.positions, before + 1, new, axis=0),
            at=np.insert(self.at, before + 1, self.system.measurable(new), axis=0),
            steps=steps,
        )
        return lines, numbers

    def edges(self, also_at: Numbers) -> Edges:
        """Cut at each place that is used twice, and at these positions.

        A stutter is one use. So is a two-way road that is drawn once for each way, or its bends would be
        junctions, which a tree has to reach.
        """
        places, first = self.places, np.zeros(len(self.steps), np.bool_)
        first[self.offsets[:-1]] = True
        moved = np.flatnonzero(first | (np.diff(places, prepend=-1) != 0))
        uses = moved[~np.repeat(self.repeats, np.diff(self.offsets))[moved]] if self.repeats.any() else moved
        is_junction = np.bincount(places[uses], minlength=len(self._places.dictionary)) > 1
        is_junction[places[also_at]] = True
        is_last = np.append(first[moved[1:]], True)
        starts = moved[first[moved] | (is_junction[places[moved]] & ~is_last)]
        lines = np.cumsum(first[starts]) - 1
        stops = np.minimum(np.append(starts[1:], len(places)), self.offsets[1:][lines] - 1)
        return Edges(starts, stops, self.features[lines], np.add.reduceat(self.steps, starts))


def _repeats(at: Positions, offsets: Numbers) -> NDArray[np.bool_]:
    """Lines are told apart by a 64-bit hash of their steps and their ends. Only bent ones matter."""
    repeats = np.zeros(len(offsets) - 1, np.bool_)
    if len(bent := np.flatnonzero(np.diff(offsets) > 2)) > 1:
        x, y = np.add(at, 0.0).view(np.uint64).T
        keys, lasts = mixed(mixed(x) + y), offsets[1:] - 1
        following = np.roll(keys, -1)
        following[lasts] = ~keys[lasts]  # so the last position, which starts no step, adds a constant
        hashes = np.add.reduceat(mixed(keys + following), offsets[:-1]) + keys[offsets[:-1]] + keys[lasts]
        if not np.diff(np.sort(hashes[bent])).all():  # which is far quicker than finding the first of each
            repeats[np.delete(bent, np.unique(hashes[bent], return_index=True)[1])] = True
    return repeats


def shorter_way(east: NDArray[np.float64], turn: float) -> NDArray[np.float64]:
    """Around the globe. A plane's `turn` is 0."""
    return np.asarray(east - turn * np.round(east / turn)) if turn else east
