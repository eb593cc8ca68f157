"""Names that are kept apart, though one may be a slip for the other."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tallytree.errors import listed

_MOST_TYPED_NAMES = 100_000  # more than this come from a program


def lookalike_warnings(names: pa.Array, case: bool = True) -> list[str]:
    """A warning about names that differ only in width, spacing, a final stop or, with `case`, in case."""
    if len(names) > _MOST_TYPED_NAMES:
        return []
    lower = pc.utf8_lower(names)
    bare = pc.replace_substring_regex(pc.utf8_normalize(lower, "NFKC"), r"\s|[.,;:!]+$", "")
    keys = bare.dictionary_encode().indices.to_numpy()
    spellings = np.unique(
        (names if case else lower).dictionary_encode().indices.to_numpy(), return_index=True
    )[1]
    shared = np.flatnonzero(np.bincount(keys[spellings]) > 1)
    if not len(shared):
        return []
    alike = listed(names.filter(keys == shared[0]).to_pylist())
    others = f", as were {len(shared) - 1:,} more such groups" if len(shared) > 1 else ""
    return [f"{alike} look alike, and were kept apart{others}; if they are the same, write them the same"]
