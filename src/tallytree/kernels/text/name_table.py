"""Numbers names in the order of their first appearance, a run of them at a time.

An open hash table holds half of each name's hash beside its number, and the names lie end to end as
Arrow keeps text. A look-up misses the cache three times (slot, offset, text), so each is asked for
some names ahead. Time is linear, and memory grows with the distinct names only.
"""

import secrets
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.intrinsics import prefetch
from tallytree.kernels.jit import inline, kernel

_AHEAD = 12  # names between one miss and the next, which is about as long as a miss takes
_MIX = np.uint64(0x9E3779B97F4A7C15)
_ONE = np.uint64(1)
_HALF = np.uint64(32)
_NUMBER = np.uint64(2**32 - 1)  # a slot's lower half: the number plus 1, or 0 where it is free


class NameTable:
    def __init__(self) -> None:
        self._seed = np.uint64(secrets.randbits(64))  # so that no file can aim at one slot
        self._slots = np.zeros(1, np.uint64)
        self._offsets = np.zeros(1, np.uint64)
        self._text = np.zeros(1, np.uint8)
        self.count = 0

    def numbers(
        self, starts: NDArray[np.uint32], stops: NDArray[np.uint32], text: NDArray[np.uint8]
    ) -> NDArray[np.int32]:
        """The number of each name `text[starts[i] : stops[i]]`."""
        most = self.count + len(starts) + 1
        self._offsets = _with_room(self._offsets, most)
        self._text = _with_room(self._text, int(self._offsets[self.count]) + len(text))
        if 2 * most > len(self._slots):
            old, self._slots = self._slots, np.zeros(1 << (2 * most).bit_length(), np.uint64)
            _move(old, self._slots)
        numbers = np.empty(len(starts), np.int32)
        self.count = _number(
            _read_only(starts),
            _read_only(stops),
            _read_only(text),
            numbers,
            self._seed,
            self._slots,
            self._offsets,
            self._text,
            self.count,
        )
        return numbers

    def names(self) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
        """The offsets and the text of the distinct names."""
        return self._offsets[: self.count + 1], self._text[: self._offsets[self.count]]


@kernel
def mark_present(ids: NDArray[np.uint32], present: NDArray[np.bool_]) -> None:
    """Dense integer names need no hash table. A store only where one is needed lets cores share the marks."""
    for number in ids:
        if not present[number]:
            present[number] = True


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Some callers' arrays are. Making all so keeps the kernel to one compiled form."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def _with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger


@kernel
def _move(old: NDArray[np.uint64], slots: NDArray[np.uint64]) -> None:
    size = np.uint64(len(slots))
    for entry in old:
        if entry:
            slot = _home(entry, size)
            while slots[slot]:
                slot = _after(slot, size)
            slots[slot] = entry


@inline
def _home(entry: np.uint64, size: np.uint64) -> np.uint64:
    return ((entry >> _HALF) * size) >> _HALF


@inline
def _after(slot: np.uint64, size: np.uint64) -> np.uint64:
    return (slot + _ONE) & (size - _ONE)


@kernel
def _number(
    starts: NDArray[np.uint32],
    stops: NDArray[np.uint32],
    text: NDArray[np.uint8],
    numbers: NDArray[np.int32],
    seed: np.uint64,
    slots: NDArray[np.uint64],
    known_offsets: NDArray[np.uint64],
    known_text: NDArray[np.uint8],
    count: int,
) -> int:
    size = np.uint64(len(slots))
    tags, likely = np.empty(len(numbers), np.uint64), np.zeros(len(numbers), np.uint32)
    for name in range(len(numbers)):
        tag = seed
        for at in range(np.uint64(starts[name]), np.uint64(stops[name])):
            tag = (tag ^ text[at]) * _MIX
        tags[name] = ((tag ^ (tag >> _HALF)) * _MIX) & ~_NUMBER

    for name in range(len(numbers)):
        if name + 3 * _AHEAD < len(numbers):
            prefetch(slots, _home(tags[name + 3 * _AHEAD], size))
            tag = tags[name + 2 * _AHEAD]
            slot = _home(tag, size)
            while slots[slot] and (slots[slot] ^ tag) >> _HALF:
                slot = _after(slot, size)
            likely[name + 2 * _AHEAD] = max(slots[slot] & _NUMBER, _ONE) - _ONE
            prefetch(known_offsets, likely[name + 2 * _AHEAD])
            prefetch(known_text, known_offsets[likely[name + _AHEAD]])

        start, tag = np.uint64(starts[name]), tags[name]
        length, slot = np.uint64(stops[name]) - start, _home(tag, size)
        while slots[slot]:
            if not (slots[slot] ^ tag) >> _HALF:
                number = slots[slot] & _NUMBER
                known, differs = known_offsets[number - _ONE], False
                if known_offsets[number] - known == length:
                    for at in range(length):
                        differs |= known_text[known + at] != text[start + at]
                    if not differs:
                        break
            slot = _after(slot, size)
        if not slots[slot]:
            known = known_offsets[count]
            for at in range(length):
                known_text[known + at] = text[start + at]
            count += 1
            known_offsets[count] = known + length
            slots[slot] = tag | np.uint64(count)
        numbers[name] = (slots[slot] & _NUMBER) - _ONE
    return count
