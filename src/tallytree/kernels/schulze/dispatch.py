"""The steps of the Schulze method on either back end: tally, links, and strongest paths."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels import cuda
from tallytree.kernels.backend import Backend
from tallytree.kernels.schulze.marks import Marks, are_strict
from tallytree.kernels.schulze.matrix import Advance, Matrix, cell_bytes_for, to_array
from tallytree.kernels.schulze.strengths import Counts, Links
from tallytree.limits import check_memory

TILE_SIZES: dict[Backend, tuple[int, ...]] = {"cpu": (32, 64, 128, 256), "cuda": (64, 128)}
DEFAULT_TILE_SIZE = 128
# One pair of marks in the sparse tally costs about as much as this many cells in the dense one.
_CELLS_PER_SPARSE_PAIR = 150
# From this many candidates, it pays to see whether half of the GPU's tally would do.
HALVED_FROM = 4096


def tally_cells(marks: Marks, size: int) -> tuple[float, bool]:
    """The cost of the cheaper tally, in cells of the dense one, and whether that is the sparse one."""
    lengths = np.diff(marks.offsets).astype(np.float64)
    sparse, dense = _CELLS_PER_SPARSE_PAIR * float(np.square(lengths).sum()), len(lengths) * float(size) ** 2
    return min(sparse, dense), sparse < dense


def tally(
    marks: Marks, size: int, voters: int, unranked_last: bool, backend: Backend, advance: Advance
) -> Matrix:
    cell_bytes = cell_bytes_for(voters)
    _, sparse = tally_cells(marks, size)
    halved = backend == "cuda" and size >= HALVED_FROM and not sparse and are_strict(marks, size)
    matrix: Matrix = _matrices(backend, size, cell_bytes).tally(
        marks, size, cell_bytes, unranked_last, sparse, voters * halved, advance
    )
    return matrix


def counts_of_tally(matrix: Matrix, voters: int, backend: Backend) -> Counts:
    if cell_bytes_for(voters) <= 4:
        return Counts(matrix, voters)
    counts = to_array(matrix, np.uint64)
    matrix.free()
    return counts_of_array(counts, voters, backend)


def counts_of_array(counts: NDArray[Any], largest: int, backend: Backend) -> Counts:
    values = None
    if cell_bytes_for(largest) > 4:
        check_memory(counts.size * 32, f"counts above 2³² among {len(counts):,} candidates")
        values = np.unique(counts)
        counts, largest = np.searchsorted(values, counts), len(values) - 1
        values = values.astype(np.uint64)
    cell_bytes = cell_bytes_for(largest)
    return Counts(_matrices(backend, len(counts), cell_bytes).of(counts, cell_bytes), largest, values)


def strongest_paths(links: Links, dtype: Any, advance: Advance) -> NDArray[Any]:
    """Frees `links`."""
    links.matrix.close(DEFAULT_TILE_SIZE, advance)
    return decoded(links, dtype)


def decoded(links: Links, dtype: Any) -> NDArray[Any]:
    """The strengths that the codes stand for. Frees `links`."""
    paths = to_array(links.matrix, dtype)
    links.matrix.free()
    if links.values is not None:
        values = links.values.astype(dtype)
        for row in paths:
            row[:] = values[row]
    return paths


def _matrices(backend: Backend, size: int, cell_bytes: int) -> Any:
    """The back end's matrix class, once it is known to have room for the counts and their links."""
    needed, what = size * size * (cell_bytes + min(cell_bytes, 4)), f"an election of {size:,} candidates"
    if backend == "cuda":
        cuda.check_memory(needed, what)
        return cuda.native().DeviceMatrix
    from tallytree.kernels.schulze.host_matrix import HostMatrix

    check_memory(needed, what)
    return HostMatrix
