"""Lines of text made a column at a time, which is how millions of edges are written quickly."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from tallytree.words import CONTROLS, plain

_ROWS_PER_SLICE = 1 << 16


def slices(count: int) -> Iterator[slice]:
    """At least one, so that a table with no rows still has its header."""
    return (slice(start, start + _ROWS_PER_SLICE) for start in range(0, max(count, 1), _ROWS_PER_SLICE))


def joined(*parts: str | pa.Array | pa.ChunkedArray) -> pa.Array:
    """Row by row. A row is null where any of its parts is."""
    texts = [pc.cast(pa.scalar(p) if isinstance(p, str) else p, pa.large_string()) for p in (*parts, "")]
    return pc.binary_join_element_wise(*texts)


def write_lines(lines: pa.Array | pa.ChunkedArray, file: IO[bytes]) -> None:
    file.write("".join(lines.to_pylist()).encode())


def all_spelled_out(texts: pa.Array, controls: str = CONTROLS) -> pa.Array:
    if not pc.any(pc.match_substring_regex(texts, controls.replace("\x00", r"\x00"))).as_py():
        return texts
    return pa.array([text and plain(text, controls) for text in texts.to_pylist()], pa.large_string())
