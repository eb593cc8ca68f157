"""Lines of text made a column at a time, which is how millions of edges are written quickly."""

import re
from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

_ROWS_PER_SLICE = 1 << 16
# XML allows most of these nowhere, and they would break a line or turn its direction.
_CONTROLS = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]"


def slices(count: int) -> Iterator[slice]:
    """At least one, so that a table with no rows still has its header."""
    return (slice(start, start + _ROWS_PER_SLICE) for start in range(0, max(count, 1), _ROWS_PER_SLICE))


def joined(*parts: str | pa.Array | pa.ChunkedArray) -> pa.Array:
    """Row by row. A row is null where any of its parts is."""
    texts = [pc.cast(pa.scalar(p) if isinstance(p, str) else p, pa.large_string()) for p in (*parts, "")]
    return pc.binary_join_element_wise(*texts)


def write_lines(lines: pa.Array | pa.ChunkedArray, file: IO[bytes]) -> None:
    file.write("".join(lines.to_pylist()).encode())


def spelled_out(text: str, controls: str = _CONTROLS) -> str:
    """The text with its control characters as escapes, such as \\x07."""
    return re.sub(controls, lambda found: ascii(found[0])[1:-1], text)


def all_spelled_out(texts: pa.Array, controls: str = _CONTROLS) -> pa.Array:
    if not pc.any(pc.match_substring_regex(texts, controls.replace("\x00", r"\x00"))).as_py():
        return texts
    return pa.array([text and spelled_out(text, controls) for text in texts.to_pylist()], pa.large_string())
