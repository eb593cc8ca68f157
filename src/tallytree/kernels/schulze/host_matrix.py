"""The `Matrix` that lives in host memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import CELLS_PER_STEP, is_small, kernel
from tallytree.kernels.schulze import closure, links, plain, tally
from tallytree.kernels.schulze.marks import Marks
from tallytree.kernels.schulze.matrix import Advance, cell_bytes_for
from tallytree.kernels.threads import in_parallel


class HostMatrix:
    def __init__(self, size: int, cell_bytes: int) -> None:
        self.size = size
        self.padded_size = -(-size // 64) * 64
        self._cells = np.zeros((self.padded_size, self.padded_size), f"u{cell_bytes}")

    @staticmethod
    def of(counts: NDArray[Any], cell_bytes: int) -> "HostMatrix":
        matrix = HostMatrix(len(counts), cell_bytes)
        _copy(counts, matrix._cells[: matrix.size, : matrix.size])
        np.fill_diagonal(matrix._cells, 0)
        return matrix

    @staticmethod
    def tally(
        marks: Marks,
        size: int,
        cell_bytes: int,
        unranked_last: bool,
        sparse: bool,
        strict_voters: int,
        advance: Advance,
    ) -> "HostMatrix":
        """`strict_voters` is for the GPU, which may count half of the pairs."""
        matrix = HostMatrix(size, cell_bytes if sparse else max(cell_bytes, cell_bytes_for(size)))
        if is_small(len(marks.counts) * size**2 / CELLS_PER_STEP):
            matrix._cells[:size, :size] = plain.tally(marks, size, unranked_last)
        else:
            count = tally.tally_sparse if sparse else tally.tally_dense
            count(matrix._cells, size, marks, unranked_last, advance)
        return matrix

    def copy_to(self, out: NDArray[Any]) -> None:
        _copy(self._cells[: self.size, : self.size], out)

    def distinct(self, measure: int, most: int) -> NDArray[np.uint64] | None:
        return links.distinct_keys(self._cells, measure, most)

    def links(
        self, measure: int, keys: NDArray[np.uint64], codes: NDArray[np.uint32], cell_bytes: int
    ) -> "HostMatrix":
        result = HostMatrix(self.size, cell_bytes)
        links.write_links(self._cells, int(measure), keys, codes, result._cells)
        return result

    def close(self, tile_size: int, advance: Advance) -> None:
        if is_small(self.size**3 / CELLS_PER_STEP):
            plain.close(self._cells[: self.size, : self.size])
        else:
            closure.close(self._cells, tile_size, advance)

    def at_least(self, least: int, bits: NDArray[np.uint64]) -> None:
        def pack(start: int, stop: int) -> None:
            for top in range(start * 64, stop * 64, 64):
                rows = slice(top, top + 64)
                bits[rows] = np.packbits(self._cells[rows] >= least, axis=1, bitorder="little").view(
                    np.uint64
                )

        in_parallel(pack, self.padded_size // 64, self.padded_size * 8)

    def bits_at_least(self, least: int) -> None:
        return None

    def regroup(self, members: NDArray[np.int32], groups: NDArray[np.int32], count: int) -> "HostMatrix":
        result = HostMatrix(count, self._cells.itemsize)
        by_group = members[np.argsort(groups, kind="stable")].view(np.uint32)
        offsets = np.concatenate(([0], np.cumsum(np.bincount(groups, minlength=count))))
        grouping = by_group, offsets, by_group[offsets[:-1]], np.flatnonzero(np.diff(offsets) > 1)
        in_parallel(_regroup, count, len(members) ** 2 // count, self._cells, *grouping, result._cells)
        return result

    def free(self) -> None:
        del self._cells


def _copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    in_parallel(lambda a, b: np.copyto(target[a:b], source[a:b], casting="unsafe"), len(source), len(source))


@kernel
def _regroup(
    start: int,
    stop: int,
    cells: NDArray[Any],
    members: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    firsts: NDArray[np.uint32],
    shared: NDArray[np.int64],
    out: NDArray[Any],
) -> None:
    """Group g is `members[offsets[g] : offsets[g + 1]]`. Merges its rows first, and then the columns.

    `firsts` has each group's first member, and `shared` lists the groups that have more.
    """
    count = len(offsets) - 1
    merged = np.empty(len(cells), cells.dtype)
    for group in range(start, stop):
        row, result = cells[members[offsets[group]]], out[group]
        for other in members[offsets[group] + 1 : offsets[group + 1]]:
            more = cells[other]
            for j in range(len(merged)):
                merged[j] = max(row[j], more[j])
            row = merged
        for j in range(count):
            result[j] = row[firsts[j]]
        for j in shared:
            strongest = result[j]
            for at in range(np.uint64(offsets[j] + 1), np.uint64(offsets[j + 1])):
                strongest = max(strongest, row[members[at]])
            result[j] = strongest
        result[group] = 0
