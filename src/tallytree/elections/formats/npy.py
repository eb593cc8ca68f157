"""A pairwise matrix as NumPy saves it. The candidates are named by their positions, from 0."""

import numpy as np

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats import REGISTRY
from tallytree.elections.pairwise import Pairwise
from tallytree.errors import InputError
from tallytree.io.npy import NPY_MAGIC, array_in
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.limits import check_limit, check_memory


def read(source: Source, options: BallotOptions) -> Pairwise:
    array = array_in(source.data)
    if options.layout not in (None, "pairwise") or array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise InputError(
            f"a .npy file must hold a square matrix of pairwise counts, and this has shape {array.shape}; "
            "save ballots as CSV or Parquet"
        )
    check_limit("max_matrix_candidates", len(array), "candidates")
    check_memory(array.nbytes * (3 if array.dtype.kind == "f" else 1), "this matrix")
    matrix = np.array(array, order="C")
    np.fill_diagonal(matrix, 0)
    source.findings.layout = "pairwise"
    return Pairwise(matrix)


REGISTRY.register(Format("npy", lambda *_: Match.NO, read, binary=True, magic=(NPY_MAGIC,)))
