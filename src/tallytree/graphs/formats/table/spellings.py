"""Names that may be one vertex, written in two ways."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.errors import listed, unclear
from tallytree.io.reading import Findings

MOST_TYPED_NAMES = 100_000  # more than this come from a program
# pandas writes the id 2 as 2.0, and R writes 100000 as 1e+05.
_AS_FLOAT = r"^(\d{1,15}\.0+|\d(\.\d+)?e\+0\d)$"


def respelt(
    ends: NDArray[np.int32],
    names: range | pa.Array,
    ignore_case: bool | None,
    findings: Findings,
    noun: str = "vertex",
) -> tuple[NDArray[np.int32], range | pa.Array]:
    """With `ignore_case`, each vertex keeps its first spelling. Without an answer, such names are refused."""
    if isinstance(names, range) or names.type != pa.large_string() or ignore_case is False:
        return ends, names
    if len(names) > MOST_TYPED_NAMES and not ignore_case:
        return ends, names
    bare = pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(names, "NFKC")), r"\s|\b[.,;:!]+$", "")
    floats = pc.match_substring_regex(bare, _AS_FLOAT)
    whole = bare.filter(floats).cast(pa.float64()).cast(pa.int64(), safe=False).cast(bare.type)
    keys = pc.replace_with_mask(bare, floats, whole).dictionary_encode().indices.to_numpy()
    if not len(shared := np.flatnonzero(np.bincount(keys) > 1)):
        return ends, names
    if ignore_case is None:
        others = f", as may {len(shared) - 1:,} more such groups" * (len(shared) > 1)
        cause = f"{listed(names.filter(keys == shared[0]).to_pylist())} may be one {noun}{others}"
        raise unclear(cause, "ignore_case", ["true", "false"])
    first = np.unique(keys, return_index=True)[1]
    findings.repairs["spellings merged"] = len(names) - len(first)
    return keys[ends], names.take(first)
