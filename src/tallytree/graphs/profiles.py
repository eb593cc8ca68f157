"""Allele profiles: cells of any text become codes that are equal where the calls are, with 0 for no call."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from tallytree.errors import InputError
from tallytree.io.tables.table import trimmed
from tallytree.kernels.runs import joined, narrowed
from tallytree.kernels.threads import in_parallel

# The usual marks for a missing call, and chewBBACA's classes that name no allele. Letter case does not count.
MISSING = (
    *("0", "-", "N", "NA", "N/A", "#N/A", "NAN"),
    *("LNF", "PLNF", "PLOT3", "PLOT5", "LOTSC", "NIPH", "NIPHEM", "ALM", "ASM", "PAMA"),
)
_NEGATIVE = r"^-[0-9]+$"  # a missing call too, as EnteroBase writes it
_UNKNOWN = r"\?(?: ?\(.*\))?"  # and as SeqSphere does: `?`, or `? (not found)`
_HASH = "|".join(f"[0-9A-F]{{{digits}}}" for digits in (8, 32, 40, 64))  # CRC-32, MD5, SHA-1, SHA-256
# Any cell of a table of alleles, the empty one included.
CALL = "(?i:" + "|".join([r"(?:INF-|-)?\*?[0-9]+(?:\.0+)?", _HASH, _UNKNOWN, *MISSING, ""]) + ")"
# chewBBACA writes INF-12 where it has just inferred allele 12, and pandas writes 12.0 beside a gap.
_AROUND_A_NUMBER = r"^(?:INF-)?([-*]?[0-9]+)(?:\.0+)?$"
BINARY = "the cells are only 0 and 1, so 0 was compared as a value, and not taken for a missing call"
_SIGNS = {"-1", "1"}  # in a table of only these, -1 is a value


def codes_of_array(cells: ArrayLike, missing: Sequence[str], warnings: list[str]) -> NDArray[Any]:
    try:
        table = np.asarray(cells)
    except (TypeError, ValueError):
        raise InputError("profiles must be rows of one length") from None
    if table.ndim != 2 or table.size == 0:
        raise InputError(f"profiles must be points × columns, and these have shape {table.shape}")
    if table.dtype.kind in "iu" and list(missing) in ([], ["0"]):
        ends = np.array(
            in_parallel(lambda a, b: (table[a:b].min(), table[a:b].max()), len(table), table.shape[1])
        )
        if ends.min() >= 0 and ends.max() < 2**32 and (missing or ends.max() > 1):  # they are their own codes
            return np.ascontiguousarray(table, np.uint16 if ends.max() < 2**16 else np.uint32)
    values = table.ravel()
    if table.dtype.kind == "O":
        values = np.array([None if cell is None or cell != cell else str(cell) for cell in values], object)
    elif table.dtype.kind == "b":
        values = values.view(np.uint8)
    coded = pa.array(values, from_pandas=True).dictionary_encode(null_encoding="encode")
    run = coded.indices.to_numpy(), trimmed(coded.dictionary.cast(pa.string()).fill_null(""))
    return codes_of([run], missing, warnings).reshape(table.shape)


def codes_of(
    runs: Iterable[tuple[NDArray[Any], pa.Array]], missing: Sequence[str], warnings: list[str]
) -> NDArray[Any]:
    """Each run has its cells as positions among texts of its own. With `none` in `missing`, only the empty
    text and the others there are missing."""
    cells, texts = map(list, zip(*((narrowed(own), words) for own, words in runs), strict=True))
    written = pc.replace_substring_regex(pc.utf8_upper(pa.concat_arrays(texts)), _AROUND_A_NUMBER, r"\1")
    calls = written.dictionary_encode()
    given = [text.strip() for text in missing if text != "none"]
    usual: Sequence[str] = () if "none" in missing else MISSING
    unknown = pc.match_substring_regex(calls.dictionary, f"^{_UNKNOWN}$")
    first_few = calls.dictionary.filter(pc.invert(unknown))[: len(MISSING) + 3].to_pylist()
    values = set(first_few) - {"", *MISSING} | {"0"}.intersection(first_few)  # enough to show a third
    if usual and "0" not in given and values == {"0", "1"}:
        usual = tuple(mark for mark in usual if mark != "0")
        warnings.append(BINARY)
    absent = pc.is_in(calls.dictionary, pc.utf8_upper(pa.array(["", *usual, *given])))
    if usual:
        absent = pc.or_(absent, unknown)
    if usual and values != _SIGNS:
        absent = pc.or_(absent, pc.match_substring_regex(calls.dictionary, _NEGATIVE))
    codes = np.where(absent, 0, np.arange(1, len(absent) + 1))[calls.indices.to_numpy()]
    codes = codes.astype(np.uint16 if len(absent) < 2**16 else np.uint32)
    starts = np.cumsum([0, *map(len, texts)])
    return joined([codes[start:][own] for start, own in zip(starts, cells, strict=False)], codes.dtype)
